import dataclasses
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import invariants, strategies
from tests.support import ROOT
from whoosh_htmlstrip import Page, Passage
from whoosh_htmlstrip.core.page.links import Linker
from whoosh_htmlstrip.core.page.passages import passages_of


def texts(source, maxchars=1200, **options):
    return [passage.text for passage in Page(source, **options).passages(maxchars)]


def test_a_passage():
    source = "<title>T</title>Hi<h1>Harbour</h1><h2 id=fees>Fees</h2> <p>Pay <b>here</b> </p>"
    before, _, fees = Page(source).passages()
    assert before == Passage("Hi", None, (), None, (16, 18), "#:~:text=Hi")
    assert (fees.text, fees.heading, fees.path) == ("Fees\nPay here", "Fees", ("Harbour", "Fees"))
    assert (fees.anchor, fees.fragment) == ("fees", "#fees:~:text=Fees,here")
    assert source[slice(*fees.source_span)] == "Fees</h2> <p>Pay <b>here"
    assert pickle.loads(pickle.dumps(fees)) == fees
    with pytest.raises(dataclasses.FrozenInstanceError):
        fees.text = ""


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<p> a\n  b </p>\n<div><p>c<br>\n d<br><br>e", "a b\nc\nd\ne"),
        ("<ul><li>a<li><p>b<ol><li>c</ol></ul>d", "a\nb\nc\nd"),
        ("a<p>b", "a\nb"),
        ("a<img>b<x-icon></x-icon>c<svg><g/></svg>d", "a b c d"),
        (
            "a<pre>\r\n\n  if x:\r\n\n    <b>y</b>  =\f1 \n</pre> b  c",
            "a\n  if x:\n\n    y  =\n1\nb c",
        ),
        ("<pre><div>  a</div><div>    b</div>c<br> d</pre>", "  a\n    b\nc\n d"),
        ("a<table><tr><th>b<th>c<tr><td><p>d</p><td><p>e</table>f", "a\nb\tc\nd\te\nf"),
        ("<table><tr><td><td>a<td><tr><td>b<td><td>c<tr><td/><td>d", "\ta\nb\t\tc\n\td"),
    ],
)
def test_text_keeps_its_lines(source, text):
    assert texts(source) == [text]


@pytest.mark.parametrize(
    ("options", "source", "text"),
    [
        ({"exclude": "i"}, "a<i><p>no</p></i>b c", "ab c"),
        ({"exclude": "nav"}, "a<nav><p>no</p></nav>b", "a\nb"),
        ({"escaped_tags": ["p"]}, "a<p>b <p>c", "a<p>b\n<p>c"),
        ({"attributes": {"p": ["title"]}}, "a<p title=b>c", "a\nb c"),
    ],
)
def test_lines_follow_the_options(options, source, text):
    assert texts(source, **options) == [text]


@pytest.mark.parametrize(
    ("source", "maxchars", "expected"),
    [
        ("<p>aa<p>bb<p>cc<p>dd", 8, ["aa\nbb\ncc", "dd"]),
        ("<p>aa<h2>B</h2>bb", 99, ["aa", "B\nbb"]),
        ("<p>Aa bb<p>Cc. Dd ee", 10, ["Aa bb", "Cc. Dd ee"]),
        ("<p>A<p>Bb cc. Dd ee", 12, ["A", "Bb cc. Dd ee"]),
        ("<p>A<p>Bb cc. Dd eee", 12, ["A\nBb cc.", "Dd eee"]),
        ("<p>A<p>bb cc dd ee ff", 12, ["A", "bb cc dd ee", "ff"]),
        ("<p>Aaaa<p>Bb cc. Dd eee", 12, ["Aaaa", "Bb cc.", "Dd eee"]),
        ("<p>aaaa<pre>b\n  c\n  d</pre>", 10, ["aaaa", "b\n  c\n  d"]),
        ("<pre>if x:\n  y = 1\n\n  z = 2</pre>", 14, ["if x:\n  y = 1", "  z = 2"]),
        ("<pre>a b\nc d e</pre>", 7, ["a b", "c d e"]),
        ("a<p>b<br>c", 3, ["a", "b\nc"]),
        ("<table><tr><td>a<td>b<tr><td>c<td>d", 5, ["a\tb", "c\td"]),
        ("One. Two. Three four.", 9, ["One. Two.", "Three", "four."]),
        ("Go on. Ask Dr. Lee now.", 16, ["Go on.", "Ask Dr. Lee now."]),
        ("潮が引く。鳥が来る、魚も来る。", 8, ["潮が引く。", "鳥が来る、", "魚も来る。"]),
        ("go a/b/c", 6, ["go", "a/b/c"]),
        ("abc/def/ghi", 9, ["abc/def", "/ghi"]),
        ("abcdefg", 3, ["abc", "def", "g"]),
        ("abe\u0301f", 3, ["ab", "e\u0301f"]),
        ("ดื่มน้ำชา", 6, ["ดื่ม", "น้ำชา"]),
        ("ｱｲｶﾞｷ", 3, ["ｱｲ", "ｶﾞｷ"]),
        ("ab\u1112\u1161\u11ab", 4, ["ab", "\u1112\u1161\u11ab"]),
        ("a\u0301\u0301 b", 1, ["a", "\u0301", "\u0301", "b"]),
        ("<pre>      abcd efgh</pre>", 8, ["abcd", "efgh"]),
        ("a<title>no</title>b", 99, ["a", "b"]),
        ("<title>no</title> <p> ", 99, []),
    ],
)
def test_cuts(source, maxchars, expected):
    assert texts(source, maxchars) == expected


def test_only_some_sections():
    page = Page("<h1>A</h1>a<h2>B</h2>b<h3 id=c>C</h3>a<h2>D</h2>")
    wanted = {page.sections()[2].source_span}
    assert list(passages_of(page, 1200, Linker(page).fragment, wanted)) == [page.passages()[2]]


@pytest.mark.parametrize(
    ("maxchars", "error"), [(0, ValueError), ("9", TypeError), (9.0, TypeError), (True, TypeError)]
)
def test_a_bad_maxchars_is_named(maxchars, error):
    with pytest.raises(error, match=f"maxchars .* not {maxchars!r}"):
        Page("").passages(maxchars)


_soup = st.lists(
    st.sampled_from([*strategies.PIECES, *["<pre>", "</pre>", "\n  ", ". A", "。", "\u0301"] * 4]),
    max_size=40,
).map("".join)


@settings(max_examples=500)
@given(_soup, strategies.options, st.sampled_from([1, 2, 5, 12, 40, 1200]))
def test_passages_hold_each_word_once(source, options, maxchars):
    invariants.passages_hold_each_word_once(source, options, maxchars)


def test_the_example_pages():
    for path in ROOT.glob("examples/pages/**/*.html"):
        source = path.read_text("utf-8")
        invariants.passages_hold_each_word_once(source, {"exclude": "nav"}, 120)
        page = Page(source, exclude="nav")
        for passage in page.passages(120):
            assert passage.source_span in page.locate(passage.text)
            assert passage.fragment == page.fragment(*passage.source_span)
