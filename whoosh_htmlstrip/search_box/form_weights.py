"""Lists the weight of each kind of query expansion, and the boosts of the optional clauses."""

from typing import NamedTuple


class Expansion(NamedTuple):
    """An expansion says why a term stands for a typed word, and what an occurrence counts for."""

    kind: str
    weight: float
    languages: frozenset[str] | None = None
    """It holds in these languages, or in all if None. "Hauser" is "Haus" only in German."""


# What an occurrence of a form counts for.

AS_TYPED = Expansion("as typed", 1.0)
QUOTED = Expansion("quoted", 1.0)
"""A quoted phrase must be in the text. Any other may be spelled by an anchor."""
OTHER_SPELLING = Expansion("another spelling", 0.8)
"""`ёлка` for `елка`, `e-mail` for `email`, `Gebühren` for `Gebuehren`."""
OTHER_FORM = Expansion("another form", 0.5)
"""`herons` for `heron`. At 1, a page on "Arrays" would tie with the function `array`."""
SYNONYM = Expansion("a synonym", 0.4)
"""`revert` for `undo`, by the user's own rules."""
INSIDE_A_WORD = Expansion("inside a word", 0.3)
"""`ExponentialBackoff` for `backoff`, `Reiseversicherung` for `Versicherung`."""
COMPLETION = Expansion("a completion", 0.7)
"""`comprehension` for `comp`, which is rare by itself and so likely half a word."""
COMPLETION_OF_A_COMMON_WORD = Expansion("a completion", 0.05)
"""`printable` for `print`. It must be found, but after every page that has the word itself."""
LATER_VERSION = Expansion("a later version", 0.3)
"""`3.7.1` for `3.7`."""
LIKELY_MEANT = Expansion("likely meant", 0.3)
"""`expression` for `expresion`, where the index has that typo too."""

# Optional clauses only add to the score. These are their boosts, where a typed word has 1.

NEIGHBOURS = 0.3
"""Two typed words that stand together, in their order."""
BESIDE_A_STOP_WORD = 1.0
"""`for loop` as a phrase. Whoever types a stop word in so short a text means that phrase."""
WHOLE_NAME = 0.5
"""`__init__` with its signs, above the word `init`."""
SYMBOL = 1.0
"""`--force` with its dashes, above the word `force`."""
IDEOGRAPH = 0.4
"""One character of Chinese or Japanese text, which finds a word that the page says another way."""
TRIPLE = 0.5
"""Three letters of kana or Thai. Each letter is in three of them, so at 1 they drown the rest."""
