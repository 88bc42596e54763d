"""The public face of an index of pages. It checks its arguments, and hands the work on."""

import os
from collections.abc import Mapping
from typing import Any, Self, Unpack

from ..page.options import StripOptions, check_count, check_flag, require_text
from .page_matching import Where
from .passage_search import PassageSearch
from .results import FoundPassage, Results
from .schema import Settings
from .searching import Search
from .store import PageStore
from .writer import PageWriter


class PageIndex:
    """An index of HTML pages in a folder, which ranks their sections and gives results by page.

    It is opened, or else created. Threads may share it, and each search sees the last commit.

    :param fields: Whoosh fields that each page may have, such as `{"category": ID(stored=True)}`.
    :param options: those of `strip_html`. The index remembers them and the fields, so they can be
        left out later. Giving others is a `ValueError`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        fields: Mapping[str, Any] | None = None,
        **options: Unpack[StripOptions],
    ) -> None:
        self._store = PageStore(folder)
        given = Settings.of(fields, **options)
        if not self._store.exists():
            with self._store.locked(wait=True):
                if not self._store.exists():  # Else another process was first.
                    with self._store.scratch() as scratch:
                        self._store.commit(scratch, given, kept=[])
        with self._store.snapshot() as snapshot:
            differences = _differences(snapshot.settings, given, options)
        if differences:
            self.close()
            raise ValueError(
                f"the index in {self._store.folder} was made with {'; '.join(differences)}. "
                "Leave those out to use it as it is, or index the pages again in a new folder."
            )

    def writer(self) -> PageWriter:
        """Begin a commit, for a `with` block. A second writer meanwhile is a `LockError`."""
        return PageWriter(self._store)

    def search(
        self,
        text: str,
        *,
        number: int = 1,
        size: int = 10,
        where: Where = None,
        correct: bool = True,
    ) -> Results:
        """The pages that answer what a person typed. No `str` is an error.

        :param number: which page of results, from 1. Beyond the ends, it is the first or the last.
        :param size: how many results make a page of them.
        :param where: only pages with these values, or that match this Whoosh query.
        :param correct: False searches a word that the index lacks as it was typed.
        """
        check_count("size", size)
        if not isinstance(number, int):
            raise TypeError(f"number takes a whole number, not {number!r}")
        with self._store.snapshot() as snapshot:
            search = Search(snapshot, text, where, check_flag("correct", correct))
            return search.results(number, size)

    def passages(
        self, text: str, *, top: int = 5, maxchars: int = 1200, where: Where = None
    ) -> list[FoundPassage]:
        """The best `Passage`s of all pages, each with the path of its `page` and a `score`."""
        check_count("top", top)
        check_count("maxchars", maxchars)
        with self._store.snapshot() as snapshot:
            return PassageSearch(Search(snapshot, text, where), maxchars).best(top)

    def mark(self, path: str, text: str, **options: Any) -> str:
        """The stored page, with marks around what the text matches. It is **not sanitized**.

        It takes the keywords of `mark_html` from `tag` on, and `first_id` goes to the best match.

        :raises KeyError: if no page has this path.
        """
        with self._store.snapshot() as snapshot:
            if (page := snapshot.by_path.get(require_text(path))) is not None:
                search = Search(snapshot, text)
                if options.get("first_id") is not None and "id_from" not in options:
                    options["id_from"] = search.best_place(page)
                return search.mark(snapshot.source(page), **options)
        raise KeyError(f"there is no page {path!r} in the index")

    def close(self) -> None:
        """Let go of the index's files. Using it again opens them again."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"PageIndex({str(self._store.folder)!r})"


def store_of(index: PageIndex) -> PageStore:
    return index._store


def _differences(remembered: Settings, given: Settings, options: Mapping[str, Any]) -> list[str]:
    """What the index has, wherever that isn't what was given."""
    differences = [
        f"{name}={getattr(remembered.options, name)!r}"
        for name in options
        if getattr(remembered.options, name) != getattr(given.options, name)
    ]
    for name, field in given.fields.items():
        if name not in remembered.fields:
            differences.append(f"no field {name!r}")
        elif _kind(remembered.fields[name]) != _kind(field):
            differences.append(f"another kind of field for {name!r}")
    return differences


def _kind(field: Any) -> tuple[object, ...]:
    """Whoosh's own `==` tells a field from its pickled copy, by its column."""
    return type(field), field.stored, type(field.column_type), getattr(field, "numtype", None)
