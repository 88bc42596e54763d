"""The terms of one field, arranged to answer "which begin so?", "which hold this?" and the like.

Whoosh can only walk its terms in order, from disk. So each segment's are read once, and kept for
as long as the process uses that segment, whichever searcher asks. Terms are looked up by their
key, which ignores the differences that people don't type.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

from whoosh.support.levenshtein import damerau_levenshtein

from whoosh_htmlstrip.core.analysis.spelling import respelled
from whoosh_htmlstrip.core.folding import KATAKANA_AS_HIRAGANA, fold
from whoosh_htmlstrip.core.internals.segments import remembered
from whoosh_htmlstrip.core.lazy import lazy

from .budget import NEAR_SEARCH, SCAN, TERM
from .corpus import Corpus

_Test = Callable[[str], object]


def key_of(word: str) -> str:
    """Fold a word as far as it goes.

    >>> key_of("Café"), key_of("ёлка"), key_of("Don’t"), key_of("ネコ")
    ('cafe', 'елка', "don't", 'ねこ')
    """
    return word.lower() if word.isascii() else _key_beyond_ascii(word)


@lru_cache(maxsize=4096)
def _key_beyond_ascii(word: str) -> str:
    folded = fold(word)[0].text.lower().replace("’", "'")
    return respelled(folded).translate(KATAKANA_AS_HIRAGANA)


def edit_distance(one: str, other: str, limit: int) -> int:
    """How many letters to add, drop, change or swap. Beyond the limit it is not exact."""
    if abs(len(one) - len(other)) > limit or len(set(one) - set(other)) > limit:
        return limit + 1
    return int(damerau_levenshtein(one, other, limit))


class TermList:
    """Its methods take keys, and give the terms that admitted documents have, the shortest first.

    To tell that may take a term's postings. So it is done last, after any test that is passed as
    `that`, and only for as many terms as are read.
    """

    def __init__(self, corpus: Corpus, fieldname: str) -> None:
        self._corpus, self._fieldname = corpus, fieldname

    @lazy
    def _parts(self) -> "list[_SegmentTerms]":
        leaves = self._corpus.postings.leaves
        return [remembered(leaf, _SegmentTerms, self._fieldname) for leaf, _ in leaves]

    def spelled(self, key: str) -> list[str]:
        """The terms that have this key."""
        terms = {term for part in self._parts for term in part.terms.get(key, ())}
        return list(self._admitted(sorted(terms))) if terms else []

    def starting_with(self, start: str, that: _Test = bool) -> Iterator[str]:
        self._corpus.budget.spend(TERM)
        return self._terms(lambda part: part.starting_with(start), that)

    def containing(self, text: str, that: _Test = bool) -> Iterator[str]:
        self._corpus.budget.spend(SCAN * max(1, 16 / max(len(text), 1) ** 2))
        return self._terms(lambda part: part.containing(text), that)

    def near(self, key: str, limit: int) -> Iterator[str]:
        """The terms that are at most `limit` edits away."""
        self._corpus.budget.spend(NEAR_SEARCH * limit**2)
        return self._terms(lambda part: part.near(key, limit), bool)

    def count(self, term: str) -> int:
        """How many documents have the term."""
        key = key_of(term)
        is_listed = any(term in part.terms.get(key, ()) for part in self._parts)
        return self._corpus.count(self._fieldname, term) if is_listed else 0

    def _terms(
        self, keys_in: "Callable[[_SegmentTerms], Iterable[str]]", that: _Test
    ) -> Iterator[str]:
        terms = {term for part in self._parts for key in keys_in(part) for term in part.terms[key]}
        return self._admitted(sorted(sorted(filter(that, terms)), key=len))

    def _admitted(self, terms: list[str]) -> Iterator[str]:
        return iter(terms) if self._corpus.is_whole_index else filter(self.count, terms)


class _SegmentTerms:
    """Its methods give keys."""

    def __init__(self, leaf: Any, fieldname: str) -> None:
        self.terms: dict[str, tuple[str, ...]] = {}
        """By key."""
        has_field = fieldname in leaf.indexed_field_names()  # Or a BufferedWriter's leaf raises.
        for encoded in leaf.lexicon(fieldname) if has_field else ():
            key = key_of(term := encoded.decode(errors="replace"))
            if "\n" not in key:
                key = term if key == term else key  # One string serves as both.
                self.terms[key] = (*self.terms.get(key, ()), term)
        self._keys = sorted(self.terms)

    @lazy
    def _lines(self) -> str:
        """A line for each key, since `str.find` is far quicker than a loop over them."""
        return "\n".join(["", *self._keys, ""])

    def starting_with(self, start: str) -> Iterator[str]:
        later = range(bisect_left(self._keys, start), len(self._keys))
        return takewhile(lambda key: key.startswith(start), map(self._keys.__getitem__, later))

    def containing(self, text: str) -> Iterator[str]:
        lines, end = self._lines, 0
        while (place := lines.find(text, end + 1)) >= 0:
            end = lines.index("\n", place)
            yield lines[lines.rindex("\n", 0, place) + 1 : end]

    def near(self, key: str, limit: int) -> Iterator[str]:
        """Cut the key into one more piece than the limit, and a near key has one of them whole.

        A letter is left out between the pieces, so that a swap spoils only one.
        """
        size = (len(key) + 1) / (limit + 1)
        first, *later = (key[round(n * size) : round((n + 1) * size) - 1] for n in range(limit + 1))
        candidates = set(self.starting_with(first))
        for piece in later:
            candidates.update(self.containing(piece) if piece else self._keys)
        return (other for other in candidates if edit_distance(key, other, limit) <= limit)
