"""This module finds which heading each place in a page stands under, and the id that links there.

Mostly that is the last heading before the place. The exception is a *box*: a note, an aside or the
like, whose heading doesn't reach past its end.

    <h2>Fees</h2><p>Pay at the kiosk.
    <div class=note><h3>Cards</h3><p>Not taken.</div>
    <p>Children go free.

"Not taken" stands under Cards, and "Children go free" under Fees again. HTML has no one way to say
that an element is a box, so `_is_box` guesses from its name, its class and its neighbours.

A heading's box, path and anchor are worked out only when asked for, since a snippet needs one.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, compress, count, starmap
from typing import NamedTuple

from ..lazy import lazy
from ..offsets import Span
from ..scan import elements
from ..scan.elements import names
from .matching import descendants, select
from .nesting import NONE, ROOT
from .parsed import ParsedPage
from .removals import INERT_TEMPLATE
from .spacing import before_blanks, collapsed

HEADINGS = "h1, h2, h3, h4, h5, h6, dt[id]"
TITLES = "title:not(svg *, math *, template *)"

_UNKNOWN = -2
"""Stands in an array for what has not been worked out yet."""
_RANKS = {name: int(name[1]) for name in elements.HEADINGS}
_LOWEST_RANK = 7
"""The rank of a heading that is no `h1` to `h6`. A smaller number is a higher rank."""
_BOXES = names("aside blockquote details dialog dl fieldset figure footer nav")
_BOX_ROLES = names("alert complementary dialog doc-notice doc-tip navigation note")
_BOX_CLASS = re.compile(
    r"(?<![a-z])(?:admonition|alert|aside|attention|callout|caution|danger|hint|important|infobox"
    r"|note|notice|sidebar|tip|warning)(?![a-z])",
    re.IGNORECASE,
)
_HEADER_CLASS = re.compile("banner|head|hero|intro|title", re.IGNORECASE)
_PROSE = "blockquote, dl, ol, p, pre, table, ul"


class Label(NamedTuple):
    """A label is what a section or a passage says of its heading."""

    heading: str | None
    path: tuple[str, ...]
    anchor: str | None


def title_spans(page: ParsedPage) -> Iterator[Span]:
    """Return where in the page's text the document's title lies. A broken page may have several."""
    return starmap(page.text_span, page.tree.spans(select(page.tree, TITLES)))


class Outline:
    """An outline has the headings of one page, known by their number in its order.

    Places are source offsets.

    :param choose: given the elements that match `at`, it gives those that are to be headings.
    """

    def __init__(
        self,
        page: ParsedPage,
        at: str = HEADINGS,
        choose: Callable[[Iterator[int]], Iterator[int]] = iter,
    ) -> None:
        self._page, self._tree, self._columns = page, page.tree, page.tree.columns
        self._elements = array("q", choose(page.tree.outermost(select(page.tree, at))))
        self._starts = array("q", map(self._columns.starts.__getitem__, self._elements))

        # What has been worked out is kept, or a hostile page could ask for it again and again. It
        # is kept in arrays, since such a page has a heading in every twenty bytes.
        self._boxes = array("i", [_UNKNOWN]) * len(page.tree)
        """For each element, the box around it, or ROOT."""
        self._boxes[ROOT] = ROOT
        self._parents = array("i", [_UNKNOWN]) * len(self._elements)
        self._shortcuts, self._shortcuts_since = self._parents[:], self._starts[:]
        """For each heading, an earlier one to go on from, for any place from that one on."""
        self._labels: list[Label | None] = [None] * len(self._elements)
        self._has_text = bytearray(starmap(page.has_text, map(page.tree.span, self._elements)))

    def __iter__(self) -> Iterator[int]:
        """Yield the headings that open a section. An empty or excluded one doesn't."""
        return compress(count(), self._has_text)

    # Which heading a place stands under.

    def heading_at(self, place: int) -> int:
        """Return the last heading up to this place whose box, if any, is still open; or NONE."""
        return self._in_force(bisect_right(self._starts, place) - 1, place)

    def _in_force(self, last: int, place: int) -> int:
        """Go back from the heading `last`, past empty headings and boxes that end by `place`."""
        heading = last
        while heading != NONE:
            if self._shortcuts[heading] != _UNKNOWN and self._shortcuts_since[heading] <= place:
                heading = self._shortcuts[heading]
            elif self._has_text[heading]:
                box_start, box_end = self.box(heading)
                if not box_end <= place < len(self._page.source):
                    break
                heading = bisect_left(self._starts, box_start) - 1
            else:
                heading -= 1
        if heading != last:  # Or a run of boxes would be crossed again from each one after it.
            self._shortcuts[last], self._shortcuts_since[last] = heading, place
        return heading

    def _parent(self, heading: int) -> int:
        """Return the nearest heading of a higher rank that this one stands under; or NONE."""
        parents, waiting = self._parents, []
        above = heading
        while above != NONE and parents[above] == _UNKNOWN:
            waiting.append(above)
            above = self._in_force(above - 1, self._starts[above])
        for below in reversed(waiting):
            while above != NONE and self._rank(above) >= self._rank(below):
                above = parents[above]
            parents[below], above = above, below
        return parents[heading]

    # What a heading says.

    def label(self, heading: int) -> Label:
        """Return the text, path and anchor of a heading, or of NONE."""
        if heading == NONE:
            return Label(None, (), None)
        if not (label := self._labels[heading]):
            text, above = self.text(heading), self.label(self._parent(heading))
            label = self._labels[heading] = Label(text, (*above.path, text), self.anchor(heading))
        return label

    def text(self, heading: int) -> str:
        """Return a heading's text, with white space collapsed."""
        return collapsed(self._page.text_of(*self._tree.span(self._elements[heading])))

    def _rank(self, heading: int) -> int:
        return _RANKS.get(self._tree.name(self._elements[heading]), _LOWEST_RANK)

    # Where a heading's section starts, and how to link there.

    def opening(self, heading: int) -> int:
        """Return where a heading's section starts: at the `div` in `a<div><img><h2>B</h2>`."""
        return self._columns.starts[self._wrappers(heading)[-1]]

    def _wrappers(self, heading: int) -> list[int]:
        """Return a heading's element, and its ancestors below the body that start with its text."""
        page, parents, wrappers = self._page, self._columns.parents, [self._elements[heading]]
        text_start, _ = page.text_span(*self._tree.span(wrappers[0]))
        place = before_blanks(page.text, text_start)
        last_text_end = page.source_span(place - 1, place)[1] if place else 0
        while (parent := parents[wrappers[-1]]) > ROOT and parents[parent] != ROOT:
            if self._columns.starts[parent] < last_text_end:
                break
            wrappers.append(parent)
        return wrappers

    def anchor(self, heading: int) -> str | None:
        """Return the name that links to a heading. In order of preference, it is the `x` of these:

        <h2 id=x>A</h2>
        <h2><a name=x></a>A</h2>
        <section id=x><h2>A</h2>
        <span id=x></span><h2>A</h2>
        """
        anchors, element = self._anchors, self._elements[heading]
        if not anchors or element in anchors:
            return anchors.get(element)
        wrappers = self._wrappers(heading)
        inside = range(element, self._columns.afters[element])
        before = (
            first - 1
            for first in (element, wrappers[-1])
            if first - 1 in anchors and self._is_bare_anchor(first - 1)
        )
        return next(filter(None, map(anchors.get, chain(inside, wrappers, before))), None)

    def _is_bare_anchor(self, element: int) -> bool:
        """Tell whether an element is like `<a name=x></a>`, with no text up to the next one."""
        starts = self._columns.starts
        return self._tree.name(element) in ("a", "span") and not self._page.has_text(
            starts[element], starts[element + 1]
        )

    @lazy
    def _anchors(self) -> dict[int, str]:
        """Return the elements that a link can lead to, each with the name that leads there.

        A browser takes the first element with that id, though our selectors may drop it. Failing
        that, it takes the first `a` with that name. It looks into no inert template.
        """
        tree = self._tree
        is_inert = tree.flags(descendants(tree, select(tree, INERT_TEMPLATE)))
        is_link, targets = tree.flags(tree.named("a")), dict[str, int]()
        for attribute in "id", "name":
            for anchor, group in tree.values(attribute).items():
                for element in sorted(group):
                    if anchor and not is_inert[element] and (attribute == "id" or is_link[element]):
                        targets.setdefault(anchor, element)
        # Backwards, so that an element's id wins over its name.
        return {element: anchor for anchor, element in reversed(targets.items())}

    # Boxes.

    def box(self, heading: int) -> Span:
        """Return the innermost box around a heading, or else the whole page."""
        parents, boxes = self._columns.parents, self._boxes
        element, climbed = max(parents[self._elements[heading]], ROOT), []
        while boxes[element] == _UNKNOWN:
            climbed.append(element)
            if self._is_box(element):
                boxes[element] = element
            else:
                element = parents[element]
        box = boxes[element]
        for element in climbed:
            boxes[element] = box
        return (0, len(self._page.source)) if box == ROOT else self._tree.span(box)

    def _is_box(self, element: int) -> bool:
        """Tell whether the headings in this element, which has some, stop at its end."""
        name = self._tree.name(element)
        if name in _BOXES:
            return True
        first = bisect_left(self._elements, element)
        ends = self._columns.ends
        # `<div class=note><h2>A</h2></div><p>a` only wraps its heading.
        if name in ("body", "header", "hgroup") or not self._page.has_text(
            ends[self._elements[first]], ends[element]
        ):
            return False
        attrs = self._tree.attributes(element)
        classes = attrs.get("class", "")
        if _BOX_ROLES.intersection(attrs.get("role", "").split()) or any(
            _BOX_CLASS.search(c) and not _HEADER_CLASS.search(c) for c in classes.split()
        ):
            return True
        # `<div class=page-header><h1>A</h1><p>By me</div><p>a` heads what follows it.
        if _HEADER_CLASS.search(classes):
            return False
        is_under_a_higher_heading = first and self._highest_ranks[first - 1] < self._rank(first)
        return bool(is_under_a_higher_heading) and (
            name in ("article", "section") or self._interrupts_prose(element, first)
        )

    def _interrupts_prose(self, element: int, heading: int) -> bool:
        """Tell whether an element has prose and more follows: `<div><h3>B</h3><p>b</div><p>a`."""
        after = self._tree.next_sibling(element)
        return (
            after != NONE
            and self._is_prose[after] == 1
            and self._is_prose.find(1, self._elements[heading], after) >= 0
        )

    @lazy
    def _highest_ranks(self) -> bytes:
        """Return, for each heading, the highest rank of any heading up to it."""
        ranks: Iterator[int] = accumulate(map(self._rank, range(len(self._elements))), min)
        return bytes(ranks)

    @lazy
    def _is_prose(self) -> bytes:
        return self._tree.flags(select(self._tree, _PROSE))
