"""A page of a site, cut into runs of text at each line's end and at each edge of a link.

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

_LINK_TAG = kinds_of(["a"], [START, END])
_LEADS_AWAY = re.compile(r"""(?is)(?!.*\srel=["']?(?:tag|author)).*\shref""")
"""A post's tags and its author are its own text, though they are links."""
_SEPARATORS = " ,:;|/·»«›‹[]"
"""A pager has "Next:" on one page, and ", Next:" on another."""
_LETTER = re.compile(r"\w")


class Run(NamedTuple):
    start: int
    end: int
    """These two are its span in the source."""
    text: str
    link: int
    """The element of the link whose label it is, or NONE."""
    is_heading: bool


class SitePage:
    """One page, with what a template needs to know of it."""

    def __init__(self, path: str, page: Page) -> None:
        self.path, self.page, self.tree = path, page, page.tree
        self.body = next(self.tree.members(self.tree.named("body")), 0)

    def runs_at(self, selector: str) -> list[Run]:
        """Return the runs that have words, in the elements that a selector matches."""
        elements = self.tree.outermost(select(self.tree, selector))
        return [run for element in elements for run in self._runs_in(element)]

    def _runs_in(self, element: int) -> Iterator[Run]:
        page, markup, (start, end) = self.page, self.tree.markup, self.tree.span(element)
        cuts = re.compile(f"{page.rules.line_tag.pattern}|[{_LINK_TAG}]")
        link, is_heading = NONE, False
        for tag in *markup.find(cuts, start, end), None:
            stop = end if tag is None else markup.starts[tag]
            text = collapsed(page.text[slice(*page.text_span(start, stop))]) if start < stop else ""
            if text and (_LETTER.search(text) or words_of(text)):
                yield Run(start, stop, text.strip(_SEPARATORS), link, is_heading)
            if tag is not None:
                start, name, opens = markup.ends[tag], markup.name(tag), markup.form(tag) == START
                if name == "a":
                    is_link = opens and _LEADS_AWAY.match(page.source, stop, start)
                    link = bisect_right(self.tree.columns.starts, stop) - 1 if is_link else NONE
                elif name in HEADINGS:
                    is_heading = opens

    def text_of(self, element: int) -> str:
        return self.page.text[slice(*self.page.text_span(*self.tree.span(element)))]

    def ancestors(self, element: int, up_to: int) -> list[int]:
        """Return the element and those above it, from the outermost that lies below `up_to`."""
        found = []
        while element > up_to:
            found.append(element)
            element = self.tree.columns.parents[element]
        return found[::-1]

    def kind_of(self, element: int) -> str:
        """Return an element's name with its first class, such as "div.menu"."""
        classes = self.tree.attributes(element).get("class", "").split()
        return ".".join([self.tree.name(element), *classes[:1]])

    @lazy
    def templates(self) -> tuple[str, str]:
        """Names for the sets of pages that may share a template with this one.

        They are the pages of its language, and those of them that have their first link, which is
        mostly a menu's, in the same kind of element.
        """
        lang, first_link = self.page.lang or "", next(self.tree.members(self.tree.named("a")), 0)
        holders = self.ancestors(first_link, self.body)[:1]
        return lang, " ".join([lang, *map(self.kind_of, holders)])

    @lazy
    def words_of_headings(self) -> set[str]:
        """The words of the title, the headings and the defined terms, which a menu may repeat."""
        elements = self.tree.outermost(select(self.tree, "title, h1, h2, h3, h4, h5, h6, dt"))
        return set(words_of(" ".join(map(self.text_of, elements))))
