"""What a search gives: snippets, links, pages of results, filters, counts and passages."""

import json
import pickle
from datetime import datetime
from decimal import Decimal

import pytest
from whoosh.analysis import BiWordFilter, RegexTokenizer
from whoosh.fields import BOOLEAN, DATETIME, ID, KEYWORD, NUMERIC, STORED, TEXT
from whoosh.query import Not, NumericRange, Term

from whoosh_htmlstrip import Page, PageIndex, Passage

FILLER = "<p>Some words that have nothing to do with it. " * 3


def test_a_second_section_is_shown_if_it_adds_something(pages, put):
    def headings(query):
        return [snippet.heading for snippet in pages.search(query).results[0].snippets]

    put(a="<h2>Low tide</h2>Mud<h2>B</h2>Low cloud<h2>C</h2>An egret in the mud")
    assert headings("low tide") == ["Low tide"]
    assert headings("tide egret") == headings("mud") == ["Low tide", "C"]


def test_the_better_of_a_sections_passages_is_first(pages, put):
    put(a=f"<p>A heron stands alone.{FILLER * 3}<p>A heron meets an egret.")
    first, second = pages.search("heron egret").results[0].snippets
    assert ("meets" in first.text, "alone" in second.text) == (True, True)


def test_a_section_that_is_named_by_the_query_shows_its_opening(pages, put):
    put(a=f"<h2>Keys</h2><p>What they are.{FILLER * 3}<p>One key opens a lock, as keys do.")
    (snippet,) = pages.search("keys").results[0].snippets
    assert snippet.text.startswith("Keys · What they are.")
    assert snippet.matches == ((0, 4),)


@pytest.mark.parametrize(
    "before",
    ["", "<script>'<p>heron'</script>", "<a title='<p>heron'>x</a>", "<p>İ &amp; Ｘ", "<p>heronry"],
)
def test_a_snippet_deep_in_a_long_section_has_its_place_in_the_page(pages, put, before):
    filler = "<p>Nothing to see here, only mud and reeds.</p>" * 60
    source = (
        f"<h2>Marsh</h2>{before}{filler}<p>A heron stands alone in the shallow water.</p>{filler}"
    )
    put(a=source)
    (snippet,) = pages.search("heron ").results[0].snippets
    start, end = snippet.source_span
    assert snippet.text == "A heron stands alone in the shallow water."
    assert (source[start:end], snippet.cut_before) == (snippet.text, False)


@pytest.mark.parametrize("words_between", range(70, 110, 8))
def test_a_snippet_of_a_long_section_says_where_it_is_cut(pages, put, words_between):
    mud = " mud" * words_between
    put(a=f"<p>{'Reeds and ' * 200}herons, herons{mud} heron{mud} herons, herons{' so on' * 200}")
    snippets = pages.search("heron").results[0].snippets
    assert {(s.cut_before, s.cut_after) for s in snippets} == {(True, True)}


def test_a_match_is_shown_though_lookalikes_come_first(pages, put):
    put(a=f"<p>C++, C++ and C++.{'<p>Only mud and reeds.' * 90}<p>Plain C at last.")
    (snippet,) = pages.search("c").results[0].snippets
    assert "Plain C at last." in snippet.text


def test_a_snippet_does_not_only_repeat_the_title(pages, put):
    put(a="<title>Herons – Marsh</title><h1>Herons</h1><h2>Food</h2>Eels", b="<h1>Herons</h1>")
    assert {r.path: [s.text for s in r.snippets] for r in pages.search("herons").results} == {
        "a": ["Food · Eels"],
        "b": ["Herons"],
    }


def test_a_page_that_is_named_by_the_query_opens_at_its_start(pages, put):
    put(
        a="<title>stash(1)</title><h1>stash(1) Manual Page</h1><h2>Name</h2>stash - Set it aside"
        "<h2>Options</h2><dl><dt>stash<dd>Which stash to take"
    )
    assert [snippet.heading for snippet in pages.search("stash").results[0].snippets] == [
        *("Name", "Options")
    ]


