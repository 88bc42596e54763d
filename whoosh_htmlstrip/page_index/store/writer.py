"""Changes the pages of an index, in one commit or none.

Whoosh's writer can't recover from a bad document, nor replace one that it has just been given. So
`put` only checks a page and sets it aside, compressed, and all the work is done at the commit.
"""

import math
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from whoosh_htmlstrip.core.internals.storages import ScratchStorage
from whoosh_htmlstrip.core.page.options import check_count, check_selector
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from . import building
from .documents import LARGEST_PAGE_MB, Document, NewPage, is_too_large, packed
from .folder import IndexFolder
from .models import Embedder, EmbeddingProgress, Meaning, ModelSource
from .problems import IndexProblem, ModelProblem
from .record import Record
from .snapshot import Snapshot
from .values import checked, naming_refusals

PATIENCE = 30
"""The seconds that a writer waits for its turn."""
_MERGE_BUDGET = 1500
"""A commit merges up to this many documents (a second's work), or as many as it adds."""
_MERGE_FACTOR = 6
"""When this many segments are about as large as the budget, they are merged in spite of it."""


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
    _last: Snapshot | None = None
    """The commit to build on. There is none if all pages are replaced."""
    _notes: dict[str, Any] | None = None

    # `set_meaning` sets these three.
    _chosen_model: Embedder | None = None
    _keeps_vectors = True
    _on_embedded: EmbeddingProgress | None = None

    def __init__(
        self,
        folder: IndexFolder,
        *,
        timeout: float = PATIENCE,
        processes: int | None = 1,
        progress: building.Progress | None = None,
        models: ModelSource | None = None,
        limits_size: bool = True,
    ) -> None:
        if not isinstance(timeout, int | float) or not timeout >= 0:
            raise ValueError(f"timeout takes a number of seconds, not {timeout!r}")
        if not (progress is None or callable(progress)):
            raise TypeError(f"progress takes a function, not {progress!r}")
        self._timeout = timeout
        self._processes = None if processes is None else check_count("processes", processes)
        self._progress = progress or _ignore
        self._models = models
        self._limits_size = limits_size

        self._searched_folder = folder
        self._folder = folder.pinned()
        """The writer deletes from its snapshot's segments, so it can't share that with searches."""
        self._changes: dict[str, NewPage | None] = {}
        """By path, the page to put, or None to delete it."""
        self._has_ended = False

    @classmethod
    def updating(cls, folder: IndexFolder, fields: Mapping[str, Any] = {}, **how: Any) -> Self:
        """Begin a commit that builds on the last one, and adds these fields to its own."""
        writer = cls(folder, **how)
        with writer._taking_the_lock(), writer._folder.snapshot() as last:
            writer._last = last
            writer._record = last.record.with_fields(fields) if fields else last.record
        return writer

    @classmethod
    def replacing(cls, folder: IndexFolder, new_record: Callable[[], Record], **how: Any) -> Self:
        """Begin a commit that replaces all pages. It asks for the record once it has the lock."""
        writer = cls(folder, **how)
        with writer._taking_the_lock():
            writer._record = new_record()
        return writer

    @contextmanager
    def _taking_the_lock(self) -> Iterator[None]:
        """Lock the index, and keep it locked until the writer ends, unless the block raises."""
        with ExitStack() as held:
            held.enter_context(self._folder.locked(self._timeout))
            held.callback(self._folder.close)
            self._base_commit, self._pid = self._folder.last_commit(), os.getpid()
            yield
            self._lock_and_files = held.pop_all()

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

        The page is only checked here, and is indexed at the commit. A bad argument raises an error
        that names the page, and leaves the writer as it was.

        :param path: any text that names the page.
        :param title: by default the page's own, or else its path.
        :param lang: by default the page's own. Its words are stemmed by it, or else as English.
        :param _boost: multiplies the page's score.
        :param _repeats: the paths of pages whose text this one has. Where they are results too,
            this one is left out, unless it has a typed word that they lack.
        :param _include: with `_exclude`, selectors that this page adds to the index's.
        :param values: for the index's `fields`.
        """
        action = f"can't put {path!r}"
        path = _checked_text(action, "its path", path)
        source = _checked_text(action, "its source", source)
        if not path or any("\ud800" <= character <= "\udfff" for character in path):
            raise ValueError(f"{action}: a path must be text that UTF-8 can encode")
        if self._limits_size and is_too_large(source):
            raise ValueError(f"{action}: it is over {LARGEST_PAGE_MB} MB; divide it")
        if not isinstance(_boost, int | float) or not 0 <= _boost < math.inf:
            raise ValueError(f"{action}: _boost takes a number from 0 up, not {_boost!r}")
        repeats = [_repeats] if isinstance(_repeats, str) else _repeats
        self._check_open()
        self._changes[path] = NewPage(
            path,
            packed(source),
            size=len(source),
            title=None if title is None else _checked_text(action, "its title", title),
            lang=None if lang is None else _checked_text(action, "its lang", lang),
            values=_checked_values(action, self._record.fields, values),
            boost=float(_boost),
            repeats=tuple(_checked_text(action, "a path in _repeats", each) for each in repeats),
            selectors=(
                check_selector("_include", _include) if _include else None,
                check_selector("_exclude", _exclude) if _exclude else None,
            ),
        )

    def delete(self, path: str) -> None:
        """Remove the page with this path, if there is one."""
        if not isinstance(path, str):
            raise TypeError(f"can't delete {path!r}: a path is a str, not {type(path).__name__}")
        self._check_open()
        self._changes[path] = None

    def set_synonyms(self, text: str) -> None:
        """Store synonyms, for each `PageIndex` that is opened without `synonyms` of its own."""
        self._check_open()
        synonyms_in(text)
        if (text or "") != self._record.synonyms:
            self._record = replace(self._record, synonyms=text or "")

    def set_site(self, site: dict[str, Any]) -> None:
        """Store what the command remembers of its folder. It is no part of the public API."""
        if site != self._record.site:
            self._record = replace(self._record, site=site)

    def set_meaning(self, meaning: Meaning, progress: EmbeddingProgress | None = None) -> None:
        """Have the commit give every page the vectors of this model.

        False takes the vectors away, and None keeps the index's model.

        :param progress: is called with how many pages have been embedded, and of how many.
        """
        self._check_open()
        self._on_embedded = progress or self._on_embedded
        if meaning is None or not self._models:
            return
        last = self._last
        old = (last.record if last else self._record).model
        self._chosen_model = model = self._models.choose(meaning, old)
        self._keeps_vectors = bool(model and old and model.made(old))
        new = model.record if model else None
        has_all_vectors = last and len(last.vector_documents) == len(last.pages)
        lacks_files = model and model.files and not self._folder.has_model(model.files)
        if new != self._record.model or (model and not has_all_vectors) or lacks_files:
            self._record = replace(self._record, model=new)  # A new record calls for a commit.

    def commit(self) -> None:
        """Make the changes, all at once. Only a writer outside a `with` block needs this."""
        self._check_open()
        try:
            if self._notes is not None:
                self._record = replace(self._record, notes=pickle.dumps(dict(self._notes)))
            if self._changes or not self._last or self._record is not self._last.record:
                self._check_base()
                with self._folder.scratch() as scratch, ScratchStorage(scratch) as storage:
                    self._write(scratch, storage)
                    # Close the readers, or Windows could not remove the segments that were dropped.
                    self._searched_folder.close()
                    self._folder.close()
        finally:
            self.cancel()  # This releases the lock, after a successful commit too.

    def cancel(self) -> None:
        """Drop the changes, and let other writers in."""
        self._changes, self._has_ended = {}, True
        self._lock_and_files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *details: object) -> None:
        if not (error_type or self._has_ended):
            self.commit()
        self.cancel()

    def _check_open(self) -> None:
        if self._has_ended:
            raise ValueError("this writer has ended; ask the index for another")

    def _check_base(self) -> None:
        """Raise unless the last commit is the one that the writer began on, in this process.

        The lock keeps other writers out, but not someone who moves or copies files.
        """
        if os.getpid() != self._pid:
            raise IndexProblem("this writer is the parent process's; ask the index for another")
        if self._searched_folder.last_commit() != self._base_commit:
            raise IndexProblem(
                f"the index in {self._folder.name} was replaced while this writer was open, "
                "so nothing was committed; make the changes again"
            )

    def _write(self, scratch: Path, storage: ScratchStorage) -> None:
        """Build the new segments in `scratch`, and commit them with the old ones that stay."""
        vectors = self._embed(scratch)  # First, as the model may fail.
        leaves = self._delete_outdated(self._last) if self._last else []
        pages = [page for page in self._changes.values() if page]
        builder = building.SegmentBuilder(storage, self._record, self._progress)
        writer = builder.add_pages(pages, self._processes)
        # The last of the pages share their segment with the vectors and with what is merged.
        for document in vectors:
            writer.add_document(**document)
        built = sum(segment.doc_count_all() for _, segment in building.segments_in(scratch))
        merged = _worth_merging(leaves, added=built + writer.doc_count())
        for leaf in merged:
            leaf.schema = self._record.schema  # Merging looks up new fields in this schema too.
            writer.add_reader(leaf)
        writer.commit()
        kept = [leaf.segment() for leaf in leaves if leaf not in merged]
        self._folder.commit(scratch, self._record, kept, self._check_base)

    def _embed(self, scratch: Path) -> list[Document]:
        """Return the new documents of vectors, and see that the index has the model's files."""
        model, last = self._chosen_model or self._recorded_model(), self._last
        if not model:
            return []  # Any missing vectors are added by the next commit that has a model.
        if model.files or not last:
            self._record = replace(self._record, model=model.record)
        if model.files and not (last and self._folder.has_model(model.files)):
            self._folder.copy_model(model.files, scratch)
        reusable = last.vector_documents if last and self._keeps_vectors else {}
        progress = self._on_embedded or _ignore
        return list(model.vector_documents(self._record, self._changes, last, reusable, progress))

    def _recorded_model(self) -> Embedder | None:
        """Return the index's own model. Only a commit that adds pages fails for the lack of it."""
        recorded, adds_pages = self._record.model, any(self._changes.values())
        if not (recorded and self._models) or (recorded.copy_name and not adds_pages):
            return None
        try:
            model = self._models.model_of(recorded, download=adds_pages)
            if model and self._last:
                model.check_made(recorded)
            return model
        except ModelProblem:
            if adds_pages:
                raise
            return None

    def _delete_outdated(self, last: Snapshot) -> list[Any]:
        """Delete the documents that the changes replace. Return a reader for each live segment."""
        for path, document in last.vector_documents.items():
            if path in self._changes or not self._keeps_vectors:
                last.delete(document)
        for path in self._changes.keys() & last.by_path.keys():
            page = last.by_path[path]
            for document in page, *last.sections_of(page):
                last.delete(document)
        return [leaf for leaf, _ in last.leaves if leaf.doc_count()]


