"""Excerpts are chosen and cut as an editor would."""

import pytest
from hypothesis import given
from whoosh.highlight import SentenceFragmenter, WholeFragmenter
from whoosh.query import Term

from tests import invariants, strategies
from tests.support import hit_for
from whoosh_htmlstrip import HTML, BlockFragmenter, HTMLHighlighter, snippets_html

LONG = "Gulls circle over the harbour while the boats come and go."
APART = "<p>Between.</p>"


def texts(source, query="heron", size=200, **arguments):
    highlighter = HTMLHighlighter(BlockFragmenter(size))
    found = snippets_html(source, query, HTML(), highlighter=highlighter, **arguments)
    return [snippet.html.replace("<mark>", "").replace("</mark>", "") for snippet in found]


@pytest.mark.parametrize(
    ("source", "size", "expected"),
    [
        (
            "One two three four five six. A heron flew far away from here",
            30,
            "… A heron flew far away from …",
        ),
        (
            "One two three four! Yes! A heron flew far away from here",
            30,
            "… Yes! A heron flew far away …",
        ),
        (
            "One two three. Ask Dr. Grey, e.g. Sir heron flew far away",
            44,
            "… Ask Dr. Grey, e.g. Sir heron flew far away",
        ),
        (
            "aa bb cc dd ee ff gg hh ii jj heron kk ll mm nn oo pp",
            25,
            "… hh ii jj heron kk ll mm …",
        ),
        ("aa bb cc dd ee ff gg hh ii jj kk ll heron", 25, "… gg hh ii jj kk ll heron"),
        ("The heron flew far away. It came back", 30, "The heron flew far away. …"),
        ("The heron flew. It came back to the marsh", 30, "The heron flew. It came back …"),
        ("heron/" + "abcdefg/" * 9, 50, "heron/" + "abcdefg/" * 5 + " …"),
        (
            "Aaa. One two three heron heron heron heron five six",
            30,
            "… One two three heron heron …",
        ),
        ("heron", 3, "her …"),
    ],
)
def test_where_a_passage_is_cut(source, size, expected):
    assert texts(source, size=size) == [expected]


def test_a_cut_parts_no_character_from_its_marks():
    assert texts("ทะเล" + "ที่" * 20, "ทะเล", size=9) == ["ทะเลที่ …"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<li>Egret<li>Heron<li>Crane", "Egret · Heron · Crane"),
        (
            f"<p>{LONG * 2}<li>Heron, the grey one by the sea<p>{LONG}",
            "Heron, the grey one by the sea",
        ),
        (f"<li>Heron<p>{LONG} {LONG}", f"Heron · {LONG} {LONG}"),
        (
            f"<h2>The grey heron, and how to tell it from an egret</h2><p>{LONG}",
            f"The grey heron, and how to tell it from an egret · {LONG}",
        ),
        ("<p>Before<h2>Heron</h2><h2>After</h2>", "Heron"),
        ("<title>Birds</title><p>Heron<aside><h3>Note</h3></aside>", "Heron"),
        ("<aside><h3>Note</h3>Care</aside><p>Heron", "Heron"),
    ],
)
def test_a_short_block_takes_in_its_neighbours_in_the_section(source, expected):
    assert texts(source) == [expected]


def test_padding_is_left_out_but_a_joiner_stays():
    padding = "\u034f\u200c\xa0" * 3000
    assert texts(f"<p>{padding}Heron{padding}sale 👩\u200d🔬 a\u200b\u200bb{padding}<p>Now") == [
        "Heron sale 👩\u200d🔬 ab · Now"
    ]


def test_passages_that_touch_become_one():
    assert texts(f"<p>A heron. {LONG}<p>Another heron. {LONG}") == [
        f"A heron. {LONG} · Another heron. {LONG}"
    ]


@pytest.mark.parametrize(("joint", "shown"), [("<p>", " · "), (" ", " "), (APART, " … ")])
def test_an_ellipsis_stands_only_where_text_was_cut(joint, shown):
    one, other = f"A heron sat. {LONG}", f"The heron rose. {LONG}"
    hit = hit_for(one + joint + other, "heron", HTML(), HTMLHighlighter(BlockFragmenter(76)))
    assert hit.highlights("body") == (one + shown + other).replace("heron", "<mark>heron</mark>")


