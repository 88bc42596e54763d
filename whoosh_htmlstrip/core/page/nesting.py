"""The walk is one pass over a page's tags that finds its elements, as HTML5's tree builder would.

Text never moves, so each element is one span of the source. docs/page.md lists where that differs
from a browser. `_cnesting.c` is the twin of this file, and must give the same output.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ..scan.syntax import SPACE
from ..scan.tables import BODY, EMPTY, END, FORMS, HEAD, HTML, STRAY
from . import grammar as g

NONE = -1
ROOT, HEAD_ELEMENT = 0, 1  # Every page starts with these two elements.
_VISIBLE = re.compile(f"[^{SPACE}\ufeff]")

# These bound the work that misnested formatting can cause.
_MOST_OF_ONE_NAME = 3
"""Unclosed formatting elements that are reopened. HTML5 has the same limit for identical ones."""
_MOST_LIFTED = 32
"""Open elements that `</b>` reaches through when a block is among them."""
_SPARE_COPYING = 4096
"""Reopened tags may add up to the page's size and this much more, so a small page has no limit."""


class Columns(NamedTuple):
    """The columns describe the elements, numbered in document order."""

    codes: "array[int]"
    parents: "array[int]"
    afters: "array[int]"
    """The first element that is not a descendant."""
    starts: "array[int]"
    ends: "array[int]"
    start_tags: "array[int]"
    """Which tag holds the attributes. An implied element has none; a reopened one shares it."""
    end_tags: "array[int]"

    @classmethod
    def empty(cls, code: str = "i") -> "Columns":
        return cls(array("i"), *(array(code) for _ in cls._fields[1:]))


def walk(
    source: str,
    kinds: str,
    starts: Sequence[int],
    ends: Sequence[int],
    _flat_rows: Sequence[int],
    out: Columns,
) -> None:
    """Fill `out` from a page's tags. Only the C twin needs the grammar handed to it."""
    _Walk(source, starts, ends, out).run(kinds)


def _row(code: int) -> g.Row:
    return g.ROWS[code if code < len(g.ROWS) else 0]


