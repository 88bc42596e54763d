"""The Analysis page: how the index reads some HTML."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from flask import render_template, request
from werkzeug.exceptions import RequestEntityTooLarge

from whoosh_htmlstrip import HTML, Page

from . import documents
from .reader import SiteReader
from .schema import BODY_BOOSTS, Site

LARGEST_SAMPLE_MB = 5
MOST_ROWS = 5000
SAMPLE = """<title>Visiting</title>
<h1>The caf&eacute;</h1>
<p>An <i>old light</i>house<!-- shut --> &amp; its <a href="keepers.html">keepers</a></p>"""


class Row(NamedTuple):
    word: str
    field: str
    start: int
    end: int
    position: int
    boost: float


def analysis_page(reader: SiteReader) -> str:
    too_long = f"That is too long. The limit is {LARGEST_SAMPLE_MB} MB."
    # A form spells a byte with up to three.
    request.max_form_memory_size = request.max_content_length = 4 * LARGEST_SAMPLE_MB * 2**20
    try:
        source = request.form.get("html", SAMPLE).replace("\r\n", "\n")
    except RequestEntityTooLarge:
        return render_template("analysis.html", source="", message=too_long)
    if len(source.encode()) > LARGEST_SAMPLE_MB * 2**20:
        return render_template("analysis.html", source="", message=too_long)

    selectors = (reader.site or Site("")).selectors
    rows = list(islice(_rows(source, selectors), MOST_ROWS + 1))
    return render_template(
        "analysis.html",
        source=source,
        text=documents.read(source, selectors).text,
        rows=rows[:MOST_ROWS],
        has_more=len(rows) > MOST_ROWS,
    )


def _rows(source: str, selectors: dict[str, str | None]) -> Iterator[Row]:
    page = Page(source)
    analyzers = {}
    for title in page.select("title:not(svg *)")[:1]:
        start, end = title.source_span
        analyzers["title"] = HTML(boosts={}).analyzer, source[start:end], start
    exclude = ", ".join(filter(None, ["title", selectors["exclude"]]))
    body = HTML(boosts=BODY_BOOSTS, include=selectors["include"], exclude=exclude)
    analyzers["body"] = body.analyzer, source, 0
    for field, (analyzer, html, offset) in analyzers.items():
        for token in analyzer(html, positions=True, chars=True, mode="index"):
            start, end = offset + token.startchar, offset + token.endchar
            yield Row(token.text, field, start, end, token.pos, token.boost)
