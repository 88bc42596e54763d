import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import invariants, strategies
from tests.support import ROOT, text_of
from whoosh_htmlstrip import Page
from whoosh_htmlstrip.core.scan.elements import VOID


def paths(source, **options):
    return [("/".join(s.path), s.text) for s in Page(source, **options).sections()]


def test_a_section():
    source = "<title>T</title><main><h1 id=a>Harbour</h1><p>Caf&eacute;<h2>Fees</h2></main>"
    first, second = Page(source).sections()
    assert (first.heading, first.path, first.anchor) == ("Harbour", ("Harbour",), "a")
    assert first.html == "<main><h1 id=a>Harbour</h1><p>Caf&eacute;</p></main>"
    assert source[slice(*first.source_span)] == "<main><h1 id=a>Harbour</h1><p>Caf&eacute;"
    assert (second.path, second.anchor, second.text) == (("Harbour", "Fees"), None, "Fees")


def test_text_before_any_heading():
    (section,) = Page("<title>T</title><meta name=x>Intro").sections()
    assert (section.heading, section.path, section.anchor, section.html) == (
        None,
        (),
        None,
        "Intro",
    )
    assert Page("<title>T</title><br>").sections() == []


def test_a_long_sections_text_is_collapsed_too():
    assert Page(" a \n b\tc " * 999).sections()[0].text == " ".join(["a b c"] * 999)


def test_text_in_the_head_is_in_a_section():
    (section,) = Page("<title>T</title><noscript>On</noscript><p>a").sections()
    assert (section.text, section.html) == ("On a", "<noscript>On</noscript><p>a</p>")


@pytest.mark.parametrize(
    ("options", "source", "html"),
    [
        (
            {"include": "b"},
            "<div id=a>no<p><b>a</b></div>no<i>no<b>b",
            "<div id=a><p><b>a</b></p></div> <i><b>b</b></i>",
        ),
        ({"keep_cdata": True}, 'a<![CDATA[<">]]>', 'a&lt;"&gt;'),
        ({"escaped_tags": ["b"]}, "</b>a<b/><b>", "</b>a<b/><b>"),
        ({"include": "main"}, "<a<main>b", "<main>b</main>"),
        ({}, "a</i>b</div>c", "ab c"),
        ({}, "<p>&#65", "<p>&#65 </p>"),
    ],
)
def test_html_follows_the_options(options, source, html):
    assert Page(source, **options).sections()[0].html == html


def test_origins_allow_for_trimmed_space():
    assert Page("<body>  a").sections()[0].origins == ((0, 8),)


def test_paths_follow_rank():
    source = "<h2>A</h2><h4>B</h4><h3>C</h3><dl><dt id=d>D<dt id=e>E</dl><h1>F</h1>"
    assert [path for path, _ in paths(source)] == ["A", "A/B", "A/C", "A/C/D", "A/C/E", "F"]


def test_an_empty_or_excluded_heading_opens_no_section():
    source = "<h1>A</h1><h2></h2>b<h2 class=x>no</h2>c<h2><dl><dt id=d>D</dl></h2>"
    assert paths(source, exclude=".x") == [("A", "A b c"), ("A/D", "D")]


@pytest.mark.parametrize(
    "box",
    [
        "<aside><h3>B</h3>b</aside>",
        "<aside><div><header><h3>B</h3></header>b</div></aside>",
        "<div class='admonition big'><h3>B</h3>b</div>",
        "<div class=callout-tip><div class=callout-header><h3>B</h3></div>b</div>",
        "<div class='callout callout-titled'><h3>B</h3>b</div>",
        "<div role='note region'><h3>B</h3>b</div>",
        "<div class=kasten><h3>B</h3><p>b</div>",
        "<section><h3>B</h3>b</section>",
        "<article><h3>B</h3>b</article>",
        "<dl><dt id=b>B<dd>b</dl>",
    ],
)
def test_a_heading_in_a_box_does_not_head_the_text_after_it(box):
    assert paths(f"<h2>A</h2>{box}<p>c<h4>D</h4>") == [
        ("A", "A"),
        ("A/B", "B b"),
        ("A", "c"),
        ("A/D", "D"),
    ]


