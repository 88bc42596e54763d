"""A word list stands in for an index reader, so that `tid*` or `heron~` expands with no index.

Whoosh expands such a query with `expanded_terms(reader)`, and doesn't say which of the reader's
many methods each kind of query calls. These are the ones that it does call. The public way, an
index in memory for each page, takes many times as long as marking the page does.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import Any

from whoosh.automata.fsa import find_all_matches
from whoosh.automata.lev import levenshtein_automaton
from whoosh.fields import TEXT


class WordListReader:
    """Answers as the reader of an index in which every field has just these terms."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = sorted(set(terms))
        self.schema: defaultdict[str, Any] = defaultdict(TEXT)

    def __contains__(self, field_and_term: tuple[str, bytes]) -> bool:
        term = term_text(field_and_term[1])
        return self._first_from(term) == term

    def lexicon(self, fieldname: str) -> Iterator[bytes]:
        return self.expand_prefix(fieldname, "")

    def terms_from(self, fieldname: str, prefix: str | bytes) -> Iterator[tuple[str, bytes]]:
        terms = islice(self._terms, bisect_left(self._terms, term_text(prefix)), None)
        return ((fieldname, term.encode(errors="replace")) for term in terms)

    def expand_prefix(self, fieldname: str, prefix: str | bytes) -> Iterator[bytes]:
        encoded = term_text(prefix).encode(errors="replace")
        terms = (term for _, term in self.terms_from(fieldname, encoded))
        return takewhile(lambda term: term.startswith(encoded), terms)

    def terms_within(self, fieldname: str, text: str, maxdist: int, prefix: int = 0) -> Any:
        # As a segment does it. IndexReader's own way counts a swap as one edit, not two.
        automaton = levenshtein_automaton(text, maxdist, prefix).to_dfa()
        return find_all_matches(automaton, self._first_from)

    def _first_from(self, text: str) -> str | None:
        at = bisect_left(self._terms, text)
        return self._terms[at] if at < len(self._terms) else None


def term_text(term: object) -> str:
    """Return a term as a `str`. A number's or a date's becomes one that is no word of any page."""
    if isinstance(term, bytes):
        return term.decode(errors="surrogateescape")
    return term if isinstance(term, str) else "\ud800"
