"""Bounds the work of one text, so that nobody can keep a server busy by typing `a* b* c* …`.

The typed words are always searched. What widens them, such as a prefix's terms, a guess or a pair
of neighbours, is paid for from an allowance, and is left out once that is spent. The unit is about
the time that one posting takes. Only admitted documents count, so hidden ones change nothing.
"""

from collections.abc import Callable, Iterable
from itertools import takewhile

TERM = 50
"""To look one term up in each field."""
POSITIONS = 8
"""To read those of one posting."""
GUESS = 1500
"""To look for a word inside others, and for its other spellings."""
NEAR_SEARCH = 8000
"""To find the terms that are one edit away. Two edits take four times as long."""

_LEAST = 150_000
_FOR_LATER_WORDS = 1 / 4
_FOR_EACH_DOCUMENT = 5
"""An ordinary question costs more in a large index too."""


class Effort:
    def __init__(self, document_count: int) -> None:
        self._left = max(_LEAST, _FOR_EACH_DOCUMENT * document_count)

    def affords(self, cost: float) -> bool:
        """Pay for something, if enough is left."""
        if cost > self._left:
            return False
        self._left -= int(cost)
        return True

    def spent_on(self, terms: Iterable[str], cost_of: Callable[[str], float]) -> list[str]:
        """As many of these terms as most of what is left pays for."""
        reserve = self._left * _FOR_LATER_WORDS
        return list(
            takewhile(lambda term: self._left > reserve and self.affords(cost_of(term)), terms)
        )
