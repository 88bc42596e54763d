"""What must hold for any input. Property tests and the fuzzer both check these."""

import re
from itertools import pairwise

from whoosh.query import Prefix

from whoosh_htmlstrip import HTMLStripAnalyzer, mark_html, strip_html
from whoosh_htmlstrip.markup import pyscanner
from whoosh_htmlstrip.markup.options import Options
from whoosh_htmlstrip.markup.rules import rules_for
from whoosh_htmlstrip.markup.tables import Scan

EVERY_WORD = Prefix("body", "")


def scanners_agree(source, options):
    from whoosh_htmlstrip.markup import _cscanner

    def output_of(scanner):
        out = Scan.empty()
        scanner.scan(source, rules_for(Options.checked(options)).tables, out)
        return out._replace(text="".join(out.text), kinds="".join(out.kinds))

    assert output_of(_cscanner) == output_of(pyscanner)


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


def marks_come_out_cleanly(source, options):
    marked = mark_html(source, EVERY_WORD, HTMLStripAnalyzer(**options), tag="x-hit")
    assert re.sub("</?x-hit>", "", marked) == re.sub("</?x-hit>", "", source)
