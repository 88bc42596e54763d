"""One commit of the index, read as pages and their sections.

Whoosh knows only documents. Here a page is known by the number of its own document, and its
sections are the documents after that. Which those are is read once for each segment.
"""

from bisect import bisect_right
from collections import Counter
from typing import Any, NamedTuple

from ..analysis.stemming import language_code
from ..internals.segments import remembered
from ..lazy import lazy
from . import schema
from .documents import PageEntry, unpacked
from .schema import Settings

NO_PAGE = -1


class Lengths(NamedTuple):
    by_document: list[int]
    average: float


class Snapshot:
    """It holds a Whoosh searcher, and so is for one thread at a time."""

    def __init__(self, searcher: Any) -> None:
        self.searcher = searcher
        self.settings = Settings(searcher.schema)
        self.leaves = [leaf for leaf in searcher.reader().leaf_readers() if leaf[0].doc_count()]
        """Each segment's reader, and the number of its first document."""
        self.pages: dict[int, PageEntry] = {}
        self.notes_document: int | None = None
        for leaf, first in self.leaves:
            contents = remembered(leaf, _SegmentContents)
            deleted = set(leaf.segment().deleted_docs())
            self.pages |= {first + n: e for n, e in contents.pages.items() if n not in deleted}
            for number in contents.notes - deleted:
                self.notes_document = first + number
        self._source_columns: dict[int, Any] = {}
        self._lengths: dict[tuple[str, bool], Lengths] = {}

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
    def notes(self) -> dict[str, Any]:
        if self.notes_document is None:
            return {}
        return dict(self.searcher.stored_fields(self.notes_document)[schema.NOTES])

    @lazy
    def language_of(self) -> dict[int, str]:
        """By page, the code of the language in which it is stemmed."""
        codes = {
            lang: language_code(lang) or "en" for lang in {e.lang for e in self.pages.values()}
        }
        return {page: codes[entry.lang] for page, entry in self.pages.items()}

    @lazy
    def languages(self) -> list[str]:
        """The commonest first."""
        return [code for code, _ in Counter(self.language_of.values()).most_common()] or ["en"]

    @lazy
    def average_page_length(self) -> float:
        return sum(entry.length for entry in self.pages.values()) / len(self.pages) or 1

    def lengths(self, fieldname: str, of_pages: bool) -> Lengths:
        """How many words a field has in pages' documents, or in sections'."""
        if (key := (fieldname, of_pages)) not in self._lengths:
            by_document: list[int] = []
            for leaf, first in self.leaves:
                by_document += [0] * (first - len(by_document))
                by_document += remembered(leaf, _lengths_in, fieldname)
            if of_pages:
                average = sum(map(by_document.__getitem__, self.pages)) / len(self.pages)
            else:
                ranges = list(map(self.sections_of, self.pages))
                total = sum(sum(by_document[r.start : r.stop]) for r in ranges)
                average = total / (sum(map(len, ranges)) or 1)
            self._lengths[key] = Lengths(by_document, average or 1)
        return self._lengths[key]

    def sections_of(self, page: int) -> range:
        return range(page + 1, page + 1 + self.pages[page].section_count)

    def packed_source(self, page: int) -> bytes:
        leaf, first = self.leaf_of(page)
        if first not in self._source_columns:  # Opening a column reads all its lengths.
            self._source_columns[first] = leaf.column_reader(schema.SOURCE)
        return bytes(self._source_columns[first][page - first])

    def source(self, page: int) -> str:
        return unpacked(self.packed_source(page))

    def leaf_of(self, document: int) -> tuple[Any, int]:
        leaf, first = self.leaves[bisect_right(self.leaves, document, key=lambda x: x[1]) - 1]
        return leaf, first


class _SegmentContents:
    """A segment's pages and notes, deleted ones too."""

    def __init__(self, leaf: Any) -> None:
        self.pages: dict[int, PageEntry] = {}
        self.notes: set[int] = set()
        document = 0
        while document < leaf.doc_count_all():
            stored = leaf.stored_fields(document)
            if schema.ENTRY in stored:
                self.pages[document] = PageEntry(**stored[schema.ENTRY])
                document += self.pages[document].section_count
            elif schema.NOTES in stored:
                self.notes.add(document)
            document += 1


def _lengths_in(leaf: Any, fieldname: str) -> list[int]:
    return [leaf.doc_field_length(n, fieldname) or 0 for n in range(leaf.doc_count_all())]
