"""This module gives the spelling that people type, where it isn't the one that pages have.

Russians type е for ё, most keyboards have only ASCII digits, and an Arabic keyboard has another yeh
and kaf than a Persian one. Folding can't take these differences away, since its terms are stored in
indexes that exist. So a term keeps its spelling, and `respelled` gives a second one.
"""

import re
import unicodedata

from ..folding import NUMBER_SEPARATORS, without_ascii
from ..offsets import MappedText

# Unicode calls these letters, so they stay inside a word: пʼять, Hawaiʻi, Qurʾan.
_APOSTROPHES = [
    "\N{MODIFIER LETTER APOSTROPHE}",
    "\N{MODIFIER LETTER TURNED COMMA}",
    "\N{MODIFIER LETTER REVERSED COMMA}",
    "\N{MODIFIER LETTER PRIME}",
    "\N{MODIFIER LETTER RIGHT HALF RING}",
    "\N{MODIFIER LETTER LEFT HALF RING}",
    "\N{LATIN SMALL LETTER SALTILLO}",
]
# For each letter as it is written, what people type.
_LETTERS = {
    "\N{CYRILLIC SMALL LETTER IO}": "\N{CYRILLIC SMALL LETTER IE}",
    "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
    "\N{ARABIC LETTER SWASH KAF}": "\N{ARABIC LETTER KAF}",
    "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER HEH}",
    "\N{ARABIC LETTER TEH MARBUTA GOAL}": "\N{ARABIC LETTER HEH}",
    "\N{ARABIC LETTER HEH GOAL}": "\N{ARABIC LETTER HEH}",
    # Folding leaves this of Persian's heh with yeh above.
    "\N{ARABIC LETTER AE}": "\N{ARABIC LETTER HEH}",
    **dict.fromkeys(_APOSTROPHES, ""),
    **NUMBER_SEPARATORS,
}
# `re` skips ahead quickly to a plain set, so the first one passes over ASCII.
_TYPED_OTHERWISE = re.compile(rf"[^\0-\x7f](?<=[\d{''.join(_LETTERS)}])")


def respelled(term: str) -> str:
    """Spell a folded term as people type it. One that is all apostrophes stays as it is.

    >>> [respelled(term) for term in ("ёлка", "١٢٣", "hawaiʻi", "tide")]
    ['елка', '123', 'hawaii', 'tide']
    """
    if term.isascii():
        return term
    return _TYPED_OTHERWISE.sub(_typed, term) or term


def has_respelling(text: str) -> bool:
    """Return whether any word of this folded text may be typed in another way."""
    return not text.isascii() and bool(_TYPED_OTHERWISE.search(without_ascii(text)))


def respelled_text(text: str) -> MappedText:
    """Spell a whole folded text as people type it, with a map back."""
    edits = ((*match.span(), _typed(match)) for match in _TYPED_OTHERWISE.finditer(text))
    return MappedText.from_edits(text, edits)


def _typed(match: re.Match[str]) -> str:
    character = match[0]
    return _LETTERS[character] if character in _LETTERS else str(unicodedata.decimal(character))
