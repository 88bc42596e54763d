import pytest
from jieba.analyse import ChineseAnalyzer
from whoosh.qparser import QueryParser

from examples import japanese
from tests.support import hit_for, html_field, marked_words, run_python, spelled
from whoosh_htmlstrip import HTMLStripAnalyzer, mark_hit


@pytest.fixture(scope="module")
def searcher():
    return japanese.build_index().searcher()


def marked_pages(searcher, field, query):
    hits = searcher.search(QueryParser(field, searcher.schema).parse(query))
    return {hit["name"]: mark_hit(hit, field) for hit in hits}


@pytest.mark.parametrize("field", ["ngrams", "janome"])
def test_marks_go_around_ruby_and_over_line_breaks(searcher, field):
    pages = marked_pages(searcher, field, "灯台")
    assert (
        "<ruby><mark>灯</mark><rp>（</rp><rt>とう</rt><rp>）</rp><mark>台</mark>"
        in pages["toudai.html"]
    )
    assert marked_words(pages["higata.html"]) == ["灯\n台"]
    assert marked_pages(searcher, field, "ひがた") == {}


@pytest.mark.parametrize(
    ("field", "query", "marked"),
    [
        ("ngrams", "潮見表", ["潮見表"]),
        ("ngrams", "引いた干潟", ["引いた", "干潟"]),
        ("ngrams", "wifi", ["ＷｉＦｉ"]),
        ("janome", "WiFi", ["ＷｉＦｉ"]),
        ("janome", "歩く", ["歩き"]),
    ],
)
def test_the_shift_jis_page(searcher, field, query, marked):
    assert marked_words(marked_pages(searcher, field, query)["higata.html"]) == marked


def test_the_script_prints_snippets():
    assert "干潟を<mark>歩き</mark>ます" in run_python("examples/japanese.py")


@pytest.mark.parametrize("chars", [False, True])
def test_jieba(chars):
    source = "<p title=科学院>他毕业于<b>中国</b>科学院&#12290;"
    assert ("中国科学院", "中国</b>科学院") in spelled(HTMLStripAnalyzer(ChineseAnalyzer()), source)
    hit = hit_for(source, "科学院", html_field(ChineseAnalyzer(), chars=chars))
    assert hit.highlights("body") == "他毕业于中国<mark>科学院</mark>。"
    assert mark_hit(hit, "body") == source.replace("</b>科学院", "</b><mark>科学院</mark>")
