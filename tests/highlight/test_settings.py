"""The settings that Whoosh's manual makes on `results`, made on those of an `HTMLSearcher`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh import highlight
from whoosh.analysis import DoubleMetaphoneFilter, NgramFilter
from whoosh.fields import TEXT

from tests.support import hit_for, index_of, marked_words
from whoosh_htmlstrip import (
    HTML,
    BlockFragmenter,
    HTMLHighlighter,
    HTMLSearcher,
    UnicodeAnalyzer,
    mark_html,
    snippets_html,
)

MORNING = "<p>Early on most mornings a grey heron stands beside the old stone jetty"
FILLER = "Gulls circle over the harbour while boats come and go. "


def shown(source, query="heron", **settings):
    """`formatter_tagname="b"` stands for `results.formatter.tagname = "b"`."""
    with HTMLSearcher(index_of(HTML(), source)) as searcher:
        results = searcher.find("body", query)
        for name, value in settings.items():
            part, _, attribute = name.rpartition("_")
            setattr(getattr(results, part) if part else results, attribute, value)
        return results[0].highlights("body")


@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        ({}, "mark", "mark"),
        ({"tagname": "em"}, "em", "em"),
        ({"classname": 'a"b'}, 'mark class="a&quot;b"', 'mark class="a&quot;b"'),
        ({"termclass": "t"}, 'mark class="t0"', 'mark class="t1"'),
        ({"termclass": "t", "maxclasses": 1}, 'mark class="t0"', 'mark class="t0"'),
        (
            {"classname": "a", "termclass": "t", "attrquote": "'"},
            "mark class='a t0'",
            "mark class='a t1'",
        ),
    ],
)
def test_the_formatters_tags(settings, first, second):
    settings = {f"formatter_{name}": value for name, value in settings.items()}
    end = f"</{first.split()[0]}>"
    assert shown("<p>Heron, egret, heron", "heron egret", **settings) == (
        f"<{first}>Heron{end}, <{second}>egret{end}, <{first}>heron{end}"
    )


def test_a_setting_keeps_to_its_results():
    shown(MORNING, formatter_tagname="em", fragmenter_surround=0)
    assert shown(MORNING) == mark_html(MORNING, "heron").removeprefix("<p>")


@pytest.mark.parametrize("gap", ["", f"<p>{FILLER}"])
def test_between_parts_snippets_even_if_they_touch(gap):
    source = f"<p>One heron. {FILLER * 2}{gap}<p>Another heron. {FILLER * 2}"
    assert shown(source, formatter_between="<br>").count("<br>") == 1


@pytest.mark.parametrize(
    ("source", "surround", "expected"),
    [
        (MORNING, 0, "… <mark>heron</mark> …"),
        (MORNING, 8, "… a grey <mark>heron</mark> stands …"),
        (MORNING.replace(" ", "\n      "), 8, "… a grey <mark>heron</mark> stands …"),
        (
            f"<p>{FILLER}{MORNING}",
            40,
            "… and go. · Early on most mornings a grey <mark>heron</mark>"
            " stands beside the old stone jetty",
        ),
        ("<p>Fees<h2>Birds</h2><p>A heron<h2>Boats</h2>", 99, "Birds · A <mark>heron</mark>"),
    ],
)
def test_surround(source, surround, expected):
    assert shown(source, fragmenter_surround=surround) == expected


PIECES = [
    "heron ",
    "heron",
    "a ",
    "estuary. ",
    "灯台",
    "\n   ",
    "<p>",
    "<h2>",
    "<td>",
    "<title>x</title>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.integers(0, 40), st.integers(5, 60))
def test_surround_and_maxchars_are_both_limits(pieces, surround, maxchars):
    highlighter = HTMLHighlighter(BlockFragmenter(maxchars, surround))
    (snippet,) = snippets_html("".join(pieces) + " heron", "heron", top=1, highlighter=highlighter)
    assert len(snippet.text) <= maxchars
    assert snippet.matches[0][0] <= surround
    assert len(snippet.text) - snippet.matches[-1][1] <= surround


def test_maxchars():
    source = f"<p>{FILLER * 9}A heron. {FILLER * 9}"
    assert len(shown(source, fragmenter_maxchars=40)) < 60
    assert len(shown(source, fragmenter_maxchars=500)) > 400


@pytest.mark.parametrize(("charlimit", "marks"), [(6, 0), (7, 1), (60, 1), (500, 2), (None, 2)])
def test_charlimit_counts_visible_characters(charlimit, marks):
    source = f"<style>{'p{}' * 500}</style><p>A{' ' * 99}heron. {FILLER * 5}<p>Another heron"
    assert len(marked_words(shown(source, fragmenter_charlimit=charlimit))) == marks


def test_the_limits_hold_under_whooshs_highlighter():
    stock = highlight.Highlighter(BlockFragmenter(50, 4, 20), None, highlight.UppercaseFormatter())
    hit = hit_for("aaa bbb heron ccc ddd eee fff heron ggg", "heron", TEXT(stored=True), stock)
    assert hit.highlights("body") == "bbb HERON ccc"


def test_orders_go_by_the_scorer_and_by_the_length_that_is_shown():
    source = f"<p>Heron{' ' * 99}one. {FILLER}<p>{FILLER}<p>HERON the second. {FILLER}"
    assert marked_words(shown(source, order=highlight.LONGER)) == ["HERON", "Heron"]
    assert marked_words(shown(source, order=highlight.SHORTER)) == ["Heron", "HERON"]
    later = shown(source, order=highlight.SCORE, scorer=lambda fragment: fragment.endchar)
    assert marked_words(later) == ["HERON", "Heron"]


@pytest.mark.parametrize(("query", "word"), [("cafe", "café"), ("東京", "東京"), ("the", "The")])
def test_with_no_index_words_are_found_as_the_field_finds_them(query, word):
    source = "<p>The café in 東京都"
    assert marked_words(mark_html(source, query)) == [word]
    assert marked_words(snippets_html(source, query)[0].html) == [word]


@pytest.mark.parametrize("stacking", [NgramFilter(2, 4), DoubleMetaphoneFilter(combine=True)])
def test_terms_that_share_a_position_are_not_searched_as_a_phrase(stacking):
    assert mark_html("<p>heron", "heron", UnicodeAnalyzer() | stacking) == "<p><mark>heron</mark>"
