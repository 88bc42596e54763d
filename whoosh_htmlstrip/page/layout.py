"""How a page lays out a text that was made from it: its blocks, and the seams inside words."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import chain

from ..offsets import MappedText, Span, union
from ..scan.elements import FOREIGN
from ..scan.tables import END, FORMS, START, kinds_of
from .matching import select
from .page import Page

_RAISED_OR_LINK = re.compile(f"[{kinds_of(['sup'], [START, END])}{kinds_of(['a'], [START])}]")


class Layout:
    """`mapped` leads from the page's source to a text, and `before` from a value to that source."""

    def __init__(self, page: Page, mapped: MappedText, before: MappedText) -> None:
        self.page, self.mapped, self.before = page, mapped, before
        self._tree, self._markup = page.tree, page.tree.markup

    def breaks(self) -> Sequence[int]:
        """Each place in the source where a paragraph, cell, heading or the like starts or ends."""
        return array("q", self._breaks_among(self._markup.find(self.page.rules.block_tag)))

    def block_at(self, place: int) -> Span:
        """The stretch of text between two breaks that holds this character."""
        markup, mapped = self._markup, self.mapped
        count, block_tags = len(markup.kinds), self.page.rules.block_tag.finditer
        split = bisect_right(markup.starts, mapped.source_span(place, place)[0])
        before = (count - tag.end() for tag in block_tags(self._kinds_backwards, count - split))
        after = map(re.Match.start, block_tags(markup.kinds, split))
        start, end = next(self._breaks_among(before), 0), next(self._breaks_among(after), None)
        end = len(mapped.text) if end is None else mapped.text_span(end, end)[0]
        return mapped.text_span(start, start)[0], max(end, place + 1)

    def seams(self, start: int, end: int) -> Sequence[int]:
        """Where in the text this source's inline tags stood with no white space on either side."""
        return self._seams_among(self._markup.find(self.page.rules.inline_tag, start, end))

    def footnote_seams(self, start: int, end: int) -> Sequence[int]:
        """Of those, the edges of raised text, and the start of a link that reads as a number."""
        source, ends, name = self._markup.source, self._markup.ends, self._markup.name
        return self._seams_among(
            tag
            for tag in self._markup.find(_RAISED_OR_LINK, start, end)
            if source[ends[tag] : ends[tag] + 1].isdigit() or name(tag) == "sup"
        )

    def spans_of(self, selector: str) -> Iterator[Span]:
        """The source that the matching elements cover, in order and without overlaps."""
        return union(map(self._tree.span, self._tree.outermost(select(self._tree, selector))))

    def _breaks_among(self, tags: Iterable[int]) -> Iterator[int]:
        markup, custom, enclosed = self._markup, self._custom_codes, self._enclosed
        if custom:
            tags = (tag for tag in tags if ord(markup.kinds[tag]) // FORMS not in custom)
        starts = map(markup.starts.__getitem__, tags)
        return (
            (start for start in starts if not bisect_right(enclosed, start) & 1)
            if enclosed
            else starts
        )

    def _seams_among(self, tags: Iterable[int]) -> Sequence[int]:
        starts, text, text_span = self._markup.starts, self.mapped.text, self.mapped.text_span
        seams, last = array("q"), 0
        for tag in tags:
            place, _ = text_span(starts[tag], starts[tag])
            if last < place < len(text) and not (
                text[place - 1].isspace() or text[place].isspace()
            ):
                seams.append(last := place)
        return seams

    @cached_property
    def _kinds_backwards(self) -> str:
        return self._markup.kinds[::-1]

    @cached_property
    def _custom_codes(self) -> set[int]:
        """Such as `x-icon` and Word's `o:p`, which stand in a line. XML's plain names don't."""
        return {self._markup.code(name) for name in self._markup.rare_names if _is_custom(name)}

    @cached_property
    def _enclosed(self) -> Sequence[int]:
        """The edges of icons, formulas, and dropped parts of a line, whose tags end no block."""
        tree, markup, dropped = self._tree, self._markup, self.page.removals.dropped
        if not (dropped or any(map(markup.opens, FOREIGN))):
            return ()
        is_block = self.page.rules.block_tag.match
        in_a_line = (
            element
            for element in tree.outermost(dropped)
            if tree.nested_end(element) == tree.span(element)[1]
            and (
                _is_custom(tree.name(element))
                or not is_block(chr(tree.columns.codes[element] * FORMS))
            )
        )
        elements = merge(in_a_line, tree.outermost(select(tree, "svg, math")))
        return array("q", chain.from_iterable(union(map(tree.span, elements))))


def _is_custom(name: str) -> bool:
    return "-" in name or ":" in name
