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

from ..analysis.spelling import respelled
from ..folding import KATAKANA_AS_HIRAGANA, fold
from ..internals.segments import remembered
from ..lazy import lazy
from ..match.postings import doc_frequency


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


class Lexicon:
    """Its methods take keys and give terms, among them those of deleted documents."""

    def __init__(self, reader: Any, fieldname: str) -> None:
        self._fieldname = fieldname
        self._segments = [
            (leaf, remembered(leaf, _SegmentLexicon, fieldname))
            for leaf, _ in reader.leaf_readers()
            if leaf.doc_count()
        ]

    def spelled(self, key: str) -> list[str]:
        """The terms that have this key."""
        return sorted({term for _, part in self._segments for term in part.terms.get(key, ())})

    def starting_with(self, start: str) -> list[str]:
        return self._terms(lambda part: part.starting_with(start))

    def containing(self, text: str) -> list[str]:
        return self._terms(lambda part: part.containing(text))

    def near(self, key: str, limit: int) -> list[str]:
        """The terms that are at most `limit` edits away."""
        return self._terms(lambda part: part.near(key, limit))

    def doc_frequency(self, term: str) -> int:
        """About how many documents have the term, and exactly 0 if none does."""
        total = 0
        for leaf, part in self._segments:
            if term not in part.terms.get(key_of(term), ()):
                continue
            count = doc_frequency(leaf, self._fieldname, term)
            may_be_gone = count <= leaf.doc_count_all() - leaf.doc_count()
            if not may_be_gone or leaf.postings(self._fieldname, term).is_active():
                total += count
        return total

    def _terms(self, keys_in: "Callable[[_SegmentLexicon], Iterable[str]]") -> list[str]:
        parts = (part for _, part in self._segments)
        return sorted({term for part in parts for key in keys_in(part) for term in part.terms[key]})


class _SegmentLexicon:
    """Its methods give keys."""

    def __init__(self, leaf: Any, fieldname: str) -> None:
        self.terms: dict[str, tuple[str, ...]] = {}
        """By key."""
        for encoded in leaf.lexicon(fieldname):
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
