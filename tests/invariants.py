"""What must hold for any input. Property tests and the fuzzer both check these."""

import re
from itertools import pairwise

from whoosh.query import Every, Prefix

from tests.support import index_of
from whoosh_htmlstrip import (
    HTML,
    HTMLSearcher,
    HTMLStripAnalyzer,
    Page,
    SearchBoxParser,
    mark_html,
    snippets_html,
    strip_html,
)
from whoosh_htmlstrip.core.page import nesting
from whoosh_htmlstrip.core.page.grammar import FLAT_ROWS
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.reading import ON_THE_LINE
from whoosh_htmlstrip.core.page.rules import rules_for
from whoosh_htmlstrip.core.scan import pyscanner
from whoosh_htmlstrip.core.scan.tables import Scan

EVERY_WORD = Prefix("body", "")


def output_of(scanner, walker, source, tables):
    out, columns = Scan.empty(), nesting.Columns.empty()
    is_lenient = scanner.scan(source, tables, out)
    out = out._replace(text="".join(out.text), kinds="".join(out.kinds))
    walker.walk(source, out.kinds, out.starts, out.ends, FLAT_ROWS, columns)
    values = [
        scanner.group_by_value(source, out.starts, out.ends, columns.start_tags, name)
        for name in ("class", "title", "灯台")
    ]
    return out, list(out.more_tags), is_lenient, columns, values


def twins_agree(source, options):
    from whoosh_htmlstrip.core.page import _cnesting
    from whoosh_htmlstrip.core.scan import _cscanner

    tables = rules_for(Options.checked(options)).tables
    compiled = output_of(_cscanner, _cnesting, source, tables)
    assert compiled == output_of(pyscanner, nesting, source, tables)


def is_matched_or_refused(page, selector):
    try:
        elements = page.select(selector)
    except ValueError as error:
        refusal = str(error)
    else:
        refusal = None
        assert elements == page.select(f"{selector} , {selector}") or "\\" in selector
    assert refusal is None or refusal.startswith(f"selector: unsupported selector {selector!r}: ")


def elements_nest(source, options):
    tree = Page(source, **options).tree
    columns = tree.columns
    assert list(columns.starts) == sorted(columns.starts)
    for element in range(1, len(tree)):
        parent = columns.parents[element]
        assert 0 <= parent < element < columns.afters[element] <= columns.afters[parent]
        assert columns.starts[element] <= tree.nested_end(element) <= tree.nested_end(parent)
        assert columns.ends[element] <= len(source)


def sections_hold_each_word_once(source, options):
    def letters(text):
        return "".join(text.split())

    page = Page(source, **options)
    sections = page.sections()
    titles = [
        page.text_span(*title.source_span)
        for title in page.select("title:not(svg *, math *, template *)")
    ]
    kept = (c for at, c in enumerate(page.text) if not any(a <= at < b for a, b in titles))
    assert letters("".join(section.text for section in sections)) == letters("".join(kept))
    assert all(a.source_span[1] <= b.source_span[0] for a, b in pairwise(sections))


def passages_hold_each_word_once(source, options, maxchars=12):
    page = Page(source, **options)
    passages = iter(page.passages(maxchars))
    for section in page.sections():
        expected, found = section.text.split(), []
        while "".join(found) != "".join(expected):
            passage = next(passages)
            words = passage.text.split()
            assert words
            assert len(passage.text) <= maxchars
            assert (passage.path, passage.anchor) == (section.path, section.anchor)
            if "&nvlt;" not in source:  # That is two characters with one span.
                assert page.text[slice(*page.text_span(*passage.source_span))].split() == words
            found += words
        if max(map(len, expected)) <= maxchars and section.text.isascii():
            assert found == expected
    assert not list(passages)


_TERM = "[A-Za-z0-9._~%]+"
_LINK = re.compile(rf"(#[\w.~%-]*(:~:text=({_TERM}-,)?{_TERM}(,{_TERM})?(,-{_TERM})?)?)?", re.ASCII)


def links_are_well_formed(source, options):
    page = Page(source, **options)
    for start in range(0, len(source), 7):
        for end in min(start + 3, len(source)), len(source):
            assert _LINK.fullmatch(page.fragment(start, end))


def spans_are_ordered_and_in_range(source, options):
    page = strip_html(source, **options)
    assert page.source == source
    spans = [page.source_span(at, at + 1) for at in range(len(page.text))]
    assert all(0 <= start < end <= len(source) for start, end in spans)
    assert all(before == after or before[1] <= after[0] for before, after in pairwise(spans))


def lookups_agree(source, options):
    page = strip_html(source, **options)
    for at, character in enumerate(page.text):
        start, end = page.source_span(at, at + 1)
        text_start, text_end = page.text_span(start, end)
        assert text_start <= at < text_end
        assert page.source_span(text_start, text_end) == (start, end)
        assert character in (source[start:end], " ") or source[start] == "&"


def tokens_are_in_range(source, options):
    analyzer = HTMLStripAnalyzer(boosts={"h1, .x": 2}, block_gap=9, split_inline=True, **options)
    for token in analyzer(source, chars=True, positions=True, mode="index"):
        assert 0 <= token.startchar < token.endchar <= len(source)


def is_tidy(snippet):
    """Its formatting is balanced, has no attributes, and changes only white space."""
    unclosed = []
    for closing, name in re.findall(r"<(/?)(?!br)(\w+)>", snippet.formatted):
        if closing:
            assert unclosed.pop() == name
        else:
            unclosed.append(name)
    assert not unclosed
    plain, formatted = (
        re.sub(r"</?\w+>", "", html.replace("<br>", " ")).translate(ON_THE_LINE).split()
        for html in (snippet.html, snippet.formatted)
    )
    assert plain == formatted


def snippets_are_tidy(source, options):
    for snippet in snippets_html(source, EVERY_WORD, HTML(**options)):
        assert 0 < len(snippet.text) <= 200
        is_tidy(snippet)


def marks_come_out_cleanly(source, options):
    marked = mark_html(source, EVERY_WORD, HTMLStripAnalyzer(**options), tag="x-hit")
    assert re.sub("</?x-hit>", "", marked) == re.sub("</?x-hit>", "", source)


_WORDS = """low tide tides Tide high the how e mail email heron's don't 1,000 1000 getLowTide
    low_tide Häuser Haus Reisehaus ёлка елка الكتاب كتاب ١٢٣ 123 灯台 台 の カーネル
    책을 C++ x² ß"""
PAGE_PIECES = [*_WORDS.split(), *"     .-,\n", "<p>", "<b>", "</b>", "<h1>", "<title>", "&amp;"]
TYPED_PIECES = [*_WORDS.split(), *'      "“”*?~()-.', "tid", "tyde", "~2", "^2", " AND ", " OR "]


def what_is_found_is_marked(sources, text, lang, options):
    index = index_of(HTML(**options), *sources)
    with HTMLSearcher(index) as searcher:
        parser = SearchBoxParser(searcher, "body", lang=lang)
        query = parser.parse(text)
        hits = searcher.search(query, limit=None)
        assert len(hits) or not parser.correct(text)
        # A document may also be found for what it lacks.
        if not any(isinstance(part, Every) for part in query.leaves()):
            for hit in hits:
                assert "<mark>" in hit.highlights("body")
