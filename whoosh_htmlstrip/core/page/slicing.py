"""This module makes a stretch of source stand alone as balanced HTML, without what is dropped.

A section starts and ends wherever its heading says, in the middle of any elements. With
`exclude="nav"`, the slice from the `h2` on of

    <div id=d>a<h2>B</h2><nav>no</nav><p>c</i></div>

is

    <div id=d><h2>B</h2> <p>c</p></div>

Most of that is copied. The `div` is opened again since its end tag lies in the slice, and the `p`
gets the end tag that it lacked. The `nav` and the stray `</i>` are *gaps*: source that is not
copied, but replaced with what it left in the text.

The slicer passes over the page once, with three cursors: the elements that are open, the next gap,
and the next element without an end tag. Between those, it copies the source in long stretches.
"""

import html
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from heapq import merge
from itertools import compress, starmap, takewhile
from operator import eq

from ..offsets import Edit, TextBuilder, difference
from ..scan.elements import FOREIGN, HEADINGS, TABLE_SECTIONS, VOID, names
from ..scan.references import LONGEST_REFERENCE
from ..scan.tables import COMMENT, EMPTY, FORMS, STRAY
from .nesting import HEAD_ELEMENT, NONE, ROOT
from .parsed import ParsedPage
from .tree import ElementSet

Origins = tuple[tuple[int, int], ...]
"""For each copied stretch that has text, where it starts in the slice and in the source."""

_CONTEXT = TABLE_SECTIONS | FOREIGN | names("dl ol pre table tr ul")
"""Without these around it, a slice would be read or shown in another way: `<td>` needs a table."""
_MOST_CONTEXT = 4
"""Enough for `table`, `tbody`, `tr` and one more. With no limit, slices would be quadratic."""
_UNFINISHED = re.compile(r"(?:</?|&#?\w*)\Z")


