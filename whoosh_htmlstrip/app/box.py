"""Gives the search box its results. Their format is not public, as that of `search.json` is."""

from itertools import chain, pairwise
from typing import Any

from flask import request

from whoosh_htmlstrip.core.analysis.stemming import primary_subtag

from .. import PageIndex, Result, Snippet
from .results_page import LANG, Asked, shown_snippets, url_of

_RESULTS = 6


def box_results(pages: PageIndex) -> dict[str, Any]:
    """Return the best results. Pages in the reader's language, or in none, come first."""
    asked, lang = Asked(request.args.get("q", "")), primary_subtag(request.args.get(LANG, ""))
    found = pages.search(asked.text, size=_RESULTS, _first={LANG: [lang, None]} if lang else None)
    total, counts = found.total, found.counts(LANG)
    if len(counts) > 1 and counts.get(lang, 0) >= _RESULTS:
        asked, total = Asked(asked.text, {LANG: lang}), counts[lang]
    return {
        "hasWords": found.has_words,
        "total": total,
        "url": asked.url(),
        "correction": found.did_you_mean,
        "isCorrected": found.is_corrected,
        "results": [_drawn(asked, result) for result in found.results],
    }


def _drawn(asked: Asked, result: Result) -> dict[str, Any]:
    sections = [
        {"url": url_of(asked, result, snippet), "heading": _pieces(heading), "text": _pieces(text)}
        for snippet, heading, text in shown_snippets(result)
    ]
    return {
        "title": _pieces(Snippet(result.title, tuple(result.title_matches), (0, 0))),
        "lang": result.lang or "",
        "sections": sections or [{"url": url_of(asked, result, None), "heading": [], "text": []}],
    }


def _pieces(snippet: Snippet | None) -> list[str]:
    """Return a snippet's text, cut so that every second piece is a match."""
    if not snippet:
        return []
    edges = [0, *chain.from_iterable(snippet.matches), len(snippet.text)]
    pieces = [snippet.text[start:end] for start, end in pairwise(edges)]
    pieces[0] = "… " * snippet.cut_before + pieces[0]
    pieces[-1] += " …" * snippet.cut_after
    return pieces
