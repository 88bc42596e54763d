"""A user's query admits exactly the documents that a plain reading of each one admits."""

import fnmatch
import itertools
import operator
import os
import random
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from whoosh import query as q
from whoosh.fields import DATETIME, ID, NUMERIC, TEXT, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.query.qcolumns import ColumnQuery
from whoosh.scoring import TF_IDF

from whoosh_htmlstrip import HTMLSearcher, PageIndex, SearchBoxParser
from whoosh_htmlstrip.search_box.filtering import documents_matching

FILTERS = int(os.environ.get("RANDOM_FILTERS", "150"))
"""For each index."""
WORDS = ["cat", "cats", "cot", "dog", "dove", "emu"]
TEAMS = ["hr", "it", "law"]
EPOCH = datetime(2020, 1, 1)


def fields():
    return {"team": ID(sortable=True), "year": NUMERIC, "day": DATETIME, "tags": TEXT}


def random_values(rng):
    return {
        "team": rng.choice(TEAMS),
        "year": rng.randrange(-40, 300),
        "day": EPOCH + timedelta(rng.randrange(9)),
        "tags": " ".join(rng.choices(WORDS, k=rng.randrange(6))),
    }


def distance(a, b):
    return max(b[0] - a[1], a[0] - b[1], 0)


def near(these, those, slop, ordered):
    return {
        (min(a[0], b[0]), max(a[1], b[1]))
        for a in these
        for b in those
        if 1 <= distance(a, b) <= slop and (a[0] <= b[0] or not ordered)
    }


def before(these, those):
    return {a for a in these if those and a[1] < min(those)[0]}


def run_together(spans):
    merged = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return set(merged)


