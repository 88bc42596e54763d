"""Finds the words of a field that are a few edits from a typed word, for typos and for `word~`."""

from typing import NamedTuple

from .languages import language_of
from .searched_field import SearchedField, Terms
from .stored_text import spellings_of
from .term_list import edit_distance, key_of

SHORTEST_STEM = 3
_SHORTEST_STEM_WITH_A_TYPO = 5
_LONGEST_ENDING = 7
"""A stemmer may have taken so many letters off a term, as in "ization"."""
_MOST_STEMS_READ = 10


class Correction(NamedTuple):
    """Corrections sort with the best first: the nearest, and of those the commonest."""

    distance: int
    has_other_letters: bool
    """This is False if the letters are only out of order, which is the surest sign of a typo."""
    negated_doc_frequency: int
    spelling: str
    term: str


def near_words(field: SearchedField, word: str, limit: int) -> list[Correction]:
    """Return a correction for each term that has a word at most `limit` edits away."""
    key = key_of(word)
    if field.is_stemmed:
        stem = key_of("".join(token.term for token in field.tokens(word)) or key)
        stems = {*field.near(stem, limit), *stems_within(field, key, limit)}
        spellings = {
            # Where the text isn't stored, the typed ending is our best guess.
            term: spellings_of(field, term) or [term + key[len(stem) :]]
            for term in field.commonest(sorted(stems), _MOST_STEMS_READ, key=len)
        }
    else:
        spellings = {term: [term] for term in field.near(key, limit)}
    found = []
    for term, words in spellings.items():
        distance, spelling = min((edit_distance(key, key_of(w), limit), w) for w in words)
        if distance <= limit:
            differs = sorted(key) != sorted(key_of(spelling))
            found.append(Correction(distance, differs, -field.count(term), spelling, term))
    return found


def best_correction(field: SearchedField, word: str, limit: int) -> Correction | None:
    """Return the best correction of a word, spelled as the documents write it."""
    best = min(_nearest_other_words(field, word, limit), default=None)
    if best is None:
        return None
    written = [w for w in spellings_of(field, best.term) if key_of(w) == key_of(best.spelling)]
    # A capital may only be that of a sentence.
    return best._replace(spelling=max(written, key=str.islower, default=best.spelling))


def _nearest_other_words(field: SearchedField, word: str, limit: int) -> list[Correction]:
    for distance in range(1, limit + 1):
        if found := [near for near in near_words(field, word, distance) if near.distance]:
            return found
    # A second edit is allowed if it is only in the ending: "pasword" and "passwords".
    stem = language_of(field.languages[0]).stem
    typed = stem(word.lower())
    if limit != 1 or len(typed) < _SHORTEST_STEM_WITH_A_TYPO:
        return []
    found = near_words(field, word, 2)
    return [near for near in found if edit_distance(typed, stem(near.spelling.lower()), 1) <= 1]


def has_transposition(field: SearchedField, word: str) -> bool:
    """Tell whether swapping two neighbouring letters gives a word of the field."""
    swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1))
    return any(map(field.terms_for, swaps))


def stems_within(field: SearchedField, key: str, limit: int) -> Terms:
    """Yield the terms that are, give or take `limit` edits, the key without its last letters."""
    shortest = max(len(key) - _LONGEST_ENDING, SHORTEST_STEM + 2 * limit)
    for length in range(shortest, len(key) + 1):
        yield from field.near(key[:length], limit) if limit else field.with_key(key[:length])
    if not limit and key.endswith("y"):  # English stems end in "i" instead.
        yield from field.with_key(key[:-1] + "i")
