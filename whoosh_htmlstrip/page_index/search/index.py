"""The public face of an index of pages. It checks its arguments, and runs the stages in order."""

import copy
import logging
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from whoosh_htmlstrip.core.page.options import StripOptions, check_count, check_flag, require_text
from whoosh_htmlstrip.search_box.parser import parse
from whoosh_htmlstrip.search_box.plan import Plan
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from ..store.folder import IndexFolder
from ..store.inspection import Analysis, analysis_of
from ..store.models import Meaning
from ..store.problems import DamagedIndex, IndexProblem, NoIndex, OldIndex, is_read_only
from ..store.rebuild import rebuilt
from ..store.record import Record
from ..store.snapshot import Snapshot
from ..store.writer import PATIENCE, PageWriter
from ..weights import CLEARLY_NEARER
from .choosing import ModelChooser
from .filters import Where
from .fusing import Meant, meant_by
from .ordering import listed
from .passage_search import PassageSearch
from .presenting import Presenter
from .ranking import Scores, explained, score
from .results import Explanation, FoundPassage, Results, StoredPage
from .sorting import Sort
from .visible import VisiblePages

if TYPE_CHECKING:
    from ..meaning.model import Model

Progress = Callable[[str], object]
_PAGES_BETWEEN_LOGS = 50


