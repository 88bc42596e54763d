"""The tables in cases/: small, model-written inputs, many after public bug reports."""

import json
import re
from pathlib import Path

import pytest

from tests.support import hit_for, html_field, index_of, search, spelled, text_of
from whoosh_htmlstrip import (
    HTML,
    HTMLStripAnalyzer,
    Page,
    mark_hit,
    snippets,
    snippets_html,
    strip_html,
)

CASES = [
    {"options": {}} | case
    for path in sorted(Path(__file__).with_name("cases").glob("*.json"))
    for case in json.loads(path.read_text("utf-8"))
]


def cases_with(*keys):
    cases = [case for case in CASES if case.keys() >= set(keys)]
    return pytest.mark.parametrize("case", cases, ids=[case["kind"] for case in cases])


@cases_with("exact")
def test_exact_text(case):
    assert strip_html(case["html"], **case["options"]).text == case["exact"]


@cases_with("text")
def test_text(case):
    assert text_of(case["html"], **case["options"]) == case["text"]


@cases_with("words")
def test_words(case):
    text = text_of(case["html"], **case["options"])
    assert re.findall(r"\w+", text.lower()) == case["words"].split()


@cases_with("spans")
def test_spans(case):
    tokens = spelled(HTMLStripAnalyzer(**case["options"]), case["html"])
    assert [source for _, source in tokens] == case["spans"]


@cases_with("query", "marked")
@pytest.mark.parametrize("chars", [False, True])
def test_marks(case, chars):
    hit = hit_for(case["html"], case["query"], html_field(chars=chars, **case["options"]))
    assert mark_hit(hit, "body") == case["marked"]


@cases_with("snippet")
@pytest.mark.parametrize("chars", [False, True])
def test_snippets(case, chars):
    hit = hit_for(case["html"], case["query"], html_field(chars=chars, **case["options"]))
    assert case["snippet"] in hit.highlights("body").replace(" · ", " ")


@cases_with("select")
def test_select(case):
    assert [element.text for element in Page(case["html"]).select(case["select"])] == case["texts"]


@cases_with("sections")
def test_sections(case):
    sections = Page(case["html"], **case["options"]).sections(*[case["at"]] if "at" in case else [])
    assert [[list(s.path), s.anchor, s.text] for s in sections] == case["sections"]


@cases_with("facts")
def test_facts(case):
    page = Page(case["html"], **case["options"])
    assert [page.title, page.lang, page.meta("description")] == case["facts"]


@cases_with("find")
@pytest.mark.parametrize("chars", [False, True])
def test_words_are_found(case, chars):
    hits = search(index_of(HTML(chars=chars), case["html"]), case["find"])
    assert [mark_hit(hit, "body") for hit in hits] == [case["marked"]] * bool(case["marked"])


@cases_with("show")
def test_snippets_read_well(case):
    hit = hit_for(case["html"], case["show"], HTML())
    shown, found = hit.highlights("body"), snippets(hit, "body")
    assert snippets_html(case["html"], case["show"], HTML().analyzer) == found
    assert all(part in shown for part in case.get("has", []))
    assert not any(part in shown for part in case.get("lacks", []))
    assert re.fullmatch(case.get("pattern", ".+"), shown)
    facts = {
        "marks": shown.count("<mark>"),
        "under": [found[0].heading, found[0].anchor],
        "formatted": found[0].formatted,
    }
    assert case | facts == facts | case
