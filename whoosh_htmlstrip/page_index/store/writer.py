"""Changes the pages of an index, in one commit or none.

Whoosh's writer can't recover from a bad document, nor replace one that it has just been given. So
`put` only checks a page and sets it aside, compressed, and all the work is done at the commit.
"""

import math
import os
import pickle
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from whoosh_htmlstrip.core.page.options import check_count, check_selector
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from . import building
from .documents import LARGEST_PAGE_MB, Document, NewPage, is_too_large, packed
from .folder import IndexFolder
from .models import Embedder, Meaning, ModelSource
from .problems import IndexProblem, ModelProblem
from .record import Record
from .snapshot import Snapshot
from .values import checked, naming_refusals

PATIENCE = 30
"""The seconds that a writer waits for its turn."""
_MERGE_BUDGET = 1500
"""So many documents take about a second to merge. Only a commit that adds more may merge more."""
_CROWD = 6
"""So many segments that have outgrown the budget are merged all the same."""


class PageWriter:
    """Collects the changes of one commit, which it makes when its `with` block ends well.

    `PageIndex.writer` gives one that is `updating`, and `PageIndex.rewriter` one that is
    `replacing`. It holds the index's lock until it has ended.

    :param timeout: the seconds to wait for other writers.
    :param models: finds the model for the vectors. Only an index that has none can do without.
    :param limits_size: False takes a page of any size, as an earlier release may have done.
    """

    _record: Record
    """The record that the commit will write."""

    def __init__(
        self,
        folder: IndexFolder,
        *,
        timeout: float = PATIENCE,
        processes: int | None = 1,
        progress: Callable[[str], object] | None = None,
        models: ModelSource | None = None,
        limits_size: bool = True,
    ) -> None:
        if not isinstance(timeout, int | float) or not timeout >= 0:
            raise ValueError(f"timeout takes a number of seconds, not {timeout!r}")
        if not (progress is None or callable(progress)):
            raise TypeError(f"progress takes a function, not {progress!r}")
        self._processes = None if processes is None else check_count("processes", processes)
        self._progress = progress or (lambda path: None)
        self._limits_size = limits_size

        self._changes: dict[str, NewPage | None] | None = {}
        """By path, the page to put or None to delete. It is None once the writer has ended."""
        self._notes: dict[str, Any] | None = None
        self._last: Snapshot | None = None
        """The commit to build on. There is none if all pages are replaced."""
        self._models, self._keeps_vectors = models, True
        self._chosen_model: Embedder | None = None
        self._on_embedded: Callable[[int, int], object] = lambda done, total: None

        # A folder of our own, since we delete from its snapshot's segments while searches go on.
        self._searched_folder, self._folder = folder, folder.pinned()
        with ExitStack() as held:
            held.enter_context(self._folder.locked(timeout))
            held.callback(self._folder.close)
            self._base, self._process = self._folder.last_commit(), os.getpid()
            self._held = held.pop_all()

    @classmethod
    def updating(cls, folder: IndexFolder, fields: Mapping[str, Any] = {}, **how: Any) -> Self:
        """Begin a commit that builds on the last one, and adds these fields to its own."""
        with ExitStack() as on_error:
            writer = on_error.push(cls(folder, **how))
            with writer._folder.snapshot() as writer._last:
                last = writer._last.record
            writer._record = last.with_fields(fields) if fields else last
            on_error.pop_all()
        return writer

    @classmethod
    def replacing(cls, folder: IndexFolder, new_record: Callable[[], Record], **how: Any) -> Self:
        """Begin a commit that replaces all pages. It asks for the record once it has the lock."""
        with ExitStack() as on_error:
            writer = on_error.push(cls(folder, **how))
            writer._record = new_record()
            on_error.pop_all()
        return writer

    @property
    def notes(self) -> dict[str, Any] | None:
        """Set this to a dict, to store that with the commit in place of the last notes."""
        return self._notes

    @notes.setter
    def notes(self, notes: dict[str, Any] | None) -> None:
        if not isinstance(notes, Mapping | None):
            raise TypeError(f"notes takes a dict, not {notes!r}")
        with naming_refusals("can't store the notes", "notes", notes):
            pickle.dumps(notes)
        self._notes = notes

    def put(
        self,
        path: str,
        source: str,
        *,
        title: str | None = None,
        lang: str | None = None,
        _boost: float = 1.0,
        _repeats: Iterable[str] = (),
        _include: str | None = None,
        _exclude: str | None = None,
        **values: Any,
    ) -> None:
        """Add a page, or replace the one with this path.

        What is refused raises here, names the page, and leaves the writer as it was.

        :param path: any text that names the page.
        :param title: by default the page's own, or else its path.
        :param lang: by default the page's own. Its words are stemmed by it, or else as English.
        :param _boost: multiplies the page's score.
        :param _repeats: the paths of pages whose text this one has. Where they are results too,
            this one is left out, unless it has a typed word that they lack.
        :param _include: with `_exclude`, selectors that this page adds to the index's.
        :param values: for the index's `fields`.
        """
        _check_text(path, "its path", path)
        _check_text(path, "its source", source)
        for name, text in ("title", title), ("lang", lang):
            if text is not None:
                _check_text(path, f"its {name}", text)
        if not path or any("\ud800" <= character <= "\udfff" for character in path):
            raise ValueError(f"can't put {path!r}: a path must be text that UTF-8 can encode")
        if self._limits_size and is_too_large(source):
            raise ValueError(f"can't put {path!r}: it is over {LARGEST_PAGE_MB} MB; divide it")
        values = {name: _checked(path, self._record, name, values[name]) for name in values}
        values = {name: value for name, value in values.items() if value is not None}
        title, lang = (None if text is None else str.__str__(text) for text in (title, lang))
        path = str.__str__(path)  # A subclass such as MarkupSafe's would be pickled by its name.
        placing = _checked_boost(path, _boost), _checked_paths(path, _repeats)
        include = check_selector("_include", _include) if _include else None
        exclude = check_selector("_exclude", _exclude) if _exclude else None
        self._pending()[path] = NewPage(
            path, packed(source), len(source), title, lang, values, *placing, (include, exclude)
        )

    def delete(self, path: str) -> None:
        """Remove the page with this path, if there is one."""
        if not isinstance(path, str):
            raise TypeError(f"can't delete {path!r}: a path is a str, not {type(path).__name__}")
        self._pending()[path] = None

    def set_synonyms(self, text: str) -> None:
        """Store these, for each `PageIndex` that is opened without `synonyms` of its own."""
        self._pending()
        synonyms_in(text)
        if (text or "") != self._record.synonyms:
            self._record = replace(self._record, synonyms=text or "")

    def set_site(self, site: dict[str, Any]) -> None:
        """Store what the command remembers of its folder. It is no part of the public API."""
        if site != self._record.site:
            self._record = replace(self._record, site=site)

    def set_meaning(
        self, meaning: Meaning, progress: Callable[[int, int], object] | None = None
    ) -> None:
        """Have the commit give every page the vectors of this model.

        False takes the vectors away, and None keeps the index's model.

        :param progress: is called with how many pages have been embedded, and of how many.
        """
        self._pending()
        self._on_embedded = progress or self._on_embedded
        if meaning is None or not self._models:
            return
        record = (self._last.record if self._last else self._record).model
        self._chosen_model = model = self._models.choose(meaning, record)
        self._keeps_vectors = bool(model and record and model.made(record))
        new_record = model.record if model else None
        has_all = self._last and len(self._last.vector_documents) == len(self._last.pages)
        lacks_files = model and model.files and not self._folder.has_model(model.files)
        if new_record != self._record.model or (model and not has_all) or lacks_files:
            self._record = replace(self._record, model=new_record)

    def commit(self) -> None:
        """Make the changes, all at once. Only a writer outside a `with` block needs this."""
        changes = self._pending()
        try:
            if self._notes is not None:
                self._record = replace(self._record, notes=pickle.dumps(dict(self._notes)))
            if changes or not self._last or self._record is not self._last.record:
                self._check_base()
                with self._folder.scratch() as scratch:
                    self._write(scratch, changes)
                    # Or Windows could not remove the segments that the commit drops.
                    self._searched_folder.close()
                    self._folder.close()
        finally:
            self.cancel()

    def cancel(self) -> None:
        """Drop the changes, and let other writers in."""
        self._changes = None
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is None and self._changes is not None:
            self.commit()
        self.cancel()

    def _pending(self) -> dict[str, NewPage | None]:
        if self._changes is None:
            raise ValueError("this writer has ended; ask the index for another")
        return self._changes

    def _check_base(self) -> None:
        """The lock keeps writers out, but not someone who moves or copies files."""
        if os.getpid() != self._process:
            raise IndexProblem("this writer is the parent process's; ask the index for another")
        if self._searched_folder.last_commit() != self._base:
            raise IndexProblem(
                f"the index in {self._folder.name} was replaced while this writer was open, "
                "so nothing was committed; make the changes again"
            )

    def _write(self, scratch: Path, changes: dict[str, NewPage | None]) -> None:
        vectors = self._embed(scratch, changes)  # First, as the model may fail.
        record, pages = self._record, [page for page in changes.values() if page]
        leaves = self._leaves_without(changes)
        shares = building.shares_of(pages, self._processes)
        if len(shares) > 1:
            building.build_side_by_side(scratch, record, shares, self._progress)
            pages = []
        # The last batch shares its segment with what is merged.
        *batches, last_batch = building.batches(pages)
        for path in building.build(scratch, record, batches):
            self._progress(path)
        built = sum(segment.doc_count_all() for _, segment in building.segments_in(scratch))
        with building.segment_writer(scratch, record) as writer:
            for path in building.add_pages(writer, last_batch, record):
                self._progress(path)
            for document in vectors:
                writer.add_document(**document)
            merged = _worth_merging(leaves, added=built + writer.doc_count())
            for leaf in merged:
                leaf.schema = record.schema  # Whoosh asks it of each field, the new ones too.
                writer.add_reader(leaf)
        kept = [leaf.segment() for leaf in leaves if leaf not in merged]
        self._folder.commit(scratch, record, kept, self._check_base)

    def _embed(self, scratch: Path, changes: dict[str, NewPage | None]) -> list[Document]:
        """Return the new documents of vectors, and see that the index has the model's files."""
        if not (model := self._chosen_model or self._model_for(changes)):
            return []  # The next commit that has the model makes up for this.
        last = self._last
        if model.files or not last:
            self._record = replace(self._record, model=model.record)
        if model.files and not (last and self._folder.has_model(model.files)):
            self._folder.copy_model(model.files, scratch)
        reusable = last.vector_documents if last and self._keeps_vectors else {}
        return list(
            model.vector_documents(self._record, changes, last, reusable, self._on_embedded)
        )

    def _model_for(self, changes: dict[str, NewPage | None]) -> Embedder | None:
        """Return the index's own model. Only a commit that adds pages fails for the lack of it."""
        record, adds_pages = self._record.model, any(changes.values())
        if not (record and self._models) or (record.copy_name and not adds_pages):
            return None
        with nullcontext() if adds_pages else suppress(ModelProblem):
            model = self._models.model_of(record, download=adds_pages)
            if model and self._last:
                model.check_made(record)
            return model
        return None

    def _leaves_without(self, changes: dict[str, NewPage | None]) -> list[Any]:
        """Delete what the changes replace, and give the readers of the segments with any left."""
        if not (last := self._last):
            return []
        pages = [last.by_path[path] for path in changes.keys() & last.by_path.keys()]
        documents = [document for page in pages for document in (page, *last.sections_of(page))]
        outdated = changes.keys() if self._keeps_vectors else last.vector_documents.keys()
        documents += map(last.vector_documents.__getitem__, outdated & last.vector_documents.keys())
        for document in documents:
            leaf, first = last.leaf_of(document)
            leaf.segment().delete_document(document - first)
        return [leaf for leaf, _ in last.leaves if leaf.doc_count()]


