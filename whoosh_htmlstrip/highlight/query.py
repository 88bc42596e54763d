"""Which occurrences a query matches. Every highlighter decides that here.

A word counts wherever it stands, even if the rest of its `And` is in another field or nowhere.
Phrases and span queries count only where Whoosh finds them.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice, repeat, takewhile
from typing import Any, NamedTuple

from whoosh import query as q
from whoosh.automata.fsa import find_all_matches
from whoosh.automata.lev import levenshtein_automaton
from whoosh.fields import TEXT
from whoosh.query import spans as span_queries
from whoosh.query.terms import MultiTerm

from .document import Document, Occurrences
from .phrases import phrase_rows
from .spans import SpanFinder, operands

NO_CLAUSE = -1


class Match(NamedTuple):
    start: int
    end: int
    position: int
    term: str
    clause: int
    """Which of the query's words, phrases and span queries matched, counting from 0."""
    continues: bool
    """Whether this is a later word of a phrase."""


class Wanted:
    """What a query looks for in one field, or in any. `reader` expands prefixes and the like."""

    def __init__(self, query: Any, fieldname: str | None, reader: Any) -> None:
        self._fieldname, self._reader = fieldname, reader
        self.terms: set[str] = set()
        self._expanded: dict[int, set[str]] = {}
        self._query = query  # Its parts are known by their ids.
        self._anywhere: dict[str, int] = {}
        self._placed: list[tuple[int, Callable[[Occurrences], Iterator[tuple[int, bool]]]]] = []
        for number, clause in enumerate(self._clauses(query)):
            if (terms := self._alternatives(clause)) is not None:
                for term in terms:
                    self._anywhere.setdefault(term, number)
            elif slots := self._slots(clause):
                self._placed.append((number, partial(phrase_rows, slots, clause.slop)))
            else:
                self._placed.append(
                    (number, partial(SpanFinder(self._alternatives, self._slots).rows, clause))
                )
        del self._reader

    def among(self, found: Occurrences) -> Iterator[Match]:
        clauses = array("i", map(self._anywhere.get, found.terms, repeat(NO_CLAUSE)))
        continues = bytearray(len(clauses))
        for number, rows in reversed(self._placed):
            for row, is_later in rows(found):
                clauses[row], continues[row] = number, is_later
        columns = zip(
            found.starts,
            found.ends,
            found.positions,
            found.terms,
            clauses,
            map(bool, continues),
            strict=True,
        )
        return (Match._make(row) for row in columns if row[4] != NO_CLAUSE)

    def _clauses(self, query: Any) -> Iterator[Any]:
        """The parts of the query, in this field, that a document is found for having."""
        if isinstance(query, q.AndNot):
            yield from self._clauses(query.a)
        elif isinstance(query, q.Sequence | q.Otherwise | span_queries.SpanQuery) or not operands(
            query
        ):
            if sum(map(self._expand, _leaves(query))):
                yield query
        elif not isinstance(query, q.Not):
            for operand in operands(query):
                yield from self._clauses(operand)

    def _expand(self, leaf: Any) -> bool:
        """Note a leaf's terms, and say whether it is a search of this field."""
        if not isinstance(leaf, q.Term | q.Phrase | MultiTerm) and not leaf.has_terms():
            return False
        if self._fieldname not in (None, leaf.field()):
            return False
        if isinstance(leaf, q.Phrase):
            words = leaf.words
        elif isinstance(leaf, q.TermRange) and not all(
            isinstance(end, str | bytes | None) for end in (leaf.start, leaf.end)
        ):
            return False
        else:
            pairs = (
                leaf.expanded_terms(self._reader) if isinstance(leaf, MultiTerm) else leaf.terms()
            )
            words = [word for _, word in pairs]
        self._expanded[id(leaf)] = terms = set(map(_text, words))
        self.terms |= terms
        return True

    def _alternatives(self, query: Any) -> set[str] | None:
        """The terms of a query that matches one word, wherever any of them stands."""
        if isinstance(query, q.Or | q.DisjunctionMax):
            choices = list(map(self._alternatives, query.subqueries))
            return None if None in choices else set().union(*filter(None, choices))
        if operands(query) or isinstance(query, q.Phrase):
            return None
        return self._expanded.get(id(query), set())

    def _slots(self, query: Any) -> list[set[str]] | None:
        """For a query that is a row of words, the terms that may stand at each place."""
        if isinstance(query, q.Phrase):
            is_wanted = id(query) in self._expanded
            return [{_text(word)} if is_wanted else set() for word in query.words]
        if type(query) in (q.Sequence, q.SpanNear, q.SpanNear2) and query.ordered:
            slots = list(map(self._alternatives, operands(query)))
            if None not in slots and getattr(query, "mindist", 1) == 1:
                return [slot or set() for slot in slots]
        return None


def _leaves(query: Any) -> Iterator[Any]:
    for operand in operands(query):
        yield from _leaves(operand)
    if not operands(query):
        yield query


def _text(term: object) -> str:
    """The term of a number or a date is no word of any page, and need not be UTF-8."""
    if isinstance(term, bytes):
        return term.decode(errors="surrogateescape")
    return term if isinstance(term, str) else "\ud800"


class Vocabulary:
    """As much of an index reader as it takes to expand a query against one page's words."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def schema(self) -> defaultdict[str, Any]:
        return defaultdict(TEXT)

    @cached_property
    def _terms(self) -> list[str]:
        return sorted(set(self._document.every_occurrence.terms))

    def _first_from(self, text: str) -> str | None:
        at = bisect_left(self._terms, text)
        return self._terms[at] if at < len(self._terms) else None

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        terms = islice(self._terms, bisect_left(self._terms, _text(prefix)), None)
        return ((fieldname, term.encode(errors="replace")) for term in terms)

    def terms_within(self, fieldname: str, text: str, maxdist: int, prefix: int = 0) -> Any:
        # As a segment does it. IndexReader's own way counts a swap as one edit, not two.
        return find_all_matches(
            levenshtein_automaton(text, maxdist, prefix).to_dfa(), self._first_from
        )

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return self._first_from(_text(term[1])) == _text(term[1])

    def expand_prefix(self, fieldname: str, prefix: str | bytes) -> Iterator[bytes]:
        encoded = _text(prefix).encode(errors="replace")
        terms = (term for _, term in self.terms_from(fieldname, encoded))
        return takewhile(lambda term: term.startswith(encoded), terms)

    def lexicon(self, fieldname: str) -> Iterator[bytes]:
        return self.expand_prefix(fieldname, "")
