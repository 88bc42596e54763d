"""This module lays a page's text out in lines, so that code, tables and lists can still be read.

Stripping leaves one space for every block's tag. Here each run of such tags becomes the break that
a browser would show, and other white space is collapsed, except in code:

    <p>Fees<table><tr><td>Boat<td><td>5</table><pre>if x:\\n  y</pre>

is "Fees", a break, "Boat", two tabs, "5", a break, "if x:", a newline and "  y". Only white space
changes. We read no CSS, so a `span` that is styled as a block stays in its line.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

from ..offsets import TextBuilder
from ..scan.elements import PREFORMATTED, TABLE_SECTIONS, names
from ..scan.tables import END
from .layout import Layout
from .parsed import ParsedPage
from .spacing import collapsed

BLOCK_BREAK = "\f"
"""Stands between blocks. A plain newline is a break inside one: one `br`, or a line of code."""

_CELLS = names("td th")
_AROUND_CELLS = TABLE_SECTIONS | names("caption table tr")
_INSIDE_WORD = re.compile(r"(?<=\S)\S")
_NEWLINE = re.compile(r"\r\n?|\f")
_BLANK_LINES = re.compile(r"(?>[^\S\n]*+\n)*+")


class Lines:
    """Lays out ranges of one page's text."""

    def __init__(self, page: ParsedPage) -> None:
        self._page, self._markup = page, page.tree.markup
        self._layout = Layout(page, page, page)
        code = self._layout.spans_of(", ".join(sorted(PREFORMATTED)))
        self._code_edges = array("q", chain.from_iterable(page.text_span(*span) for span in code))

    def laid_out(self, start: int, end: int) -> str:
        """Return `page.text[start:end]` in lines, with no break at either end."""
        out, tags = TextBuilder(), list[int]()
        for tag, before, after in chain(self._breaks(start, end), [(-1, end, end)]):
            if start < before and (piece := self._piece(start, before)):
                out.write(self._gap(tags, is_first=not out.length) + piece)
                tags.clear()
            tags.append(tag)
            start = after
        return out.text()

    def _breaks(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Yield each tag that ends a line or a cell, and the span of the text that it left."""
        page, markup, text = self._page, self._markup, self._page.text
        for tag in markup.find(page.rules.line_tag, *page.source_span(start, end)):
            before, after = page.text_span(*markup.span(tag))
            if text[before:after] != " ":  # It is dropped or escaped, or has values in it.
                after = before
                if _INSIDE_WORD.match(text, before):
                    continue
            if self._layout.is_break(tag):
                yield tag, before, after

    def _piece(self, start: int, end: int) -> str:
        piece = self._page.text[start:end]
        if not bisect_right(self._code_edges, start) & 1:
            return collapsed(piece)
        return _BLANK_LINES.sub("", _NEWLINE.sub("\n", piece).rstrip(), count=1)

    def _gap(self, tags: list[int], is_first: bool) -> str:
        """Return the white space that the tags between two pieces of text come to."""
        cells, ends_row = 0, False
        for tag in tags:
            name = self._markup.name(tag)
            if name in _AROUND_CELLS:
                cells, ends_row = 0, True
            elif name in _CELLS and self._markup.form(tag) != END:
                cells += 1
        empty_cells = "\t" * (cells - 1)
        if is_first:
            return empty_cells
        if ends_row:
            return BLOCK_BREAK + empty_cells
        if cells:  # So `<td><p>a</p><td><p>b</p>` is one line.
            return "\t" * cells
        others = [name for name in map(self._markup.name, tags) if name not in _CELLS]
        return "\n" if others in ([], ["br"]) else BLOCK_BREAK
