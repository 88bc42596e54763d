"""From a page's source to the documents that stand for it in the index."""

import posixpath
import re
import zlib
from collections import deque
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from whoosh_htmlstrip import Page

from .schema import words_of
from .syntax import SYMBOL
from .vocabulary import stemmer_name

Document = dict[str, Any]

LONGEST_TITLE = 200
REDIRECT = "redirect"
NOINDEX = "noindex"

_PERMALINK_SIGN = re.compile(
    r">\s*(?:[¶§#🔗]|&para;|&sect;|&#182;|&#x[bB]6;)\s*(?=(?:</span>)?</[aA]>)"
)
_REFRESH_TARGET = re.compile(r"""[\s\d.]*[;,]\s*(?:url\s*=)?[\s'"]*([^'"]+)""", re.IGNORECASE)


def without_permalinks(source: str) -> str:
    """Blank each link that is only a sign such as ¶. Offsets stay as they are."""
    return _PERMALINK_SIGN.sub(lambda sign: ">".ljust(len(sign[0])), source)


def read(source: str, selectors: dict[str, str | None]) -> Page:
    return Page(without_permalinks(source), **selectors)


def title_of(page: Page) -> str:
    return " ".join((page.title or "").replace("¶", "").split())[:LONGEST_TITLE]


def name_in(heading: str) -> str:
    """Without its number, as in "Chapter 4. Tides", or its arguments, as in "print(*objects)"."""
    return re.sub(r"^(?:\w+ )?[A-Z\d]+(?:\.\d+)*\.\s|(?<=\w)\(.*", "", heading)


def address(path: str, anchor: str) -> str:
    """One spelling for all links to a section."""
    file = re.sub(r"(^|/)index\.html?$", "", path)
    return f"{posixpath.normpath('/' + file.lstrip('/'))}#{anchor}".replace(" ", "+")


def why_unlisted(page: Page) -> str | None:
    if {"noindex", "none"} & set(re.findall(r"[\w:-]+", (page.meta("robots") or "").lower())):
        return NOINDEX
    for refresh in page.select("meta[http-equiv=refresh i][content]:not(noscript *)"):
        if target := _REFRESH_TARGET.match(refresh.attrs["content"]):
            # A stub has a line of text, or a few lines and a link to follow. Other pages say more.
            has_link = any(a.attrs["href"] == target[1].strip() for a in page.select("a[href]"))
            if len(words_of(page.text)) < (100 if has_link else 20):
                return REDIRECT
    return None


def documents_for(path: str, source: str, page: Page, **stored: object) -> Iterator[Document]:
    yield stored | {
        "path": path,
        "stemmer": stemmer_name(page.lang),
        "title": title_of(page) or path,
        "links": " ".join(_links_to_sections(path, page)),
        "lang": page.lang,
        "source": zlib.compress(source.encode(), 1),
    }
    terms = deque(_defined_terms(page))
    for section in page.sections():
        names = []
        while terms and terms[0][0] < section.source_span[1]:
            names.append(terms.popleft()[1])
        yield {
            "body": section.html,
            "heading": section.heading and name_in(section.heading),
            "_stored_heading": section.heading,
            "anchor": section.anchor,
            "terms": " ".join(names) or None,
            "symbols": " ".join(SYMBOL.findall(section.text)) or None,
            "origins": section.origins,
        }


def _links_to_sections(path: str, page: Page) -> Iterator[str]:
    for href in {link.attrs["href"] for link in page.select('a[href*="#"]:not([href^="#"])')}:
        file, _, anchor = unquote(href).partition("#")
        if ":" not in file:
            yield address(posixpath.join("/", posixpath.dirname(path), file), anchor)


def _defined_terms(page: Page) -> Iterator[tuple[int, str]]:
    """The word or name that opens each table row and definition, with its place in the source."""
    for element in page.select("tr, dt, dfn"):
        start, end = page.text_span(*element.source_span)
        for opening in page.text[start : min(start + 200, end)].split(maxsplit=1)[:1]:
            yield page.source_span(start, end)[0], ".".join(words_of(opening))
