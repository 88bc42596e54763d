"""This module works out the addresses of a published site's pages.

A path is any text, so it is escaped whole and put after the base. It can't name a scheme or a host,
as `javascript:x` and `//host` would in a plain link, nor start a query or a fragment.
"""

from urllib.parse import quote, urlsplit

import idna

_DEFAULT_PORTS = {"http": 80, "https": 443}


def checked_base_url(base_url: str) -> str:
    """Return a base URL with a slash at its end. It may be a path on the search page's host."""
    try:
        is_address = origin_of(base_url) or (base_url[:1] == "/" and base_url[:2] != "//")
    except ValueError:  # Its host or its port is malformed.
        is_address = False
    if not is_address or any(sign in "?#\\" or sign.isspace() for sign in base_url):
        raise ValueError(
            "a base URL is like https://docs.example.org/ or /docs/, "
            f"with no query or fragment, not {base_url!r}"
        )
    return base_url.removesuffix("/") + "/"


def origin_of(base_url: str) -> str | None:
    """Return a base URL's origin as a browser names it, or None if the URL is only a path."""
    url = urlsplit(base_url)
    if url.scheme not in _DEFAULT_PORTS or not url.hostname:
        return None
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    if not host.isascii():  # Python's own codec is an older standard's, which makes "ß" "ss".
        host = idna.encode(host, uts46=True).decode()
    port = "" if url.port in (None, _DEFAULT_PORTS[url.scheme]) else f":{url.port}"
    return f"{url.scheme}://{host}{port}"


def published_url(base_url: str, path: str) -> str:
    return base_url + quote(without_index(path).lstrip("/"))


def without_index(path: str) -> str:
    """Return a path as a site's own links have it: `guide/` for `guide/index.html`."""
    return path.removesuffix("index.html") if f"/{path}".endswith("/index.html") else path
