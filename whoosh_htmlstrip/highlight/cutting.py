"""Where an editor would cut text: at a sentence, else at a pause, else at the edge of a word.

The text here is tidy: one space between words, and a dot between blocks. So its length is what a
reader sees, and what `maxchars` limits.
"""

import re
from typing import NamedTuple

from ..folding import FOLDS, HANGUL, INVISIBLE, JAMO, MARK, RAISED, UNSPACED, shape_of
from ..offsets import Span
from ..page.sentences import sentence_starts

# A character that folds is nearly always a letter. These patterns read a text's shape.
_INSIDE = f"{MARK}{INVISIBLE}{JAMO}"
_LETTER = rf"\w{HANGUL}{RAISED}{FOLDS}"
WORD = re.compile(
    rf"{UNSPACED}[{_INSIDE}]*+|[{_LETTER}{_INSIDE}]++(?>\.[{_LETTER}{_INSIDE}]++)*+", re.ASCII
)
_WORD_EDGE = re.compile(rf"(?![{_INSIDE}])(?:(?<![{_LETTER}{_INSIDE}])|(?![{_LETTER}]))", re.ASCII)
_CHARACTER_EDGE = re.compile(rf"(?![{_INSIDE}])")
_PAUSE = re.compile(r"(?<=[ 、，；：])|(?= )")

_WORTH_GIVING_UP = 30
"""How many characters a cut gives up to fall at a pause rather than at any edge of a word."""
_FOR_EARLIER_SENTENCES = 1 / 2
"""The share of the spare room that whole sentences before the matches' own may take."""
_FOR_THE_SENTENCES_START = 4 / 5
"""In a sentence too long to show whole, the share of the room that is worth spending to reach its
start. The rest keeps the match from being the last word."""
_FOR_A_FULL_STOP = 1 / 5
"""The share of the size that is worth leaving unused in order to end with a sentence."""


class Core(NamedTuple):
    """The range from the first to the last of the matches that a snippet is built around."""

    start: int
    enough: int
    """Where each of their words has been seen once. Repeats after it may be cut off."""
    end: int


def best_extent(text: str, core: Core, size: int, starts_block: bool) -> Span:
    """Up to `size` characters around the core, with its sentences whole if they fit.

    :param starts_block: whether the text starts a block, and so a sentence.
    """
    if core.enough - core.start >= size:
        return core.start, _cut(text, core.start + 1, core.start + size)
    sentences = [0] if starts_block else []
    sentences += sentence_starts(text)
    core = _whole_sentences(text, core, size, sentences) or core
    first = _best_start(text, core, size, sentences)

    farthest = first + size
    if farthest >= len(text):
        return first, len(text)
    nearest = max(core.end, farthest - int(size * _FOR_A_FULL_STOP))
    last = max((place for place in sentences if nearest <= place <= farthest), default=None)
    return first, _cut(text, core.enough, farthest) if last is None else last


def _whole_sentences(text: str, core: Core, size: int, sentences: list[int]) -> Core | None:
    """The core, widened to the edges of its sentences; or None if that is too long."""
    start = max((place for place in sentences if place <= core.start), default=None)
    end = min((place for place in sentences if place >= core.end), default=len(text))
    end = len(text[:end].removesuffix(" · ").rstrip())
    if start is None or end - start > size or end < core.end:
        return None
    return Core(start, end, end)


def _best_start(text: str, core: Core, size: int, sentences: list[int]) -> int:
    """The start of a sentence if one is near enough, or else a cut that centres the core."""
    room = max(size - (core.end - core.start), 0)

    def back_by(length: float) -> int:
        """Room that the text after the core is too short to fill is always free to take."""
        return min(core.start - int(length), len(text) - size)

    earliest = back_by((size - (core.enough - core.start)) * _FOR_THE_SENTENCES_START)
    if reachable := [place for place in sentences if earliest <= place <= core.start]:
        near = back_by(room * _FOR_EARLIER_SENTENCES)
        return next((place for place in reachable if place >= near), reachable[-1])
    centred = back_by(room / 2)
    return _cut(text, core.start, centred) if centred > 0 else 0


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
