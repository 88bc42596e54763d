import html
import re

import pytest
from hypothesis import given
from whoosh import highlight
from whoosh.analysis import NgramAnalyzer
from whoosh.fields import KEYWORD, NUMERIC, TEXT
from whoosh.query import Every, Term

from tests import invariants, strategies
from tests.support import empty_index, hit_for, html_field, index_of, marked_words, search, text_of
from whoosh_htmlstrip import (
    HTML,
    BlockFragmenter,
    HTMLHighlighter,
    HTMLStripAnalyzer,
    Snippet,
    mark_hit,
    snippets,
    snippets_html,
)

FILLER = "Gulls circle over the harbour while boats come and go. "


def snippet_of(source, query, field=None, highlighter=None, **arguments):
    return hit_for(source, query, field, highlighter).highlights("body", **arguments)


def paragraphs(*texts):
    return "<p>Between.</p>".join(f"<p>{text}. {FILLER}</p>" for text in texts)


def test_a_snippet_is_readable_escaped_text():
    source = '<script>x</script><p>Use\r\n  <code>&lt;tide&gt;</code> &amp; "wait"!</p>'
    assert snippet_of(source, "tide") == 'Use &lt;<mark>tide</mark>&gt; &amp; "wait"!'


def test_a_plain_text_field_is_not_stripped():
    assert snippet_of("a <b> &amp; tide", "tide", TEXT(stored=True)) == (
        "a &lt;b&gt; &amp;amp; <mark>tide</mark>"
    )


@pytest.mark.parametrize("chars", [False, True])
def test_the_fields_options_are_honoured(chars):
    field = html_field(chars=chars, exclude="nav", attributes={"img": ["alt"]}, split_inline=True)
    source = "<nav>tide</nav><p><img alt='A tide'> <a>Tide</a><a>Table</a>"
    assert snippet_of(source, "tide", field) == "A <mark>tide</mark> <mark>Tide</mark>Table"


def test_long_text_is_cut_between_words():
    (snippet,) = snippets(hit_for(f"<p>{FILLER * 9}A heron. {FILLER * 9}", "heron"), "body")
    assert 150 < len(snippet.text) <= 200
    assert set(snippet.text.split()) <= {*FILLER.split(), "A", "heron."}
    assert snippet.text.startswith(f"{FILLER}A heron.")


def test_text_without_spaces_is_cut_too():
    source = "海辺を歩く。" * 200 + "灯台" + "波の音" * 200
    (snippet,) = snippets(hit_for(source, "灯台", html_field(NgramAnalyzer(2))), "body")
    assert 150 < len(snippet.text) <= 200
    assert snippet.text.startswith("海辺")


def test_a_snippet_keeps_to_its_block():
    assert snippet_of(paragraphs("Before", "A heron", "After"), "heron") == (
        f"A <mark>heron</mark>. {FILLER.strip()}"
    )


def test_a_short_heading_runs_on_into_its_text():
    assert snippet_of(f"<p>{FILLER * 2}<h2>Heron</h2><p>{FILLER * 2}", "heron").startswith(
        "<mark>Heron</mark> · Gulls circle"
    )


def test_more_distinct_terms_beat_more_repeats():
    source = paragraphs("heron heron heron heron", "heron and egret", "egret")
    assert marked_words(snippet_of(source, "heron egret", top=1)) == ["heron", "egret"]


def test_a_repeated_passage_gives_way_to_a_new_one():
    source = paragraphs("Heron", "Heron", "Heron", "heron")
    assert marked_words(snippet_of(source, "heron", top=2)) == ["Heron", "heron"]


def test_top_minscore_and_order():
    source = paragraphs("Heron", "heron egret", "HERON", "herON")
    assert marked_words(snippet_of(source, "heron egret")) == ["Heron", "heron", "egret", "HERON"]
    assert snippet_of(source, "heron egret").count(" … ") == 2
    assert marked_words(snippet_of(source, "heron egret", minscore=2)) == ["heron", "egret"]
    reverse = HTMLHighlighter(order=lambda fragment: -fragment.startchar)
    assert marked_words(snippet_of(source, "heron", None, reverse)) == ["HERON", "heron", "Heron"]


