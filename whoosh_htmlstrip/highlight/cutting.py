"""Where an editor would cut text: at a sentence, else at a pause, else at the edge of a word."""

import re
from typing import NamedTuple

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
    r"""[.!?…।؟。！？·] (?:
      (?<= [。！？] ) [」』）]* [ ]?
    | (?<= [ ]· ) [ ]
    | (?<! · ) (?<! \b[^\W\d]\. ) (?<! \b[A-Z][a-z]\. ) ["'”’»)\]]* [ ]  # Not "e.g. " or "Dr. ".
    )""",
    re.VERBOSE,
)
_PAUSE = re.compile(r"(?<=[ 、，；：])|(?= )")
_WORTH_GIVING_UP = 30
"""How many characters a cut gives up to fall at a pause rather than at any edge of a word."""


class Core(NamedTuple):
    """The matches that a passage is built around."""

    start: int
    enough: int
    """Where each of their terms has been seen once."""
    end: int


def best_extent(text: str, core: Core, size: int, starts_block: bool) -> Span:
    """Up to `size` characters of tidy text around the core."""
    start, enough, end = core
    if enough - start >= size:
        return start, _cut(text, start + 1, start + size)
    edges = map(re.Match.end, _SENTENCE_EDGE.finditer(text))
    sentences = [0] * starts_block + [at for at in edges if not text[at : at + 1].islower()]

    # The sentence that holds the match is worth most of the room; those before it, only a little.
    room, spare = max(size - (end - start), 0), size - (len(text) - start)
    earliest = start - max((size - (enough - start)) * 4 // 5, spare)
    before = [place for place in sentences if earliest <= place <= start]
    near = [place for place in before if place >= start - max(room // 3, spare)]
    if before:
        first = near[0] if near else before[-1]
    else:
        first = max(start - max(room // 2, spare), 0)
        first = first and _cut(text, start, first)

    farthest = first + size
    if farthest >= len(text):
        return first, len(text)
    nearest = max(end, farthest - size // 4)
    last = max((place for place in sentences if nearest <= place <= farthest), default=None)
    return first, _cut(text, enough, farthest) if last is None else last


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