class PageIndex:
    """An index of HTML pages in a folder, which ranks their sections and gives results by page.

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
        self._folder, self._synonyms = IndexFolder(folder), synonyms
        synonyms_in(synonyms)
        self._models, self._by_words_alone = ModelChooser(self._folder.place), meaning is False
        if not (check_flag("create", create) or fields or options or meaning):
            return
        given = Record.new(fields, **options)
        record = self._settings().model if meaning and self._folder.exists() else None
        model = self._models.choose(meaning or None, record)
        if model and record:
            model.check_made(record)
        if create:
            self._folder.create(given)
        with self._snapshot() as snapshot:
            differences = "; ".join(snapshot.record.differences(given, options))
            lacks_vectors = not record or len(snapshot.vector_documents) < len(snapshot.pages)
            has_new_fields = given.fields.keys() - snapshot.record.fields.keys()
        if differences:
            self.close()
            raise ValueError(
                f"the index in {self._folder.name} was made with {differences}. "
                "Leave those out to use it as it is, or put all the pages again with `rewriter`."
            )
        if has_new_fields:
            PageWriter.updating(self._folder, given.fields).commit()
        if model and (lacks_vectors or (model.files and not self._folder.has_model(model.files))):
            try:
                with self.writer() as writer:
                    writer.set_meaning(meaning, _log_embedding)
            except IndexProblem as problem:
                if not (record and is_read_only(problem)):  # Else the vectors that it has will do.
                    raise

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
        """The pages that answer what a person typed. Any `str` will do.

        :param number: which page of results, from 1. Beyond the ends, it is the first or the last.
        :param size: how many results make a page of them.
        :param narrow: what the reader picked among the results, in the form of `where`.
        :param sort: a field, "path" or "title"; "-field" reverses; or a list of them.
        :param correct: False searches a word that the index lacks as it was typed.
        :param _first: the pages to list before all others. It is for our own search box.
        """
        _check_paging(number, size)
        with self._visible(where) as visible:
            plan, meant = self._understood(text, visible, check_flag("correct", correct))
            scores = score(plan, meant, visible)
            listing = listed(scores.pages, plan, narrow, sort, visible, _first)
            return Presenter(plan, meant, scores, visible).results(listing, number, size)

    def browse(
        self,
        *,
        number: int = 1,
        size: int = 10,
        where: Where = None,
        narrow: Where = None,
        sort: Sort = None,
    ) -> Results:
        """All the pages, as `search` gives those that it finds. A snippet is a page's opening."""
        _check_paging(number, size)
        with self._visible(where) as visible:
            plan, scores = Plan(), Scores(dict.fromkeys(visible.entries, 0.0), {}, ())
            listing = listed(scores.pages, plan, narrow, sort, visible)
            return Presenter(plan, Meant(), scores, visible).results(listing, number, size)

    def passages(
        self, text: str, *, top: int = 5, maxchars: int = 1200, where: Where = None
    ) -> list[FoundPassage]:
        """The best `Passage`s of all pages, each with the path of its `page` and a `score`."""
        check_count("top", top)
        check_count("maxchars", maxchars)
        with self._visible(where) as visible:
            return PassageSearch(*self._searched(text, visible), visible, maxchars).best(top)

    def explain(self, text: str, path: str, *, where: Where = None) -> Explanation:
        """A page's score for a text, with its parts. It is 0 if the page is not found.

        :raises KeyError: if no page has this path.
        """
        with self._visible(where) as visible:
            if (page := visible.page_at(require_text(path))) is not None:
                return explained(page, self._searched(text, visible)[0], visible)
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
        """The stored page, with marks around what the text matches. It is **not sanitized**.

        It takes the keywords of `mark_html` from `tag` on, and `first_id` goes to the best match.

        :param source: the page as it is now, to mark in place of the stored one.
        :raises KeyError: if no page has this path.
        """
        with self._visible(where) as visible:
            if (page := visible.page_at(require_text(path))) is not None:
                _, presenter = self._searched(text, visible, check_flag("correct", correct))
                source = visible.snapshot.source(page) if source is None else source
                return presenter.marked(page, source, **options)
        raise _no_page(path)

    def get(self, path: str, *, where: Where = None) -> StoredPage | None:
        """The page that was put with this path, if there is one."""
        with self._visible(where) as visible:
            if (page := visible.page_at(require_text(path))) is None:
                return None
            entry, source = visible.entries[page], visible.snapshot.source(page)
        return StoredPage(path, source, entry.title, entry.lang, copy.deepcopy(entry.values))

    def paths(self, *, where: Where = None) -> list[str]:
        """Those of all pages, in order."""
        with self._visible(where) as visible:
            return sorted(entry.path for entry in visible.entries.values())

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
        self._settings()  # An old index is upgraded, and a missing one named.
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
                return self._settings().rewritten(fields, options)
            except NoIndex:
                pass
            except DamagedIndex as error:
                if "exclude" not in options:  # It may have kept something private.
                    advice = "so give `rewriter` the fields and options, and `exclude` even if None"
                    raise DamagedIndex(f"{error}; its record is lost too, {advice}") from error
            return Record.new(fields, **options)

        with suppress(NoIndex, DamagedIndex):
            self._settings()  # To rebuild an index of release 1.0 or 1.1 takes the lock.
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
        """The user's Whoosh fields, by name."""
        return dict(self._settings().fields)

    @property
    def options(self) -> dict[str, Any]:
        """The stripping options that aren't the defaults."""
        return self._settings().options.given()

    @property
    def synonyms(self) -> str:
        """Those that searches use: the given ones, or else the stored ones."""
        return self._settings().synonyms if self._synonyms is None else self._synonyms

    @property
    def notes(self) -> dict[str, Any]:
        """What was last committed as a writer's `notes`."""
        with self._snapshot() as snapshot:
            notes = snapshot.record.notes
        return pickle.loads(notes) if notes else {}

    @property
    def site(self) -> dict[str, Any] | None:
        """What the command remembers of its folder. It is no part of the public API."""
        return self._settings().site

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

    def _understood(self, text: str, visible: VisiblePages, correct: bool) -> tuple[Plan, Meant]:
        model = self._model(visible.snapshot.record)
        plan = parse(text, visible, visible.reading, correct)
        meant = meant_by(plan, model, visible)
        if model and plan.correction:  # "car" is no slip for "can" beside a page on automobiles.
            as_typed = parse(text, visible, visible.reading, correct=False)
            typed_meant = meant_by(as_typed, model, visible)
            if typed_meant.pages and typed_meant.closeness > meant.closeness + CLEARLY_NEARER:
                return as_typed, typed_meant
        return plan, meant

    def _searched(
        self, text: str, visible: VisiblePages, correct: bool = True
    ) -> tuple[Scores, Presenter]:
        plan, meant = self._understood(text, visible, correct)
        scores = score(plan, meant, visible)
        return scores, Presenter(plan, meant, scores, visible)

    def _model(self, settings: Record) -> "Model | None":
        if not settings.model or self._by_words_alone:
            return None
        if model := self._models.model_of(settings.model, download=False):
            model.check_made(settings.model)
        return model

    @contextmanager
    def _snapshot(self) -> Iterator[Snapshot]:
        with ExitStack() as held:
            try:
                snapshot = held.enter_context(self._folder.snapshot())
            except OldIndex:
                snapshot = held.enter_context(rebuilt(self._folder).snapshot())
            yield snapshot

    @contextmanager
    def _visible(self, where: Where) -> Iterator[VisiblePages]:
        with self._snapshot() as snapshot:
            yield VisiblePages(snapshot, where, self._synonyms)

    def _settings(self) -> Record:
        try:
            with self._snapshot() as snapshot:
                return snapshot.record
        except DamagedIndex:  # Damage seldom reaches the schema.
            with suppress(OldIndex):
                return self._folder.record()
            raise


def _log_embedding(done: int, total: int) -> None:
    """It takes minutes for a manual, so it is a warning, which shows by default."""
    if done % _PAGES_BETWEEN_LOGS == 0:
        logging.getLogger("whoosh_htmlstrip").warning("Embedded %d of %d pages", done, total)


def _check_paging(number: int, size: int) -> None:
    check_count("size", size)
    if not isinstance(number, int):
        raise TypeError(f"number takes a whole number, not {number!r}")


def _no_page(path: str) -> KeyError:
    return KeyError(f"there is no page {path!r} in the index")
