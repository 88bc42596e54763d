"""This module keeps a map between a text and its source, and does all arithmetic on offsets.

Words are found in stripped text, but marked in the HTML, so spans must go both ways. A map with an
entry for each character would be many times the page. We keep only the edges of the edits:

    source   a<b>c</b>&amp;d      edits at 1:4, 5:9 and 9:14
    text     ac&d                 became   1:1, 2:2 and 2:3

Whatever lies between edits was copied, so one binary search and a subtraction translate a place.
Text that was edited again has one such *pass* for each time, and a span goes through them in turn.
"""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import add, sub
from typing import Any, NamedTuple, TypeVar, cast

Span = tuple[int, int]
"""A half-open range of indexes into a `str`."""

Edit = tuple[int, int, str]
"""`(start, end, replacement)`: what takes the place of `source[start:end]`."""

Stretch = TypeVar("Stretch", bound=tuple[int, int, *tuple[Any, ...]])
"""A span, perhaps with more that belongs to it."""


Copied = tuple[int, int, int]
"""`(start, end, shift)`: `text[start:end]` is a copy of `source[start + shift : end + shift]`."""

_PIECES_PER_JOIN = 512
"""Enough that joining costs little, and few enough that the pieces take little memory."""


class Cuts(NamedTuple):
    """Cuts record one pass of edits, as two sorted lists.

    Edit `n` turned `source[2n]:source[2n + 1]` into `text[2n]:text[2n + 1]`. What lies between
    edits was copied. So a bisection that lands on an odd index is inside an edit.
    """

    source: Sequence[int]
    text: Sequence[int]


class TextBuilder:
    """Builds a long text from short pieces.

    A short string is mostly overhead, so they are joined as they come. `StringIO` would keep
    100,000 of them first.
    """

    __slots__ = ("_joined", "_pieces", "length")

    def __init__(self) -> None:
        self._joined: list[str] = []
        self._pieces: list[str] = []
        self.length = 0

    def write(self, piece: str) -> None:
        self.length += len(piece)
        self._pieces.append(piece)
        if len(self._pieces) == _PIECES_PER_JOIN:
            self._joined.append("".join(self._pieces))
            self._pieces.clear()

    def text(self) -> str:
        return "".join(self._joined + self._pieces)


class MappedText:
    """A mapped text has a `text` and its `source`, and translates spans between the two.

    A span's start moves forward past removed markup and its end moves back, so markup on either
    side stays outside. A replacement, such as a character reference, is never cut in two. Spans
    that reach out of range are clamped, and an empty span stays empty.

    >>> page = MappedText.from_edits("a<b>c</b>d", [(1, 4, ""), (5, 9, "")])
    >>> page.text, page.source_span(1, 2), page.text_span(4, 5)
    ('acd', (4, 5), (1, 2))
    """

    __slots__ = ("_passes", "_steps", "source", "text")

    def __init__(self, source: str, text: str, _passes: tuple[Cuts, ...] = ()) -> None:
        self.source = source
        self.text = text
        self._passes = _passes
        self._steps: tuple[MappedText, ...] = ()

    @staticmethod
    def from_edits(source: str, edits: Iterable[Edit] = ()) -> MappedText:
        """Apply `(start, end, replacement)` edits, which come in order and don't overlap."""
        source_cuts, text_cuts, text = array("q"), array("q"), TextBuilder()
        copied = 0
        for start, end, replacement in edits:
            if not copied <= start <= end <= len(source):
                raise ValueError(
                    f"the edit at {start}:{end} is out of order or out of range: "
                    f"it must lie within {copied}:{len(source)}"
                )
            text.write(source[copied:start] + replacement)
            source_cuts.fromlist([start, end])  # Quicker than extend().
            text_cuts.fromlist([text.length - len(replacement), text.length])
            copied = end
        text.write(source[copied:])
        passes = (Cuts(source_cuts, text_cuts),) if source_cuts else ()
        return MappedText(source, text.text(), passes)

    def then(self, *later: MappedText) -> MappedText:
        """Compose with steps that each start from the text of the one before."""
        text, passes = self.text, self._passes
        for step in later:
            if step.source != text:
                raise ValueError("a step's source must be the text of the step before it")
            text, passes = step.text, passes + step._passes
        composed = MappedText(self.source, text, passes)
        composed._steps = tuple(part for step in (self, *later) for part in steps_of(step))
        return composed

    def source_span(self, start: int, end: int) -> Span:
        """Return the span of `source` that `text[start:end]` came from."""
        if not 0 <= start <= end <= len(self.text):
            start, end = _clamp(start, end, len(self.text))
        for source, text in self._passes[::-1]:
            start, end = _translate(start, end, text, source)
        return start, end

    def text_span(self, start: int, end: int) -> Span:
        """Return the span of `text` that `source[start:end]` became."""
        if not 0 <= start <= end <= len(self.source):
            start, end = _clamp(start, end, len(self.source))
        for source, text in self._passes:
            start, end = _translate(start, end, source, text)
        return start, end

    def __repr__(self) -> str:
        return f"<MappedText {self.text[:40]!r} from {self.source[:40]!r}>"


