"""Tokenizing near some terms gives what tokenizing everything does."""

from itertools import combinations

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from whoosh import analysis

from whoosh_htmlstrip import HTML, HTMLStripAnalyzer, UnicodeAnalyzer
from whoosh_htmlstrip.core.analysis.filtered import FilteredText

_PIECES = """tide Pool a C ++ # _ . max_depth os.path 2.5 v3.7 1,000 , 🚩 🇩🇪 🇪 Straße é
    ² ¹² ½ ﷺ ёлка ١٢ 12 Hawaiʻi ʼ 灯 台
    か 물 길 \u1100 \u1161 น \u0e49 \u3099 \u0301 \u200b <b> </b> <b> <p> <sup> &amp;"""
PIECES = [*_PIECES.split(), *[" ", " ", "\n", ", ", " one two six "] * 2]
PADDING = " ." * 500  # Where the terms are dense, everything is tokenized.
ANALYZERS = [HTML().analyzer, HTML(UnicodeAnalyzer(dotted_names=True), block_gap=1).analyzer]


def rows(analyzer, source, **near):
    words = analyzer.indexed_words(FilteredText(source).through(analyzer.char_filters), **near)
    return [(term, start, end, position) for term, position, start, end, _, _ in words]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.sampled_from(ANALYZERS),
    st.integers(0, 3),
)
@example("one か<b>\u3099 two a<b>ﷺ<b>a", ANALYZERS[0], 0)
@example("灯\n台 x² ёлка Hawaiʻi os.path.join <a>Home</a><a>C++</a> max_depth", ANALYZERS[1], 1)
@example("os.path.join path.join", ANALYZERS[1], 0)
def test_the_terms_come_with_their_spans_and_distances(source, analyzer, reach):
    check_against_everything(source, analyzer, reach)


WHOOSH_ANALYZERS = [
    analysis.StandardAnalyzer(),
    analysis.StandardAnalyzer(stoplist=["tide"], minsize=1, maxsize=6),
    analysis.SimpleAnalyzer(),
    analysis.StandardAnalyzer(r"[^,]{1,9}"),
    analysis.StandardAnalyzer(gaps=True),
    analysis.StemmingAnalyzer(),
    analysis.FancyAnalyzer(),
    analysis.SimpleAnalyzer() | analysis.BiWordFilter(),
    UnicodeAnalyzer() | analysis.StemFilter(),
]
MORE_PIECES = ["the", "Tides", "İ", "ΑΣ", "Α", "'", "..", "<a>1</a>", "<sup>tide</sup>"]


@pytest.mark.parametrize("analyzer", WHOOSH_ANALYZERS, ids=range(len(WHOOSH_ANALYZERS)))
@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(PIECES + MORE_PIECES * 2), max_size=12).map("".join),
    st.sampled_from([{}, {"split_inline": True}, {"block_gap": 1}]),
    st.integers(0, 1),
)
@example("İİİİ İİİİ tide one", {}, 0)
@example("ΑΣ'Α", {}, 0)
@example("the Tides, os.path path é.tide tide a..tide pool<sup>tide</sup>", {}, 0)
@example("one the two <p>six<p>one <a>Low</a><a>tide</a>", {"split_inline": True}, 1)
def test_any_analyzer_gives_the_same_terms_near_them(analyzer, source, options, reach):
    check_against_everything(
        source, HTMLStripAnalyzer(analyzer, **options), reach, padding=" " * 999
    )


def test_the_standard_analyzer_skips_the_rest_too():
    source = "<p>The grey Herons.nest by a heron" + PADDING
    found = rows(HTMLStripAnalyzer(), source, near=["heron", "the"])
    assert [term for term, *_ in found] == ["herons.nest", "heron"]


def check_against_everything(source, analyzer, reach, padding=PADDING):
    everything = rows(analyzer, source + padding)
    terms = sorted({term for term, *_ in everything})
    for near in [*combinations(terms, 1), *zip(terms, reversed(terms), strict=True)]:
        expected = [row for row in everything if row[0] in near]
        found = rows(analyzer, source + padding, near=near, reach=reach)
        found = [row for row in found if row[0] in near]
        assert [row[:3] for row in found] == [row[:3] for row in expected]
        positions = [(ours[3], true[3]) for ours, true in zip(found, expected, strict=True)]
        for (first, true_first), (second, true_second) in combinations(positions, 2):
            assert min(second - first, reach + 1) == min(true_second - true_first, reach + 1)


@pytest.mark.parametrize(
    ("near", "reach", "expected"),
    [
        (["heron"], 0, "heron"),
        (["heron"], 2, "heron stands still"),
        (["her"], 0, "heron"),
        (["herons", "heron", "still"], 0, "heron still"),
        (["灯台"], 0, "灯 灯台"),
        (["елка"], 0, "ёлка елка"),
        (["gull"], 5, ""),
        ([], 5, ""),
    ],
)
def test_the_rest_is_skipped(near, reach, expected):
    source = "<p>A grey Heron stands still at the café, 白い灯台の光, ёлка" + PADDING
    found = rows(ANALYZERS[0], source, near=near, reach=reach)
    assert [term for term, *_ in found] == expected.split()


@pytest.mark.parametrize(
    ("analyzer", "near"),
    [
        (HTML(lang="en").analyzer, ["heron"]),
        (HTML().analyzer, [f"word{n}" for n in range(101)]),
        (HTML().analyzer, ["e"]),
    ],
)
def test_everything_is_tokenized_for_filters_and_for_many_or_dense_terms(analyzer, near):
    source = "<p>The grey herons stand still"
    assert rows(analyzer, source, near=near) == rows(analyzer, source)
