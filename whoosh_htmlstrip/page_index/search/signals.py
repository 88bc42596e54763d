"""The parts that a score is made of."""

from collections.abc import Mapping
from typing import NamedTuple

DIGITS = 9
"""Scores are rounded, so that the order in which they were added up breaks no tie."""


class Signal(NamedTuple):
    name: str
    """As `explain` shows it."""
    points: Mapping[int, float]
    """By document: a section, or a page's own."""

    def scaled(self, shares: Mapping[int, float]) -> "Signal":
        """Return this signal with the points of the given documents multiplied by their shares."""
        reduced = {n: self.points[n] * share for n, share in shares.items() if n in self.points}
        return Signal(self.name, {**self.points, **reduced})