def edited(mapped: MappedText, edits: Iterable[Edit]) -> MappedText:
    """Return the text after one more pass of edits, with a map back to the same source."""
    return mapped.then(MappedText.from_edits(mapped.text, edits))


def steps_of(mapped: MappedText) -> tuple[MappedText, ...]:
    """Return the maps that `then` composed this map from."""
    return mapped._steps or (mapped,)


def keeps_offsets(mapped: MappedText) -> bool:
    """Tell whether each edit is as long as what it replaced, so that no span moves."""
    return all(source == text for source, text in mapped._passes)


def map_alone(mapped: MappedText) -> MappedText:
    """Return the same text and map, without the memory that a subclass or the steps hold."""
    return MappedText(mapped.source, mapped.text, mapped._passes)


def amended(mapped: MappedText, patches: Iterable[tuple[int, MappedText]]) -> MappedText:
    """Make some edits of a single pass again, in more detail.

    A patch is a place in the source, and a map of the source from there on. It lies within one of
    the pass's edits, and takes the place of that edit's text. So where `<img alt=x>` became " ",
    a patch can make it " x ", with the "x" mapped to its own place.
    """
    ((old_source, old_text),) = mapped._passes
    source_cuts, text_cuts, text = array("q"), array("q"), TextBuilder()
    cut = copied = growth = 0

    def take(cuts: Cuts, source_shift: int, text_shift: int) -> None:
        source_cuts.extend(map(add, cuts.source, repeat(source_shift)))
        text_cuts.extend(map(add, cuts.text, repeat(text_shift)))

    for start, patch in patches:
        edit = bisect_right(old_source, start) - 1
        take(Cuts(old_source[cut : edit + 2], old_text[cut : edit + 2]), 0, growth)
        text.write(mapped.text[copied : old_text[edit]])
        cut, copied = edit + 2, old_text[edit + 1]
        # What is left of the edit on either side of the patch is a deletion.
        place, edit_end = text.length, source_cuts[-1]
        source_cuts[-1], text_cuts[-1] = start, place
        if source_cuts[-2] == start:
            del source_cuts[-2:], text_cuts[-2:]
        take(patch._passes[0], start, place)
        text.write(patch.text)
        place = text.length
        if (end := start + len(patch.source)) < edit_end:
            take(Cuts((end, edit_end), (place, place)), 0, 0)
        growth = place - copied
    take(Cuts(old_source[cut:], old_text[cut:]), 0, growth)
    text.write(mapped.text[copied:])
    return MappedText(mapped.source, text.text(), (Cuts(source_cuts, text_cuts),))