def _worth_merging(leaves: list[Any], added: int) -> list[Any]:
    """Choose the segments to merge into the new one: the small, and the mostly deleted.

    Each segment slows a search. Like carries in a binary counter, a segment is merged once about as
    many documents have followed. Whoosh's own rule would now and then make one `put` wait for the
    whole index.
    """
    merged, room = [], max(added, _MERGE_BUDGET)
    for leaf in sorted(leaves, key=lambda leaf: leaf.doc_count()):
        count = leaf.doc_count()
        # The factor of 2 lets commits merge that each add a little less than the last.
        if count <= room and (count < 2 * added or count < leaf.doc_count_all() / 2):
            merged.append(leaf)
            added, room = added + count, room - count
    grown = [leaf for leaf in leaves if _MERGE_BUDGET / 2 < leaf.doc_count() <= 2 * _MERGE_BUDGET]
    crowd = [leaf for leaf in grown if leaf not in merged][:_MERGE_FACTOR]
    return merged + crowd if len(crowd) == _MERGE_FACTOR else merged


def _checked_text(action: str, what: str, text: object) -> str:
    if not isinstance(text, str):
        advice = "; decode it first" if isinstance(text, bytes | bytearray | memoryview) else ""
        raise TypeError(f"{action}: {what} is {type(text).__name__}, not a str{advice}")
    return str.__str__(text)  # A subclass such as MarkupSafe's would be pickled by its name.


def _checked_values(action: str, fields: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """Return copies of the values that aren't None, once their fields have accepted them."""
    copies = {}
    for name, value in values.items():
        if name not in fields:
            known = ", ".join(fields) or "none"
            raise ValueError(f"{action}: {name!r} is not among the index's fields ({known})")
        if value is not None:
            with naming_refusals(action, name, value):
                copies[name] = checked(fields[name], value)
    return copies


def _ignore(*progress: object) -> None:
    """Stand in for a progress function that was not given."""
