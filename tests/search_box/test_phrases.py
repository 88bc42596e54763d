"""Counting words and phrases, held against a look at every position."""

from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import empty_index, index_of
from whoosh_htmlstrip import HTML
from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.core.phrases import on_phrase, position_set
from whoosh_htmlstrip.search_box import corpus
from whoosh_htmlstrip.search_box.corpus import Corpus
from whoosh_htmlstrip.search_box.form_weights import AS_TYPED, OTHER_FORM
from whoosh_htmlstrip.search_box.plan import Form


def every_row(slots, slop):
    return [row for row in product(*slots) if all(0 < b - a <= slop for a, b in pairwise(row))]


@given(
    slots=st.lists(st.sets(st.integers(0, 20), max_size=6), min_size=1, max_size=3),
    slop=st.integers(0, 30),
)
def test_the_positions_on_a_phrase(slots, slop):
    rows = every_row(slots, slop)
    expected = [position_set({row[place] for row in rows}) for place in range(len(slots))]
    assert on_phrase(list(map(position_set, slots)), slop) == expected


@pytest.mark.parametrize("skipping", [0, 100])
@given(
    texts=st.lists(st.text("abc", max_size=8), min_size=2, max_size=6),
    slots=st.lists(
        st.sets(st.sampled_from("abcd"), min_size=1, max_size=2), min_size=1, max_size=3
    ),
    slop=st.integers(1, 3),
)
def test_a_phrases_frequencies(skipping, texts, slots, slop):
    index = empty_index(body=HTML())
    for segment in texts[:2], texts[2:]:
        writer = index.writer()
        for text in segment:
            writer.add_document(body=" ".join(text))
        writer.commit(merge=False)
    places = [[[n for n, c in enumerate(text) if c in slot] for slot in slots] for text in texts]
    ends = [{row[-1] for row in every_row(positions, slop)} for positions in places]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus, "_WORTH_SKIPPING", skipping)
        form = Form.of(*(dict.fromkeys(slot, AS_TYPED) for slot in slots))._replace(slop=slop)
        found = Corpus(index.searcher()).of_forms("body", [form])
    assert found == {document: len(some) for document, some in enumerate(ends) if some}


def test_a_phrase_counts_as_its_least_word():
    index = index_of(HTML(), "<h1>low tide</h1>", "<h1>low tides</h1>", "low tide")
    form = Form.of("low", {"tide": AS_TYPED, "tides": OTHER_FORM})
    found = Corpus(index.searcher()).of_forms("body", [form])
    assert found == {0: 3, 1: 1.5, 2: 1}


def test_idf():
    assert [idf(1, 10), idf(10, 10), idf(12, 10)] == pytest.approx([1.992, 0.047, 0.039], abs=0.001)