def copied_stretches(mapped: MappedText) -> Iterator[Copied]:
    """Return each span of the text that no edit touches, with its shift to the source.

    A stream of words is mapped faster along these than by a search for each. The last is empty,
    and lies beyond any text.
    """
    stretches: Iterator[Copied] = iter([(0, len(mapped.source), 0)])
    length = len(mapped.source)
    for number, (source, text) in enumerate(mapped._passes):
        length += text[-1] - source[-1] if source else 0
        lows, highs = chain([0], text[1::2]), chain(text[::2], [length])
        shifts = chain([0], map(sub, source[1::2], text[1::2]))
        later = zip(lows, highs, shifts, strict=True)
        stretches = _within(later, stretches) if number else later
    return chain(stretches, [(sys.maxsize, sys.maxsize, 0)])


def _within(later: Iterable[Copied], earlier: Iterator[Copied]) -> Iterator[Copied]:
    """Yield the stretches that two passes both copy."""
    first = last = first_shift = 0
    for low, high, shift in later:
        while low < high:
            if last - shift <= low:
                first, last, first_shift = next(earlier, (sys.maxsize, sys.maxsize, 0))
                continue
            start = first - shift if first - shift > low else low
            low = last - shift if last - shift < high else high
            if start < low:
                yield start, low, shift + first_shift


def copied_stretch_at(mapped: MappedText, place: int) -> Copied:
    """Return the copied stretch that holds this character, or an empty one inside an edit.

    It takes a search of each pass, so it is for places that are far apart.
    """
    low, high, shift = 0, len(mapped.text), 0
    for source, text in reversed(mapped._passes):
        after = bisect_right(text, place + shift)
        if after & 1:
            return place, place, 0
        if after < len(text):
            high = min(high, text[after] - shift)
        if after > 0:
            low = max(low, text[after - 1] - shift)
            shift += source[after - 1] - text[after - 1]
    return low, high, shift


def _clamp(start: int, end: int, length: int) -> Span:
    start = min(max(start, 0), length)
    return start, min(max(end, start), length)


def _translate(start: int, end: int, origin: Sequence[int], target: Sequence[int]) -> Span:
    """Take a span through one pass, in either direction. An edge inside an edit moves outwards."""
    first = bisect_right(origin, start)
    if first & 1:
        new_start = target[first - 1]
    else:
        shift = target[first - 1] - origin[first - 1] if first else 0
        new_start = start + shift
        if first == len(origin) or end <= origin[first]:  # The span touches no edit.
            return new_start, end + shift
    if start == end:
        return new_start, new_start
    last = bisect_left(origin, end, first)
    return new_start, target[last] if last & 1 else end + target[last - 1] - origin[last - 1]


def union(stretches: Iterable[Stretch], touching: bool = True) -> Iterator[Stretch]:
    """Join the stretches that overlap, and those that touch unless `touching` is false.

    They come in order. If they hold more than a span, a joined one takes the greater of each value.

    >>> list(union([(0, 2, ""), (1, 3, " "), (5, 6, "")]))
    [(0, 3, ' '), (5, 6, '')]
    """
    least_gap = 1 if touching else 0
    stretches = iter(stretches)
    if (last := next(stretches, None)) is None:
        return
    for stretch in stretches:
        if stretch[0] >= last[1] + least_gap:
            yield last
            last = stretch
        else:
            last = cast(Stretch, (last[0], *map(max, last[1:], stretch[1:])))
    yield last


def difference(spans: Iterable[Stretch], holes: Iterable[Span]) -> Iterator[Stretch]:
    """Yield the parts of `spans` outside `holes`. Each comes in order and without overlaps."""
    holes = iter(holes)
    hole = next(holes, None)
    for start, end, *rest in spans:
        while hole and hole[0] < end:
            if start < hole[0]:
                yield cast(Stretch, (start, hole[0], *rest))
            start = max(start, hole[1])
            if hole[1] > end:
                break
            hole = next(holes, None)
        if start < end:
            yield cast(Stretch, (start, end, *rest))
