import re
from datetime import datetime

import html5lib
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from whoosh.analysis import NgramAnalyzer, StemFilter, StemmingAnalyzer
from whoosh.fields import NUMERIC, TEXT
from whoosh.query import And, NumericRange, Prefix, Term, TermRange

from tests import invariants, strategies
from tests.support import hit_for, html_field
from whoosh_htmlstrip import HTML, UnicodeAnalyzer, mark_hit, mark_html, mark_spans, strip_html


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
        "<table><!-- c -->tide <tr><td>[tide]<table>tide</table>[tide]</table>[tide]",
        "<table><b>tide </b><caption>[tide]",
        "<script <b>tide</script>[tide]",
        "<a <b title='>' tide>[tide]",
        '[tide] <a title="x>tide',
        "[tide] <a <b title='> tide",
        "<a <svg/> [tide] <svg <b/> [tide]",
        "a<b <p><!-- > <textarea> --> [tide]",
        "[tide]<frameset></frameset> tide",
        "<noscript>tide</noscript><noframes>tide</noframes>[tide]",
        "<?php echo '><textarea>' ?>tide</textarea>[tide]",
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
    "options",
    [
        {"tag": "b onclick=x"},
        {"tag": "script"},
        {"tag": "p"},
        {"tag": "IMAGE"},
        {"tag": "rt"},
        {"wrap": "div"},
        {"attrs": {"a>": ""}},
    ],
)
def test_a_mark_that_would_change_the_page_is_refused(options):
    with pytest.raises(ValueError, match=r"not a name|changing the page"):
        mark_html("tide", "tide", **options)


def test_a_link_is_not_put_in_a_link():
    source = "<p><a href=x>tide<p>tide</a> tide"
    assert mark_html(source, "tide", tag="A") == source.removesuffix("tide") + "<A>tide</A>"


def numbers(marked):
    return [
        " ".join(found) for found in re.findall(r'match="(\d+)" data-term="(\d+)">(\w+)', marked)
    ]


def test_numbered():
    source = "<title>heron</title>Low <b>ti</b>de, heron, low tide low tide, low"
    assert numbers(mark_html(source, 'heron "low tide" NOT egret tide', numbered=True)) == [
        *("0 1 Low", "0 1 ti", "0 1 de"),
        "1 0 heron",
        *("2 1 low", "2 1 tide"),
        *("3 1 low", "3 1 tide"),
    ]


def test_numbered_matches_that_touch_or_interleave():
    assert numbers(mark_html("灯台灯台", "灯台", HTML(), numbered=True)) == ["0 0 灯台", "1 0 灯台"]
    marked = mark_html("low grey tide", '"low tide"~2 grey', numbered=True)
    assert numbers(marked) == ["0 0 low", "1 1 grey", "0 0 tide"]


def test_wrap_keeps_a_run_of_text_in_one_element():
    assert mark_html("<pre>\nA tide, tide <i>x</i>tide <b>y", "tide OR xtide", wrap="span") == (
        "<pre>\n<span>A <mark>tide</mark>, <mark>tide</mark></span> "
        "<i><span><mark>x</mark></span></i><span><mark>tide</mark></span> <b>y"
    )


def test_wrap_reaches_over_comments():
    assert mark_html("<p>A <!---->tide<!----> b<br>", "tide", wrap="i") == (
        "<p><i>A <!----><mark>tide</mark><!----> b</i><br>"
    )


def test_a_span_takes_its_last_letters_accent():
    assert mark_spans("e\u0301\u0302a", [(0, 1)]) == "<mark>e\u0301\u0302</mark>a"
    assert mark_spans("ｶﾞｷ", [(0, 1)]) == "<mark>ｶﾞ</mark>ｷ"
    assert mark_spans("e\u0301", [(1, 1)]) == "e\u0301"


def test_every_marker_takes_every_keyword():
    keywords = {"tag": "b", "attrs": {"a": "1"}, "first_id": "m", "id_from": 5, "wrap": "i"}
    source = "tide tide"
    expected = '<i><b a="1">tide</b> <b a="1" id="m">tide</b></i>'
    hit = hit_for(source, "tide")
    assert mark_hit(hit, "body", **keywords) == mark_html(source, "tide", **keywords) == expected
    assert mark_spans(source, [(0, 4), (5, 9)], **keywords) == expected
    assert 'data-match="1"' in mark_hit(hit, "body", numbered=True)


def test_mark_spans():
    source = "<nav>no</nav><p>Low <b>ti</b>de &amp; <textarea>tide</textarea>"
    text = strip_html(source, exclude="nav").text
    spans = [match.span() for match in re.finditer("tide|&", text)][::-1]
    assert mark_spans(source, [*spans, (6, 8), (3, 3), (900, 999)], exclude="nav") == (
        "<nav>no</nav><p>Low <b><mark>ti</mark></b><mark>de</mark> <mark>&amp;</mark> "
        "<textarea>tide</textarea>"
    )
    assert mark_spans(
        "a b", [(2, 3), (-1, 1)], tag="i", numbered=True, first_id="m", id_from=2
    ) == ('<i data-match="0">a</i> <i id="m" data-match="1">b</i>')


@pytest.mark.parametrize(
    "other",
    [
        Term("n", NUMERIC().to_bytes(-5)),
        Term("n", 5),
        Term("day", datetime(2020, 1, 1)),
        NumericRange("n", 1, 5),
        TermRange("n", 1, 5),
        Prefix("n", b"\xff"),
    ],
    ids=lambda query: type(query).__name__,
)
def test_terms_that_are_not_text_mark_nothing(other):
    assert mark_html("<p>heron 5", And([Term("body", "heron"), other])) == "<p><mark>heron</mark> 5"


def test_a_query_is_read_as_the_field_would():
    for analyzer in HTML(), HTML().analyzer, UnicodeAnalyzer() | StemFilter():
        assert mark_html("os.path, path", "os.path", analyzer).count("<mark>") == 2
    with pytest.raises(TypeError, match="expected a query or a str, not list"):
        mark_html("tide", ["tide"])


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
_READ_OTHERWISE = re.compile(r"<\w+/>|/>|<\?php|<!\[CDATA\[")
_BROKEN = """<noframes> </noframes> <frameset> <plaintext> <caption> <colgroup> <col> <tbody> <pre>
    <input> <button> <foreignObject> <mi> <nobr> <object> <textarea <select <table <svg title=" """
_html_soup = st.lists(
    st.sampled_from([piece for piece in strategies.PIECES if not _READ_OTHERWISE.match(piece)])
    | st.sampled_from([*_BROKEN.split(), " heron ", "<table>", "<b>", "<a>", "<!---->"]),
    max_size=30,
).map("".join)


def tree_of(source, scripting):
    """The parser's events, without marks and with neighbouring text joined."""
    events = []
    for event in html5lib.getTreeWalker("etree")(html5lib.parse(source, scripting=scripting)):
        if event["type"].endswith("Characters"):
            events += event["data"]
        elif event.get("name") not in ("mark", "x-run"):
            events.append(event)
    return events


@settings(max_examples=500)
@given(_html_soup, strategies.options, st.booleans(), st.sampled_from([None, "x-run"]))
def test_a_browser_builds_the_same_tree_around_the_marks(source, options, scripting, wrap):
    assume(not re.search("/>", source))
    marked = mark_html(source, invariants.EVERY_WORD, HTML(**options), attrs={"a": "b"}, wrap=wrap)
    assert tree_of(marked, scripting) == tree_of(source, scripting)


def test_nothing_is_marked_after_a_frameset():
    assert mark_html("<frameset></frameset>heron", "heron") == "<frameset></frameset>heron"