class Queries:
    """Makes random queries, each with a function that says what it finds in one row."""

    def __init__(self, rng, rows, searcher=None):
        self.rng, self.rows, self.searcher = rng, rows, searcher

    def word(self):
        """The function gives spans."""
        word, boost = self.rng.choice([*WORDS, "yak"]), self.rng.choice([0, 1, 2])
        query, fits = self.rng.choice(
            [
                *[(q.Term("tags", word, boost), word.__eq__)] * 6,
                (q.Prefix("tags", word[:2], boost), lambda w: w.startswith(word[:2])),
                (q.Wildcard("tags", "?o*", boost), lambda w: fnmatch.fnmatch(w, "?o*")),
                (q.Regex("tags", "c.t$|e", boost), re.compile("c.t$|e").match),
                (q.Regex("tags", "cats{0,1}$", boost), {"cat", "cats"}.__contains__),
                (q.FuzzyTerm("tags", "cat", boost), {"cat", "cats", "cot"}.__contains__),
                (q.Variations("tags", "cats", boost), {"cat", "cats"}.__contains__),
                (q.TermRange("tags", "cot", word, True), lambda w: "cot" < w <= word),
            ]
        )
        return query, lambda r: {(n, n) for n, w in enumerate(r["tags"].split()) if fits(w)}

    def span(self, depth):
        """The function gives spans."""
        if not depth or self.rng.random() < 0.2:
            return self.word()
        (a, f), (b, g), (c, h) = (self.span(depth - 1) for _ in range(3))
        other, holds = self.any(depth - 1)
        slop, ordered = self.rng.randint(1, 3), self.rng.random() < 0.5
        return self.rng.choice(
            [
                (q.SpanNear(a, b, slop, ordered), lambda r: near(f(r), g(r), slop, ordered)),
                (q.Sequence([a, b], slop, ordered), lambda r: near(f(r), g(r), slop, ordered)),
                (
                    q.SpanNear2([a, b, c], slop),
                    lambda r: near(near(f(r), g(r), slop, True), h(r), slop, True),
                ),
                (q.SpanBefore(a, b), lambda r: before(f(r), g(r))),
                (q.Ordered([a, b, c]), lambda r: before(f(r), before(g(r), h(r)))),
                (q.SpanFirst(a, slop), lambda r: {s for s in f(r) if s[1] <= slop}),
                (q.SpanOr([a, b]), lambda r: run_together(f(r) | g(r))),
                (q.SpanNot(a, b), lambda r: {s for s in f(r) if all(distance(s, t) for t in g(r))}),
                (
                    q.SpanContains(a, b),
                    lambda r: {s for s in f(r) for t in g(r) if s[0] <= t[0] and t[1] <= s[1]},
                ),
                (q.SpanCondition(a, other), lambda r: f(r) if holds(r) else set()),
                (q.AndNot(a, other), lambda r: set() if holds(r) else f(r)),
                (q.Or([a, b]), lambda r: f(r) | g(r)),
                (q.And([a, b]), lambda r: f(r) and g(r) and f(r) | g(r)),
            ]
        )

    def leaf(self):
        rng = self.rng
        team, boost, pair = rng.choice(TEAMS), rng.choice([0, 1]), rng.choices(WORDS, k=2)
        low, high = sorted(rng.sample(range(-50, 310), 2))
        day = EPOCH + timedelta(rng.randrange(9))
        leaves = [
            *[self.word() for _ in range(3)],
            *[(q.Term("team", team, boost), lambda r: r["team"] == team)] * 3,
            (ColumnQuery("team", team), lambda r: r["team"] == team),
            (q.NumericRange("year", low, high, boost=boost), lambda r: low <= r["year"] <= high),
            (q.NumericRange("year", low, None, True), lambda r: low < r["year"]),
            (q.DateRange("day", None, day, endexcl=True), lambda r: r["day"] < day),
            (q.Phrase("tags", pair), lambda r: f" {' '.join(pair)} " in f" {r['tags']} "),
            (q.Every("tags", boost), lambda r: r["tags"]),
            (q.Every(boost=boost), lambda r: True),
            (rng.choice([q.NullQuery, q.And([]), q.Or([]), q.Sequence([])]), lambda r: False),
        ]
        if self.searcher and rng.random() < 0.1:
            typed = SearchBoxParser(self.searcher, "tags").parse('"emu" NOT "dog"')
            return typed, lambda r: {"emu", "dog"} & set(r["tags"].split()) == {"emu"}
        return rng.choice(leaves)

    def any(self, depth):
        """The function gives something true for a match."""
        if not depth or self.rng.random() < 0.15:
            return self.leaf()
        if self.rng.random() < 0.2:
            return self.span(min(depth, 2))
        (a, f), (b, g), (c, h) = (self.any(depth - 1) for _ in range(3))
        boost = self.rng.choice([0, 1])
        operators = [
            (q.And([a, b], boost), lambda r: f(r) and g(r)),
            (q.Or([a, b, c], boost), lambda r: f(r) or g(r) or h(r)),
            (q.Or([a, b, c], minmatch=2), lambda r: sum(bool(x(r)) for x in (f, g, h)) >= 2),
            (q.DisjunctionMax([a, b]), lambda r: f(r) or g(r)),
            (q.Not(a), lambda r: not f(r)),
            (q.AndNot(a, b), lambda r: f(r) and not g(r)),
            (q.AndMaybe(a, b), f),
            (q.Require(a, b), lambda r: f(r) and g(r)),
            (q.Otherwise(a, b), f if any(map(f, self.rows)) else g),
            (q.ConstantScoreQuery(a, boost), f),
            (q.WeightingQuery(a, TF_IDF()), f),
        ]
        if self.searcher:
            parents = q.Term("kind", "parent")
            groups = {r["group"] for r in self.rows if f(r)}
            of_parents = {r["group"] for r in self.rows if f(r) and r["kind"] == "parent"}
            operators += [
                (
                    q.NestedParent(parents, a),
                    lambda r: r["kind"] == "parent" and r["group"] in groups,
                ),
                (
                    q.NestedChildren(parents, a),
                    lambda r: r["kind"] == "child" and r["group"] in of_parents,
                ),
            ]
        return self.rng.choice(operators)


def grouped_index(rng):
    """Three segments of parents and their children, less some groups and some children."""
    schema = Schema(key=ID(stored=True), group=ID, kind=ID, body=TEXT, **fields())
    index, rows = RamStorage().create_index(schema), []
    for segment in range(3):
        writer = index.writer()
        for group in range(5):
            for kind in ["parent", *["child"] * rng.randrange(3)]:
                names = {"key": str(len(rows)), "group": f"{segment}.{group}", "kind": kind}
                rows.append(random_values(rng) | names)
                writer.add_document(body="merger", **rows[-1])
        writer.commit(merge=False)
    groups = {row["group"] for row in rng.sample(rows, 3)}
    deleted = [
        r for r in rows if r["group"] in groups or (r["kind"] == "child" and rng.random() < 0.2)
    ]
    writer = index.writer()
    for row in deleted:
        writer.delete_by_term("key", row["key"])
    writer.commit(merge=False)
    return index, [row for row in rows if row not in deleted]


