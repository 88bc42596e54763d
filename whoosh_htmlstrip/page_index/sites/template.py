"""Leaves a site's template out of a page, and never a word of the page's own.

`learning.py` only says in which regions the template stands. Here each run of text in those is
judged, on each page. It is left out only for one of these reasons:

1. Nearly every page of the template has the same text in that region.
2. The region is a menu, a breadcrumb or a pager, and the text names another page of the site.
3. The page has the same words in its title or its headings, so that none is lost.
"""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, Protocol

from whoosh_htmlstrip.core.page.matching import descendants, select
from whoosh_htmlstrip.core.page.nesting import NONE

from ..store.documents import words_of
from .runs_of_text import Run, SitePage

_MOST_RUNS_KEPT = 50
_DEEPEST = 12
"""These two bound the selectors for a region. Beyond them, its text simply stays."""


class Site(Protocol):
    """The pages of a site, and the links between them."""

    def page(self, path: str) -> SitePage: ...

    def title(self, path: str) -> str: ...

    def target(self, page: SitePage, link: int) -> str | None:
        """Return the path of the page that a link leads to. It is "" for one that is not known."""


class Region(NamedTuple):
    """A place in which the template stands. It is plain data, which the index's record stores."""

    selector: str
    is_navigation: bool
    shared: dict[str, set[str]]
    """By the name of a template, the texts that nearly all its pages have here."""

    def shared_on(self, page: SitePage) -> set[str]:
        return {text for name in page.templates for text in self.shared.get(name, ())}


def own_runs(runs: list[Run], region: Region, page: SitePage, site: Site) -> Iterator[Run]:
    """Yield those of a region's runs for which there is no reason to leave them out."""
    shared, titles = region.shared_on(page), None
    for run in runs:
        if run.text in shared:
            continue
        is_label = region.is_navigation and run.link != NONE
        if is_label and site.target(page, run.link) not in (None, page.path):
            continue
        if not run.is_heading and page.words_of_headings.issuperset(words_of(run.text)):
            continue
        if region.is_navigation and run.link == NONE:  # "Next", and beside it that page's title.
            titles = _linked_titles(runs, page, site) if titles is None else titles
            if run.text in titles:
                continue
        yield run


def _linked_titles(runs: list[Run], page: SitePage, site: Site) -> set[str]:
    targets = {site.target(page, run.link) for run in runs if run.link != NONE} - {page.path}
    return set(map(site.title, filter(None, targets)))


class Template:
    def __init__(self, regions: list[Region], site: Site) -> None:
        self.regions, self._site = regions, site
        self._wholly_shared: set[int] = set()
        """Hashes of the texts that needed no reason but the first. Most pages repeat those."""

    def selectors_for(self, page: SitePage, staying: Container[str] = ()) -> dict[str, list[str]]:
        """Return the selectors of what to leave out of a page, by the selector of each region.

        :param staying: texts that stay on this page, though every page has them.
        """
        tree, left_out, found = page.tree, 0, {}
        for region in self.regions:
            elements = select(tree, region.selector)
            if elements & ~left_out and (selectors := self._selectors_in(region, page, staying)):
                found[region.selector] = selectors
                if region.is_navigation or selectors == [region.selector]:
                    left_out |= elements | descendants(tree, elements)
        return found

    def selectors_for_all(self, pages: Iterable[SitePage]) -> list[str]:
        """Return the selectors that leave something out of a page, and lose no word on any."""
        useful, losing = set[str](), set[str]()
        for page in pages:
            found = self.selectors_for(page)
            useful.update(found)
            for region in self.regions:
                if found.get(region.selector) != [region.selector]:
                    runs = page.runs_at(region.selector)
                    losing.update(region.selector for _ in own_runs(runs, region, page, self._site))
        return [region.selector for region in self.regions if region.selector in useful - losing]

    def _selectors_in(self, region: Region, page: SitePage, staying: Container[str]) -> list[str]:
        elements = select(page.tree, region.selector)
        texts = map(page.text_of, page.tree.outermost(elements))
        key = hash((region.selector, page.templates, *texts))
        if key in self._wholly_shared and not staying:
            return [region.selector]
        runs = page.runs_at(region.selector)
        if runs and region.shared_on(page).issuperset(run.text for run in runs):
            self._wholly_shared.add(key)
        kept = {*own_runs(runs, region, page, self._site), *(r for r in runs if r.text in staying)}
        if len(kept) > _MOST_RUNS_KEPT:
            return []
        members, left_out = list(page.tree.members(elements)), sorted(set(runs) - kept)
        return list(_around(region.selector, members, page, sorted(kept), left_out, _DEEPEST))


def _around(
    selector: str,
    elements: list[int],
    page: SitePage,
    kept: list[Run],
    left_out: list[Run],
    depth: int,
) -> Iterator[str]:
    """Yield selectors for as much of these elements as can go without a run that is kept.

    For a menu whose third item is the page's own, that is `ul.menu > :not(:nth-child(3))`.
    """

    def hold(runs: list[Run], holders: list[int]) -> bool:
        for start, end in map(page.tree.span, holders):
            before_end = bisect_left(runs, (end,))
            if before_end and runs[before_end - 1].end > start:
                return True
        return False

    if not (depth and hold(left_out, elements)):
        return
    if not hold(kept, elements):
        yield selector
        return
    by_place: dict[str, list[int]] = {}
    for element in elements:
        for number, child in enumerate(page.tree.children(element), 1):
            by_place.setdefault(f":nth-child({number})", []).append(child)
    keeping = {place: children for place, children in by_place.items() if hold(kept, children)}
    if any(hold(left_out, by_place[place]) for place in by_place.keys() - keeping.keys()):
        yield f"{selector} > :not({', '.join(keeping)})" if keeping else f"{selector} > *"
    for place, children in keeping.items():
        yield from _around(f"{selector} > {place}", children, page, kept, left_out, depth - 1)
