"""This module turns excerpts into one string for `hit.highlights()`, or into a `Snippet` each.

A snippet also says where it came from. In a whole page we look that up. A section's HTML doesn't
tell where in its page it stood, so whoever stored it says that, with an `Origin`.
"""

import html
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from whoosh.highlight import Formatter, get_text

from ..folding import shape_of
from ..offsets import Span, union
from ..page.layout import Layout
from ..page.nesting import NONE
from ..page.page import Page
from ..page.reading import ON_THE_LINE
from ..scan.elements import names
from .cutting import WORD
from .excerpts import Excerpt
from .snippet import Snippet
from .tagging import SafeHTML, Style, escape, tagged, with_ellipses

_FORMATTING = names("b br code del em i ins kbd pre s samp strong sub sup u var")
_ELLIPSIS = " … "
_SPACE = re.compile("(?<! ·) (?!· )")  # Not those beside the dot between blocks.
_DOCTYPE = re.compile(r"(?>[\s\ufeff]|<!--.*?-->|<\?[^>]*+>)*+<!doctype", re.IGNORECASE | re.DOTALL)


class MarkFormatter(Formatter):  # type: ignore[misc]
    """The default formatter writes escaped text, with a bare `<mark>` around each match.

    It has the settings of Whoosh's `HtmlFormatter`, but writes no class until one is named.
    """

    tagname = "mark"
    between = _ELLIPSIS
    classname = ""
    termclass = ""
    """Each word of the query gets this class, with a number below `maxclasses` after it."""
    maxclasses = 5
    attrquote = '"'

    def __init__(self) -> None:
        self.clean()

    def clean(self) -> None:
        """Number the words from 0 again."""
        self._numbers: dict[str, int] = {}

    def _text(self, text: str) -> str:
        return escape(text)

    def format_token(self, text: str, token: Any, replace: bool = False) -> str:
        number = self._numbers.setdefault(token.text, len(self._numbers)) % self.maxclasses
        classes = self.classname, self.termclass and f"{self.termclass}{number}"
        written, quote = html.escape(" ".join(filter(None, classes))), self.attrquote
        attribute = f" class={quote}{written}{quote}" if written else ""
        word = self._text(get_text(text, token, replace))
        return f"<{self.tagname}{attribute}>{word}</{self.tagname}>"

    def format(self, fragments: Sequence[Any], replace: bool = False) -> SafeHTML:
        if not fragments or not isinstance(fragments[0], Excerpt):
            return SafeHTML(super().format(fragments, replace))
        pieces = [self.format_fragment(fragments[0], replace)]
        for before, excerpt in pairwise(fragments):
            # An ellipsis would say that text is left out. Any other `between` is always written.
            joint = before.joint(excerpt) if self.between == _ELLIPSIS else None
            pieces += (
                self.between if joint is None else joint,
                self.format_fragment(excerpt, replace),
            )
        return with_ellipses("".join(pieces), fragments[0].cut_before, fragments[-1].cut_after)


class Origin(NamedTuple):
    """Says where a value, such as a section's HTML, stands in its page."""

    heading: str | None = None
    anchor: str | None = None
    page_span: Callable[[int, int], Span] | None = None
    """Turns a range of the value into one of the page, as `Section.page_span` does."""
    fragment: Callable[[int, int], str | None] | None = None
    """Links to a range of the page, as `Page.fragment` does. It is called only if that is read."""


def snippet_of(excerpt: Excerpt, origin: Origin, defers_formatting: bool = False) -> Snippet:
    """Turn the excerpt into plain data.

    :param defers_formatting: work `formatted` out when it is read, and hold the value until then.
    """

    def in_page(span: Span) -> Span:
        in_value = excerpt.view.mapped.source_span(*span)
        return origin.page_span(*in_value) if origin.page_span else in_value

    formatted: Any = partial(_formatted, excerpt) if defers_formatting else _formatted(excerpt)
    link = origin.fragment
    fragment: Any = (lambda: link(*in_page(_linked(excerpt)))) if link else None
    return Snippet(
        excerpt.text,
        excerpt.match_spans,
        in_page(excerpt.span),
        origin.heading,
        origin.anchor,
        excerpt.cut_before,
        excerpt.cut_after,
        formatted,
        fragment,
    )


def origin_of(excerpt: Excerpt, is_whole_page: bool = False) -> Origin:
    """Find the excerpt's heading in its own value, and a link if that value is a whole page."""
    view = excerpt.view
    if not (view.layout and view.outline):
        return Origin()
    page = view.layout.page
    assert isinstance(page, Page)  # A `FilteredText` records no other kind.
    is_whole_page = (
        is_whole_page
        or bool(view.titles or _DOCTYPE.match(page.source))
        or any(map(page.tree.markup.opens, ("html", "head", "body")))
    )
    fragment = page.fragment if is_whole_page else None
    heading = view.section_at(_focus(excerpt)[0])
    if heading <= NONE:
        return Origin(fragment=fragment)
    return Origin(view.outline.text(heading), view.outline.anchor(heading), fragment=fragment)


def _focus(excerpt: Excerpt) -> Span:
    """Return the span of the first match in the view, or that of an excerpt with no match."""
    start, end = excerpt.span
    if not excerpt.matches_in_view:
        return start, end
    first = excerpt.matches_in_view[0]
    return max(first.startchar, start), min(first.endchar, end)


def _linked(excerpt: Excerpt) -> Span:
    """Return the span that a link leads to: the first match, or else the first word.

    A browser shows no `<title>` in the page, so from there we link to the text that follows.
    """
    view, (start, end) = excerpt.view, excerpt.span
    if excerpt.matches_in_view and not view.is_in_title(_focus(excerpt)[0]):
        return _focus(excerpt)
    in_body = (block for block in view.blocks(start, end) if block.name != "title")
    start = max(next((block.start for block in in_body), start), start)
    word = WORD.search(shape_of(view.text[start:end]))
    return (start + word.start(), start + word.end()) if word else (start, end)


def _formatted(excerpt: Excerpt) -> SafeHTML:
    """Write the excerpt with its marks, and the formatting that the page gives its text."""
    tidy, (low, high) = excerpt.tidy, excerpt.span
    layout, matches = excerpt.view.layout, excerpt.match_spans
    spans, spaces = defaultdict(list), {}
    for name, (start, end) in _formatting_around(layout, low, high) if layout else ():
        if name == "br":
            spaces[tidy.text_span(start, end)[0]] = "<br>"
        elif visible := excerpt.view.trimmed(max(start, low), min(end, high)):
            spans[name].append(tidy.text_span(*visible))
    for start, end in spans["pre"]:  # Its line breaks and indents are part of what it says.
        for space in _SPACE.finditer(tidy.text, start, end):
            spaces.setdefault(space.start(), tidy.source[slice(*tidy.source_span(*space.span()))])
    spaces = {at: written for at, written in spaces.items() if _SPACE.match(tidy.text, at)}
    styles = [Style(*span, name) for name in spans for span in union(spans[name], touching=False)]
    text = list(tidy.text)
    for start, end in union(sorted(spans["sub"] + spans["sup"])):  # The tag raises it: not twice.
        text[start:end] = tidy.text[start:end].translate(ON_THE_LINE)
    return with_ellipses(
        tagged("".join(text), matches, styles, spaces), excerpt.cut_before, excerpt.cut_after
    )


def _formatting_around(layout: Layout, low: int, high: int) -> Iterator[tuple[str, Span]]:
    """Yield the name and text span of each formatting element around or in this text."""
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
