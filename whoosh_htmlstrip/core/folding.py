"""Folding removes the differences that a reader doesn't type: case, width, ligatures, accents.

Every fact about a character comes from `unicodedata`, the first time that the character is met.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from .offsets import Edit, MappedText

# In a text's shape, ASCII stands for itself. Any other letter is "a", a digit "0", a space " ",
# and a sign "!", unless it is of one of these kinds.
MARK = "\x80"
UNSPACED = "\x81"  # A letter of a script that puts no spaces between words.
HANGUL = "\x82"  # Korean has spaces, but its particles join the word before them.
JAMO = "\x83"  # A part of a Korean syllable that joins the part before it.
RAISED = "\x84"  # A superscript digit, which may be a footnote's.
INVISIBLE = "\x85"
FOLDS = "\x86"
EMOJI = "\x87"

KATAKANA_AS_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
"""For `str.translate`. `fold` keeps the two apart, but a typed word and a browser don't."""

_UNSPACED_NAME = re.compile(
    r"(?:HALFWIDTH )?(?:CJK|HIRAGANA|KATAKANA|BOPOMOFO|IDEOGRAPHIC|THAI|LAO|KHMER|MYANMAR)\b"
)
_MARKS_ARE_OPTIONAL = ("LATIN", "GREEK", "ARABIC", "HEBREW", "SYRIAC", "DIGIT")
_PLAIN_LATIN = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})(?: WITH .*)?")
_INVISIBLE_MARK = ("VARIATION SELECTOR", "GRAPHEME JOINER")
_STRETCHER = unicodedata.lookup("ARABIC TATWEEL")
NUMBER_SEPARATORS = {"\N{ARABIC DECIMAL SEPARATOR}": ".", "\N{ARABIC THOUSANDS SEPARATOR}": ","}
# `unicodedata` doesn't know what an emoji is. Whole blocks also cover those that are yet to come.
_IN_A_BLOCK_OF_EMOJI = re.compile(
    "[\u231a-\u23ff\u2600-\u2767\u2795-\u27bf\u2b00-\u2b55\U0001f000-\U0001faff]"
)

_ASCII = bytes(range(128))
# `re` skips ahead to one literal character several times as fast as to any of a set. So what these
# two look for is first masked with one character, and they avoid "+", which would hide the literal.
_NOT_ASCII = re.compile(r"\?\?*")
_UNFOLDED = re.compile(f"{FOLDS}{FOLDS}*")
_CLUSTER = re.compile(
    f"{FOLDS}?(?>{INVISIBLE}*+[{MARK}{JAMO}])++|{FOLDS}|(?P<unseen>{INVISIBLE}++)"
)
_MOST_REMEMBERED = 65_536
_MOST_MARKS = 32  # Normalizing a longer pile of marks takes quadratic time, and no word has one.


def fold(text: str) -> tuple[MappedText, str]:
    """Return the folded text with its map, and the shape of that text. ASCII keeps its case."""
    if text.isascii():
        return MappedText(text, text), text
    shape = shape_of(text)
    if shape.isascii():  # It has only letters that are folded already, spaces and punctuation.
        return MappedText(text, text), shape
    folded = MappedText.from_edits(text, _edits(text, shape))
    return folded, shape if folded.text == text else shape_of(folded.text)


def shape_of(text: str) -> str:
    """Return the text with each character that isn't ASCII replaced by its kind."""
    if text.isascii():
        return text
    starts = range(0, len(text), _MOST_REMEMBERED)  # sub() holds all of its pieces at once.
    return "".join([_shape_of_piece(text[start : start + _MOST_REMEMBERED]) for start in starts])


def _shape_of_piece(text: str) -> str:
    masked = text.encode("ascii", "replace").decode()
    return _NOT_ASCII.sub(lambda run: text[run.start() : run.end()].translate(_SHAPES), masked)


def without_ascii(text: str) -> str:
    """Return the text without ASCII and surrogates. What is left is short and quick to search."""
    return text.encode(errors="ignore").translate(None, _ASCII).decode()


