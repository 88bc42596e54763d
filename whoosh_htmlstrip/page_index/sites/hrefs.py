"""Finds the page of a site to which a link leads, without knowing where the site is published."""

import posixpath
from collections.abc import Container
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from whoosh_htmlstrip.core.page.page import Page


class Target(NamedTuple):
    path: str
    host: str
    """The host is "" unless the link names one, which may or may not be the site's own."""


def base_of(page: Page) -> str:
    """Return the page's `<base href>`, or "" if it has none."""
    return next((base.attrs["href"].strip() for base in page.select("base[href]")), "")


def target_of(href: str, path: str, paths: Container[str], base: str = "") -> Target | None:
    """Return the page among `paths` to which a link on the page at `path` leads, if any.

    A link from the root may begin with folders that are not ours, so those are tried without.

    >>> target_of("../tides/", "birds/heron.html", {"tides/index.html"})
    Target(path='tides/index.html', host='')
    >>> target_of("https://marsh.example/docs/tides", "heron.html", {"tides.html"})
    Target(path='tides.html', host='marsh.example')
    """
    try:
        written = urlsplit(urljoin(base, href.strip()))
        url = urlsplit(urljoin(urljoin(f"/{quote(path)}", base), href.strip()))
    except ValueError:  # The link's host is malformed.
        return None
    if url.scheme not in ("", "http", "https"):
        return None
    parts = unquote(url.path).strip("/").split("/")
    is_from_root = url.netloc or written.path.startswith("/")
    for first in range(len(parts) if is_from_root else 1):
        name = "/".join(parts[first:])
        for guess in name, posixpath.join(name, "index.html"), f"{name}.html":
            if guess in paths:
                return Target(guess, url.netloc)
    return None
