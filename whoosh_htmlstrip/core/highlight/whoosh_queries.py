"""This module turns a Whoosh query into the highlighter's clauses.

Whoosh's matchers say which documents match, but not which of their words. So we take the query
apart into the words, phrases and span queries that a document is found for having. A word counts
wherever it stands, even if the rest of its `And` is in another field or nowhere. Phrases and span
queries count only where a search finds them.

A query that knows its own clauses, as the search box's does, has a `highlight_clauses()` method.
"""

from collections.abc import Callable, Iterator
from typing import Any

from whoosh import query as q
from whoosh.query.spans import SpanBiQuery, SpanQuery
from whoosh.query.terms import MultiTerm

from ..internals.word_list_reader import term_text
from .clauses import HighlightClause, WeightedPhrase
from .span_queries import ExpandedQuery, SpanPattern


def clauses_of(
    query: Any, fieldname: str | None, lexicon: Callable[[], Any]
) -> Iterator[HighlightClause]:
    """Yield the query's clauses for one field, or for every field if `fieldname` is None.

    :param lexicon: returns a reader. It is called only to expand a prefix, a wildcard or the like.
    """
    operands = _operands(query)
    if hasattr(query, "highlight_clauses"):
        yield from (c for c in query.highlight_clauses() if fieldname in (None, c.field))
    elif isinstance(query, q.Sequence | q.Otherwise | SpanQuery) or not operands:
        if _searches_words(query, fieldname):
            yield _clause(_expanded(query, fieldname, lexicon), fieldname)
    elif not isinstance(query, q.Not):
        for operand in [query.a] if isinstance(query, q.AndNot) else operands:
            yield from clauses_of(operand, fieldname, lexicon)


def _clause(expanded: ExpandedQuery, fieldname: str | None) -> HighlightClause:
    weights = dict.fromkeys(expanded.terms, 1.0)
    if expanded.is_one_word():
        return HighlightClause(fieldname, weights)
    if not _is_phrase(expanded):
        return HighlightClause(fieldname, {}, [SpanPattern(expanded, weights)])
    slots = [word.terms for word in expanded.operands]
    return HighlightClause(fieldname, {}, [WeightedPhrase(slots, expanded.query.slop, weights)])


def _is_phrase(expanded: ExpandedQuery) -> bool:
    """Tell whether the query asks for single words in a row."""
    query = expanded.query
    if isinstance(query, q.Phrase):
        return True
    is_in_order = type(query) in (q.Sequence, q.SpanNear, q.SpanNear2) and query.ordered
    may_touch = getattr(query, "mindist", 1) == 1
    return is_in_order and may_touch and all(word.is_one_word() for word in expanded.operands)


def _expanded(query: Any, fieldname: str | None, lexicon: Callable[[], Any]) -> ExpandedQuery:
    """Find the terms that each part of the query stands for in the field."""
    parts = _operands(query)
    if isinstance(query, q.Phrase):
        parts = [q.Term(query.fieldname, word) for word in query.words]
    operands = [_expanded(part, fieldname, lexicon) for part in parts]
    terms = [term for operand in operands for term in operand.terms]
    if not operands and _searches_words(query, fieldname):
        found = query.expanded_terms(lexicon()) if isinstance(query, MultiTerm) else query.terms()
        terms = [term_text(term) for _, term in found]
    return ExpandedQuery(query, operands, frozenset(terms))


def _searches_words(query: Any, fieldname: str | None) -> bool:
    """Tell whether any part of the query looks for words in the field."""
    if operands := _operands(query):
        return any(_searches_words(operand, fieldname) for operand in operands)
    if isinstance(query, q.TermRange) and not all(
        isinstance(end, str | bytes | None) for end in (query.start, query.end)
    ):
        return False  # It is a range of numbers or dates.
    has_words = isinstance(query, q.Phrase | MultiTerm) or query.has_terms()
    return has_words and fieldname in (None, query.field())


def _operands(query: Any) -> list[Any]:
    """Return the queries that this one is made of. Most span queries have no `children()`."""
    if isinstance(query, SpanBiQuery | q.SpanNear):
        return [query.a, query.b]
    if isinstance(query, q.SpanOr):
        return list(query.subqs)
    if isinstance(query, SpanQuery) and hasattr(query, "q"):
        return [query.q]
    return list(query.children())
