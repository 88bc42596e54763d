"""This module finds the words of a value that a query matches.

Snippets and marks both get them here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import NamedTuple

from .clauses import HighlightClause
from .value import ANY_SLOP, FieldValue, Occurrences


class QueryWord(NamedTuple):
    """One word of a query is a clause that has a name, or one term of any other clause."""

    name: str
    """Words of one name count once in a snippet."""
    idf: float
    boost: float
    number: int
    """The number of its clause, from 0. It is a mark's `data-term`."""


class WordMatch(NamedTuple):
    """A match is a word of a value that a clause matched. `start:end` is its span of the source."""

    start: int
    end: int
    position: int
    term: str
    word: QueryWord
    weight: float
    """The weight that the clause gives to this form of the word."""
    continues: bool
    """True for a later word of a phrase, which is no new match of its clause."""


_Reasons = tuple[tuple[QueryWord, float, bool], ...]
"""Why an occurrence matches: the last three fields of each of its `WordMatch`es."""


class FieldQuery:
    """A field query holds the clauses that a query has for one field.

    :param idf: returns the idf of a term whose clause has no name.
    :param first_number: the number of the first clause.
    """

    def __init__(
        self,
        clauses: Iterable[HighlightClause],
        idf: Callable[[str], float] = lambda term: 1.0,
        first_number: int = 0,
    ) -> None:
        self._clauses, self._idf = dict(enumerate(clauses, first_number)), idf
        self._patterns = [(n, p) for n, clause in self._clauses.items() for p in clause.patterns]
        self._weights: defaultdict[str, dict[int, float]] = defaultdict(dict)
        """For a term that matches wherever it stands, its weight by the number of each clause."""
        for number, clause in self._clauses.items():
            for term, weight in clause.terms.items():
                if clause.name or term not in self._weights:  # A repeated term is still one word.
                    self._weights[term][number] = weight
        self.terms = set(self._weights).union(*(pattern.weights for _, pattern in self._patterns))
        """Every term that may be part of a match."""

    def matches_in(
        self, value: FieldValue, exact_positions: bool = False, indexed: Occurrences | None = None
    ) -> Iterator[WordMatch]:
        """Yield the matches in order. A word gives one for each clause that has it, phrases first.

        :param exact_positions: give each match the position that the index has. Otherwise the
            positions are only in order, and most of the text need not be tokenized.
        :param indexed: the occurrences of `terms`, if they were read from the index.
        """
        if not self.terms:
            return
        reach = max((pattern.slop for _, pattern in self._patterns), default=0)
        found = indexed or value.occurrences(self.terms, ANY_SLOP if exact_positions else reach)
        occurrences = zip(found.starts, found.ends, found.positions, found.terms, strict=True)
        for occurrence, reasons in zip(occurrences, self._reasons(found), strict=True):
            for reason in reasons:
                yield WordMatch._make(occurrence + reason)

    def _reasons(self, found: Occurrences) -> list[_Reasons]:
        """Return why each occurrence matches: one reason for each clause that has it.

        Occurrences share their tuples, or a page in which every word matches would have millions.
        """
        of_term = {
            term: tuple((self._word(n, term), w, False) for n, w in self._weights[term].items())
            for term in found.distinct_terms & self._weights.keys()
        }
        reasons = [of_term.get(term, ()) for term in found.terms]
        shared: dict[_Reasons, _Reasons] = {}
        for number, pattern in reversed(self._patterns):
            for index, continues in pattern.find(found):
                term = found.terms[index]
                first = self._word(number, term), pattern.weights[term], continues
                every = first, *(other for other in reasons[index] if other[0].number != number)
                reasons[index] = shared.setdefault(every, every)
        return reasons

    def _word(self, number: int, term: str) -> QueryWord:
        clause = self._clauses[number]
        idf = clause.idf if clause.name else self._idf(term)
        return QueryWord(clause.name or term, idf, clause.boost, number)


def in_order(matches_by_field: Sequence[Iterable[WordMatch]]) -> Iterable[WordMatch]:
    """Merge the matches that several fields have in one value."""
    if len(matches_by_field) == 1:
        return matches_by_field[0]
    return merge(*matches_by_field, key=attrgetter("start", "end"))
