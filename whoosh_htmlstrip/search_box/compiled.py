"""Makes a plan a Whoosh query.

Built of `Or`, it would score "heron", "herons" and "heron's" as three words, the rarest highest.
And Whoosh prunes its own queries as the top ten fill up, by estimates that are wrong for boosts and
`Not`. So a plan is one query, which finds and scores all of a segment's matches at once.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from whoosh.analysis import Token
from whoosh.matching import ListMatcher, Matcher, NullMatcher
from whoosh.query import Query

from whoosh_htmlstrip.core.highlight.clauses import HighlightClause

from .corpus import Corpus
from .plan import AllOf, Clause, Condition, Not, Plan


@dataclass(unsafe_hash=True, repr=False)
class TypedQuery(Query):  # type: ignore[misc]
    """The query of a plan can be combined, copied and pickled, and is scored by any weighting."""

    plan: Plan
    admitted: bytes | None = None
    """Only the documents that this admits can match, as in `Corpus`."""
    boost: float = 1.0

    def __str__(self) -> str:
        return _described(self.plan.condition)

    __unicode__ = __repr__ = __str__

    def field(self) -> str | None:
        fields = {clause.field for clause in self.plan.scored_clauses()}
        return fields.pop() if len(fields) == 1 else None

    def has_terms(self) -> bool:
        return True

    def terms(self, phrases: bool = False) -> Iterator[tuple[str, str]]:
        marked = (clause for clause in self.plan.scored_clauses() if clause.is_marked)
        return ((clause.field, term) for clause in marked for term in clause.terms())

    def highlight_clauses(self) -> list[HighlightClause]:
        """Tell the highlighter what to mark."""
        return [clause.to_highlight() for clause in self.plan.scored_clauses() if clause.is_marked]

    def tokens(self, boost: float = 1.0, exreader: Any = None) -> Iterator[Token]:
        for fieldname, term in self.terms():
            yield Token(fieldname=fieldname, text=term, startchar=None, endchar=None, boost=boost)

    def estimate_size(self, ixreader: Any) -> int:
        return int(ixreader.doc_count())

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        """Find and score the matches in one segment, or in a searcher of several."""
        parent = searcher.get_parent()
        first = next((start for leaf, start in parent.leaf_searchers() if leaf is searcher), 0)
        size = searcher.doc_count_all()
        admitted = self.admitted and self.admitted[first : first + size].ljust(size, b"\0")
        corpus = Corpus(searcher, admitted)
        scores = dict.fromkeys(sorted(corpus.matching(self.plan.condition)), 0.0)
        if not scores:
            return NullMatcher()
        if weighting := context.weighting if context else searcher.weighting:
            for clause in self.plan.scored_clauses():
                for document, score in _scores_for(clause, corpus, scores, weighting):
                    scores[document] += self.boost * score
        return _TypedMatcher(scores, corpus, set(self.terms()))


def _scores_for(
    clause: Clause, corpus: Corpus, found: Iterable[int], weighting: Any
) -> Iterator[tuple[int, float]]:
    """Yield the score of one clause in each of the found documents that has it."""
    frequencies, searcher = corpus.of_forms(clause.field, clause.forms), corpus.searcher
    if not (documents := sorted(frequencies.keys() & found)):
        return
    # A scorer is made for a term. Any of ours serves, if its idf gives way to the word's.
    term = next(term.encode() for term in clause.terms() if corpus.count(clause.field, term))
    scorer = weighting.scorer(searcher, clause.field, term)
    boost = clause.boost * clause.idf / searcher.get_parent().idf(clause.field, term)
    matcher = ListMatcher(documents, [frequencies[n] for n in documents], scorer=scorer)
    for document in documents:
        yield document, boost * matcher.score()
        matcher.next()


def _described(condition: Condition) -> str:
    if isinstance(condition, Clause):
        return f"{condition.field}:{condition.name}"
    if isinstance(condition, Not):
        return f"NOT {_described(condition.part)}"
    operator = " AND " if isinstance(condition, AllOf) else " OR "
    return f"({operator.join(map(_described, condition.parts))})"


class ScoredMatcher(ListMatcher):  # type: ignore[misc]
    """The matcher goes through scores that are worked out already, in their documents' order."""

    def __init__(self, scores: dict[int, float]) -> None:
        super().__init__(list(scores), list(scores.values()))

    def supports_block_quality(self) -> bool:
        """Say yes, or Whoosh takes its count for the total, though it prunes a user's `Or`."""
        return True

    def max_quality(self) -> float:
        return math.inf

    block_quality = max_quality

    def skip_to_quality(self, minquality: float) -> int:
        return 0


class _TypedMatcher(ScoredMatcher):
    """The matcher's children tell `search(terms=True)` which terms each document has."""

    def __init__(self, scores: dict[int, float], corpus: Corpus, terms: set[tuple[str, str]]):
        super().__init__(scores)
        self._corpus, self._terms = corpus, terms

    def children(self) -> list[Any]:
        return [_TermView(self, self._corpus, *term) for term in sorted(self._terms)]


class _TermView(Matcher):  # type: ignore[misc]
    """A view of one term is active while the query's matcher is on a document that has the term."""

    def __init__(self, whole: Any, corpus: Corpus, fieldname: str, term: str) -> None:
        self.id, self._whole = whole.id, whole
        self._term, self._having = (fieldname, term.encode()), corpus.of_term(fieldname, term)

    def term(self) -> tuple[str, bytes]:
        return self._term

    def is_active(self) -> bool:
        return bool(self._whole.is_active()) and self.id() in self._having
