"""This module finds where a page's blocks end, and where its inline tags stood inside words.

Stripping leaves a space for `<p>` and `<img>` alike, and nothing for `<b>`. Analysis and snippets
need more than that, so they ask here about one place at a time. In

    <p>Low <img> tide<p><a>Home</a><a>Map</a>

the second `<p>` is a *break*, which ends the *block* "Low tide"; the `img` is none. The place
between "Home" and "Map" is a *seam*: a tag stood there with no white space on either side, so the
text reads as one word, and may be two. In a page as a reader takes it, the second `br` of an empty
line is a break too, and a printed page number is none.

Each answer is a search of the page's list of tags. Elements are walked only if the page has an
icon, a formula or something dropped, whose tags must not count as breaks.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import chain, pairwise, starmap
from typing import NamedTuple

from ..lazy import lazy
from ..offsets import MappedText, Span, union
from ..scan.elements import FOREIGN
from ..scan.scanner import Markup
from ..scan.tables import COMMENT, END, FORMS, KNOWN_CODES, START, kinds_of
from .matching import select
from .outline import TITLES
from .parsed import ParsedPage

_RAISED_OR_LINK = re.compile(f"[{kinds_of(['sup'], [START, END])}{kinds_of(['a'], [START])}]")
_NO_BREAK = chr(COMMENT)
_BREAK = chr(KNOWN_CODES["p"] * FORMS + END)
_BR = re.compile(f"[{kinds_of(['br'])}]")


class Block(NamedTuple):
    """A block is the text between two breaks."""

    start: int
    end: int
    name: str = ""
    """The name of the element whose start tag opens the block, if one does."""


class Layout:
    """A layout has a page's blocks and seams, as places in a text that was made from the page.

    Char filters may run on either side of the stripping. `before` leads from the field's value to
    the page's source, and `mapped` from that source to the text after the last filter.
    """

    def __init__(self, page: ParsedPage, mapped: MappedText, before: MappedText) -> None:
        self.page, self.mapped, self.before = page, mapped, before
        self._tree, self._markup = page.tree, page.tree.markup
        self._block_tag = page.rules.block_tag

    def next_break(self, place: int) -> int:
        """Return the offset at which the block around this offset of the source ends."""
        starts = self._markup.starts
        tag = self._block_tag.search(self._breaks.kinds, bisect_right(starts, place))
        return starts[tag.start()] if tag else len(self._markup.source) + 1

    def has_break(self, start: int, end: int) -> bool:
        """Tell whether a block ends within this range of the source."""
        starts = self._markup.starts
        first, after = bisect_left(starts, start), bisect_left(starts, end)
        return bool(self._block_tag.search(self._breaks.kinds, first, after))

    def block_at(self, place: int) -> Block:
        """Return the block that holds this character of the text."""
        breaks, (in_source, _) = self._breaks, self.mapped.source_span(place, place)
        opening, name = 0, ""
        if (tag := breaks.find_last(self._block_tag, in_source + 1)) is not None:
            opening = breaks.starts[tag]
            name = breaks.name(tag) if breaks.form(tag) == START else ""
        start, end = self.mapped.text_span(opening, self.next_break(in_source))
        return Block(start, max(end, place + 1), name)

    def title_edges(self) -> Sequence[int]:
        """Return where in the text the document's title starts and ends."""
        spans = union(starmap(self.mapped.text_span, self.spans_of(TITLES)))
        return array("q", chain.from_iterable(spans))

    def seams(self, start: int, end: int) -> Sequence[int]:
        """Return the seams that this range of the source left, as places in the text."""
        return self._seams_among(self._markup.find(self.page.rules.inline_tag, start, end))

    def seams_between_siblings(self, start: int, end: int) -> Sequence[int]:
        """Return the seams where one element ends and the next starts: `<a>Home</a><a>Map</a>`."""
        markup = self._markup
        return self._seams_among(
            after
            for before, after in pairwise(markup.find(self.page.rules.inline_tag, start, end))
            if markup.ends[before] == markup.starts[after]
            and (markup.form(before), markup.form(after)) == (END, START)
        )

    def footnote_seams(self, start: int, end: int) -> Sequence[int]:
        """Return the seams at what may be a footnote: `tide<sup>a</sup>` and `tide<a>1</a>`."""
        source, ends, name = self._markup.source, self._markup.ends, self._markup.name
        return self._seams_among(
            tag
            for tag in self._markup.find(_RAISED_OR_LINK, start, end)
            if source[ends[tag] : ends[tag] + 1].isdigit() or name(tag) == "sup"
        )

    @lazy
    def has_footnotes(self) -> bool:
        """Return whether a footnote may be joined to a word.

        One in brackets, as `[1]` is, can't be.
        """
        text, seams = self.mapped.text, self.footnote_seams(0, len(self.page.source))
        return any(text[seam - 1] not in "[(" and text[seam] not in "])" for seam in seams)

    def spans_of(self, selector: str) -> Iterator[Span]:
        """Return the source that the matching elements cover, in order and without overlaps."""
        return union(self._tree.spans(select(self._tree, selector)))

    def is_break(self, block_tag: int) -> bool:
        """Tell whether a tag ends a block.

        A custom element's doesn't, and nor does one in an icon.
        """
        return self._breaks.kinds[block_tag] != _NO_BREAK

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

    @lazy
    def _breaks(self) -> Markup:
        """Return the markup, with a comment in place of each tag that `is_break` turns down."""
        markup, pieces, done = self._markup, [], 0
        kinds = markup.kinds
        if self.page.is_reading:
            kinds = _BR.sub(lambda br: _BREAK if self._is_empty_line(br.start()) else br[0], kinds)
        # Names such as `x-icon` and Word's `o:p` stand in a line.
        if codes := [markup.code(name) for name in markup.rare_names if _is_custom(name)]:
            custom = (code * FORMS + form for code in codes for form in range(FORMS))
            kinds = kinds.translate(dict.fromkeys(custom, _NO_BREAK))
        for start, end in union(merge(self._enclosed(), self.page.skipped)):
            first, after = bisect_left(markup.starts, start), bisect_left(markup.starts, end)
            pieces.append(kinds[done:first] + _NO_BREAK * (after - first))
            done = after
        return replace(markup, kinds="".join([*pieces, kinds[done:]]))

    def _is_empty_line(self, tag: int) -> bool:
        """Tell whether only white space and inline tags lie between this `br` and the last."""
        markup, page, end = self._markup, self.page, self._markup.starts[tag]
        earlier = markup.find_last(page.rules.parting_tag, end)
        if earlier is None or markup.name(earlier) != "br":
            return False
        return not page.has_text(markup.ends[earlier], end)

    def _enclosed(self) -> Iterable[Span]:
        """Return the spans of icons, formulas and dropped inline parts, whose tags end no block."""
        tree, dropped, is_block = self._tree, self.page.removals.dropped, self._block_tag.match
        in_a_line = (
            element
            for element in tree.outermost(dropped)
            if tree.nested_end(element) == tree.span(element)[1]
            and (
                _is_custom(tree.name(element))
                or not is_block(chr(tree.columns.codes[element] * FORMS))
            )
        )
        elements = merge(in_a_line, tree.outermost(tree.named(*FOREIGN)))
        return union(map(tree.span, elements))


def _is_custom(name: str) -> bool:
    return "-" in name or ":" in name
