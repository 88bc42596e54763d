"""This module chooses how much text to show around some matches.

A block that says enough is shown by itself. One that doesn't takes in its neighbours, but none from
another section, since a snippet links to one heading. Only the title, which is shown beside a
snippet anyway, runs on across headings.

    <td>Basic<td>5 pounds                     Basic · 5 pounds
    <h2>Fees</h2><p>Pay at the kiosk.         Fees · Pay at the kiosk.
    <h1>Ferry</h1><h2>Times</h2><p>At nine.   Ferry · Times · At nine.

The result is then cut to size as an editor would cut it: at a sentence, else at a pause, else at
the edge of a word. Offsets are in a `View`'s text, and widths are those of that text once tidied.
"""

import re
from itertools import groupby
from typing import NamedTuple

from ..folding import FOLDS, HANGUL, INVISIBLE, JAMO, MARK, RAISED, UNSPACED, shape_of
from ..offsets import Span
from ..page.layout import Block
from ..page.sentences import sentence_starts
from .view import BETWEEN_BLOCKS, HEADS_TEXT, View

SHORT_BLOCK = 40
"""A block narrower than this says too little alone, and takes in neighbours that fit whole."""
_ENOUGH_NEIGHBOURS = 2 * SHORT_BLOCK
"""A short block takes in neighbours up to this width. More would make a snippet of a whole menu."""
_LABEL = 20
"""A block narrower than this runs on into the text after it, however long, as a heading does."""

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
"""A cut gives up this many characters to fall at a pause rather than at any edge of a word."""
_FOR_EARLIER_SENTENCES = 1 / 2
"""Whole sentences before that of the matches may take this share of the spare room."""
_FOR_THE_SENTENCES_START = 4 / 5
"""In a sentence too long to show whole, the share of the room that is worth spending to reach its
start. The rest keeps the match from being the last word."""
_FOR_A_FULL_STOP = 1 / 5
"""The share of the size that is worth leaving unused in order to end with a sentence."""


class Core(NamedTuple):
    """A core spans the matches that a snippet is built around, from the first to the last."""

    start: int
    enough: int
    """By this offset each of their words has been seen once. Repeats after it may be cut off."""
    end: int


def around(view: View, block: Block, core: Core, bounds: Span, size: int) -> Span:
    """Return up to `size` characters within the bounds, around a core that starts in this block."""
    low, high = bounds
    start, end = max(block.start, low), min(max(block.end, core.end), high)
    is_title = view.repeats_title(block)
    stands_alone = (start, end) == block[:2] and not is_title and block.name not in HEADS_TEXT
    # This is the usual case. A block that is far too long isn't measured: it may have many cores.
    if stands_alone and end - start <= 2 * size and SHORT_BLOCK <= view.width(start, end) <= size:
        return view.trimmed(start, end) or (start, start)

    low, high = view.reach(core.start, low, size), view.reach(core.end, high, size)
    start, end = max(start, low), min(end, high)
    if is_title and view.trimmed(end, high):
        end = _end_of_first_section(view, start, high)
    else:
        start, end = _with_neighbours(view, (start, end), (low, high), block, core.start)
    return _cut_to_size(view, core, (start, end), size)


def surrounded(view: View, core: Core, bounds: Span, size: int, surround: int) -> Span:
    """Return the core with `surround` characters of its section on each side, cut to `size`."""
    low = view.reach(core.start, bounds[0], surround)
    high = view.reach(core.end, bounds[1], surround)
    by_section = groupby(
        view.blocks(low, high), lambda b: view.section_at(view.next_visible(b.start))
    )
    sections = (list(blocks) for _, blocks in by_section)
    section = next(blocks for blocks in sections if core.start < blocks[-1].end)
    tidy = view.tidy(max(low, section[0].start), max(min(high, section[-1].end), core.end))

    text, (start, end) = tidy.text, tidy.text_span(core.start, core.end)
    first = _cut(text, start, start - surround) if start > surround else 0
    last = _cut(text, end, end + surround) if end + surround < len(text) else len(text)
    low, high = tidy.source_span(first, last)
    return _cut_to_size(view, core, (min(low, core.start), max(high, core.end)), size)


def opening(view: View, size: int) -> Span:
    """Return the start of the text. The `<title>` is shown elsewhere, so it is the last resort."""
    end = len(view.text)
    start = view.titles[1] if view.titles and not view.trimmed(0, view.titles[0]) else 0
    start, _ = view.trimmed(start, end) or view.trimmed(0, end) or (0, 0)
    end = _end_of_first_section(view, start, view.reach(start, end, size))
    return _cut_to_size(view, Core(start, start, start), (start, end), size)


