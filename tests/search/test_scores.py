"""Each signal of the ranking alone, against its formula worked out by hand."""

from math import log

import pytest

from whoosh_htmlstrip.page_index import weights
from whoosh_htmlstrip.page_index.weights import BM25

IN_PARTS = "SECTION HEADING ANCHOR DEFINED_TERM TITLE OPENING WHOLE_PAGE STOP_WORD_IN_HEADING"
BONUSES = "MANY_SECTIONS SAME_TITLE SAME_HEADING SAME_ANCHOR LINKED_TO"
BONUSES += " ANCHOR_ENDS_IN_THE_NAME ANCHOR_ENDS_IN_THE_WORDS"
IDF = log(2)
"""Of a word that one page of two has."""


def tf(frequency, relative_length):
    """That of `BM25(3, 1, 1)`."""
    return 3 * 2 * frequency / (frequency + relative_length)


@pytest.fixture
def score(pages, put, monkeypatch):
    def score_with(text, a, b, **chosen):
        silent = dict.fromkeys(IN_PARTS.split(), BM25(0, 1, 1)) | dict.fromkeys(BONUSES.split(), 0)
        for name, weight in (silent | chosen).items():
            monkeypatch.setattr(weights, name, weight)
        put(**{"dir/a": a, "b": b})
        return pages.search(text + " ").results[0].score

    return score_with


@pytest.mark.parametrize(
    ("signal", "a", "b", "expected"),
    [
        ("SECTION", "heron heron mud", "mud", tf(2, 3 / 2)),
        ("SECTION", "<h2>a</h2>heron<h2>b</h2>heron heron mud", "c d e", tf(2, 4 / 3)),
        ("HEADING", "<h2>heron heron mud</h2>", "<h2>mud</h2>", tf(1, 3 / 2)),
        ("ANCHOR", "<h2 id=a-b-heron>a</h2>heron", "<h2 id=b>mud</h2>", tf(1, 3 / 2)),
        ("TITLE", "<title>heron a heron</title>a", "<title>mud</title>a", tf(1, 3 / 2)),
        ("OPENING", "<h2>a</h2><h2>heron</h2>b", "mud", tf(1, 3 / 2)),
        ("OPENING", "mud " * 100 + "heron", "mud", 0),
    ],
)
def test_a_word_in_one_part_of_a_page(score, signal, a, b, expected):
    assert score("heron", a, b, **{signal: BM25(3, 1, 1)}) == pytest.approx(IDF * expected)


def test_a_word_in_the_whole_page(score):
    found = score("heron", "<h2>heron</h2><h3>heron</h3>", "mud", WHOLE_PAGE=BM25(3, 1, 0))
    assert found == pytest.approx(IDF * tf(2, 1))


@pytest.mark.parametrize(
    ("text", "a", "is_defined"),
    [
        ("heron", "<dt>heron<dt>a<dt>heron", True),
        ("heron", "<h2>a</h2>mud<h2>b</h2><table><tr><td>heron(x)<td>a", True),
        ("heron", "<dt>a heron", False),
        ("work_mem", "<dt>work.mem", True),
    ],
)
def test_a_defined_term(score, text, a, is_defined):
    found = score(text, a, "<dt>work", DEFINED_TERM=BM25(3, 1, 0))
    assert found == pytest.approx(IDF * 3 if is_defined else 0)


@pytest.mark.parametrize(
    ("signal", "text", "a", "expected"),
    [
        ("MANY_SECTIONS", "heron", "<h2>heron</h2><h2>a</h2>", log(3)),
        ("SAME_TITLE", "heron", "<title>heron(1)</title>heron", 1),
        ("SAME_TITLE", "heron", "<title>Grey heron</title>heron", 1 / 8),
        ("SAME_HEADING", "heron", "<h2>4.2. Heron (Ardea)</h2>", 1),
        ("SAME_HEADING", "heron", "<h2>Herons</h2>", 0.5**1.5),
        ("SAME_HEADING", "grey heron", "<h2>Heron</h2>is grey", 2 / 8),
        ("SAME_ANCHOR", "heron", "<h2 id=heron>Heron</h2>", 1),
        ("SAME_ANCHOR", "heron", "<h2 id=a-heron>Heron</h2>", 0),
        ("ANCHOR_ENDS_IN_THE_WORDS", "heron", "<h2 id=a-b-heron>Heron</h2>", 1),
        ("ANCHOR_ENDS_IN_THE_WORDS", "heron", "<h2 id=heron-a>Heron</h2>", 0),
        ("ANCHOR_ENDS_IN_THE_WORDS", "a.heron", "<h2 id=b.a.heron>Heron</h2>", 0),
        ("ANCHOR_ENDS_IN_THE_NAME", "a.heron", "<h2 id=b.a.heron>a.heron</h2>", 1),
    ],
)
def test_a_bonus_is_in_units_of_the_typed_words_idf(score, signal, text, a, expected):
    assert score(text, a, "mud", **{signal: 3}) == pytest.approx(3 * IDF * expected)


