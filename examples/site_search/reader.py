"""One commit of the index, as pages and sections. Both are known by their document numbers."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from whoosh.codec.base import Segment
from whoosh.reading import IndexReader

from whoosh_htmlstrip import HTMLSearcher

from .schema import Site
from .segments import PostingsReader, decode_positions

Postings = dict[int, float]
"""A word's weight, by document."""


class SiteReader:
    def __init__(self, searcher: HTMLSearcher) -> None:
        self.searcher = searcher
        self.leaves: list[tuple[IndexReader, int]] = [
            (leaf, offset) for leaf, offset in searcher.reader().leaf_readers() if leaf.doc_count()
        ]
        self._segments = [PostingsReader(leaf, offset) for leaf, offset in self.leaves]
        self._deleted = {
            offset + n for leaf, offset in self.leaves for n in leaf.segment().deleted_docs()
        }
        self._postings: dict[tuple[str, str], Postings] = {}
        self._positions: dict[tuple[str, str], list[tuple[list[int], Sequence[bytes]]]] = {}
        self._stored: dict[int, dict[str, Any]] = {}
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

    def lengths(self, field: str) -> bytearray:
        """By document, in Whoosh's one-byte scale."""
        lengths = bytearray()
        for segment, (_, offset) in zip(self._segments, self.leaves, strict=True):
            lengths = lengths.ljust(offset, b"\0") + segment.lengths(field)
        return lengths

    def average_length(self, field: str) -> float:
        whole = self.searcher.reader()
        pages = len(self.pages) * whole.doc_count_all() / whole.doc_count()
        count = pages if field == "title" else whole.doc_count_all() - pages
        return whole.field_length(field) / count

    def words(self, field: str, prefix: str) -> Iterator[str]:
        """Once for each segment that has them, if only in a deleted page."""
        for segment in self._segments:
            yield from segment.words(field, prefix)

    def postings(self, field: str, word: str) -> Postings:
        if (field, word) not in self._postings:
            postings, encoded = {}, []
            for segment in self._segments:
                documents, weights, positions = segment.read(field, word)
                postings.update(zip(documents, weights, strict=True))
                encoded.append((documents, positions))
            for document in postings.keys() & self._deleted:
                del postings[document]
            self._postings[field, word], self._positions[field, word] = postings, encoded
        return self._postings[field, word]

    def positions(self, field: str, word: str, among: set[int]) -> Iterator[tuple[int, list[int]]]:
        """In these documents of the word's postings."""
        for documents, encoded in self._positions[field, word] if among else ():
            for document in among.intersection(documents):
                yield document, decode_positions(encoded[bisect_left(documents, document)])

    def _leaf_of(self, document: int) -> tuple[IndexReader, int]:
        return self.leaves[bisect_right(self.leaves, document, key=lambda leaf: leaf[1]) - 1]