def test_passages_in_two_sections_stay_two():
    assert texts("<h2>Heron</h2><h2>Grey heron too</h2>") == ["Heron", "Grey heron too"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_passage_that_another_contains_is_dropped(order):
    inner = f"A heron. {LONG}"
    assert texts(APART.join([f"<p>{inner}", f"<p>Look. {inner}"][::order])) == [f"Look. {inner}"]


def test_a_word_inside_another_is_no_repeat():
    assert texts("<h2>Java</h2><h2>JavaScript tips</h2>", "java tips") == [
        "Java",
        "JavaScript tips",
    ]


def test_repeats_do_not_crowd_out_a_new_passage():
    source = f"<p>A heron. {LONG}{APART}" * 40 + f"<p>One more heron. {LONG}"
    assert texts(source) == [f"A heron. {LONG}", f"One more heron. {LONG}"]


def test_the_title_is_used_only_when_nothing_else_matched():
    assert texts("<title>Heron egret</title><p>A heron", "heron egret") == ["A heron"]
    assert texts("<title>Heron</title>") == ["Heron"]
    assert texts("<title>Title</title><p>Birds", fallback=True) == ["Birds"]
    assert texts("<title>Title</title>", fallback=True) == ["Title"]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ("<li>Heron heron and other birds of the marsh and the shore", f"<p>A heron. {LONG}"),
        ("<h1>Heron</h1><p>x", "<h2>The heron</h2><p>x"),
        ("<h2>Heron</h2>", "<h2>The heron</h2><p>x"),
        (f"<pre>A heron. {LONG}</pre>", f"<p>The heron. {LONG}"),
        ("<li>Heron.", "<p>A heron " + "and so on " * 16),
        (f"<p>A grey bird, the heron. {LONG}", f"<p>A grey heron. {LONG}"),
        (f"<p>A heron. {LONG}", f"<p>A heron, a heron. {LONG}"),
        (f"<p>A grey, grey sky. {LONG}", f"<p>A heron. {LONG}"),
    ],
)
def test_which_passage_wins_a_tie(worse, better):
    (best,) = texts(f"{worse}<h6>Apart</h6>{better}", "grey heron", top=1)
    assert [best] == texts(better, "grey heron", top=1)


def test_each_word_is_shown_before_any_twice():
    source = (
        "".join(f"<p>A heron, no. {n}. {LONG}{APART}" for n in range(40))
        + "<h6>A</h6>"
        + "<li>egret" * 50
    )
    assert ["egret" in text for text in texts(source, "heron egret", top=2)] == [False, True]


def test_a_crowd_of_matches_is_split_at_its_widest_gap():
    source = "heron aa heron bb cc dd ee ff gg hh heron ii heron jj kk ll"
    groups = []
    hit_for(
        source,
        "heron",
        HTML(),
        HTMLHighlighter(BlockFragmenter(56), lambda f: groups.append(len(f.matches)) or 1),
    ).highlights("body")
    assert groups == [2, 2]


def test_the_opening_keeps_to_its_section():
    assert texts("<h1>Birds</h1><p>Many<h2>Fish</h2>", fallback=True) == ["Birds · Many"]


def test_white_space_takes_no_room():
    source = "One two three four five six. A heron flew far, and the heron came back from there"
    assert texts(source.replace(" ", " \n" * 40), size=50) == texts(source, size=50)


def test_a_snippets_heading_is_that_of_its_first_match():
    whole = HTMLHighlighter(WholeFragmenter())
    (snippet,) = snippets_html(
        "<h2>A</h2><h2 id=b>B</h2>heron<h2>C</h2>heron", "heron", highlighter=whole
    )
    assert (snippet.text, snippet.heading, snippet.anchor) == (
        "A · B · heron · C · heron",
        "B",
        "b",
    )


