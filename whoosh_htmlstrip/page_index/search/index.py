"""`PageIndex` is the public face of an index of pages.

It checks its arguments, and runs the stages in order.
"""

import copy
import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, Unpack

from whoosh_htmlstrip.core.page.options import StripOptions, check_count, check_flag, require_text
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from ..store.folder import IndexFolder
from ..store.inspection import Analysis, analysis_of
from ..store.models import Meaning, ModelFiles
from ..store.problems import DamagedIndex, IndexProblem, NoIndex, OldIndex, is_read_only
from ..store.rebuild import rebuilt
from ..store.record import Record
from ..store.snapshot import Snapshot
from ..store.writer import PATIENCE, PageWriter
from .choosing import ModelChooser
from .filters import Where
from .listing import Sort, list_pages
from .passage_search import best_passages
from .presenting import marked, result_page
from .ranking import explained, rank
from .results import Explanation, FoundPassage, Results, StoredPage
from .searching import Search
from .visible import VisiblePages

Progress = Callable[[str], object]
_PAGES_BETWEEN_LOGS = 50


class PageIndex:
    """This index of HTML pages in a folder ranks their sections, and gives results by page.

    It is opened, or else created. Threads may share it, and each search sees the last commit.

    Every method that reads pages takes `where`: the pages that this reader may see, as a dict of
    values or a Whoosh query. The reply is what an index of just those pages would give.

    :param fields: Whoosh fields that each page may have, such as `{"category": ID(stored=True)}`.
        One that the index lacks is added.
    :param synonyms: text in the format of Solr's `synonyms.txt`, for searches through this object.
    :param meaning: search by meaning too: True, a model's name or folder, or a function from a list
        of texts to their vectors. The index keeps a copy of any but a function. False goes by words
        alone.
    :param create: False leaves the folder alone until it is used, and raises `NoIndex` then if it
        has no index.
    :param options: those of `strip_html`. The index remembers them and the fields, so they can be
        left out later. Giving others is a `ValueError`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        fields: Mapping[str, Any] | None = None,
        synonyms: str | None = None,
        meaning: Meaning = None,
        create: bool = True,
        **options: Unpack[StripOptions],
    ) -> None:
        synonyms_in(synonyms)  # Bad ones are refused now, and not by the first search.
        self._folder, self._synonyms = IndexFolder(folder), synonyms
        self._models, self._by_words_alone = ModelChooser(self._folder.place), meaning is False
        if not (check_flag("create", create) or fields or options or meaning):
            return
        # The arguments are checked, and the model is loaded, before anything is written.
        given = Record.new(fields, **options)
        recorded = self._record().model if meaning and self._folder.exists() else None
        model = self._models.choose(meaning or None, recorded)
        if model and recorded:
            model.check_made(recorded)
        if create:
            self._folder.create(given)
        self._adopt(given, options)
        if model:
            self._add_vectors(meaning, model.files, had_model=bool(recorded))

    def search(
        self,
        text: str,
        *,
        number: int = 1,
        size: int = 10,
        where: Where = None,
        narrow: Where = None,
        sort: Sort = None,
        correct: bool = True,
        _first: Where = None,
    ) -> Results:
        """Return the pages that answer what a person typed. Any `str` will do.

        :param number: which page of results, from 1. Beyond the ends, it is the first or the last.
        :param size: how many results make a page of them.
        :param where: a filter for the pages that this reader may see. No other page counts.
        :param narrow: what the reader picked among the results, in the form of `where`.
        :param sort: a field, "path" or "title"; "-field" reverses; or a list of them.
        :param correct: False searches a word that the index lacks as it was typed.
        :param _first: the pages to list before all others. It is for our own search box.
        """
        _check_paging(number, size)
        with self._snapshot() as snapshot:
            search = self._ranked_search(snapshot, text, where, correct)
            pages, facets = list_pages(search, narrow, sort, _first)
            return result_page(search, pages, facets, number, size)

    def browse(
        self,
        *,
        number: int = 1,
        size: int = 10,
        where: Where = None,
        narrow: Where = None,
        sort: Sort = None,
    ) -> Results:
        """Return all the pages as `search` would. Each one's snippet is its opening."""
        _check_paging(number, size)
        with self._snapshot() as snapshot:
            search = Search(snapshot, where)
            search.found, search.scores = search.everything, dict.fromkeys(search.entries, 0.0)
            pages, facets = list_pages(search, narrow, sort, first=None)
            return result_page(search, pages, facets, number, size)

    def passages(
        self, text: str, *, top: int = 5, maxchars: int = 1200, where: Where = None
    ) -> list[FoundPassage]:
        """Return the best `Passage`s of all pages, each with its `page`'s path and a `score`."""
        check_count("top", top)
        check_count("maxchars", maxchars)
        with self._snapshot() as snapshot:
            return best_passages(self._ranked_search(snapshot, text, where), top, maxchars)

    def explain(self, text: str, path: str, *, where: Where = None) -> Explanation:
        """Return a page's score for a text, with its parts. It is 0 if the page is not found.

        :raises KeyError: if no page has this path.
        """
        with self._snapshot() as snapshot:
            search = self._ranked_search(snapshot, text, where)
            if (page := search.page_at(require_text(path))) is not None:
                return explained(search, page)
        raise _no_page(path)

    def mark(
        self,
        path: str,
        text: str,
        *,
        where: Where = None,
        correct: bool = True,
        source: str | None = None,
        **options: Any,
    ) -> str:
        """Return the stored page, with marks around the text's matches. It is **not sanitized**.

        It takes the keywords of `mark_html` from `tag` on, and `first_id` goes to the best match.

        :param source: the page as it is now, to mark in place of the stored one.
        :raises KeyError: if no page has this path.
        """
        with self._snapshot() as snapshot:
            search = self._ranked_search(snapshot, text, where, correct)
            if (page := search.page_at(require_text(path))) is not None:
                source = snapshot.source(page) if source is None else source
                return marked(search, page, source, options)
        raise _no_page(path)

    def get(self, path: str, *, where: Where = None) -> StoredPage | None:
        """Return the page that was put with this path, if there is one."""
        with self._snapshot() as snapshot:
            if (page := VisiblePages(snapshot, where).page_at(require_text(path))) is None:
                return None
            entry, source = snapshot.pages[page], snapshot.source(page)
        return StoredPage(path, source, entry.title, entry.lang, copy.deepcopy(entry.values))

    def paths(self, *, where: Where = None) -> list[str]:
        """Return the paths of all pages, in order."""
        with self._snapshot() as snapshot:
            return sorted(entry.path for entry in VisiblePages(snapshot, where).entries.values())

    def analyze(
        self, source: str, *, title: str | None = None, _exclude: str | None = None
    ) -> Analysis:
        """Return what the index got for a page, or else what it would get with these keywords."""
        with self._snapshot() as snapshot:
            return analysis_of(require_text(source), title, _exclude, snapshot)

    def writer(
        self,
        *,
        timeout: float = PATIENCE,
        processes: int | None = 1,
        progress: Progress | None = None,
    ) -> PageWriter:
        """Begin a commit, for a `with` block.

        :param timeout: the seconds to wait for other writers, before raising `IndexLocked`.
        :param processes: how many may index the pages; None is one for each core.
        :param progress: is called with the path of each page, as the commit indexes it.
        """
        self._record()  # An old index is upgraded, and a missing one named.
        return PageWriter.updating(
            self._folder,
            models=self._models,
            timeout=timeout,
            processes=processes,
            progress=progress,
        )

    def rewriter(
        self,
        *,
        fields: Mapping[str, Any] | None = None,
        timeout: float = PATIENCE,
        processes: int | None = 1,
        progress: Progress | None = None,
        **options: Unpack[StripOptions],
    ) -> PageWriter:
        """Begin a commit that replaces all pages. Until then, searches see the old ones.

        The given fields and options replace the index's, and all else that it remembers stays. It
        works on a damaged index, and where there is none.
        """

        def new_record() -> Record:
            try:
                return self._record().rewritten(fields, options)
            except NoIndex:
                pass
            except DamagedIndex as error:
                if "exclude" not in options:  # It may have kept something private.
                    advice = "so give `rewriter` the fields and options, and `exclude` even if None"
                    raise DamagedIndex(f"{error}; its record is lost too, {advice}") from error
            return Record.new(fields, **options)

        with suppress(NoIndex, DamagedIndex):
            self._record()  # To rebuild an index of release 1.0 or 1.1 takes the lock.
        return PageWriter.replacing(
            self._folder,
            new_record,
            models=self._models,
            timeout=timeout,
            processes=processes,
            progress=progress,
        )

    @property
    def folder(self) -> Path:
        return self._folder.name

    @property
    def fields(self) -> dict[str, Any]:
        """Return the user's Whoosh fields, by name."""
        return dict(self._record().fields)

    @property
    def options(self) -> dict[str, Any]:
        """Return the stripping options that aren't the defaults."""
        return self._record().options.given()

    @property
    def synonyms(self) -> str:
        """Return the synonyms that searches use: the given ones, or else the stored ones."""
        return self._record().synonyms if self._synonyms is None else self._synonyms

    @property
    def notes(self) -> dict[str, Any]:
        """Return the dict that was last committed as a writer's `notes`."""
        with self._snapshot() as snapshot:
            notes = snapshot.record.notes
        return pickle.loads(notes) if notes else {}

    @property
    def site(self) -> dict[str, Any] | None:
        """Return the command's memory of its folder. It is no part of the public API."""
        return self._record().site

    def check(self) -> None:
        """Read all of the index, and raise `DamagedIndex` unless it is as it was written."""
        with self._snapshot() as snapshot:
            self._folder.check()
            if (model := snapshot.record.model) and model.copy_name:
                self._folder.check_model(model.copy_name)

    def close(self) -> None:
        """Let go of the index's files. Using it again opens them again."""
        self._folder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"PageIndex({str(self._folder.name)!r})"

    def _adopt(self, given: Record, options: Iterable[str]) -> None:
        """Refuse fields and options that differ from the index's, and add the fields it lacks."""
        with self._snapshot() as snapshot:
            record = snapshot.record
        if differences := "; ".join(record.differences(given, options)):
            self.close()
            raise ValueError(
                f"the index in {self.folder} was made with {differences}. "
                "Leave those out to use it as it is, or put all the pages again with `rewriter`."
            )
        if given.fields.keys() - record.fields:
            PageWriter.updating(self._folder, given.fields).commit()

    def _add_vectors(self, meaning: Meaning, files: ModelFiles | None, had_model: bool) -> None:
        """Embed the pages that have no vectors, and copy the model's files if those are missing."""
        with self._snapshot() as snapshot:
            has_vectors = had_model and len(snapshot.vector_documents) >= len(snapshot.pages)
        if has_vectors and (not files or self._folder.has_model(files)):
            return
        try:
            with self.writer() as writer:
                writer.set_meaning(meaning, _log_embedding)
        except IndexProblem as problem:
            if not (had_model and is_read_only(problem)):  # Else the vectors that it has will do.
                raise

    def _ranked_search(
        self, snapshot: Snapshot, text: str, where: Where, correct: bool = True
    ) -> Search:
        """Return the search for a text among the pages that `where` admits, with their scores."""
        search, record, model = Search(snapshot, where), snapshot.record, None
        if record.model and not self._by_words_alone:
            model = self._models.model_of(record.model, download=False)
            if model:
                model.check_made(record.model)
        synonyms = record.synonyms if self._synonyms is None else self._synonyms
        search.parse(text, synonyms, model, check_flag("correct", correct))
        rank(search)
        return search

    @contextmanager
    def _snapshot(self) -> Iterator[Snapshot]:
        """Hold the last commit for this thread. An index of 1.0 or 1.1 is rebuilt first."""
        with ExitStack() as held:
            try:
                snapshot = held.enter_context(self._folder.snapshot())
            except OldIndex:
                snapshot = held.enter_context(rebuilt(self._folder).snapshot())
            yield snapshot

    def _record(self) -> Record:
        """Return the record of the last commit, even if the index's segments are damaged."""
        try:
            with self._snapshot() as snapshot:
                return snapshot.record
        except DamagedIndex:  # Damage seldom reaches the schema.
            with suppress(OldIndex):
                return self._folder.record()
            raise


def _log_embedding(done: int, total: int) -> None:
    """Log the progress of embedding. That takes minutes, so it is a warning, which shows."""
    if done % _PAGES_BETWEEN_LOGS == 0:
        logging.getLogger("whoosh_htmlstrip").warning("Embedded %d of %d pages", done, total)


def _check_paging(number: int, size: int) -> None:
    check_count("size", size)
    if not isinstance(number, int):
        raise TypeError(f"number takes a whole number, not {number!r}")


def _no_page(path: str) -> KeyError:
    return KeyError(f"there is no page {path!r} in the index")
