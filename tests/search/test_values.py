"""A value means the same in `put`, `where`, `narrow`, `counts`, `sort` and `values`."""

import tempfile
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import fields as f
from whoosh import index
from whoosh.analysis import StemmingAnalyzer
from whoosh.columns import NumericColumn
from whoosh.query import And, DateRange, Term

from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.page_index.store import upgrades

TOKYO = timezone(timedelta(hours=9))
MORNING = datetime(2024, 5, 1, 8, tzinfo=TOKYO)
EVE = datetime(2024, 4, 30, 23)
# For each kind of field, its values from the least up, each in several spellings.
NUMBERS = [[-3, "-3"], [0, -0.0, "0"], [5, "5", 5.0, Decimal(5)], [10, "10"]]
TIMES = [
    [MORNING, EVE, EVE.replace(tzinfo=UTC), "2024-05-01T08:00+09:00", "2024043023"],
    [date(2024, 5, 1), datetime(2024, 5, 1), "2024-05-01"],
    [datetime(2024, 5, 1, 1, tzinfo=UTC)],
]
WORDS = [["apple"], ["Coast"], ["émeu"], ["zebra"]]
KINDS = [
    (f.NUMERIC(stored=True, sortable=True, default=-1), NUMBERS),
    (f.NUMERIC(float, stored=True, sortable=True), [*NUMBERS, [10.5, "10.5"], [float("inf")]]),
    (f.NUMERIC(Decimal, decimal_places=2, stored=True), [*NUMBERS, [19.99, "19.990"]]),
    (f.DATETIME(stored=True, sortable=True), TIMES),
    (f.BOOLEAN(stored=True), [[False, 0, "no"], [True, "True", "yes"]]),
    (f.ID(stored=True, sortable=True), [*WORDS, ["zoo keeper"]]),
    (f.IDLIST(stored=True), WORDS),
    (f.KEYWORD(stored=True, vector=True, sortable=True), WORDS),
    (f.KEYWORD(stored=True, commas=True, lowercase=True), [["a b", "A b"], ["c", "C"]]),
    (f.STORED(), [[1], [2.5], [date(2020, 1, 1)], ["a"]]),
]


def paths(found):
    return "".join(result.path for result in found.results)


def filled(folder, field, values):
    pages = PageIndex(folder, fields={"v": field})
    for path, value in zip("abcdef", values, strict=False):  # In several commits, which merge.
        with pages.writer() as writer:
            writer.put(path, "heron", v=value)
    return pages


@pytest.mark.parametrize(("field", "ranks"), KINDS)
@settings(max_examples=8)
@given(data=st.data())
def test_a_value_means_one_thing(field, ranks, data):
    spelled = st.sampled_from([(n, one) for n, same in enumerate(ranks) for one in same])
    most = 1 if isinstance(field, f.BOOLEAN) else 2
    rows = data.draw(st.lists(st.lists(spelled, max_size=most), min_size=2, max_size=5))
    given = [row[0][1] if len(row) == 1 else [one for _, one in row] or None for row in rows]
    has = {path: {n for n, _ in row} for path, row in zip("abcde", rows, strict=False)}
    with tempfile.TemporaryDirectory() as folder, filled(folder, field, given) as pages:
        for rank, same in enumerate(ranks):
            expected = [path for path in has if rank in has[path]]
            assert [pages.paths(where={"v": one}) for one in same] == [expected] * len(same)
        counts = pages.search("heron").counts("v")
        assert len(counts) == len(set().union(*has.values()))
        assert counts == {one: pages.browse(narrow={"v": one}).total for one in counts}
        for result in pages.browse().results:
            assert result.path in pages.paths(where={"v": result.values.get("v")})
        for sort, sign in ("v", 1), ("-v", -1):
            order = sorted(has, key=lambda path: min((sign * n for n in has[path]), default=99))
            assert paths(pages.search("heron", sort=sort)) == "".join(order)


ODD = [
    float("nan"),
    2**70,
    1.5,
    "",
    "?",
    "x y",
    "\ud800",
    b"x",
    True,
    [],
    [None],
    [1, "a"],
    {"k": 1},
]
ODD += [
    {"b", "a"},
    ([],),
    date.min,
    datetime.min.replace(tzinfo=TOKYO),
    "x" * 70_000,
    "1e999999999",
]
OTHERS = [f.NGRAM(), f.NGRAMWORDS(sortable=True), f.COLUMN(), f.COLUMN(NumericColumn("b"))]
OTHERS += [f.TEXT(StemmingAnalyzer(), spelling=True, vector=True, sortable=True)]


