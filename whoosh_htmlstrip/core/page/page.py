"""`Page` and the functions that strip are the public face of this package.

A page is scanned once, when it is made. All else is worked out when it is first asked for, from the
`ParsedPage` that `Page` extends, so `strip_html` pays for no structure. The methods here check
their arguments and hand over to the module that has the subject.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Unpack

from ..lazy import lazy
from ..offsets import MappedText, Span, map_alone
from .links import Linker
from .matching import descendants, select
from .nesting import NONE
from .options import Options, StripOptions, check_count, check_range, check_selector, require_text
from .outline import HEADINGS, TITLES, Outline
from .parsed import ParsedPage
from .passages import Passage, passages_of
from .quotations import Quotations
from .removals import INERT_TEMPLATE
from .sections import Section, sections_of
from .spacing import VISIBLE, collapsed
from .tree import ElementSet


class Page(ParsedPage):
    """A page is stripped HTML that knows its structure. It takes the options of `strip_html`.

    >>> page = Page("<title>Tides</title><h2 id=low>Low water</h2><p>At <b>noon</b>")
    >>> page.title, [element.text for element in page.select("h2 + p > b")]
    ('Tides', ['noon'])
    >>> [(section.anchor, section.text) for section in page.sections()]
    [('low', 'Low water At noon')]
    """

    def __init__(self, source: str, **options: Unpack[StripOptions]) -> None:
        self._read(source, Options.checked(options))

    def select(self, selector: str) -> list[Element]:
        """Return the elements that match, in order. Those that the options drop have no text."""
        found = self._matches(check_selector("selector", selector))
        return [Element(self, number) for number in self.tree.members(found)]

    def sections(self, at: str = HEADINGS) -> list[Section]:
        """Return the text, cut at each element that matches `at`. Each word is in one section."""
        return list(sections_of(self, check_selector("at", at)))

    def passages(self, maxchars: int = 1200) -> list[Passage]:
        """Return the sections' text, once and in order, in pieces of up to `maxchars` characters.

        >>> page = Page("<h1 id=t>Tides</h1><p>Low at noon.<ul><li>Boots<li>Map</ul>")
        >>> [passage.text for passage in page.passages(maxchars=20)]
        ['Tides\\nLow at noon.', 'Boots\\nMap']
        """
        check_count("maxchars", maxchars)
        return list(passages_of(self, maxchars, lambda *place: self._linker.fragment(*place)))

    def fragment(self, start: int, end: int) -> str:
        """Return a URL fragment that makes a browser scroll to this range's text, and mark it.

        >>> Page("<h1 id=t>Tides</h1><p>Low tide, high tide").fragment(37, 41)
        '#t:~:text=high-,tide'
        """
        check_range(start, end, self.source, "the source")
        first = VISIBLE.search(self.text, *self.text_span(start, end))
        heading = self._outline.heading_at(self.source_span(*first.span())[0] if first else start)
        anchor = None if heading == NONE else self._outline.anchor(heading)
        return self._linker.fragment(start, end, anchor)

    def locate(self, quote: str) -> list[Span]:
        """Return the spans of the source where a quotation stands, in order.

        Its white space, case, quotes and dashes may differ from the page's.

        >>> Page("<p>It&rsquo;s <b>low</b> tide").locate("it's  LOW")
        [(3, 20)]
        """
        return self._quotations.spans_of(require_text(quote))

    @lazy
    def title(self) -> str | None:
        """Return the document's title, even if selectors drop it, or else the first `h1` kept."""
        for start, end in self.tree.spans(self._matches(TITLES)):
            alone = strip_html(
                self.source[start:end], bare_entities=self.rules.options.bare_entities
            )
            if title := collapsed(alone.text):
                return title
        return self.as_shown()._first_text("h1")

    @property
    def lang(self) -> str | None:
        """Return the root element's language."""
        root = self.tree.attributes(0)
        return (root.get("lang") or root.get("xml:lang", "")).strip() or None

    def meta(self, name: str) -> str | None:
        """Return the content of the first `meta` with this `name` or `property`, in any case."""
        wanted = require_text(name).casefold()
        for element in self.select("meta[content]"):
            attrs = element.attrs
            if wanted in (
                attrs[key].strip().casefold() for key in ("name", "property") if key in attrs
            ):
                return attrs["content"]
        return None

    @lazy
    def _outline(self) -> Outline:
        return Outline(self)

    @lazy
    def _linker(self) -> Linker:
        return Linker(self)

    @lazy
    def _quotations(self) -> Quotations:
        return Quotations(self.as_shown())

    def _matches(self, selector: str) -> ElementSet:
        tree = self.tree
        return select(tree, selector) & ~descendants(tree, select(tree, INERT_TEMPLATE))

    def _first_text(self, selector: str) -> str | None:
        for number in self.tree.outermost(self._matches(selector)):
            if text := Element(self, number).text:
                return text
        return None


@dataclass(frozen=True, slots=True, repr=False)
class Element:
    """`Page.select` gives each element of a page as one of these objects."""

    _page: Page
    _number: int

    @property
    def name(self) -> str:
        """Return the element's name, in lower case."""
        return self._page.tree.name(self._number)

    @property
    def attrs(self) -> dict[str, str]:
        """Return the attributes, with names in lower case and references in values decoded."""
        return self._page.tree.attributes(self._number)

    @property
    def text(self) -> str:
        """Return the element's part of the page's text, with white space collapsed."""
        return collapsed(self._page.text_of(*self.source_span))

    @property
    def source_span(self) -> Span:
        """Return the span of the source that the element covers, with its tags."""
        return self._page.tree.span(self._number)

    @property
    def parent(self) -> Element | None:
        parent = self._page.tree.columns.parents[self._number]
        return None if parent == NONE else Element(self._page, parent)

    def __repr__(self) -> str:
        return "<Element {} at {}:{}>".format(self.name, *self.source_span)


def strip_html(source: str, **options: Unpack[StripOptions]) -> MappedText:
    """Return the text of some HTML, with a map back to it. `StripOptions` lists the keywords.

    >>> page = strip_html("M&eacute;xico")
    >>> page.text, page.source_span(0, 6)
    ('México', (0, 13))
    """
    return map_alone(Page(source, **options))


def element_text(source: str, selector: str, **options: Unpack[StripOptions]) -> str | None:
    """Return the text of the first matching element that has any, with white space collapsed.

    >>> element_text("<title>Tides &amp; weather</title><p>Low water at noon", "title")
    'Tides & weather'
    """
    return Page(source, **options)._first_text(check_selector("selector", selector))
