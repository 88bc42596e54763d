import copy
import dataclasses
import json
import pickle
import typing

import pytest
from whoosh import collectors, highlight
from whoosh.fields import TEXT
from whoosh.query import Term
from whoosh.scoring import TF_IDF

from tests.support import hit_for, index_of
from whoosh_htmlstrip import (
    HTML,
    HTMLHighlighter,
    HTMLSearcher,
    Page,
    Snippet,
    snippets,
    snippets_html,
)


@pytest.mark.parametrize(
    ("source", "formatted"),
    [
        ("<b id=x>A <a href=x><i>heron </i></a></b>&lt;", "<b>A <i>[heron]</i></b> &lt;"),
        ("<b><i>a</i> heron</b>", "<b><i>a</i> [heron]</b>"),
        ("<pre><code>heron</code></pre>", "<pre><code>[heron]</code></pre>"),
        ("<pre>a\n<div>heron\n b</div></pre>", "<pre>a · [heron]\n b</pre>"),
        ("<i>old her</i>on", "<i>old [her]</i>[on]"),
        ("<b>a <i>b</b> heron</i>", "<b>a <i>b</i></b> <i>[heron]</i>"),
        ("<b><b><p>a<p>heron", "<b>a · [heron]</b>"),
        ("<b>a</b><b>b</b> heron<sup>1</sup>", "<b>a</b><b>b</b> [heron]<sup>1</sup>"),
        ("a<br>heron <br>\n<br>b<br><p>c<br>", "a<br>[heron] · b · c"),
        (
            "<p>a<pre>\nif heron:\n    <b>go</b>\n</pre>",
            "a · <pre>if [heron]:\n    <b>go</b></pre>",
        ),
        ("<b class=x>no</b><u></u><s> </s>heron<script>no</script>", "[heron]"),
        (f"<code>{'aa ' * 99}heron", f"… <code>{'aa ' * 65}[heron]</code>"),
    ],
)
def test_formatted(source, formatted):
    (snippet,) = snippets_html(source, "heron", HTML(exclude=".x"))
    assert snippet.formatted == formatted.replace("[", "<mark>").replace("]", "</mark>")


def test_a_snippet_made_by_hand():
    snippet = Snippet("a < b", ((4, 5), (0, 1)), (0, 5), cut_after=True)
    assert snippet.html == snippet.formatted == "<mark>a</mark> &lt; <mark>b</mark> …"
    assert json.loads(json.dumps(dataclasses.asdict(snippet)))["cut_before"] is False


@pytest.mark.parametrize(
    ("source", "linked"),
    [
        ("<h2 id=b>Birds</h2><p>A <b>heron</b> and a Heron", "heron"),
        ("<p>&quot;Egrets&quot; wade", "Egrets"),
        ("<title>Heron</title><p>Birds wade", "Birds"),
        ("<p>***", "***"),
    ],
)
def test_a_snippet_links_to_its_first_match_or_its_start(source, linked):
    (snippet,) = snippets_html(source, "heron", HTML(), fallback=True)
    start = source.index(linked)
    assert snippet.fragment == Page(source).fragment(start, start + len(linked))


@pytest.mark.parametrize(
    ("start", "is_whole_page"),
    [
        ("<!DOCTYPE html>", True),
        ("\ufeff<?xml version='1.0'?>\n<!-- a > b --><!doctype html>", True),
        *((start, True) for start in ("<html>", "<head></head>", "<BODY>", "<title>A</title>")),
        ("<h2 id=a>A</h2>", False),
        ("<svg><title>Icon</title></svg>", False),
        ("<script>'<!doctype html><body>'</script>", False),
    ],
)
def test_a_hit_has_a_fragment_only_if_its_value_is_a_whole_page(start, is_whole_page):
    (snippet,) = snippets(hit_for(f"{start}<p>heron", "heron", HTML()), "body")
    assert snippet.fragment == ("#:~:text=heron" if is_whole_page else None)