def _edits(text: str, shape: str) -> Iterator[Edit]:
    masked = shape.replace(MARK, FOLDS).replace(JAMO, FOLDS).replace(INVISIBLE, FOLDS)
    runs = map(re.Match.span, _UNFOLDED.finditer(masked))
    for cluster in chain.from_iterable(_CLUSTER.finditer(shape, *run) for run in runs):
        start, end = cluster.span()
        if cluster["unseen"]:
            yield start, end, ""
            continue
        start -= start > 0 and shape[start] != FOLDS  # A character and its marks fold as one.
        written = text[start:end]
        if (folded := _folded(written[:_MOST_MARKS])) != written:
            yield start, end, folded


@lru_cache(maxsize=4096)
def _folded(cluster: str) -> str:
    base, drops_marks = cluster[0], False
    kept: list[str] = []
    if _is_small_digit(base, "<super>"):
        return base
    for character in unicodedata.normalize("NFKD", cluster):
        name = unicodedata.name(character, "")
        if not is_mark(character):
            drops_marks = name.startswith(_MARKS_ARE_OPTIONAL)
            kept += [] if _is_invisible(character) else map(_plain, character.casefold())
        elif not (drops_marks or _is_invisible(character)):
            kept.append(character)
    folded = unicodedata.normalize("NFC", "".join(kept))
    if unicodedata.name(base, "").startswith("CYRILLIC"):  # Stress goes; the breve of й has joined.
        return "".join(character for character in folded if not is_mark(character))
    if base.isalpha() or base.isdecimal() or is_mark(base) or _is_small_digit(base, "<sub>"):
        return folded
    if not any(map(str.isalnum, folded)):
        return folded if len(folded) == 1 else base
    # ™, ½ and ① are words of their own, and must not join the one before them.
    is_letter = len(folded) == 1 and folded.isalpha()
    return folded if is_letter or folded == cluster or _is_unspaced(folded[0]) else f" {folded} "


def _plain(letter: str) -> str:
    """Return what people type for a letter. ø, ł and œ don't decompose, but their names tell."""
    named = _PLAIN_LATIN.fullmatch(unicodedata.name(letter, ""))
    return named[1].lower() if named else letter


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def joins_the_letter_before(character: str) -> bool:
    """Tell whether a character is a mark or acts as one, as Thai's SARA AM and Korean vowels do."""
    return shape_of(character) in (MARK, JAMO)


def _is_invisible(character: str) -> bool:
    name = unicodedata.name(character, "")
    is_listed = character == _STRETCHER or any(part in name for part in _INVISIBLE_MARK)
    return is_listed or unicodedata.category(character) == "Cf"


def _is_small_digit(character: str, kind: str) -> bool:
    """Tell whether a character is a digit of this kind, which is "<super>" or "<sub>"."""
    return character.isdigit() and unicodedata.decomposition(character).startswith(kind)


def _is_unspaced(character: str) -> bool:
    return bool(_UNSPACED_NAME.match(unicodedata.name(character, "")))


def _shape(character: str) -> str:
    if character.isascii():
        return character
    name = unicodedata.name(character, "")
    if is_mark(unicodedata.normalize("NFKD", character)[0]):  # Half-width voicing marks too.
        return MARK
    if _is_invisible(character):
        return INVISIBLE
    if character.isspace() or (name.startswith("HANGUL") and name.endswith("FILLER")):
        return " "
    if name.startswith(("HANGUL JUNGSEONG", "HANGUL JONGSEONG")):
        return JAMO
    if _folded(character) != character:
        return FOLDS
    if _is_small_digit(character, "<super>"):
        return RAISED
    if character.isdecimal():
        return "0"
    if not character.isalnum():
        is_emoji = _IN_A_BLOCK_OF_EMOJI.match(character)
        return EMOJI if is_emoji else NUMBER_SEPARATORS.get(character, "!")
    if name.startswith("HANGUL"):
        return HANGUL
    return UNSPACED if _is_unspaced(character) else "a"


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return self.setdefault(code, _shape(chr(code)))


_SHAPES = _Shapes()