FRAGMENTERS = [
    BlockFragmenter,
    highlight.ContextFragmenter,
    highlight.PinpointFragmenter,
    highlight.SentenceFragmenter,
    highlight.WholeFragmenter,
]


@pytest.mark.parametrize("fragmenter", FRAGMENTERS)
@pytest.mark.parametrize("chars", [False, True])
def test_any_fragmenter_finds_a_deep_match_in_clean_text(fragmenter, chars):
    source = f"<style>{'p{}' * 40_000}</style>{paragraphs(*'x' * 700)}<p>A <b>heron</b> &lt;3. End."
    highlighter = HTMLHighlighter(fragmenter(), highlight.BasicFragmentScorer())
    snippet = snippet_of(source, "heron", html_field(chars=chars), highlighter)
    assert "A <mark>heron</mark> &lt;3" in snippet
    assert snippet.count("<") == 2


@pytest.mark.parametrize("order", ["FIRST", "SCORE", "LONGER", "SHORTER"])
def test_stock_orders(order):
    highlighter = HTMLHighlighter(order=getattr(highlight, order))
    snippet = snippet_of(paragraphs("one heron", "a heron", "heron!"), "heron", None, highlighter)
    assert marked_words(snippet) == ["heron"] * 3


@pytest.mark.parametrize(
    ("formatter", "expected"),
    [
        (highlight.HtmlFormatter("b"), '&lt;a <b class="match term0">heron</b>'),
        (highlight.UppercaseFormatter(), "<a HERON"),
        (highlight.NullFormatter(), "<a heron"),
    ],
)
def test_stock_formatters(formatter, expected):
    highlighter = HTMLHighlighter(formatter=formatter)
    assert snippet_of("<p>&lt;a <i>heron", "heron", None, highlighter) == expected


def test_a_scorer_sees_tokens_as_in_whoosh():
    seen = []

    def scorer(fragment):
        seen.append(
            (
                fragment.matches[0].pos,
                fragment.matched_terms,
                fragment.text[fragment.startchar : fragment.endchar],
            )
        )
        return fragment.matches[0].pos

    source = paragraphs("heron", "grey heron")
    assert snippet_of(source, "heron", None, HTMLHighlighter(scorer=scorer), top=1).startswith(
        "grey"
    )
    assert seen[0] == (0, {"heron"}, f"heron. {FILLER.strip()}")


@pytest.mark.parametrize("chars", [False, True])
def test_a_scorer_gets_the_indexs_positions_though_most_words_could_be_skipped(chars):
    source, seen = f"{FILLER * 3}heron", []
    recording = HTMLHighlighter(scorer=lambda fragment: seen.append(fragment.matches[0].pos) or 1)
    hit = hit_for(source, "heron", HTML(chars=chars), recording)
    hit.highlights("body")
    snippets(hit, "body")
    snippets_html(source, "heron", HTML(), highlighter=recording)
    assert seen == [30] * 3


def test_highlights_are_empty_where_nothing_matched():
    assert hit_for("<p>Harbour", Every()).highlights("body") == ""


def test_plain_text_has_no_formatting():
    (snippet,) = snippets(hit_for("<b>heron", "heron", TEXT(stored=True)), "body")
    assert snippet.formatted == "&lt;b&gt;<mark>heron</mark>"


def test_a_closed_searchers_hit_keeps_to_its_field():
    hit = hit_for("grey heron", Term("body", "heron") | Term("title", "grey"), HTML())
    hit.fields()
    hit.searcher.close()
    assert marked_words(mark_hit(hit, "body")) == ["heron"]


def test_our_fragmenter_serves_whooshs_highlighter():
    stock = highlight.Highlighter(BlockFragmenter(20), formatter=highlight.UppercaseFormatter("|"))
    text = "aaa bbb heron ccc ddd eee fff heron ggg"
    assert (
        snippet_of(text, "heron", TEXT(stored=True), stock) == "aaa bbb HERON ccc|eee fff HERON ggg"
    )
    (fragment,) = BlockFragmenter(9).fragment_matches(" aaa bbb ccc", [])
    assert (fragment.startchar, fragment.endchar) == (1, 8)


