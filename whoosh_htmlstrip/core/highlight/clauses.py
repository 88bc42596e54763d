"""The highlighter's input is clauses that are made of terms and phrases, with weights.

`whoosh_queries.py` turns a Whoosh query into these, and the search box turns its plan into them.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..phrases import on_phrase
from .span_queries import SpanPattern
from .value import Occurrences


class WeightedPhrase(NamedTuple):
    """A phrase is a row of slots, each of which stands 1 to `slop` positions after the last."""

    slots: Sequence[frozenset[str]]
    """The terms that may stand in each slot."""
    slop: int
    weights: Mapping[str, float]
    """The weight of each of those terms."""

    def find(self, found: Occurrences) -> Iterator[tuple[int, bool]]:
        """Yield the index of each occurrence on a whole phrase, and whether it continues a phrase.

        A page may have millions of occurrences and a phrase hundreds of slots. So each step is one
        pass, and slots that are alike share one set of positions.
        """
        if any(slot.isdisjoint(found.distinct_terms) for slot in self.slots):
            return
        positions = _close_together(found.positions, self.slop)
        size = max(positions) // 8 + 1
        bits = {slot: bytearray(size) for slot in set(self.slots)}
        slots_of_term = defaultdict(list)
        for slot in bits:
            for term in slot:
                slots_of_term[term].append(slot)
        for term, position in zip(found.terms, positions, strict=True):
            for slot in slots_of_term[term]:
                bits[slot][position >> 3] |= 1 << (position & 7)

        kept = on_phrase([int.from_bytes(bits[slot], "little") for slot in self.slots], self.slop)
        matched, later = dict.fromkeys(bits, 0), 0
        for number, slot in enumerate(self.slots):
            matched[slot] |= kept[number]
            if number > 0:
                later |= kept[number]
        # Testing one bit of a number copies all of it, so the sets become bytes again.
        matched_bits = {slot: matched[slot].to_bytes(size, "little") for slot in matched}
        later_bits, last_position = later.to_bytes(size, "little"), -1
        for index, (term, position) in enumerate(zip(found.terms, positions, strict=True)):
            if any(_has(matched_bits[slot], position) for slot in slots_of_term[term]):
                yield index, position == last_position or _has(later_bits, position)
                last_position = position


class HighlightClause(NamedTuple):
    """A clause is one word or phrase of a query, in all the forms in which a page may write it."""

    field: str | None
    terms: Mapping[str, float]
    """The weight of each term that matches wherever it stands."""
    patterns: Sequence[WeightedPhrase | SpanPattern] = ()
    """The phrases and span queries, whose terms match only in some places."""
    name: str | None = None
    """With a name, all forms count as that one word. Without one, each term is a word itself."""
    idf: float = 1.0
    """The idf of the named word."""
    boost: float = 1.0


def _has(bits: bytes, position: int) -> bool:
    return bool(bits[position >> 3] >> (position & 7) & 1)


def _close_together(positions: Sequence[int], slop: int) -> Sequence[int]:
    """Renumber positions from 0, and shorten each gap that no phrase can cross, as between blocks.

    >>> list(_close_together([7, 8, 109], slop=1))
    [0, 1, 3]
    """
    ordered = array("q", sorted(positions))
    gaps = (min(following - one, slop + 1) for one, following in pairwise(ordered))
    closer = array("q", accumulate(gaps, initial=0))
    return array("q", (closer[bisect_left(ordered, position)] for position in positions))
