"""A value's text as a reader sees it: in blocks and sections, with no runs of white space."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from ..offsets import Edit, MappedText, Span
from ..page.layout import Block, Layout
from ..page.outline import Outline
from .cutting import BETWEEN_BLOCKS

# E-mails pad their preview with these. One alone may be part of a word or an emoji.
_PADDING = "\u034f\u180e\u200b\u200c\u200d\u2800\u3164"
_BLANK = f"[\\s{_PADDING}]"
_VISIBLE = re.compile(f"[^\\s{_PADDING}]")
_UP_TO_LAST_VISIBLE = re.compile(f"(?s:.*)[^\\s{_PADDING}]")
_UNTIDY = re.compile(f"{_BLANK}(?:{_BLANK}++|(?<=[^\\S ]))")
_TITLE = -2
_SHORT_PIECE = 2000


class View:
    """Places are in `text`."""

    def __init__(
        self, text: str, layout: Layout | None = None, block_at: Callable[[int], Span] | None = None
    ) -> None:
        self.text, self.layout = text, layout
        self._find_block = layout.block_at if layout else block_at or (lambda _: (0, len(text)))
        self._last_block = Block(0, 0)

    def block_at(self, place: int) -> Block:
        if not self._last_block.start <= place < self._last_block.end:
            self._last_block = Block(*self._find_block(place))
        return self._last_block

    @cached_property
    def outline(self) -> Outline | None:
        return Outline(self.layout.page) if self.layout else None

    @cached_property
    def titles(self) -> Sequence[int]:
        """The edges of the document's title."""
        return self.layout.title_edges() if self.layout else ()

    def section_at(self, place: int) -> int:
        """A number that differs between neighbours in different sections. A heading's is from 0."""
        if not (self.layout and self.outline) or self.is_in_title(place):
            return _TITLE
        return self.outline.heading_at(self.layout.mapped.source_span(place, place + 1)[0])

    def is_in_title(self, place: int) -> bool:
        return bool(bisect_right(self.titles, place) & 1)

    def trimmed(self, start: int, end: int) -> Span | None:
        """Without the blanks at its ends, if anything is left."""
        first = _VISIBLE.search(self.text, start, end)
        last = first and _UP_TO_LAST_VISIBLE.match(self.text, first.start(), end)
        return (first.start(), last.end()) if first and last else None

    def next_visible(self, place: int) -> int:
        """-1 if there is none."""
        visible = _VISIBLE.search(self.text, place)
        return visible.start() if visible else -1

    def cuts_block(self, place: int) -> bool:
        """Whether one block has text on both sides of this place."""
        after = self.next_visible(place)
        return after >= 0 and self.next_visible(self.block_at(after).start) < place

    def width(self, start: int, end: int) -> int:
        """The length of this text once it is tidied."""
        piece = self.text[start:end]
        if len(piece) < _SHORT_PIECE and piece.isascii():  # Then it has no padding.
            return len(" ".join(f"x{piece}x".split())) - 2
        return len(piece) - sum(len(blank[0]) - 1 for blank in _UNTIDY.finditer(piece))

    def reach(self, origin: int, limit: int, room: int) -> int:
        """A place towards `limit` that is over `room` characters away once tidied, or `limit`."""
        step = room + room // 4 + 2
        while step < abs(limit - origin):
            place = origin + step if limit > origin else origin - step
            if self.width(*sorted((origin, place))) > room + 1:
                return place
            step *= 2
        return limit

    def tidy(self, start: int, end: int) -> MappedText:
        """`text[start:end]` alone, with a space for each blank and a dot between its blocks."""
        return MappedText.from_edits(self.text, self._tidying(start, end))

    def collapsed(self) -> MappedText:
        return MappedText.from_edits(self.text, self._collapsing(0, len(self.text)))

    def _tidying(self, start: int, end: int) -> Iterator[Edit]:
        done, between = 0, ""
        while first := _VISIBLE.search(self.text, start, end):
            start = min(self.block_at(first.start()).end, end)
            low, high = self.trimmed(first.start(), start) or first.span()
            yield done, low, between
            yield from self._collapsing(low, high)
            done, between = high, BETWEEN_BLOCKS
        yield done, len(self.text), ""

    def _collapsing(self, start: int, end: int) -> Iterator[Edit]:
        for blank in _UNTIDY.finditer(self.text, start, end):
            yield *blank.span(), " " if blank[0].strip(_PADDING) else ""