class Slicer:
    """Makes the slices of one page. Ask for them in order."""

    def __init__(self, page: ParsedPage, also_dropped: ElementSet) -> None:
        self._page, self._tree, self._markup = page, page.tree, page.tree.markup
        self._columns = page.tree.columns
        self._is_written = self._written_elements()
        self._offset = 0
        self._open: list[int] = []
        """The written elements around the offset, outermost first."""
        self._gaps = self._all_gaps(also_dropped)
        self._gap = next(self._gaps, None)
        self._unclosed = self._missing_end_tags()
        self._next_unclosed = next(self._unclosed, None)

    def html(self, start: int, end: int) -> tuple[str, Origins]:
        """Return the slice for this range of the source, and its origins."""
        if self._offset < start:
            self._advance(start)
        depth = len(self._open)
        body, origins, reopened = TextBuilder(), array(self._columns.starts.typecode), []
        while self._offset < end:
            ended = self._write_next(end, body, origins)
            reopened += [element for element in ended if self._columns.starts[element] < start]

        # What is open all through the slice is left out, unless the slice needs it as context.
        depth -= len(reopened)
        around = map(self._tree.name, reversed(self._open[max(depth - _MOST_CONTEXT, 0) : depth]))
        context = [f"<{name}>" for name in takewhile(_CONTEXT.__contains__, around)]
        opening = "".join(context[::-1]) + self._start_tags(reopened[::-1])
        closing = self._end_tags(self._open[depth - len(context) :][::-1])
        untrimmed = (opening + body.text() + closing).rstrip()
        whole = untrimmed.lstrip()
        shift = len(opening) + len(whole) - len(untrimmed)
        # A stretch whose first white space was trimmed off starts that much later in the source.
        return whole, tuple(
            (max(in_body + shift, 0), in_source - min(in_body + shift, 0))
            for in_body, in_source in zip(origins[::2], origins[1::2], strict=True)
        )

    def _write_next(self, end: int, out: TextBuilder, origins: "array[int]") -> list[int]:
        """Write the next gap, or else the source up to it. Return the elements that end there."""
        while self._gap and self._gap[1] <= self._offset:
            self._gap = next(self._gaps, None)
        gap_start, gap_end, filler = self._gap or (end, end, "")
        if self._offset < gap_start:
            self._copy(min(gap_start, end), out, origins)
            return self._advance(min(gap_start, end))[0]
        ended, begun = self._advance(min(gap_end, end))
        # The gap took only one of the two tags of these elements.
        out.write(self._end_tags(ended) + filler + self._start_tags(begun))
        return ended

    def _advance(self, offset: int) -> tuple[list[int], list[int]]:
        """Move on, and return the elements that this leaves and those that it enters."""
        nested_end, starts, ended, begun = self._tree.nested_end, self._columns.starts, [], []
        while self._open and nested_end(self._open[-1]) <= offset:
            ended.append(self._open.pop())
        # Whatever is open now is the last element to start, or one of its ancestors.
        element = bisect_left(starts, offset) - 1
        while element != NONE and starts[element] >= self._offset:
            if self._is_written[element] and nested_end(element) > offset:
                begun.append(element)
            element = self._columns.parents[element]
        begun.reverse()
        self._open += begun
        self._offset = offset
        return ended, begun

    def _copy(self, end: int, out: TextBuilder, origins: "array[int]") -> None:
        """Write the source from here to `end`, with the end tags that it leaves out."""
        start = self._offset
        while self._next_unclosed and self._next_unclosed[0] <= end:
            offset, element = self._next_unclosed
            if offset > self._offset:
                self._copy_stretch(start, offset, out, origins)
                out.write(self._end_tags([element]))
                start = max(start, offset)
            self._next_unclosed = next(self._unclosed, None)
        self._copy_stretch(start, end, out, origins)

    def _copy_stretch(self, start: int, end: int, out: TextBuilder, origins: "array[int]") -> None:
        if start >= end:
            return
        page, source = self._page, self._page.source
        # A stretch that ends in a letter nearly always has text, and a spare origin does no harm.
        if source[end - 1].isalnum() or page.has_text(start, end):
            origins.extend((out.length, start))
        out.write(source[start:end])
        # What comes next must not change how a last "<" or reference is read: `&am<nav></nav>p;`.
        if _UNFINISHED.search(source, max(start, end - LONGEST_REFERENCE), end):
            out.write("<!---->" if end < len(source) else " ")

    def _start_tags(self, elements: list[int]) -> str:
        source, span, tags = self._page.source, self._markup.span, self._columns.start_tags
        return "".join([source[slice(*span(tags[element]))] for element in elements])

    def _end_tags(self, elements: list[int]) -> str:
        """Return the end tags of these elements. An escaped tag is text, so none is added."""
        escaped, names = self._page.rules.options.escaped_tags, map(self._tree.name, elements)
        return "".join([f"</{name}>" for name in names if name not in escaped])

    # What needs repair. All of a page's elements pass through these, so they do little for each.

    def _written_elements(self) -> bytearray:
        """Flag each element but `html`, `head`, `body`, and those that are implied or reopened."""
        columns, tag_starts = self._columns, self._markup.starts[:]
        tag_starts.append(NONE)  # Where the tag NONE starts.
        is_written = bytearray(
            map(eq, map(tag_starts.__getitem__, columns.start_tags), columns.starts)
        )
        for element in ROOT, *self._tree.children(ROOT):
            is_written[element] = False
        return is_written

    def _missing_end_tags(self) -> Iterator[tuple[int, int]]:
        """Yield the offset and the element of each end tag that is missing, in order."""
        tree, columns = self._tree, self._columns
        pending: list[int] = []
        for element, end_tag in enumerate(columns.end_tags):
            if end_tag == NONE and self._is_written[element] and tree.name(element) not in VOID:
                while pending and columns.afters[pending[-1]] <= element:
                    yield tree.nested_end(pending[-1]), pending.pop()
                if self._markup.form(columns.start_tags[element]) != EMPTY:
                    pending.append(element)
        for element in reversed(pending):
            yield tree.nested_end(element), element

    def _all_gaps(self, dropped: ElementSet) -> Iterator[Edit]:
        """Return the gaps in order. Of two that start together, the longer hides the other."""
        page, tree = self._page, self._tree
        in_head = difference([tree.span(HEAD_ELEMENT)], tree.spans(dropped))
        if not any(starmap(page.has_text, in_head)):
            dropped |= tree.set_of([HEAD_ELEMENT])
        edits = page.removals.edits(page.removals.excluded | dropped)
        cuts = (edit for edit in edits if edit[0] < edit[1])
        return merge(cuts, self._odd_tags(), key=lambda gap: (gap[0], -gap[1]))

    def _odd_tags(self) -> Iterator[Edit]:
        """Yield the markup that can't be copied as it is, with what takes its place."""
        markup, page, is_owned = self._markup, self._page, self._tags_of_written_elements()
        for tag, kind in enumerate(map(ord, markup.kinds)):
            if is_owned[tag] and kind % FORMS != EMPTY:
                continue
            (start, end), name = markup.span(tag), markup.name(tag)
            if name in page.rules.options.escaped_tags:
                continue
            if is_owned[tag]:
                if name not in VOID:  # HTML has no <div/>.
                    yield start, end, f"{page.source[start : end - 1].removesuffix('/')}></{name}>"
            elif kind == STRAY:
                yield start, end, "&lt;"
            elif kind == COMMENT:  # It has text if it is CDATA that is kept.
                yield start, end, html.escape(page.text_of(start, end), quote=False)
            else:
                yield start, end, "" if name in page.rules.inline else " "

    def _tags_of_written_elements(self) -> bytearray:
        """Flag the tags that start or end a written element. The last flag is for the tag NONE."""
        tree, markup, columns = self._tree, self._markup, self._columns
        is_owned = bytearray(len(markup.kinds) + 1)
        for tags in columns.start_tags, columns.end_tags:
            for tag in compress(tags, self._is_written):
                is_owned[tag] = True
        for element in tree.members(tree.named(*HEADINGS)):
            end_tag = columns.end_tags[element]
            if markup.name(end_tag) != tree.name(element):  # <h2>a</h1>
                is_owned[end_tag] = False
        return is_owned
