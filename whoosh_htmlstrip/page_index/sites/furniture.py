"""`furniture_selector` gives one selector for the template of pages whose paths are not known."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable

from whoosh_htmlstrip.core.page.options import Options, require_text
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.spacing import collapsed

from .groups import LEAST_PAGES
from .learning import SAMPLE_SIZE, regions_of
from .linked_pages import LinkedPages
from .runs_of_text import SitePage
from .summary import first_heading
from .template import Template, own_runs

_ADDRESS_OF_A_PAGE = re.compile(r"(?!//|#)[^:?#]*?(?:\.x?html?|(?:/|^)[^.:?#/]*)(?:[?#]|$)")
"""The address of a page names no host, and no other kind of file."""


def furniture_selector(sources: Iterable[str]) -> str:
    """Return a selector for the template of a site's pages, to pass as `exclude`.

    It drops no word of any of these pages' own. It is "" if they are too few or share nothing.

    >>> menu = "<div class=top><a href=/>Home</a> <a href=/map>Map</a></div>"
    >>> furniture_selector(f"{menu}<main><h1>{name}</h1></main>" for name in "ABC")
    'body > div.top'
    """
    if isinstance(sources, str | bytes | dict):
        raise TypeError(f"sources takes a list of pages' HTML, not a {type(sources).__name__}")
    # The pages have no paths, so each one's source serves as its path.
    pages = list(map(require_text, sources))
    if len(pages) < LEAST_PAGES:
        return ""
    site = _UnnamedPages(pages)
    # Each language has a template of its own.
    samples = (sorted(each, key=_checksum)[:SAMPLE_SIZE] for each in site.by_lang.values())
    regions = regions_of((site.page(source) for each in samples for source in each), site)
    template, useful, losing = Template(regions, site), set[str](), set()
    for page in map(site.page, pages):
        found = template.selectors_for(page)
        useful.update(found)
        for region in regions:
            is_whole = found.get(region.selector) == region.selector
            if not is_whole and any(own_runs(page.runs_at(region.selector), region, page, site)):
                losing.add(region.selector)
    return ", ".join(region.selector for region in regions if region.selector in useful - losing)


def _checksum(source: str) -> int:
    return zlib.crc32(source.encode(errors="replace"))


class _UnnamedPages(LinkedPages):
    """This class stands for a site whose paths are not known.

    A link leads to the page whose title it gives.
    """

    def __init__(self, sources: list[str]) -> None:
        super().__init__(sources, str, Options())
        # The selector is for any field, and so the pages keep their ornaments.
        self.page = lambda source: SitePage(source, Page(source))
        self.by_lang = defaultdict(list)
        self._by_name = {}
        for source in sources:
            page = Page(source)
            self.by_lang[page.lang].append(source)
            for name in page.title, first_heading(page):
                self._by_name[name] = source

    def target(self, page: SitePage, link: int) -> str | None:
        """Return the page that a link leads to, or "" if it leads to a page that is not known."""
        attributes = page.tree.attributes(link)
        if not _ADDRESS_OF_A_PAGE.match(attributes.get("href", "#")):
            return None
        names = map(collapsed, [page.text_of(link), attributes.get("title", "")])
        return next((self._by_name[name] for name in names if name and name in self._by_name), "")
