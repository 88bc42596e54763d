"""Reduces a page to what is needed to compare it with others, so that a site fits in memory."""

import re
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whoosh_htmlstrip.core.offsets import MappedText
from whoosh_htmlstrip.core.page.layout import Layout
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.runs import UNSPACED_LETTERS

from .hrefs import base_of

_WORD = re.compile(rf"[^\W{UNSPACED_LETTERS}]+|\w")
"""In a script without spaces, each letter counts as a word."""
_SHINGLE_SIZE = 4
_UNCOMPARED = (
    "title, h1, h2, h3, h4, h5, h6, nav, aside, footer, body > header,"
    " [role=navigation], [role=banner], [role=complementary], [role=contentinfo]"
)
"""Two pages are no more alike for sharing these, even where no template was learned. And without
headings, a table of contents doesn't seem to quote its chapters."""


class Fingerprint(NamedTuple):
    title: str
    heading: str
    """The text of the page's first `h1`."""
    shingles: Sequence[int]
    """The hash of each different shingle, in the order of the text."""
    canonical: str
    """The `href` of the page's canonical link, or "" if it has none."""
    base: str

    @staticmethod
    def of(page: Page, title: str) -> "Fingerprint":
        heading = next((h1.text for h1 in page.select("h1")), "")
        shingles = dict.fromkeys(each for block in _blocks(page) for each in _shingles(block))
        links = page.select("link[rel~=canonical][href]") if "canonical" in page.source else []
        canonical = links[0].attrs["href"] if links else ""
        return Fingerprint(title, heading, array("q", shingles), canonical, base_of(page))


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
