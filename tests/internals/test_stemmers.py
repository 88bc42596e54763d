import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh.lang import has_stemmer, languages, stemmer_for_language

from whoosh_htmlstrip.core.internals.stemmers import whoosh_stem

ENDINGS = "a e i u y s n gu gue ement ing ed en heid ul ile ar ás ok ба ть ии ال ة ون ' _ 1 é"


@given(st.lists(st.sampled_from(ENDINGS.split()) | st.characters(), max_size=4).map("".join))
def test_no_word_makes_a_stemmer_raise(word):
    for lang in filter(has_stemmer, [*languages, "en_porter"]):
        assert bool(whoosh_stem(lang, word)) == bool(word)


def test_whooshs_own_still_raise():
    with pytest.raises(IndexError):
        stemmer_for_language("hu")("")


def test_the_romanian_one_still_needs_a_cedilla():
    assert whoosh_stem("ro", "abilităţi") == "abil" != whoosh_stem("ro", "abilități")
