"""This module cuts a page into sections that stand alone, so each can be a document in an index.

The outline says where to cut: before each heading, and after each box that has one.

    <h2>Fees</h2>Pay here.<aside><h3>Cards</h3>Not taken.</aside>Children go free.

is three sections, under Fees, Cards and Fees again. `parts_of` finds only where they lie, which is
all that passages need; `sections_of` adds the text and the HTML.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from ..offsets import Span, difference
from .layout import Layout
from .matching import select
from .nesting import NONE
from .options import check_range
from .outline import TITLES, Outline, title_spans
from .parsed import ParsedPage
from .slicing import Origins, Slicer
from .spacing import VISIBLE, collapsed

_FREE_HEADINGS, _SOURCE_PER_HEADING = 1000, 300
"""Beyond so many headings, an index takes one for so many characters. Each costs a document."""
_LONGEST_SOURCE = 100_000
"""The most source that an indexed section may have, since a snippet reads all of it."""


@dataclass(frozen=True, slots=True)
class Section:
    """A section is a heading and the text under it. Nothing here is escaped except `html`."""

    heading: str | None
    path: tuple[str, ...]
    """The headings above this one, and then its own."""
    anchor: str | None
    """The id that links to the heading."""
    text: str
    """The heading and what follows it, with white space collapsed."""
    html: str
    """The HTML, balanced and without what the selectors drop. It is **not sanitized**."""
    source_span: Span
    origins: Origins = field(default=(), repr=False)
    """Pairs of an index into `html` and the index into the page that it was copied from.

    There is one at the start of each copied stretch that has text. `page_span` works from them.
    """

    def page_span(self, start: int, end: int) -> Span:
        """Return the range of the page's source that `html[start:end]` was copied from."""
        check_range(start, end, self.html, "the section's html")
        first, last = page_span(self.origins, start, end)
        low, high = self.source_span
        return min(max(first, low), high), min(max(last, low), high)


def page_span(origins: Sequence[Sequence[int]], start: int, end: int) -> Span:
    """Do what `Section.page_span` does, for a section of which only the `origins` were kept.

    It is exact for a range that starts and ends in text, as a match or a snippet does. An edge in a
    tag that was added for balance goes to a place near by.
    """

    def in_page(place: int, stretch: int) -> int:
        """Map an offset into the HTML, in or after this stretch, to an offset into the page."""
        if stretch < 0:
            return origins[0][1] if origins else 0
        in_html, in_source = origins[stretch]
        found = in_source + place - in_html
        return min(found, origins[stretch + 1][1]) if stretch + 1 < len(origins) else found

    first = in_page(start, bisect_right(origins, start, key=itemgetter(0)) - 1)
    return first, max(first, in_page(end, bisect_left(origins, end, key=itemgetter(0)) - 1))


class Part(NamedTuple):
    """A part says where a section lies, before any of its text or HTML is made."""

    source_span: Span
    heading: int
    """The heading's number in the outline, or NONE."""
    text_spans: list[Span]
    """The section's range of the page's text, in pieces if the document's title lies inside."""


def parts_of(page: ParsedPage, outline: Outline) -> Iterator[Part]:
    """Yield the parts that have text, in order."""
    titles = deque(title_spans(page))
    for (start, heading), (end, _) in pairwise(_cuts(outline, len(page.source))):
        span, holes = page.text_span(start, end), []
        while titles and titles[0][0] < span[1]:
            holes.append(titles.popleft())
        if text_spans := _with_text(page, difference([span], holes)):
            yield Part((start, end), heading, text_spans)


def sections_of(page: ParsedPage, at: str) -> Iterator[Section]:
    """Return the sections that start at the elements which match `at`."""
    outline = Outline(page.as_shown(), at)
    return _made(page, page.text, outline, parts_of(page, outline))


def sections_to_index(page: ParsedPage) -> Iterator[Section]:
    """Return the sections, with limits on their number and length that bound their cost."""
    shown = page.as_shown()
    outline = Outline(shown, choose=partial(_not_too_many, page))
    layout = Layout(shown, shown, shown)
    pieces = (piece for part in parts_of(shown, outline) for piece in _not_too_long(layout, part))
    return _made(page, shown.text, outline, pieces)


def within(spans: list[Span], bounds: Span) -> list[Span]:
    low, high = bounds
    return [(max(start, low), min(end, high)) for start, end in spans if start < high and low < end]


def _with_text(page: ParsedPage, text_spans: Iterable[Span]) -> list[Span]:
    return [span for span in text_spans if VISIBLE.search(page.text, *span)]


def _made(
    page: ParsedPage, whole_text: str, outline: Outline, parts: Iterator[Part]
) -> Iterator[Section]:
    """Yield a section for each part. The parts' text spans are ranges of `whole_text`."""
    slicer = Slicer(page, select(page.tree, TITLES))
    for part in parts:
        text = collapsed(" ".join([whole_text[start:end] for start, end in part.text_spans]))
        html, origins = slicer.html(*part.source_span)
        yield Section(*outline.label(part.heading), text, html, part.source_span, origins)


def _not_too_many(page: ParsedPage, headings: Iterator[int]) -> Iterator[int]:
    starts, count = page.tree.columns.starts, 0
    for heading in headings:
        if count < _FREE_HEADINGS + starts[heading] // _SOURCE_PER_HEADING:
            count += 1
            yield heading


def _not_too_long(layout: Layout, part: Part) -> Iterator[Part]:
    """Cut a part that is too long into pieces.

    It is cut between blocks, which no phrase crosses.
    """
    page, (start, end) = layout.page, part.source_span
    while start < end:
        cut = min(layout.next_break(start + _LONGEST_SOURCE), end)
        if spans := _with_text(page, within(part.text_spans, page.text_span(start, cut))):
            yield Part((start, cut), part.heading, spans)
        start = cut


def _cuts(outline: Outline, length: int) -> Iterator[tuple[int, int]]:
    """Yield where each section starts, and its heading. The page's end comes last."""
    yield 0, NONE
    box_ends: list[int] = []  # Boxes nest, so the last ends first.
    for heading in chain(outline, [NONE]):
        start = length if heading == NONE else outline.opening(heading)
        while box_ends and box_ends[-1] <= start:
            if (end := box_ends.pop()) < start:
                yield end, outline.heading_at(end)
        yield start, heading
        if heading != NONE:
            _, end = outline.box(heading)
            if not box_ends or box_ends[-1] != end:
                box_ends.append(end)
