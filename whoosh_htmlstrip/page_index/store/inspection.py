"""This module shows a person what the index is given for a page. It calls what indexing calls."""

import html
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.outline import TITLES
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.sections import sections_to_index

from . import documents
from .record import Record
from .schema import BODY
from .snapshot import Snapshot


class IndexedWord(NamedTuple):
    """An indexed word is one term that the index gets for a page."""

    term: str
    field: str
    """The part of the page that has the word: "title" or "body"."""
    start: int
    end: int
    """`start:end` is the word's span in the source."""
    position: int
    boost: float


class Analysis(NamedTuple):
    """An analysis shows a page as the index reads it, with the terms that it gives."""

    page: Page
    """The page, as the index's options and the page's own selectors leave it."""
    title: str
    selectors: documents.Selectors
    path: str | None
    """The path of the stored page which has this very source, if there is one."""
    words: Iterator[IndexedWord]


def analysis_of(
    source: str, title: str | None, exclude: str | None, snapshot: Snapshot
) -> Analysis:
    """Read a source as the index did if it has that page, and else with this title and selector."""
    selectors: documents.Selectors = None, exclude
    if entry := _entry_with(source, snapshot):
        title, selectors = entry.title, entry.selectors
    page = documents.read(source, snapshot.record.options.adding(*selectors))
    title = documents.title_of(page) if title is None else title
    words = _words_in(page, title, snapshot.record)
    return Analysis(page, title, selectors, entry.path if entry else None, words)


def _entry_with(source: str, snapshot: Snapshot) -> documents.PageEntry | None:
    """Find the page with this source. Line ends don't count, since a form changes them."""
    lines = source.strip().splitlines()
    for page, entry in snapshot.pages.items():
        if snapshot.source(page).strip().splitlines() == lines:
            return entry
    return None


def _words_in(page: Page, title: str, record: Record) -> Iterator[IndexedWord]:
    tokens_of = partial(record.schema[BODY].analyzer, positions=True, chars=True, mode="index")
    # The index has the title as plain text. We show where it is written.
    plain, written = Page(html.escape(title, quote=False)), _where_written(title, page)
    for t in tokens_of(plain.source):
        start, end = plain.text_span(t.startchar, t.endchar)
        yield IndexedWord(t.text, "title", written[start][0], written[end - 1][1], t.pos, t.boost)
    for section in sections_to_index(page):
        for t in tokens_of(section.html):
            start, end = section.page_span(t.startchar, t.endchar)
            yield IndexedWord(t.text, "body", start, end, t.pos, t.boost)


def _where_written(title: str, page: Page) -> list[Span]:
    """Return the source span of each character of the title, or empty spans if it isn't there."""
    groups = (f"({re.escape(character.strip())})" for character in title)
    pattern = re.compile(r"[\s¶]*+".join(groups))
    whole = Page(page.source)  # The selectors may have dropped the `title`.
    for text, selector in (whole, TITLES), (page, "h1"):
        for element in page.select(selector):
            if found := pattern.search(text.text, *text.text_span(*element.source_span)):
                return [text.source_span(*found.span(n + 1)) for n in range(len(title))]
    return [(0, 0)] * len(title)
