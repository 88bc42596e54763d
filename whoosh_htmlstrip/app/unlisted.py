"""Tells the pages that nobody wants as a result, such as redirects and the error page.

The indexer asks about every page before its workers start, so this has to be cheap. Only a page
that may have such a tag is parsed, and only as far as that tag.
"""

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

# From the value in `name="robots"` or `http-equiv=refresh`, on to the next tag.
_MAYBE_A_TAG = re.compile(r"""=[\s"']*+(?i:robots|refresh)\b[^<]*""")
# In "noindex, max-image-preview: none" only the first word stands alone.
_DIRECTIVE = re.compile(r"[\w-]++(?:\s*+:\s*+[\w-]*+)?")
# "0; url=a.html", "0 url=a.html" and "5,'a.html'"
_REFRESH_TARGET = re.compile(r"""\s*+[\d.]*+[\s;,]++(?>(?i:url\s*=)?)[\s'"]*+([^'"]+)""")


# In errors/404.html a manual explains that status. A language's folder has its own error page.
_ERROR_PAGE = re.compile(r"(?:[a-z]{2}(?:[-_][A-Za-z]{2,4})?/)?(?:404|500|50x)(?:/index)?\.x?html?")


def is_error_page(path: str) -> bool:
    return bool(_ERROR_PAGE.fullmatch(split_version(path)[0]))


def why_unlisted(source: str, site: Site, path: str = "") -> str | None:
    options = site.options()
    # Indexed whole, it might show what the owner's selector was to keep out.
    if site.include not in (AUTO, "") and not Page(source, **options).removals.included:
        return OUTSIDE
    end = max((tag.end() for tag in _MAYBE_A_TAG.finditer(source)), default=0)
    if not end:
        return None
    head = Page(source[:end])
    if _asks_not_to_be_indexed(head):
        return NOINDEX
    for refresh in head.select("meta[http-equiv=refresh i][content]:not(noscript *)"):
        found = _REFRESH_TARGET.match(refresh.attrs["content"])
        target = found[1].strip() if found else None
        if target is None or _is_itself(target, path):
            continue
        if _is_stub(Page(source, **options), target):
            return REDIRECT
    return None


def _asks_not_to_be_indexed(page: Page) -> bool:
    for attrs in (meta.attrs for meta in page.select("meta[content]")):
        names = {attrs.get(key, "").strip().lower() for key in ("name", "property")}
        directives = set(_DIRECTIVE.findall(attrs["content"].lower()))
        if "robots" in names and directives & {"noindex", "none"}:
            return True
    return False


def _is_itself(target: str, path: str) -> bool:
    """A status page reloads itself."""
    file = unquote(re.split("[?#]", target)[0])
    leads_to = documents.address(documents.linked_path(path, file), "")
    return not file or (bool(path) and leads_to == documents.address(path, ""))


def _is_stub(page: Page, target: str) -> bool:
    has_link = any(link.attrs["href"] == target for link in page.select("a[href]"))
    most = _MOST_WORDS_BESIDE_ITS_LINK if has_link else _MOST_WORDS_IN_A_STUB
    return len(documents.words_of(page.text)) < most
