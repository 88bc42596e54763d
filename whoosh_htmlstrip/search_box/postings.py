"""Reads a term's postings through Whoosh's matchers, into arrays.

Whoosh scores one term in one document at a time. To count a word's forms as one word, or a page's
sections as one page, their frequencies must be added up first. So each term is read whole.
"""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.internals.posting_formats import with_positions

_TERMS_KEPT = 4096


class TermPostings(NamedTuple):
    """A term's postings are packed in arrays, since many are kept."""

    documents: Sequence[int]
    frequencies: Sequence[float]
    """An occurrence counts by its boost, so the frequencies need not be whole."""
    encoded: bytes
    """The documents' encoded positions follow each other here, and `edges` has their offsets."""
    edges: Sequence[int]

    def frequency_and_positions(self, document: int) -> tuple[float, bytes]:
        n = bisect_left(self.documents, document)
        return self.frequencies[n], self.encoded[self.edges[n] : self.edges[n + 1]]


class Postings:
    """This reads one commit's postings, and keeps the last ones, since searches share words."""

    def __init__(self, reader: Any) -> None:
        self.leaves = [leaf for leaf in reader.leaf_readers() if leaf[0].doc_count()]
        """Each leaf is a segment's reader, with the number of its first document."""
        self.among = partial(_read, self.leaves)
        self.of_term = lru_cache(_TERMS_KEPT)(self.among)
        self.doc_frequency = lru_cache(_TERMS_KEPT)(reader.doc_frequency)
        """This counts deleted documents too, but reads no postings."""


def _read(
    leaves: list[tuple[Any, int]], fieldname: str, term: str, wanted: Sequence[int] = ()
) -> TermPostings:
    """Read a term's postings in all documents, or skip to the wanted ones, which are in order."""
    documents, frequencies, values = array("i"), array("d"), []
    for leaf, first in leaves:
        if (fieldname, term) not in leaf:  # A BufferedWriter's leaf raises no TermNotFound.
            continue
        matcher = leaf.postings(fieldname, term)
        has_positions = matcher.supports("positions")
        while matcher.is_active():
            document = first + matcher.id()
            if wanted and document > wanted[-1]:
                break
            if wanted and document < (target := wanted[bisect_left(wanted, document)]):
                matcher.skip_to(target - first)
                continue
            documents.append(document)
            frequencies.append(matcher.weight())
            if has_positions:
                values.append(with_positions(matcher.value()))
            matcher.next()
    edges = array("q", accumulate(map(len, values), initial=0))
    return TermPostings(documents, frequencies, b"".join(values), edges)
