"""A snapshot is one commit of the index, read as pages and their sections.

Whoosh knows only documents. Here a page is known by the number of its own document, and its
sections are the documents after that. Which those are is read once for each segment.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable
from functools import cache
from operator import itemgetter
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
    """A field's lengths are the numbers of words that it has."""

    by_document: list[int]
    in_sections: dict[int, int]
    """By page, in all of its sections together."""


class Snapshot:
    """A snapshot has the pages of one commit.

    It holds a Whoosh searcher, and so is for one thread at a time.
    """

    def __init__(self, searcher: Any) -> None:
        self.searcher = searcher
        self.postings = Postings(searcher.reader())
        self.leaves = self.postings.leaves
        self.record = record_of(searcher.schema, [leaf for leaf, _ in self.leaves])
        self.pages: dict[int, PageEntry] = {}
        self.vector_documents: dict[str, int] = {}
        """By the path of a page, the document that holds its vectors."""
        for leaf, first in self.leaves:
            deleted = set(leaf.segment().deleted_docs())
            for number, content in remembered(leaf, _contents_of).items():
                if number in deleted:
                    continue
                if isinstance(content, PageEntry):
                    self.pages[first + number] = content
                else:
                    self.vector_documents[content] = first + number
        self._derived: dict[Hashable, Any] = {}

    def derived(self, make: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `make(self, *arguments)`, which is worked out once for this commit."""
        if (key := (make, arguments)) not in self._derived:
            self._derived[key] = make(self, *arguments)
        return cast(_T, self._derived[key])

    @lazy
    def by_path(self) -> dict[str, int]:
        """Map each path to its page."""
        return {entry.path: page for page, entry in self.pages.items()}

    @lazy
    def page_of(self) -> list[int]:
        """List the page to which each document belongs."""
        page_of = [NO_PAGE] * self.searcher.doc_count_all()
        for page, entry in self.pages.items():
            count = 1 + entry.section_count
            page_of[page : page + count] = [page] * count
        return page_of

    @lazy
    def repeating(self) -> set[int]:
        """Collect the pages that repeat the text of others."""
        return {page for page, entry in self.pages.items() if entry.repeats}

    @lazy
    def language_of(self) -> dict[int, str]:
        """Map each page to the code of the language in which it is stemmed."""
        code_of = cache(language_code)
        return {page: code_of(entry.lang) or "en" for page, entry in self.pages.items()}

    def lengths(self, fieldname: str) -> Lengths:
        """Return how many words this field has in each document, and in each page's sections."""
        return self.derived(_lengths_of, fieldname)

    def place_of(self, document: int) -> tuple[str, int]:
        """Return a document's path and its number within its page.

        Ties are broken by these, so that the order in which pages were put decides nothing.
        """
        page = self.page_of[document]
        return self.pages[page].path, document - page

    def sections_of(self, page: int) -> range:
        """Return the documents of a page's sections."""
        return range(page + 1, page + 1 + self.pages[page].section_count)

    def options_of(self, page: int) -> Options:
        """Return the index's stripping options, with the page's own selectors added."""
        return self.record.options.adding(*self.pages[page].selectors)

    def packed_source(self, page: int) -> bytes:
        """Return a page's source as it is stored, compressed."""
        return self._in_column(schema.SOURCE, page)

    def vectors(self, document: int) -> bytes:
        """Return the stored rows of one of the `vector_documents`."""
        return self._in_column(schema.VECTORS, document)

    def source(self, page: int) -> str:
        """Return a page's HTML as it was put."""
        return unpacked(self.packed_source(page))

    def leaf_of(self, document: int) -> tuple[Any, int]:
        """Return the leaf that holds a document, and the number of that leaf's first document."""
        leaf, first = self.leaves[bisect_right(self.leaves, document, key=itemgetter(1)) - 1]
        return leaf, first

    def delete(self, document: int) -> None:
        """Mark a document as deleted in its segment, for a writer to commit."""
        leaf, first = self.leaf_of(document)
        leaf.segment().delete_document(document - first)

    def _in_column(self, fieldname: str, document: int) -> bytes:
        leaf, first = self.leaf_of(document)
        # Opening a column reads all its lengths, so it is kept open.
        return bytes(self.derived(_open_column, leaf, fieldname)[document - first])


def _open_column(snapshot: Snapshot, leaf: Any, fieldname: str) -> Any:
    return leaf.column_reader(fieldname)


def _contents_of(leaf: Any) -> dict[int, PageEntry | str]:
    """Map each page of a segment to its entry, and each document of vectors to its page's path.

    Deleted documents are included, so that the result holds for later commits too.
    """
    contents: dict[int, PageEntry | str] = {}
    for document, stored in documents_but_sections(leaf):
        if schema.ENTRY in stored:
            contents[document] = PageEntry(**upgraded_entry(stored[schema.ENTRY], leaf.schema))
        elif schema.VECTORS_OF in stored:
            contents[document] = stored[schema.VECTORS_OF]
    return contents


def _lengths_of(snapshot: Snapshot, fieldname: str) -> Lengths:
    lengths: list[int] = []
    for leaf, first in snapshot.leaves:
        lengths += [0] * (first - len(lengths))
        lengths += remembered(leaf, _lengths_in_segment, fieldname)
    ranges = map(snapshot.sections_of, snapshot.pages)
    return Lengths(lengths, {r.start - 1: sum(lengths[r.start : r.stop]) for r in ranges})


def _lengths_in_segment(leaf: Any, fieldname: str) -> list[int]:
    return [leaf.doc_field_length(n, fieldname) or 0 for n in range(leaf.doc_count_all())]