def test_a_passage_between_two_others_joins_both():
    blocks = [
        f"<p>The {bird} waits on the bank for the tide to turn."
        for bird in ("heron egret", "heron", "egret heron")
    ]
    assert len(texts("".join(blocks), "heron egret")) == 1


def test_a_stock_fragmenter_sees_the_words_around_a_match():
    seen = []

    class Recording(WholeFragmenter):
        def fragment_tokens(self, text, tokens):
            seen.extend((t.text, text[t.startchar : t.endchar], t.matched) for t in tokens)
            return []

    snippets_html("a  3.1, Heron 灯台", "heron", highlighter=HTMLHighlighter(Recording()))
    words = [(word, word, False) for word in ("a", "3.1", "灯", "台")]
    assert seen == [*words[:2], ("heron", "Heron", True), *words[2:]]


def test_passages_that_touch_but_do_not_fit_stay_two():
    source = f"<p>A heron. {LONG}<p>The heron. {LONG}"
    assert texts(source, size=139) == [f"A heron. {LONG} · The heron. {LONG}"]
    assert texts(source, size=138) == [f"A heron. {LONG}", f"The heron. {LONG}"]


def test_a_dropped_passage_uses_up_no_place():
    blocks = f"Look, a heron. {LONG}", f"a heron. {LONG}", f"One heron. {LONG}"
    assert texts(APART.join(f"<p>{block}" for block in blocks), top=2) == list(blocks[::2])


def test_the_best_of_many_passages_is_kept():
    blocks = [f"<p>Heron no. {n} of many. {LONG}{APART}" for n in range(60)]
    blocks[9], blocks[31] = (
        f"<p>Heron and heron, {word}. {LONG}{APART}" for word in ("one", "two")
    )
    assert [text[:20] for text in texts("".join(blocks), top=2)] == [
        "Heron and heron, one",
        "Heron and heron, two",
    ]


def test_only_one_fields_terms_count_if_it_is_named():
    query = Term("title", "low") | Term("body", "tide")
    assert snippets_html("low tide", query, fieldname="body")[0].matches == ((4, 8),)


def test_no_passage_is_asked_for():
    assert texts("heron", top=0) == texts("heron", minscore=2) == texts("egret") == []
    assert texts("egret", minscore=0) == ["egret"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<title>Heron</title><p>Birds", "Heron · Birds"),
        (f"<title>Heron | {LONG}</title><h1>{LONG}</h1>Text", f"Heron | {LONG} · {LONG} · Text"),
        ("<h1>Heron</h1><h2>Food</h2><p>Eels<h2>Nests</h2>", "Heron · Food · Eels"),
        ("<h1>Heron</h1><p>A bird<h2>Food</h2>", "Heron · A bird"),
        ("<title>Heron | Birds</title><h2>Heron</h2><h3>Food</h3>Eels", "Heron · Food · Eels"),
        ("<title>Herons</title><h2>Heron</h2><h3>Food</h3>Eels", "Heron"),
        (f"<title>Heron {LONG}</title><div>Heron\n {LONG}</div><p>Eels", f"Heron {LONG} · Eels"),
        ("<p>Before<h1>Heron</h1>", "Heron"),
    ],
)
def test_a_title_runs_on_into_the_text(source, expected):
    (snippet,) = snippets_html(source, "heron", HTML())
    assert (snippet.text, snippet.matches) == (expected, ((0, 5),))


def test_the_opening_says_more_than_the_title():
    source = "<title>Birds</title><h1>Birds</h1><h2>Waders</h2><p>Many<h2>Gulls</h2>"
    assert texts(source, fallback=True) == ["Birds · Waders · Many"]


def test_a_title_whose_text_is_taken_is_dropped():
    paragraph = f"A grey heron. {LONG}"
    assert texts(f"<h1>Heron</h1><p>{paragraph}", "grey heron", size=75) == [paragraph]


@pytest.mark.parametrize("place", [0, 5, 11])
def test_a_sentence_that_fits_is_shown_whole(place):
    words = ["word"] * 12
    words[place] = "heron"
    sentence = " ".join(words).capitalize() + "."
    source = f"Yes. No. {sentence} {LONG}"
    assert texts(source, size=len(sentence)) == [f"… {sentence} …"]


