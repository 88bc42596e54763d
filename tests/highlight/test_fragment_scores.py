"""What a word weighs, and that keeping only a shortlist loses no better fragment."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.highlight.test_query_highlighter import FILLER, query_of, typed
from tests.support import index_of, marked_words, search
from whoosh_htmlstrip import HTML, HTMLHighlighter, snippets, snippets_html
from whoosh_htmlstrip.core.highlight import fragment_scores
from whoosh_htmlstrip.core.highlight.fragment_scores import Shortlist, weight_score


def paragraphs(*texts):
    return "<p>Between.".join(f"<p>{text}. {FILLER}" for text in texts)


def best(source, *clauses):
    (snippet,) = snippets_html(source, query_of(*clauses), HTML(), top=1)
    return marked_words(snippet.html)


def scores(source, *clauses):
    seen = []
    recording = HTMLHighlighter(scorer=lambda fragment: seen.append(weight_score(fragment)) or 1)
    snippets_html(source, query_of(*clauses), HTML(), highlighter=recording)
    return seen


@pytest.mark.parametrize("chars", [False, True])
def test_a_word_that_is_rare_in_the_index_beats_three_common_ones(chars):
    source = paragraphs("how do we", "a password")
    index = index_of(HTML(chars=chars), source, *["how do we"] * 9)
    hit = min(search(index, "how OR do OR we OR password"), key=lambda hit: hit.docnum)
    assert marked_words(snippets(hit, "body", top=1)[0].html) == ["password"]
    assert marked_words(snippets(hit, "body", top=1, minscore=2)[0].html) == ["how", "do", "we"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_fragment_has_the_weight_of_its_rare_word_and_of_its_common_one(order):
    words = typed("heron", idf=5), typed("grey", idf=1), typed("egret", idf=5.5)
    source = paragraphs("An egret", " or ".join(["heron", "grey"][::order]))
    assert best(source, *words) == ["heron", "grey"][::order]
    assert best(source, *words[:2], typed("egret", idf=6.5)) == ["egret"]


def test_a_word_weighs_by_its_rarity_its_form_and_its_count_in_the_value():
    found = scores("<li>heron<li>herons<li>egret", typed("heron", "herons", idf=4), typed("egret"))
    assert found == pytest.approx([4 * math.sqrt(1 / 2), 4 * math.sqrt(0.5 / 2), 1])


@pytest.mark.parametrize(
    "mention", ["<p>As with --amend, {}", "<dt>--amend-all<dd>{}", "<dt>--fix=amend<dd>{}"]
)
def test_a_definition_beats_a_mention(mention):
    source = f"<dl>{mention.format(FILLER)}<dt>--amend=&lt;commit><dt>-a<dd>Replaces it. {FILLER}"
    (snippet,) = snippets_html(source, "amend", HTML(), top=1)
    assert snippet.text.startswith("--amend=<commit>")


@pytest.mark.parametrize("source", ["heron or herons", "herons or heron"])
def test_a_word_counts_once_in_its_best_form(source):
    assert scores(source, typed("heron", "herons")) == pytest.approx([math.sqrt(1 / 2) * 1.01])


def test_a_form_of_several_words_is_one_occurrence():
    assert scores("e-mail", typed("e mail")) == pytest.approx([1.01])


def test_the_words_of_other_sentences_count_for_less():
    words = typed("heron", idf=1), typed("eels", idf=4), typed("mud", idf=2)
    long = f"It eats eels {'and so on ' * 18}all day."
    assert scores(f"<pre>A heron. {long} In mud.", *words) == pytest.approx([1, 4.3, 2 + 1.2])
    assert scores("<pre>A heron. It eats eels.", *words) == pytest.approx([4.3 * 1.01])


def test_pairs_that_overlap_each_count():
    assert scores("灯台守", typed("灯台", idf=2), typed("台守", idf=3)) == [5]


@pytest.mark.parametrize(("minscore", "count"), [(0.5, 2), (1, 2), (1.2, 2), (2, 1), (3, 0)])
def test_minscore_counts_words_whatever_they_weigh(minscore, count):
    query = query_of(typed("grey", idf=0.1), typed("heron", idf=0), typed("egret", idf=9))
    source = paragraphs("An egret", "A grey heron")
    assert len(snippets_html(source, query, HTML(), minscore=minscore)) == count


_pieces = ["heron", "herons", "grey", "eel", "<p>", "<li>", "<h2>", "</h2>", "End. It", FILLER]
_pieces += ["<dt>"]


@given(st.lists(st.sampled_from(_pieces), min_size=20, max_size=80), st.integers(1, 3))
def test_passing_over_blocks_changes_nothing(pieces, top):
    query = query_of(typed("heron", "herons", idf=2), typed("grey"), typed("eel", idf=3))
    found = snippets_html(" ".join(pieces), query, HTML(), top=top)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Shortlist, "may_win", lambda self, block, matches: True)
        assert found == snippets_html(" ".join(pieces), query, HTML(), top=top)


@pytest.mark.parametrize(("between", "bonus"), [(" ", 0.075), (", ", 0)])
def test_words_side_by_side_get_a_bonus(between, bonus):
    found = scores(f"grey{between}heron", typed("grey"), typed("heron"))
    assert found == pytest.approx([2 * (1.01 + bonus)])


def test_blocks_that_cannot_win_are_not_scored(monkeypatch):
    scored, reads_well = [], fragment_scores._reads_well
    monkeypatch.setattr(fragment_scores, "_reads_well", lambda f: scored.append(f) or reads_well(f))
    assert best(paragraphs(*(f"Heron {n}" for n in range(30))), typed("heron")) == ["Heron"]
    assert len(scored) == 1


@pytest.mark.parametrize("where", [0, 30, 60])
def test_the_best_fragments_are_kept_among_many(where):
    texts = [f"A grey boat, number {n}" for n in range(60)]
    texts[where:where] = "A grey heron", "An eel"
    query = query_of(typed("heron"), typed("grey"), typed("eel"))
    found = snippets_html(paragraphs(*texts), query, HTML(), top=2)
    assert [marked_words(snippet.html) for snippet in found] == [["grey", "heron"], ["eel"]]
