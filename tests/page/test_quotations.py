import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import strategies
from whoosh_htmlstrip import Page


def located(source, quote, **options):
    return [source[start:end] for start, end in Page(source, **options).locate(quote)]


@pytest.mark.parametrize(
    ("source", "quote", "expected"),
    [
        ("<p>A <b>Low</b>\n tide.", " low  TIDE\n", ["Low</b>\n tide"]),
        ("<td>a<td>b<p>A&nbsp;B", "a\tb", ["a<td>b", "A&nbsp;B"]),
        ("It&rsquo;s “so” « là »", "it's \"so\" ``là''", ["It&rsquo;s “so” « là »"]),
        ("1–2 a — b", "1-2 a--b", ["1–2 a — b"]),
        ("So… ﬁne STRAẞE ΟΔΟΣ", "so... fine strasse οδος", ["So… ﬁne STRAẞE ΟΔΟΣ"]),
        ("cafe\u0301 caf&eacute; cafe", "CAFÉ", ["cafe\u0301", "caf&eacute;"]),
        ("cafe\u0301 café", "cafe", []),
        ("東京の灯\n台です", "灯台", ["灯\n台"]),
        ("שלום\u200f עולם", "שלום עולם", ["שלום\u200f עולם"]),
        ("किताब", "कित", ["कित"]),
        ("한국", "하", []),
        ("\u1112\u1161\u11ab", "하", []),
        ("한국의 하늘", "하", ["하"]),
        ("좋아ㅠㅠ", "좋아", ["좋아"]),
        ("கொடு", "கெ", []),
        ("bobcat cats Cat", "cat", ["Cat"]),
        ("a bobcat", "cat", ["cat"]),
        ("ha ha ha ha ha", "ha ha", ["ha ha", "ha ha"]),
        ("aha Ha HA", "ha ha", ["Ha HA"]),
        ("the heron stands", "“the heron”", ["the heron"]),
        ("a, 'a'", "“a”", ["'a'"]),
        ("<title>Tides</title><h1>TIDES</h1>", "tides", ["TIDES"]),
        ("a<title>a</title>", "a", ["a"]),
        ("<script>a</script><p title=a>b", "a", []),
        ("a, b", "a b", []),
        ("a b", " ", []),
        ("a b", "''", []),
    ],
)
def test_locate(source, quote, expected):
    assert located(source, quote) == expected


def test_what_the_options_drop_is_not_found():
    assert located("<nav>a b</nav>a <i>no</i> b", "a b", exclude="nav, i") == ["a <i>no</i> b"]


def test_a_quotation_is_a_str():
    with pytest.raises(TypeError, match="expected a str, not bytes"):
        Page("a").locate(b"a")


@given(strategies.soup, st.sampled_from(["upper", "lower"]))
def test_each_passage_is_found(source, case):
    page = Page(source)
    for passage in page.passages():
        found = [page.text_span(*span) for span in page.locate(getattr(passage.text, case)())]
        start, end = page.text_span(*passage.source_span)
        assert any(first < end and start < last for first, last in found)
