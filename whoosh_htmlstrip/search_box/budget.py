"""Bounds the work of one text, so that nobody can keep a server busy by typing `a* b* c* …`.

Whatever reads the index pays the budget: `Corpus` for postings and positions, `SearchedField` for
terms, and `stored_text.py` for stored values. The parser only asks whether it may go on. Guesses
stop first, and then the text's later words find nothing.

The unit is about the time that one posting takes to read. A price is that of a cold index with
just the admitted documents, so neither a cache nor a hidden document changes what is found.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

TERM = 30
"""The price to look one term up in each field."""
SCORING = 1
"""The price to score one document for one clause."""
SKIP = 30
"""The price to skip to one posting, which decodes its block."""
INTERSECTING = 1 / 40
"""The price to see whether a posting's document has a phrase's other words."""
MATCHING = 1
"""The price to match one word of a phrase in one document."""
POSITIONS = 2
"""The price to begin decoding a posting's positions."""
POSITION = 1 / 20
"""The price to decode one position."""
CHARACTER = 1 / 400
"""The price to load and search one character of stored text."""
SCAN = 400
"""The price to find the terms that hold a text. A short text is in many, and costs more."""
NEAR_SEARCH = 2500
"""The price to find the terms that are one edit away. Two edits take four times as long."""

_LEAST = 100_000
_FOR_EACH_DOCUMENT = 10
"""An ordinary question costs more in a large index too."""
_FOR_GUESSES = 2 / 3
_FOR_LATER_WORDS = 1 / 4
_FOR_EXCLUSIONS = 1 / 2
_ALWAYS_SEARCHED = 40
"""Words that begin within so many characters are searched, however large the index is."""


class TooCostly(Exception):
    """The words that a text excludes can't be read in full, so no document is safe to show."""


class Budget:
    """A budget counts the work that one text has cost, against a limit."""

    def __init__(self, document_count: int) -> None:
        self._limit = max(_LEAST, _FOR_EACH_DOCUMENT * document_count)
        self._is_excluding = False
        self.reset()

    def reset(self) -> None:
        """Begin a new text, for which nothing has been spent."""
        self._spent = self._spent_on_exclusions = 0

    def spend(self, cost: float) -> None:
        """Pay for some work. It is never refused, since half a phrase would be a wrong answer."""
        cost = round(cost)  # A sum of whole numbers doesn't depend on their order.
        if self._is_excluding:
            self._spent_on_exclusions += cost
        else:
            self._spent += cost

    def allows_guess(self) -> bool:
        """Tell whether a word may stand for more terms, or the plan have more clauses."""
        return self._is_within(self._limit * _FOR_GUESSES)

    def allowed(self, terms: Iterable[str]) -> Iterator[str]:
        """Yield the terms of one `*` or `~` until only a share is left for the later words."""
        limit = self._limit * _FOR_GUESSES
        limit -= max(limit - self._spent, 0) * _FOR_LATER_WORDS
        remaining = iter(terms)  # To find the first of them may be the costly part.
        while self._is_within(limit) and (term := next(remaining, None)):
            yield term

    def allows_word(self, start: int) -> bool:
        """Tell whether the word that starts at this offset of the text may be searched."""
        return start < _ALWAYS_SEARCHED or self._is_within(self._limit)

    @contextmanager
    def excluding(self) -> Iterator[None]:
        """Pay from an account for exclusions, which raises `TooCostly` rather than say no."""
        was_excluding, self._is_excluding = self._is_excluding, True
        try:
            yield
        finally:
            self._is_excluding = was_excluding

    def _is_within(self, limit: float) -> bool:
        if self._spent_on_exclusions > self._limit * _FOR_EXCLUSIONS and self._is_excluding:
            raise TooCostly
        return self._is_excluding or self._spent < limit
