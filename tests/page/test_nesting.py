"""Where elements end. The judge is lexbor, which follows HTML5's tree builder."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests import invariants, strategies
from tests.support import ROOT, text_of
from whoosh_htmlstrip import Page


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<img class=x>a", "a"),
        ("<div class=x/>a</div>b", "a b"),
        ('<div class="x"/>a', "a"),
        ("<p class=x>no<p>a", "a"),
        ("<p class=x>no<b>no</b><ul><li>a", "a"),
        ("<ul><li class=x>no<ul><li>no</ul>no<li>a</ul>", "a"),
        ("<dl><dt class=x>no<dd>a<dd class=x>no<dt>b</dl>", "a b"),
        ("<table><tr><td class=x>no<td>a<tr class=x><td>no<tr><td>b</table>", "a b"),
        ("<table><tr><td class=x><table><tr><td>no</table>no</table>a", "a"),
        ("<select><option class=x>no<option>a</select>", "a"),
        ("<div class=x><div>no</div>no</div>a", "a"),
        ("<section><span class=x>no</section>a", "a"),
        ("<div class=x>no</span></p>no</div>a", "a"),
        ("<div class=x><script>'</div>'</script><!-- </div> -->no</div>a", "a"),
        ("<h2 class=x>no</h3>a", "a"),
        ("<a class=x>no<a>a", "a"),
        ("<b class=x>no<p>no</b>a</p>", "a"),
        ("<head class=x><title>no</title><p>a", "a"),
        ("<h1 class=x><a>one<h2>two</h2>three", ""),
        ("<h1 class=x>no<h2>a", "a"),
        ("<select class=x><option>a<input>b", "b"),
        ("<select class=x>no<select>a", "a"),
        ("<a class=x>one<div><a>two</a></div>three", "two three"),
        ("a<a class=x>no<div><a>b", "a b"),
        ("<p><b class=x>no<p>no</b>a", "a"),
        ("<table><tr><td><b class=x>no<td>a</table>b", "a b"),
        ("<svg class=x><g>no<p>a", "a"),
        ("<svg class=x><foreignObject><p>no</p></foreignObject></svg>a", "a"),
        ("<form class=x><div>no</form>no</div>a", "a"),
        ("<form class=x><p>no</form>a", "a"),
        ("<form>a<form class=x>b", "a b"),
        ("<table><form class=x><tr><td>a", "a"),
        ("<div class=x><td>no</div>a", "a"),
        ("<td class=x>no<td>a", "a"),
        ("<head><noscript class=x><p>no</noscript></head>a", "a"),
        ("<p><noscript class=x><div>no</noscript>a", "a"),
        ("<body class=x>no</body>no</html>no", ""),
        ("a<head class=x>no<body>b", "a b"),
        ("a<div class=x>never closed", "a"),
        ("Ti<span class=x>no</span>de<div class=x>no</div>pool", "Tide pool"),
    ],
)
def test_where_an_element_ends(source, text):
    assert text_of(source, exclude=".x") == text


def assert_same_as_selectolax(source, selector):
    tree = LexborHTMLParser(source)
    for node in reversed(tree.css(f"script, style, template, rt, rp, {selector}")):
        node.decompose()
    expected = "".join(tree.text().split()).replace("\xad", "")
    assert "".join(text_of(source, exclude=selector).split()) == expected


def _element(name, children, end_tag_is_optional=False):
    end_tags = ["", f"</{name}>"] if end_tag_is_optional else [f"</{name}>"]
    parts = st.sampled_from(["", " class=x"]), children, st.sampled_from(end_tags)
    return st.builds(f"<{name}{{}}>{{}}{{}}".format, *parts)


def _several(strategy):
    return st.lists(strategy, min_size=1, max_size=3).map("".join)


def _containers(children):
    return _several(
        _element("div", children)
        | _element("ul", _several(_element("li", children, True)))
        | _element("dl", _several(_element("dt", _inline, True) | _element("dd", children, True)))
        | _element(
            "table", _several(_element("tr", _several(_element("td", children, True)), True))
        )
    )


_word = st.integers(0, 99).map("w{} ".format)
_inline = _several(_word | _element("span", _word) | st.just("<br class=x>"))
_ordinary_html = st.recursive(_several(_inline | _element("p", _inline, True)), _containers)


@settings(max_examples=100)
@given(_ordinary_html)
def test_elements_end_where_a_browser_ends_them(body):
    assert_same_as_selectolax(f"<!DOCTYPE html><body>{body}", ".x")


@pytest.mark.parametrize("selector", ["nav, footer", "p", "li, td", "[id]", "a, .note"])
def test_the_example_pages_lose_what_selectolax_removes(selector):
    paths = sorted(ROOT.glob("examples/pages/**/*.html"))
    assert paths
    for path in paths:
        assert_same_as_selectolax(path.read_text("utf-8"), selector)


_MISNESTED = "<a> </a> <b> </b> <i> </i> <div> </div> <p> <span> w"


def outline(name, children):
    return f"{name}({' '.join(children)})" if children else name


def our_tree(source):
    elements = Page(source).select("*")

    def of(element):
        return outline(element.name, [of(child) for child in elements if child.parent == element])

    return of(elements[0])


def lexbors_tree(source):
    def of(node):
        return outline(node.tag.lower(), [of(child) for child in node.iter()])

    return of(LexborHTMLParser(f"<!DOCTYPE html>{source}").root)


def _soup(start_tags, end_tags):
    pieces = [*(f"<{name}>" for name in start_tags.split()), *(f"</{n}>" for n in end_tags.split())]
    return st.lists(st.sampled_from([*pieces, "w", " "]), max_size=14).map("".join)


@pytest.mark.parametrize(
    "soup",
    [
        _soup(*["div p li ul dl dd dt h1 h2 span button br hr object dialog x-y form"] * 2),
        _soup("p li div b i span br", "p li div span br"),
        _soup("a b i span", "a b i span"),
        _soup("html body meta link p", "p br"),
        _soup("select div p input", "select div p"),
        _soup("svg g p span div br", "svg g p div"),
    ],
    ids=["blocks", "reopened", "formatting", "head", "select", "svg"],
)
@settings(max_examples=150)
@given(data=st.data())
def test_the_tree_is_a_browsers(soup, data):
    source = data.draw(soup)
    assert our_tree(source) == lexbors_tree(source)


@given(_soup(*["table tbody thead tr td th caption colgroup"] * 2))
def test_a_table_is_a_browsers(content):
    source = "<table>" + content.replace("</table>", "</table><table>").replace("w", "")
    assert our_tree(source) == lexbors_tree(source)


@pytest.mark.parametrize(
    "source",
    [
        "<ruby>a<rb>b<rt>c<rp>d<rtc>e<rt>f<rb>g</ruby>",
        "<select><optgroup><option>a<option>b<optgroup><option>c</optgroup><option><hr></select>",
        "<math><mi><b>a</b></mi><mo>b</math><p>",
        "<svg><a><a></a></a><title>a</title></svg><i>",
        "<p><b><b><b><b><p>w",
        "<table><col><col><tr><td></td><col></table>",
        "<nobr>a<nobr>b",
        "<object><b></object>w",
    ],
)
def test_rarer_trees(source):
    assert our_tree(source) == lexbors_tree(source)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(_MISNESTED.split()), max_size=14),
    st.data(),
)
def test_misnested_formatting_covers_the_text_that_it_does_in_a_browser(pieces, data):
    chosen = data.draw(st.sampled_from(["<a>", "<b>", "<div>", "<p>"]))
    source = "".join(f"w{n} " if piece == "w" else piece for n, piece in enumerate(pieces))
    assert_same_as_selectolax(
        f"<!DOCTYPE html>{source}".replace(chosen, f"{chosen[:-1]} class=x>", 1), ".x"
    )


def test_a_block_that_outlives_its_formatting_becomes_its_sibling():
    assert our_tree("<b><span><i><div><u></b><p>") == "html(head body(b(span) i(div(u p))))"


def test_reopening_is_bounded_by_the_size_of_the_page():
    page = Page(f"<p><b title={'x' * 10_000}>" + "<p>w" * 1000)
    assert len(page.select("b")) == 2


@pytest.mark.parametrize(
    ("source", "spans"),
    [
        (
            "<!DOCTYPE html><html> <head><meta></head> <body>a</body>",
            [(15, 56), (22, 41), (42, 56)],
        ),
        ("<title>a</title> b", [(0, 18), (0, 16), (17, 18)]),
        ("", [(0, 0)] * 3),
    ],
)
def test_the_spans_of_html_head_and_body(source, spans):
    assert [element.source_span for element in Page(source).select("html, head, body")] == spans


@given(strategies.soup)
def test_elements_nest(source):
    invariants.elements_nest(source, {})
