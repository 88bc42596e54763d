import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests import invariants
from tests.support import text_of
from whoosh_htmlstrip import Page, element_text, strip_html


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
        ("  div", "<div>", True),
        ("div  ", "<div>", True),
        (r".\4A\4b \0\110000", "<div class=JK\ufffd\ufffd>", True),
        (r".\1\10FFFF", "<div class=\x01\U0010ffff>", True),
        ("[title='a\\\nb']", "<div title=ab>", True),
        (":NOT(p):IS(div):FIRST-OF-TYPE:Only-Of-Type:nth-child(ODD)", "<div>", True),
        ("[title=H I]", "<div title=h>", True),
        (":is(" * 32 + "div" + ")" * 32, "<div>", True),
        (r"#\32 nd", "<div id=2nd>", True),
        ("#2nd[data-n=1]", "<div id=2nd data-n=1>", True),
        ("[href=/a,b.html]", "<div href=/a,b.html>", True),
        (r'[title="a\"b"]', "<div title='a&quot;b'>", True),
        ("[title=Hi]", "<div title=hi>", False),
        ("[title=H i]", "<div title=h>", True),
        ("[title=É i]", "<div title=é>", False),
        ("[dir=RTL]", "<div dir=rtl>", True),
        ("[dir=RTL s]", "<div dir=rtl>", False),
        ("[title^=''], [title$=''], [title*=''], [title~='']", "<div title>", False),
        ("[lang|=en]", "<div lang=english>", False),
        ("[title^=b], [title$=b]", "<div title=abc>", False),
        ("[title~='a b']", "<div title='a b'>", False),
    ],
)
def test_matching(selector, tag, matches):
    assert text_of(f"{tag}x</div>y", exclude=selector) == ("y" if matches else "x y")


@pytest.mark.parametrize(
    ("selector", "part"),
    [
        ("a:hover", "':hover'"),
        ("div:has(p) b", "':has(p)'"),
        ("p::before", "'::before'"),
        ("a[b!=c] d", "'[b!=c]'"),
        (":nth-child(x)", "':nth-child(x)'"),
        (":nth-of-type(1 of a)", "':nth-of-type(1 of a)'"),
        ("svg|a", "'|a'"),
        ("> a", "'>'"),
        (",a", "',a'"),
        (".", "'.'"),
        ("[a", "'[a'"),
        ("[a]b", "'b'"),
        ("a)", "')'"),
        ("2nd", "'2nd'"),
        ("[" + "é\\32" * 99 + "!]", "!]'"),  # A name that could be read in many ways.
        ("[a=" + "\\32" * 99 + "'] b", "']\""),
        (":nth-child(1 of " * 33 + "a" + ")" * 33, "more than 32 deep"),
        ("", "ends too soon"),
        ("a,", "ends too soon"),
        ("a >", "ends too soon"),
        (":not(a", "ends too soon"),
        (":is(" * 33 + "a" + ")" * 33, "more than 32 deep"),
    ],
)
def test_anything_else_is_refused_by_name(selector, part):
    with pytest.raises(ValueError, match="include: unsupported selector") as error:
        strip_html("", include=selector)
    assert repr(selector) in str(error.value)
    assert str(error.value).endswith(part)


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


def numbers(source, selector):
    return [element.attrs["n"] for element in Page(source).select(selector) if "n" in element.attrs]


_TESTS = """.x .y [n] [n^='1'] [n$='1'] [class*=x] [class~=y] [class|=x] [class='X'i] :first-child
    :last-child :only-child :first-of-type :last-of-type :only-of-type :nth-child(2)
    :nth-child(odd) :nth-last-child(-n+2) :nth-of-type(2n) :nth-last-of-type(n+2) :not(.x,span)
    :not(div>*) :nth-child(3n-1)"""
_compound = st.builds(
    lambda name, tests: name + "".join(tests),
    st.sampled_from(["div", "span", "q", "*"]),
    st.lists(st.sampled_from(_TESTS.split()), max_size=2),
)
_step = st.builds("{}{}".format, st.sampled_from([" ", " > ", "+", " ~ "]), _compound)
_selector = st.builds(
    lambda first, rest: first + "".join(rest), _compound, st.lists(_step, max_size=2)
)
_tags = st.lists(
    st.sampled_from(
        [f"</{name}>" for name in ("div", "span", "q")] * 4
        + [f"<{n} n=# class='{c}'>" for n in ("div", "span", "q") for c in ("", "x", "x y", "x-1")]
    ),
    min_size=8,
    max_size=30,
)


@settings(max_examples=400)
@given(_tags, _selector)
def test_selectors_match_as_in_a_browser(tags, selector):
    source = "<!DOCTYPE html>" + "".join(tag.replace("#", str(n)) for n, tag in enumerate(tags))
    selector = f"body {selector}"  # To lexbor, unlike a browser, the root is no first child.
    nodes = LexborHTMLParser(source).css(selector)
    assert numbers(source, selector) == [n.attributes["n"] for n in nodes if "n" in n.attributes]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (":is(b, i) > u", "2 4"),
        (":where( i , s ) u", "4"),
        ("p > :nth-child(2 of b, s)", "5"),
        ("p > :NTH-CHILD( EVEN )", "3"),
        ("p > :nth-child(+n + 3)", "5"),
        ("p > :nth-child(0n+0)", ""),
        (":not(:not(b))", "1"),
        ("html > body > p > s", "5"),
        ("head *, nosuch", ""),
        ("p > :nth-child(-n+2):nth-last-child(n)", "1 3"),
        ("p > :nth-child(-2n + 3)", "1 5"),
    ],
)
def test_logic_and_places(selector, expected):
    source = "<p><b n=1><u n=2></u></b><i n=3><u n=4></u></i><s n=5></s>"
    assert numbers(source, selector) == expected.split()


@pytest.mark.parametrize("count", [600, 70_000], ids=["hundreds", "thousands"])
def test_a_page_with_many_names_keeps_them_apart(count):
    source = "".join(f"<x-{n} n={n}></x-{n}>" for n in range(count))
    assert numbers(source, f"x-7, x-263, x-{count - 9}") == ["7", "263", f"{count - 9}"]


@pytest.mark.parametrize(
    ("source", "selector", "count"),
    [
        ("<div>" * 100_000 + "<p>", "div div div p", 1),
        ("<p>" * 100_000, "p ~ p:nth-last-child(2n)", 49_999),
    ],
    ids=["deep", "wide"],
)
def test_a_hundred_thousand_elements(source, selector, count):
    assert len(Page(source).select(selector)) == count


@pytest.mark.parametrize("name", ["ac:parameter", "ac:plain-text-body", "o:p", "dc:date"])
def test_a_name_with_a_colon_gets_a_hint_that_works(name):
    page = Page(f"<div><{name}>a</{name}>b</div>")
    with pytest.raises(ValueError, match="escape its colon") as raised:
        page.select(f"nav, div > {name}:first-child")
    escaped = str(raised.value).split()[-1]
    assert [element.text for element in page.select(escaped)] == ["a"]


@pytest.mark.parametrize("selector", ["x:has(a)", "x::before", "x :hover", "x:first-child !"])
def test_what_cannot_be_a_name_gets_no_hint_about_its_colon(selector):
    with pytest.raises(ValueError, match=r"can't read '[^']*'$"):
        Page("").select(selector)
