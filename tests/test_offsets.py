import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import strategies
from whoosh_htmlstrip import MappedText, PatternReplaceCharFilter, strip_html
from whoosh_htmlstrip.core.offsets import copied_stretch_at, copied_stretches, difference, union


@pytest.mark.parametrize(
    ("source", "text_span", "source_span"),
    [
        ("a<b>c</b>d", (1, 2), (4, 5)),
        ("a<b>c</b>d", (0, 1), (0, 1)),
        ("a<b>c</b>d", (0, 3), (0, 10)),
        ("<i><b>c</b></i>", (0, 1), (6, 7)),
        ("M&eacute;xico", (0, 6), (0, 13)),
        ("M&eacute;xico", (1, 2), (1, 9)),
        ("a\r\n<p>b", (4, 5), (6, 7)),
        ("𠮷<br>田", (2, 3), (5, 6)),
        ("&#xD83D;&#xDE00;!", (0, 1), (0, 16)),
    ],
)
def test_a_span_and_its_source_give_each_other(source, text_span, source_span):
    page = strip_html(source)
    assert page.source_span(*text_span) == source_span
    assert page.text_span(*source_span) == text_span


def test_a_reference_is_never_cut():
    page = strip_html("x&nvlt;y")
    assert page.source_span(1, 2) == page.source_span(2, 3) == (1, 7)
    assert page.text_span(3, 4) == (1, 3)


def test_spans_out_of_range_are_clamped():
    page = strip_html("<b>ab</b>")
    assert page.source_span(-5, 99) == (3, 5)
    assert page.text_span(-5, 99) == (0, 2)
    assert page.source_span(1, 0) == (4, 4)


def test_removed_source_has_an_empty_text_span():
    assert strip_html("a<!-- note -->b").text_span(3, 8) == (1, 1)


def test_maps_compose():
    first = strip_html("<p>Stra&szlig;e")
    both = first.then(MappedText.from_edits(first.text, [(0, 1, ""), (5, 6, "ss")]))
    assert (both.source, both.text) == ("<p>Stra&szlig;e", "Strasse")
    assert both.source_span(0, 7) == (3, 15)
    assert both.source_span(5, 6) == (7, 14)


def test_only_consecutive_steps_compose():
    with pytest.raises(ValueError, match="text of the step before"):
        strip_html("a").then(strip_html("b"))


@pytest.mark.parametrize(
    "edits", [[(2, 3, ""), (0, 1, "")], [(0, 2, ""), (1, 3, "")], [(0, 9, "")]]
)
def test_edits_out_of_order_or_range_are_refused(edits):
    with pytest.raises(ValueError, match="out of order or out of range"):
        MappedText.from_edits("abcd", edits)


@given(strategies.soup, strategies.options)
def test_copied_stretches_agree_with_the_lookup(source, options):
    page = strip_html(source, **options)
    page = page.then(PatternReplaceCharFilter("(?=o)|de", "xyz").apply(page.text))
    *stretches, last = copied_stretches(page)
    assert last[0] > len(page.text)
    shifts = {at: shift for low, high, shift in stretches for at in range(low, high)}
    assert list(shifts) == sorted(shifts)
    for at, character in enumerate(page.text):
        if at in shifts:
            assert page.source_span(at, at + 1) == (at + shifts[at], at + shifts[at] + 1)
        else:
            assert character in " xyz" or "&" in source


@given(strategies.soup, strategies.options)
def test_a_copied_stretch_is_found_through_several_passes(source, options):
    page = strip_html(source, **options)
    page = page.then(PatternReplaceCharFilter("(?=o)|de", "xyz").apply(page.text))
    for at, character in enumerate(page.text):
        low, high, shift = stretch = copied_stretch_at(page, at)
        if low == high:
            assert stretch == (at, at, 0)
            assert character in " xyz" or "&" in source
        else:
            assert page.source_span(at, at + 1) == (at + shift, at + shift + 1)
            assert page.text[low:high] == source[low + shift : high + shift]
            assert copied_stretch_at(page, low) == copied_stretch_at(page, high - 1) == stretch


spans = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 5)).map(lambda s: (s[0], sum(s))))


def covered(spans):
    return {at for start, end in spans for at in range(start, end)}


@given(spans, spans)
def test_union_and_difference_work_as_on_sets(these, those):
    assert covered(union(sorted(these))) == covered(these)
    assert covered(difference(union(sorted(these)), union(sorted(those)))) == covered(
        these
    ) - covered(those)
