import pickle
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh.analysis import StemFilter

from tests.support import spelled, words
from whoosh_htmlstrip import UnicodeAnalyzer

ANALYZER = UnicodeAnalyzer()


def terms(text):
    return words(ANALYZER, text, mode="query")


@pytest.mark.parametrize(
    ("written", "term"),
    [
        ("a", "a"),
        ("Straße", "strasse"),
        ("İstanbul", "istanbul"),
        ("ırmak", "irmak"),
        ("ﬁord", "fiord"),
        ("ＷｉＦｉ６", "wifi6"),
        ("Łódź", "lodz"),
        ("Œuvre", "oeuvre"),
        ("Vie\u0323\u0302t", "viet"),
        ("cafe\u0301", "cafe"),
        ("ΘΆΛΑΣΣΑΣ", "θαλασσασ"),
        ("ᾠδή", "ωδη"),
        ("שָׁלוֹם", "שלום"),
        ("أَحْـمَد", "احمد"),
        ("мо\u0301ре", "море"),
        ("МОИ\u0306", "мой"),
        ("पानी", "पानी"),
        ("क्\u200dष", "क्ष"),
        ("ﾊﾟ", "パ"),
        ("か\u3099", "が"),
        ("葛\U000e0100", "葛"),
        ("⼭", "山"),
        (unicodedata.normalize("NFD", "물"), "물"),
        ("har\u200bbo\u200cur", "harbour"),
        ("CO₂", "co2"),
        ("m²", "m2"),
        ("𝐁old", "bold"),
        ("C++", "c++"),
        ("Ｆ＃", "f#"),
        ("___", "___"),
    ],
)
def test_a_word_folds_and_keeps_its_whole_span(written, term):
    assert terms(written) == [term]
    assert spelled(ANALYZER, f"(ß {written}\u200b)")[1] == (term, written)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("to be", "to be"),
        ("MAX_BERTH_DEPTH os.path.join. __init__", "max berth depth os path join init"),
        ("C++11 C#. count++ a#b C++Builder c#", "c++ 11 c# count a b c++ builder c#"),
        (
            "Java™ 1½ x① ⒜x Ⓐⓑ 前㍿ a＿b xⅡ",
            "java tm 1 1 2 x 1 a x ab 前株 株式 式会 会社 社 a b x ii",
        ),
        ("a" + "\u0301" * 40 + "b ＋ ´x", "ab x"),
        ("it’s well-known…really", "it s well known really"),
        ("白い灯台。波", "白い い灯 灯台 台 波"),
        ("東京 大阪", "東京 京 大阪 阪"),
        ("Linux版2", "linux 版 2"),
        ("바다에 가다", "바다 다에 에 가다 다"),
        ("น้ำ๑๒", "น้ํา า ๑๒"),
        ("\u0301 \u3164 ´", ""),
    ],
)
def test_the_terms_of_a_query(text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize(("one", "other"), [("दिन", "दान"), ("ไม่", "ไม้"), ("か", "が"), ("й", "и")])
def test_a_mark_that_makes_another_letter_stays(one, other):
    assert terms(one) != terms(other)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("os.is_dir x", [("os", 0), ("is", 1), ("is_dir", 1), ("dir", 2), ("x", 3)]),
        ("_id", [("id", 0), ("_id", 0)]),
        ("灯\n台、上", [("灯", 0), ("灯台", 0), ("台", 1), ("上", 2)]),
        ("물 길", [("물", 0), ("길", 1)]),
        ("tide¹² ³", [("tide12", 0), ("tide", 0), ("12", 0), ("3", 1)]),
    ],
)
def test_a_document_has_variants_too(text, expected):
    assert [(token.text, token.pos) for token in ANALYZER(text, positions=True)] == expected


def test_dotted_names_can_be_indexed_whole():
    analyzer = UnicodeAnalyzer(dotted_names=True)
    tokens = analyzer("os.path. x", positions=True)
    assert [(t.text, t.pos) for t in tokens] == [("os", 0), ("os.path", 0), ("path", 1), ("x", 2)]
    assert analyzer != ANALYZER
    assert repr(analyzer) == "UnicodeAnalyzer(dotted_names=True)"


def test_each_variant_has_its_own_span():
    assert spelled(ANALYZER, "é_x² 灯 台 __") == [
        *(("e", "é"), ("e_x²", "é_x²"), ("x2", "x²"), ("x", "x"), ("2", "²")),
        *(("灯", "灯"), ("灯台", "灯 台"), ("台", "台"), ("__", "__")),
    ]


def test_a_wildcard_is_folded_whole():
    (token,) = ANALYZER(" CAFÉ_m²*", tokenize=False)
    assert (token.text, token.pos, token.startchar, token.endchar) == ("cafe_m2*", 0, 0, 9)


def test_tokens_carry_whooshs_flags():
    def flags(token):
        return (
            token.positions,
            token.chars,
            token.removestops,
            token.mode,
            token.stopped,
            token.boost,
        )

    assert flags(next(ANALYZER("a"))) == (False, False, True, "", False, 1)
    token = next(ANALYZER("a", True, False, removestops=False, mode="index", more=5))
    assert (*flags(token), token.more) == (True, False, False, "index", False, 1, 5)


def test_whooshs_arguments():
    (token,) = ANALYZER(" ßé", chars=True, start_pos=4, start_char=9, keeporiginal=True)
    assert (token.pos, token.startchar, token.endchar, token.original) == (4, 10, 12, "ßé")


def test_it_composes_pickles_and_compares():
    assert words(ANALYZER | StemFilter(), "Cafés RENDERING") == ["cafe", "render"]
    assert pickle.loads(pickle.dumps(ANALYZER)) == UnicodeAnalyzer()
    assert repr(ANALYZER) == "UnicodeAnalyzer()"


_tricky = st.sampled_from([*"aB_.+# ßİﬁ½²™ｶﾞ灯물ำาน\u0301\u200b\u1161\ufe0f\ud800ﷺ"])


@settings(max_examples=500)
@given(st.text(_tricky | st.characters(), max_size=12))
def test_a_text_as_a_query_is_a_phrase_in_that_text(text):
    indexed = [(t.text, t.pos, t.startchar, t.endchar) for t in ANALYZER(text, chars=True)]
    assert all(term and 0 <= start < end <= len(text) for term, _, start, end in indexed)
    for position, term in enumerate(terms(text)):
        assert (term, position) in [found[:2] for found in indexed]


@given(st.text(_tricky | st.characters(), max_size=12))
def test_composed_and_decomposed_text_give_the_same_terms(text):
    assert terms(unicodedata.normalize("NFD", text)) == terms(unicodedata.normalize("NFC", text))
