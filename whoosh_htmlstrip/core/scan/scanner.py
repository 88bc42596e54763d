"""Runs whichever scanner is in use, and gives its output a shape.

A scan yields the stripped text with its map, and the `Markup`: where each tag lies, and its *kind*,
one character that stands for its name and form. The kinds of a page make a string, so "the next
block's tag" is a regular expression over that string, not a loop in Python.
"""

import re
import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from ..lazy import lazy
from ..offsets import Cuts, MappedText, Span
from ..twins import array_code, twin_of
from . import pyscanner, syntax
from .elements import fold_case
from .tables import FLAG_BITS, FORMS, HTML, START, Scan, Tables


@dataclass
class Markup:
    """The markup is a page's tags and comments, in order. They are known by their index."""

    source: str
    kinds: str
    starts: "array[int]"
    ends: "array[int]"
    known_names: dict[str, int]
    rare_names: dict[str, int]
    """With `known_names`, the entry for each name, as in `Tables.tags`."""
    is_lenient: bool
    """Whether a rule of ours may have found other markup than a browser does."""

    @lazy
    def names(self) -> list[str]:
        """Return the elements' names, by code."""
        return [""] * HTML + [*self.known_names, *self.rare_names]

    def code(self, name: str) -> int:
        """Return the number that stands for an element's name, or 0 if no tag here can have it."""
        return (self.known_names.get(name) or self.rare_names.get(name, 0)) >> FLAG_BITS

    def span(self, index: int) -> Span:
        return self.starts[index], self.ends[index]

    def form(self, index: int) -> int:
        """Return START for `<p>`, END for `</p>`, or EMPTY for `<p/>`."""
        return ord(self.kinds[index]) % FORMS

    def name(self, index: int) -> str:
        """Return the element's name, or "" if this is not a tag."""
        return self.names[ord(self.kinds[index]) // FORMS]

    def find(self, kinds: re.Pattern[str], start: int = 0, end: int = sys.maxsize) -> Iterator[int]:
        """Return the markup of these kinds that starts in this part of the source."""
        first, after = bisect_left(self.starts, start), bisect_left(self.starts, end)
        return map(re.Match.start, kinds.finditer(self.kinds, first, after))

    def find_last(self, kinds: re.Pattern[str], end: int) -> int | None:
        """Return the last markup of these kinds that starts before this offset, if there is any."""
        count = len(self.kinds)
        found = kinds.search(self._kinds_backwards, count - bisect_left(self.starts, end))
        return count - found.end() if found else None

    @lazy
    def _kinds_backwards(self) -> str:
        return self.kinds[::-1]

    def opens(self, name: str, position: int = 0, form: int = START) -> int:
        """Return the index after this element's next start tag, or 0 if it has none."""
        code = self.code(name)
        return self.kinds.find(chr(code * FORMS + form), position) + 1 if code else 0

    def value_spans(self, index: int) -> dict[str, Span]:
        """Return where the value of each attribute lies. Of two with one name, the first counts."""
        spans: dict[str, Span] = {}
        for name, start, end in syntax.attributes(self.source, *self.span(index)):
            spans.setdefault(fold_case(name), (start, end))
        return spans


def scan(source: str, tables: Tables, strictly: bool = False) -> tuple[MappedText, Markup]:
    """Strip a page and list its markup.

    `strictly` reads broken markup as a browser does, even where that loses text.
    """
    out = Scan.empty(array_code(len(source)))
    if strictly:
        is_lenient = pyscanner.scan(source, tables, out, syntax.StrictSyntax)
    else:
        is_lenient = twin_of("scanner", pyscanner, len(source)).scan(source, tables, out)
    stripped = MappedText(source, "".join(out.text), (Cuts(out.source_cuts, out.text_cuts),))
    kinds = "".join(out.kinds)
    return stripped, Markup(
        source, kinds, out.starts, out.ends, tables.tags, out.more_tags, is_lenient
    )