@pytest.mark.parametrize("field", [field for field, _ in KINDS] + OTHERS)
def test_whatever_put_accepts_commits(folder, field):
    accepted = []
    with PageIndex(folder, fields={"v": field}) as pages:
        for commit in "ab":
            with pages.writer() as writer:
                for number, value in enumerate([None, *ODD]):
                    try:
                        writer.put(f"{commit}{number}", "heron", v=value)
                        accepted.append(f"{commit}{number}")
                    except ValueError as error:
                        assert "the field 'v' doesn't take" in str(error)  # noqa: PT017
        assert pages.paths() == sorted(accepted)
        assert pages.search("heron").total == len(accepted)


@pytest.mark.parametrize(
    ("field", "value"),
    [(f.NUMERIC, 5.5), (f.NUMERIC(float), float("nan")), (f.BOOLEAN, "on"), (f.BOOLEAN, [False])],
)
def test_a_value_that_would_be_changed_is_refused(folder, field, value):
    with pytest.raises(ValueError, match="doesn't take"):
        filled(folder, field, [value])


def test_an_item_of_a_list_is_one_keyword(folder):
    with filled(folder, f.KEYWORD, [["sales", "team"], "red wet", ["tall birds"]]) as pages:
        wanted = "sales team", "red wet", ["red wet"], "tall birds", "tall"
        assert [pages.paths(where={"v": one}) for one in wanted] == [[], ["b"], [], ["c"], []]


def test_a_list_of_texts_is_searched(folder):
    with filled(folder, f.TEXT(stored=True), [["Grey Egrets", "Terns"], "Avocets"]) as pages:
        assert (paths(pages.search("egret")), pages.paths(where={"v": "terns"})) == ("a", ["a"])
        assert paths(pages.browse(sort="v")) == "ba"


def test_whooshs_queries_compare_instants(folder):
    with filled(folder, f.DATETIME, [MORNING, datetime(2024, 5, 1, 1)]) as pages:
        later = DateRange("v", MORNING, None, startexcl=True)
        assert (
            pages.paths(where=And([later, Term("path", "b")])) == pages.paths(where=later) == ["b"]
        )
        assert pages.paths(where=Term("v", MORNING)) == ["a"]


def test_the_values_that_1_2_stored_are_made_plain():
    stored = {"path": "a", "title": "", "lang": None, "section_count": 0, "length": 0}
    stored["values"], stored["facets"] = (
        {"n": ["5", 5.5], "b": "on"},
        {"n": ["5", 5.5], "b": ["on"]},
    )
    entry = upgrades.upgraded_entry(stored, {"n": f.NUMERIC(), "b": f.BOOLEAN()})
    assert entry["values"] == {"n": [5, 5], "b": False}
    assert entry["facets"] == {"n": [5], "b": [False]}


def test_stock_whoosh_sorts_by_a_sortable_field(folder):
    filled(folder, f.NUMERIC(float, sortable=True), [2.5, -1]).close()
    with index.open_dir(str(folder)).searcher() as searcher:
        assert [hit["path"] for hit in searcher.find("path", "a OR b", sortedby="v")] == ["b", "a"]


def test_sorting_by_several_keys_and_then_by_score(folder):
    with PageIndex(folder, fields={"n": f.NUMERIC}) as pages:
        with pages.writer() as writer:
            writer.put("a", "A heron", title="Zoo", n=1)
            writer.put("b", "A heron", title="éden", n=1, _boost=3)
            writer.put("c", "A heron", title="Ark", n=2)
        sorts = "n", ["n", "-path"], ["-n", "-title"], "title"
        assert [paths(pages.search("heron", sort=s)) for s in sorts] == ["bac", "bac", "cab", "cba"]
        with pytest.raises(ValueError, match=r"can't sort by 'm'; .* are n, lang, path, title"):
            pages.search("zebra", sort="-m")
        with pytest.raises(TypeError, match="sort takes a name"):
            pages.browse(sort=3)


def test_browsing_shows_each_pages_opening(pages, put):
    put(b="<h1>Egrets</h1><h2>Food</h2>Eels", a="<p>Herons wade.", c="")
    found = pages.browse(where={"path": ["a", "b"]})
    assert [r.snippets[0].text for r in found.results] == ["Herons wade.", "Food · Eels"]
    assert (paths(pages.browse(size=2, number=2)), found.has_words) == ("c", False)


def test_a_language_is_found_by_each_beginning_of_its_tag(pages, put):
    put(a="<html lang=zh-Hant-TW>", b="<html lang=zh-Hans>")
    tags = "zh", "zh-Hant", "zh_hant_tw", "zh-Han"
    assert ["".join(pages.paths(where={"lang": tag})) for tag in tags] == ["ab", "a", "a", ""]
