"""Reduces a page to what the survey needs of it, so that a whole site fits in memory."""

import hashlib
import re
from array import array
from collections.abc import Container, Iterator

from whoosh_htmlstrip.core.offsets import MappedText
from whoosh_htmlstrip.core.page.layout import Layout
from whoosh_htmlstrip.core.page.matching import descendants, select
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.runs import UNSPACED_LETTERS

from ..store.documents import title_of
from .hrefs import base_of, target_of

_WORD = re.compile(rf"[^\W{UNSPACED_LETTERS}]+|\w")
"""In a script without spaces, each letter counts as a word."""
_SHINGLE_SIZE = 4
_META = "meta[content]:is([name=keywords i], [name=description i])"
_UNCOMPARED = (
    "title, h1, h2, h3, h4, h5, h6, nav, aside, footer, body > header,"
    " [role=navigation], [role=banner], [role=complementary], [role=contentinfo]"
)
"""Two pages are no more alike for sharing these, even where no template was learned. And without
headings, a table of contents doesn't seem to quote its chapters."""


class PageSummary:
    """A summary holds what is known of one page.

    The survey amends it, once it has seen the whole site.

    :param page: the page without its template.
    :param exclude: the selector that left the template out.
    :param paths: the paths of all the site's pages.
    """

    def __init__(self, path: str, page: Page, exclude: str, paths: Container[str]) -> None:
        self.title, self.heading, self.lang = title_of(page), first_heading(page), page.lang
        self.exclude = exclude
        self.text_digest = hashlib.sha256(page.text.encode(errors="replace")).digest()

        tree, excluded = page.tree, page.removals.excluded
        metas = tree.members(select(tree, _META) & ~(excluded | descendants(tree, excluded)))
        self.meta = [tree.attributes(meta)["content"] for meta in metas]
        """These are the page's keywords and its description."""

        shingles = (each for block in _blocks(page) for each in _shingles(block))
        self.shingles = array("q", dict.fromkeys(shingles))
        """This has the hash of each different shingle, in the order of the text."""

        links = page.select("link[rel~=canonical][href]")
        href = links[0].attrs["href"] if links else None
        self.canonical = target_of(href, path, paths, base_of(page)) if href else None

        self.repeats: list[str] = []
        """These are the paths of the pages whose text this page repeats."""
        self.is_collection = False


def first_heading(page: Page) -> str:
    """Return the text of the page's first `h1`, or "" if it has none."""
    return next((h1.text for h1 in page.select("h1")), "")


def _blocks(page: Page) -> Iterator[str]:
    """Yield the text of each paragraph, cell and the like that is compared."""
    layout = Layout(page, page, MappedText(page.source, page.source))
    gaps = [page.text_span(*span) for span in layout.spans_of(_UNCOMPARED)]
    place = 0
    for gap_start, gap_end in [*gaps, (len(page.text), len(page.text))]:
        while word := _WORD.search(page.text, place, gap_start):
            place = min(layout.block_at(word.start()).end, gap_start)
            yield page.text[word.start() : place]
        place = gap_end


def _shingles(block: str) -> Iterator[int]:
    """Hash each word of a block together with the three before it, or as many as there are.

    So a short block has shingles too, and those of a teaser are its post's, wherever it is cut.
    """
    words = [""] * (_SHINGLE_SIZE - 1) + _WORD.findall(block.lower())
    return map(hash, zip(*(words[start:] for start in range(_SHINGLE_SIZE)), strict=False))
