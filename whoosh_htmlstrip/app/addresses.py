"""The addresses of a published site's pages.

A path is any text, so it is escaped whole and put after the base. It can't name a scheme or a host,
as `javascript:x` and `//host` would in a plain link, nor start a query or a fragment.
"""

import re
from urllib.parse import quote

# "https://docs.example.org/v2/", or "/v2/" on the host of the search page itself.
_BASE_URL = re.compile(r"(?P<origin>(?i:https?)://[^\s/\\?#]+)(/[^\s?#]*)?|/(?![/\\])[^\s?#]*")


def checked_base_url(base_url: str) -> str:
    """With a slash at its end."""
    if not _BASE_URL.fullmatch(base_url):
        raise ValueError(
            "a base URL is like https://docs.example.org/ or /docs/, "
            f"with no query or fragment, not {base_url!r}"
        )
    return base_url.removesuffix("/") + "/"


def origin_of(base_url: str) -> str | None:
    """As a browser names it. None for a base URL that is only a path."""
    parts = _BASE_URL.fullmatch(base_url)
    if not (parts and parts["origin"]):
        return None
    origin = parts["origin"].lower()
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def published_url(base_url: str, path: str) -> str:
    return base_url + quote(path.lstrip("/"))
