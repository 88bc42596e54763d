"""Leaves a site's template out of a page, and never a word of the page's own.

`learning.py` only says in which regions the template stands. Here each run of text in those is
judged, on each page. It is left out only for one of these reasons:

1. Nearly every page of the template has the same text in that region.
2. The region is a menu, a breadcrumb or a pager, and the text names another page of the site.
3. The page has the same words in its title or its headings, so that none is lost.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from whoosh_htmlstrip.core.page.matching import descendants, select
from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.page.tree import Tree

from ..store.documents import words_of
from .linked_pages import LinkedPages
from .runs_of_text import Run, SitePage

_MOST_RUNS_KEPT = 50
_DEEPEST = 12
"""These two bound the selectors for a region. Beyond them, its text simply stays."""


class Region(NamedTuple):
    """A region is a place in which the template stands.

    It is plain data, which the index's record stores.
    """

    selector: str
    is_navigation: bool
    shared: dict[str, set[str]]
    """This gives, by the name of a template, the texts that nearly all its pages have here."""

    def shared_on(self, page: SitePage) -> set[str]:
        return {text for name in page.templates for text in self.shared.get(name, ())}


def own_runs(runs: list[Run], region: Region, page: SitePage, site: LinkedPages) -> Iterator[Run]:
    """Yield the runs of a region for which there is no reason to leave them out."""

    @cache
    def linked_titles() -> set[str]:
        targets = {site.target(page, run.link) for run in runs if run.link != NONE} - {page.path}
        return set(map(site.title, filter(None, targets)))

    def names_another_page(run: Run) -> bool:
        if run.link == NONE:  # A pager may have a link "Next", and beside it that page's title.
            return run.text in linked_titles()
        return site.target(page, run.link) not in (None, page.path)

    shared = region.shared_on(page)
    for run in runs:
        if run.text in shared or (region.is_navigation and names_another_page(run)):
            continue
        if run.is_heading or not page.words_of_headings.issuperset(words_of(run.text)):
            yield run


class Template:
    """Writes the selectors that leave the regions of a site's template out of a page."""

    def __init__(self, regions: list[Region], site: LinkedPages) -> None:
        self.regions, self._site = regions, site
        self._wholly_shared: set[int] = set()
        """These are the hashes of the regions' texts that needed no reason but the first.

        Most pages repeat those, and a long menu is slow to cut into runs."""

    def selectors_for(self, page: SitePage, staying: Container[str] = ()) -> dict[str, str]:
        """Return a selector for what to leave out of a page, by the selector of each region.

        :param staying: texts that stay on this page, though every page has them.
        """
        tree, left_out, found = page.tree, 0, {}
        for region in self.regions:
            elements = select(tree, region.selector)
            if elements & ~left_out and (selector := self._selector_in(region, page, staying)):
                found[region.selector] = selector
                if region.is_navigation or selector == region.selector:
                    left_out |= elements | descendants(tree, elements)
        return found

    def _selector_in(self, region: Region, page: SitePage, staying: Container[str]) -> str:
        texts = map(page.text_of, page.outermost(region.selector))
        key = hash((region.selector, page.templates, *texts))
        if key in self._wholly_shared and not staying:
            return region.selector
        runs = page.runs_at(region.selector)
        if runs and region.shared_on(page).issuperset(run.text for run in runs):
            self._wholly_shared.add(key)
        kept = {*own_runs(runs, region, page, self._site), *(r for r in runs if r.text in staying)}
        if len(kept) > _MOST_RUNS_KEPT:
            return ""
        return _around(region.selector, page.tree, sorted(kept), sorted(set(runs) - kept))


def _around(region: str, tree: Tree, kept: list[Run], left_out: list[Run]) -> str:
    """Return a selector for as much of a region as can go without a run that is kept.

    For a menu whose third item is the page's own, that is `ul.menu > :not(:nth-child(3))`.
    """

    def hold(runs: list[Run], elements: list[int]) -> bool:
        for start, end in map(tree.span, elements):
            before_end = bisect_left(runs, (end,))
            if before_end and runs[before_end - 1].end > start:
                return True
        return False

    def selectors_in(selector: str, elements: list[int], depth: int) -> Iterator[str]:
        if depth == _DEEPEST or not hold(left_out, elements):
            return
        if not hold(kept, elements):
            yield selector
            return
        by_place = defaultdict(list)
        for element in elements:
            for number, child in enumerate(tree.children(element), 1):
                by_place[f":nth-child({number})"].append(child)
        keeping = [place for place in by_place if hold(kept, by_place[place])]
        if any(hold(left_out, by_place[place]) for place in by_place.keys() - keeping):
            yield f"{selector} > :not({', '.join(keeping)})" if keeping else f"{selector} > *"
        for place in keeping:
            yield from selectors_in(f"{selector} > {place}", by_place[place], depth + 1)

    return ", ".join(selectors_in(region, list(tree.members(select(tree, region))), 0))