@pytest.mark.parametrize("seed", range(3))
def test_filter_and_mask_agree_with_each_document(seed):
    rng = random.Random(seed)
    index, rows = grouped_index(rng)
    with HTMLSearcher(index) as searcher:
        assert len(searcher.leaf_searchers()) == 3
        for _ in range(FILTERS):
            query, holds = Queries(rng, rows, searcher).any(3)
            option = rng.choice(["filter", "mask"])
            hits = searcher.ask("body", "merger", limit=None, **{option: query})
            expected = {r["key"] for r in rows if bool(holds(r)) == (option == "filter")}
            assert {hit["key"] for hit in hits} == expected, (option, query)


def test_where_and_narrow_agree_with_each_page(tmp_path):
    rng, rows = random.Random(0), {}
    with PageIndex(tmp_path, fields=fields()) as pages:
        for count in 24, 6, 2:  # The later commits replace some pages.
            with pages.writer() as writer:
                for path in map(str, rng.sample(range(30), count)):
                    rows[path] = random_values(rng)
                    writer.put(path, "<p>merger<h2>Terms</h2><p>cash", **rows[path])
        with pages.writer() as writer:
            writer.delete(rows.popitem()[0])
        for _ in range(FILTERS):
            query, holds = Queries(rng, list(rows.values())).any(3)
            expected = sorted(path for path in rows if holds(rows[path]))
            assert pages.paths(where=query) == expected, query
            assert pages.search("merger", narrow=query, size=1).total == len(expected), query


@pytest.fixture
def office(tmp_path):
    with PageIndex(tmp_path, fields=fields()) as pages:
        with pages.writer() as writer:
            writer.put("a", "merger", team="hr", day=datetime(2020, 1, 1, 12, tzinfo=UTC))
            writer.put("b", "merger", team="it", day=datetime(2020, 1, 1, 12, tzinfo=UTC))
        yield pages


def test_a_time_with_a_zone_leaves_the_operators_their_options(office):
    noon = q.Term("day", datetime(2020, 1, 1, 14, tzinfo=timezone(timedelta(hours=2))))
    assert office.paths(where=q.Or([noon, q.Term("team", "it")], minmatch=2)) == ["b"]


def test_a_hidden_page_does_not_decide_an_otherwise(office):
    narrow = q.Otherwise(q.Term("team", "hr"), q.Term("team", "it"))
    assert office.search("merger", where={"team": "it"}, narrow=narrow).total == 1


def test_a_subclass_keeps_its_own_matcher(office):
    class OnlyIT(q.WrappingQuery):
        def matcher(self, searcher, context=None):
            return q.And([self.child, q.Term("team", "it")]).matcher(searcher, context)

    assert office.paths(where=q.Or([OnlyIT(q.Every()), q.NullQuery])) == ["b"]


@pytest.mark.parametrize(
    ("field", "numbers"),
    [
        (NUMERIC(signed=False), [0, 1, 3, 15, 16, 17, 255, 256, 4000, 2**32 - 2, 2**32 - 1]),
        (NUMERIC(bits=8), [-128, -127, -113, -1, 0, 16, 111, 126, 127]),
        (NUMERIC(bits=64, shift_step=0), [-(2**63), -1, 0, 5, 2**63 - 1]),
        (NUMERIC(bits=16, shift_step=5), [-(2**15), -1025, -1, 0, 31, 32, 1024, 2**15 - 1]),
        (NUMERIC(float), [-1e300, -2.5, -1e-9, 0.0, 0.5, 1.0, 1e300]),
    ],
)
def test_a_numeric_range_admits_just_its_numbers(field, numbers):
    index = RamStorage().create_index(Schema(body=TEXT, level=field))
    with index.writer() as writer:
        for number in numbers:
            writer.add_document(body="merger", level=number)
    ends = [None, *numbers]
    with HTMLSearcher(index) as searcher:
        for start, end, is_open in itertools.product(ends, ends, [False, True]):
            precedes = operator.lt if is_open else operator.le
            query = q.NumericRange("level", start, end, is_open, is_open)
            assert documents_matching(query, searcher) == {
                document
                for document, number in enumerate(numbers)
                if (start is None or precedes(start, number))
                and (end is None or precedes(number, end))
            }, query