@pytest.mark.parametrize("maxchars", [0, 2.5])
def test_a_bad_size_is_refused(maxchars):
    with pytest.raises(ValueError, match="whole number above 0"):
        BlockFragmenter(maxchars)


@pytest.mark.parametrize("query", ["heron", "her*", '"grey heron"'])
def test_a_loaded_hit_outlives_its_searcher(query):
    hit = hit_for("<p>A grey heron", query, HTML())
    hit.fields()
    hit.searcher.close()
    assert marked_words(snippets(hit, "body")[0].html)[-1] == "heron"
    assert marked_words(mark_hit(hit, "body"))[-1] == "heron"


@pytest.mark.parametrize(("always", "marks"), [(False, 1), (True, 2)])
def test_always_retokenize_catches_an_edit_that_stored_offsets_miss(always, marks):
    index = empty_index(body=html_field(chars=True))
    with index.writer() as writer:
        writer.add_document(body="heron", _stored_body="heron heron")
    with index.searcher() as searcher:
        results = searcher.find("body", "heron")
        results.highlighter = HTMLHighlighter(always_retokenize=always)
        assert marked_words(results[0].highlights("body")) == ["heron"] * marks


def test_a_text_that_has_changed_since_it_was_indexed_is_marked_as_it_is():
    field, edited = html_field(chars=True, stored=False), "heron heron"
    hit = hit_for("heron", "heron", field)
    assert marked_words(hit.highlights("body", text=edited)) == ["heron"] * 2
    assert len(snippets(hit, "body", edited)[0].matches) == 2


def test_a_column_is_read_from_the_hits_own_segment():
    index = empty_index(body=TEXT(analyzer=HTMLStripAnalyzer(), sortable=True), other=TEXT)
    for document in {"other": "x"}, {"body": "<p>heron"}:
        writer = index.writer()
        writer.add_document(**document)
        writer.commit(merge=False)
    assert search(index, "heron")[0].highlights("body") == "<mark>heron</mark>"


def test_a_list_of_pieces_is_shown_as_blocks():
    assert snippet_of(["<b>Low</b>", "tide"], "tide", HTML()) == "Low · <mark>tide</mark>"


@pytest.mark.parametrize("chars", [False, True])
def test_matched_fields(chars):
    index = empty_index(body=HTML(), stems=HTML(lang="en", stored=False, chars=chars), n=NUMERIC)
    with index.writer() as writer:
        writer.add_document(**dict.fromkeys(["body", "stems"], "<p>Grey <b>herons</b>"), n=1)
    (hit,) = search(index, "grey stems:heron n:1")
    assert marked_words(mark_hit(hit, "body")) == ["Grey"]
    assert marked_words(mark_hit(hit, "body", matched_fields=["stems"])) == ["Grey", "herons"]
    assert snippets(hit, "body", matched_fields=["stems", "body"])[0].matches == ((0, 4), (5, 11))
    with pytest.raises(KeyError, match="'stem' is not in the schema"):
        snippets(hit, "body", matched_fields=["stem"])
    with pytest.raises(TypeError, match="takes a list"):
        snippets(hit, "body", matched_fields="stems")


def test_a_results_page_takes_the_highlighter_through_its_results():
    index = index_of(html_field(), "<p>heron")
    page = index.searcher().search_page(search(index, "heron").q, 1)
    page.results.highlighter = HTMLHighlighter()
    assert page[0].highlights("body") == "<mark>heron</mark>"


@pytest.mark.parametrize("chars", [False, True])
def test_an_unstored_field_takes_text(chars):
    hit = hit_for("<p>A <b>heron", "heron", html_field(stored=False, chars=chars))
    assert hit.highlights("body", text="<p>A <b>heron") == "A <mark>heron</mark>"
    with pytest.raises(KeyError, match="not stored; pass its value as text="):
        hit.highlights("body")
    with pytest.raises(KeyError, match="'bdy' is not in the schema"):
        hit.highlights("bdy")


