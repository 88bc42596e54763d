"""Finding a phrase. A set of positions is one number, with a bit for each.

So a step from one word to the next is a shift and an `&`, however often those words occur.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise

from .document import Occurrences


def phrase_rows(slots: list[set[str]], slop: int, found: Occurrences) -> Iterator[tuple[int, bool]]:
    """The rows that lie on a whole phrase, and whether each continues one.

    A slot has the terms that may stand there, 1 to `slop` positions after the slot before it.
    """
    bits = _bit_numbers(found.positions, slop)
    size = max(bits, default=0) // 8 + 1
    groups = {frozenset(slot): bytearray(size) for slot in slots}
    groups_of = defaultdict(list)
    for group in groups:
        for term in group:
            groups_of[term].append(group)
    for term, bit in zip(found.terms, bits, strict=True):
        for group in groups_of.get(term, ()):
            groups[group][bit >> 3] |= 1 << (bit & 7)

    reach = min(slop, 8 * size)
    places = [int.from_bytes(groups[frozenset(slot)], "little") for slot in slots]
    for n in range(1, len(slots)):
        places[n] &= _spread(places[n - 1], reach) << 1
    for n in reversed(range(len(slots) - 1)):
        places[n] &= _spread(places[n + 1], reach) >> reach

    on_phrase, later = dict.fromkeys(groups, 0), 0
    for n, slot in enumerate(slots):
        on_phrase[frozenset(slot)] |= places[n]
        later |= places[n] if n else 0
    flags = {group: number.to_bytes(size, "little") for group, number in on_phrase.items()}
    is_later, last_bit = later.to_bytes(size, "little"), -1
    for row, (term, bit) in enumerate(zip(found.terms, bits, strict=True)):
        if any(flags[group][bit >> 3] >> (bit & 7) & 1 for group in groups_of.get(term, ())):
            yield row, bit == last_bit or bool(is_later[bit >> 3] >> (bit & 7) & 1)
            last_bit = bit


def _bit_numbers(positions: "array[int]", slop: int) -> "array[int]":
    """The positions, with each gap that no phrase can cross cut down, as between blocks."""
    ordered = (
        array("q", sorted(positions)) if any(a > b for a, b in pairwise(positions)) else positions
    )
    bits = array("q", accumulate((min(b - a, slop + 1) for a, b in pairwise(ordered)), initial=0))
    if ordered is positions:
        return bits[: len(positions)]
    return array("q", (bits[bisect_left(ordered, position)] for position in positions))


def _spread(places: int, reach: int) -> int:
    """Each bit, and the `reach - 1` above it."""
    covered = 1
    while covered < reach:
        step = min(covered, reach - covered)
        places |= places << step
        covered += step
    return places if reach > 0 else 0
