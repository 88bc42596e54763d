"""A view is a value's text as a reader sees it: in blocks and sections, with white space collapsed.

Stripped text keeps the page's indentation, and doesn't say where a paragraph ends. Tidying all of
it would cost more than a snippet does, so a `View` answers questions about one place at a time, and
tidies only the ranges that may be shown.
"""

import re
from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence

from ..analysis.filtered import FilteredText
from ..lazy import lazy
from ..offsets import Edit, MappedText, Span
from ..page.layout import Block
from ..page.outline import Outline
from ..scan.elements import HEADINGS

BETWEEN_BLOCKS = " · "
HEADS_TEXT = HEADINGS | {"dt"}
"""The elements that name what follows them."""

# E-mails pad their preview with these. One alone may be part of a word or an emoji.
_PADDING = "\u034f\u180e\u200b\u200c\u200d\u2800\u3164"
_BLANK = f"[\\s{_PADDING}]"
_ANY_PADDING = re.compile(f"[{_PADDING}]")
_VISIBLE = re.compile(f"[^\\s{_PADDING}]")
_UP_TO_LAST_VISIBLE = re.compile(f"(?s:.*)[^\\s{_PADDING}]")
_UNTIDY = re.compile(f"{_BLANK}(?:{_BLANK}++|(?<=[^\\S ]))")
_TITLE = -2
"""The section number of the `<title>`. Text before any heading has NONE, which is -1."""
_MOST_BLOCKS_KEPT = 200
_LONGEST_TITLE = 400
"""No more of a title or a block is compared."""


class View:
    """A view has a stripped value and its layout, without which the value is one block.

    Offsets are in `text`.

    :param is_one_section: spares looking for headings, in a text known to have no second one.
    """

    def __init__(self, stripped: FilteredText, is_one_section: bool = False) -> None:
        shown = stripped.as_shown()
        self.mapped, self.text, self.layout = shown.mapped, shown.mapped.text, shown.layout
        self._is_one_section = is_one_section
        self.titles: Sequence[int] = self.layout.title_edges() if self.layout else ()
        """The start and end of the document's `<title>`. A broken page may have several."""
        self._known_blocks: list[Block] = []

    def block_at(self, offset: int) -> Block:
        """Return the block that holds this character. Some are kept, as most come up again."""
        known = self._known_blocks
        after = bisect_right(known, (offset + 1,))
        if after and offset < known[after - 1].end:
            return known[after - 1]
        block = self.layout.block_at(offset) if self.layout else Block(0, len(self.text))
        if len(known) == _MOST_BLOCKS_KEPT:
            known.clear()
        insort(known, block)
        return block

    def blocks(self, start: int, end: int) -> Iterator[Block]:
        """Yield the blocks that have visible text in this span."""
        while visible := _VISIBLE.search(self.text, start, end):
            yield (block := self.block_at(visible.start()))
            start = block.end

    @lazy
    def outline(self) -> Outline | None:
        return Outline(self.layout.page) if self.layout and not self._is_one_section else None

    def section_at(self, offset: int) -> int:
        """Return a number that tells this section from its neighbours. A heading's is from 0."""
        if not (self.layout and self.outline) or self.is_in_title(offset):
            return _TITLE
        return self.outline.heading_at(self.layout.mapped.source_span(offset, offset + 1)[0])

    def is_in_title(self, offset: int) -> bool:
        return bool(bisect_right(self.titles, offset) & 1)

    def repeats_title(self, block: Block) -> bool:
        """Tell whether the block says only what a list of results shows anyway.

        With `<title>Fees | Harbour</title>`, that is the title itself, any `h1`, `<h2>Fees</h2>`
        and `<div>Fees | Harbour</div>`.
        """
        if block.name in ("h1", "title"):
            return True
        if not self.titles or block.end - block.start > _LONGEST_TITLE:
            return False
        text, words = self.text[block.start : block.end], self._title_words
        if block.name in HEADINGS:
            return f" {' '.join(text.split())} " in f" {' '.join(words)} "
        # Most blocks lack even the title's first word, and need not be split.
        return bool(words) and words[0] in text and text.split() == words

    @lazy
    def _title_words(self) -> list[str]:
        start, end = self.titles[:2]
        return self.text[start : min(end, start + _LONGEST_TITLE)].split()

    def trimmed(self, start: int, end: int) -> Span | None:
        """Return the span without the blanks at its ends, or None if it is all blank."""
        first = _VISIBLE.search(self.text, start, end)
        last = first and _UP_TO_LAST_VISIBLE.match(self.text, first.start(), end)
        return (first.start(), last.end()) if first and last else None

    def next_visible(self, offset: int) -> int:
        """Return the first offset from here on that isn't blank, or -1."""
        visible = _VISIBLE.search(self.text, offset)
        return visible.start() if visible else -1

    def cuts_block(self, offset: int) -> bool:
        """Tell whether one block has text on both sides of this offset."""
        after = self.next_visible(offset)
        return after >= 0 and self.next_visible(self.block_at(after).start) < offset

    def width(self, start: int, end: int) -> int:
        """Return the length of this text once it is tidied."""
        piece = self.text[start:end]
        if piece.isascii() or not _ANY_PADDING.search(piece):  # Splitting is much quicker.
            return len(" ".join(f"x{piece}x".split())) - 2
        return len(_UNTIDY.sub(" ", piece))

    def fits(self, start: int, end: int, size: int) -> bool:
        """Tell whether this part of a block fits in `size` once it is trimmed and tidied."""
        return end - start <= size or self.width(*self.trimmed(start, end) or (0, 0)) <= size

    def reach(self, origin: int, limit: int, room: int) -> int:
        """Go towards `limit` until over `room` tidied characters away, and return that offset."""
        step = room + room // 4 + 2  # Enough for most text, so that one measuring does.
        while step < abs(limit - origin):
            offset = origin + step if limit > origin else origin - step
            if self.width(*sorted((origin, offset))) > room + 1:
                return offset
            step *= 2
        return limit

    def tidy(self, start: int, end: int) -> MappedText:
        """Return `text[start:end]`, with a space for each blank and a dot between its blocks."""
        return MappedText.from_edits(self.text, self._tidying(start, end))

    def collapsed(self) -> MappedText:
        """Return all of the text, with a space for each blank."""
        return MappedText.from_edits(self.text, self._collapsing(0, len(self.text)))

    def _tidying(self, start: int, end: int) -> Iterator[Edit]:
        done, between = 0, ""
        for block in self.blocks(start, end):
            low, high = self.trimmed(start, min(block.end, end)) or (start, start)
            yield done, low, between
            yield from self._collapsing(low, high)
            start, done, between = block.end, high, BETWEEN_BLOCKS
        yield done, len(self.text), ""

    def _collapsing(self, start: int, end: int) -> Iterator[Edit]:
        for blank in _UNTIDY.finditer(self.text, start, end):
            yield *blank.span(), " " if blank[0].strip(_PADDING) else ""
