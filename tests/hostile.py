"""Pages made to cost a parser dear, and everything that we can do to a page."""

from collections import deque

from tests.support import hit_for, html_field
from whoosh_htmlstrip import mark_hit, snippets, strip_html

# Each shape is a start, then parts that are each repeated to fill an equal share of the page.
SHAPES = {
    "unclosed quotes": ("", '<a b="'),
    "quoted closers": ("", "<a b='>' "),
    "unclosed comments": ("", "<!--"),
    "unclosed php": ("", "<?php "),
    "unclosed cdata": ("", "<![CDATA["),
    "unclosed titles": ("", "<title>"),
    "script escapes": ("", "<script><!--'"),
    "deep nesting": ("", "<div class=x><h2>"),
    "stray end tags": ("<i class=x>", "<span>", "</div>"),
    "nested svg": ("", "<svg><desc>"),
    "attributes": ("<p class=x ", "title=b "),
    "attributes, closed": ("<p ", "a=b ", "class=x>"),
    "one word": ("", "word"),
    "one word in tags": ("", "<b>word</b>"),
    "references": ("", "&eacute;&#32;"),
    "one reference": ("&#", "9"),
    "white space": ("", " ", "<br>"),
    "matches": ("", "<p>A <b>heron</b> stands in the creek at low water."),
}
SELECTORS = {"exclude": "nav, .x", "include": "main, h2", "attributes": {"*": ["title"]}}
STRUCTURE = {"boosts": {"h2, .x": 2}, "block_gap": 100, "split_inline": True}


def page_of(shape, size):
    start, *parts = SHAPES[shape]
    filling = "".join(part * (size // len(parts) // len(part)) for part in parts)
    return f"<h1>heron</h1>{start}{filling}"


def _analyze(page):
    tokens = html_field(**STRUCTURE).analyzer(page, chars=True, positions=True, mode="index")
    return deque(tokens, maxlen=1)


STAGES = {
    "strip": lambda page: strip_html(page).text,
    "select": lambda page: strip_html(page, **SELECTORS).text,
    "analyze": _analyze,
    "snippets": lambda page: snippets(hit_for("heron", "heron"), "body", page),
    "marks": lambda page: mark_hit(hit_for("heron", "heron"), "body", page),
}
