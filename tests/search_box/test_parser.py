"""The query is an ordinary one, for any schema, whatever is typed."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import analysis, fields, scoring
from whoosh import query as q

from tests import invariants
from tests.strategies import joined
from tests.support import empty_index
from whoosh_htmlstrip import HTML, HTMLSearcher, SearchBoxParser


@pytest.fixture
def searcher():
    index = empty_index(
        kind=fields.ID(stored=True), year=fields.NUMERIC, title=fields.TEXT, body=HTML()
    )
    with index.writer() as writer:
        writer.add_document(kind="bird", year=2, title="Herons", body="They wade at low tide")
        writer.add_document(kind="bird", year=1, title="Egrets", body="Like a heron, in e-mails")
        writer.add_document(kind="sea", year=3, title="Tides", body="No herons come")
    return HTMLSearcher(index)


def numbers(results):
    return [hit.docnum for hit in results]


def test_fields_are_a_name_a_list_or_boosts(searcher):
    assert numbers(searcher.ask("title", "heron")) == [0]
    assert numbers(searcher.ask(["title", "body"], "heron wade")) == [0]
    assert numbers(searcher.ask({"title": 9, "body": 1}, "heron"))[0] == 0
    assert numbers(searcher.ask({"title": 0.01, "body": 1}, "heron")) == [1, 2, 0]


@pytest.mark.parametrize(
    ("given_fields", "error", "message"),
    [
        ("text", KeyError, "'text' is not in the schema"),
        ("year", ValueError, "'year' is NUMERIC, not a text field"),
        ([], ValueError, "at least one field"),
        ({"body": -1}, ValueError, "boost of field 'body'"),
        ({"body": "2"}, ValueError, "boost of field 'body'"),
    ],
)
def test_bad_fields_are_named(searcher, given_fields, error, message):
    with pytest.raises(error, match=message):
        SearchBoxParser(searcher, given_fields)


def test_a_language_is_a_str(searcher):
    with pytest.raises(TypeError, match="lang takes a language"):
        searcher.ask("body", "heron", lang=["de"])


def test_bytes_are_refused(searcher):
    with pytest.raises(TypeError, match="decode it first"):
        searcher.ask("body", b"heron")


def test_the_arguments_are_those_of_search(searcher):
    def ask(**arguments):
        return searcher.ask(["title", "body"], "heron", **arguments)

    assert numbers(ask(filter=q.Term("kind", "sea"))) == [2]
    assert numbers(ask(sortedby="year")) == [1, 0, 2]
    assert ask(groupedby="kind").groups().keys() == {"bird", "sea"}
    assert (len(ask(limit=1)), len(numbers(ask(limit=1)))) == (3, 1)
    assert {hit.docnum: hit.matched_terms() for hit in ask(terms=True)} == {
        0: [("title", b"herons")],
        1: [("body", b"heron")],
        2: [("body", b"herons")],
    }


@pytest.mark.parametrize("weighting", [scoring.BM25F, scoring.TF_IDF, scoring.Frequency])
def test_a_stock_searcher_takes_the_query(searcher, weighting):
    query = SearchBoxParser(searcher, "body").parse("heron emails -tide?")
    stock = searcher._ix.searcher(weighting=weighting)
    assert numbers(stock.search(query)) == [1, 2]
    assert numbers(stock.search((query & q.Term("kind", "sea")).normalize())) == [2]
    assert '<b class="match term0">heron</b>' in stock.search(query)[0].highlights("body")


def test_the_query_is_a_value(searcher):
    query = SearchBoxParser(searcher, "body").parse("low tide NOT heron")
    for same in pickle.loads(pickle.dumps(query)), query.copy(), query.accept(lambda part: part):
        assert (same, hash(same)) == (query, hash(query))
        assert searcher.search(same)[0].score == searcher.search(query)[0].score
    doubled = searcher.search(query.with_boost(2))[0].score
    assert doubled == pytest.approx(2 * searcher.search(query)[0].score)
    assert "body:tide" in str(query)


FIELDS = {
    "standard": fields.TEXT(stored=True),
    "not stored": fields.TEXT(),
    "no positions": fields.TEXT(phrase=False),
    "stemming": fields.TEXT(analysis.StemmingAnalyzer(), stored=True),
    "language": fields.TEXT(analysis.LanguageAnalyzer("en"), stored=True),
    "fancy": fields.TEXT(analysis.FancyAnalyzer(), stored=True),
    "keywords": fields.KEYWORD(lowercase=True),
    "html": HTML(chars=False, phrase=False),
}


@pytest.mark.parametrize("name", FIELDS)
@pytest.mark.parametrize(
    "text",
    ["how do I reset my pasword?", "passwords", "reset passw", '"reset password"', "cafe -router"],
)
def test_any_text_field_will_do(site, name, text):
    made = site(FIELDS[name], a="reset password in the café", b="the router of a café")
    assert made.found(text) == "a"


@pytest.mark.parametrize("field", [fields.NGRAM(), fields.NGRAMWORDS(), fields.ID()])
def test_fields_of_other_terms_than_words(site, field):
    assert site(field, a="lighthouse", b="lightning").found("lighthouse ") == "a"


@pytest.mark.parametrize(
    "step", [analysis.BiWordFilter(), analysis.MultiFilter(index=analysis.PassFilter())]
)
@pytest.mark.parametrize("text", ["1_2", '"_"', "123~", "12*", "tyde"])
def test_a_filter_that_raises_for_no_words_takes_any_text(site, step, text):
    analyzer = analysis.RegexTokenizer("[a-z]+") | analysis.StemFilter() | step
    made = site(fields.TEXT(analyzer, stored=True), a="TIDE low tide")
    is_mended = text == "tyde" and isinstance(step, analysis.MultiFilter)
    assert made.found(text) == ("a" if is_mended else "")


def test_an_empty_index_finds_nothing():
    assert not HTMLSearcher(empty_index(body=HTML())).ask("body", "pasword reset*")


def test_the_top_hits_are_those_of_a_full_search(site):
    made = site(
        **{
            f"d{n}": "mud " * (n % 17) + "heron " * (n % 5) + "egret " * (n % 7 == 0)
            for n in range(400)
        }
    )
    for text in "heron^9 egret^3 mud?", "heron^5 NOT egret", "(egret OR mud^4) AND heron":
        everything, top = made.ask(text), made.ask(text, limit=3)
        assert (len(top), numbers(top)) == (len(everything), numbers(everything)[:3])


HOSTILE = [
    "heron " * 5000,
    " ".join(f"w{number}" for number in range(5000)),
    "(" * 5000 + "heron",
    "(" * 140 + "heron" + ")" * 140,
    "NOT " * 70 + "heron",
    "a OR " * 2000,
    "heron" + " ANDNOT y" * 30,
    "* " * 500,
    "heron^" + "9" * 290,
    "x^0",
    '"the the the"~1000',
    '"the the"~' + "9" * 280,
    "heron\ud800egret",
    "heron\0",
    "x" * 10_000,
    "灯" * 10_000,
    "\u0301" * 400,
    "a_" * 200,
    "ﷺ" * 300,
]


@pytest.mark.parametrize("field", [HTML(), HTML(lang="de"), fields.TEXT(stored=True)])
@pytest.mark.parametrize("text", HOSTILE, ids=lambda text: ascii(text[:12]))
def test_no_text_raises(site, field, text):
    made = site(field, a="the heron " + "the " * 3000, b="灯台 egret")
    hits = made.ask(text)
    assert {hit["name"] for hit in hits} <= {"a", "b"}
    assert all(isinstance(hit.highlights("body"), str) for hit in hits)


@settings(max_examples=400)
@given(
    sources=st.lists(joined(invariants.PAGE_PIECES, 12), min_size=1, max_size=3),
    text=joined(invariants.TYPED_PIECES, 6),
    lang=st.sampled_from([None, "de", "ar"]),
    options=st.sampled_from([{}, {"chars": False}, {"lang": "en"}]),
)
def test_whatever_is_found_is_marked(sources, text, lang, options):
    invariants.what_is_found_is_marked(sources, text, lang, options)


@pytest.mark.parametrize("nothing", [set(), [], q.Or([]), q.NullQuery, q.Term("kind", "none")])
def test_an_empty_filter_admits_nothing(searcher, nothing):
    assert len(searcher.ask("body", "heron", filter=nothing)) == 0
    assert len(searcher.ask("body", "NOT heron", filter=nothing)) == 0
    assert len(searcher.ask("body", "heron", mask=nothing)) == 2


def test_words_are_judged_among_the_admitted_documents(site):
    made = site(a="heron", b="egret")
    made.add(c="heron egret marzipan")
    secret = q.Term("name", "c")
    hidden = made.searcher.search(secret)
    for rights in {"filter": {0, 1}}, {"filter": q.Not(secret)}, {"mask": secret}, {"mask": hidden}:
        assert sorted(numbers(made.ask("heron egret", **rights))) == [0, 1]
        parser = SearchBoxParser(made.searcher, "body", **rights)
        assert (parser.correct("heron marzipam"), parser.correct("herno")) == (None, "heron")
        assert numbers(made.searcher.search(parser.parse("heron"))) == [0]
    with pytest.raises(TypeError, match="filter takes a query"):
        made.ask("heron", filter="a")


def test_the_query_counts_right_inside_a_users_own(site):
    texts = (f"{'heron egret' if n % 3 else 'gull'} {'tern ' * (n % 2)}" for n in range(300))
    made = site(**{f"d{n}": text for n, text in enumerate(texts)})
    typed = SearchBoxParser(made.searcher, "body").parse("where do the heron and egret nest?")
    tern = q.Term("body", "tern")
    for query, count in (q.Or([typed, tern]), 250), (typed & tern, 100), (tern - typed, 50):
        top, everything = (made.searcher.search(query, limit=limit) for limit in (5, None))
        assert (len(top), len(numbers(everything))) == (count, count)
        assert [hit.score for hit in top] == pytest.approx([hit.score for hit in everything[:5]])
