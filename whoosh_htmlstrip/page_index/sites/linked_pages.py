"""A template's rules look up the pages of a site here, by their paths."""

from collections.abc import Callable, Collection
from functools import cache, lru_cache

from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page

from ..store.documents import read
from .hrefs import target_of
from .runs_of_text import SitePage

_PAGES_KEPT = 16


class LinkedPages:
    """Reads each page of a site when it is asked for, so that the site need not fit in memory."""

    def __init__(
        self, paths: Collection[str], source_of: Callable[[str], str], options: Options
    ) -> None:
        self._paths = paths
        recent = lru_cache(_PAGES_KEPT)
        self.page: Callable[[str], SitePage] = recent(
            lambda path: SitePage(path, read(source_of(path), options))
        )
        self.title = cache(lambda path: Page(source_of(path)).title or "")
        self._is_own_host = recent(self._leads_to_two_pages)

    def target(self, page: SitePage, link: int) -> str | None:
        """Return the path of the page that a link leads to, if it is one of the site's."""
        target = target_of(page.href(link), page.path, self._paths, page.base)
        if target and (not target.host or self._is_own_host(page, target.host)):
            return target.path
        return None

    def _leads_to_two_pages(self, page: SitePage, host: str) -> bool:
        """One link to a host, such as its front page, may match a page of ours by chance."""
        hrefs = (href for href in page.tree.values("href") if host in href)
        targets = {target_of(href, page.path, self._paths, page.base) for href in hrefs}
        return sum(target.host == host for target in targets if target) > 1