def _worth_merging(leaves: list[Any], added: int) -> list[Any]:
    """Each segment slows a search, so the small and the mostly deleted join the new one.

    Like carries in a binary counter, a segment is merged once about as many have followed.
    Whoosh's own rule would now and then make one `put` wait for the whole index.
    """
    merged, room = [], max(added, _MERGE_BUDGET)
    for leaf in sorted(leaves, key=lambda leaf: leaf.doc_count()):
        count = leaf.doc_count()
        # The factor of 2 lets commits merge that each add a little less than the last.
        if count <= room and (count < 2 * added or count < leaf.doc_count_all() / 2):
            merged.append(leaf)
            added, room = added + count, room - count
    grown = [leaf for leaf in leaves if _MERGE_BUDGET / 2 < leaf.doc_count() <= 2 * _MERGE_BUDGET]
    crowd = [leaf for leaf in grown if leaf not in merged][:_CROWD]
    return merged + crowd if len(crowd) == _CROWD else merged


def _check_text(path: object, what: str, text: object) -> None:
    if not isinstance(text, str):
        advice = "; decode it first" if isinstance(text, bytes | bytearray | memoryview) else ""
        raise TypeError(f"can't put {path!r}: {what} is {type(text).__name__}, not a str{advice}")


def _checked_boost(path: str, boost: object) -> float:
    if not isinstance(boost, int | float) or not 0 <= boost < math.inf:
        raise ValueError(f"can't put {path!r}: _boost takes a number from 0 up, not {boost!r}")
    return float(boost)


def _checked_paths(path: str, others: Iterable[str]) -> tuple[str, ...]:
    others = [others] if isinstance(others, str) else list(others)
    for other in others:
        _check_text(path, "a path in _repeats", other)
    return tuple(map(str.__str__, others))


def _checked(path: str, record: Record, name: str, value: Any) -> Any:
    """A copy of the value, once its field has shown that it can index and store it."""
    if name not in record.fields:
        known = ", ".join(record.fields) or "none"
        raise ValueError(f"can't put {path!r}: {name!r} is not among the index's fields ({known})")
    with naming_refusals(f"can't put {path!r}", name, value):
        return None if value is None else checked(record.fields[name], value)