@pytest.mark.parametrize(
    ("href", "links"),
    [("dir/a#heron", 1), ("/dir/./a#h%65ron", 1), ("a#heron", 0), ("x:dir/a#heron", 0)],
)
def test_the_bonuses_of_a_section_add_up(score, href, links):
    bonuses = {"SAME_HEADING": 1, "SAME_ANCHOR": 2, "ANCHOR_ENDS_IN_THE_WORDS": 4, "LINKED_TO": 8}
    found = score("heron", "<h2 id=heron>Heron</h2>", f"<a href='{href}'>mud</a>", **bonuses)
    assert found == pytest.approx(IDF * (7 + 8 * log(1 + links)))


def test_only_the_leading_names_get_a_bonus(pages, put, monkeypatch):
    monkeypatch.setattr("whoosh_htmlstrip.page_index.search.names._NAMES_COMPARED", 1)
    put(
        a="<title>Heron</title><h2>Heron</h2>heron heron",
        b="<title>Heron</title><h2>Heron</h2>heron heron heron",
        c="<title>Heron</title><h2>Heron</h2>heron",
    )
    first, second, _ = pages.search("heron").results
    assert (first.path, first.score > 1.5 * second.score) == ("b", True)


def test_a_passage_scores_by_its_words_its_section_and_its_page(pages, score, monkeypatch):
    section = score("heron", "<p>heron heron<p>mud a mud b mud c mud", "mud", SECTION=BM25(1, 0, 0))
    monkeypatch.setattr(weights, "PASSAGE", BM25(3, 1, 1))
    (passage,) = pages.passages("heron", maxchars=21)
    prior = (weights.SECTION_OF_A_PASSAGE + weights.PAGE_OF_A_PASSAGE) * section
    # Two of the four documents are sections, and one of the two passages has the word.
    idf = (log(1 + 3.5 / 1.5) + IDF) / 2
    assert passage.score == pytest.approx(prior + idf * tf(2, 11 / 16))


def test_an_explanation_sums_to_the_score(pages, put):
    put(a="<title>Herons</title><h2 id=heron>Heron</h2>A grey heron<h2>Mud</h2>", b="grey", c="x")
    for result in pages.search("grey heron?").results:
        whole = pages.explain("grey heron?", result.path)
        for part in whole, whole.parts[0]:
            assert sum(each.score for each in part.parts) == pytest.approx(part.score)
        assert whole.score == result.score > 0
    lines = [
        line[:4] + line.split(maxsplit=1)[1]
        for line in str(pages.explain("heron", "a")).split("\n")
    ]
    assert "    'heron' in the heading" in lines
    assert lines[1].endswith("its best section, 'Heron'")
    assert str(pages.explain("heron", "c")) == "0.00 c"


@pytest.mark.parametrize("text", ["how do I commit", "commit", "commit changes"])
def test_a_word_that_no_page_has_changes_no_score(pages, put, text):
    put(
        a="<title>commit</title><h2>commit in</h2>commit changes" + "<h2>x</h2>" * 9,
        b="commit changes",
    )
    scores = [
        [r.score for r in pages.search(t).results] for t in (f"{text} ", f"{text} in pycharm")
    ]
    assert scores[0] == scores[1]


def parts_in(explanation):
    return {explanation.name}.union(*map(parts_in, explanation.parts))


def test_an_anchor_that_is_the_word_is_named_and_a_section_without_a_heading_is_like_none(
    pages, put
):
    put(a="<h2 id=heron>Waders</h2>A heron", b="<h2 id=heron>(!)</h2>A heron")
    assert "the anchor is what was typed" in parts_in(pages.explain("heron", "a"))
    assert "the heading is what was typed" not in parts_in(pages.explain("heron", "b"))


def test_a_title_counts_as_a_heading_only_where_no_heading_has_the_word(pages, put):
    put(a="<title>Heron</title><h1>Birds</h1>A heron", b="<title>Heron</title><h1>Heron</h1>Birds")
    part = "'heron' in the title, as its heading"
    assert [part in parts_in(pages.explain("heron", path)) for path in "ab"] == [True, False]


def test_a_title_that_is_what_was_typed_counts_though_no_section_has_it(pages, put):
    put(a="<title>Heron</title><p>It wades.")
    assert "the title is what was typed" in parts_in(pages.explain("heron", "a"))
