"""Reads a term's postings through Whoosh's matchers, into arrays.

Whoosh scores one term in one document at a time. To count a word's forms as one word, or a page's
sections as one page, their frequencies must be added up first. So each term is read whole.
"""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.internals.posting_formats import with_positions

_TERMS_KEPT = 4096


class TermPostings(NamedTuple):
    documents: Sequence[int]
    frequencies: Sequence[float]
    """An occurrence counts by its boost, so these need not be whole."""
    encoded: bytes
    """Each document's positions, one after the other."""
    edges: Sequence[int]

    def frequency_and_positions(self, document: int) -> tuple[float, bytes]:
        n = bisect_left(self.documents, document)
        return self.frequencies[n], self.encoded[self.edges[n] : self.edges[n + 1]]


_ABSENT = TermPostings((), (), b"", ())


class Postings:
    """Those of a reader. It keeps the last that were read, since searches share their words."""

    def __init__(self, reader: Any) -> None:
        self.leaves = [leaf for leaf in reader.leaf_readers() if leaf[0].doc_count()]
        """Each segment's reader, and the number of its first document."""
        self.of_term = lru_cache(_TERMS_KEPT)(partial(_read, self.leaves))

    def among(self, fieldname: str, term: str, documents: Collection[int]) -> TermPostings:
        """Read a term's postings in just these documents, by skipping the others."""
        return _read(self.leaves, fieldname, term, sorted(documents))


def _read(
    leaves: list[tuple[Any, int]], fieldname: str, term: str, wanted: list[int] | None = None
) -> TermPostings:
    documents, frequencies, values = array("i"), array("d"), []
    for leaf, first in leaves:
        if (fieldname, term) in leaf:  # A BufferedWriter's leaf raises no TermNotFound.
            matcher = leaf.postings(fieldname, term)
            has_positions = matcher.supports("positions")
            for document in _each(matcher) if wanted is None else _some(matcher, first, wanted):
                documents.append(first + document)
                frequencies.append(matcher.weight())
                if has_positions:
                    values.append(with_positions(matcher.value()))
    if not documents:
        return _ABSENT
    edges = array("q", accumulate(map(len, values), initial=0))
    return TermPostings(documents, frequencies, b"".join(values), edges)


def _each(matcher: Any) -> Iterator[int]:
    while matcher.is_active():
        yield matcher.id()
        matcher.next()


def _some(matcher: Any, first: int, wanted: list[int]) -> Iterator[int]:
    for document in wanted:
        if matcher.is_active() and first + matcher.id() < document:
            matcher.skip_to(document - first)
        if matcher.is_active() and first + matcher.id() == document:
            yield document - first
