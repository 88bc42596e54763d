"""What each form of a typed word counts for, and the boosts of clauses that only add to a score."""

from typing import NamedTuple


class Likeness(NamedTuple):
    """How a term resembles a typed word, and what an occurrence of it counts for."""

    kind: str
    weight: float
    languages: frozenset[str] | None = None
    """Those in which it holds, or None for all. "Hauser" is a form of "Haus" only in German."""


# What an occurrence of a form counts for.

AS_TYPED = Likeness("as typed", 1.0)
QUOTED = Likeness("quoted", 1.0)
"""Such a row must be in the text. Any other may be spelled by an anchor."""
OTHER_SPELLING = Likeness("another spelling", 0.8)
"""`ёлка` for `елка`, `e-mail` for `email`, `Gebühren` for `Gebuehren`."""
OTHER_FORM = Likeness("another form", 0.5)
"""`herons` for `heron`. At 1, a page on "Arrays" would tie with the function `array`."""
SYNONYM = Likeness("a synonym", 0.4)
"""`revert` for `undo`, by the user's own rules."""
INSIDE_A_WORD = Likeness("inside a word", 0.3)
"""`ExponentialBackoff` for `backoff`, `Reiseversicherung` for `Versicherung`."""
COMPLETION = Likeness("a completion", 0.7)
"""`comprehension` for `comp`, which is rare by itself and so likely half a word."""
COMPLETION_OF_A_COMMON_WORD = Likeness("a completion", 0.05)
"""`printable` for `print`. It must be found, but after every page that has the word itself."""
LATER_VERSION = Likeness("a later version", 0.3)
"""`3.7.1` for `3.7`."""
LIKELY_MEANT = Likeness("likely meant", 0.3)
"""`expression` for `expresion`, where the index has that typo too."""

# The boosts of clauses that only add to the score, where a typed word has 1.

NEIGHBOURS = 0.3
"""Two typed words that stand together, in their order."""
BESIDE_A_STOP_WORD = 1.0
"""`for loop` in a row. Whoever types a stop word in so short a text means that phrase."""
WHOLE_NAME = 0.5
"""`__init__` with its signs, above the word `init`."""
SYMBOL = 1.0
"""`--force` with its dashes, above the word `force`."""
IDEOGRAPH = 0.4
"""One character of Chinese or Japanese text, which finds a word that the page says another way."""
TRIPLE = 0.5
"""Three letters of kana or Thai. Each letter is in three of them, so at 1 they drown the rest."""
