"""Measuring and cutting text as a reader sees it: runs of white space count as one space."""

import html
import re
import unicodedata
from itertools import chain

from ..offsets import MappedText

# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no spaces between words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]++(?>\.[^\W{_UNSPACED}]++)*+")
VISIBLE = re.compile(r"\S")

_PAUSE = re.compile(r"(?<=[\s、。，！？；：])|(?=\s)")
_WORD_EDGE = re.compile(rf"(?<![^\W{_UNSPACED}])|(?![^\W{_UNSPACED}])")
_UNTIDY_SPACE = re.compile(r"\s{2,}|[^\S ]")
_WORTH_GIVING_UP = 30
"""How many characters a cut gives up to fall at a pause rather than at any edge of a word."""
_FARTHEST = 4096
"""No stretch of white space is followed further than this."""


def collapse(text: str, start: int, end: int) -> MappedText:
    """`text[start:end]` alone, trimmed, with one space for each run of white space."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    end = start + len(piece.strip())
    spaces = ((*space.span(), " ") for space in _UNTIDY_SPACE.finditer(text, start, end))
    return MappedText.from_edits(text, chain([(0, start, "")], spaces, [(end, len(text), "")]))


def escape(text: str) -> str:
    """Make text safe as an element's content."""
    return html.escape(text, quote=False)


def width(text: str, start: int, end: int) -> int:
    if end - start > _FARTHEST:
        return end - start
    return len(" ".join(f"x{text[start:end]}x".split())) - 2


def reach(text: str, origin: int, limit: int, room: int) -> int:
    """The place up to `room` characters from `origin` towards `limit`, which may lie before it."""
    if limit >= origin:
        stretch, step = text[origin : min(limit, origin + _FARTHEST)], 1
    else:
        stretch, step = text[max(limit, origin - _FARTHEST) : origin][::-1], -1
    taken = min(room, len(stretch))
    for space in _UNTIDY_SPACE.finditer(stretch):
        if space.start() >= taken:
            break
        taken = min(taken + len(space[0]) - 1, len(stretch))
    return origin + step * taken


def cut(text: str, origin: int, farthest: int) -> int:
    """The best place to cut text, from `farthest` back to `origin`, on either side of it."""
    step = -1 if farthest >= origin else 1
    places = range(farthest, origin + step, step)
    for pattern, candidates in ((_PAUSE, places[:_WORTH_GIVING_UP]), (_WORD_EDGE, places)):
        for place in candidates:
            if pattern.match(text, place) and not _is_combining(text[place : place + 1]):
                return place
    return farthest


def _is_combining(character: str) -> bool:
    return bool(character) and unicodedata.category(character).startswith("M")
