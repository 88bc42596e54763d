"""The spelling that people type, where it isn't the one that pages have.

Russians type е for ё, most keyboards have only ASCII digits, and an Arabic keyboard has another yeh
and kaf than a Persian one. Folding can't take these differences away, since its terms are stored in
indexes that exist. So a term keeps its spelling, and `respelled` gives a second one.
"""

import re
import unicodedata

from ..folding import NUMBER_SEPARATORS, without_ascii
from ..offsets import MappedText

# What people type, for the letters with these names in Unicode.
_TYPED_FOR = {
    "CYRILLIC SMALL LETTER IE": ["CYRILLIC SMALL LETTER IO"],
    "ARABIC LETTER YEH": ["ARABIC LETTER FARSI YEH", "ARABIC LETTER ALEF MAKSURA"],
    "ARABIC LETTER KAF": ["ARABIC LETTER KEHEH", "ARABIC LETTER SWASH KAF"],
    "ARABIC LETTER HEH": [
        "ARABIC LETTER TEH MARBUTA",
        "ARABIC LETTER TEH MARBUTA GOAL",
        "ARABIC LETTER HEH GOAL",
        "ARABIC LETTER AE",  # What folding leaves of Persian's heh with yeh above.
    ],
}
# Unicode calls these letters, so they stay inside a word: пʼять, Hawaiʻi, Qurʾan.
_APOSTROPHES = [
    "MODIFIER LETTER APOSTROPHE",
    "MODIFIER LETTER TURNED COMMA",
    "MODIFIER LETTER REVERSED COMMA",
    "MODIFIER LETTER PRIME",
    "MODIFIER LETTER RIGHT HALF RING",
    "MODIFIER LETTER LEFT HALF RING",
    "LATIN SMALL LETTER SALTILLO",
]
_LETTERS = {
    unicodedata.lookup(written): unicodedata.lookup(typed)
    for typed, names in _TYPED_FOR.items()
    for written in names
} | dict.fromkeys(map(unicodedata.lookup, _APOSTROPHES), "")
_LETTERS |= NUMBER_SEPARATORS
# `re` skips ahead quickly to a plain set, so the first one passes over ASCII.
_TYPED_OTHERWISE = re.compile(rf"[^\0-\x7f](?<=[\d{''.join(_LETTERS)}])")


def respelled(term: str) -> str:
    """A folded term as people type it. One that is all apostrophes stays as it is.

    >>> [respelled(term) for term in ("ёлка", "١٢٣", "hawaiʻi", "tide")]
    ['елка', '123', 'hawaii', 'tide']
    """
    if term.isascii():
        return term
    return _TYPED_OTHERWISE.sub(_typed, term) or term


def has_respelling(text: str) -> bool:
    """Whether any word of this folded text may be typed in another way."""
    return not text.isascii() and bool(_TYPED_OTHERWISE.search(without_ascii(text)))


def respelled_text(text: str) -> MappedText:
    """A whole folded text as people type it, with a map back."""
    edits = ((*match.span(), _typed(match)) for match in _TYPED_OTHERWISE.finditer(text))
    return MappedText.from_edits(text, edits)


def _typed(match: re.Match[str]) -> str:
    character = match[0]
    return _LETTERS[character] if character in _LETTERS else str(unicodedata.decimal(character))
