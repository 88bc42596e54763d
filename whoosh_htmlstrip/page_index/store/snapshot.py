"""One commit of the index, read as pages and their sections.

Whoosh knows only documents. Here a page is known by the number of its own document, and its
sections are the documents after that. Which those are is read once for each segment.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

from whoosh_htmlstrip.core.analysis.stemming import language_code
from whoosh_htmlstrip.core.internals.segments import remembered
from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.search_box.postings import Postings

from . import schema
from .documents import PageEntry, unpacked
from .upgrades import documents_but_sections, record_of, upgraded_entry

NO_PAGE = -1
_T = TypeVar("_T")


class Lengths(NamedTuple):
    """How many words a field has."""

    by_document: list[int]
    in_sections: dict[int, int]
    """By page, in all of its sections together."""


class Snapshot:
    """It holds a Whoosh searcher, and so is for one thread at a time."""

    def __init__(self, searcher: Any) -> None:
        self.searcher = searcher
        self.postings = Postings(searcher.reader())
        self.leaves = self.postings.leaves
        self.record = record_of(searcher.schema, [leaf for leaf, _ in self.leaves])
        self.pages: dict[int, PageEntry] = {}
        self.vector_documents: dict[str, int] = {}
        """By the path of their page."""
        for leaf, first in self.leaves:
            contents = remembered(leaf, _SegmentContents)
            deleted = set(leaf.segment().deleted_docs())
            self.pages |= {first + n: e for n, e in contents.pages.items() if n not in deleted}
            for number in contents.vectors.keys() - deleted:
                self.vector_documents[contents.vectors[number]] = first + number
        self._columns: dict[tuple[str, int], Any] = {}
        self._lengths: dict[str, Lengths] = {}
        self._derived: dict[Hashable, Any] = {}

    def derived(self, make: Callable[..., _T], *arguments: Hashable) -> _T:
        """`make(self, *arguments)`, worked out once for this commit."""
        if (key := (make, arguments)) not in self._derived:
            self._derived[key] = make(self, *arguments)
        return cast(_T, self._derived[key])

    @lazy
    def by_path(self) -> dict[str, int]:
        return {entry.path: page for page, entry in self.pages.items()}

    @lazy
    def page_of(self) -> list[int]:
        """By document."""
        page_of = [NO_PAGE] * self.searcher.doc_count_all()
        for page, entry in self.pages.items():
            page_of[page : page + entry.section_count + 1] = [page] * (entry.section_count + 1)
        return page_of

    @lazy
    def repeating(self) -> set[int]:
        return {page for page, entry in self.pages.items() if entry.repeats}

    @lazy
    def language_of(self) -> dict[int, str]:
        """By page, the code of the language in which it is stemmed."""
        codes = {
            lang: language_code(lang) or "en" for lang in {e.lang for e in self.pages.values()}
        }
        return {page: codes[entry.lang] for page, entry in self.pages.items()}

    def lengths(self, fieldname: str) -> Lengths:
        if fieldname not in self._lengths:
            lengths: list[int] = []
            for leaf, first in self.leaves:
                lengths += [0] * (first - len(lengths))
                lengths += remembered(leaf, _lengths_in, fieldname)
            ranges = map(self.sections_of, self.pages)
            in_sections = {r.start - 1: sum(lengths[r.start : r.stop]) for r in ranges}
            self._lengths[fieldname] = Lengths(lengths, in_sections)
        return self._lengths[fieldname]

    def place_of(self, document: int) -> tuple[str, int]:
        """Breaks ties, so that the order in which pages were put decides nothing."""
        page = self.page_of[document]
        return self.pages[page].path, document - page

    def sections_of(self, page: int) -> range:
        return range(page + 1, page + 1 + self.pages[page].section_count)

    def options_of(self, page: int) -> Options:
        return self.record.options.adding(*self.pages[page].selectors)

    def packed_source(self, page: int) -> bytes:
        return self._in_column(schema.SOURCE, page)

    def vectors(self, document: int) -> bytes:
        return self._in_column(schema.VECTORS, document)

    def source(self, page: int) -> str:
        return unpacked(self.packed_source(page))

    def leaf_of(self, document: int) -> tuple[Any, int]:
        leaf, first = self.leaves[bisect_right(self.leaves, document, key=lambda x: x[1]) - 1]
        return leaf, first

    def _in_column(self, fieldname: str, document: int) -> bytes:
        leaf, first = self.leaf_of(document)
        if (fieldname, first) not in self._columns:  # Opening a column reads all its lengths.
            self._columns[fieldname, first] = leaf.column_reader(fieldname)
        return bytes(self._columns[fieldname, first][document - first])


class _SegmentContents:
    """A segment's pages and vectors, deleted ones too."""

    def __init__(self, leaf: Any) -> None:
        self.pages: dict[int, PageEntry] = {}
        self.vectors: dict[int, str] = {}
        for document, stored in documents_but_sections(leaf):
            if schema.ENTRY in stored:
                entry = upgraded_entry(stored[schema.ENTRY], leaf.schema)
                self.pages[document] = PageEntry(**entry)
            elif schema.VECTORS_OF in stored:
                self.vectors[document] = stored[schema.VECTORS_OF]


def _lengths_in(leaf: Any, fieldname: str) -> list[int]:
    return [leaf.doc_field_length(n, fieldname) or 0 for n in range(leaf.doc_count_all())]
