"""Which words are marked: the same from stored offsets, by tokenizing, and with no index."""

import re

import pytest
from whoosh import query as q
from whoosh.analysis import NgramAnalyzer, RegexTokenizer, StemmingAnalyzer
from whoosh.fields import TEXT
from whoosh.formats import Characters

from tests.support import empty_index, hit_for, html_field, index_of, marked_words, search
from whoosh_htmlstrip import HTML, CharFilterAnalyzer, HTMLStripAnalyzer, mark_hit, mark_html

PAGE = "<p>Low tide. The TIDE was low, and tidal pools of the <b>bay</b> lay Bare</p>"


def term(text):
    return q.Term("body", text)


@pytest.mark.parametrize("chars", [False, True])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tide", "tide TIDE"),
        ("tid*", "tide TIDE tidal"),
        ("?ay", "bay lay"),
        ("*oo*", "pools"),
        ("pols~", "pools"),
        ("[bare TO bay]", "bay Bare"),
        ('"low tide"', "Low tide"),
        ('"low tide" OR bare', "Low tide Bare"),
        ('"pools of the bay"', "pools bay"),
        ('"tide low"~2', "TIDE low"),
        ('"bay pools" OR bare', "Bare"),
        ("bay NOT (low AND moon)", "bay"),
        ('bay ANDNOT "tide bay"', "bay"),
        ("bay ANDMAYBE bare", "bay Bare"),
        ("bay^3 OR moon", "bay"),
        ("*", ""),
        (q.Regex("body", "ba.*"), "bay Bare"),
        (q.Variations("body", "pools"), "pools"),
        (q.Sequence([term("low"), q.Prefix("body", "tida")]), "low tidal"),
        (q.DisjunctionMax([term("bay"), term("bare")]), "bay Bare"),
        (q.ConstantScoreQuery(term("bay")), "bay"),
        (q.SpanNear(term("bay"), term("lay")), "bay lay"),
        (q.SpanNear2([term("bay"), term("lay")]), "bay lay"),
        (q.SpanOr([term("bay"), term("lay")]), "bay lay"),
        (q.SpanBefore(term("bay"), term("bare")), "bay Bare"),
        (q.SpanFirst(term("bay"), limit=20), "bay"),
        (q.SpanNot(term("bay"), term("bare")), "bay"),
    ],
)
def test_kinds_of_query(query, expected, chars):
    hit = hit_for(PAGE, query, html_field(chars=chars))
    assert marked_words(mark_hit(hit, "body")) == expected.split()
    assert marked_words(hit.highlights("body")) == expected.split()
    assert mark_html(PAGE, hit.results.q, hit.searcher.schema["body"]) == mark_hit(hit, "body")


@pytest.mark.parametrize("chars", [False, True])
def test_stemmed_terms(chars):
    field = html_field(StemmingAnalyzer(), chars=chars)
    hit = hit_for("<p>Rendered, it renders", "rendering", field)
    assert marked_words(hit.highlights("body")) == ["Rendered", "renders"]


@pytest.mark.parametrize("chars", [False, True])
def test_overlapping_ngrams_make_one_mark(chars):
    hit = hit_for("<p>古い灯台守の家", "灯台守", html_field(NgramAnalyzer(2), chars=chars))
    assert hit.highlights("body") == "古い<mark>灯台守</mark>の家"
    assert mark_hit(hit, "body") == "<p>古い<mark>灯台守</mark>の家"


@pytest.mark.parametrize("chars", [False, True])
def test_a_phrase_is_not_marked_across_a_block_gap(chars):
    hit = hit_for("<p>low<p>tide<p>Low Tide", '"low tide"', html_field(chars=chars, block_gap=9))
    assert marked_words(mark_hit(hit, "body")) == ["Low", "Tide"]


@pytest.mark.parametrize("query", ["tide heron", '"low tide"', '"tide heron"~2'])
def test_tokens_may_come_in_any_order(query):
    class Backwards(RegexTokenizer):
        def __call__(self, value, **arguments):
            tokens = [token.copy() for token in super().__call__(value, **arguments)]
            return iter(tokens if arguments["mode"] == "query" else tokens[::-1])

    source = "low tide, grey heron, low <b>ebb</b> tide"
    assert mark_html(source, query, Backwards()) == mark_html(source, query, RegexTokenizer())