def test_a_value_kept_in_a_column_is_read():
    field = TEXT(analyzer=HTMLStripAnalyzer(), sortable=True)
    assert snippet_of("<p>A <b>heron", "heron", field) == "A <mark>heron</mark>"


def test_a_value_that_is_not_text_is_named():
    with pytest.raises(TypeError, match="field 'body' holds list, not text"):
        snippet_of(["heron", "crane"], "heron", KEYWORD(stored=True))


def test_snippets_as_data():
    source = "<h2 id=birds>Birds of the estuary and of the salt marshes</h2>" + paragraphs(
        "A &lt;grey&gt;\n <b>heron</b>"
    )
    (snippet,) = snippets(hit_for(source, "heron"), "body")
    assert snippet == Snippet(
        text=f"A <grey> heron. {FILLER.strip()}",
        matches=((9, 14),),
        source_span=(source.index("A &lt;"), source.index(" </p>")),
        heading="Birds of the estuary and of the salt marshes",
        anchor="birds",
    )
    assert snippet.html == f"A &lt;grey&gt; <mark>heron</mark>. {FILLER.strip()}"


def test_fallback_gives_the_start_of_the_text():
    hit = hit_for(f"<script>x</script><h1>Harbour</h1><p>{FILLER * 9}", Every())
    assert snippets(hit, "body") == []
    (snippet,) = snippets(hit, "body", fallback=True)
    assert snippet.text.startswith("Harbour · Gulls circle")
    assert len(snippet.text) <= 200
    assert snippet.matches == ()
    assert snippets(hit_for("<br>", Every()), "body", fallback=True) == []


@pytest.mark.parametrize(
    ("before", "heading", "anchor"),
    [
        ("", None, None),
        ("<h2>Birds</h2>", "Birds", None),
        ("<h1 id=a>Top</h1><h2 id='b&amp;c'>Big\n<i>birds</i></h2>", "Big birds", "b&c"),
        ("<section id=s><h2 id=own><a id=in></a>Birds</h2>", "Birds", "own"),
        ("<section id=s><h2><a name=in></a>Birds</h2>", "Birds", "in"),
        ("<section id=s><span id=label></span><header><h2>Birds</h2></header>", "Birds", "s"),
        ("<section id=s><p>Earlier</p><h2>Birds</h2>", "Birds", None),
        ("<h2 id=a>Birds<a class=x href=#a>¶</a></h2>", "Birds", "a"),
        ("<h2 id=a>Birds</h2><div class=x><h3 id=b>Menu</h3></div><h3 id=c></h3>", "Birds", "a"),
    ],
)
def test_heading_and_anchor(before, heading, anchor):
    hit = hit_for(f"{before}<p>heron</p><h2 id=later>Later</h2>", "heron", html_field(exclude=".x"))
    (snippet,) = snippets(hit, "body")
    assert (snippet.heading, snippet.anchor) == (heading, anchor)


@given(strategies.soup, strategies.options)
def test_snippets_are_the_pages_text_by_either_path(source, options):
    source = source.replace("\ud800", "")  # Whoosh can't store a lone surrogate.
    query = invariants.EVERY_WORD | Every()
    narrow = HTMLHighlighter(BlockFragmenter(20))
    tokenized, stored = (
        hit_for(source, query, html_field(chars=chars, **options), narrow)
        for chars in (False, True)
    )
    found = snippets(tokenized, "body")
    assert found == snippets(stored, "body")
    assert marked_words(stored.highlights("body")) == marked_words("".join(s.html for s in found))
    for snippet in found:
        assert len(snippet.text) <= 20
        assert snippet.text.replace(" · ", " ") in text_of(source, **options)
        assert html.unescape(re.sub("</?mark>", "", snippet.html)).strip("… ") == snippet.text
        assert [other.text for other in found].count(snippet.text) == 1
        invariants.is_tidy(snippet)
