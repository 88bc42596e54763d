"""Arranges a segment's terms of one field for searches by prefix, substring and edit distance.

Whoosh can only walk its terms in order, from disk. So each segment's terms are read once, and kept
for as long as the process uses that segment, whichever searcher asks. Terms are looked up by their
key, which ignores the differences that people don't type.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from whoosh.support.levenshtein import damerau_levenshtein

from whoosh_htmlstrip.core.analysis.spelling import respelled
from whoosh_htmlstrip.core.folding import KATAKANA_AS_HIRAGANA, fold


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
    """Count the letters to add, drop, change or swap. Beyond the limit the count is not exact."""
    if abs(len(one) - len(other)) > limit or len(set(one) - set(other)) > limit:
        return limit + 1
    return int(damerau_levenshtein(one, other, limit))


class TermList:
    """A term list's methods yield keys, and `terms` has the terms of each key."""

    def __init__(self, leaf: Any, fieldname: str) -> None:
        self.terms: dict[str, tuple[str, ...]] = {}
        if fieldname in leaf.indexed_field_names():  # Otherwise a BufferedWriter's leaf raises.
            for encoded in leaf.lexicon(fieldname):
                term = encoded.decode(errors="replace")
                if "\n" not in (key := key_of(term)):
                    key = term if key == term else key  # One string serves as both.
                    self.terms[key] = (*self.terms.get(key, ()), term)
        self._keys = sorted(self.terms)
        self._lines = "\n".join(["", *self._keys, ""])  # `str.find` is far quicker than a loop.

    def starting_with(self, prefix: str) -> list[str]:
        first, end = (bisect_left(self._keys, key) for key in (prefix, f"{prefix}\U0010ffff"))
        return self._keys[first:end]

    def containing(self, text: str) -> Iterator[str]:
        lines, end = self._lines, 0
        while (offset := lines.find(text, end + 1)) >= 0:
            end = lines.index("\n", offset)
            yield lines[lines.rindex("\n", 0, offset) + 1 : end]

    def near(self, key: str, limit: int) -> Iterator[str]:
        """Yield the keys that are at most `limit` edits away.

        If the key is cut into one more piece than the limit, a near key has one of them whole. A
        letter is left out between the pieces, so that a swap spoils only one.
        """
        size = (len(key) + 1) / (limit + 1)
        first, *later = (key[round(n * size) : round((n + 1) * size) - 1] for n in range(limit + 1))
        candidates = set(self.starting_with(first))
        for piece in later:
            candidates.update(self.containing(piece) if piece else self._keys)
        return (other for other in candidates if edit_distance(key, other, limit) <= limit)
