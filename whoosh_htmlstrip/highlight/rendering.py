"""Step three: passages as HTML. Text is escaped here, and nowhere before."""

import html
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter
from typing import Any, Self

from whoosh.highlight import Formatter, get_text

from ..offsets import Span, union
from ..page.layout import Layout
from ..page.nesting import NONE
from ..scan.elements import names
from .passages import Passage

_FORMATTING = names("b br code del em i ins kbd pre s samp strong sub sup u var")
_SPACE = re.compile("(?<! ·) (?!· )")  # Not those beside the dot between blocks.

_Tagged = tuple[int, int, str]
"""A range of text, and the name of the element to put around it."""


class SafeHTML(str):
    """A `str` of HTML for an element's content, which Jinja and Django don't escape again."""

    __module__ = "whoosh_htmlstrip"
    __slots__ = ()

    def __html__(self) -> Self:
        return self


@dataclass(frozen=True)
class Snippet:
    """A passage of a hit. Nothing here is escaped except `html` and `formatted`."""

    text: str
    """The passage, with white space collapsed and ` · ` between its blocks."""
    matches: tuple[Span, ...]
    """The ranges of `text` that matched."""
    source_span: Span
    """The range of the field's value that `text` came from."""
    heading: str | None = None
    """The heading of the section that holds the first match."""
    anchor: str | None = None
    """The id that links to that heading."""
    cut_before: bool = False
    """Whether it starts inside a block."""
    cut_after: bool = False
    """Whether it ends inside a block."""
    formatted: str = field(default="", compare=False, repr=False)
    """`html`, with the page's bold, italics, code and the like: balanced, without attributes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "formatted", self.formatted or self.html)

    @property
    def html(self) -> SafeHTML:
        """`text`, escaped, with each match in a `<mark>` and `…` where it was cut."""
        return _with_ellipses(_tagged(self.text, self.matches), self, self)

    def __html__(self) -> SafeHTML:
        return self.html

    __str__ = __html__  # Django calls str() before it looks for __html__.


class MarkFormatter(Formatter):  # type: ignore[misc]
    between = " … "

    def _text(self, text: str) -> str:
        return escape(text)

    def format_token(self, text: str, token: Any, replace: bool = False) -> str:
        return f"<mark>{self._text(get_text(text, token, replace))}</mark>"

    def format(self, fragments: Sequence[Any], replace: bool = False) -> SafeHTML:
        if not fragments or not isinstance(fragments[0], Passage):
            return SafeHTML(super().format(fragments, replace))
        pieces = [self.format_fragment(fragments[0], replace)]
        for before, passage in pairwise(fragments):
            joint = before.joint(passage)
            pieces += (
                self.between if joint is None else joint,
                self.format_fragment(passage, replace),
            )
        return _with_ellipses("".join(pieces), fragments[0], fragments[-1])


def escape(text: str) -> str:
    """Make text safe as an element's content."""
    return html.escape(text, quote=False)


def snippet_of(passage: Passage, source_span: Span) -> Snippet:
    view, heading, anchor = passage.view, None, None
    focus = max(passage.tokens[0].startchar, passage.span[0]) if passage.tokens else passage.span[0]
    if view.outline and (number := view.section_at(focus)) > NONE:
        heading, anchor = view.outline.text(number), view.outline.anchor(number)
    matches = tuple((match.startchar, match.endchar) for match in passage.matches)
    formatted = _formatted(passage, view.layout, matches) if view.layout else ""
    cuts = passage.cut_before, passage.cut_after
    return Snippet(passage.text, matches, source_span, heading, anchor, *cuts, formatted)


def _with_ellipses(markup: str, first: Snippet | Passage, last: Snippet | Passage) -> SafeHTML:
    return SafeHTML("… " * first.cut_before + markup + " …" * last.cut_after)


def _formatted(passage: Passage, layout: Layout, matches: Sequence[Span]) -> SafeHTML:
    tidy, (low, high) = passage.tidy, passage.span
    spans, spaces = defaultdict(list), {}
    for name, (start, end) in _formatting_around(layout, low, high):
        if name == "br":
            spaces[tidy.text_span(start, end)[0]] = "<br>"
        elif visible := passage.view.trimmed(max(start, low), min(end, high)):
            spans[name].append(tidy.text_span(*visible))
    for start, end in spans["pre"]:  # Its line breaks and indents are part of what it says.
        for space in _SPACE.finditer(tidy.text, start, end):
            spaces.setdefault(space.start(), tidy.source[slice(*tidy.source_span(*space.span()))])
    spaces = {at: written for at, written in spaces.items() if _SPACE.match(tidy.text, at)}
    styles = [(*span, name) for name in spans for span in union(spans[name], touching=False)]
    return _with_ellipses(_tagged(tidy.text, matches, styles, spaces), passage, passage)


def _formatting_around(layout: Layout, low: int, high: int) -> Iterator[tuple[str, Span]]:
    """The formatting elements that this text lies in or holds, in order, with their text's span."""
    tree = layout.page.tree
    start, end = layout.mapped.source_span(low, high)
    first, after = bisect_left(tree.columns.starts, start), bisect_left(tree.columns.starts, end)
    ancestors, element = [], first - 1
    while element != NONE:
        ancestors.append(element)
        element = tree.columns.parents[element]
    for element in [*reversed(ancestors), *range(first, after)]:
        if (name := tree.name(element)) in _FORMATTING and tree.span(element)[1] > start:
            text_start, text_end = layout.mapped.text_span(*tree.span(element))
            if text_start < text_end:
                yield name, (text_start, text_end)


def _tagged(
    text: str,
    matches: Iterable[Span],
    styles: Sequence[_Tagged] = (),
    spaces: Mapping[int, str] | None = None,
) -> str:
    """Marks go innermost. An element that would overlap another is closed and opened again."""
    spaces = spaces or {}
    marks = [(*match, "mark") for match in union(sorted(matches))]
    tagged = [*styles, *marks]
    edges = {0, len(text), *(edge for style in tagged for edge in style[:2]), *spaces}
    waiting = sorted(tagged, key=itemgetter(0))[::-1]
    pieces: list[str] = []
    outer: list[_Tagged] = []
    for start, end in pairwise([*sorted(edges), len(text)]):
        around = list(outer)
        while waiting and waiting[-1][0] <= start:
            around.append(waiting.pop())
        around = sorted((style for style in around if start < style[1]), key=_outermost_first)
        while outer != around[: len(outer)]:
            pieces.append(f"</{outer.pop()[2]}>")
        pieces += (f"<{name}>" for _, _, name in around[len(outer) :])
        pieces += spaces.get(start, ""), escape(text[start + (start in spaces) : end])
        outer = around
    return "".join(pieces)


def _outermost_first(style: _Tagged) -> tuple[bool, int, int]:
    start, end, name = style
    return name == "mark", start, -end
