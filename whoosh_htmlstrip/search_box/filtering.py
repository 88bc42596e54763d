"""Finds the documents that a user's Whoosh query matches, when it says who may see them.

Whoosh's compound matchers can't be trusted with that. `AndNot` lets documents through, `Require`
does the opposite of what it says, `Otherwise` chooses anew in each segment, and nested and span
queries raise or skip documents. So only a query's leaves are matched by Whoosh, and its operators
work on sets.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from whoosh.matching import ListMatcher
from whoosh.query import (
    And,
    AndMaybe,
    AndNot,
    DisjunctionMax,
    NestedChildren,
    NestedParent,
    Not,
    Or,
    Otherwise,
    Query,
    Require,
    Sequence,
    SpanCondition,
    SpanNot,
    SpanOr,
    WrappingQuery,
)
from whoosh.query.spans import Span, SpanQuery
from whoosh.searching import Results, ResultsPage

from .multi_terms import expanded

_Rewrite = Callable[[Any], Any]
_Spans = dict[int, list[Span]]
"""Each document has the ranges of positions that a query matches, in order. No list is empty."""


def documents_matching(
    query: Any,
    searcher: Any,
    among: set[int] | None = None,
    rewrite_leaf: _Rewrite = lambda leaf: leaf,
) -> set[int]:
    """Return the numbers of the documents that a query matches, whatever their scores.

    :param query: a query; or results or document numbers, which Whoosh takes as a filter too.
    :param among: the only documents to consider. By default it is all that aren't deleted.
    :param rewrite_leaf: gives the query to match in place of each leaf. Whoosh's `accept` can't
        serve, since the operators that it rebuilds forget their options.
    """
    among = set(searcher.reader().all_doc_ids()) if among is None else among
    if isinstance(query, Query):
        return _Evaluator(searcher, among, rewrite_leaf).documents(query)
    if isinstance(query, Results | ResultsPage):
        query = getattr(query, "results", query).docs()
    return among.intersection(query)


@dataclass
class _Evaluator:
    """Evaluates queries from their leaves up, among some documents of a searcher."""

    _searcher: Any
    _among: set[int]
    _rewrite_leaf: _Rewrite

    def documents(self, query: Any) -> set[int]:
        match query:
            case _ if _has_own_matcher(query):
                pass
            case And() | Require():
                parts = list(map(self.documents, query.children()))
                return set.intersection(*parts) if parts else set()
            case Or() | DisjunctionMax():
                counts = Counter(n for part in query.children() for n in self.documents(part))
                minimum = getattr(query, "minmatch", 0)
                return {document for document, count in counts.items() if count >= minimum}
            case Not():
                return self._among - self.documents(query.query)
            case AndNot():
                return self.documents(query.a) - self.documents(query.b)
            case AndMaybe():
                return self.documents(query.a)
            case Otherwise():
                return self.documents(query.a) or self.documents(query.b)
            case NestedParent() | NestedChildren():
                return self._among & self._relatives(query)
            case WrappingQuery():
                return self.documents(query.child)
            case SpanQuery() | Sequence():
                return set(self._spans(query))
        return {document for document, _ in self._postings(query)}

    def _postings(self, query: Any) -> Iterator[tuple[int, Any]]:
        """Yield each document that a leaf matches, with the matcher that stands on it."""
        query = self._rewrite_leaf(query)
        for segment, first in self._searcher.leaf_searchers():
            context = segment.context(needs_current=True, weighting=None)
            parts = [query] if _has_own_matcher(query) else expanded(query, segment.reader())
            for part in parts:
                matcher = part.matcher(segment, context)
                while matcher.is_active():
                    if (document := first + matcher.id()) in self._among:
                        yield document, matcher
                    matcher.next()

    def _relatives(self, query: Any) -> set[int]:
        """Return the parents or the children of the documents that a nested query is about."""
        parents, matched = (
            documents_matching(part, self._searcher, rewrite_leaf=self._rewrite_leaf)
            for part in (query.parents, query.child)
        )
        parent_of = {}
        for segment, first in self._searcher.leaf_searchers():
            parent = None  # No group reaches from one segment into the next.
            for document in range(first, first + segment.doc_count_all()):
                parent = document if document in parents else parent
                if parent is not None:
                    parent_of[document] = parent
        if isinstance(query, NestedParent):
            return {parent_of[document] for document in matched & parent_of.keys()}
        return {child for child, parent in parent_of.items() if parent in matched} - parents

    def _spans(self, query: Any) -> _Spans:
        match query:
            case _ if _has_own_matcher(query) or query.is_leaf():
                return _united((n, matcher.spans()) for n, matcher in self._postings(query))
            case SpanQuery() | Sequence() if not isinstance(query, SpanCondition):
                return self._spans_by_rule(query)
            case Not() | NestedParent() | NestedChildren():
                return {}
            case SpanCondition():
                operands, documents = [query.a], self.documents(query.b)
            case Otherwise():
                return self._spans(query.a if self.documents(query.a) else query.b)
            case Require() | AndNot():
                operands, documents = [query.a], self.documents(query)
            case _:
                operands, documents = query.children(), self.documents(query)
        found = (pair for operand in operands for pair in self._spans(operand).items())
        return _united(pair for pair in found if pair[0] in documents)

    def _spans_by_rule(self, query: Any) -> _Spans:
        """Let Whoosh compare the operands' spans, in documents chosen so that it skips none."""
        sides: list[_Spans] = []
        documents: list[int] = []

        def stand_in(operand: Any) -> Any:
            sides.append(self._spans(operand))
            return _KnownSpans(sides[-1], documents)

        if isinstance(query, Sequence):  # Its `apply` forgets `slop` and `ordered`.
            rule = type(query)(list(map(stand_in, query.children())), query.slop, query.ordered)
        else:
            rule = query.apply(stand_in)
        if isinstance(query, SpanOr):
            documents += sorted(set().union(*sides))
        elif isinstance(query, SpanNot):
            documents += sorted(sides[0])
        elif sides:
            documents += sorted(set(sides[0]).intersection(*sides))
        if not documents:
            return {}
        found, matcher = {}, rule.matcher(self._searcher, self._searcher.boolean_context())
        while matcher.is_active():
            found[matcher.id()] = matcher.spans()
            matcher.next()
        return _united(found.items())


def _has_own_matcher(query: Any) -> bool:
    """Tell whether a query is of a user's subclass, which may admit fewer than its base class."""
    return not type(query).matcher.__module__.startswith("whoosh.")


def _united(found: Iterable[tuple[int, list[Span]]]) -> _Spans:
    by_document = defaultdict(set)
    for document, spans in found:
        by_document[document].update(spans)
    return {
        document: sorted(spans, key=lambda span: (span.start, span.end))
        for document, spans in by_document.items()
        if spans
    }


class _KnownSpans(Query):  # type: ignore[misc]
    """Stands in for an operand of a span query, and stops at each of the given documents."""

    def __init__(self, spans: _Spans, documents: list[int]) -> None:
        self._spans, self._documents = spans, documents

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        matcher = ListMatcher(self._documents)
        matcher.spans = lambda: list(self._spans.get(matcher.id(), ()))
        return matcher
