"""The passes over a whole text. `analysis/test_words.py` has what characters fold to."""

import pytest

from whoosh_htmlstrip.core.folding import FOLDS, MARK, UNSPACED, shape_of, without_ascii


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("", ""),
        ("Why?\t", "Why?\t"),
        ("灯?台?? A", f"{UNSPACED}?{UNSPACED}?? A"),
        ("é\u0301\xa0я—\ud800𠮷", f"{FOLDS}{MARK} a!!{UNSPACED}"),
    ],
)
def test_a_shape_keeps_ascii_and_has_a_kind_for_each_other_character(text, shape):
    assert shape_of(text) == shape
    assert shape_of(text * 20_001) == shape * 20_001


def test_without_ascii_the_other_characters_are_left():
    assert without_ascii("Café? \x7f\x80灯\ud800 𠮷") == "é\x80灯𠮷"
