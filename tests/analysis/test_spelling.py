import pytest
from hypothesis import given
from hypothesis import strategies as st

from whoosh_htmlstrip.core.analysis.spelling import respelled


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("ёлка", "елка"),
        ("١٢٣", "123"),
        ("۴۵x6", "45x6"),
        ("१९४७", "1947"),
        ("๒๕", "25"),
        ("کتابی", "كتابي"),
        ("على", "علي"),
        ("مدرسة", "مدرسه"),
        ("خانە", "خانه"),
        ("пʼять", "пять"),
        ("hawaiʻi", "hawaii"),
        ("qurʾan", "quran"),
    ],
)
def test_a_term_gets_the_spelling_that_people_type(written, typed):
    assert respelled(written) == typed != written


@pytest.mark.parametrize("term", ["", "tide", "123", "йод", "東京", "三", "ʼ", "\ud800"])
def test_other_terms_stay(term):
    assert respelled(term) == term


@given(st.text())
def test_respelling_twice_changes_nothing_more(term):
    assert respelled(respelled(term)) == respelled(term)
