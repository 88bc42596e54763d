"""Which occurrences in a value lie on a phrase.

`query/phrases.py` finds phrases, for a search as for us, in sets of positions. Here a value's
occurrences become such sets, and its answer becomes rows again. A page may have millions of rows
and a phrase hundreds of slots, so each step is one pass, and slots that are alike share one set.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, pairwise

from ..phrases import PositionSet, on_phrase
from .value import Occurrences

_Slot = frozenset[str]


def phrase_rows(
    slots: Sequence[Set[str]], slop: int, found: Occurrences
) -> Iterator[tuple[int, bool]]:
    """The rows that lie on a whole phrase, and whether each continues one.

    A slot has the terms that may stand there, 1 to `slop` positions after the slot before it.
    """
    phrase = [frozenset(slot) for slot in slots]
    slots_of_term: defaultdict[str, list[_Slot]] = defaultdict(list)
    for slot in set(phrase):
        for term in slot:
            slots_of_term[term].append(slot)
    positions = _close_together(found.positions, slop)
    size = max(positions, default=0) // 8 + 1

    bits = {slot: bytearray(size) for slot in set(phrase)}
    for term, position in zip(found.terms, positions, strict=True):
        for slot in slots_of_term.get(term, ()):
            bits[slot][position >> 3] |= 1 << (position & 7)
    kept = on_phrase([int.from_bytes(bits[slot], "little") for slot in phrase], slop)

    matched: dict[_Slot, PositionSet] = dict.fromkeys(bits, 0)
    later: PositionSet = 0
    for number, slot in enumerate(phrase):
        matched[slot] |= kept[number]
        if number > 0:
            later |= kept[number]
    # Testing a bit of a number copies all of it, so they become bytes again.
    matched_bits = {slot: matched[slot].to_bytes(size, "little") for slot in matched}
    later_bits, last_position = later.to_bytes(size, "little"), -1
    for row, (term, position) in enumerate(zip(found.terms, positions, strict=True)):
        if any(_has(matched_bits[slot], position) for slot in slots_of_term.get(term, ())):
            yield row, position == last_position or _has(later_bits, position)
            last_position = position


def _has(bits: bytes, position: int) -> bool:
    return bool(bits[position >> 3] >> (position & 7) & 1)


def _close_together(positions: "array[int]", slop: int) -> "array[int]":
    """The positions from 0, with each gap that no phrase can cross cut down, as between blocks.

    >>> list(_close_together(array("q", [7, 8, 109]), slop=1))
    [0, 1, 3]
    """
    is_in_order = all(one <= following for one, following in pairwise(positions))
    ordered = positions if is_in_order else array("q", sorted(positions))
    gaps = (min(following - one, slop + 1) for one, following in pairwise(ordered))
    closer = array("q", accumulate(gaps, initial=0))
    if is_in_order:
        return closer[: len(positions)]
    return array("q", (closer[bisect_left(ordered, position)] for position in positions))
