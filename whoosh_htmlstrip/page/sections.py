"""A page, cut into sections that each stand alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from ..offsets import Span, difference
from .matching import select
from .nesting import NONE
from .outline import TITLES, Outline, collapsed
from .slicing import Slicer

if TYPE_CHECKING:
    from .page import Page


@dataclass(frozen=True, slots=True)
class Section:
    """A heading and the text under it. Nothing here is escaped except `html`."""

    heading: str | None
    path: tuple[str, ...]
    """The headings above this one, and then its own."""
    anchor: str | None
    """The id that links to the heading."""
    text: str
    """With the heading's, and with white space collapsed."""
    html: str
    """Balanced, and without what the selectors drop. It is **not sanitized**."""
    source_span: Span
    origins: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    """For each stretch of `html` that is copied from the source, where it starts in the two."""


def sections_of(page: Page, at: str) -> Iterator[Section]:
    """The text after a box is a section of its own, under the heading from before the box."""
    outline, tree = Outline(page, at), page.tree
    titles = select(tree, TITLES)
    slicer = Slicer(page, titles)
    title_spans = [page.text_span(*tree.span(title)) for title in tree.outermost(titles)][::-1]
    trails: dict[int, tuple[int, ...]] = {NONE: ()}
    names: dict[int, tuple[str, str | None]] = {}

    for (start, heading), (end, _) in pairwise(_cuts(outline, len(page.source))):
        if heading not in trails:
            rank, above = outline.rank(heading), trails[outline.above(heading)]
            trails[heading] = (*(h for h in above if outline.rank(h) < rank), heading)
            names[heading] = outline.text(heading), outline.anchor(heading)
        span, holes = page.text_span(start, end), []
        while title_spans and title_spans[-1][0] < span[1]:
            holes.append(title_spans.pop())
        if text := collapsed(" ".join(page.text[a:b] for a, b in difference([span], holes))):
            name, anchor = names.get(heading, (None, None))
            path = tuple(names[above][0] for above in trails[heading])
            html, origins = slicer.html(start, end)
            yield Section(name, path, anchor, text, html, (start, end), origins)


def _cuts(outline: Outline, length: int) -> Iterator[tuple[int, int]]:
    """Where each section starts, and its heading. The page's end comes last."""
    yield 0, NONE
    box_ends: list[int] = []  # Boxes nest, so the last ends first.
    for heading in chain(outline, [NONE]):
        start = length if heading == NONE else outline.opening(heading)
        while box_ends and box_ends[-1] <= start:
            if (end := box_ends.pop()) < start:
                yield end, outline.heading_at(end)
        yield start, heading
        if heading != NONE and [end := outline.box(heading)[1]] != box_ends[-1:]:
            box_ends.append(end)
