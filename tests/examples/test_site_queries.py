"""What a query finds, and in what order."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh.query import Phrase

from examples.site_search import matching, phrases
from examples.site_search.marking import Marker
from examples.site_search.reader import SiteReader
from whoosh_htmlstrip import HTML, mark_html


@pytest.fixture
def names(found):
    return lambda query: " ".join(path.removesuffix(".html") for path in found(query))


@pytest.fixture
def landings(answer):
    return lambda query: [
        f"{result['path']}#{result['snippets'][0]['anchor'] or ''}"
        for result in answer(query)["results"]
    ]


@pytest.fixture
def marked(answer):
    return lambda query: [
        snippet["text"][start:end]
        for result in answer(query)["results"]
        for snippet in result["snippets"]
        for start, end in snippet["matches"]
    ]


BIRDS = {
    "both": "<h2>One</h2>A heron, not egret.<h2>Two</h2>Curlew or heron at low tide.",
    "heron": "<title>Notes</title>Where the heron's nest was. The tide is low.",
    "egret": "Egret and curlew.",
}


@pytest.mark.parametrize(
    ("query", "pages"),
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
        ('"low tides"', "both"),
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
        ("heron’s", "heron"),
        ('"low tide', "both heron"),
        ("(nest", "heron"),
        ("nest) OR (egret", "both egret heron"),
        ("NOT AND nest", "heron"),
        ("nest OR", "heron"),
        ("nest/tide", "heron"),
    ],
)
def test_operators_hold_for_the_whole_page(publish, names, query, pages):
    publish(**BIRDS)
    assert names(query) == pages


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
        ("use", "Using the user", ["Using"]),
        ("print(", "Call print(x)", ["print"]),
        ("count(*)", "SELECT count(*) counter", ["count"]),
        ("C++", "C, C# and C++", ["C++"]),
        ("2^8", "8 times 2 is not 2^8", ["2", "8"]),
        ("Map<Key>", "A Map&lt;Key&gt;", ["Map", "Key"]),
        ("%s", "It's %s, or %d", ["%s"]),
        ("-v", "Let v be -V or -v", ["-v"]),
    ],
)
def test_a_word_is_found_and_marked(publish, marked, query, text, marks):
    publish(a=text, b="Something else in C")
    assert marked(query) == marks


def test_a_whole_word_is_not_taken_for_half_of_one(publish, names):
    publish(a="A hero", b="A heron")
    assert (names("hero"), names("hero*"), names('"her"')) == ("a", "a b", "")
    assert names("hero* NOT her") == "a b"


def test_each_page_is_stemmed_in_its_language(publish, names):
    publish(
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
    assert {query: names(query) for query in expected} == expected


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("IS NOT NULL", "sql"),
        ("NOT NULL", "sql"),
        ("where NOT NULL", "sql"),
        ("CREATE OR REPLACE", "sql"),
        ("NOT null", "prose"),
        ("TCP OR UDP", "null prose"),
    ],
)
def test_an_operator_is_a_word_where_the_site_has_the_phrase(publish, names, query, pages):
    publish(
        sql="CREATE OR REPLACE VIEW v WHERE x IS <b>NOT</b>\nNULL",
        null="Create a null TCP packet",
        prose="It is TCP or UDP",
    )
    assert names(query) == pages


@pytest.mark.parametrize(
    ("query", "corrected"),
    [
        ("herno", "heron"),
        ("geron", "heron"),
        ('"low tyde" OR Culrew', '"low tide" OR curlew'),
        ("heron", None),
        ("zebra", None),
    ],
)
def test_a_typo_gets_did_you_mean(publish, answer, query, corrected):
    publish(**BIRDS, rare="Huron tyre")
    assert answer(query)["did_you_mean"] == corrected


def test_the_terminal_offers_the_correction_too(publish, command):
    publish(**BIRDS)
    result = command("search", "herno")
    assert (result.stdout, result.stderr) == ("0 found\n", "Did you mean: heron\n")


def test_a_deleted_pages_words_are_not_offered(site, publish, answer):
    publish(**BIRDS, gone="bittern")
    (site / "gone.html").unlink()
    publish()
    assert answer("bitern")["did_you_mean"] is None


def test_prefixes_of_too_many_words_get_a_message(publish, command, monkeypatch):
    publish(**BIRDS)
    monkeypatch.setattr(matching, "MOST_COMPLETIONS", 5)
    assert "Type more letters" in command("search", "t* n* h*").stderr


def test_a_word_is_looked_up_once_however_often_it_is_typed(publish, found, monkeypatch):
    def postings(self, field, word, postings=SiteReader.postings):
        calls.append(word)
        return postings(self, field, word)

    publish(**BIRDS)
    monkeypatch.setattr(SiteReader, "postings", postings)
    counts = []
    for times in 2, 16:
        calls = []
        found("heron" + " ANDNOT nest" * times)
        counts.append(len(calls))
    assert counts[0] == counts[1] > 0


FILLER = "<p>Some words that have nothing to do with it. " * 3


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("heron", "<h2 id=x>Heron</h2>It wades.", "<h2>Birds</h2>A heron, a heron, a heron."),
        ("heron", "<h2 id=x>4.2. Heron</h2>It wades.", "<h2>Heron watching</h2>See a heron."),
        ("heron", "<h2 id=x>A</h2>One heron", "<h2>A</h2><a href=a>heron</a> <a href=b>heron</a>"),
        ("herons", "<h2 id=x>A</h2>Two herons wade", "<h2>A</h2>One heron"),
        ("low tide", "<h2 id=x>A</h2>Walk at low tide", "<h2>A</h2>Tide is not low"),
        ("yield from", "<h2 id=x>A</h2>Write yield from here", "<h2>A</h2>From a yield"),
        ("pi", "<h2 id=x>A</h2><table><tr><td>pi<td>A constant", "<h2>A</h2>Take pi, then pi"),
        ("heron", "<h2 id=x>A</h2>One heron", "<h2>A</h2>One heron" + "<h2>B</h2>Other news" * 9),
        ("__init__", "<h2 id=x>A</h2>Define __init__ here", "<h2>A</h2>Run init, init"),
        ("-v", "<h2 id=x>A</h2>Give it -v", "<h2>A</h2>Let v be v, or -V"),
        ("%s", "<h2 id=x>A</h2>Format with %s", "<h2>A</h2>It's the heron's"),
        ("print", "<dl><dt id=x>print(*objects, sep, end)<dd>Writes", "<h2>Print it</h2>print(1)"),
    ],
)
def test_the_better_page_is_first(publish, landings, query, better, worse):
    publish(a=worse, b=better, c=worse, d=FILLER)
    assert landings(query)[0] == "b.html#x"


def test_a_result_opens_at_the_definition(publish, landings):
    publish(
        tasks=f"""<h1 id=top>Tasks</h1>Call asyncio.gather, as asyncio.gather is good. {FILLER}
        <dl><dt id=asyncio.gather>awaitable asyncio.gather(*aws)<dd>Runs them. {FILLER}</dl>
        <dl><dt id=asyncio.Queue.put>put(item)<dd>Adds one.</dl>
        <dl><dt id=asyncio.Stack.put>put(item)<dd>Adds one.</dl>"""
    )
    assert landings("asyncio.gather") == ["tasks.html#asyncio.gather"]
    assert landings("Stack.put") == ["tasks.html#asyncio.Stack.put"]


def test_of_two_things_with_one_name_the_one_that_is_linked_to_is_first(site, publish, landings):
    (site / "sub").mkdir()
    definition = "<dl><dt id={}.open>open()<dd>Opens it.</dl>".format
    pages = {"a": definition("a"), "sub/index": definition("b"), "z": definition("z")}
    publish(**pages, **{"sub/c": "<a href='../sub/#b.open'>See</a>"})
    assert landings("open")[0] == "sub/index.html#b.open"


def test_a_second_section_is_shown_if_it_adds_something(publish, answer):
    def headings(query):
        return [snippet["heading"] for snippet in answer(query)["results"][0]["snippets"]]

    publish(a="<h2>Low tide</h2>Mud<h2>B</h2>Low cloud<h2>C</h2>An egret in the mud")
    assert headings("low tide") == ["Low tide"]
    assert headings("tide egret") == headings("mud") == ["Low tide", "C"]


def test_the_better_of_a_sections_passages_is_first(publish, answer):
    publish(a=f"<p>A heron stands alone.{FILLER * 3}<p>A heron meets an egret.")
    first, second = answer("heron egret")["results"][0]["snippets"]
    assert ("meets" in first["text"], "alone" in second["text"]) == (True, True)


def test_a_section_that_is_named_by_the_query_shows_its_opening(publish, answer):
    publish(a=f"<h2>Keys</h2><p>What they are.{FILLER * 3}<p>One key opens a lock, as keys do.")
    (snippet,) = answer("keys")["results"][0]["snippets"]
    assert snippet["text"].startswith("Keys · What they are.")
    assert snippet["matches"] == [[0, 4]]


@pytest.mark.parametrize(
    "before",
    ["", "<script>'<p>heron'</script>", "<a title='<p>heron'>x</a>", "<p>İ &amp; Ｘ", "<p>heronry"],
)
def test_a_snippet_deep_in_a_long_section_has_its_place_in_the_page(publish, answer, before):
    filler = "<p>Nothing to see here, only mud and reeds.</p>" * 60
    source = (
        f"<h2>Marsh</h2>{before}{filler}<p>A heron stands alone in the shallow water.</p>{filler}"
    )
    publish(a=source)
    (snippet,) = answer("heron")["results"][0]["snippets"]
    start, end = snippet["source_span"]
    assert snippet["text"] == "A heron stands alone in the shallow water."
    assert (source[start:end], snippet["cut_before"]) == (snippet["text"], False)


@pytest.mark.parametrize("words_between", range(70, 110, 8))
def test_a_snippet_of_a_long_section_says_where_it_is_cut(publish, answer, words_between):
    mud = " mud" * words_between
    publish(
        a=f"<p>{'Reeds and ' * 200}herons, herons{mud} heron{mud} herons, herons{' so on' * 200}"
    )
    snippets = answer("heron")["results"][0]["snippets"]
    assert {(s["cut_before"], s["cut_after"]) for s in snippets} == {(True, True)}


def test_a_match_is_shown_though_lookalikes_come_first(publish, answer):
    publish(a=f"<p>C++, C++ and C++.{'<p>Only mud and reeds.' * 90}<p>Plain C at last.")
    (snippet,) = answer("c")["results"][0]["snippets"]
    assert "Plain C at last." in snippet["text"]


_PIECES = st.sampled_from(
    [
        *" \n-._(\u3000İ灯台",
        "low",
        "tide",
        "LÖW",
        "ti\u200bde",
        "tides",
        "slow",
        "a",
        "<b>",
        "<p>",
        " – ",
    ]
)


@given(
    source=st.lists(_PIECES | st.just(" "), max_size=25).map("".join),
    words=st.lists(st.sampled_from(["low", "tide", "a", "灯台", "台"]), min_size=1, max_size=3),
    slop=st.integers(1, 3),
)
def test_skipping_text_loses_no_mark(source, words, slop):
    phrase = replace(phrases.Phrase.exactly(*words), slop=slop)
    marker = Marker(matching.Match(wanted={phrase: 1}))
    assert marker.page(source, {}) == mark_html(source, Phrase("body", words, slop), HTML())


def test_a_word_that_is_only_in_an_anchor_is_no_match(publish, found):
    publish(a="<h2 id=section-heron>Birds</h2>")
    assert found("heron") == []
