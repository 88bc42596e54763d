"""A page is read once, and then answers any question about its structure."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self, Unpack

from ..offsets import MappedText, Span, map_alone
from ..scan.scanner import scan
from .attributes import with_values
from .matching import descendants, select
from .nesting import NONE
from .options import Options, StripOptions, check_selector, require_text
from .outline import HEADINGS, TITLES, VISIBLE, collapsed
from .removals import INERT_TEMPLATE, Removals
from .rules import rules_for
from .sections import Section, sections_of
from .tree import Tree


class Page(MappedText):
    """Stripped HTML that knows its structure. It takes the options of `strip_html`.

    >>> page = Page("<title>Tides</title><h2 id=low>Low water</h2><p>At <b>noon</b>")
    >>> page.title, [element.text for element in page.select("h2 + p > b")]
    ('Tides', ['noon'])
    >>> [(section.anchor, section.text) for section in page.sections()]
    [('low', 'Low water At noon')]
    """

    def __init__(self, source: str, **options: Unpack[StripOptions]) -> None:
        self._read(source, Options.checked(options))

    @classmethod
    def with_options(cls, source: str, options: Options) -> Self:
        page = cls.__new__(cls)
        page._read(source, options)
        return page

    def _read(self, source: str, options: Options) -> None:
        # These three are for the rest of the package, and are no part of the public API.
        self.rules = rules_for(options)
        stripped, markup = scan(require_text(source), self.rules.tables)
        self.tree = Tree(markup)
        self.removals = Removals(self.tree, self.rules)
        if options.attributes:
            stripped = with_values(stripped, self.tree, self.rules)
        stripped = self.removals.applied_to(stripped)
        super().__init__(stripped.source, stripped.text, stripped._passes)

    def select(self, selector: str) -> list[Element]:
        """The elements that match, in order. Those that the options drop have no text."""
        return list(self._elements(check_selector("selector", selector)))

    def sections(self, at: str = HEADINGS) -> list[Section]:
        """The text, cut at each element that matches `at`. Each word is in one section."""
        return list(sections_of(self, check_selector("at", at)))

    @cached_property
    def title(self) -> str | None:
        """The document's title, even if the selectors drop it; else the first `h1` that is left."""
        for element in self._elements(TITLES):
            written = self.source[slice(*element.source_span)]
            as_a_browser = rules_for(Options(bare_entities=self.rules.options.bare_entities))
            if title := collapsed(scan(written, as_a_browser.tables)[0].text):
                return title
        return self._first_text("h1")

    @property
    def lang(self) -> str | None:
        """The root element's language."""
        root = self.tree.attributes(0)
        return (root.get("lang") or root.get("xml:lang", "")).strip() or None

    def meta(self, name: str) -> str | None:
        """The content of the first `meta` with this `name` or `property`, in any case."""
        wanted = require_text(name).casefold()
        for attrs in (element.attrs for element in self._elements("meta[content]")):
            if wanted in (
                attrs[key].strip().casefold() for key in attrs.keys() & {"name", "property"}
            ):
                return attrs["content"]
        return None

    def _elements(self, selector: str) -> Iterator[Element]:
        tree = self.tree
        found = select(tree, selector) & ~descendants(tree, select(tree, INERT_TEMPLATE))
        return (Element(self, number) for number in tree.members(found))

    def _first_text(self, selector: str) -> str | None:
        blank_until = 0
        for element in self._elements(selector):
            start, end = self.text_span(*element.source_span)
            if VISIBLE.search(self.text, max(start, blank_until), end):
                return element.text
            blank_until = max(blank_until, end)
        return None


@dataclass(frozen=True, slots=True, repr=False)
class Element:
    """An element of a page, from `Page.select`."""

    _page: Page
    _number: int

    @property
    def name(self) -> str:
        """In lower case."""
        return self._page.tree.name(self._number)

    @property
    def attrs(self) -> dict[str, str]:
        """Names in lower case, and values with their references decoded."""
        return self._page.tree.attributes(self._number)

    @property
    def text(self) -> str:
        """Its part of the page's text, with white space collapsed."""
        return collapsed(self._page.text[slice(*self._page.text_span(*self.source_span))])

    @property
    def source_span(self) -> Span:
        """Where it lies in the source, with its tags."""
        return self._page.tree.span(self._number)

    @property
    def parent(self) -> Element | None:
        parent = self._page.tree.columns.parents[self._number]
        return None if parent == NONE else Element(self._page, parent)

    def __repr__(self) -> str:
        return "<Element {} at {}:{}>".format(self.name, *self.source_span)


def strip_html(source: str, **options: Unpack[StripOptions]) -> MappedText:
    """The text of some HTML, with a map back to it. `StripOptions` lists the keywords.

    >>> page = strip_html("M&eacute;xico")
    >>> page.text, page.source_span(0, 6)
    ('México', (0, 13))
    """
    return map_alone(Page(source, **options))


def element_text(source: str, selector: str, **options: Unpack[StripOptions]) -> str | None:
    """The text of the first matching element that has any, with white space collapsed.

    >>> element_text("<title>Tides &amp; weather</title><p>Low water at noon", "title")
    'Tides & weather'
    """
    return Page(source, **options)._first_text(check_selector("selector", selector))
