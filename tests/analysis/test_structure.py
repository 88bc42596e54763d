import pytest
from whoosh.analysis import DelimitedAttributeFilter, IDAnalyzer, RegexTokenizer

from tests.support import finds, html_field, index_of, search, spelled, words
from whoosh_htmlstrip import HTMLStripAnalyzer, MappingCharFilter, PatternReplaceCharFilter


def boosts_of(analyzer, source):
    return {token.text: token.boost for token in analyzer(source, mode="index")}


def test_the_highest_boost_that_applies_wins():
    analyzer = HTMLStripAnalyzer(boosts={"title": 5, "h1, h2": 3, "em": 2, ".small": 0.5})
    source = "<title>tt</title><h2>hh <em>he</em></h2>pp <em>ee</em><p class=small>ss<p>qq"
    expected = {"tt": 5, "hh": 3, "he": 3, "pp": 1, "ee": 2, "ss": 0.5, "qq": 1}
    assert boosts_of(analyzer, source) == expected


@pytest.mark.parametrize("chars", [False, True])
def test_a_heading_match_ranks_higher(chars):
    pages = "<h1>Pools</h1><p>Heron heron", "<h1>Heron</h1><p>Pools pools"
    assert [hit.docnum for hit in search(index_of(html_field(), *pages), "heron")] == [0, 1]
    boosted = index_of(html_field(boosts={"h1": 3}, chars=chars), *pages)
    assert [hit.docnum for hit in search(boosted, "heron")] == [1, 0]


def test_boosts_follow_other_char_filters():
    analyzer = HTMLStripAnalyzer(
        MappingCharFilter({"x": "xxxx"}) | RegexTokenizer(), boosts={"b": 2}
    )
    assert boosts_of(analyzer, "x <b>y</b> z") == {"xxxx": 1, "y": 2, "z": 1}


@pytest.mark.parametrize(
    ("source", "is_phrase"),
    [
        ("<p>low tide</p>", True),
        ("<p>low<br>tide</p>", True),
        ("<p>low <img src=x> <em>tide</em></p>", True),
        ("<p>low<script>x</script>tide</p>", True),
        ("<div>low <span class=x><div>no</div></span>tide</div>", True),
        ("<p>low <svg/> tide", True),
        ("<p>low <svg><title>x</title><g><use/></g></svg> tide", True),
        ("<p>low <math><mtable><mtr></mtr></mtable></math> tide", True),
        ("<p>low <x-icon></x-icon><o:p></o:p> tide", True),
        ("<p>low <select><optgroup><option>tide</select>", True),
        ("<div>low <x-tip class=x><p>no</p></x-tip> tide", True),
        ("<div>low <template><p></template> tide", True),
        ("<div>low <b class=x><p></b>tide", False),
        ("<name>low</name><city>tide</city>", False),
        ("<p>low</p><p>tide</p>", False),
        ("<p>low</p>the tide", False),
        ("<table><tr><td>low<td>tide</table>", False),
        ("low<nav class=x>no</nav>tide", False),
    ],
)
def test_a_phrase_keeps_to_one_block(source, is_phrase):
    assert finds(html_field(exclude=".x"), source, '"low tide"')
    assert finds(html_field(exclude=".x", block_gap=100), source, '"low tide"') == is_phrase


def test_boosts_are_right_for_tokens_that_run_backwards():
    class Backwards(RegexTokenizer):
        def __call__(self, value, **arguments):
            return reversed([token.copy() for token in super().__call__(value, **arguments)])

    analyzer = HTMLStripAnalyzer(Backwards(), boosts={"b": 3, "i": 2})
    source = "a <b>b</b> c <i>d <b>e</b> f</i> g <b>h</b>"
    assert boosts_of(analyzer, source) == dict(
        zip("abcdefgh", [1, 3, 1, 2, 3, 2, 1, 3], strict=True)
    )


