"""The Analysis page: how the index reads some HTML, and what it leaves out."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from flask import render_template, request
from werkzeug.exceptions import RequestEntityTooLarge

from .. import Page, PageIndex
from ..page.outline import TITLES
from ..page.spacing import collapsed
from ..sites.titles import without_affix
from ..store.documents import title_of, words_of
from .site import META, Site
from .unlisted import NOINDEX, OUTSIDE, REDIRECT, why_unlisted

_LARGEST_SAMPLE_MB = 5
_MOST_ROWS = 5000
_SAMPLE = """<title>Visiting</title>
<h1>The caf&eacute;</h1>
<p>An <i>old light</i>house<!-- shut --> &amp; its <a href="keepers.html">keepers</a></p>"""
_WHY_UNLISTED = {
    NOINDEX: "This page is left out of the index: its robots tag says noindex.",
    REDIRECT: "This page is left out of the index: it is a redirect to another.",
    OUTSIDE: "This page is left out of the index: nothing in it matches --include.",
}


class Omission(NamedTuple):
    """The text that a selector keeps out of the index."""

    reason: str
    selector: str
    text: str

    @property
    def word_count(self) -> int:
        return len(words_of(self.text))


def analysis_page(pages: PageIndex) -> str:
    source = _sample()
    if source is None:
        message = f"That is too long. The limit is {_LARGEST_SAMPLE_MB} MB."
        return render_template("analysis.html", source="", message=message)
    options, site = pages.options, Site.of(pages)
    # A program's own index takes every page that it is given.
    if site and (reason := why_unlisted(source, site)):
        return render_template("analysis.html", source=source, message=_WHY_UNLISTED[reason])

    furniture = site.furniture if site else ()
    exclude = ", ".join(furniture)
    title = title_of(pages.analyze(source, _exclude=exclude).page)
    title = without_affix(title, *sorted(site.site_names if site else (), key=len, reverse=True))
    page, words = pages.analyze(source, title=title, _exclude=exclude)
    rows = list(islice(words, _MOST_ROWS + 1))
    return render_template(
        "analysis.html",
        source=source,
        omissions=[each for each in _omissions(source, options, furniture) if each.text],
        title=title,
        attributes=options.get("attributes"),
        has_meta=META in pages.fields,
        text="\n".join(passage.text for passage in page.passages(len(source) + 1)),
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


def _omissions(
    source: str, options: dict[str, Any], furniture: Iterable[str]
) -> Iterator[Omission]:
    include, exclude, page = options.get("include"), options.get("exclude"), Page(source, **options)
    if page.removals.included:
        outside = Page(source, exclude=", ".join(filter(None, [TITLES, include, exclude])))
        yield Omission("All that is outside", str(include), collapsed(outside.text))
    if exclude and Page(source).select(exclude):
        yield Omission("All that is inside", exclude, collapsed(Page(source, include=exclude).text))
    for selector in furniture:
        text = collapsed(" ".join(element.text for element in page.select(selector)))
        yield Omission("The site's template, in", selector, text)
