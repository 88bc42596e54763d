"""The Analysis page: how the index reads some HTML, and what it leaves out.

It calls what the indexer calls, with the index's own settings, so the two can't disagree.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from flask import render_template, request
from werkzeug.exceptions import RequestEntityTooLarge

from ..page.outline import TITLES
from ..page.page import Page
from ..page.spacing import collapsed
from ..pages import documents
from ..pages.schema import BODY, Settings
from ..pages.snapshot import Snapshot
from .site import Site
from .unlisted import NOINDEX, REDIRECT, why_unlisted

_LARGEST_SAMPLE_MB = 5
_MOST_ROWS = 5000
_SAMPLE = """<title>Visiting</title>
<h1>The caf&eacute;</h1>
<p>An <i>old light</i>house<!-- shut --> &amp; its <a href="keepers.html">keepers</a></p>"""
_WHY_UNLISTED = {
    NOINDEX: "This page is left out of the index: its robots tag says noindex.",
    REDIRECT: "This page is left out of the index: it is a redirect to another.",
}


class Row(NamedTuple):
    word: str
    field: str
    start: int
    end: int
    position: int
    boost: float


class Omission(NamedTuple):
    """The text that a selector keeps out of the index."""

    reason: str
    selector: str
    text: str

    @property
    def word_count(self) -> int:
        return len(documents.words_of(self.text))


def analysis_page(snapshot: Snapshot) -> str:
    source = _sample()
    if source is None:
        message = f"That is too long. The limit is {_LARGEST_SAMPLE_MB} MB."
        return render_template("analysis.html", source="", message=message)
    settings = snapshot.settings
    # A program's own index takes every page that it is given.
    if Site.of(snapshot) and (reason := why_unlisted(source, settings)):
        return render_template("analysis.html", source=source, message=_WHY_UNLISTED[reason])

    page = documents.read(source, settings)
    rows = list(islice(_rows(page, settings), _MOST_ROWS + 1))
    return render_template(
        "analysis.html",
        source=source,
        omissions=[omission for omission in _omissions(page, settings) if omission.text],
        text="\n".join(filter(None, map(collapsed, page.text.splitlines()))),
        rows=rows[:_MOST_ROWS],
        has_more=len(rows) > _MOST_ROWS,
    )


def _sample() -> str | None:
    """None if it is too long."""
    most_bytes = _LARGEST_SAMPLE_MB * 2**20
    # A form spells a byte with up to three.
    request.max_form_memory_size = request.max_content_length = 4 * most_bytes
    try:
        source = request.form.get("html", _SAMPLE).replace("\r\n", "\n")
    except RequestEntityTooLarge:
        return None
    return source if len(source.encode()) <= most_bytes else None


def _rows(page: Page, settings: Settings) -> Iterator[Row]:
    def rows_of(html: str, field: str) -> Iterator[Row]:
        analyzer = settings.schema[BODY].analyzer
        for token in analyzer(html, positions=True, chars=True, mode="index"):
            yield Row(token.text, field, token.startchar, token.endchar, token.pos, token.boost)

    # The index has the title as plain text, and cuts a long one. We show it where it is written.
    title = documents.words_of(documents.title_of(page))
    for element in page.select(TITLES) + page.select("h1"):
        start, end = element.source_span
        rows = list(islice(rows_of(page.source[start:end], "title"), len(title)))
        if [row.word for row in rows[:1]] == title[:1]:
            for row in rows:
                yield row._replace(start=start + row.start, end=start + row.end, boost=1)
            break
    for section in page.sections():
        for row in rows_of(section.html, "body"):
            start, end = section.page_span(row.start, row.end)
            yield row._replace(start=start, end=end)


def _omissions(page: Page, settings: Settings) -> Iterator[Omission]:
    include, exclude = settings.options.include, settings.options.exclude
    if (
        include
        and Page.with_options(page.source, settings.options._replace(include=None)).text
        != page.text
    ):
        outside = Page(page.source, exclude=", ".join(filter(None, [TITLES, include, exclude])))
        yield Omission("All that is outside", include, collapsed(outside.text))
    if exclude and Page(page.source).select(exclude):
        yield Omission(
            "All that is inside", exclude, collapsed(Page(page.source, include=exclude).text)
        )
