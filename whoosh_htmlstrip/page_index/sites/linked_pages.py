"""The pages of a site by their paths, as a template's rules ask about them."""

from collections.abc import Callable, Collection
from functools import cache, lru_cache

from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page

from ..store.documents import read
from .hrefs import Target, base_of, target_of
from .runs_of_text import SitePage

_PAGES_KEPT = 16


class LinkedPages:
    """It reads a page when it is asked for, so a site need not fit in memory."""

    def __init__(
        self, paths: Collection[str], source_of: Callable[[str], str], options: Options
    ) -> None:
        self._paths, self._source_of, self._options = paths, source_of, options
        self.page = lru_cache(_PAGES_KEPT)(self._page)
        self.title = cache(self._title)
        self._is_own_host = lru_cache(_PAGES_KEPT)(self._leads_to_two_pages)

    def target(self, page: SitePage, link: int) -> str | None:
        """Return the path of the page that a link leads to, if it is one of the site's."""
        target = self._target(page, page.tree.attributes(link).get("href", ""))
        is_ours = target and (not target.host or self._is_own_host(page, target.host))
        return target.path if target and is_ours else None

    def _page(self, path: str) -> SitePage:
        return SitePage(path, read(self._source_of(path), self._options))

    def _title(self, path: str) -> str:
        return Page(self._source_of(path)).title or ""

    def _target(self, page: SitePage, href: str) -> Target | None:
        return target_of(href, page.path, self._paths, base_of(page.page))

    def _leads_to_two_pages(self, page: SitePage, host: str) -> bool:
        """One link to a host, such as its front page, may match a page of ours by chance."""
        targets = {self._target(page, href) for href in page.tree.values("href") if host in href}
        return sum(target.host == host for target in targets if target) > 1