class _Walk:
    """A walk keeps HTML5's stack of open elements and its formatting list, and searches neither."""

    def __init__(
        self, source: str, starts: Sequence[int], ends: Sequence[int], out: Columns
    ) -> None:
        self.source, self.tag_starts, self.tag_ends, self.out = source, starts, ends, out
        self.groups = array("i")
        self.open: defaultdict[int, array[int]] = defaultdict(lambda: array("q", [NONE]))
        """The open elements of each target, outermost first."""
        self.stack = self.open[g.ANY]
        self.formatting: list[int] = []
        """Formatting elements whose end tags haven't come, whether or not they are still open."""
        self.body = self.form = self.ended_form = NONE
        self.may_copy = len(source) + _SPARE_COPYING
        self.at = 0  # Where the tag or text at hand starts.
        self.last_tag_end = 0

    def run(self, kinds: str) -> None:
        self.add(HTML, NONE, _row(HTML).groups)
        self.add(HEAD, NONE, _row(HEAD).groups)
        position = 0
        for tag, kind in enumerate(map(ord, kinds)):
            if kind == STRAY:
                continue
            self.text(position, self.tag_starts[tag])
            self.at, position = self.tag_starts[tag], self.tag_ends[tag]
            code, form = divmod(kind, FORMS)
            if code:
                if form == END:
                    self.end_tag(code, tag)
                else:
                    self.start_tag(code, tag, form)
                self.last_tag_end = position
        self.text(position, len(self.source))
        self.at = len(self.source)
        if self.body == NONE:
            self.open_body()
        self.close_inside(NONE)

    # What the page holds.

    def text(self, start: int, end: int) -> None:
        if self.stack[-1] == HEAD_ELEMENT:
            if visible := _VISIBLE.search(self.source, start, end):
                self.at = visible.start()
                self.open_body()
        elif start < end:
            self.at = start
            self.reopen_formatting()

    def start_tag(self, code: int, tag: int, form: int) -> None:
        row = _row(code)
        if not self.is_in(self.stack[-1], g.HOLDS_HTML):
            if not row.traits & g.LEAVES_FOREIGN:
                return self.insert(code, tag, row.foreign_groups, form == EMPTY)
            self.close_inside(self.open[g.HOLDS_HTML][-1])
        is_in_head = self.body == NONE and self.open[g.SCOPE][-1] == ROOT
        if is_in_head and not row.traits & g.IN_HEAD and code not in (HTML, HEAD):
            self.open_body()
        if row.traits & g.FORM and self.form != NONE:
            return None
        ended_one = self.close_before(row.first_target, row.first_shield)
        self.close_before(row.second_target, row.second_shield)
        if code in (HTML, BODY) or (code == HEAD and self.body == NONE):
            return self.give_tag({HTML: ROOT, HEAD: HEAD_ELEMENT, BODY: self.body}[code], tag)
        if row.traits & g.SELECT and ended_one:
            return None

        groups = row.foreign_groups if row.traits & g.FOREIGN else row.groups
        if row.container and self.reachable(g.TABLE, g.TABLE_SCOPE) != NONE:
            self.close_inside(self.open[row.container][-1])
            self.imply(row.implied_parent)
        elif row.container:
            groups &= g.NOT_IN_A_TABLE
        if row.traits & g.ENDS_OWN_KIND:
            self.end_formatting(code, NONE)
        if row.traits & g.REOPENS:
            self.reopen_formatting()

        is_empty = form == EMPTY or bool(row.traits & g.VOID)
        if row.traits & g.FORM and not is_empty:
            self.form = len(self.groups)
            is_empty = self.is_in(self.stack[-1], g.CELL_PARENT)
        if row.traits & g.FORMATTING and not is_empty:
            self.remember_formatting(code)
        return self.insert(code, tag, groups, is_empty)

    def end_tag(self, code: int, tag: int) -> None:
        row, own_name = _row(code), g.GROUPS + code
        if self.open[own_name][-1] > self.open[g.IN_HTML][-1]:
            return self.close(self.open[own_name][-1], tag)
        # What follows these tags still goes into their elements.
        if code in (HTML, BODY) or (code == HEAD and self.body == NONE):
            return None
        if row.traits & g.FORMATTING and self.end_formatting(code, tag):
            return None
        element = self.reachable(row.end_target or own_name, row.end_shield)
        if row.traits & g.FORM:
            self.end_form(element, tag)
        elif element != NONE:
            self.close(element, tag)
        elif row.traits & g.IMPLIED_BY_END_TAG and (self.body != NONE or row.traits & g.VOID):
            self.start_tag(code, NONE, EMPTY)
        return None

    # Elements with rules of their own.

    def open_body(self) -> None:
        last_tag_end = max(self.last_tag_end, self.out.starts[HEAD_ELEMENT])
        end = last_tag_end if self.stack[-1] == HEAD_ELEMENT else self.at
        self.close_inside(HEAD_ELEMENT)
        self.finish(self.unlink(), end)
        self.body = self.add(BODY, NONE, _row(BODY).groups)

    def give_tag(self, element: int, tag: int) -> None:
        """Give its start tag to `html`, `head` or `body`, which exist with or without one."""
        out = self.out
        if element != NONE and out.start_tags[element] == NONE:
            out.start_tags[element] = tag
            if not self.last_tag_end and self.body == NONE:
                out.starts[ROOT] = self.at
            if len(self.groups) == HEAD_ELEMENT + 1:
                out.starts[HEAD_ELEMENT] = self.at

    def imply(self, code: int) -> None:
        """Supply the `tr`, `tbody` or `colgroup` that was left out."""
        row = _row(code)
        if code and self.is_in(self.stack[-1], row.container):
            self.imply(row.implied_parent)
            self.add(code, NONE, row.groups)

    def end_form(self, element: int, tag: int) -> None:
        """A form's end tag ends only paragraphs and items. The form outlasts the rest."""
        if element != NONE and element == self.form:
            while _row(self.out.codes[self.stack[-1]]).traits & g.OPTIONAL_END:
                self.finish(self.unlink(), self.at)
            if self.stack[-1] == element:
                self.close(element, tag)
            else:
                self.ended_form = element
        self.form = NONE

    # Formatting elements, which outlive the blocks that cut them short.

    def formatting_named(self, code: int) -> list[int]:
        marker, found = self.open[g.MARKER][-1], []
        for place in reversed(range(len(self.formatting))):
            if self.formatting[place] < marker:
                break
            if self.out.codes[self.formatting[place]] == code:
                found.append(place)
        return found

    def remember_formatting(self, code: int) -> None:
        if len(same := self.formatting_named(code)) == _MOST_OF_ONE_NAME:
            del self.formatting[same[-1]]
        self.formatting.append(len(self.groups))

    def reopen_formatting(self) -> None:
        """Start again what a block's end cut short: `<p><b>a<p>c` has a second `b` around "c"."""
        out, formatting, parent = self.out, self.formatting, self.stack[-1]
        first, marker = len(formatting), self.open[g.MARKER][-1]
        while first and formatting[first - 1] > marker and out.afters[formatting[first - 1]]:
            first -= 1
        if _row(out.codes[parent]).traits & g.NO_FORMATTING or not self.is_in(parent, g.HOLDS_HTML):
            return
        for place in range(first, len(formatting)):
            code, tag = out.codes[formatting[place]], out.start_tags[formatting[place]]
            self.may_copy -= self.tag_ends[tag] - self.tag_starts[tag]
            if self.may_copy < 0:
                del formatting[place:]
                break
            formatting[place] = self.add(code, tag, _row(code).groups)

    def end_formatting(self, code: int, tag: int) -> bool:
        """Run HTML5's adoption agency. Return False if there is no such element to end."""
        if not (places := self.formatting_named(code)):
            return False
        element = self.formatting[places[0]]
        is_open = not self.out.afters[element]
        if is_open and self.open[g.SCOPE][-1] > element:
            return True
        del self.formatting[places[0]]
        if is_open and self.open[g.SPECIAL][-1] < element:
            self.close(element, tag)
        elif is_open and self.stack[max(len(self.stack) - _MOST_LIFTED, 0)] <= element:
            self.lift_blocks_out_of(element, tag)
        return True

    def lift_blocks_out_of(self, element: int, tag: int) -> None:
        """In `<b><p></b>` the `b` ends, and the `p` goes on as its sibling."""
        out, lifted = self.out, []
        self.ended_form = NONE
        self.close_inside(self.open[g.SPECIAL][-1])
        while (inner := self.unlink()) != element:
            if self.is_in(inner, g.SPECIAL) or inner in self.formatting[-_MOST_LIFTED:]:
                lifted.append(inner)
            else:
                out.ends[inner], out.afters[inner] = out.starts[lifted[-1]], lifted[-1]
        out.ends[element] = self.at if tag == NONE else self.tag_ends[tag]
        out.afters[element] = lifted[-1]
        for inner in reversed(lifted):
            out.parents[inner] = self.stack[-1]
            self.link(inner)

    # The stack of open elements.

    def is_in(self, element: int, group: int) -> bool:
        return bool(self.groups[element] >> group & 1)

    def reachable(self, target: int, shield: int) -> int:
        """Return the innermost open `target`, or NONE if a `shield` is open inside it."""
        element = self.open[target][-1]
        return element if element >= self.open[shield][-1] else NONE

    def insert(self, code: int, tag: int, groups: int, is_empty: bool) -> None:
        self.add(code, tag, groups)
        if is_empty:
            self.finish(self.unlink(), self.at if tag == NONE else self.tag_ends[tag])

    def add(self, code: int, tag: int, groups: int) -> int:
        element = len(self.groups)
        row = code, self.stack[-1], 0, self.at, 0, tag, NONE
        for column, value in zip(self.out, row, strict=True):
            column.append(value)
        self.groups.append(groups)
        self.link(element)
        return element

    def close_before(self, target: int, shield: int) -> bool:
        element = self.reachable(target, shield)
        if element != NONE:
            self.close(element, NONE)
        return element != NONE

    def close(self, element: int, tag: int) -> None:
        """End an element with this tag, or just before the tag at hand."""
        end = self.at if tag == NONE else self.tag_ends[tag]
        self.close_inside(element)
        self.finish(self.unlink(), end)
        self.out.end_tags[element] = tag
        if self.stack[-1] == self.ended_form:
            self.finish(self.unlink(), end)

    def close_inside(self, element: int) -> None:
        while self.stack[-1] > element:
            self.finish(self.unlink(), self.at)

    def finish(self, element: int, end: int) -> None:
        self.out.ends[element], self.out.afters[element] = end, len(self.groups)
        while self.is_in(element, g.MARKER) and self.formatting and self.formatting[-1] > element:
            self.formatting.pop()

    def link(self, element: int) -> None:
        for target in self.targets(element):
            self.open[target].append(element)

    def unlink(self) -> int:
        element = self.stack[-1]
        for target in self.targets(element):
            self.open[target].pop()
        return element

    def targets(self, element: int) -> tuple[int, ...]:
        return *_members(self.groups[element]), g.GROUPS + self.out.codes[element]


@cache
def _members(groups: int) -> list[int]:
    return [group for group in range(g.GROUPS) if groups >> group & 1]
