"""Where an editor would cut text: at a sentence, else at a pause, else at the edge of a word."""

import re

from ..analysis.folding import FOLDS, HANGUL, INVISIBLE, JAMO, MARK, RAISED, UNSPACED, shape_of
from ..offsets import Span

BETWEEN_BLOCKS = " · "

# A character that folds is nearly always a letter. These patterns read a text's shape.
_INSIDE = f"{MARK}{INVISIBLE}{JAMO}"
_LETTER = rf"\w{HANGUL}{RAISED}{FOLDS}"
WORD = re.compile(
    rf"{UNSPACED}[{_INSIDE}]*+|[{_LETTER}{_INSIDE}]++(?>\.[{_LETTER}{_INSIDE}]++)*+", re.ASCII
)
_WORD_EDGE = re.compile(rf"(?![{_INSIDE}])(?:(?<![{_LETTER}{_INSIDE}])|(?![{_LETTER}]))", re.ASCII)
_CHARACTER_EDGE = re.compile(rf"(?![{_INSIDE}])")

_SENTENCE_EDGE = re.compile(
    r"""(?<! \b[^\W\d] ) (?<! \b[A-Z][a-z] ) \. ["'”’»)\]]* [ ]    # Not "e.g. " or "Dr. ".
    | [!?…।؟] ["'”’»)\]]* [ ] | [。！？] [」』）]* [ ]? | [ ]·[ ]""",
    re.VERBOSE,
)
_PAUSE = re.compile(r"(?<=[ 、，；：])|(?= )")
_WORTH_GIVING_UP = 30
"""How many characters a cut gives up to fall at a pause rather than at any edge of a word."""


def best_extent(text: str, start: int, end: int, size: int) -> Span:
    """Up to `size` characters of tidy text around `start:end`."""
    if end - start >= size:
        return start, _cut(text, start + 1, start + size)
    room = size - (end - start)
    sentences = [
        0,
        *(
            edge.end()
            for edge in _SENTENCE_EDGE.finditer(text)
            if not text[edge.end() : edge.end() + 1].islower()
        ),
    ]

    # The sentence that holds the match is worth most of the room; those before it, only a little.
    spare = room - (len(text) - end)
    earliest = start - max(room // 3, spare)
    first = next((place for place in sentences if earliest <= place <= start), None)
    if first is None:
        first = max(place for place in sentences if place <= start)
        if start - first > room - room // 5:
            first = _cut(text, start, start - max(room // 2, spare))

    farthest = first + size
    if farthest >= len(text):
        return first, len(text)
    nearest = max(end, farthest - size // 4)
    last = max((place for place in sentences if nearest <= place <= farthest), default=None)
    return first, _cut(text, end, farthest) if last is None else last


def _cut(text: str, origin: int, farthest: int) -> int:
    """The best place to cut, from `farthest` back to `origin`, on either side of it."""
    step = -1 if farthest >= origin else 1
    places = range(farthest, origin + step, step)
    for place in places[:_WORTH_GIVING_UP]:
        if _PAUSE.match(text, place):
            return place
    shape = shape_of(text)
    edges = (p for edge in (_WORD_EDGE, _CHARACTER_EDGE) for p in places if edge.match(shape, p))
    return next(edges, farthest)
