import pytest
from whoosh.analysis import RegexTokenizer

from tests.support import finds, html_field, index_of, search, spelled
from whoosh_htmlstrip import HTMLStripAnalyzer, MappingCharFilter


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
        ("<p>low</p><p>tide</p>", False),
        ("<p>low</p>the tide", False),
        ("<table><tr><td>low<td>tide</table>", False),
        ("low<nav class=x>no</nav>tide", False),
    ],
)
def test_a_phrase_keeps_to_one_block(source, is_phrase):
    assert finds(html_field(exclude=".x"), source, '"low tide"')
    assert finds(html_field(exclude=".x", block_gap=100), source, '"low tide"') == is_phrase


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
        ({"boosts": {"h1 a": 2}}, ValueError, "unsupported selector 'h1 a'"),
        ({"block_gap": -1}, ValueError, "negative"),
        ({"block_gap": True}, TypeError, "number of positions"),
        ({"split_inline": 1}, TypeError, "True or False"),
        ({"exclude": "a b"}, ValueError, "unsupported selector"),
    ],
)
def test_a_bad_option_fails_when_the_analyzer_is_made(options, error, message):
    with pytest.raises(error, match=message):
        HTMLStripAnalyzer(**options)
