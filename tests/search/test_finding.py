"""Which pages a text finds, and what is marked in them."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import invariants
from tests.strategies import joined
from tests.support import marked_words
from whoosh_htmlstrip import PageIndex

BIRDS = {
    "both": "<h2>One</h2>A heron, not egret.<h2>Two</h2>Curlew or heron at low tide.",
    "heron": "<title>Notes</title>Where the heron's nest was. The tide is low.",
    "egret": "Egret and curlew.",
}


@pytest.mark.parametrize(
    ("query", "pages_found"),
    [
        ("egret tide", "both"),
        ("note heron", "heron"),
        ("heron NOT egret", "heron"),
        ("tide NOT egret", "heron"),
        ("heron AND NOT egret", "heron"),
        ("heron ANDNOT egret", "heron"),
        ("heron ANDMAYBE egret", "both heron"),
        ("heron REQUIRE egret", "both"),
        ("NOT heron", "egret"),
        ("curlew OR heron", "both egret heron"),
        ("tide nest OR curlew", "both heron"),
        ("(tide nest) OR curlew", "both egret heron"),
        ("NOT (nest OR tide)", "egret"),
        ("heron^2 (tide OR egret)^0.5", "both heron"),
        ("heron^0", "both heron"),
        ("heron" + " ANDNOT y" * 21, "both heron"),
        ("(" * 97 + "nest" + ")" * 97, "heron"),
        ('"low tides"', ""),
        ("“low tide”", "both"),
        ("„low tide“", "both"),
        ("‘low tide’", "both"),
        ('"tide low"', ""),
        ('"tide low"~2', "heron"),
        ('"tide is low"', "heron"),
        ('"tide was low"', ""),
        ('"egret two"', ""),
        ("is the curlew with an egret?", "both egret"),
        ("the", "heron"),
        ("the NOT egret", "heron"),
        ("note: heron's", "heron"),
        ("heron’s", "both heron"),
        ('"low tide', "both heron"),
        ("(nest", "heron"),
        ("nest) OR (egret", "both egret heron"),
        ("NOT AND nest", "heron"),
        ("nest OR", "heron"),
        ("nest/tide", "heron"),
    ],
)
def test_operators_hold_for_the_whole_page(put, found, query, pages_found):
    put(**BIRDS)
    assert found(query) == pages_found


@pytest.mark.parametrize(
    ("query", "text", "marks"),
    [
        ("dictio", "A dictionary", ["dictionary"]),
        ("navigat*", "Navigation, to navigate", ["Navigation", "navigate"]),
        ("asyncio.gath*", "Use asyncio.gather to gather", ["asyncio", "gather"]),
        ("設定*", "環境設定を開く", ["設定"]),
        ("Andre", "André", ["André"]),
        ("brulee", "crème brûlée", ["brûlée"]),
        ("berries", "A berry", ["berry"]),
        ("use ", "Using the user", ["Using"]),
        ("print(", "Call print(x)", ["print"]),
        ("count(*)", "SELECT count(*) counter", ["count"]),
        ("C++", "C, C# and C++", ["C++"]),
        ("2^8", "8 times 2 is not 2^8", ["2", "8"]),
        ("Map<Key>", "A Map&lt;Key&gt;", ["Map", "Key"]),
        ("%s", "It's %s, or %d", ["%s"]),
        ("-v", "Let v be -V or -v", ["-v"]),
    ],
)
def test_a_word_is_found_and_marked(pages, put, query, text, marks):
    put(a=text, b="Something else in C")
    (result,) = pages.search(query).results
    assert marked_words("".join(snippet.html for snippet in result.snippets)) == marks
    assert marked_words(pages.mark("a", query)) == marks


def test_any_word_that_the_index_lacks_may_be_half_of_one(put, found):
    put(a="asyncio gathers", b="It gathers")
    assert (found("asyn gath"), found("asyn ")) == ("a", "")


def test_a_number_is_not_half_of_one(pages, put):
    put(a="1000 euros")
    assert pages.search("10 euros").results[0].missing == ["10"]


def test_swapped_letters_are_a_typo_and_not_half_a_word(pages, put):
    put(a="Read a file", b="Read a field")
    assert pages.search("fiel read").did_you_mean == "file read"


def test_an_option_that_a_page_has_excludes_nothing(put, found):
    put(a="Run find -name x", b="Find a name", c="Find it")
    assert (found("find -name"), found("find -run")) == ("a b", "b c")


def test_each_page_is_stemmed_in_its_language(put, found):
    put(
        de="<html lang=de-AT>Die Häuser",
        en="<html lang=en>Kaspar Hauser's houses",
        fr="<html lang=FR>Les chevaux installés",
        es="<html lang=es>Las informaciones",
        ru="<html lang=ru>Старые маяки",
        ar="<html lang=ar>أكتب",
        pt="<html lang=pt-BR>As informações",
        ja="<html lang=ja>灯台 lights",
    )
    expected = {"haus": "de", "house": "en", "cheval": "fr", "installée": "fr", "маяк": "ru"}
    expected |= {"información": "es", "informação": "pt", "dddgue": "", "أكتب": "ar", "light": "ja"}
    assert {query: found(query + " ") for query in expected} == expected


def test_a_page_may_be_given_its_language(pages, found):
    with pages.writer() as writer:
        writer.put("a", "<html lang=en>Häuser", lang="de")
    assert (found("haus "), pages.search("haus").results[0].lang) == ("a", "de")


@pytest.mark.parametrize(
    ("text", "did_you_mean", "is_corrected", "total", "unknown"),
    [
        ("herno", "heron", True, 2, []),
        ("herno zebra", "heron zebra", True, 2, ["zebra"]),
        ('"low tyde"', '"low tide"', False, 0, ["tyde"]),
        ('"low tyde" OR Culrew', '"low tide" OR curlew', False, 2, ["tyde"]),
        ('"tyde mud"', None, False, 0, ["tyde", "mud"]),
        ("heron", None, False, 2, []),
        ("zebra", None, False, 0, ["zebra"]),
    ],
)
def test_a_typo(pages, put, text, did_you_mean, is_corrected, total, unknown):
    put(**BIRDS, rare="Huron tyre")
    found = pages.search(text)
    assert (found.did_you_mean, found.is_corrected) == (did_you_mean, is_corrected)
    assert (found.total, found.unknown) == (total, unknown)


@pytest.mark.parametrize("text", ["herno", '"herno"'])
def test_a_text_can_be_searched_as_typed(pages, put, text):
    put(**BIRDS)
    found = pages.search(text, correct=False)
    assert (found.total, found.did_you_mean, found.unknown) == (0, None, ["herno"])


def test_a_result_says_which_words_it_lacks(pages, put):
    put(**BIRDS)
    results = pages.search("Where do Herons and the egret nest?").results
    assert {result.path: result.missing for result in results} == {
        "both": ["nest"],
        "heron": ["egret"],
        "egret": ["Herons", "nest"],
    }


@pytest.mark.parametrize(("text", "has_words"), [("", False), ("(...)", False), ("NOT x", True)])
def test_a_text_without_words_is_no_error(pages, text, has_words):
    found = pages.search(text)
    assert (found.total, found.number, found.last_number) == (0, 0, 0)
    assert (found.results, found.has_words) == ([], has_words)


def test_a_word_that_is_only_in_an_anchor_is_no_match(put, found):
    put(a="<h2 id=section-heron>Birds</h2>")
    assert found("heron") == found("section heron") == found("section-heron") == ""


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    source=joined([piece for piece in invariants.PAGE_PIECES if piece != "<title>"], 25),
    texts=st.lists(joined(invariants.TYPED_PIECES, 5), min_size=5, max_size=5),
)
def test_a_page_that_is_found_has_a_mark(tmp_path_factory, source, texts):
    with PageIndex(tmp_path_factory.mktemp("index")) as pages:
        with pages.writer() as writer:
            writer.put("/", source)
        for text in texts:
            for result in pages.search(text).results if "-" not in text else ():
                assert "<mark>" in pages.mark("/", text)
                assert result.title_matches or any(s.matches for s in result.snippets)


def test_each_page_is_marked_in_its_language(pages, put):
    put(en="<html lang=en>Hauser built the Haus", de="<html lang=de>Das Haus und die Häuser")
    expected = {"en": ["Haus"], "de": ["Haus", "Häuser"]}
    assert {path: marked_words(pages.mark(path, "Haus ")) for path in expected} == expected
    assert {
        r.path: marked_words(r.snippets[0].html) for r in pages.search("Haus ").results
    } == expected


def test_a_name_with_underscores_is_not_its_plain_word(pages, put, found):
    put(a="<p>Its __init__ takes a name: __name__", b="<p>A name, f(int i), init")
    assert found("__name__") == "a"
    assert pages.search("__name__").results[0].snippets[0].html.count("<mark>") == 1
    assert pages.search("__inti__").did_you_mean == "__init__"


def test_a_correction_also_mends_a_typo_that_one_page_has(pages, put):
    put(slip="an expresion", **{f"p{n}": "a regular expression" for n in range(30)})
    assert pages.search("regualr expresion").did_you_mean == "regular expression"
    assert pages.search("regular expresion").did_you_mean is None


def test_a_quotation_is_not_found_by_an_anchor(put, found):
    put(a="<h1 id=module-sys>sys</h1>")
    assert (found("module-sys"), found('"module sys"')) == ("a", "")


@pytest.mark.parametrize("text", ["東京の天気予報", '"東京の天気予報"'])
def test_an_unknown_run_is_named_as_it_was_typed(pages, put, text):
    put(a="灯台")
    assert pages.search(text).unknown == ["東京の天気予報"]


def test_only_a_long_word_that_one_page_has_is_taken_for_its_slip(put, found):
    common = {f"p{n:02}": "heron expression" for n in range(60)}
    put(a="expresion hero", b="expresion", **common)
    assert found("expresion ") == "a b"
    put(c="herron")
    assert found("herron ", size=99).count("p") == 60


def test_a_typo_of_two_letters_and_a_digit_is_mended(pages, put):
    put(a="Use mp3 files")
    assert pages.search("pm3").did_you_mean == "mp3"
