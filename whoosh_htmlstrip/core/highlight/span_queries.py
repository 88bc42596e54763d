"""This module finds the occurrences in a value that a span query matches.

Whoosh's span matchers need an index, and give the range of each match but not its words: for
`SpanNear(low, tide)` in "low ebb tide", all three. So we evaluate the query ourselves, from the
leaves up, by the same rules, and each range remembers what it was made of. A property test holds
the result to Whoosh's own.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import partial, reduce
from itertools import accumulate, chain
from typing import Any, NamedTuple

from whoosh import query as q
from whoosh.util import make_binary_tree

from .value import ANY_SLOP, Occurrences


class _Range(NamedTuple):
    """A range has the first and the last position of a match."""

    first: int
    last: int
    parts: tuple[Any, ...]
    """The indexes of the occurrences that make it, or the parts of other ranges."""


_Ranges = list[_Range]
"""Ranges are kept in the order of their first positions."""


class ExpandedQuery(NamedTuple):
    """An expanded query has the terms that a Whoosh query and its wildcards match in one field."""

    query: Any
    operands: list["ExpandedQuery"]
    terms: frozenset[str]

    def is_one_word(self) -> bool:
        """Tell whether the query matches each of its terms, wherever that stands."""
        if isinstance(self.query, q.Or | q.DisjunctionMax):
            return all(operand.is_one_word() for operand in self.operands)
        return not self.operands


class SpanPattern(NamedTuple):
    """A span pattern is a span query that is no plain phrase.

    It has the interface of a `WeightedPhrase`.
    """

    expanded: ExpandedQuery
    weights: Mapping[str, float]
    slop: int = ANY_SLOP

    def find(self, found: Occurrences) -> Iterator[tuple[int, bool]]:
        """Yield the index of each occurrence in a match, and whether it continues that match."""
        seen: set[int] = set()  # Ranges share their parts, which are walked only once.
        last = -1
        for match in _ranges(self.expanded, found):
            indexes = []
            pending: list[Any] = [match.parts]
            while pending:
                parts = pending.pop()
                if isinstance(parts, int):
                    indexes.append(parts)
                elif id(parts) not in seen:
                    seen.add(id(parts))
                    pending += parts
            for n, index in enumerate(sorted(indexes)):
                yield index, n > 0 or match.first <= last
            last = max(last, match.last)


def _ranges(expanded: ExpandedQuery, found: Occurrences) -> _Ranges:
    """Evaluate the query, from its leaves up."""
    query, operands, terms = expanded
    if expanded.is_one_word():
        placed = enumerate(zip(found.terms, found.positions, strict=True))
        return _union(_Range(at, at, (index,)) for index, (term, at) in placed if term in terms)
    sides = [_ranges(operand, found) for operand in operands]
    a, b = sides[0], sides[-1]
    match query:
        case q.Ordered() | q.SpanBefore():
            return make_binary_tree(_before, sides)  # type: ignore[no-any-return]
        case q.Phrase() | q.SpanNear2():
            return reduce(partial(_near, query), sides)
        case q.Sequence() | q.SpanNear():
            return make_binary_tree(partial(_near, query), sides)  # type: ignore[no-any-return]
        case q.SpanFirst():
            return [this for this in a if this.last <= query.limit]
        case q.SpanOr():
            return _run_together(_union(chain(*sides))) if len(sides) > 1 else a
        case q.SpanNot():
            return _apart(a, b)
        case q.SpanContains():
            return _around(a, b)
        case q.SpanCondition() | q.Require():
            return _with_all(a, b)
        case q.AndNot():
            return [] if b else a
        case q.Otherwise():
            return a or b
        case q.Not():
            return []
        case q.And() if not all(sides):
            return []
        case q.AndMaybe() if not a:
            return []
    return _union(chain(*sides))


def _union(ranges: Iterable[_Range]) -> _Ranges:
    """Sort the ranges, and make those of one extent one."""
    parts: dict[tuple[int, int], tuple[Any, ...]] = {}
    for first, last, more in ranges:
        parts[first, last] = (parts[first, last], more) if (first, last) in parts else more
    return [_Range(*extent, parts[extent]) for extent in sorted(parts)]


def _joined(this: _Range, that: _Range) -> _Range:
    return _Range(min(this.first, that.first), max(this.last, that.last), (this.parts, that.parts))


def _near(query: Any, a: _Ranges, b: _Ranges) -> _Ranges:
    """Join each range of `a` with each range of `b` that is as near as the query asks."""
    slop, least = query.slop, getattr(query, "mindist", 1)
    firsts = [that.first for that in b]
    if getattr(query, "ordered", True):
        look_back = 0
    elif isinstance(query, q.SpanNear2):  # It wants an earlier `b` to start within the slop too.
        look_back = slop
    else:
        look_back = slop + max((that.last - that.first for that in b), default=0)
    return _union(
        _joined(this, that)
        for this in a
        for that in b[
            bisect_left(firsts, this.first - look_back) : bisect_right(firsts, this.last + slop)
        ]
        if least <= max(that.first - this.last, this.first - that.last, 0) <= slop
    )


def _with_all(a: _Ranges, b: _Ranges) -> _Ranges:
    """Return `a` if there is any `b`, whose words are marked too but widen no range."""
    others = tuple(that.parts for that in b)
    return [this._replace(parts=(this.parts, others)) for this in a] if b else []


def _before(a: _Ranges, b: _Ranges) -> _Ranges:
    """Return the ranges of `a` that end before the first `b`."""
    return _with_all([this for this in a if b and this.last < b[0].first], b)


def _run_together(ranges: _Ranges) -> _Ranges:
    """Join the ranges that overlap or touch."""
    merged: _Ranges = []
    for this in ranges:
        is_joined = merged and this.first <= merged[-1].last + 1
        merged.append(_joined(merged.pop(), this) if is_joined else this)
    return merged


def _apart(a: _Ranges, b: _Ranges) -> _Ranges:
    """Return the ranges of `a` that overlap no `b`."""
    firsts, farthest = [that.first for that in b], [-1, *accumulate((that.last for that in b), max)]
    return [this for this in a if farthest[bisect_right(firsts, this.last)] < this.first]


def _around(a: _Ranges, b: _Ranges) -> _Ranges:
    """Return the ranges of `a` that hold a `b`."""
    firsts, holding = [that.first for that in b], []
    for this in a:
        starting_inside = b[bisect_left(firsts, this.first) : bisect_right(firsts, this.last)]
        holding += _with_all([this], [that for that in starting_inside if that.last <= this.last])
    return holding
