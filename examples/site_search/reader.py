"""One commit of the index, as pages and sections. Both are known by their document numbers."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from whoosh.codec.base import Segment
from whoosh.reading import IndexReader

from whoosh_htmlstrip import HTMLSearcher

from .schema import Site
from .segments import PostingsReader

Postings = dict[int, tuple[float, bytes]]
"""A word's weight and its encoded positions, by document."""


class SiteReader:
    def __init__(self, searcher: HTMLSearcher) -> None:
        self.searcher = searcher
        self.leaves: list[tuple[IndexReader, int]] = [
            (leaf, offset) for leaf, offset in searcher.reader().leaf_readers() if leaf.doc_count()
        ]
        self._segments = [
            (PostingsReader(leaf), offset, set(leaf.segment().deleted_docs()))
            for leaf, offset in self.leaves
        ]
        self._postings: dict[tuple[str, str], Postings] = {}
        self._stored: dict[int, dict[str, Any]] = {}
        self._average_length: dict[str, float] = {}
        self.stemmers = sorted(set(self.words("stemmer", "")))
        self.stemmer_of = {
            page: name for name in self.stemmers for page in self.postings("stemmer", name)
        }
        self.pages = sorted(self.stemmer_of)
        self.page_of: list[int] = [0] * min(self.pages, default=0)
        """By document."""
        for page, following in pairwise([*self.pages, searcher.doc_count_all()]):
            self.page_of += [page] * (following - page)

    @property
    def site(self) -> Site | None:
        return Site(*self.stored(self.pages[0])["site"]) if self.pages else None

    def page_at(self, path: str) -> int | None:
        return next(iter(self.postings("path", path)), None)

    def sections_of(self, page: int) -> range:
        leaf, offset = self._leaf_of(page)
        following = bisect_right(self.pages, page)
        end = min([offset + leaf.doc_count_all(), *self.pages[following : following + 1]])
        # Up to the next page there may lie the documents of deleted ones.
        numbers = range(page + 1, end)
        return numbers[: bisect_right(numbers, False, key=lambda n: leaf.is_deleted(n - offset))]

    def place_of(self, page: int) -> tuple[Segment, range]:
        """The page's segment, and the numbers that its documents have there."""
        leaf, offset = self._leaf_of(page)
        return leaf.segment(), range(page - offset, self.sections_of(page).stop - offset)

    def stored(self, document: int) -> dict[str, Any]:
        if document not in self._stored:
            self._stored[document] = self.searcher.stored_fields(document)
        return self._stored[document]

    def source(self, page: int) -> str:
        leaf, offset = self._leaf_of(page)
        return zlib.decompress(leaf.column_reader("source")[page - offset]).decode()

    def relative_length(self, document: int, field: str) -> float:
        """Beside the field's average."""
        if field not in self._average_length:
            whole = self.searcher.reader()
            pages = len(self.pages) * whole.doc_count_all() / whole.doc_count()
            count = pages if field == "title" else whole.doc_count_all() - pages
            self._average_length[field] = whole.field_length(field) / count
        leaf, offset = self._leaf_of(document)
        return leaf.doc_field_length(document - offset, field) / self._average_length[field]

    def words(self, field: str, prefix: str) -> Iterator[str]:
        """Once for each segment that has them, if only in a deleted page."""
        for leaf, _ in self.leaves:
            yield from (word.decode() for word in leaf.expand_prefix(field, prefix))

    def postings(self, field: str, word: str) -> Postings:
        if (field, word) not in self._postings:
            postings = self._postings[field, word] = {}
            for reader, offset, deleted in self._segments:
                for number, weight, positions in reader.read(field, word):
                    if number not in deleted:
                        postings[offset + number] = weight, positions
        return self._postings[field, word]

    def _leaf_of(self, document: int) -> tuple[IndexReader, int]:
        return self.leaves[bisect_right(self.leaves, document, key=lambda leaf: leaf[1]) - 1]
