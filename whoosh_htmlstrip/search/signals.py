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
