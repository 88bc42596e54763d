"""Which heading each place in a page stands under, and the id that links there.

Nothing is worked out for a heading until it is asked about, since a snippet needs only one.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from ..offsets import Span
from ..scan import elements
from ..scan.elements import names
from .matching import select
from .nesting import NONE

if TYPE_CHECKING:
    from .page import Page

HEADINGS = "h1, h2, h3, h4, h5, h6, dt[id]"
TITLES = "title:not(svg *, math *, template *)"
VISIBLE = re.compile(r"\S")

_LOWEST_RANK = 7
_BOXES = names("aside blockquote details dialog dl fieldset figure footer nav")
_BOX_ROLES = names("alert complementary dialog doc-notice doc-tip navigation note")
_BOX_CLASS = re.compile(
    r"(?<![a-z])(?:admonition|alert|aside|attention|callout|caution|danger|hint|important|infobox"
    r"|note|notice|sidebar|tip|warning)(?![a-z])",
    re.IGNORECASE,
)
_HEADER_CLASS = re.compile("banner|head|hero|intro|title", re.IGNORECASE)
_PROSE = names("blockquote dl ol p pre table ul")


def collapsed(text: str) -> str:
    # split() is quicker, but holds every word at once.
    return (
        " ".join(text.split()) if len(text) < 5000 else re.sub(r"\s{2,}|[^\S ]", " ", text).strip()
    )


class Outline:
    """Headings are known by their number in the page's order. Places are in the source."""

    def __init__(self, page: Page, at: str = HEADINGS) -> None:
        self._page, self._tree, self._columns = page, page.tree, page.tree.columns
        self._elements = array("q", page.tree.outermost(select(page.tree, at)))
        self._starts = array("q", map(self._columns.starts.__getitem__, self._elements))
        self._boxes = array(self._columns.parents.typecode, [0]) * len(page.tree)
        """The box around each element, NONE for none, or 0 if that is not known yet."""
        self._shortcuts: dict[int, tuple[int, int]] = {}

    def __iter__(self) -> Iterator[int]:
        """An empty or excluded heading opens no section."""
        return filter(self._has_text, range(len(self._elements)))

    def heading_at(self, place: int) -> int:
        """The last heading up to this place whose box, if it has one, is still open; or NONE."""
        return self._in_force(bisect_right(self._starts, place) - 1, place)

    def above(self, heading: int) -> int:
        """The heading that this one would stand under, were it text."""
        return self._in_force(heading - 1, self._starts[heading])

    def _in_force(self, first: int, place: int) -> int:
        heading = first
        while heading != NONE:
            since, earlier = self._shortcuts.get(heading, (place + 1, NONE))
            if since <= place:
                heading = earlier
            elif not self._has_text(heading):
                heading -= 1
            elif (box := self.box(heading))[1] <= place < len(self._page.source):
                heading = bisect_left(self._starts, box[0]) - 1
            else:
                break
        if heading != first:  # Or a run of boxes would be crossed again from each one after it.
            self._shortcuts[first] = place, heading
        return heading

    def text(self, heading: int) -> str:
        return collapsed(self._page.text[slice(*self._text_span(self._elements[heading]))])

    def rank(self, heading: int) -> int:
        name = self._tree.name(self._elements[heading])
        return int(name[1]) if name in elements.HEADINGS else _LOWEST_RANK

    def opening(self, heading: int) -> int:
        """Where its section starts: at the outermost element that begins with it."""
        return self._columns.starts[self._beginning_with(heading)[-1]]

    def anchor(self, heading: int) -> str | None:
        """Its own id, or one inside it, of an element that it begins, or just before it."""
        element, *wrappers = self._beginning_with(heading)
        before = [
            first - 1 for first in (element, *wrappers[-1:]) if self._is_bare_anchor(first - 1)
        ]
        for candidates in range(element, self._columns.afters[element]), wrappers, before:
            for candidate in candidates:
                attrs = self._tree.attributes(candidate)
                if anchor := attrs.get("id") or (
                    self._tree.name(candidate) == "a" and attrs.get("name")
                ):
                    return anchor
        return None

    def box(self, heading: int) -> Span:
        """The note, aside or the like that the heading's reach ends with; else the whole page."""
        parents, boxes, climbed = self._columns.parents, self._boxes, []
        element = parents[self._elements[heading]]
        while element > 0 and not boxes[element]:
            climbed.append(element)
            if self._is_box(element):
                boxes[element] = element
            else:
                element = parents[element]
        box = boxes[element] if element > 0 else NONE
        for element in climbed:
            boxes[element] = box
        return (0, len(self._page.source)) if box == NONE else self._tree.span(box)

    def _text_span(self, element: int) -> Span:
        return self._page.text_span(*self._tree.span(element))

    def _has_text(self, heading: int) -> bool:
        return bool(VISIBLE.search(self._page.text, *self._text_span(self._elements[heading])))

    def _beginning_with(self, heading: int) -> list[int]:
        """The heading's element, then each ancestor below the body that has no text before it."""
        page, found = self._page, [self._elements[heading]]
        place, _ = self._text_span(found[0])
        while place and page.text[place - 1].isspace():
            place -= 1
        _, text_end = page.source_span(place - 1, place) if place else (0, 0)
        parents, starts = self._columns.parents, self._columns.starts
        while (parent := parents[found[-1]]) > 0 and parents[parent] and starts[parent] >= text_end:
            found.append(parent)
        return found

    def _is_bare_anchor(self, element: int) -> bool:
        """Such as `<a name=x></a>`, with no text from there to the next element."""
        if self._tree.name(element) not in ("a", "span"):
            return False
        starts = self._columns.starts
        return not VISIBLE.search(
            self._page.text, *self._page.text_span(starts[element], starts[element + 1])
        )

    def _is_box(self, element: int) -> bool:
        name = self._tree.name(element)
        if name in _BOXES:
            return True
        first = bisect_left(self._elements, element)
        heading_end, end = self._columns.ends[self._elements[first]], self._columns.ends[element]
        if name in ("body", "header", "hgroup") or not VISIBLE.search(
            self._page.text, *self._page.text_span(heading_end, end)
        ):
            return False  # It only wraps its heading.
        attrs = self._tree.attributes(element)
        classes = attrs.get("class", "")
        is_named_box = any(
            _BOX_CLASS.search(c) and not _HEADER_CLASS.search(c) for c in classes.split()
        )
        if is_named_box or _BOX_ROLES.intersection(attrs.get("role", "").split()):
            return True
        if _HEADER_CLASS.search(classes):
            return False
        # Whatever its name, a box interrupts the prose of a higher heading with prose of its own.
        if not first or self._highest_ranks[first - 1] >= self.rank(first):
            return False
        after = self._tree.next_sibling(element)
        return name in ("article", "section") or (
            after != NONE
            and self._prose[after] == 1
            and self._prose.find(1, self._elements[first], after) >= 0
        )

    @cached_property
    def _highest_ranks(self) -> bytes:
        """For each heading, the highest rank up to there."""
        ranks: Iterator[int] = accumulate(map(self.rank, range(len(self._elements))), min)
        return bytes(ranks)

    @cached_property
    def _prose(self) -> bytes:
        return self._tree.flags(select(self._tree, ", ".join(sorted(_PROSE))))