def _end_of_first_section(view: View, start: int, limit: int) -> int:
    """Return the end of the first section with more than a title, or `limit` if that is sooner."""
    section = None
    for block in view.blocks(start, limit):
        offset = view.next_visible(max(block.start, start))
        if section is None:
            section = None if view.repeats_title(block) else view.section_at(offset)
        elif view.section_at(offset) != section:
            return offset
    return limit


def _with_neighbours(view: View, span: Span, bounds: Span, block: Block, offset: int) -> Span:
    """Widen a span of the block by whole blocks of `offset`'s section, until it says enough."""
    (start, end), (low, high) = span, bounds
    is_heading = block.name in HEADS_TEXT

    def neighbour_at(other_offset: int) -> Block | None:
        is_near = view.section_at(other_offset) == view.section_at(offset)
        return view.block_at(other_offset) if is_near else None

    while (width := view.width(start, end)) < SHORT_BLOCK or is_heading:
        narrow = start, end
        if (later := view.trimmed(end, high)) and (after := neighbour_at(later[0])):
            wider = min(after.end, high)
            if view.width(start, wider) <= _ENOUGH_NEIGHBOURS:
                end = wider
            elif width < _LABEL or is_heading:
                return start, wider
        earlier = None if is_heading else view.trimmed(low, start)
        before = earlier and neighbour_at(earlier[1] - 1)
        if before and before.start >= low and view.width(before.start, end) <= _ENOUGH_NEIGHBOURS:
            start = before.start
        if (start, end) == narrow:
            break
    return start, end


def _cut_to_size(view: View, core: Core, bounds: Span, size: int) -> Span:
    low, high = (view.reach(core.start, bound, size) for bound in bounds)
    if not _fits_whole(view, low, high, size):
        tidy = view.tidy(low, high)
        start, enough = tidy.text_span(core.start, core.enough)
        core = Core(start, enough, tidy.text_span(core.start, core.end)[1])
        extent = _best_extent(tidy.text, core, size, starts_block=not view.cuts_block(low))
        low, high = tidy.source_span(*extent)
    return view.trimmed(low, high) or (low, low)


def _fits_whole(view: View, low: int, high: int, size: int) -> bool:
    """Tell whether this text surely needs no cut, which is quicker than tidying it."""
    if high - low <= size // 2:  # It fits, even with a dot between each two characters.
        return True
    if (width := view.width(low, high)) >= size or view.cuts_block(low):
        return False
    return width + sum(len(BETWEEN_BLOCKS) for _ in view.blocks(low, high)) < size


def _best_extent(text: str, core: Core, size: int, starts_block: bool) -> Span:
    """Choose up to `size` characters of tidy text around the core, in whole sentences if they fit.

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
    last = max((offset for offset in sentences if nearest <= offset <= farthest), default=None)
    return first, _cut(text, core.enough, farthest) if last is None else last


def _whole_sentences(text: str, core: Core, size: int, sentences: list[int]) -> Core | None:
    """Widen the core to the edges of its sentences. Return None if that is too long."""
    start = max((offset for offset in sentences if offset <= core.start), default=None)
    end = min((offset for offset in sentences if offset >= core.end), default=len(text))
    end = len(text[:end].removesuffix(BETWEEN_BLOCKS).rstrip())
    if start is None or end - start > size or end < core.end:
        return None
    return Core(start, end, end)


def _best_start(text: str, core: Core, size: int, sentences: list[int]) -> int:
    """Return the start of a sentence if one is near enough, or else a cut that centres the core."""
    room = max(size - (core.end - core.start), 0)

    def back_by(length: float) -> int:
        """Room that the text after the core is too short to fill is always free to take."""
        return min(core.start - int(length), len(text) - size)

    earliest = back_by((size - (core.enough - core.start)) * _FOR_THE_SENTENCES_START)
    if reachable := [offset for offset in sentences if earliest <= offset <= core.start]:
        near = back_by(room * _FOR_EARLIER_SENTENCES)
        return next((offset for offset in reachable if offset >= near), reachable[-1])
    centred = back_by(room / 2)
    return _cut(text, core.start, centred) if centred > 0 else 0


def _cut(text: str, origin: int, farthest: int) -> int:
    """Return the best offset to cut at, from `farthest` back to `origin`, in either direction."""
    step = -1 if farthest >= origin else 1
    offsets = range(farthest, origin + step, step)
    for offset in offsets[:_WORTH_GIVING_UP]:
        if _PAUSE.match(text, offset):
            return offset
    shape = shape_of(text)
    edges = (p for edge in (_WORD_EDGE, _CHARACTER_EDGE) for p in offsets if edge.match(shape, p))
    return next(edges, farthest)
