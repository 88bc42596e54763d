"""Typed queries, and the object that shows one query in many values."""

import dataclasses
import re

import pytest
from whoosh import query as q
from whoosh.analysis import RegexTokenizer
from whoosh.fields import TEXT

from tests.support import hit_for, marked_words
from whoosh_htmlstrip import HTML, HTMLStripCharFilter, Page, mark_hit, mark_html, snippets_html
from whoosh_htmlstrip.core.highlight.highlighter import QueryHighlighter
from whoosh_htmlstrip.core.highlight.rendering import Origin
from whoosh_htmlstrip.core.highlight.whoosh_queries import clauses_of
from whoosh_htmlstrip.search_box.compiled import TypedQuery
from whoosh_htmlstrip.search_box.form_weights import AS_TYPED, OTHER_FORM
from whoosh_htmlstrip.search_box.plan import AllOf, AnyOf, Clause, Form, Not, Plan

SYMBOLS = TEXT(analyzer=HTMLStripCharFilter() | RegexTokenizer(r"%\w"))
FILLER = "Gulls circle over the harbour while the boats come and go."


def typed(*forms, field="body", **keywords):
    """Each form after the first counts for half. A space parts the words of a form."""
    expansions = AS_TYPED, *[OTHER_FORM] * (len(forms) - 1)
    weighted = (Form.of(*f.split(), expansion=x) for f, x in zip(forms, expansions, strict=True))
    return Clause(field, tuple(weighted), **keywords)


def query_of(*conditions):
    return TypedQuery(Plan(AnyOf(conditions)))


def highlighter(*clauses):
    return QueryHighlighter(
        query_of(*clauses).highlight_clauses(), {"body": HTML(), "symbols": SYMBOLS}
    )


def numbers(marked):
    return re.findall(r'match="(\d)" data-term="(\d)">([^<]+)', marked)


@pytest.mark.parametrize("chars", [False, True])
def test_a_words_forms_share_its_number(chars):
    query = query_of(
        typed("how", is_marked=False), typed("email", "e mail", "emails"), typed("send")
    )
    source = "<p>How to send e-mail, emails or mail"
    marked = mark_hit(hit_for(source, query, HTML(chars=chars)), "body", numbered=True)
    assert numbers(marked) == [
        ("0", "1", "send"),
        ("1", "0", "e"),
        ("1", "0", "mail"),
        ("2", "0", "emails"),
    ]
    assert mark_html(source, query, HTML(), numbered=True) == marked


def test_a_words_forms_count_as_one_word():
    query = query_of(typed("heron", "herons"), typed("egret"))
    assert snippets_html("heron, herons", query, HTML(), minscore=2) == []
    assert len(snippets_html("egret, herons", query, HTML(), minscore=2)) == 1


def test_an_excluded_word_is_not_marked():
    marked = highlighter(AllOf((typed("low"), Not(typed("tide"))))).mark("low tide")
    assert marked_words(marked) == ["low"]


def test_fields_merge_and_number_on():
    both = highlighter(typed("%s", field="symbols"), typed("format"), typed("it", field="other"))
    assert numbers(both.mark("<p>It's <b>%s</b> format", numbered=True)) == [
        ("0", "1", "%s"),
        ("1", "0", "format"),
    ]


def test_a_field_that_the_query_does_not_name_is_not_read(monkeypatch):
    monkeypatch.delattr(RegexTokenizer, "__call__")
    assert highlighter(typed("tide"), typed("%s", field="symbols", is_marked=False)).matches("tide")


def test_matches_tell_their_clause_and_weight():
    email, mail = typed("email", "e mail", idf=3), typed("mail")
    found = highlighter(email, mail).matches("<p>E-mail email")
    assert [(m.start, m.end, m.word.name, m.weight, m.continues) for m in found] == [
        (3, 4, "email", 0.5, False),
        (5, 9, "email", 0.5, True),
        (5, 9, "mail", 1, False),
        (10, 15, "email", 1, False),
    ]
    assert [match.word.idf for match in found] == [3, 3, 1, 3]


def test_a_terms_own_weight_counts_within_its_form():
    completed = Form.of("json", {"load": AS_TYPED, "loads": OTHER_FORM}, expansion=OTHER_FORM)
    found = highlighter(Clause("body", (completed,))).matches("json.loads")
    assert [match.weight for match in found] == [0.5, 0.25]
    phrase = list(clauses_of(q.Phrase("body", ["json", "loads"]), "body", None))
    stock = QueryHighlighter(phrase, {"body": HTML()}).matches("json.loads")
    assert [(match.weight, match.word.idf) for match in stock] == [(1, 1), (1, 1)]


def test_a_long_sections_opening_has_the_start_of_a_phrase_that_runs_out_of_it():
    source = f"<p>{'aa ' * 65}grey heron {FILLER * 99} grey heron"
    (opening,) = highlighter(typed("grey heron")).opening(source)
    assert opening.html.endswith("aa <mark>grey</mark> …")


def test_overlapping_pairs_make_one_mark():
    pairs = highlighter(typed("灯台"), typed("台守"), typed("灯台 台守"))
    assert pairs.mark("古い灯台守と灯台") == "古い<mark>灯台守</mark>と<mark>灯台</mark>"
    assert pairs.snippets("古い灯台守と灯台")[0].matches == ((2, 5), (6, 8))


def test_a_title_is_plain_text():
    assert highlighter(typed("b"), typed("amp")).spans("a <b> &amp; c") == [(3, 4), (7, 10)]
    assert highlighter(typed("tide")).spans("<tide>") == [(1, 5)]


def test_snippets_come_best_first():
    source = f"<p>A heron. {FILLER}<p>Between.<p>A heron and an egret. {FILLER}"
    found = highlighter(typed("heron"), typed("egret")).snippets(source)
    assert [marked_words(snippet.html) for snippet in found] == [["heron", "egret"], ["heron"]]


def test_a_sections_snippet_becomes_one_of_its_page():
    page = Page(f"<div><h1>Birds</h1><p>Many<h2 id=w>Waders</h2><p>A <b>heron</b>. {FILLER}</div>")
    section = page.sections()[1]
    origin = Origin(section.heading, section.anchor, section.page_span, page.fragment)
    (snippet,) = highlighter(typed("heron")).snippets(section.html, origin=origin)
    (expected,) = snippets_html(page.source, "heron", HTML())
    assert dataclasses.asdict(snippet) == dataclasses.asdict(expected)
    assert highlighter(typed("heron")).snippets(section.html)[0].fragment is None


def test_the_opening_has_the_matches_that_lie_in_it():
    birds = highlighter(typed("gulls"), typed("heron"))
    (opening,) = birds.opening(f"<h2>Port</h2><p>{FILLER}{' Wait.' * 99} A heron")
    assert opening.html.startswith("Port · <mark>Gulls</mark> circle")
    assert len(opening.matches) == 1
    assert birds.opening("<p> ") == birds.snippets("<p>Port") == []


def test_a_match_of_another_field_may_lie_inside_one():
    chunks = TEXT(analyzer=HTMLStripCharFilter() | RegexTokenizer(r"\S+"))
    query = query_of(typed("b"), typed("a-b-c", field="chunks")).highlight_clauses()
    assert QueryHighlighter(query, {"body": HTML(), "chunks": chunks}).spans("a-b-c") == [(0, 5)]
