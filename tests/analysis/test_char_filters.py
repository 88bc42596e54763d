import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh.analysis import RegexTokenizer, StandardAnalyzer
from whoosh.fields import TEXT

from tests.support import hit_for, spelled, words
from whoosh_htmlstrip import (
    CharFilter,
    HTMLStripAnalyzer,
    HTMLStripCharFilter,
    MappingCharFilter,
    PatternReplaceCharFilter,
    mark_hit,
)

SHARP_S = MappingCharFilter({"ß": "ss"})


class Unhyphenate(CharFilter):
    def edits(self, text):
        return ((*match.span(), "") for match in re.finditer("-\n", text))


def test_a_subclass_needs_no_offset_arithmetic():
    analyzer = HTMLStripCharFilter() | Unhyphenate() | RegexTokenizer()
    assert spelled(analyzer, "<p>light-\n<b>house</b>") == [("lighthouse", "light-\n<b>house")]


def test_the_longest_key_wins_and_output_is_not_read_again():
    mapping = MappingCharFilter({"a": "b", "ab": "X", "b": "a", "]": "", "^": "."})
    assert mapping.apply("aab]b^").text == "bXa."
    assert MappingCharFilter({}).apply("a").text == "a"


@given(
    st.sampled_from(["a+", "(a)(b)?", "b*", "^|$", "(?<=a)", r"\s"]),
    st.sampled_from(["", "x", r"[\g<0>]", str]),
    st.text("ab \n"),
)
def test_a_pattern_replaces_as_re_does(pattern, replacement, text):
    replaced = PatternReplaceCharFilter(pattern, replacement).apply(text)
    assert replaced.text == re.sub(pattern, replacement, text)


def test_a_pattern_has_no_length_limit():
    replaced = PatternReplaceCharFilter(r"\[.*?\]", "").apply(f"a[{'x' * 100_000}]b")
    assert (replaced.text, replaced.source_span(1, 2)) == ("ab", (100_003, 100_004))


def test_filters_run_in_the_order_given():
    source = "<p>Stra&szlig;e Fuß"
    after = HTMLStripCharFilter() | SHARP_S | RegexTokenizer()
    before = SHARP_S | HTMLStripCharFilter() | RegexTokenizer()
    assert spelled(after, source) == [("Strasse", "Stra&szlig;e"), ("Fuss", "Fuß")]
    assert spelled(before, source) == [("Straße", "Stra&szlig;e"), ("Fuss", "Fuß")]


def test_grouping_makes_no_difference():
    strip, tokenizer = HTMLStripCharFilter(), RegexTokenizer()
    assert (strip | SHARP_S) | tokenizer == strip | (SHARP_S | tokenizer)
    assert HTMLStripAnalyzer(SHARP_S | tokenizer) == strip | SHARP_S | tokenizer
    assert (strip | SHARP_S).apply("<b>&szlig;</b>").source_span(0, 2) == (3, 10)


def test_replacing_applies_to_queries_and_stripping_does_not():
    analyzer = HTMLStripCharFilter() | SHARP_S | RegexTokenizer()
    assert words(analyzer, "Fuß<em>", mode="query") == ["Fuss", "em"]


@pytest.mark.parametrize("chars", [False, True])
@pytest.mark.parametrize("query", ["strasse", "Straße"])
@pytest.mark.parametrize(
    "chain", [HTMLStripCharFilter() | SHARP_S, SHARP_S | HTMLStripCharFilter()], ids=repr
)
def test_highlights_show_the_pages_own_spelling(chain, query, chars):
    field = TEXT(analyzer=chain | StandardAnalyzer(), stored=True, chars=chars)
    hit = hit_for("<p>Große <b>Straße</b> 5", query, field)
    assert hit.highlights("body") == "Große <mark>Straße</mark> 5"
    assert mark_hit(hit, "body") == "<p>Große <b><mark>Straße</mark></b> 5"


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: MappingCharFilter([("a", "b")]), TypeError, "takes a dict"),
        (lambda: MappingCharFilter({"a": None}), TypeError, "are str"),
        (lambda: MappingCharFilter({"": "a"}), ValueError, "can't be empty"),
        (lambda: PatternReplaceCharFilter("(", ""), ValueError, "can't replace"),
        (lambda: PatternReplaceCharFilter("a", r"\1"), ValueError, "invalid group"),
        (lambda: PatternReplaceCharFilter("a", None), TypeError, "a str or a function"),
    ],
)
def test_bad_arguments_fail_at_once(make, error, message):
    with pytest.raises(error, match=message):
        make()