def test_positions_may_run_against_the_text():
    class Mirrored(RegexTokenizer):
        def __call__(self, value, **arguments):
            for token in super().__call__(value, **arguments):
                token.pos = 99 - token.pos
                yield token

    marked = mark_html("low tide low", q.Phrase("body", ["low", "tide"]), Mirrored())
    assert marked == "low <mark>tide</mark> <mark>low</mark>"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (q.SpanNear(term("tide"), term("low"), ordered=False), "0:low 0:tide 0:low 1:tide 1:low"),
        (q.SpanOr([term("tide"), term("heron")]), "0:tide 1:heron 1:tide"),
        (q.SpanBefore(term("heron"), term("egret")), "0:heron 0:egret"),
        (q.SpanBefore(term("low"), term("tide")), "0:low 0:tide 0:tide"),
        (q.SpanBefore(term("tide"), term("tide")), ""),
        (q.SpanContains(q.Phrase("body", ["heron", "tide"]), term("tide")), "0:heron 0:tide"),
        (
            q.SpanNear(term("egret"), q.Phrase("body", ["heron", "tide", "low"]), ordered=False),
            "0:heron 0:tide 0:low 0:egret",
        ),
        (q.SpanFirst(q.And([term("heron"), q.Not(term("egret"))]), 9), ""),
        (q.SpanFirst(q.AndNot(term("heron"), term("crane")), 9), "0:heron"),
        (q.SpanFirst(q.ConstantScoreQuery(term("heron")), 9), "0:heron"),
        (q.Otherwise(term("heron"), term("egret")), "0:heron"),
        (q.SpanNear(term("heron"), q.Term("other", "tide")), ""),
        (q.SpanOr([term("egret"), q.Phrase("other", ["low", "tide"])]), "0:egret"),
    ],
)
def test_the_words_of_one_span_match_share_a_number(query, expected):
    marked = mark_html("low tide low heron tide low egret", query, fieldname="body", numbered=True)
    assert [":".join(m) for m in re.findall(r'match="(\d)".*?>(\w+)', marked)] == expected.split()


def test_terms_of_other_fields_mark_nothing():
    index = empty_index(title=TEXT, body=html_field())
    with index.writer() as writer:
        writer.add_document(title="low tide", body=PAGE)
    (hit,) = search(index, 'title:tide title:"low tide" title:lo* bay')
    assert marked_words(mark_hit(hit, "body")) == ["bay"]


def test_each_segment_gives_its_own_offsets():
    index = index_of(html_field(chars=True), "<p>tide", "<p>none")
    for source in "<div><p>tidal", "<b>a tide</b>":
        writer = index.writer()
        writer.add_document(body=source)
        writer.commit(merge=False)
    assert sorted(mark_hit(hit, "body") for hit in search(index, "tid*")) == [
        "<b>a <mark>tide</mark></b>",
        "<div><p><mark>tidal</mark>",
        "<p><mark>tide</mark>",
    ]


def test_offsets_are_not_used_on_a_stored_value_that_was_not_the_one_indexed():
    index = index_of(html_field(chars=True))
    with index.writer() as writer:
        writer.add_document(body="<h1>Big heron</h1> flies", _stored_body="Big heron flies far")
    assert search(index, "heron")[0].highlights("body") == "Big <mark>heron</mark> flies far"


def test_a_wide_wildcard_reads_no_postings_for_a_short_page(monkeypatch):
    index = index_of(html_field(chars=True), " ".join(f"w{n}" for n in range(999)), "<p>w5 x5")
    (hit,) = search(index, "w* x5")
    monkeypatch.delattr(type(hit.searcher.reader()), "postings")
    assert hit.highlights("body") == "<mark>w5</mark> <mark>x5</mark>"


def test_very_many_offsets_are_not_read(monkeypatch):
    hit = hit_for("aa " * 2000, "aa", html_field(chars=True))
    monkeypatch.delattr(Characters, "decode_characters")
    assert mark_hit(hit, "body").count("<mark>") == 2000


@pytest.mark.parametrize("query", ["herons", "cafe", "elan", "tide", '"low tide"', "w*"])
def test_stored_offsets_serve_folded_and_stemmed_words(query, monkeypatch):
    source = "<p>Herons, caf&eacute; Élan, low t<b>id</b>e " + " ".join(f"w{n}" for n in range(50))
    hit = hit_for(source, query, HTML(lang="en", chars=True))
    monkeypatch.delattr(CharFilterAnalyzer, "indexed_words")
    assert "<mark>" in mark_hit(hit, "body")


def test_stored_offsets_spare_tokenizing(monkeypatch):
    hit = hit_for(PAGE, "bay", TEXT(analyzer=HTMLStripAnalyzer(), stored=True, chars=True))
    monkeypatch.delattr(RegexTokenizer, "__call__")
    assert marked_words(hit.highlights("body")) == marked_words(mark_hit(hit, "body")) == ["bay"]


@pytest.mark.parametrize("query", ["heron", '"grey heron"'])
def test_without_stored_offsets_most_words_are_not_tokenized(query, monkeypatch):
    hit = hit_for(f"<p>{'Gulls circle. ' * 99}A grey heron", query, HTML(chars=False))
    indexed_words, seen = CharFilterAnalyzer.indexed_words, []

    def recording(*arguments):
        seen.extend(words := list(indexed_words(*arguments)))
        return iter(words)

    monkeypatch.setattr(CharFilterAnalyzer, "indexed_words", recording)
    assert marked_words(hit.highlights("body"))[-1] == "heron"
    assert 0 < len(seen) < 9


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (q.SpanContains(q.Phrase("body", ["low", "tide"]), term("tide")), "low tide low tide"),
        (q.SpanNot(term("ebb"), term("heron")), "ebb ebb"),
        (q.SpanNear(term("low"), term("heron"), slop=3, mindist=3), ""),
        (q.SpanNear(term("low"), term("heron"), slop=3, mindist=2), "low heron"),
        (q.SpanNear(term("tide"), term("heron"), slop=1, mindist=2), ""),
    ],
)
def test_a_span_query_marks_each_place_where_it_holds(query, expected):
    marked = mark_html("ebb low tide heron ebb low tide", query)
    assert marked_words(marked) == expected.split()
