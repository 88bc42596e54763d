"""A page, cut into sections that each stand alone."""

from __future__ import annotations

from bisect import bisect_left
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
    """For each stretch of `html` with text, copied from the source, where it starts in the two."""


def sections_of(page: Page, at: str) -> Iterator[Section]:
    """The text after a box is a section of its own, under the heading from before the box."""
    outline, tree = Outline(page, at), page.tree
    titles = select(tree, TITLES)
    slicer = Slicer(page, titles)
    title_spans = [page.text_span(*tree.span(title)) for title in tree.outermost(titles)][::-1]
    # For each heading, its first section and the ranks along that one's path.
    firsts: dict[int, Section] = {NONE: Section(None, (), None, "", "", (0, 0))}
    ranks = {NONE: b""}

    for (start, heading), (end, _) in pairwise(_cuts(outline, len(page.source))):
        span, holes = page.text_span(start, end), []
        while title_spans and title_spans[-1][0] < span[1]:
            holes.append(title_spans.pop())
        text = collapsed(" ".join(page.text[a:b] for a, b in difference([span], holes)))
        if first := firsts.get(heading):
            name, path, anchor = first.heading, first.path, first.anchor
        else:
            above, rank = outline.above(heading), outline.rank(heading)
            depth = bisect_left(ranks[above], rank)
            ranks[heading] = ranks[above][:depth] + bytes([rank])
            name, anchor = outline.text(heading), outline.anchor(heading)
            path = *firsts[above].path[:depth], name
        html, origins = slicer.html(start, end) if text else ("", ())
        section = Section(name, path, anchor, text, html, (start, end), origins)
        firsts.setdefault(heading, section)
        if text:
            yield section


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
