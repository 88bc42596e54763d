"""This module matches phrases.

Searching and marking both use it, so a phrase that is found is marked.

A phrase is a row of slots, each 1 to `slop` positions after the one before. Comparing every pair
of positions is quadratic, and `"the the the"~50` would take minutes. Here a set of positions is
one number with a bit for each, so a step to the next slot is a few shifts and an `&`.
"""

from collections.abc import Collection, Sequence

PositionSet = int
"""Bit `n` is set if position `n` is a member."""

_FEW = 16
"""Most words have few positions. For many, a new number for each would take quadratic time."""


def position_set(positions: Collection[int]) -> PositionSet:
    if len(positions) <= _FEW:
        found = 0
        for position in positions:
            found |= 1 << position
        return found
    bits = bytearray(max(positions) // 8 + 1)
    for position in positions:
        bits[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(bits, "little")


def reached(slots: Sequence[PositionSet], slop: int) -> list[PositionSet]:
    """Keep of each slot the positions that the slots before it lead to.

    What is left of the last slot is where the phrase ends. In "low tide, high tide":

    >>> [bin(slot) for slot in reached([0b0001, 0b1010], slop=1)]
    ['0b1', '0b10']
    """
    kept = list(slots)
    reach = _useful_slop(slots, slop)
    for n in range(1, len(kept)):
        kept[n] &= _spread(kept[n - 1], reach) << 1
        if not kept[n]:
            return kept[:n] + [0] * (len(kept) - n)
    return kept


def on_phrase(slots: Sequence[PositionSet], slop: int) -> list[PositionSet]:
    """Keep of each slot the positions that lie on a whole phrase."""
    kept = reached(slots, slop)
    reach = _useful_slop(slots, slop)
    for n in reversed(range(len(kept) - 1)):
        kept[n] &= _spread(kept[n + 1], reach) >> reach
    return kept


def _useful_slop(slots: Sequence[PositionSet], slop: int) -> int:
    """Limit the slop to the last position. More finds nothing, and makes the numbers huge."""
    return max(min(slop, max(slots, default=0).bit_length()), 0)


def _spread(positions: PositionSet, reach: int) -> PositionSet:
    """Return each position together with the `reach - 1` positions after it."""
    covered = 1
    while covered < reach:
        step = min(covered, reach - covered)
        positions |= positions << step
        covered += step
    return positions if reach else 0
