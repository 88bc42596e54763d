"""Which tokens a query matches. Every highlighter decides that here."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from whoosh import query as queries
from whoosh.query import spans
from whoosh.query.terms import MultiTerm
from whoosh.reading import IndexReader


class Occurrence(NamedTuple):
    start: int
    end: int
    term: str
    position: int


class _Phrase(NamedTuple):
    slots: list[set[str]]
    """The terms that may stand at each place."""
    slop: int


class Wanted:
    """What a query looks for in one field. `reader` expands prefixes, ranges and the like."""

    def __init__(self, query: Any, fieldname: str, reader: Any) -> None:
        self._fieldname = fieldname
        self._reader = reader
        self._anywhere: set[str] = set()
        self._phrases: list[_Phrase] = []
        for clause in positive_clauses(query):
            if isinstance(clause, queries.Phrase):
                if clause.field() == fieldname:
                    self._phrases.append(
                        _Phrase([{self._text(w)} for w in clause.words], clause.slop)
                    )
            elif isinstance(clause, queries.Sequence):
                self._phrases.append(
                    _Phrase(list(map(self._terms, clause.children())), clause.slop)
                )
            else:
                self._anywhere |= self._terms(clause)
        self.terms = self._anywhere.union(*(slot for p in self._phrases for slot in p.slots))

    def among(self, occurrences: Iterable[Occurrence]) -> set[Occurrence]:
        """Of the occurrences of `terms`, those that the query matches."""
        by_term = defaultdict(list)
        for occurrence in occurrences:
            by_term[occurrence.term].append(occurrence)

        def of(terms: set[str]) -> list[Occurrence]:
            return [found for term in by_term.keys() & terms for found in by_term[term]]

        matched = set(of(self._anywhere))
        for slots, slop in self._phrases:
            matched.update(*_in_phrase(list(map(of, slots)), slop))
        return matched

    def _terms(self, clause: Any) -> set[str]:
        if clause.field() != self._fieldname:
            return set()
        if isinstance(clause, MultiTerm):
            return {self._text(term) for _, term in clause.expanded_terms(self._reader)}
        return {self._text(term) for _, term in clause.terms()}

    def _text(self, term: Any) -> Any:
        field = self._reader.schema[self._fieldname]
        return field.from_bytes(term) if isinstance(term, bytes) else term


def positive_clauses(query: Any) -> Iterator[Any]:
    """The terms and phrases that a document is found for having, not for lacking."""
    if isinstance(query, queries.Not):
        return
    if isinstance(query, queries.AndNot | spans.SpanNot):
        children = [query.a]
    elif isinstance(query, spans.SpanQuery) and hasattr(query, "q"):  # Most have no children().
        children = [query.q]
    else:
        children = list(query.children())
    is_phrase = type(query) is queries.Sequence and query.ordered
    if not children or (
        is_phrase and all(isinstance(c, queries.Term | MultiTerm) for c in children)
    ):
        yield query
    else:
        for child in children:
            yield from positive_clauses(child)


def _in_phrase(slots: list[list[Occurrence]], slop: int) -> list[list[Occurrence]]:
    """Keep what lies on a whole phrase: each word 1 to `slop` positions after the last."""
    for n in range(1, len(slots)):
        slots[n] = _near(slots[n], slots[n - 1], -slop, -1)
    for n in reversed(range(len(slots) - 1)):
        slots[n] = _near(slots[n], slots[n + 1], 1, slop)
    return slots


def _near(
    these: list[Occurrence], those: list[Occurrence], low: int, high: int
) -> list[Occurrence]:
    positions = sorted(that.position for that in those)
    return [
        this
        for this in these
        if (n := bisect_left(positions, this.position + low)) < len(positions)
        and positions[n] <= this.position + high
    ]


class Vocabulary:
    """As much of an index reader as it takes to expand a query against one page's words."""

    def __init__(self, schema: Any, terms: Iterable[str]) -> None:
        self.schema = schema
        self._terms = sorted({term.encode(errors="replace") for term in terms})

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        return ((fieldname, term) for term in self._terms[bisect_left(self._terms, prefix) :])

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        at = bisect_left(self._terms, term[1])
        return self._terms[at : at + 1] == [term[1]]

    _text_to_bytes = IndexReader._text_to_bytes
    expand_prefix = IndexReader.expand_prefix
    lexicon = IndexReader.lexicon
    terms_within = IndexReader.terms_within