def test_a_part_has_its_own_elements_boost():
    analyzer = HTMLStripAnalyzer(boosts={"b": 2}, split_inline=True)
    assert boosts_of(analyzer, "aa<b>bb</b>cc") == {"aabbcc": 1, "aa": 1, "bb": 2, "cc": 1}


def test_selectors_with_combinators_boost_too():
    analyzer = HTMLStripAnalyzer(boosts={"dl > dt:first-child": 2})
    assert boosts_of(analyzer, "<dl><dt>aa<dt>bb") == {"aa": 2, "bb": 1}


def test_a_boost_multiplies_the_tokens_own():
    analyzer = HTMLStripAnalyzer(
        RegexTokenizer(r"\S+") | DelimitedAttributeFilter(), boosts={"b": 3}
    )
    assert boosts_of(analyzer, "<b>aa^2</b> bb^2") == {"aa": 6, "bb": 2}


def test_a_filter_that_joins_blocks_leaves_no_gap_inside_its_replacement():
    chain = PatternReplaceCharFilter(r"aa\s+bb", "xx yy") | RegexTokenizer()
    tokens = HTMLStripAnalyzer(chain, block_gap=9)("<p>aa<p>bb<p>cc", positions=True)
    assert [token.pos for token in tokens] == [0, 1, 11]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("estuary<sup>12</sup>", "estuary12 estuary 12"),
        ("seconds.<sup><a href=#n>23</a></sup>", "seconds.23 seconds 23"),
        ("estuary<a href=#n>1</a>", "estuary1 estuary"),
        ("<sup>1</sup>Estuary", "1estuary estuary"),
        ("un<b>usual</b><sup>a</sup>", "unusuala unusual"),
        ("CO<sub>2</sub> light<a>house</a>", "co2 lighthouse"),
    ],
)
def test_a_footnote_marker_hides_no_word(source, expected):
    assert words(HTMLStripAnalyzer(), source) == expected.split()
    assert set(expected.split()) <= set(words(HTMLStripAnalyzer(split_inline=True), source))


def test_a_footnote_marker_splits_no_keyword_of_several_words():
    assert words(HTMLStripAnalyzer(IDAnalyzer()), "10 m<sup>2</sup>") == ["10 m2"]


def test_many_tags_make_one_gap():
    tokens = HTMLStripAnalyzer(block_gap=100)("<ul><li>aa bb</li><li><p>cc", positions=True)
    assert [token.pos for token in tokens] == [0, 1, 102]


MENU = "go <a>Home</a><a>Shop</a> now"


@pytest.mark.parametrize(
    "query", ["home", "shop", "homeshop", '"go homeshop now"', '"go home"', '"shop now"']
)
@pytest.mark.parametrize("chars", [False, True])
def test_a_split_word_is_found_whole_and_in_parts(query, chars):
    assert finds(html_field(split_inline=True, chars=chars), MENU, query)


def test_parts_have_their_own_offsets():
    assert spelled(HTMLStripAnalyzer(split_inline=True), MENU)[1:4] == [
        ("homeshop", "Home</a><a>Shop"),
        ("home", "Home"),
        ("shop", "Shop"),
    ]
    assert not finds(html_field(), MENU, "shop")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"boosts": ["h1"]}, TypeError, "boosts takes a mapping"),
        ({"boosts": {"h1": "3"}}, TypeError, "takes a number"),
        ({"boosts": {"h1": 0}}, ValueError, "above 0"),
        ({"boosts": {"a:hover": 2}}, ValueError, "unsupported selector 'a:hover'"),
        ({"block_gap": -1}, ValueError, "negative"),
        ({"block_gap": True}, TypeError, "number of positions"),
        ({"split_inline": 1}, TypeError, "True or False"),
        ({"exclude": "a >"}, ValueError, "unsupported selector"),
    ],
)
def test_a_bad_option_fails_when_the_analyzer_is_made(options, error, message):
    with pytest.raises(error, match=message):
        HTMLStripAnalyzer(**options)
