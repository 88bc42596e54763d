"""Tells the pages that nobody wants as a result, such as redirects and the error page."""

import re
from urllib.parse import unquote

from whoosh_htmlstrip.page_index.sites.versions import split_version
from whoosh_htmlstrip.page_index.store import documents

from .. import Page
from .site import AUTO, Site

NOINDEX = "noindex"
REDIRECT = "redirect"
OUTSIDE = "without --include"
ERROR_PAGE = "error page"
HIDDEN = "hidden"
LINK = "link"
SKIPPED = "by --skip"

# A stub has a line of text, or a few lines and a link to follow. Other pages say more.
_MOST_WORDS_IN_A_STUB = 20
_MOST_WORDS_BESIDE_ITS_LINK = 100

_ROBOTS = "meta[content]:is([name~=robots i], [property~=robots i])"
_REFRESH = "meta[http-equiv=refresh i][content]:not(noscript *)"
# In "noindex, max-image-preview: none" only the first word stands alone.
_DIRECTIVE = re.compile(r"[\w-]++(?:\s*+:\s*+[\w-]*+)?")
# "0; url=a.html", "0 url=a.html" and "5,'a.html'"
_REFRESH_TARGET = re.compile(r"""\s*+[\d.]*+[\s;,]++(?>(?i:url\s*=)?)[\s'"]*+([^'"]+)""")


# In errors/404.html a manual explains that status. A language's folder has its own error page.
_ERROR_PAGE = re.compile(r"(?:[a-z]{2}(?:[-_][A-Za-z]{2,4})?/)?(?:404|500|50x)(?:/index)?\.x?html?")


def is_error_page(path: str) -> bool:
    return bool(_ERROR_PAGE.fullmatch(split_version(path)[0]))


def why_unlisted(source: str, site: Site, path: str = "") -> str | None:
    """Return the reason why a page is left out of the index, or None if it isn't."""
    page = Page(source, **site.options())
    # Indexed whole, it might show what the owner's selector was to keep out.
    if site.include not in (AUTO, "") and not page.removals.included:
        return OUTSIDE
    for robots in page.select(_ROBOTS):
        if {"noindex", "none"}.intersection(_DIRECTIVE.findall(robots.attrs["content"].lower())):
            return NOINDEX
    for refresh in page.select(_REFRESH):
        if found := _REFRESH_TARGET.match(refresh.attrs["content"]):
            target = found[1].strip()
            if not _is_itself(target, path) and _is_stub(page, target):
                return REDIRECT
    return None


def _is_itself(target: str, path: str) -> bool:
    """Return whether a page only reloads itself, as a status page does."""
    file = unquote(re.split("[?#]", target)[0])
    leads_to = documents.address(documents.linked_path(path, file), "")
    return not file or (bool(path) and leads_to == documents.address(path, ""))


def _is_stub(page: Page, target: str) -> bool:
    has_link = any(link.attrs["href"] == target for link in page.select("a[href]"))
    most = _MOST_WORDS_BESIDE_ITS_LINK if has_link else _MOST_WORDS_IN_A_STUB
    return len(documents.words_of(page.text)) < most
