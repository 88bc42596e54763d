"""The Analysis page shows how the index reads some HTML, and what it leaves out."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from flask import render_template, request
from werkzeug.exceptions import RequestEntityTooLarge

from whoosh_htmlstrip.core.folding import HANGUL, UNSPACED, shape_of
from whoosh_htmlstrip.core.page.outline import TITLES
from whoosh_htmlstrip.core.page.spacing import collapsed
from whoosh_htmlstrip.page_index.sites.linked_pages import LinkedPages
from whoosh_htmlstrip.page_index.sites.runs_of_text import SitePage
from whoosh_htmlstrip.page_index.sites.template import Region, Template
from whoosh_htmlstrip.page_index.sites.titles import without_affix
from whoosh_htmlstrip.page_index.store.documents import title_of, words_of
from whoosh_htmlstrip.page_index.store.inspection import Analysis

from .. import Page, PageIndex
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
    """An omission is the text that one selector keeps out of the index."""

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
    site, analysis = Site.of(pages), pages.analyze(source)
    # A program's own index takes every page that it is given.
    if site and not analysis.path:
        if reason := why_unlisted(source, site):
            return render_template("analysis.html", source=source, message=_WHY_UNLISTED[reason])
        title = without_affix(analysis.title, *site.site_names)
        analysis = pages.analyze(source, title=title, _exclude=_template_in(analysis, site, pages))
    rows = list(islice(analysis.words, _MOST_ROWS + 1))
    return render_template(
        "analysis.html",
        source=source,
        analysis=analysis,
        omissions=[each for each in _omissions(source, analysis, site, pages) if each.text],
        attributes=pages.options.get("attributes"),
        has_meta=META in pages.fields,
        has_pairs=any(shape_of(row.term).startswith((UNSPACED, HANGUL)) for row in rows),
        text="\n".join(passage.text for passage in analysis.page.passages(len(source) + 1)),
        rows=rows[:_MOST_ROWS],
        has_more=len(rows) > _MOST_ROWS,
    )


def _template_in(analysis: Analysis, site: Site, pages: PageIndex) -> str:
    """Return the selector that a new page would get, if it lay at the top of the site."""

    def source_of(path: str) -> str:
        return stored.source if (stored := pages.get(path)) else ""

    linked = LinkedPages(site.digests, source_of, analysis.page.rules.options)
    template = Template([Region(*region) for region in site.regions], linked)
    return ", ".join(template.selectors_for(SitePage("new page", analysis.page)).values())


def _sample() -> str | None:
    """Return the HTML that was pasted, or None if it is too long."""
    most_bytes = _LARGEST_SAMPLE_MB * 2**20
    # A form spells a byte with up to three.
    request.max_form_memory_size = request.max_content_length = 4 * most_bytes
    try:
        source = request.form.get("html", _SAMPLE).replace("\r\n", "\n")
    except RequestEntityTooLarge:
        return None
    return source if len(source.encode()) <= most_bytes else None


def _omissions(
    source: str, analysis: Analysis, site: Site | None, pages: PageIndex
) -> Iterator[Omission]:
    whole, options = Page(source, keep_ruby=True), analysis.page.rules.options

    def text_in(selector: str | None) -> str:
        has_any = selector and whole.select(selector)
        return collapsed(Page(source, include=selector, keep_ruby=True).text) if has_any else ""

    if analysis.page.removals.included:
        dropped = ", ".join(filter(None, [TITLES, options.include, options.exclude]))
        outside = collapsed(Page(source, exclude=dropped).text)
        yield Omission("All that is outside", str(options.include), outside)
    _, own_exclude = analysis.selectors
    for exclude in pages.options.get("exclude"), None if site else own_exclude:
        yield Omission("All that is inside", exclude or "", text_in(exclude))
    for region, *_ in site.regions if site and own_exclude else ():
        in_region = f":is({own_exclude}):is({region}, {region} *)"
        yield Omission("The site's template, in", region, text_in(in_region))
    if not options.keep_ruby:
        yield Omission("Ruby readings, in", "rt", text_in("rt"))
    if site and analysis.title in (written := title_of(analysis.page)):
        yield Omission("The site's name, in", "title", written.replace(analysis.title, "", 1))
