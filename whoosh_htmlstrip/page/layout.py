"""How a page lays out a text that was made from it: its blocks, and the seams inside words."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import chain, pairwise
from typing import NamedTuple

from ..offsets import MappedText, Span, union
from ..scan.elements import FOREIGN
from ..scan.tables import END, FORMS, START, kinds_of
from .matching import select
from .outline import TITLES
from .page import Page

_RAISED_OR_LINK = re.compile(f"[{kinds_of(['sup'], [START, END])}{kinds_of(['a'], [START])}]")


class Block(NamedTuple):
    """The text between two breaks."""

    start: int
    end: int
    name: str = ""
    """That of the element whose start tag opens it, if one does."""


class Layout:
    """`mapped` leads from the page's source to a text, and `before` from a value to that source."""

    def __init__(self, page: Page, mapped: MappedText, before: MappedText) -> None:
        self.page, self.mapped, self.before = page, mapped, before
        self._tree, self._markup = page.tree, page.tree.markup

    def next_break(self, place: int) -> int:
        """Where in the source the paragraph, cell, heading or the like around this place ends."""
        markup, next_tag = self._markup, self.page.rules.block_tag.search
        tag = next_tag(markup.kinds, bisect_right(markup.starts, place))
        while tag and not self._is_break(tag.start()):
            tag = next_tag(markup.kinds, tag.end())
        return markup.starts[tag.start()] if tag else len(markup.source) + 1

    def block_at(self, place: int) -> Block:
        """The block that holds this character of the text."""
        markup, next_tag = self._markup, self.page.rules.block_tag.search
        count, (in_source, _) = len(markup.kinds), self.mapped.source_span(place, place)
        tag = next_tag(self._kinds_backwards, count - bisect_right(markup.starts, in_source))
        while tag and not self._is_break(count - tag.end()):
            tag = next_tag(self._kinds_backwards, tag.end())
        start = markup.starts[count - tag.end()] if tag else 0
        start, end = self.mapped.text_span(start, self.next_break(in_source))
        code, form = divmod(ord(tag[0]), FORMS) if tag else (0, START)
        return Block(start, max(end, place + 1), markup.names[code] if form == START else "")

    def title_edges(self) -> Sequence[int]:
        """Where in the text the document's title starts and ends."""
        if not self._markup.opens("title"):
            return ()
        spans = union(self.mapped.text_span(*span) for span in self.spans_of(TITLES))
        return array("q", chain.from_iterable(spans))

    def seams(self, start: int, end: int) -> Sequence[int]:
        """Where in the text this source's inline tags stood with no white space on either side."""
        return self._seams_among(self._markup.find(self.page.rules.inline_tag, start, end))

    def seams_between_siblings(self, start: int, end: int) -> Sequence[int]:
        """Of those, where one element ends and the next starts, as a menu's items do."""
        markup = self._markup
        return self._seams_among(
            after
            for before, after in pairwise(markup.find(self.page.rules.inline_tag, start, end))
            if markup.ends[before] == markup.starts[after]
            and (markup.form(before), markup.form(after)) == (END, START)
        )

    def footnote_seams(self, start: int, end: int) -> Sequence[int]:
        """Of those, the edges of raised text, and the start of a link that reads as a number."""
        source, ends, name = self._markup.source, self._markup.ends, self._markup.name
        return self._seams_among(
            tag
            for tag in self._markup.find(_RAISED_OR_LINK, start, end)
            if source[ends[tag] : ends[tag] + 1].isdigit() or name(tag) == "sup"
        )

    @cached_property
    def has_footnotes(self) -> bool:
        """Whether any of those may lie inside a word. `[1]` hides none."""
        text, seams = self.mapped.text, self.footnote_seams(0, len(self.page.source))
        return any(text[seam - 1] not in "[(" and text[seam] not in "])" for seam in seams)

    def spans_of(self, selector: str) -> Iterator[Span]:
        """The source that the matching elements cover, in order and without overlaps."""
        return union(map(self._tree.span, self._tree.outermost(select(self._tree, selector))))

    def _is_break(self, block_tag: int) -> bool:
        if ord(self._markup.kinds[block_tag]) // FORMS in self._custom_codes:
            return False
        return not bisect_right(self._enclosed, self._markup.starts[block_tag]) & 1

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
