"""How often a word or a phrase is in each document, read through Whoosh's matchers.

Whoosh scores one term in one document at a time. To count a word's forms as one word, or a page's
sections as one page, their frequencies must be added up first. So each term is read whole, once.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from ..internals.segments import remembered
from .phrases import PositionSet, position_set, reached

Frequencies = dict[int, float]
"""By document number. An occurrence counts by its boost, so these need not be whole."""

Slot = Mapping[str, float]
"""The terms that may stand at one place of a phrase, each with what it counts for."""
_SlotKey = tuple[tuple[str, float], ...]

_MOST_COUNTS = 100_000
_WORTH_SKIPPING = 100
"""Whoosh skips only whole blocks of about so many postings. Within one, it reads them all."""


class _TermPostings(NamedTuple):
    frequencies: Frequencies
    encoded_positions: dict[int, bytes]


class _Occurrences(NamedTuple):
    """Those of one slot's terms in one document."""

    positions: PositionSet
    weight: float
    """What one occurrence of the best of the terms counts for."""


class Postings:
    """The postings of a reader. They are kept once read, so make one for each search."""

    def __init__(self, reader: Any) -> None:
        self._schema = reader.schema
        self._leaves = [leaf for leaf in reader.leaf_readers() if leaf[0].doc_count()]
        self._terms: dict[tuple[str, str], _TermPostings] = {}
        self._phrases: dict[tuple[object, ...], Frequencies] = {}

    def of_term(self, fieldname: str, term: str) -> Frequencies:
        return self._read(fieldname, term).frequencies

    def of_phrase(self, fieldname: str, slots: Sequence[Slot], slop: int = 1) -> Frequencies:
        """How often the slots' terms stand in a row. One word is a phrase too."""
        key = fieldname, slop, *map(_key, slots)
        if key not in self._phrases:
            if len(slots) == 1:
                terms = slots[0].items()
                found = weighted_sum((self.of_term(fieldname, t), weight) for t, weight in terms)
            else:
                found = self._in_a_row(fieldname, slots, slop)
            self._phrases[key] = found
        return self._phrases[key]

    def first_documents(self, fieldname: str, term: str) -> Iterator[int]:
        """The documents that have the term, for a caller that wants only a few."""
        for matcher, first_document in self._matchers(fieldname, term):
            yield from (first_document + document for document in matcher.all_ids())

    def _in_a_row(self, fieldname: str, slots: Sequence[Slot], slop: int) -> Frequencies:
        """A phrase counts for as much as the least of its words does."""
        sizes = [sum(self._size(fieldname, term) for term in slot) for slot in slots]
        among: set[int] | None = None
        read: dict[str, _TermPostings] = {}
        for _, slot in sorted(zip(sizes, slots, strict=True), key=itemgetter(0)):
            read |= {term: self._read(fieldname, term, among) for term in slot.keys() - read.keys()}
            having = set().union(*(read[term].frequencies for term in slot))
            if not (among := having if among is None else among & having):
                return {}

        # A slot that is there again, as in "the the the", is decoded only once.
        decode, keys = self._schema[fieldname].format.decoder("positions"), list(map(_key, slots))
        distinct = set(keys)
        found: Frequencies = {}
        for document in among or ():
            here = {key: _occurrences(key, document, read, decode) for key in distinct}
            if ends := reached([here[key].positions for key in keys], slop)[-1]:
                found[document] = ends.bit_count() * min(each.weight for each in here.values())
        return found

    def _read(self, fieldname: str, term: str, among: set[int] | None = None) -> _TermPostings:
        """The term's postings: all of them, or at least those in these documents."""
        if (fieldname, term) in self._terms:
            return self._terms[fieldname, term]
        found = _TermPostings({}, {})
        if among is not None and len(among) * _WORTH_SKIPPING < self._size(fieldname, term):
            for matcher, first_document in self._matchers(fieldname, term):
                _read_some(matcher, first_document, sorted(among), found)
            return found
        for matcher, first_document in self._matchers(fieldname, term):
            _read_all(matcher, first_document, found)
        return self._terms.setdefault((fieldname, term), found)

    def _size(self, fieldname: str, term: str) -> int:
        return sum(doc_frequency(leaf, fieldname, term) for leaf, _ in self._leaves)

    def _matchers(self, fieldname: str, term: str) -> Iterator[tuple[Any, int]]:
        for leaf, first_document in self._leaves:
            if doc_frequency(leaf, fieldname, term):
                yield leaf.postings(fieldname, term), first_document


def _key(slot: Slot) -> _SlotKey:
    return tuple(slot.items())


def _occurrences(
    slot: _SlotKey,
    document: int,
    read: Mapping[str, _TermPostings],
    decode: Callable[[bytes], list[int]],
) -> _Occurrences:
    every, best = 0, 0.0
    for term, weight in slot:
        frequencies, encoded = read[term]
        if document in frequencies:
            positions = decode(encoded[document])
            every |= position_set(positions)
            best = max(best, weight * frequencies[document] / len(positions))
    return _Occurrences(every, best)


def doc_frequency(leaf: Any, fieldname: str, term: str) -> int:
    """How many of a segment's documents have the term, deleted ones too.

    A search asks this for hundreds of terms, and the next search for many of the same.
    """
    known = remembered(leaf, _no_counts)
    if (count := known.get((fieldname, term))) is None:
        if len(known) >= _MOST_COUNTS:
            known.clear()
        count = known[fieldname, term] = leaf.doc_frequency(fieldname, term)
    return count


def _no_counts(leaf: Any) -> dict[tuple[str, str], int]:
    return {}


def _read_all(matcher: Any, first_document: int, found: _TermPostings) -> None:
    frequencies, encoded = found
    has_positions = matcher.supports("positions")
    while matcher.is_active():
        document = first_document + matcher.id()
        frequencies[document] = matcher.weight()
        if has_positions:
            encoded[document] = matcher.value()
        matcher.next()


def _read_some(matcher: Any, first_document: int, wanted: list[int], found: _TermPostings) -> None:
    for document in wanted:
        if matcher.is_active() and first_document + matcher.id() < document:
            matcher.skip_to(document - first_document)
        if matcher.is_active() and first_document + matcher.id() == document:
            found.frequencies[document] = matcher.weight()
            found.encoded_positions[document] = matcher.value()


def weighted_sum(parts: Iterable[tuple[Frequencies, float]]) -> Frequencies:
    total: Frequencies = {}
    for frequencies, weight in sorted(parts, key=lambda part: -len(part[0])):
        if not total and weight == 1:  # Mostly the typed word itself, and a copy is far quicker.
            total = dict(frequencies)
            continue
        for document, frequency in frequencies.items():
            total[document] = total.get(document, 0) + frequency * weight
    return total
