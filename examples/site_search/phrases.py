"""Counting a word or a phrase in every document."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from whoosh.formats import Positions

from .reader import Postings, SiteReader
from .vocabulary import Form, Forms

_decode_positions = Positions().decode_positions

Counts = dict[int, float]
"""How often a phrase is in each document, by weight."""
_Weights = dict[int, float]
"""What a word weighs at each of its positions."""


@dataclass(frozen=True)
class Phrase:
    """One word or more, each in any of its forms."""

    words: tuple[Forms, ...]
    slop: int = 1

    @classmethod
    def exactly(cls, *words: str) -> "Phrase":
        return cls(tuple((Form(word),) for word in words))


def count(reader: SiteReader, field: str, phrase: Phrase) -> Counts:
    if field == "terms" and len(phrase.words) > 1:  # There a name is one word.
        phrase = Phrase.exactly(".".join(forms[0].word for forms in phrase.words))
    words = [[(_postings(reader, field, f), f.weight) for f in forms] for forms in phrase.words]
    if len(words) == 1:
        counts: Counts = {}
        for postings, share in words[0]:
            for document, (weight, _) in postings.items():
                counts[document] = counts.get(document, 0) + weight * share
        return counts
    having = set.intersection(*(set().union(*(found for found, _ in word)) for word in words))
    ends = _positions(words[0], having)
    for word in words[1:]:
        ends = {
            document: followed
            for document, positions in _positions(word, ends.keys()).items()
            if (followed := _following(ends[document], positions, phrase.slop))
        }
    return {document: sum(weights.values()) for document, weights in ends.items()}


def _postings(reader: SiteReader, field: str, form: Form) -> Postings:
    postings = reader.postings(field, form.word)
    if not form.stemmer or len(reader.stemmers) == 1:
        return postings
    return {
        document: posting
        for document, posting in postings.items()
        if reader.stemmer_of[reader.page_of[document]] == form.stemmer
    }


def _positions(word: list[tuple[Postings, float]], documents: Set[int]) -> dict[int, _Weights]:
    found: dict[int, _Weights] = defaultdict(dict)
    for postings, share in word:
        for document in postings.keys() & documents:
            weight, encoded = postings[document]
            positions = _decode_positions(encoded)
            found[document] |= dict.fromkeys(positions, share * weight / len(positions))
    return found


def _following(ends: _Weights, word: _Weights, slop: int) -> _Weights:
    """The places of `word` at most `slop` after one of `ends`, each with the lesser weight."""
    followed, last = {}, None
    for position in sorted(ends.keys() | word.keys()):
        if position in word and last is not None and position - last <= slop:
            followed[position] = min(ends[last], word[position])
        if position in ends:
            last = position
    return followed
