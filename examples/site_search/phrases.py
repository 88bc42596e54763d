"""Counting a word or a phrase in every document."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from .reader import Postings, SiteReader
from .vocabulary import Form, Forms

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
    if len(phrase.words) == 1:
        counts: Counts = {}
        for form in phrase.words[0]:
            share = form.weight
            for document, weight in _postings(reader, field, form).items():
                counts[document] = counts.get(document, 0) + weight * share
        return counts
    having = None
    # The longest word is the likeliest to be rare, and to spare us the others.
    for forms in sorted(phrase.words, key=lambda forms: -len(forms[0].word)):
        found = (_postings(reader, field, form).keys() for form in forms)
        having = set().union(*(keys if having is None else keys & having for keys in found))
        if not having:
            return {}
    ends = _positions(reader, field, phrase.words[0], having)
    for forms in phrase.words[1:]:
        ends = {
            document: followed
            for document, positions in _positions(reader, field, forms, ends.keys()).items()
            if (followed := _following(ends[document], positions, phrase.slop))
        }
    return {document: sum(weights.values()) for document, weights in ends.items()}


def _postings(reader: SiteReader, field: str, form: Form) -> Postings:
    postings = reader.postings(field, form.word)
    if not form.stemmer or len(reader.stemmers) == 1:
        return postings
    return {
        document: weight
        for document, weight in postings.items()
        if reader.stemmer_of[reader.page_of[document]] == form.stemmer
    }


def _positions(
    reader: SiteReader, field: str, forms: Forms, documents: Set[int]
) -> dict[int, _Weights]:
    found: dict[int, _Weights] = defaultdict(dict)
    for form in forms:
        postings = _postings(reader, field, form)
        for document, positions in reader.positions(field, form.word, postings.keys() & documents):
            weight, weights = form.weight * postings[document] / len(positions), found[document]
            for position in positions:
                weights[position] = weight
    return found


def _following(ends: _Weights, word: _Weights, slop: int) -> _Weights:
    """The places of `word` at most `slop` after one of `ends`, each with the lesser weight."""
    if slop == 1:
        return {at + 1: min(ends[at], word[at + 1]) for at in ends if at + 1 in word}
    followed, last = {}, None
    for position in sorted(ends.keys() | word.keys()):
        if position in word and last is not None and position - last <= slop:
            followed[position] = min(ends[last], word[position])
        if position in ends:
            last = position
    return followed
