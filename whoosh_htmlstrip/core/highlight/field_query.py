"""Which words of a value a query matches. Snippets and marks both decide that here.

Whoosh's matchers say which documents match, but not which of their words. So we take the query
apart into its *clauses*: the words, phrases and span queries that a document is found for having.
A word counts wherever it stands, even if the rest of its `And` is in another field or nowhere.
Phrases and span queries count only where a search finds them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from whoosh import query as q
from whoosh.query.spans import SpanQuery
from whoosh.query.terms import MultiTerm

from whoosh_htmlstrip.search_box.compiled import TypedQuery
from whoosh_htmlstrip.search_box.plan import Clause

from ..internals.word_list_reader import term_text
from .phrase_rows import phrase_rows
from .span_queries import SpanFinder, operands
from .value import FieldValue, Occurrences


class QueryWord(NamedTuple):
    """What counts as one word of a query: a plan's `Clause`, or one term of any other clause."""

    name: str
    """Its term, or a `Clause`'s name. Words of one name count once in a snippet."""
    rarity: float
    """Its idf, or 1 if there is no index to tell."""
    clause: Any
    """The part of the query that it belongs to."""
    number: int
    """That of its clause, from 0. It is a mark's `data-term`."""


class WordMatch(NamedTuple):
    """A word of a value that a clause matched. `start:end` is its span of the source."""

    start: int
    end: int
    position: int
    term: str
    word: QueryWord
    weight: float
    """What this form of the word counts for: 1, or its weight in a `Clause`."""
    continues: bool
    """Whether this is a later word of a phrase, and so no new match of its clause."""


_Reason = tuple[QueryWord, float, bool]
"""Why an occurrence matches: the last three fields of its `WordMatch`."""


class _Pattern(NamedTuple):
    """A phrase or a span query, whose terms count only in some places."""

    needs: Sequence[set[str]]
    """It can't match a value unless that has a term of each of these."""
    rows: Callable[[Occurrences], Iterator[tuple[int, bool]]]
    """Gives the rows that it matches, and whether each continues a match."""
    slop: int | None
    """How far apart its words may be. None for a span query, which may ask for any position."""
    number: int
    """That of its clause."""
    weights: Mapping[str, float]
    """By term, where that isn't 1."""