def test_plain_text_and_a_snippet_made_by_hand_have_no_fragment():
    assert snippets(hit_for("<html>heron", "heron", TEXT(stored=True)), "body")[0].fragment is None
    assert Snippet("a", (), (0, 1)).fragment is None


def test_a_serializer_that_reads_annotations_or_vars_finds_plain_data():
    (snippet,) = snippets_html("<b>heron</b>", "heron")
    assert json.loads(json.dumps(vars(snippet)))["formatted"] == "<b><mark>heron</mark></b>"
    hints = typing.get_type_hints(Snippet)
    assert (hints["formatted"], hints["fragment"]) == (str, str | None)


def test_a_costly_field_is_worked_out_once_and_only_if_it_is_read():
    calls = []
    snippet = Snippet("a", (), (0, 1), fragment=lambda: calls.append(1) or "#a")
    assert snippet == Snippet("a", (), (0, 1))
    assert hash(snippet) == hash(Snippet("a", (), (0, 1)))
    assert json.loads(json.dumps(vars(snippet)))["text"] == "a"
    assert calls == []
    assert (snippet.fragment, snippet.fragment, calls) == ("#a", "#a", [1])
    with pytest.raises(dataclasses.FrozenInstanceError):
        snippet.fragment = "#b"


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda snippet: pickle.loads(pickle.dumps(snippet)),
        lambda snippet: Snippet(**dataclasses.asdict(snippet)),
        dataclasses.replace,
        copy.copy,
    ],
)
def test_a_copy_has_every_field(copy_of):
    (snippet,) = snippets_html("<b>heron</b>", "heron")
    copied = copy_of(snippet)
    assert copied == snippet
    assert (copied.formatted, copied.fragment) == ("<b><mark>heron</mark></b>", "#:~:text=heron")


def test_templates_do_not_escape_twice():
    jinja2 = pytest.importorskip("jinja2")
    django = pytest.importorskip("django.template")
    (snippet,) = snippets_html("heron &lt;3", "heron")
    shown = hit_for("heron &lt;3", "heron").highlights("body")
    for value in snippet, snippet.html, snippet.formatted, pickle.loads(pickle.dumps(shown)):
        expected = "<mark>heron</mark> &lt;3"
        assert jinja2.Template("{{ v }}", autoescape=True).render(v=value) == expected
        context = django.Context({"v": value}, use_l10n=False, use_tz=False)
        assert django.Engine().from_string("{{ v }}").render(context) == expected


def test_only_what_we_escaped_claims_to_be_safe():
    raw = HTMLHighlighter(formatter=highlight.NullFormatter())
    assert not hasattr(hit_for("heron", "heron", None, raw).highlights("body"), "__html__")
    assert not hasattr(snippets_html("heron", "heron")[0].text, "__html__")


def test_a_searcher_gives_our_snippets_by_every_road():
    index, query = index_of(HTML(), "<p>A <b>heron"), Term("body", "heron")
    searcher = HTMLSearcher(index, weighting=TF_IDF)
    writer = index.writer()
    writer.add_document(body="egret")
    writer.commit(merge=False)
    with searcher.refresh() as fresh:
        assert fresh.doc_count() == 2
        assert isinstance(fresh.weighting, TF_IDF)
        collector = collectors.TermsCollector(fresh.collector())
        fresh.search_with_collector(query, collector)
        every = fresh.find("body", "heron"), fresh.search_page(query, 1), collector.results()
        for results in *every, fresh.search(query, terms=True, sortedby="body"):
            assert results[0].highlights("body") == "A <mark>heron</mark>"
        assert every[0].highlighter is not every[2].highlighter


def test_highlights_show_a_cut_at_either_end():
    shown = hit_for(f"{'aa ' * 99}heron{' aa' * 99}", "heron").highlights("body")
    assert shown.startswith("… aa ")
    assert shown.endswith(" aa …")


def test_a_page_that_has_only_a_title_has_nothing_to_link_to():
    assert snippets_html("<title>Heron</title>", "heron")[0].fragment == ""