def test_a_result_links_to_its_very_words(folder):
    source = "<nav>Low heron</nav><h2 id=a>Birds<a href=#a>¶</a></h2><p>A grey heron"
    with PageIndex(folder, exclude="nav") as pages:
        with pages.writer() as writer:
            writer.put("a", source)
        (result,) = pages.search("heron").results
    assert result.fragment == result.snippets[0].fragment == "#a:~:text=grey-,heron"
    assert pickle.loads(pickle.dumps(result)).fragment == result.fragment


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_snippets_far_apart_link_to_their_words_in_either_order(pages, order):
    source = f"<h2 id=a>One</h2><p>A heron<h2>Two</h2>{FILLER * 100}<h2 id=b>Three</h2><p>An egret"
    with pages.writer() as writer:
        writer.put("a", source)
    (result,) = pages.search("heron egret").results
    links = {result.snippets[n].fragment for n in order}
    assert links == {"#a:~:text=heron", "#b:~:text=egret"}


def test_a_title_is_text(pages):
    with pages.writer() as writer:
        writer.put("a", "<title>Its own</title>", title="Using <select> & more")
        writer.put("untitled/page", "")
    (result,) = pages.search("select").results
    assert result.title_html == "Using &lt;<mark>select</mark>&gt; &amp; more"
    assert (result.snippets, result.fragment) == ([], "")
    assert pages.search("untitled").results[0].title == "untitled/page"


@pytest.mark.parametrize(
    ("number", "shown", "paths"),
    [(1, 1, "ab"), (2, 2, "cd"), (3, 3, "e"), (9, 3, "e"), (-1, 1, "ab")],
)
def test_pages_of_results(pages, put, number, shown, paths):
    put(**dict.fromkeys("abcde", "heron"))
    found = pages.search("heron", number=number, size=2)
    assert (found.total, found.number, found.last_number) == (5, shown, 3)
    assert "".join(result.path for result in found.results) == paths


@pytest.fixture
def shop(tmp_path):
    fields = {
        "kind": ID(stored=True),
        "tags": KEYWORD(lowercase=True),
        "price": NUMERIC(sortable=True),
        "new": BOOLEAN,
        "day": DATETIME(stored=True),
        "note": TEXT,
        "more": STORED,
    }
    with PageIndex(tmp_path / "shop", fields=fields) as index:
        with index.writer() as writer:
            day = datetime(2020, 5, 1)
            writer.put("a", "<html lang=en-GB>Red boots", kind="foot wear", tags="Red wet", day=day)
            writer.put("b", "<html lang=en>Blue boots", kind="foot wear", tags="wet", price=9)
            writer.put(
                "c", "Red hat, no boots", kind="hat", new=True, note="Wool felt", more={1: {2}}
            )
            writer.put("d", "<html lang=de>Ein Hut", kind=None, price=3)
        yield index


@pytest.mark.parametrize(
    ("where", "paths"),
    [
        ({}, "abc"),
        ({"kind": "foot wear"}, "ab"),
        ({"kind": "foot"}, ""),
        ({"kind": ""}, ""),
        ({"kind": "\ud800"}, ""),
        ({"kind": ["hat", "scarf"]}, "c"),
        ({"kind": []}, ""),
        ({"kind": "foot wear", "tags": "RED"}, "a"),
        ({"tags": None}, "c"),
        ({"price": 9}, "b"),
        ({"new": True}, "c"),
        ({"day": datetime(2020, 5, 1)}, "a"),
        ({"note": "wool"}, "c"),
        ({"note": ["the", "wool"]}, "c"),
        ({"lang": "en"}, "ab"),
        ({"lang": "en_GB"}, "a"),
        (NumericRange("price", 5, 10), "b"),
        (Not(Term("kind", "hat")), "ab"),
        (Term("lang", "en-GB"), "a"),
    ],
)
def test_where(shop, where, paths):
    assert "".join(sorted(r.path for r in shop.search("boots", where=where).results)) == paths
    assert "".join(sorted(p.page for p in shop.passages("boots", where=where))) == paths


def test_a_value_in_where_may_have_no_words(folder):
    with PageIndex(folder, fields={"note": TEXT(RegexTokenizer() | BiWordFilter())}) as pages:
        with pages.writer() as writer:
            writer.put("a", "boots", note="wool felt")
        totals = [pages.search("boots", where={"note": note}).total for note in ("?", "wool felt")]
    assert totals == [0, 1]