@pytest.mark.parametrize(
    "wrapper",
    [
        "<header><h3>B</h3><p>b</header>",
        "<hgroup><h3>B</h3><p>b</hgroup>",
        "<div class=post-head><h3>B</h3><p>b</div>",
        "<div><h3>B</h3><span>b</span></div>",
        "<div class=note><h3>B</h3></div>b",
        "<div class=keynote><h3>B</h3>b</div>",
        "<div><h3>B</h3><p>b</div><div></div>",
        "<section><h2>B</h2><p>b</section>",
    ],
)
def test_a_heading_in_a_mere_wrapper_does(wrapper):
    assert paths(f"<h2>A</h2>{wrapper}<p>c")[1][1] == "B b c"


def test_a_box_needs_a_higher_heading_anywhere_before_it():
    source = "<h1>A</h1><h4>B</h4><h4>C</h4><section><h3>D</h3>d</section>c"
    assert paths(source)[-1] == ("A/C", "c")


def test_boxes_in_boxes():
    source = "<h1>A</h1><aside><h2>B</h2><aside><h3>C</h3></aside>b<h3>D</h3></aside>a"
    assert [path for path, _ in paths(source)] == ["A", "A/B", "A/B/C", "A/B", "A/B/D", "A"]


@pytest.mark.parametrize(
    ("source", "anchor"),
    [
        ("<a name=x></a>\n<h2>A</h2>", "x"),
        ("<span id=x></span><div><h2>A</h2></div>", "x"),
        ("<a name=x><h2>A</h2></a>", "x"),
        ("<a name=x></a><div><div><div><h2>A</h2>", "x"),
        ("<div><img><a name=x></a><h2>A</h2>", "x"),
        ("<div id=no>a <h2>A</h2>", None),
        ("<div id=no>a<h2>A</h2>", None),
        ("a<div id=x><h2>A</h2>", "x"),
        ("<div id=y><div id=x><img><h2>A</h2>", "x"),
        ("<a name=no>text</a><h2>A</h2>", None),
        ("<hr id=no><h2 name=no>A</h2>", None),
        ("<body id=no><h2>A</h2>", None),
    ],
)
def test_anchors(source, anchor):
    assert Page(source).sections()[-1].anchor == anchor


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<div><h2>A</h2><h2>B</h2>b<h2>C</h2></div>", "<h2>B</h2>b"),
        ("<h2>A</h2><div id=d>a<h2>B</h2></div>b<h2>C</h2>", "<div id=d><h2>B</h2></div>b"),
        (
            "<table><tr><td>a<td><h2>B</h2><td><h2>C</h2>",
            "<table><tr><td><h2>B</h2></td></tr></table>",
        ),
        ("a<h2>B<i class=x>no</i></h2><nav class=x><h2>no</h2></nav>b", "<h2>B</h2> b"),
        ("a<h2>B</h2></div><div/><br/><!-- c -->a<b c", "<h2>B</h2> <div></div><br/>a&lt;b c"),
        ("a<h2>B</h2><b>c<p>d</b>e", "<h2>B</h2><b>c</b><p>de</p>"),
        ("a<h2>B</h2>&am<i class=x></i>p;", "<h2>B</h2>&am<!---->p;"),
        (
            "<div><ul><li>a<h2>B</h2></ul></div><div><i>b<h2>C</h2>",
            "<div><ul><li><h2>B</h2></li></ul></div><div><i>b</i></div>",
        ),
        ("a<h2>B</h2><textarea>b", "<h2>B</h2><textarea></textarea>b"),
    ],
)
def test_html_stands_alone(source, expected):
    assert Page(source, exclude=".x").sections()[1].html == expected


