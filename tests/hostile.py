"""Pages made to cost a parser dear, and everything that we can do to a page."""

import tracemalloc
from collections import deque
from functools import cache

from whoosh.analysis import RegexTokenizer
from whoosh.query import Or, Phrase, Term

from tests.support import hit_for
from whoosh_htmlstrip import (
    HTML,
    HTMLStripAnalyzer,
    Page,
    PatternReplaceCharFilter,
    mark_html,
    mark_spans,
    snippets,
    strip_html,
)

# Each shape is a start, then parts that are each repeated to fill an equal share of the page.
# A "#" in a part counts up.
SHAPES = {
    "unclosed quotes": ("", '<a b="'),
    "quoted closers": ("", "<a b='>' "),
    "unclosed comments": ("", "<!--"),
    "unclosed php": ("", "<?php "),
    "unclosed cdata": ("", "<![CDATA["),
    "unclosed subsets": ("", "<!DOCTYPE a [<?b>"),
    "unclosed titles": ("", "<title>"),
    "script escapes": ("", "<script><!--'"),
    "script strings": ("", "<script><!--a' '</script>"),
    "deep nesting": ("", "<div class=x><h2>"),
    "deep headings": ("", "<div>a<h2>aa</h2>"),
    "stray end tags": ("<i class=x>", "<span>", "</div>"),
    "misnested formatting": ("", "<b><div>", "</b>"),
    "reopened formatting": ("<p><b><i><u><s><tt><em>", "<p>a"),
    "paragraphs": ("", "<p>"),
    "tiny paragraphs": ("", "<p>aa"),
    "tables": ("", "<table><td>"),
    "cells": ("<table>", "<tr><td>#<td>a<td>b#"),
    "links": ("", "<a href=p#>a</a> "),
    "boxes": ("", "<dl><dt id=a>b</dl>aa"),
    "nested boxes": ("", "<aside><h2>b</h2>", "</aside>aa"),
    "headings that differ": ("", "<h2>a b #</h2>"),
    "sentences": ("", "A. 1. Aa. "),
    "code": ("<pre>", " a\n", " "),
    "empty headings": ("", "<h2></h2>aa "),
    "nested svg": ("", "<svg><desc>"),
    "icons": ("", "aa <x-y><svg><g/></svg>"),
    "scripts and changes": ("", "1<sup>2</sup><s>3</s><ins>4</ins>a<s>b</s>c"),
    "nested scripts": ("", "1<sup><del>"),
    "page numbers": ("", "a<i role=doc-pagebreak>1</i>", "<i role=doc-pagebreak>"),
    "formulas": ("", "<math>a</math><i aria-hidden=true>a</i>"),
    "lines": ("", "灯<b><br>台</b><br><br>"),
    "names": ("", "<t#>"),
    "values": ("", "<p class=# title=#>"),
    "attributes": ("<p class=x ", "title=b "),
    "attributes, closed": ("<p ", "a=b ", "class=x>"),
    "one word": ("", "word"),
    "one word in tags": ("", "<b>a</b>"),
    "one name": ("", "aa_"),
    "one pile of marks": ("a", "\u0301\u0316"),
    "references": ("", "&eacute;&lt;"),
    "one reference": ("&#", "9"),
    "white space": ("", " ", "<br>"),
    "every word matches": ("", "aa "),
    "no word matches": ("", "bb "),
    "every word differs": ("", "a# "),
    "unspaced": ("", "灯台"),
    "accents": ("", "é "),
    "matches": ("", "<p>A <b>heron</b> stands in the creek at low water."),
}
SELECTORS = {
    "exclude": "nav, .x, div div div p, b ~ i:nth-last-child(2)",
    "include": "main, h1, h2, p",
    "attributes": {"*": ["title"]},
}
QUERY = Or(
    [
        Term("body", "heron"),
        Term("body", "aa"),
        Phrase("body", ["灯台", "台"]),
        Phrase("body", ["aa"] * 9),
    ]
)
FIELD = HTML()
JOINING = HTMLStripAnalyzer(PatternReplaceCharFilter(r"\s+", "-") | RegexTokenizer(), block_gap=9)


def page_of(shape, size):
    start, *parts = SHAPES[shape]
    runs = (
        (
            part.replace("#", str(n))
            for n in range(size // len(parts) // len(part.replace("#", str(size))))
        )
        for part in parts
    )
    return f"<h1>heron</h1>{start}{''.join(map(''.join, runs))}"


@cache
def _hit():
    return hit_for("heron", QUERY, FIELD)


def _last_token(analyzer, page):
    return deque(analyzer(page, chars=True, positions=True, mode="index"), maxlen=1)


STAGES = {
    "strip": lambda page: strip_html(page).text,
    "options": lambda page: strip_html(page, **SELECTORS).text,
    "select": lambda page: Page(page).select("h1, p"),
    "sections": lambda page: Page(page).sections(),
    "passages": lambda page: Page(page).passages(),
    "link": lambda page: Page(page).fragment(len(page) // 2, len(page)),
    "locate": lambda page: Page(page).locate("heron stands"),
    "analyze": lambda page: _last_token(FIELD.analyzer, page),
    "chain": lambda page: _last_token(JOINING, page),
    "snippets": lambda page: snippets(_hit(), "body", page),
    "marks": lambda page: mark_html(page, QUERY, FIELD),
    "spans": lambda page: mark_spans(page, [(1, len(page))]),
}


def peak_memory(stage, page):
    """As a multiple of the page's size in UTF-8. It includes the result."""
    STAGES[stage](page[:100])  # Fill the caches.
    tracemalloc.start()
    try:
        STAGES[stage](page)
        return tracemalloc.get_traced_memory()[1] / len(page.encode())
    finally:
        tracemalloc.stop()