def test_what_is_together_or_corrected_is_judged_within_where(shop):
    assert [r.path for r in shop.search("blue boots", where={"kind": "hat"}).results] == ["c"]
    assert shop.search("bleu", where={"kind": "hat"}).did_you_mean is None


def test_counts_are_of_all_the_pages_found(shop):
    found = shop.search("boots", size=1)
    shop.close()
    assert list(found.counts("kind").items()) == [("foot wear", 2), ("hat", 1)]
    assert (found.counts("tags"), found.counts("lang")) == ({"wet": 2, "red": 1}, {"en": 2})
    assert (found.counts("price"), found.counts("new")) == ({9: 1}, {True: 1})


def test_json_has_the_stored_values(shop):
    printed = json.loads(json.dumps(shop.search("red").as_json()))
    assert {result["path"]: result["values"] for result in printed["results"]} == {
        "a": {"kind": "foot wear", "day": "2020-05-01T00:00:00"},
        "c": {"kind": "hat", "more": {"1": [2]}},
    }
    (snippet,) = printed["results"][0]["snippets"]
    assert printed["results"][0]["fragment"] == snippet["fragment"] == "#:~:text=Red"
    assert (printed["total"], snippet["matches"]) == (2, [[0, 3]])


def test_changing_a_results_values_changes_no_other(shop):
    shop.search("hat").results[0].values["more"].clear()
    assert shop.search("hat").results[0].values["more"] == {1: {2}}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda shop: shop.search(b"x"), TypeError, "decode it first"),
        (lambda shop: shop.search("x", where={"day": ""}), ValueError, "'day' doesn't take ''"),
        (lambda shop: shop.search("x", where={"price": "a"}), ValueError, "'price' doesn't take"),
        (lambda shop: shop.search("x", size=0), ValueError, "size must be at least 1"),
        (lambda shop: shop.search("x", number="2"), TypeError, "number takes a whole number"),
        (lambda shop: shop.search("x", where="hat"), TypeError, "where takes a dict"),
        (lambda shop: shop.search("x", where={"colour": 1}), ValueError, "'colour' is not a field"),
        (lambda shop: shop.search("x", where={"kind": 1}), TypeError, "'kind'. takes a str"),
        (lambda shop: shop.search("x").counts("note"), ValueError, "can't count by 'note'"),
        (lambda shop: shop.passages("x", top=1.5), TypeError, "top takes a whole number"),
        (lambda shop: shop.passages("x", maxchars=0), ValueError, "maxchars must be at least"),
        (lambda shop: shop.mark("z", "x"), KeyError, "no page 'z'"),
    ],
)
def test_a_mistake_names_its_cause(shop, call, error, message):
    with pytest.raises(error, match=message):
        call(shop)


def test_the_id_goes_to_the_best_match(folder):
    source = "<nav>heron</nav><h2>Mud</h2><p>A heron<h2>Heron</h2><p>It wades"
    with PageIndex(folder, exclude="nav") as pages:
        with pages.writer() as writer:
            writer.put("a", source)
        assert pages.mark("a", "herons", tag="b", first_id="x") == (
            '<nav>heron</nav><h2>Mud</h2><p>A <b>heron</b><h2><b id="x">Heron</b></h2><p>It wades'
        )
        assert '<mark id="x">heron' in pages.mark("a", "heron", first_id="x", id_from=0)
        assert pages.mark("a", "zebra", first_id="x") == source


GUIDE = """<h1 id=top>Marsh<a href=#top>¶</a></h1><p>Herons nest in the tall trees by the lake.
<p>The path is muddy when it has rained all day.<p>Herons eat eels, which they catch at dawn.
<h2 id=cafe>Café</h2><p>We eat at noon, and close at five."""


