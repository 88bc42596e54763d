"""What the index is given for a page, to show to a person. It calls what indexing calls."""

import html
import re
from collections.abc import Iterator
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
    term: str
    field: str
    """"title" or "body"."""
    start: int
    end: int
    """These two are its span in the source."""
    position: int
    boost: float


class Analysis(NamedTuple):
    page: Page
    """As the index's options and the page's own selectors leave it."""
    title: str
    selectors: documents.Selectors
    path: str | None
    """That of the stored page which has this very source, if there is one."""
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
    """Pasting a page into a form changes its line ends, so those don't count."""
    lines = source.strip().splitlines()
    pages = (page for page in snapshot.pages if snapshot.source(page).strip().splitlines() == lines)
    return next(map(snapshot.pages.__getitem__, pages), None)


def _words_in(page: Page, title: str, record: Record) -> Iterator[IndexedWord]:
    def words_of(source: str, field: str) -> Iterator[IndexedWord]:
        for t in record.schema[BODY].analyzer(source, positions=True, chars=True, mode="index"):
            yield IndexedWord(t.text, field, t.startchar, t.endchar, t.pos, t.boost)

    # The index has the title as plain text. We show where it is written.
    plain, written = Page(html.escape(title, quote=False)), _where_written(title, page)
    for word in words_of(plain.source, "title"):
        start, end = plain.text_span(word.start, word.end)
        yield word._replace(start=written[start][0], end=written[end - 1][1])
    for section in sections_to_index(page):
        for word in words_of(section.html, "body"):
            start, end = section.page_span(word.start, word.end)
            yield word._replace(start=start, end=end)


def _where_written(title: str, page: Page) -> list[Span]:
    """The span in the source of each of its characters. They are empty if it isn't there."""
    groups = (f"({re.escape(character.strip())})" for character in title)
    pattern = re.compile(r"[\s¶]*+".join(groups))
    whole = Page(page.source)  # The selectors may have dropped the `title`.
    for text, selector in (whole, TITLES), (page, "h1"):
        for element in page.select(selector):
            if found := pattern.search(text.text, *text.text_span(*element.source_span)):
                return [text.source_span(*found.span(n + 1)) for n in range(len(title))]
    return [(0, 0)] * len(title)
