"""Runs whichever scanner is in use, and gives its output a shape.

A scan yields the stripped text with its map, and the `Markup`: where each tag lies, and its *kind*,
one character that stands for its name and form. The kinds of a page make a string, so "the next
block's tag" is a regular expression over that string, not a loop in Python.
"""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ..lazy import lazy
from ..offsets import Cuts, MappedText, Span
from ..twins import array_code, twin_of
from . import pyscanner, syntax
from .elements import fold_case
from .tables import FLAG_BITS, FORMS, HTML, START, Scan, Tables


class Markup:
    """A page's tags and comments, in order. They are known by their index."""

    def __init__(self, source: str, tables: Tables, scanned: Scan, is_lenient: bool) -> None:
        self.source = source
        self.kinds = "".join(scanned.kinds)
        self.starts = scanned.starts
        self.ends = scanned.ends
        self.is_lenient = is_lenient
        """Whether a rule of ours may have found other markup than a browser does."""
        self.rare_names = scanned.more_tags
        self._tags = tables.tags

    @lazy
    def names(self) -> list[str]:
        """The elements' names, by code."""
        return [""] * HTML + [*self._tags, *self.rare_names]

    def code(self, name: str) -> int:
        """The number that stands for an element's name, or 0 if no tag here can have it."""
        return (self._tags.get(name) or self.rare_names.get(name, 0)) >> FLAG_BITS

    def span(self, index: int) -> Span:
        return self.starts[index], self.ends[index]

    def form(self, index: int) -> int:
        """START for `<p>`, END for `</p>`, or EMPTY for `<p/>`."""
        return ord(self.kinds[index]) % FORMS

    def name(self, index: int) -> str:
        """The element's name, or "" if this is not a tag."""
        return self.names[ord(self.kinds[index]) // FORMS]

    def find(self, kinds: re.Pattern[str], start: int = 0, end: int = sys.maxsize) -> Iterator[int]:
        """The markup of these kinds that starts in this part of the source."""
        first, after = bisect_left(self.starts, start), bisect_left(self.starts, end)
        return map(re.Match.start, kinds.finditer(self.kinds, first, after))

    def find_backwards(self, kinds: re.Pattern[str], start: int, end: int) -> Iterator[int]:
        """The same as `find`, the last first."""
        count = len(self.kinds)
        first, after = bisect_left(self.starts, start), bisect_left(self.starts, end)
        for found in kinds.finditer(self._kinds_backwards, count - after, count - first):
            yield count - found.end()

    @lazy
    def _kinds_backwards(self) -> str:
        return self.kinds[::-1]

    def opens(self, name: str, position: int = 0, form: int = START) -> int:
        """The index after this element's next start tag, or 0 if it has none."""
        code = self.code(name)
        return self.kinds.find(chr(code * FORMS + form), position) + 1 if code else 0

    def value_spans(self, index: int) -> dict[str, Span]:
        """Where the value of each attribute lies. Of two with one name, the first counts."""
        spans: dict[str, Span] = {}
        for name, start, end in syntax.attributes(self.source, *self.span(index)):
            spans.setdefault(fold_case(name), (start, end))
        return spans

    def group_by_value(self, tags: Sequence[int], attribute: str) -> dict[str, list[int]]:
        """Each value of an attribute, as written, and the places in `tags` that have it."""
        scanner = twin_of("scanner", pyscanner, len(self.source))
        groups: dict[str, list[int]] = scanner.group_by_value(
            self.source, self.starts, self.ends, tags, attribute
        )
        return groups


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
    return stripped, Markup(source, tables, out, is_lenient)
