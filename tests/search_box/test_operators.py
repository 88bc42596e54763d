"""Which words a document must have: quotes, operators, stop words and questions."""

import pytest
from whoosh.query import NullQuery

from whoosh_htmlstrip import HTML, SearchBoxParser
from whoosh_htmlstrip.search_box.operators import LONGEST_TEXT

BIRDS = {
    "both": "A heron, not egret.<p>Curlew or heron at low tide.",
    "heron": "Where the heron's nest was. The tide is low.",
    "egret": "Egret and curlew.",
    "mud": "How do I dig my mud?",
}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("egret tide", "both"),
        ("nest curlew", "both egret heron"),
        ("nest zebra", "heron"),
        ("egret tide?", "both egret heron"),
        ("egret tide nest", "both egret heron"),
        ("where egret tide", "both egret heron"),
        ("the egret of the tide", "both"),
        ("how do I see my egret", "both egret"),
        ("how do I see my zebra", ""),
        ("how do I", "mud"),
        ("the", "heron"),
        ("the NOT egret", "heron"),
        ("nest AND curlew", ""),
        ("the AND tide", "heron"),
        ("heron NOT egret", "heron"),
        ("heron AND NOT egret", "heron"),
        ("heron ANDNOT egret", "heron"),
        ("heron ANDMAYBE egret", "both heron"),
        ("heron REQUIRE egret", "both"),
        ("NOT heron", "egret mud"),
        ("NOT NOT nest", "heron"),
        ("nest OR NOT heron", "egret heron mud"),
        ("curlew OR nest", "both egret heron"),
        ("tide nest OR curlew", "both heron"),
        ("(tide nest) OR curlew", "both egret heron"),
        ("(dig nest) OR curlew", "both egret"),
        ("NOT (nest OR curlew)", "mud"),
        ("heron^2 (tide OR egret)^0.5", "both heron"),
        ("heron^0", "both heron"),
        ("dig (nest curlew)", "both egret heron mud"),
        ("heron -egret", "heron"),
        ("heron -egrets", "heron"),
        ("heron -egr", "both heron"),
        ("heron -egr*", "heron"),
        ("heron -egrit", "both heron"),
        ('heron -"low tide"', "heron"),
        ("dig nest curlew -egret", "heron mud"),
        ("-egret", "both egret"),
        ("heron --egret", "both"),
        ("heron - egret", "both"),
        ("heron,-egret", "both"),
        ("(nest", "heron"),
        ("nest) OR (egret", "both egret heron"),
        ("NOT AND nest", "heron"),
        ("nest OR", "heron"),
        ("nest/tide", "heron"),
        ("nest: tide", "heron"),
        ('"low tide', "both heron"),
        ('"tide low"', ""),
        ('"tide low"~2', "heron"),
        ('"nest tide"~2', ""),
        ('"nest tide"~3', "heron"),
        ('"tide is low"', "heron"),
        ('"egret curlew"~9', "egret"),
        ('"low tides"', ""),
        ('"hero"', ""),
        ('"herno"', ""),
        ('"heron" egret', "both"),
        ('"heron" dig', "both heron"),
        ('"heron" dig -egret', "heron"),
        ('"nest" egret curlew dig', "heron"),
        ('"nest" "egret"', ""),
    ],
)
def test_what_is_found(site, text, found):
    assert site(**BIRDS).found(text) == found


@pytest.mark.parametrize(
    "quotes", ['""', "“”", "„“", "«»", "‹›", "「」", "『』", "＂＂", "‘’", "‚‘"]
)
def test_any_keyboards_quotes_make_a_phrase(site, quotes):
    assert site(**BIRDS).found("low tide".join(quotes)) == "both"


@pytest.mark.parametrize("option", ["-f", "-rf", "-xzf", "--force", "-name", "-1"])
def test_an_option_excludes_nothing(site, option):
    assert site(a=f"Run find {option} now", b="Just find").ranked(f"find {option}") == "a"


def test_an_abbreviation_can_be_excluded(site):
    assert site(a="Export as PDF", b="Export it").found("export -pdf") == "b"


