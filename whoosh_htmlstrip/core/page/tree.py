"""A tree holds a page's elements, as a table with a row for each.

An object for each element would cost more than all the rest of stripping. So an element is a
number, its facts are in arrays, and a set of elements is one large integer. In document order, an
element's descendants are the numbers from its own up to its entry in `afters`.

The table is filled when first asked for, by the walk in `nesting.py`. Most stripping never asks.
"""

import re
from collections.abc import Iterable, Iterator

from ..lazy import lazy
from ..offsets import MappedText, Span
from ..scan import pyscanner
from ..scan.references import value_edits
from ..scan.scanner import Markup
from ..scan.tables import EMPTY
from ..twins import array_code, twin_of
from . import nesting
from .grammar import FLAT_ROWS, IMPLIED
from .nesting import NONE, Columns

ElementSet = int
"""A byte for each element, 1 for a member, read as one number. `&` and `|` run at C speed."""

_MEMBER = re.compile(b"\1")


class Tree:
    """Elements are known by their number in document order. The root is 0."""

    def __init__(self, markup: Markup) -> None:
        self.markup = markup
        self._values: dict[str, dict[str, list[int]]] = {}

    @lazy
    def columns(self) -> Columns:
        markup, size = self.markup, len(self.markup.source)
        columns = Columns.empty(array_code(size))
        walk = twin_of("nesting", nesting, size).walk
        walk(markup.source, markup.kinds, markup.starts, markup.ends, FLAT_ROWS, columns)
        return columns

    def __len__(self) -> int:
        return len(self.columns.codes)

    # One element.

    def name(self, element: int) -> str:
        return self.markup.names[self.columns.codes[element]]

    def span(self, element: int) -> Span:
        return self.columns.starts[element], self.columns.ends[element]

    def nested_end(self, element: int) -> int:
        """Return where the element leaves the tree.

        In `<b><p></b>`, its text goes on after that.
        """
        columns = self.columns
        end, after, starts = columns.ends[element], columns.afters[element], columns.starts
        return starts[after] if after < len(starts) and starts[after] < end else end

    def attributes(self, element: int) -> dict[str, str]:
        """Return the attributes, with names in lower case and references in values decoded."""
        tag, source = self.columns.start_tags[element], self.markup.source
        spans = {} if tag == NONE else self.markup.value_spans(tag)
        return {name: _decoded(source[start:end]) for name, (start, end) in spans.items()}

    def children(self, element: int) -> Iterator[int]:
        afters, child = self.columns.afters, element + 1
        while child < afters[element]:
            yield child
            child = afters[child]

    def next_sibling(self, element: int) -> int:
        parents, after = self.columns.parents, self.columns.afters[element]
        return after if after < len(parents) and parents[after] == parents[element] else NONE

    # Sets of elements.

    def set_of(self, elements: Iterable[int]) -> ElementSet:
        flags = bytearray(len(self))
        for element in elements:
            flags[element] = 1
        return from_flags(flags)

    def flags(self, elements: ElementSet) -> bytes:
        """Return the set as bytes, in which one element is quick to look up."""
        return elements.to_bytes(len(self), "little")

    def members(self, elements: ElementSet) -> Iterator[int]:
        return map(re.Match.start, _MEMBER.finditer(self.flags(elements) if elements else b""))

    def outermost(self, elements: ElementSet) -> Iterator[int]:
        """Yield the members that lie in no other member, in order."""
        flags, element = self.flags(elements) if elements else b"", 0
        while (element := flags.find(1, element)) >= 0:
            yield element
            element = self.columns.afters[element]

    def spans(self, elements: ElementSet) -> Iterator[Span]:
        """Return the source spans of the outermost members, in order."""
        return map(self.span, self.outermost(elements))

    @lazy
    def everything(self) -> ElementSet:
        return from_flags(b"\1" * len(self))

    def named(self, *names: str) -> ElementSet:
        """Return the elements with any of these names. If no tag has one, the page isn't walked."""
        markup = self.markup
        is_wanted = bytearray(max(len(markup.names), 256))
        for name in names:
            if name in IMPLIED or markup.opens(name) or markup.opens(name, form=EMPTY):
                is_wanted[markup.code(name)] = 1
        if 1 not in is_wanted:
            return 0
        if len(is_wanted) == 256:  # Nearly every page has so few names that a code fits a byte.
            return from_flags(self._code_bytes.translate(is_wanted))
        return from_flags(bytes(map(is_wanted.__getitem__, self.columns.codes)))

    @lazy
    def _code_bytes(self) -> bytes:
        """Return each element's code as one byte. The codecs narrow 32 bits to 8 at C speed."""
        return str(self.columns.codes, "utf-32").encode("latin-1")

    def values(self, attribute: str) -> dict[str, list[int]]:
        """Return each value of an attribute, with the elements that have it."""
        if attribute not in self._values:
            markup, tags = self.markup, self.columns.start_tags
            group_by_value = twin_of("scanner", pyscanner, len(markup.source)).group_by_value
            groups = group_by_value(markup.source, markup.starts, markup.ends, tags, attribute)
            encoded = [value for value in groups if "&" in value or not value.isascii()]
            for value, elements in [(value, groups.pop(value)) for value in encoded]:
                groups.setdefault(_decoded(value), []).extend(elements)
            self._values[attribute] = groups
        return self._values[attribute]


def from_flags(flags: bytes | bytearray) -> ElementSet:
    return int.from_bytes(flags, "little")


def _decoded(value: str) -> str:
    if value.isascii() and "&" not in value:
        return value
    return MappedText.from_edits(value, value_edits(value, 0, len(value))).text
