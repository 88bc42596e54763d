"""Tells the pages that nobody wants as a result: redirects, and those that ask not to be indexed.

The indexer asks about every page before its workers start, so this has to be cheap. Only a page
that may have such a tag is parsed, and only as far as that tag.
"""

import posixpath
import re
from typing import Any
from urllib.parse import unquote

from .. import Page
from ..store import documents

NOINDEX = "noindex"
REDIRECT = "redirect"

# A stub has a line of text, or a few lines and a link to follow. Other pages say more.
_MOST_WORDS_IN_A_STUB = 20
_MOST_WORDS_BESIDE_ITS_LINK = 100

# From the value in `name="robots"` or `http-equiv=refresh`, on to the next tag.
_MAYBE_A_TAG = re.compile(r"""=[\s"']*+(?i:robots|refresh)\b[^<]*""")
# In "noindex, max-image-preview: none" only the first word stands alone.
_DIRECTIVE = re.compile(r"[\w-]++(?:\s*+:\s*+[\w-]*+)?")
# "0; url=a.html", "0 url=a.html" and "5,'a.html'"
_REFRESH_TARGET = re.compile(r"""\s*+[\d.]*+[\s;,]++(?>(?i:url\s*=)?)[\s'"]*+([^'"]+)""")


def why_unlisted(source: str, options: dict[str, Any], path: str = "") -> str | None:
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
    leads_to = posixpath.normpath(documents.linked_path(path, file))
    return bool(path) and leads_to == f"/{path}"


def _is_stub(page: Page, target: str) -> bool:
    has_link = any(link.attrs["href"] == target for link in page.select("a[href]"))
    most = _MOST_WORDS_BESIDE_ITS_LINK if has_link else _MOST_WORDS_IN_A_STUB
    return len(documents.words_of(page.text)) < most