def test_letters_without_a_vowel_are_options_where_no_text_can_tell(site):
    assert site(HTML(stored=False), a="tar -xzf", b="tar").found("tar -xzf") == "a"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ('mount a 27" monitor on a 24" stand', "Mount a monitor"),
        ("mount a 27” monitor on a 24” stand", "Mount a monitor"),
        ('דו"ח מע"מ', "מע״מ: דו״ח שנתי"),
        ('"דו"ח שנתי"', "מע״מ: דו״ח שנתי"),
    ],
)
def test_a_sign_for_inches_or_in_an_acronym_is_no_quote(site, text, written):
    assert site(a=written, b="שנתי דו").found(text) == "a"


def test_a_hyphenated_word_is_no_option(site):
    assert site(a="Install for x86-windows", b="Install it").found("install -windows") == "b"


def test_a_short_word_of_another_script_can_be_excluded(site):
    assert site(a="灯台 東京", b="灯台 京都").found("灯台 -東京") == "b"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("IS NOT NULL", "sql"),
        ("NOT NULL", "sql"),
        ("CREATE OR REPLACE", "sql"),
        ("SET NOT DEFERRED", "lower"),
        ("NOT null", "lower prose"),
        ("TCP OR UDP", "null prose"),
    ],
)
def test_an_operator_is_a_word_where_the_index_has_the_phrase(site, text, found):
    sql = "CREATE OR REPLACE VIEW v WHERE x IS <b>NOT</b>\nNULL"
    others = {
        "null": "Create a null TCP packet",
        "prose": "TCP or UDP",
        "lower": "set not deferred",
    }
    assert site(sql=sql, **others).found(text) == found


@pytest.mark.parametrize(
    ("lang", "text", "stop_words"),
    [
        ("en", "how do I reset my router", "How do I like my"),
        ("de", "wie kann ich meinen Router einrichten", "Wie kann ich meinen"),
        ("en", "wie kann ich meinen Router einrichten", "Wie kann ich meinen"),
        ("fr", "comment puis-je changer mon router", "Comment puis-je mon"),
        ("es", "¿cómo puedo cambiar mi router", "Cómo puedo mi"),
        ("pl", "jak mogę zmienić mój router", "Jak mogę mój"),
        ("ru", "как мне настроить мой router", "Как мне мой"),
        ("en", "как router", "Как"),
        ("ar", "كيف يمكنني ضبط router", "كيف يمكنني"),
        ("hi", "मैं अपना router कैसे बदलूँ", "मैं अपना कैसे"),
        ("zh", "我如何设置我的router", "我如何 我的"),
        ("ja", "私のrouterはどうやって設定しますか", "私の どうやって しますか"),
        ("ko", "내 router 어떻게 설정하나요", "내 어떻게"),
        ("th", "ฉันจะตั้งค่า router อย่างไร", "ฉันจะ อย่างไร"),
    ],
)
def test_stop_words_decide_nothing_and_are_not_marked(site, lang, text, stop_words):
    made = site(lang=lang, a=stop_words, b=f"<p>{stop_words}, a router")
    assert (made.found(text), made.marked(text)) == ("b", ["router"])


def test_another_languages_stop_word_matters(site):
    assert site(a="War memorial", b="A memorial").found("war memorial") == "a"


def test_a_stop_word_in_capitals_is_a_name(site):
    made = site(a="IT support", b="Peer support")
    assert [made.found(text) for text in ("IT support", "it support", "IT SUPPORT")] == [
        *("a", "a b", "a b")
    ]


def test_a_stop_word_beside_a_word_counts_and_is_marked(site):
    made = site(a="From here, yield", b="From now, yield from it")
    assert (made.ranked("yield from"), made.marked("yield from")[:2]) == ("b a", ["yield", "from"])
    assert "From" not in made.marked("yield from")


@pytest.mark.parametrize("text", ["", "  ", "?", "(...)", '""', "*", "\ud800"])
def test_a_text_without_words_finds_nothing(site, text):
    made = site(**BIRDS)
    assert SearchBoxParser(made.searcher, "body").parse(text) is NullQuery
    assert (len(made.ask(text)), made.correct(text)) == (0, None)


def test_a_long_text_is_cut_at_a_word(site):
    made = site(a="egret", b="nest", c="nestling")
    filler = "zz " * (LONGEST_TEXT // 3 - 4) + "egret  "
    assert made.found(filler + "nest") == "a b c"
    assert made.found(filler + "nest  more") == "a b"
    assert made.found(filler + "nestling") == "a"
