"""Text that is shown or indexed says what the page says."""

import pickle

import pytest
from whoosh.fields import TEXT
from whoosh.highlight import ContextFragmenter

from tests.support import index_of, search
from whoosh_htmlstrip import (
    HTML,
    HTMLHighlighter,
    HTMLStripAnalyzer,
    Page,
    PageIndex,
    UnicodeAnalyzer,
    mark_html,
    snippets_html,
    strip_html,
)

MATH = "<math><mi>F</mi><mo>=</mo><mi>m</mi></math>"
SHOWN = [
    ("10<sup>6</sup>", "10⁶"),
    ("10<sup><b>&minus;6</b></sup>", "10⁻⁶"),
    ("2<sup>n+1</sup> m<sup>2</sup>", "2ⁿ⁺¹ m²"),
    ("10<sup>2.5</sup> e<sup>kt</sup>x", "10^2.5 e^kt x"),
    ("in 1990.<sup>2,3</sup>", "in 1990.²,³"),
    ("<sup>2</sup>40 men", "²40 men"),
    ("1<sup>st</sup> M<sup>me</sup> Acme<sup>®</sup> so<sup>[1]</sup>", "1st Mme Acme® so[1]"),
    ("H<sub>2</sub>O 101<sub>2</sub> <sup>1</sup>/<sub>2</sub>", "H2O 101₂ 1/2"),
    ("<del>40</del><ins>30</ins>", "40 30"),
    ("<s>$40</s>$30 <strike>5%</strike><b>3%</b>", "$40 $30 5% 3%"),
    ("($<del>40</del>).", "($40)."),
    (
        "<del>4</del><ins>3</ins>0 40<ins>30</ins> Monday<ins>Friday</ins>",
        "4 30 40 30 Monday Friday",
    ),
    ("colo<ins>u</ins>r cat<ins>s</ins> f<del>a</del><ins>o</ins>x", "colour cats fox"),
    ("在<del>周一</del><ins>周五</ins>", "在 周一 周五"),
    ("sea<span role=doc-pagebreak>[Pg 58]</span>wall", "seawall"),
    ('sea<a epub:type="pagebreak"> xii </a>wall', "sea wall"),
    ("<span role=doc-pagebreak>I did</span>", "I did"),
    ("<span role=doc-pagebreak>It cost 5</span>", "It cost 5"),
    (f"<span>{MATH}</span><span aria-hidden=true>F=m</span>", "F = m"),
    (f"<nobr aria-hidden=true>𝐹=𝑚</nobr><span>{MATH}</span>", "F = m"),
    (f"{MATH}<span aria-hidden=true>Form</span>", "F = m Form"),
    (f"{MATH} or <span aria-hidden=true>m</span>", "F = m or m"),
]


def of_release_1_3(analyzer):
    del analyzer.char_filters[0].edition
    return pickle.loads(pickle.dumps(analyzer))


def terms(analyzer, source):
    return [(token.text, token.pos) for token in analyzer(source, positions=True, mode="index")]


@pytest.mark.parametrize(("written", "shown"), SHOWN)
def test_all_that_is_shown_says_what_the_page_says(written, shown):
    source, expected = f"<h1>Note {written} here</h1>", f"Note {shown} here"
    page = Page(source)
    (section,), (passage,) = page.sections(), page.passages()
    assert page.title == section.heading == passage.text == expected
    assert section.text.split() == page.text.split()
    assert page.locate(passage.text) == [passage.source_span]
    assert page.text == strip_html(source).text
    for analyzer in HTML(), HTMLStripAnalyzer(), of_release_1_3(HTML().analyzer):
        for highlighter in None, HTMLHighlighter(ContextFragmenter(surround=99)):
            (snippet,) = snippets_html(source, "note", analyzer, highlighter=highlighter)
            assert snippet.text == snippet.heading == expected


CHANGES = (
    "<p>10<sup>6</sup> cells, <del>40</del><ins>30</ins> euros, 1<sup>st</sup> H<sub>2</sub>O"
    " m<sup>2</sup> <s>Monday</s><ins>Friday</ins> colo<ins>u</ins>r"
    " sea<i role=doc-pagebreak>58</i>wall"
)
FOUND = ["10", "40", "30", "Monday", "Friday", "colour", "seawall", "1st", "H2O", "m2"]
NOT_FOUND = ["106", "4030", "58"]


@pytest.mark.parametrize(
    "field", [HTML(), HTML(chars=True), TEXT(HTMLStripAnalyzer(), stored=True)]
)
def test_a_field_finds_what_the_page_says_and_no_more(field):
    index = index_of(field, CHANGES)
    assert [word for word in FOUND + NOT_FOUND if search(index, word)] == FOUND
    assert "10⁶ cells, 40 <mark>30</mark> euros" in search(index, "30")[0].highlights("body")


def test_a_page_index_finds_and_shows_what_the_page_says(tmp_path):
    with PageIndex(tmp_path) as pages:
        with pages.writer() as writer:
            writer.put("a", f"<h1>Dose 10<sup>6</sup></h1>{CHANGES}")
        assert [word for word in FOUND + NOT_FOUND if pages.search(f'"{word}"').total] == FOUND
        (result,) = pages.search("euros").results
        assert result.title == result.snippets[0].heading == "Dose 10⁶"
        assert "10⁶ cells, 40 30 euros" in result.snippets[0].text
        assert "10⁶ cells, 40 30 euros" in pages.passages("euros")[0].text


@pytest.mark.parametrize(
    ("between", "is_one_block"),
    [
        ("<br>", True),
        ("<br><img><br>", True),
        ("<br><br>", False),
        ("<br/>\n&nbsp;</b><!-- --><BR>", False),
        (" <div role=doc-pagebreak>7</div> ", True),
        ("<hr epub:type=pagebreak>", True),
    ],
)
def test_what_ends_a_block(between, is_one_block):
    source = f"<div>Refund: no{between}further action</div>"
    assert bool(search(index_of(HTML(), source), '"no further"')) == is_one_block
    assert ("no further" in snippets_html(source, "refund")[0].text) == is_one_block


def test_a_link_has_the_words_that_a_browser_shows():
    (passage,) = Page("<p>10<sup>6</sup> <s>40</s>30 a<i role=doc-pagebreak>5</i>b").passages()
    assert passage.fragment == "#:~:text=106%204030%20a5b"


@pytest.mark.parametrize("field", [HTML(), TEXT(HTMLStripAnalyzer(UnicodeAnalyzer()), stored=True)])
def test_no_pair_of_characters_joins_two_blocks(field):
    apart, together = "<li>関東</li>\n<li>京都", "<p>関東<br>\n京都"
    assert [hit["body"] for hit in search(index_of(field, apart, together), '"東京"')] == [together]
    assert mark_html(apart, '"東京"', field) == apart


def test_an_analyzer_of_an_earlier_release_keeps_its_terms_and_positions():
    old = of_release_1_3(HTMLStripAnalyzer(UnicodeAnalyzer(), block_gap=100))
    source = "<del>40</del><ins>30</ins><br><br>a<i role=doc-pagebreak>5</i>b<p>東<p>京"
    assert terms(old, source) == [("4030", 0), ("a5b", 1), ("東", 102), ("東京", 102), ("京", 203)]
