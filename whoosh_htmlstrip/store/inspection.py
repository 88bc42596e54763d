"""What the index is given for a page, to show to a person. It calls what indexing calls."""

import html
from collections.abc import Iterator
from typing import NamedTuple

from ..page.outline import TITLES
from ..page.page import Page
from . import documents
from .schema import BODY, Settings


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
    """As the index's options leave it."""
    words: Iterator[IndexedWord]


def analysis_of(source: str, exclude: str | None, settings: Settings) -> Analysis:
    page = documents.read(source, settings.options.adding(None, exclude))
    return Analysis(page, _words_in(page, settings))


def _words_in(page: Page, settings: Settings) -> Iterator[IndexedWord]:
    def words_of(source: str, field: str) -> Iterator[IndexedWord]:
        for t in settings.schema[BODY].analyzer(source, positions=True, chars=True, mode="index"):
            yield IndexedWord(t.text, field, t.startchar, t.endchar, t.pos, t.boost)

    # The index has the title as plain text, and may have cut it. We show where it is written.
    title = [word.term for word in words_of(html.escape(documents.title_of(page)), "title")]
    for element in page.select(TITLES) + page.select("h1") if title else ():
        start, end = element.source_span
        words = list(words_of(page.source[start:end], "title"))
        runs = (words[n : n + len(title)] for n in range(len(words)))
        if run := next((run for run in runs if _spells(run, title)), None):
            yield from (w._replace(start=start + w.start, end=start + w.end, boost=1) for w in run)
            break
    for section in page.sections():
        for word in words_of(section.html, "body"):
            start, end = section.page_span(word.start, word.end)
            yield word._replace(start=start, end=end)


def _spells(words: list[IndexedWord], terms: list[str]) -> bool:
    return len(words) == len(terms) and all(map(str.startswith, (w.term for w in words), terms))
