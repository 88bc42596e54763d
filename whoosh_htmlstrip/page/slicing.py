"""Stretches of a page's source as HTML that stands alone: balanced, without what is dropped."""

from __future__ import annotations

import html
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from heapq import merge
from itertools import chain, takewhile
from typing import TYPE_CHECKING

from ..offsets import Edit, TextBuilder, difference
from ..scan.elements import FOREIGN, TABLE_SECTIONS, VOID, names
from ..scan.references import LONGEST_REFERENCE
from ..scan.tables import COMMENT, EMPTY, FORMS, STRAY
from ..twins import array_code
from .nesting import HEAD_ELEMENT, NONE
from .outline import VISIBLE
from .tree import ElementSet

if TYPE_CHECKING:
    from .page import Page

_CONTEXT = TABLE_SECTIONS | FOREIGN | names("dl ol pre table tr ul")
"""Without these, the content of a slice would be read or shown in another way."""
_MOST_CONTEXT = 4
_PLAIN, _SELF_CLOSED = 1, 2
_UNFINISHED = re.compile(r"(?:</?|&#?\w*)\Z")


class Slicer:
    """Copies the source between the few places that need repair. Ask for slices in order."""

    def __init__(self, page: Page, also_dropped: ElementSet) -> None:
        self._page, self._tree, self._markup = page, page.tree, page.tree.markup
        tree, columns, tag_starts = page.tree, page.tree.columns, page.tree.markup.starts
        self._is_written = bytes(
            parent > 0 and tag != NONE and tag_starts[tag] == start
            for parent, tag, start in zip(
                columns.parents, columns.start_tags, columns.starts, strict=True
            )
        )
        """False for `html`, `head` and `body`, and for what is implied or reopened."""
        if not VISIBLE.search(self._text_of_head_without(also_dropped)):
            also_dropped |= tree.set_of([HEAD_ELEMENT])
        edits = page.removals.edits(page.removals.excluded | also_dropped)
        dropped = (edit for edit in edits if edit[0] < edit[1])
        self._gaps = merge(dropped, self._odd_tags(), key=lambda gap: (gap[0], -gap[1]))
        self._gap = next(self._gaps, None)
        self._unclosed = self._without_end_tags()
        self._next_unclosed = next(self._unclosed, NONE)
        self._open: list[int] = []
        self._begun = self._place = 0

    def html(self, start: int, end: int) -> tuple[str, tuple[tuple[int, int], ...]]:
        """The slice, and where each copied stretch with text starts in it and in the source."""
        self._advance(start)
        around, body, origins = (
            len(self._open),
            TextBuilder(),
            array(array_code(len(self._page.source))),
        )
        reopened: list[int] = []
        while self._place < end:
            while self._gap and self._gap[1] <= self._place:
                self._gap = next(self._gaps, None)
            gap_start, gap_end, filler = self._gap or (end, end, "")
            if self._place < gap_start:
                origins.extend(self._copy(min(gap_start, end), body))
                ended, _ = self._advance(min(gap_start, end))
            else:
                ended, begun = self._advance(min(gap_end, end))
                body.write(self._end_tags(ended) + filler + self._start_tags(begun))
            reopened += (element for element in ended if self._tree.columns.starts[element] < start)

        around -= len(reopened)
        parents = self._open[max(around - _MOST_CONTEXT, 0) : around][::-1]
        context = list(takewhile(lambda element: self._tree.name(element) in _CONTEXT, parents))
        opening = "".join(f"<{self._tree.name(element)}>" for element in context[::-1])
        opening += self._start_tags(reopened[::-1])
        body.write(self._end_tags([*self._open[around:][::-1], *context]))
        whole = (opening + body.text()).rstrip()
        length, whole = len(whole), whole.lstrip()
        shift = len(opening) - (length - len(whole))
        pairs = zip(*[iter(origins)] * 2, strict=True)
        return whole, tuple((max(at + shift, 0), place - min(at + shift, 0)) for at, place in pairs)

    def _advance(self, place: int) -> tuple[list[int], list[int]]:
        """Move on, and give the elements that this leaves and those that it enters."""
        tree, columns, ended, begun = self._tree, self._tree.columns, [], []
        while self._open and tree.nested_end(self._open[-1]) <= place:
            ended.append(self._open.pop())
        first_new, self._begun = self._begun, bisect_left(columns.starts, place)
        element = self._begun - 1
        while element >= first_new:
            if tree.nested_end(element) > place and self._is_written[element]:
                begun.append(element)
            element = columns.parents[element]
        begun.reverse()
        self._open += begun
        self._place = place
        return ended, begun

    def _copy(self, end: int, out: TextBuilder) -> Iterator[int]:
        """Write the source from here to `end`, with the end tags that it leaves out."""
        source, start = self._page.source, self._place
        for place, end_tag in chain(self._missing_end_tags(end), [(end, "")]):
            if start < place:
                if VISIBLE.search(self._page.text, *self._page.text_span(start, place)):
                    yield from (out.length, start)
                out.write(source[start:place])
                # What comes next must not change how a last "<" or reference is read.
                if _UNFINISHED.search(source, max(start, place - LONGEST_REFERENCE), place):
                    out.write("<!---->" if place < len(source) else " ")
                start = place
            out.write(end_tag)

    def _missing_end_tags(self, end: int) -> Iterator[tuple[int, str]]:
        while (element := self._next_unclosed) != NONE and self._tree.nested_end(element) <= end:
            if (place := self._tree.nested_end(element)) > self._place:
                yield place, self._end_tags([element])
            self._next_unclosed = next(self._unclosed, NONE)

    def _start_tags(self, elements: list[int]) -> str:
        spans = (self._markup.span(self._tree.columns.start_tags[element]) for element in elements)
        return "".join(self._page.source[start:end] for start, end in spans)

    def _end_tags(self, elements: list[int]) -> str:
        escaped = self._page.rules.options.escaped_tags
        return "".join(
            f"</{name}>" for name in map(self._tree.name, elements) if name not in escaped
        )

    def _without_end_tags(self) -> Iterator[int]:
        """In the order in which they end."""
        columns = self._tree.columns
        pending: list[int] = []
        for element, end_tag in enumerate(columns.end_tags):
            if (
                end_tag == NONE
                and self._is_written[element]
                and self._tree.name(element) not in VOID
            ):
                while pending and columns.afters[pending[-1]] <= element:
                    yield pending.pop()
                if self._markup.form(columns.start_tags[element]) != EMPTY:
                    pending.append(element)
        yield from reversed(pending)

    def _odd_tags(self) -> Iterator[Edit]:
        """Markup that can't be copied as it is, with what takes its place."""
        markup, columns, page = self._markup, self._tree.columns, self._page
        roles = bytearray(len(markup.kinds))
        for element, (start_tag, end_tag) in enumerate(
            zip(columns.start_tags, columns.end_tags, strict=True)
        ):
            if self._is_written[element]:
                code, form = divmod(ord(markup.kinds[start_tag]), FORMS)
                roles[start_tag] = (
                    _SELF_CLOSED if form == EMPTY and markup.names[code] not in VOID else _PLAIN
                )
                if (
                    end_tag != NONE and ord(markup.kinds[end_tag]) // FORMS == code
                ):  # </h1> ends an h2 too.
                    roles[end_tag] = _PLAIN
        for odd in re.finditer(b"[^%c]" % _PLAIN, roles):
            tag = odd.start()
            (start, end), kind, name = markup.span(tag), ord(markup.kinds[tag]), markup.name(tag)
            if name in page.rules.options.escaped_tags:
                continue
            if roles[tag] == _SELF_CLOSED:  # HTML has no <div/>.
                yield start, end, f"{page.source[start : end - 1].removesuffix('/')}></{name}>"
            elif kind == STRAY:
                yield start, end, "&lt;"
            elif kind == COMMENT:
                yield start, end, html.escape(page.text[slice(*page.text_span(start, end))], False)
            else:
                yield start, end, "" if name in page.rules.inline else " "

    def _text_of_head_without(self, dropped: ElementSet) -> str:
        page, tree = self._page, self._tree
        kept = difference([tree.span(HEAD_ELEMENT)], map(tree.span, tree.outermost(dropped)))
        return "".join(page.text[slice(*page.text_span(*span))] for span in kept)
