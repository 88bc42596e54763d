import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests import invariants
from tests.support import ROOT, text_of
from whoosh_htmlstrip import element_text, strip_html


@pytest.mark.parametrize(
    ("selector", "tag", "matches"),
    [
        ("DIV", "<dIv>", True),
        (".note", '<div class="a\nnote b">', True),
        (".note", '<div class="notes">', False),
        (".note", '<div class="Note">', False),
        (".note", '<div title="class=note">', False),
        (".note", '<div class="&#110;ote">', True),
        (".注", "<div class=注>", True),
        (r".md\:hidden", '<div class="md:hidden">', True),
        ("#top", "<div ID='top'>", True),
        ("#top", "<div id=a id=top>", False),
        ("[hidden]", "<div HIDDEN>", True),
        ("[hidden]", "<div aria-hidden=true>", False),
        ("[data-x='a, b']", '<div data-x="a, b">', True),
        ('[href="?a&copy=1"]', '<div href="?a&copy=1">', True),
        ('[title=""]', "<div title>", True),
        ("[epub:type=toc]", '<div epub:type="toc">', True),
        ("div.a.b[c]", '<div c class="b a">', True),
        ("p.a", "<div class=a>", False),
        ("p , div", "<div>", True),
    ],
)
def test_matching(selector, tag, matches):
    assert text_of(f"{tag}x</div>y", exclude=selector) == ("y" if matches else "x y")


@pytest.mark.parametrize(
    "selector", ["", "div p", "a > b", "a:hover", "*", "[a^=b]", "a,", ",a", ".", "[a", "[a]b"]
)
def test_other_selectors_are_refused(selector):
    with pytest.raises(ValueError, match=r"supported are tag, \.class") as error:
        strip_html("", include=selector)
    assert repr(selector) in str(error.value)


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
        ("a<div class=x>never closed", "a"),
        ("Ti<span class=x>no</span>de<div class=x>no</div>pool", "Tide pool"),
    ],
)
def test_where_an_element_ends(source, text):
    assert text_of(source, exclude=".x") == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("no<main>a</main>no<main>b<main>c</main></main>no", "a b c"),
        ("<b class=x>a</b> no <b class=x>b</b>", "a b"),
        ("no<main>a<nav>no</nav></main>", "a"),
        ("<p>a</p><nav>no</nav>", "a"),
        ("a<template><main>no</main></template>", "a"),
        ("a<nav><main>no</main></nav>", "a"),
    ],
)
def test_include_keeps_its_matches_or_else_the_whole_page(source, text):
    assert text_of(source, include="main, .x", exclude="nav") == text


def test_include_adds_no_text_that_has_no_source():
    invariants.spans_are_ordered_and_in_range("<main>", {"include": "main"})


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<h1>Low\n <i>tide</i><a class=x>¶</a></h1><h1>Later</h1>", "Low tide"),
        ("<svg><title>Logo</title></svg><h1> </h1><title>A &amp; B</title>", "A & B"),
        ("<p>No heading", None),
    ],
)
def test_element_text(source, text):
    assert element_text(source, "title, h1", exclude=".x") == text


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
