"""Turns listed pages into results, with their snippets.

A snippet is made from a section's stored HTML, so a search reads no whole page unless a link's
fragment is asked for.
"""

import copy
from itertools import islice
from math import ceil
from typing import Any

from whoosh_htmlstrip.core.highlight.rendering import Origin
from whoosh_htmlstrip.core.highlight.snippet import Snippet
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.sections import page_span
from whoosh_htmlstrip.search_box.plan import NOTHING, clauses_in

from ..store.schema import ANCHOR, BODY, HEADING, ORIGINS
from ..weights import NEAR_THE_BEST
from .results import Facets, Result, Results
from .searching import Search

_RESULTS_WITH_TWO_SNIPPETS = 3
_SECTIONS_COMPARED = 5
"""So many of a page's best sections are looked at, to find one that is worth a second snippet."""


def result_page(
    search: Search, pages: list[int], facets: Facets, number: int, size: int
) -> Results:
    """Cut the listed pages into result pages of `size`, and return the one with this number."""
    plan, last_number = search.plan, ceil(len(pages) / size)
    number = min(max(number, 1), last_number)
    shown = pages[(number - 1) * size : number * size]
    return Results(
        total=len(pages),
        number=number,
        last_number=last_number,
        results=[_result(search, page, rank) for rank, page in enumerate(shown)],
        did_you_mean=plan.suggestion or plan.correction,
        is_corrected=bool(plan.correction and not plan.suggestion),
        unknown=list(dict.fromkeys(chunk.text for chunk in plan.unknown)),
        has_words=plan.condition != NOTHING,
        _facets=facets,
    )


def marked(search: Search, page: int, source: str, options: dict[str, Any]) -> str:
    """Return a page's whole source with marks. The options are `mark_html`'s from `tag` on."""
    if options.get("first_id") is not None and "id_from" not in options:
        best = _snippets(search, page, may_have_two=False)
        options["id_from"] = best[0].source_span[0] if best else 0
    fields = search.record.fields_to_mark(search.snapshot.options_of(page))
    return search.highlighter(page, fields).mark(source, **options)


def _result(search: Search, page: int, rank: int) -> Result:
    entry = search.entries[page]
    return Result(
        path=entry.path,
        title=entry.title,
        title_matches=search.section_highlighter(page).spans(entry.title),
        lang=entry.lang,
        snippets=_snippets(search, page, rank < _RESULTS_WITH_TWO_SNIPPETS),
        values=copy.deepcopy(entry.values),
        missing=[word for word, pages in search.pages_with_word.items() if page not in pages],
        score=search.scores[page],
    )


def _snippets(search: Search, page: int, may_have_two: bool) -> list[Snippet]:
    """Return the snippets of a page's best sections.

    Where only the title or an anchor matched, the opening of a section stands in. A snippet that
    only repeats the title gives way to the text that follows it.
    """
    sections = search.snapshot.sections_of(page)
    best = search.best_sections(page, _SECTIONS_COMPARED if may_have_two else 1)
    runners_up = (other for other in best[1:] if _is_worth_a_snippet(search, other, best[0]))
    shown = [*(best or sections)[:1], *islice(runners_up, 1)]
    top = 2 if may_have_two and len(best) == 1 else 1
    snippets = [snippet for section in shown for snippet in _snippets_of(search, section, top)]
    if not snippets or not _only_repeats(snippets[0], search.entries[page].title):
        return snippets
    # The first snippet only repeats the title. Drop it, or show the next section in its place.
    following = shown[0] + 1
    if len(snippets) > len(shown) or following in shown or following not in sections:
        return snippets[1:] or snippets
    return _snippets_of(search, following, 1) + snippets[1:]


def _snippets_of(search: Search, section: int, top: int) -> list[Snippet]:
    """Return a section's best snippets. If it has no typed word, they show its vector hit."""
    page, stored = search.page_of[section], search.stored(section)
    html, heading, anchor = stored[BODY], stored.get(HEADING), stored.get(ANCHOR)
    start, hit = 0, search.vector_hits.sections.get(section)
    if hit and not _words_in(search, section):
        start, end = hit.span
        # Finding the very sentence runs the model again, so it is done only where no word explains.
        if not any(page in pages for pages in search.pages_with_word.values()):
            parsed = Page.with_options(html, search.record.section_options)
            start, end = search.vector_hits.query.nearest_sentence(parsed, hit.span, heading)
        html = html[start:end]
    origin = Origin(
        heading,
        anchor,
        lambda first, last: page_span(stored[ORIGINS], start + first, start + last),
        search.linker(page, anchor),
    )
    highlighter = search.section_highlighter(page)
    # A section whose heading has all the words begins by saying what the thing is.
    if _words_in(search, section, HEADING) == _known_words(search) and not search.plan.is_question:
        return highlighter.opening(html, origin)
    return highlighter.snippets(html, top, origin) or highlighter.opening(html, origin)


def _is_worth_a_snippet(search: Search, section: int, best: int) -> bool:
    """Say whether a section adds to the page's best one.

    It does if it has a word that the best lacks. It also does if it has a heading, and either has
    all the words or is about as near in meaning.
    """
    words, hits = _words_in(search, section), search.vector_hits.sections
    if words - _words_in(search, best):
        return True
    least = NEAR_THE_BEST * hits[best].closeness if best in hits else 0
    is_near = section in hits and hits[section].closeness > least
    has_all = bool(words) and words == _known_words(search)
    return (has_all or is_near) and HEADING in search.stored(section)


def _words_in(search: Search, section: int, fieldname: str | None = None) -> set[int]:
    """Return the numbers, in the plan, of the words that a section has."""
    return {
        number
        for number, word in enumerate(search.plan.words)
        for clause in clauses_in(word.condition)
        if section in search.frequencies(clause, fieldname)
    }


def _known_words(search: Search) -> set[int]:
    """Return the numbers, in the plan, of the words that any page has."""
    return {number for number, word in enumerate(search.plan.words) if word.is_known}


def _only_repeats(snippet: Snippet, title: str) -> bool:
    """Say whether a snippet says no more than the title, as an `h1` just before an `h2` does."""
    text, title = snippet.text.casefold(), title.casefold()
    return text in title or (snippet.text == snippet.heading and title in text)