def test_origins_lead_back_to_the_page():
    source = " <div>a<h2>B</h2><nav>no</nav><p>c<p>d</div>"
    section = Page(source, exclude="nav").sections()[1]
    assert section.html == "<div><h2>B</h2> <p>c</p><p>d</p></div>"
    assert section.origins == ((5, 7), (16, 30), (24, 34))


def assert_stands_alone(section, **options):
    assert "".join(text_of(section.html, **options).split()) == "".join(section.text.split())
    markup, unclosed = Page(section.html, **options).tree.markup, []
    for tag in range(len(markup.kinds)):
        name = markup.name(tag)
        if name and name not in VOID:
            if section.html.startswith("</", markup.starts[tag]):
                assert unclosed.pop() == name
            else:
                unclosed.append(name)
    assert not unclosed


# A tag's end depends on the quotes around it only where one of them never closes.
_soup = st.lists(
    st.sampled_from([piece for piece in strategies.PIECES if piece not in "\"'"]), max_size=40
).map("".join)


@settings(max_examples=500)
@given(_soup, strategies.options)
def test_any_sections_html_is_balanced_and_gives_its_text(source, options):
    options.pop("escaped_tags", None)
    options.pop("attributes", None)
    rest = {name: value for name, value in options.items() if name not in ("exclude", "include")}
    for section in Page(source, **options).sections():
        assert_stands_alone(section, **rest)


@given(strategies.soup, strategies.options)
def test_each_word_is_in_one_section(source, options):
    invariants.sections_hold_each_word_once(source, options)


def test_the_example_pages():
    for path in ROOT.glob("examples/pages/**/*.html"):
        for section in Page(path.read_text("utf-8"), exclude="nav").sections():
            assert_stands_alone(section)
            assert text_of(section.html) == section.text
            assert not re.search("<(nav|title|body)", section.html)


@pytest.mark.parametrize(
    ("source", "anchors"),
    [
        ("<h2 id=a>A</h2><h2 id=a>B</h2>", ["a", None]),
        ("<nav id=a></nav><h2 id=a>A</h2>", [None]),
        ("<h2 id=a>A</h2><div id=b><h2 id=a>B</h2>", ["a", "b"]),
        ("<h2 id=&#97;>A</h2><h2 id=a>B</h2>", ["a", None]),
        ("<h2 id=a>A</h2><h2 id=A>B</h2>", ["a", "A"]),
        ("<a name=a></a><h2>A</h2><a name=a></a><h2>B</h2>", ["a", None]),
        ("<h2><a name=a>A</a></h2><h2 id=a>B</h2>", [None, "a"]),
        ("<input name=a><h2><a name=a id=''>A</a></h2>", ["a"]),
        ("<template><p id=a></template><h2 id=a>A</h2>", ["a"]),
    ],
)
def test_an_anchor_leads_to_its_own_heading(source, anchors):
    assert [section.anchor for section in Page(source, exclude="nav").sections()] == anchors


def test_a_range_of_the_html_is_one_of_the_page():
    source = " <div>a<h2>B</h2><nav>no</nav><p>c<p>d</div>"
    section = Page(source, exclude="nav").sections()[1]

    def in_page(wanted):
        start = section.html.index(wanted)
        return source[slice(*section.page_span(start, start + len(wanted)))]

    assert [in_page(text) for text in ("B", "<p>c", "<p>d", "")] == ["B", "<p>c", "<p>d", ""]
    assert in_page("B</h2> <p>c") == "B</h2><nav>no</nav><p>c"
    assert in_page("c</p>") == "c"
    assert in_page(section.html) == source[slice(*section.source_span)]
    with pytest.raises(ValueError, match="0:99 is outside the section's html, which is 0:38"):
        section.page_span(0, 99)


@given(_soup, st.sampled_from([None, "nav, .x, i"]))
def test_each_word_of_a_section_leads_back_to_the_page(source, exclude):
    for section in Page(source, exclude=exclude).sections():
        stripped = Page(section.html)
        for word in re.finditer("tide|heron|灯台", stripped.text):
            span = section.page_span(*stripped.source_span(*word.span()))
            assert source[slice(*span)] == word[0]
