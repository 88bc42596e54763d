"""The parts that a score is made of."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

DIGITS = 9
"""Scores are rounded, so that the order in which they were added up breaks no tie."""


class Signal(NamedTuple):
    name: str
    """As `explain` shows it."""
    points: Mapping[int, float]
    """By document: a section, or a page's own."""


def added_up(signals: Iterable[Signal], start: Mapping[int, float] = {}) -> dict[int, float]:
    totals = dict(start)
    for signal in signals:
        for document, points in signal.points.items():
            totals[document] = totals.get(document, 0) + points
    return totals
