"""`furniture_selector`: one selector for the template of pages whose paths are not known."""

import heapq
import re
import zlib
from collections.abc import Iterable
from itertools import chain

from whoosh_htmlstrip.core.page.options import require_text
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.spacing import collapsed

from .learning import LEAST_PAGES, SAMPLE_SIZE, regions_of
from .runs_of_text import SitePage
from .template import Template

_ADDRESS_OF_A_PAGE = re.compile(r"(?!//|#)[^:?#]*?(?:\.x?html?|(?:/|^)[^.:?#/]*)(?:[?#]|$)")
"""It names no host, and no other kind of file."""


def furniture_selector(sources: Iterable[str]) -> str:
    """Return a selector for the template of a site's pages, to pass as `exclude`.

    It drops no word of any of these pages' own. It is "" if they are too few or share nothing.

    >>> menu = "<div class=top><a href=/>Home</a> <a href=/map>Map</a></div>"
    >>> furniture_selector(f"{menu}<main><h1>{name}</h1></main>" for name in "ABC")
    'body > div.top'
    """
    if isinstance(sources, str | bytes | dict):
        raise TypeError(f"sources takes a list of pages' HTML, not a {type(sources).__name__}")
    site = _UnnamedPages(list(map(require_text, sources)))
    if len(site.sources) < LEAST_PAGES:
        return ""
    # Each language has a template of its own.
    samples = (heapq.nsmallest(SAMPLE_SIZE, each, site.checksum) for each in site.by_lang.values())
    sample = chain.from_iterable(samples)
    template = Template(regions_of(map(site.page, sample), site), site)
    return ", ".join(template.selectors_for_all(map(site.page, site.sources)))


class _UnnamedPages:
    """A site whose pages have numbers for paths. A link leads to the page whose title it gives."""

    def __init__(self, sources: list[str]) -> None:
        self.sources = {str(number): source for number, source in enumerate(sources)}
        self.by_lang: dict[str | None, list[str]] = {}
        self._titles: dict[str, str] = {}
        self._by_name: dict[str, str] = {}
        for path, source in self.sources.items():
            page = Page(source)
            self.by_lang.setdefault(page.lang, []).append(path)
            self._titles[path] = page.title or ""
            for name in page.title, *(heading.text for heading in page.select("h1")[:1]):
                self._by_name[name or ""] = path

    def checksum(self, path: str) -> int:
        return zlib.crc32(self.sources[path].encode(errors="replace"))

    def page(self, path: str) -> SitePage:
        return SitePage(path, Page(self.sources[path]))

    def title(self, path: str) -> str:
        return self._titles[path]

    def target(self, page: SitePage, link: int) -> str | None:
        attributes = page.tree.attributes(link)
        if not _ADDRESS_OF_A_PAGE.match(attributes.get("href", "#")):
            return None
        names = map(collapsed, [page.text_of(link), attributes.get("title", "")])
        return next((self._by_name[name] for name in names if name and name in self._by_name), "")
