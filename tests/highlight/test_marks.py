import re

import html5lib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh.analysis import NgramAnalyzer, StemmingAnalyzer
from whoosh.fields import TEXT
from whoosh.query import Term

from tests import invariants, strategies
from tests.support import hit_for, html_field
from whoosh_htmlstrip import HTMLStripAnalyzer, mark_hit, mark_html


@pytest.mark.parametrize(
    "expected",
    [
        "<i>a [ti]</i>[de]",
        "[t]<!-- x -->[i]<b></b>[de]",
        "[ti&shy;&#100;e]",
        "\r\n<P\r\nCLASS=tide>[Tide]\r\n",
        "<ruby>[ti]<rt>tide</rt></ruby>[de]",
        "<title>tide</title><textarea>tide</textarea>[tide]",
        "<select><option>tide<option>tide</select>[tide]",
        "<datalist><option>tide</datalist>[tide]",
        "<svg><text>tide</text></svg><math><mi>tide</mi></math>[tide]",
        "<svg/>[tide]",
        "<img alt=tide><![CDATA[ tide ]]>[tide]",
        "<table>tide<tr><td>[tide]</td>tide</table>",
        "[tide]<textarea>tide",
        "a<b tide <p>[tide]",
    ],
)
def test_where_marks_go(expected):
    expected = re.sub(r"\[(\w[^][ ]*)]", r"<mark>\1</mark>", expected)
    source = re.sub("</?mark>", "", expected)
    for chars in False, True:
        field = html_field(chars=chars, keep_cdata=True, attributes={"img": ["alt"]})
        assert mark_hit(hit_for(source, "tide", field), "body") == expected


def test_a_mark_never_cuts_what_a_browser_reads_as_a_reference():
    assert mark_html("&copy 2011", "copy") == "<mark>&copy</mark> 2011"
    assert mark_html("x&fjlig;ord", "jo", NgramAnalyzer(2)) == "x<mark>&fjlig;o</mark>rd"


def test_tag_attributes_and_first_id():
    marked = mark_html("tide tide", "tide", tag="em", attrs={"title": '"<&'}, first_id='a"b')
    assert marked == (
        '<em title="&quot;&lt;&amp;" id="a&quot;b">tide</em> <em title="&quot;&lt;&amp;">tide</em>'
    )


@pytest.mark.parametrize(("id_from", "with_id"), [(3, 0), (4, 1), (10, 2), (99, 0)])
def test_the_id_can_go_to_a_later_mark(id_from, with_id):
    marked = mark_html("tide tide tide", "tide", first_id="m", id_from=id_from)
    assert ["id=" in mark for mark in marked.split("> <")] == [n == with_id for n in range(3)]


def test_the_first_id_goes_to_a_mark_that_exists():
    marked = mark_html("<title>tide</title>tide", "tide", first_id="m")
    assert marked == '<title>tide</title><mark id="m">tide</mark>'


@pytest.mark.parametrize(
    "options", [{"tag": "b onclick=x"}, {"tag": "script"}, {"tag": "p"}, {"attrs": {"a>": ""}}]
)
def test_a_mark_that_would_change_the_page_is_refused(options):
    with pytest.raises(ValueError, match=r"not a name|changing the page"):
        mark_html("tide", "tide", **options)


def test_mark_html_takes_an_analyzer_and_a_field():
    assert mark_html("<p>tides", "tide", StemmingAnalyzer()) == "<p><mark>tides</mark>"
    query = Term("title", "low") | Term("body", "tide")
    assert mark_html("low tide", query) == "<mark>low</mark> <mark>tide</mark>"
    assert mark_html("low tide", query, fieldname="body") == "low <mark>tide</mark>"
    assert mark_html("low tide", "") == "low tide"


def test_a_plain_text_field_is_escaped():
    hit = hit_for("<b> tide", "tide", TEXT(stored=True))
    assert mark_hit(hit, "body") == "&lt;b&gt; <mark>tide</mark>"


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("<a href=tide>x</a>", "<a href=tide>x</a>"),
        ("<p>Some other words, tide", "<p>Some other words, <mark>tide</mark>"),
    ],
)
def test_offsets_that_do_not_fit_the_text_are_not_used(text, expected, stored):
    hit = hit_for("<p>Low, tide", "tide", html_field(chars=True, stored=stored))
    assert mark_hit(hit, "body", text) == expected


@given(strategies.soup, strategies.options)
def test_marks_come_out_cleanly(source, options):
    invariants.marks_come_out_cleanly(source, options)


# Left out is what we read as XHTML, PHP or CDATA, and HTML5 doesn't: see docs/highlighting.md.
_READ_OTHERWISE = re.compile(r"<\w+/>|/>|<\?php|<!\[CDATA\[|<script$")
_html_soup = st.lists(
    st.sampled_from([piece for piece in strategies.PIECES if not _READ_OTHERWISE.match(piece)]),
    max_size=40,
).map("".join)


def tree_of(source):
    """The parser's events, without marks and with neighbouring text joined."""
    events = []
    for event in html5lib.getTreeWalker("etree")(html5lib.parse(source)):
        if event["type"].endswith("Characters"):
            events += event["data"]
        elif event.get("name") != "mark":
            events.append(event)
    return events


@settings(max_examples=500)
@given(_html_soup, strategies.options)
def test_a_browser_builds_the_same_tree_around_the_marks(source, options):
    marked = mark_html(source, invariants.EVERY_WORD, HTMLStripAnalyzer(**options))
    assert tree_of(marked) == tree_of(source)