def test_the_best_passages_of_all_pages(pages, put):
    put(guide=GUIDE, other="<p>Eels swim.", none="<p>Nothing")
    found = pages.passages("what do herons eat?", maxchars=50)
    assert [passage.text[:13] for passage in found] == [
        "Herons eat ee",
        "Marsh\nHerons ",
        "Café\nWe eat a",
    ]
    best = found[0]
    assert (best.page, best.heading, best.anchor, isinstance(best, Passage)) == (
        *("guide", "Marsh", "top", True),
    )
    assert GUIDE[slice(*best.source_span)] == best.text
    assert [p.fragment for p in found] == [Page(GUIDE).fragment(*p.source_span) for p in found]
    assert best.score > found[1].score > 0
    assert pages.passages("what do herons eat?", maxchars=50, top=1) == [best]
    assert pages.passages("zebra") == pages.passages("NOT eels") == []


def test_of_two_like_passages_that_of_the_better_page_is_given(pages, put):
    text = "<h2>Food</h2><p>They eat eels."
    put(a=f"<title>Otters</title>{text}", b=f"<title>Herons</title>{text}")
    assert [passage.page for passage in pages.passages("what do herons eat?")] == ["b"]


def test_each_value_of_a_list_is_counted(tmp_path):
    with PageIndex(tmp_path, fields={"size": NUMERIC}) as pages:
        with pages.writer() as writer:
            writer.put("a", "boots", size=[40, 41, 40], lang="PT_br")
        found = pages.search("boots", where={"lang": "pt-BR"})
    assert (found.counts("size"), found.counts("lang")) == ({40: 1, 41: 1}, {"pt": 1})


def test_an_option_is_marked_with_its_dash(pages, put):
    put(a="<p>Let v be quiet, or give <b>-v</b>")
    (snippet,) = pages.search("-v").results[0].snippets
    assert snippet.html == "Let v be quiet, or give <mark>-v</mark>"
    assert pages.mark("a", "-v") == "<p>Let v be quiet, or give <b><mark>-v</mark></b>"


def test_only_the_first_three_results_have_two_snippets(pages, put):
    one_section = f"<p>A heron wades.{FILLER * 3}<p>Then the heron flies.{FILLER * 3}<p>No heron."
    two_sections = "<h2>A</h2>One heron<h2>B</h2>That heron<h2>C</h2>This heron"
    for source in one_section, two_sections:
        put(**dict.fromkeys("abcd", source))
        assert [len(result.snippets) for result in pages.search("heron").results] == [2, 2, 2, 1]


def test_a_page_that_is_found_by_its_title_alone_shows_its_opening(pages, put):
    put(a="<title>Herons</title><h2 id=food>Food</h2>Eels<h2>Nests</h2>In trees")
    (snippet,) = pages.search("herons").results[0].snippets
    assert (snippet.text, snippet.heading, snippet.anchor) == ("Food · Eels", "Food", "food")
    assert snippet.fragment.startswith("#food:~:text=Food")


@pytest.mark.parametrize("narrow", [None, {"team": "it"}])
def test_what_is_pickled_has_nothing_of_other_pages_but_their_counts(folder, narrow):
    with PageIndex(folder, fields={"team": ID, "memo": TEXT(stored=True)}) as pages:
        with pages.writer() as writer:
            writer.put("a", "<p>heron heron<h2>Later</h2><p>SECRET", team="it")
            writer.put("SECRET1", "<title>SECRET</title>heron and so on", team="hr", memo="SECRET")
            writer.put("SECRET2", "<title>SECRET</title>egret", team="SECRET")
        found, passages = (
            pages.search("heron", size=1, narrow=narrow),
            pages.passages("heron", top=1),
        )
    assert b"SECRET" not in pickle.dumps([found, passages])
    loaded = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(found))))
    assert (loaded, loaded.counts("team")) == (found, {"hr": 1, "it": 1})
    assert (loaded.total_without("team"), loaded.total_without("lang")) == (2, found.total)


def test_numbers_that_json_lacks_become_text(folder):
    with PageIndex(folder, fields={"size": NUMERIC(float, stored=True), "extra": STORED}) as pages:
        with pages.writer() as writer:
            extra = {"all": [float("nan"), (float("-inf"), 1.5), Decimal("NaN")]}
            writer.put("a", "heron", size=float("inf"), extra=extra)
        text = json.dumps(pages.search("heron").as_json(), allow_nan=False)
    assert json.loads(text)["results"][0]["values"] == {
        "size": "inf",
        "extra": {"all": ["nan", ["-inf", 1.5], "NaN"]},
    }