def test_words_in_one_sentence_beat_words_in_two():
    apart, together = "A grey sky. A heron flew.", "The heron is grey."
    source = f"<p>{apart} {LONG}{APART}<p>{together} {LONG}"
    assert texts(source, "grey heron", top=1) == [f"{together} {LONG}"]


def test_a_word_in_the_next_sentence_counts_for_something():
    alone, near = "A grey heron flew.", "The heron is grey. It eats eels."
    source = f"<p>{alone} {LONG}{APART}<p>{near} {LONG}{APART}<p>Eels, eels, eels"
    assert texts(source, "grey heron eels", top=1) == [f"{near} {LONG}"]


def test_sentences_that_do_not_fit_together_are_shown_apart():
    one, other = f"{LONG[:-1]} past a heron.", f"Eels swim. {LONG}".replace(". G", " and g")
    assert texts(f"{one} {other}", "heron eels", size=76) == [f"{one} …", f"… {other}"]
    (both,) = texts(f"{one} {other}", "heron eels", size=76, minscore=2)
    assert "heron. Eels" in both


def test_a_phrase_is_not_split_at_a_full_stop():
    source = f"{LONG[:-1]} past a heron. Eels and {LONG.lower()}"
    assert "heron. Eels" in texts(source, '"heron eels"', size=76, top=1)[0]


def gathered(source, query, size, minscore=1):
    """How many matches each fragment has."""
    counts = []
    counting = HTMLHighlighter(BlockFragmenter(size), lambda f: counts.append(len(f.matches)) or 0)
    snippets_html(source, query, HTML(), minscore=minscore, highlighter=counting)
    return counts


@pytest.mark.parametrize("space", [" ", "\n    "])
@pytest.mark.parametrize(("size", "counts"), [(26, [3]), (25, [2, 1]), (17, [2, 1]), (16, [1] * 3)])
def test_a_fragment_is_as_many_sentences_as_fit(size, counts, space):
    source = "Nothing is here. An eel. Or heron? A heron. Nothing.".replace(" ", space)
    assert gathered(source, "heron eel", size) == counts


@pytest.mark.parametrize("minscore", [1, 2])
def test_every_match_of_a_crowded_block_is_in_one_fragment(minscore):
    assert sum(gathered("A heron or eel. " * 70, "heron eel", 200, minscore)) == 140


def test_a_crowd_is_measured_afresh_after_a_split():
    source = "eel " + "a" * 30 + " eel eel " + "a" * 17 + " eel aaa eel " + "a" * 60
    assert gathered(source, "eel", 50) == [1, 4]


def test_an_excerpt_that_takes_anothers_place_uses_up_no_more():
    blocks = f"a heron. {LONG}", f"Look, a heron. {LONG}", f"One heron. {LONG}", f"No heron. {LONG}"
    assert texts(APART.join(f"<p>{block}" for block in blocks), top=2) == list(blocks[1:3])


def test_excerpts_that_touch_in_unspaced_text_get_no_space():
    hit = hit_for("灯台は白い。灯台は高い。", "灯台", HTML(), HTMLHighlighter(BlockFragmenter(6)))
    assert hit.highlights("body") == "<mark>灯台</mark>は白い。<mark>灯台</mark>は高い。"


def test_neighbours_are_measured_from_the_match_and_not_from_the_pages_start():
    source = f"<p>{LONG * 3}<li>Egret and the crane<li>Heron, the grey bird<li>Stork<p>{LONG * 3}"
    assert texts(source) == ["Egret and the crane · Heron, the grey bird · Stork"]


def test_a_stock_fragmenter_decides_the_extent():
    source = f"<p>{LONG}  {LONG}\n A <b>heron</b> flew. {LONG}"
    (snippet,) = snippets_html(source, "heron", highlighter=HTMLHighlighter(SentenceFragmenter()))
    assert snippet.text == "A heron flew"


@given(strategies.soup, strategies.options)
def test_any_snippet_is_tidy(source, options):
    invariants.snippets_are_tidy(source, options)