class FieldQuery:
    """What a query looks for in one field, or in any if `fieldname` is None.

    :param query: a Whoosh query, or a tuple of a plan's clauses.
    :param reader: expands prefixes and the like. Only a query that `needs_lexicon` uses it.
    :param idf: gives the rarity of a term that is in no `Clause`.
    :param first_number: the number of the first clause.
    """

    def __init__(
        self,
        query: Any,
        fieldname: str | None,
        reader: Any = None,
        idf: Callable[[str], float] | None = None,
        first_number: int = 0,
    ) -> None:
        self.terms: set[str] = set()
        """Every term that may be part of a match."""
        self.clauses: list[Any] = []
        self._fieldname, self._idf, self._first_number = fieldname, idf, first_number
        self._terms_of_leaf: dict[int, set[str]] = {}  # By id, since a query's hash may be slow.
        self._typed_words: dict[int, QueryWord] = {}  # By the clause's number.
        self._anywhere: defaultdict[str, dict[int, float]] = defaultdict(dict)
        """For a term that counts wherever it stands, its weight by the number of each clause."""
        self._patterns: list[_Pattern] = []
        for number, clause in enumerate(self._find_clauses(query, reader), first_number):
            self.clauses.append(clause)
            if isinstance(clause, Clause):
                self._add_forms(clause, number)
            else:
                self._add_stock(clause, number)

    def matches_in(self, value: FieldValue, exact_positions: bool) -> Iterator[WordMatch]:
        """Find the matches by tokenizing the value.

        :param exact_positions: give each match the position that the index has. Otherwise those
            are only in order, and most of the text need not be tokenized.
        """
        if not self.terms:
            return iter(())
        slops = [pattern.slop for pattern in self._patterns]
        reach = None if exact_positions or None in slops else max(filter(None, slops), default=0)
        return self.matches_among(value.occurrences(self.terms, reach))

    def matches_among(self, found: Occurrences) -> Iterator[WordMatch]:
        """In order. An occurrence gives a match for each clause that has it, phrases first."""
        present = set(found.terms)
        reasons_of_term = {
            term: tuple(
                (self._word(number, term), weight, False)
                for number, weight in self._anywhere.get(term, {}).items()
            )
            for term in present
        }
        reasons = [reasons_of_term[term] for term in found.terms]
        for pattern in reversed(self._patterns):
            if not any(map(present.isdisjoint, pattern.needs)):
                self._put_first(pattern, found, reasons)
        rows = zip(found.starts, found.ends, found.positions, found.terms, strict=True)
        for row, reasons_of_row in zip(rows, reasons, strict=True):
            for reason in reasons_of_row:
                yield WordMatch._make(row + reason)

    def _put_first(
        self, pattern: _Pattern, found: Occurrences, reasons: list[tuple[_Reason, ...]]
    ) -> None:
        """Add the pattern to the reasons of the rows that it matches."""
        # Rows share their tuples, or a page in which every word matches would have millions.
        shared: dict[tuple[str, bool, int], tuple[_Reason, ...]] = {}
        earlier = reasons.copy()  # Keeps alive the tuples whose ids are keys.
        for row, continues in pattern.rows(found):
            term = found.terms[row]
            if (key := (term, continues, id(earlier[row]))) not in shared:
                reason = self._word(pattern.number, term), pattern.weights.get(term, 1), continues
                others = (other for other in earlier[row] if other[0].number != pattern.number)
                shared[key] = reason, *others
            reasons[row] = shared[key]

    def _word(self, number: int, term: str) -> QueryWord:
        if number in self._typed_words:
            return self._typed_words[number]
        rarity = self._idf(term) if self._idf else 1.0
        return QueryWord(term, rarity, self.clauses[number - self._first_number], number)

    def _find_clauses(self, query: Any, reader: Any) -> Iterator[Any]:
        if isinstance(query, TypedQuery):
            query = query.plan.scored_clauses()
        if isinstance(query, tuple):
            yield from (c for c in query if c.is_marked and self._fieldname in (None, c.field))
        elif isinstance(query, q.AndNot):
            yield from self._find_clauses(query.a, reader)
        elif isinstance(query, q.Sequence | q.Otherwise | SpanQuery) or not operands(query):
            in_this_field = [self._expand(leaf, reader) for leaf in _leaves(query)]
            if any(in_this_field):
                yield query
        elif not isinstance(query, q.Not):
            for operand in operands(query):
                yield from self._find_clauses(operand, reader)

    def _add_forms(self, clause: Clause, number: int) -> None:
        self._typed_words[number] = QueryWord(clause.name, clause.rarity, clause, number)
        for form in clause.forms:
            choices = (choice for slot in form.slots for choice in slot)
            weights = {term: form.likeness.weight * like.weight for term, like in choices}
            self.terms.update(weights)
            if len(form.slots) > 1:
                slots = [{term for term, _ in slot} for slot in form.slots]
                rows = partial(phrase_rows, slots, form.slop)
                self._patterns.append(_Pattern(slots, rows, form.slop, number, weights))
            else:
                for term, weight in weights.items():
                    self._anywhere[term].setdefault(number, weight)

    def _add_stock(self, clause: Any, number: int) -> None:
        if (terms := self._alternatives(clause)) is not None:
            for term in terms:
                self._anywhere.setdefault(term, {number: 1.0})
        elif slots := self._slots(clause):
            rows = partial(phrase_rows, slots, clause.slop)
            self._patterns.append(_Pattern(slots, rows, clause.slop, number, {}))
        else:
            rows = partial(SpanFinder(self._alternatives, self._slots).rows, clause)
            self._patterns.append(_Pattern([], rows, None, number, {}))

    def _expand(self, leaf: Any, reader: Any) -> bool:
        """Note a leaf's terms, and say whether it is a search for words of this field."""
        if not isinstance(leaf, q.Term | q.Phrase | MultiTerm) and not leaf.has_terms():
            return False
        if self._fieldname not in (None, leaf.field()) or _is_range_of_numbers(leaf):
            return False
        if isinstance(leaf, q.Phrase):
            words = leaf.words
        elif isinstance(leaf, MultiTerm):
            words = [word for _, word in leaf.expanded_terms(reader)]
        else:
            words = [word for _, word in leaf.terms()]
        self._terms_of_leaf[id(leaf)] = terms = set(map(term_text, words))
        self.terms |= terms
        return True

    def _alternatives(self, query: Any) -> set[str] | None:
        """The terms of a query that matches one word, wherever any of them stands; else None."""
        if isinstance(query, q.Or | q.DisjunctionMax):
            choices = list(map(self._alternatives, query.subqueries))
            return None if None in choices else set().union(*filter(None, choices))
        if operands(query) or isinstance(query, q.Phrase):
            return None
        return self._terms_of_leaf.get(id(query), set())

    def _slots(self, query: Any) -> list[set[str]] | None:
        """For a query that is a row of words, the terms that may stand at each place; else None."""
        if isinstance(query, q.Phrase):
            in_this_field = id(query) in self._terms_of_leaf
            return [{term_text(word)} if in_this_field else set() for word in query.words]
        if type(query) in (q.Sequence, q.SpanNear, q.SpanNear2) and query.ordered:
            slots = list(map(self._alternatives, operands(query)))
            if None not in slots and getattr(query, "mindist", 1) == 1:
                return [slot or set() for slot in slots]
        return None


def needs_lexicon(query: Any) -> bool:
    """Whether the query has a prefix, a wildcard or the like, whose terms only a reader knows."""
    if isinstance(query, tuple):
        return False
    return isinstance(query, MultiTerm) or any(map(needs_lexicon, operands(query)))


def _is_range_of_numbers(leaf: Any) -> bool:
    return isinstance(leaf, q.TermRange) and not all(
        isinstance(end, str | bytes | None) for end in (leaf.start, leaf.end)
    )


def _leaves(query: Any) -> Iterator[Any]:
    for operand in operands(query):
        yield from _leaves(operand)
    if not operands(query):
        yield query
