"""What Whoosh expects of an analyzer."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from hypothesis import given
from whoosh import analysis, highlight
from whoosh.analysis import CompositionError, LowercaseFilter, RegexTokenizer, StemmingAnalyzer
from whoosh.fields import KEYWORD, NGRAMWORDS, TEXT

from tests import invariants, strategies
from tests.support import finds, hit_for, html_field, index_of, search, spelled, words
from whoosh_htmlstrip import (
    HTMLStripAnalyzer,
    HTMLStripCharFilter,
    MappingCharFilter,
    mark_hit,
    snippets,
    strip_html,
)

PAGE = "<h1 class=title>Caf&eacute; rules</h1>\r\n<p>No un<b>usual</b> WiFi-sharing</p>"
CHAINS = {
    "standard": analysis.StandardAnalyzer(),
    "stemming": StemmingAnalyzer(),
    "fancy": analysis.FancyAnalyzer(),
    "keyword": analysis.KeywordAnalyzer(commas=True),
    "id": analysis.IDAnalyzer(),
    "language": analysis.LanguageAnalyzer("de"),
    "ngram": analysis.NgramAnalyzer(2, 3),
    "ngram words": analysis.NgramWordAnalyzer(2, 3),
    "path": analysis.PathTokenizer(),
    "biword": RegexTokenizer() | analysis.BiWordFilter(),
    "shingle": RegexTokenizer() | analysis.ShingleFilter(),
    "metaphone": RegexTokenizer() | analysis.DoubleMetaphoneFilter(),
    "multi": RegexTokenizer() | analysis.MultiFilter(index=LowercaseFilter()),
    "tee": RegexTokenizer() | analysis.TeeFilter(LowercaseFilter(), analysis.ReverseTextFilter()),
}


def test_it_wraps_the_standard_analyzer():
    assert spelled(HTMLStripAnalyzer(), PAGE) == [
        ("café", "Caf&eacute;"),
        ("rules", "rules"),
        ("no", "No"),
        ("unusual", "un<b>usual"),
        ("wifi", "WiFi"),
        ("sharing", "sharing"),
    ]


@pytest.mark.parametrize("name", CHAINS)
@pytest.mark.parametrize("chars", [False, True])
def test_any_chain_gives_the_tokens_of_the_stripped_text(name, chars):
    arguments = {"mode": "index", "positions": True, "chars": chars}
    expected = words(CHAINS[name], strip_html(PAGE).text, **arguments)
    assert expected
    assert words(HTMLStripAnalyzer(CHAINS[name]), PAGE, **arguments) == expected


@pytest.mark.parametrize("name", CHAINS)
@pytest.mark.parametrize("source", ["", "<br>", "<!-- x -->", "<", "a", PAGE])
@pytest.mark.parametrize("structure", [{}, {"block_gap": 9, "split_inline": True}])
def test_no_str_makes_a_writer_fail(name, source, structure):
    field = html_field(CHAINS[name], chars=True, boosts={"h1": 2}, **structure)
    assert [fields["body"] for fields in index_of(field, source).searcher().documents()] == [source]


def test_a_bug_in_a_users_filter_is_not_hidden():
    class Faulty(analysis.Filter):
        def __call__(self, tokens):
            raise UnboundLocalError("boost")

    with pytest.raises(UnboundLocalError):
        words(HTMLStripAnalyzer(RegexTokenizer() | Faulty()), PAGE)


def test_markup_is_not_searched_and_the_stored_field_is_untouched():
    index = index_of(html_field(), PAGE)
    assert [hit["body"] for hit in search(index, "café unusual")] == [PAGE]
    assert search(index, "h1 OR class OR title OR eacute OR usual").is_empty()


def test_offsets_are_corrected_after_the_last_filter():
    chain = HTMLStripCharFilter() | RegexTokenizer()
    assert spelled(chain | analysis.IntraWordFilter(), "<p>W<b>i</b>&#70;i") == [
        ("Wi", "W<b>i"),
        ("Fi", "&#70;i"),
    ]
    assert spelled(chain | analysis.NgramFilter(2), "&eacute;t<i>&eacute;</i>") == [
        ("ét", "&eacute;t"),
        ("té", "t<i>&eacute;"),
    ]


def test_composing_leaves_the_original_alone_and_keeps_stripping():
    base = HTMLStripAnalyzer(RegexTokenizer())
    assert words(base | LowercaseFilter(), "<p>Tide") == ["tide"]
    assert words(base, "<p>Tide") == ["Tide"]


@pytest.mark.parametrize(
    "compose",
    [
        lambda: RegexTokenizer() | HTMLStripCharFilter(),
        lambda: analysis.StandardAnalyzer() | HTMLStripCharFilter(),
        lambda: RegexTokenizer() | HTMLStripAnalyzer(),
        lambda: HTMLStripCharFilter() | LowercaseFilter(),
        lambda: HTMLStripAnalyzer() | HTMLStripCharFilter(),
    ],
)
def test_the_wrong_order_fails_at_once(compose):
    with pytest.raises(CompositionError):
        compose()


def test_what_is_no_analyzer_is_refused():
    with pytest.raises(TypeError, match="expected a Whoosh analyzer"):
        HTMLStripAnalyzer(StemmingAnalyzer)
    with pytest.raises(TypeError, match="add a tokenizer"):
        HTMLStripCharFilter()("<p>a")
    with pytest.raises(TypeError, match="decode it first"):
        HTMLStripAnalyzer()(b"<p>a")


def test_an_unknown_option_is_told_every_known_one():
    with pytest.raises(TypeError, match=r"unknown option 'boost'.* exclude.* boosts, block_gap"):
        HTMLStripAnalyzer(boost={"h1": 2})


def test_a_chain_that_strips_already_is_not_stripped_twice():
    chain = HTMLStripCharFilter(exclude="nav", keep_cdata=True) | analysis.StandardAnalyzer()
    analyzer = HTMLStripAnalyzer(chain, block_gap=5, exclude="footer")
    source = "<nav>no</nav>List&lt;String&gt;<p><![CDATA[raw]]><footer>no"
    tokens = analyzer(source, positions=True)
    assert [(t.text, t.pos) for t in tokens] == [("list", 0), ("string", 1), ("raw", 7)]
    assert words(chain, source)[-1] == "no"
    assert HTMLStripAnalyzer(HTMLStripAnalyzer(exclude="a"), exclude="a") == HTMLStripAnalyzer(
        exclude="a"
    )


def unstarred(text):
    return MappingCharFilter({"*": ""}).apply(text)


class ThenUnstar(HTMLStripCharFilter):
    def apply(self, text):
        stripped = super().apply(text)
        return stripped.then(unstarred(stripped.text))


class UnstarFirst(HTMLStripCharFilter):
    def apply(self, text):
        return unstarred(text).then(super().apply(unstarred(text).text))


@pytest.mark.parametrize("subclass", [ThenUnstar, UnstarFirst])
@pytest.mark.parametrize("chars", [False, True])
def test_a_subclass_that_composes_keeps_the_page(subclass, chars):
    source = "***<h2 id=a>Low</h2><p>*ti*de <textarea>tide</textarea>"
    field = html_field(subclass() | RegexTokenizer(), chars=chars, boosts={"h2": 2}, block_gap=9)
    tokens = field.analyzer(source, positions=True, chars=True)
    assert [(t.pos, t.boost, t.startchar) for t in tokens] == [(0, 2, 12), (10, 1, 24), (20, 1, 40)]
    hit = hit_for(source, "tide", field)
    assert mark_hit(hit, "body") == source.replace("ti*de", "<mark>ti*de</mark>")
    assert snippets(hit, "body")[0].anchor == "a"


def test_tokens_with_offsets_can_be_kept():
    tokens = list(HTMLStripAnalyzer()("<p>low <b>tide", chars=True))
    assert [(t.text, t.startchar, t.endchar) for t in tokens] == [("low", 3, 6), ("tide", 10, 14)]


def test_tokens_without_offsets_are_not_copied():
    first, second = HTMLStripAnalyzer()("<p>low tide")
    assert first is second


def test_start_char_and_start_pos_apply():
    (token,) = HTMLStripAnalyzer()("<p>tide", chars=True, positions=True, start_char=9, start_pos=4)
    assert (token.startchar, token.endchar, token.pos) == (12, 16, 4)


class Unruly(analysis.Tokenizer):
    """Sets no flags, and gives offsets that run backwards and past the end."""

    def __call__(self, value, **arguments):
        for start, end in (4, 8), (0, 3), (4, 99):
            yield analysis.Token(text=value[start:end], startchar=start, endchar=end, pos=start)


def test_offsets_may_run_backwards_or_past_the_end():
    tokens = spelled(HTMLStripAnalyzer(Unruly()), "<b>low</b> <i>tide</i>")
    assert [source for _, source in tokens] == ["tide", "low", "tide"]


def test_missing_offsets_are_supplied():
    tokens = spelled(HTMLStripAnalyzer(analysis.PathTokenizer()), "<b>/a&amp;b/c</b>")
    assert tokens == [("/a&b", "/a&amp;b"), ("/a&b/c", "/a&amp;b/c")]


def test_queries_are_not_html():
    assert words(HTMLStripAnalyzer(), "List<String>", mode="query") == ["list", "string"]
    assert finds(html_field(), "<code>List&lt;String&gt;</code>", "List<String>")
    assert not finds(html_field(), "<code>List&lt;Long&gt;</code>", "List<String>")


def test_the_highlight_function_marks_the_source():
    fragmenter, formatter = highlight.WholeFragmenter(), highlight.UppercaseFormatter()
    source = "<p title=tide>A &amp; tide"
    marked = highlight.highlight(source, ["tide"], HTMLStripAnalyzer(), fragmenter, formatter)
    assert marked == "<p title=tide>A &amp; TIDE"


@pytest.mark.parametrize(
    "fragmenter",
    [highlight.ContextFragmenter, highlight.PinpointFragmenter, highlight.WholeFragmenter],
)
@pytest.mark.parametrize("chars", [False, True])
def test_stock_highlighters_mark_the_source(fragmenter, chars):
    stock = highlight.Highlighter(fragmenter(), formatter=highlight.UppercaseFormatter())
    hit = hit_for("<p id=tide>&lt;&lt; low <b>tide</b> now", "tide", html_field(chars=chars), stock)
    assert "<b>TIDE</b>" in hit.highlights("body")
    assert "id=TIDE" not in hit.highlights("body")


def test_keyword_field():
    field = KEYWORD(analyzer=HTMLStripAnalyzer(analysis.KeywordAnalyzer(commas=True)))
    lexicon = index_of(field, "<p>R&amp;D, sea <b>glass</b></p>").reader().field_terms("body")
    assert list(lexicon) == ["R&D", "sea glass"]


def test_ngramwords_field():
    field = NGRAMWORDS(3, 4, stored=True, tokenizer=HTMLStripCharFilter() | RegexTokenizer())
    source = "<section>light<b>house</b></section>"
    assert not finds(field, source, "sect")
    marked = mark_hit(hit_for(source, "ghthou", field), "body")
    assert marked == "<section>li<mark>ght</mark><b><mark>hou</mark>se</b></section>"


def test_spelling_suggests_whole_words_of_the_text():
    field = TEXT(analyzer=HTMLStripAnalyzer(StemmingAnalyzer()), spelling=True)
    searcher = index_of(field, "<section>Render<i>ing</i></section>").searcher()
    assert searcher.suggest("body", "rendring") == ["rendering"]
    assert searcher.suggest("body", "sectoin") == []


def test_term_vectors_hold_source_offsets():
    field = TEXT(analyzer=HTMLStripAnalyzer(), chars=True, vector=True)
    vector = index_of(field, "<p>caf&eacute;").reader().vector_as("characters", 0, "body")
    assert list(vector) == [("café", [(0, 3, 14)])]


def test_morphology_is_forwarded():
    stemming = HTMLStripAnalyzer(StemmingAnalyzer())
    assert stemming.has_morph()
    assert not HTMLStripAnalyzer().has_morph()
    assert words(stemming, "<p>rendering") == ["render"]
    assert words(stemming, "<p>rendering", no_morph=True) == ["rendering"]


def test_clean_is_forwarded():
    class Cleaning(RegexTokenizer):
        def clean(self):
            self.is_clean = True

    analyzer = HTMLStripAnalyzer(Cleaning())
    analyzer.clean()
    assert analyzer.analyzer.is_clean
    HTMLStripAnalyzer(RegexTokenizer()).clean()


def test_structure_follows_several_filters_ahead_of_the_stripper():
    early = MappingCharFilter({"*": ""}) | MappingCharFilter({"[": "<b>", "]": "</b>"})
    analyzer = HTMLStripAnalyzer(early | HTMLStripCharFilter() | RegexTokenizer(), boosts={"b": 2})
    tokens = analyzer("**a [b] c", chars=True)
    assert [(t.text, t.boost, t.startchar) for t in tokens] == [
        ("a", 1, 2),
        ("b", 2, 5),
        ("c", 1, 8),
    ]


def test_equality_truth_and_repr():
    analyzer = HTMLStripAnalyzer(exclude="nav", block_gap=5)
    assert analyzer
    assert analyzer == HTMLStripAnalyzer(exclude="nav", block_gap=5)
    assert analyzer != HTMLStripAnalyzer(exclude="footer", block_gap=5)
    assert analyzer != HTMLStripAnalyzer(exclude="nav")
    assert analyzer != HTMLStripAnalyzer(RegexTokenizer(), exclude="nav", block_gap=5)
    assert repr(analyzer).startswith("HTMLStripAnalyzer(HTMLStripCharFilter(exclude='nav') | ")
    assert repr(analyzer).endswith(", block_gap=5)")


def test_use_leaves_nothing_on_the_instance():
    analyzer = HTMLStripAnalyzer(boosts={"h1": 2}, **strategies.OPTIONS)
    before = pickle.dumps(analyzer)
    spelled(analyzer, PAGE)
    assert pickle.dumps(analyzer) == before


def test_threads_and_abandoned_streams_change_nothing():
    def make():
        return HTMLStripAnalyzer(boosts={"h1": 2}, block_gap=5, split_inline=True, exclude="nav")

    def tokens(analyzer, source, limit=None):
        stream = islice(analyzer(source, chars=True, positions=True), limit)
        return [(t.text, t.pos, t.startchar, t.endchar, t.boost) for t in stream]

    def after_abandoning(source):
        tokens(shared, source, limit=3)
        return tokens(shared, source)

    shared = make()
    sources = [f"<nav>{'x' * n}</nav>{PAGE}word{n}" * 50 for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(after_abandoning, sources)) == [tokens(make(), s) for s in sources]


@given(strategies.soup, strategies.options)
def test_tokens_are_in_range(source, options):
    invariants.tokens_are_in_range(source, options)
