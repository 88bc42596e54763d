"""Marks agree with Whoosh's own matching, for every class of query."""

import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from whoosh import query as q
from whoosh.analysis import RegexTokenizer

from tests.support import html_field, index_of, search
from whoosh_htmlstrip import HTML, mark_hit, mark_html

WORDS = ["low", "ebb", "tide", "tides", "tied", "heron"]
FIELD = html_field(RegexTokenizer(), block_gap=2, chars=True)

_word = st.sampled_from(WORDS)
_body = st.just("body")
_term = st.builds(q.Term, _body, _word)
_slop = st.integers(1, 3)
one_word = st.one_of(
    _term,
    st.builds(q.Prefix, _body, st.sampled_from(["ti", "tide", "e"])),
    st.builds(q.Wildcard, _body, st.sampled_from(["*e?", "?o*"])),
    st.builds(q.Regex, _body, st.sampled_from(["ti.e", ".*o"])),
    st.builds(
        q.FuzzyTerm,
        _body,
        st.sampled_from([*WORDS, "herno"]),
        maxdist=st.integers(1, 2),
        prefixlength=st.integers(0, 2),
    ),
    st.builds(q.Variations, _body, _word),
    st.builds(
        q.TermRange, _body, _word | st.none(), _word | st.none(), st.booleans(), st.booleans()
    ),
)
_choice = _term | st.builds(q.Or, st.lists(_term, min_size=2, max_size=2))
_phrase = st.builds(q.Phrase, _body, st.lists(_word, min_size=2, max_size=3), _slop)


def _spans_over(part):
    parts = st.lists(part, min_size=2, max_size=3)
    nearness = {"slop": _slop, "ordered": st.booleans()}
    return st.one_of(
        st.builds(q.Sequence, parts, **nearness),
        st.builds(q.SpanNear, part, part, mindist=st.integers(0, 2), **nearness),
        st.builds(q.SpanNear2, parts, mindist=st.integers(0, 2), **nearness),
        st.builds(q.SpanOr, parts),
        st.builds(q.SpanFirst, part, st.integers(0, 5)),
        st.builds(q.SpanNot, part, part),
        st.builds(q.SpanContains, part, part),
    )


_in_place = st.recursive(_choice | _phrase, _spans_over, max_leaves=4)
_page = st.lists(st.sampled_from([*WORDS, "low", "tide", "<p>"]), min_size=4, max_size=14).map(
    " ".join
)


def compare(source, query):
    """The positions in each of Whoosh's spans, and the positions that we mark."""
    index = index_of(FIELD, source)
    searcher = index.searcher()
    try:
        matcher = query.matcher(searcher, searcher.context(needs_current=True))
        spans = [(span.start, span.end) for span in matcher.spans()] if matcher.is_active() else []
    except Exception:  # Whoosh's span matchers fail when one of their parts has run out.
        assume(False)
    marked = mark_html(source, query, FIELD)
    if spans:
        assert mark_hit(search(index, query)[0], "body") == marked
    words = re.findall(r"(?<!\S)(<mark>)?\w", marked)
    tokens = FIELD.analyzer(source, positions=True)
    return spans, {token.pos for token, mark in zip(tokens, words, strict=True) if mark}


@settings(max_examples=150)
@given(_page, one_word)
def test_a_query_for_one_word(source, query):
    spans, marked = compare(source, query)
    assert marked == {start for start, _ in spans}


@settings(max_examples=600)
@given(_page, _in_place)
def test_phrases_and_span_queries(source, query):
    spans, marked = compare(source, query)
    assert {edge for span in spans for edge in span} <= marked
    assert all(any(start <= position <= end for start, end in spans) for position in marked)


_pairs = [q.SpanBefore, q.SpanCondition, q.AndNot, q.AndMaybe, q.Require, q.Otherwise]
_groups = [q.Ordered, q.And, q.Or, q.DisjunctionMax]
_conditions = st.one_of(
    *(st.builds(kind, _term | _phrase, _term) for kind in _pairs),
    *(st.builds(kind, st.lists(_term | _phrase, min_size=2, max_size=3)) for kind in _groups),
    st.builds(q.ConstantScoreQuery, _term),
)


@settings(max_examples=300)
@given(_page, _conditions)
def test_conditions_mark_a_page_that_they_match(source, query):
    found = bool(list(index_of(FIELD, source).searcher().docs_for_query(query)))
    # Inside a span query, a condition has to hold. By itself, a word counts wherever it stands.
    assert ("<mark>" in mark_html(source, q.SpanFirst(query, 99), FIELD)) == found
    assert "<mark>" in mark_html(source, query, FIELD) or not found


def test_a_sequence_of_choices_marks_only_where_it_occurs():
    low, ebb, tide = (q.Term("body", word) for word in ("low", "ebb", "tide"))
    marked = mark_html("low ebb tide tide", q.Sequence([q.Or([low, ebb]), tide]))
    assert marked == "low <mark>ebb</mark> <mark>tide</mark> tide"


def test_a_swap_is_two_edits():
    assert mark_html("heron", q.FuzzyTerm("body", "herno", maxdist=1)) == "heron"


def test_a_long_phrase_of_one_word():
    phrase = q.Phrase("body", ["aa"] * 400)
    assert mark_html("aa " * 399 + "bb " + "aa " * 8000, phrase).count("<mark>") == 8000


@settings(max_examples=300)
@given(st.lists(st.tuples(_word | st.just("<p>"), st.integers(0, 3)), max_size=12), _in_place)
def test_tokenizing_only_near_the_terms_marks_what_the_index_would(words, query):
    source = "".join(f"{word} {'neighbourhoods ' * gap}" for word, gap in words) + "padding " * 40
    (hit,) = search(index_of(HTML(), source), q.Every())
    hit.results.q = query
    assert mark_html(source, query, HTML()) == mark_hit(hit, "body")
