"""Which occurrences in a value a span query matches.

Whoosh's span matchers need an index, and give the range of each match but not its words: for
`SpanNear(low, tide)` in "low ebb tide", all three. So we evaluate the query ourselves, from the
leaves up, by the same rules, and each range remembers what it was made of. A property test holds
the result to Whoosh's own.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import accumulate, chain
from typing import Any, NamedTuple

from whoosh import query as q
from whoosh.query import spans as span_queries
from whoosh.util import make_binary_tree

from .value import Occurrences


class _Range(NamedTuple):
    """The first and the last position of a match."""

    first: int
    last: int
    parts: tuple[Any, ...]
    """The rows that make it, or the parts of other ranges."""


_Ranges = list[_Range]
"""In order of their first positions."""


def operands(query: Any) -> list[Any]:
    """The queries that this one is made of. Most span queries have no `children()`."""
    if isinstance(query, span_queries.SpanBiQuery | q.SpanNear):
        return [query.a, query.b]
    if isinstance(query, q.SpanOr):
        return list(query.subqs)
    if isinstance(query, span_queries.SpanQuery) and hasattr(query, "q"):
        return [query.q]
    return list(query.children())


class SpanFinder(NamedTuple):
    """Evaluates span queries, given the terms that their leaves stand for."""

    alternatives: Callable[[Any], set[str] | None]
    """The terms of a query that matches one word; None for any other query."""
    slots: Callable[[Any], list[set[str]] | None]
    """The terms at each place of a phrase."""

    def rows(self, query: Any, found: Occurrences) -> Iterator[tuple[int, bool]]:
        """The rows in each match, and whether each continues one."""
        seen: set[int] = set()
        last = -1
        for match in self._ranges(query, found):
            rows, pending = [], [match.parts]
            while pending:
                parts = pending.pop()
                if id(parts) not in seen:
                    seen.add(id(parts))
                    rows += [part for part in parts if isinstance(part, int)]
                    pending += [part for part in parts if not isinstance(part, int)]
            yield from ((row, n > 0 or match.first <= last) for n, row in enumerate(sorted(rows)))
            last = max(last, match.last)

    def _ranges(self, query: Any, found: Occurrences) -> _Ranges:
        if (terms := self.alternatives(query)) is not None:
            return _of_terms(terms, found)
        if isinstance(query, q.Phrase):
            words = [_of_terms(slot, found) for slot in self.slots(query) or [set()]]
            return reduce(partial(_near, slop=query.slop), words)
        sides = [self._ranges(operand, found) for operand in operands(query)]
        a, b = sides[0], sides[-1]
        if isinstance(query, q.Ordered | q.SpanBefore):
            return make_binary_tree(_before, sides)  # type: ignore[no-any-return]
        if isinstance(query, q.Sequence | q.SpanNear | q.SpanNear2):
            near = partial(
                _near, slop=query.slop, ordered=query.ordered, least=getattr(query, "mindist", 1)
            )
            if isinstance(query, q.SpanNear2):
                return reduce(partial(near, by_start=True), sides)
            return make_binary_tree(near, sides)  # type: ignore[no-any-return]
        match query:
            case q.SpanFirst():
                return [this for this in a if this.last <= query.limit]
            case q.SpanOr():
                return _run_together(_union(sides)) if len(sides) > 1 else a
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
        return _union(sides)


def _of_terms(terms: set[str], found: Occurrences) -> _Ranges:
    rows = enumerate(zip(found.terms, found.positions, strict=True))
    return _union([(_Range(at, at, (row,)) for row, (term, at) in rows if term in terms)])


def _union(sides: Iterable[Iterable[_Range]]) -> _Ranges:
    """All the ranges in order, with those of one extent made one."""
    parts: dict[tuple[int, int], tuple[Any, ...]] = {}
    for first, last, more in chain.from_iterable(sides):
        parts[first, last] = (parts[first, last], more) if (first, last) in parts else more
    return [_Range(*extent, parts[extent]) for extent in sorted(parts)]


def _joined(this: _Range, that: _Range) -> _Range:
    return _Range(min(this.first, that.first), max(this.last, that.last), (this.parts, that.parts))


def _near(
    a: _Ranges, b: _Ranges, slop: int, ordered: bool = True, least: int = 1, by_start: bool = False
) -> _Ranges:
    """Each pair of an `a` and a `b` that are `least` to `slop` positions apart, joined.

    :param by_start: an earlier `b` must also start within `slop`, as SpanNear2 has it.
    """
    firsts = [that.first for that in b]
    look_back = 0 if ordered else slop
    if not ordered and not by_start:
        look_back += max((that.last - that.first for that in b), default=0)
    pairs = (
        _joined(this, that)
        for this in a
        for that in b[
            bisect_left(firsts, this.first - look_back) : bisect_right(firsts, this.last + slop)
        ]
        if least <= max(that.first - this.last, this.first - that.last, 0) <= slop
    )
    return _union([pairs])


def _with_all(a: _Ranges, b: _Ranges) -> _Ranges:
    """All of `a`, if there is any `b`. Its words are marked too, but are no part of the range."""
    others = tuple(that.parts for that in b)
    return [this._replace(parts=(this.parts, others)) for this in a] if b else []


def _before(a: _Ranges, b: _Ranges) -> _Ranges:
    """Those of `a` that end before the first `b`."""
    return _with_all([this for this in a if b and this.last < b[0].first], b)


def _run_together(ranges: _Ranges) -> _Ranges:
    """Join those that overlap or touch."""
    merged: _Ranges = []
    for this in ranges:
        is_joined = merged and this.first <= merged[-1].last + 1
        merged.append(_joined(merged.pop(), this) if is_joined else this)
    return merged


def _apart(a: _Ranges, b: _Ranges) -> _Ranges:
    """Those of `a` that overlap no `b`."""
    firsts, farthest = [that.first for that in b], [-1, *accumulate((that.last for that in b), max)]
    return [this for this in a if farthest[bisect_right(firsts, this.last)] < this.first]


def _around(a: _Ranges, b: _Ranges) -> _Ranges:
    """Those of `a` that hold a `b`."""
    firsts, holding = [that.first for that in b], []
    for this in a:
        starting_inside = b[bisect_left(firsts, this.first) : bisect_right(firsts, this.last)]
        holding += _with_all([this], [that for that in starting_inside if that.last <= this.last])
    return holding
