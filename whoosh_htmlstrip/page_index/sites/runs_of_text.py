"""This module cuts a page into runs of text, at each line's end and at each edge of a link.

`<p>Next: <a href=b>Tides</a>` has two runs. The first may be the same on every page, and the second
is the label of a link. A template is learnt and left out a run at a time.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.page.matching import select
from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.spacing import collapsed
from whoosh_htmlstrip.core.scan.elements import HEADINGS
from whoosh_htmlstrip.core.scan.tables import END, START, kinds_of

from ..store.documents import words_of
from .hrefs import base_of

_LINK_TAG = kinds_of(["a"], [START, END])
_LINKS = "a[href]:not([rel~=tag i], [rel~=author i])"
"""A post's tags and its author are its own text, though they are links."""
_SEPARATORS = " ,:;|/·»«›‹[]"
"""A pager has "Next:" on one page, and ", Next:" on another."""
_LETTER = re.compile(r"\w")


class Run(NamedTuple):
    """A run is a piece of text within one line, and either within one link or outside all."""

    start: int
    end: int
    """`start` and `end` are the run's span in the source."""
    text: str
    link: int
    """This is the element of the link whose label the run is, or NONE."""
    is_heading: bool


class SitePage:
    """Holds one page of a site, with what the template's rules need to know of it."""

    def __init__(self, path: str, page: Page) -> None:
        self.path, self.page, self.tree = path, page, page.tree
        self.body = next(self.outermost("body"), 0)
        self.base = base_of(page)
        self._is_link = self.tree.flags(select(self.tree, _LINKS))

    def outermost(self, selector: str) -> Iterator[int]:
        """Yield the elements that match a selector, and lie in no other that does."""
        return self.tree.outermost(select(self.tree, selector))

    def href(self, link: int) -> str:
        return self.tree.attributes(link).get("href", "")

    @lazy
    def runs(self) -> list[Run]:
        """Return all the runs of the page's body."""
        return self.runs_at("body")

    def runs_at(self, selector: str) -> list[Run]:
        """Return the runs that have words, in the elements that a selector matches."""
        return [run for element in self.outermost(selector) for run in self._runs_in(element)]

    def _runs_in(self, element: int) -> Iterator[Run]:
        markup, (start, end) = self.tree.markup, self.tree.span(element)
        cuts = re.compile(f"{self.page.rules.line_tag.pattern}|[{_LINK_TAG}]")
        link, is_heading = NONE, False
        for tag in *markup.find(cuts, start, end), None:
            stop = end if tag is None else markup.starts[tag]
            text = collapsed(self._text_in(start, stop)) if start < stop else ""
            if text and (_LETTER.search(text) or words_of(text)):
                yield Run(start, stop, text.strip(_SEPARATORS), link, is_heading)
            if tag is not None:
                start, name, opens = markup.ends[tag], markup.name(tag), markup.form(tag) == START
                if name == "a":
                    opened = bisect_right(self.tree.columns.starts, stop) - 1
                    link = opened if opens and self._is_link[opened] else NONE
                elif name in HEADINGS:
                    is_heading = opens

    def _text_in(self, start: int, end: int) -> str:
        return self.page.text[slice(*self.page.text_span(start, end))]

    def text_of(self, element: int) -> str:
        return self._text_in(*self.tree.span(element))

    def kinds_down_to(self, element: int, ancestor: int) -> tuple[str, ...]:
        """Return the name and first class of each element on the way down from an ancestor.

        For a link in a menu, that may be `("ul.menu", "li", "a")`.
        """
        kinds = []
        while element > ancestor:
            classes = self.tree.attributes(element).get("class", "").split()
            kinds.append(".".join([self.tree.name(element), *classes[:1]]))
            element = self.tree.columns.parents[element]
        return tuple(reversed(kinds))

    @lazy
    def templates(self) -> tuple[str, str]:
        """Return names for the sets of pages that may share a template with this one.

        They are the pages of its language, and those of them that have their first link, which is
        mostly a menu's, in the same kind of element.
        """
        lang, first_link = self.page.lang or "", next(self.outermost("a"), 0)
        return lang, " ".join([lang, *self.kinds_down_to(first_link, self.body)[:1]])

    @lazy
    def words_of_headings(self) -> set[str]:
        """Return the words of the title, the headings and the terms, which a menu may repeat."""
        elements = self.outermost("title, h1, h2, h3, h4, h5, h6, dt")
        return set(words_of(" ".join(map(self.text_of, elements))))
