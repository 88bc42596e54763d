"""The documents that one search may see, and which of them have a word or a phrase.

Every step of a search asks its questions here, and every answer is that of an index with just the
admitted documents. So a hidden or deleted document can't show in a correction, a completion or a
count, whatever is built on top.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

from whoosh_htmlstrip.core.internals.segments import remembered
from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.phrases import PositionSet, position_set, reached

from .budget import INTERSECTING, MATCHING, POSITION, POSITIONS, SKIP, TERM, Budget
from .plan import AllOf, AnyOf, Clause, Condition, Form, Not, Slot
from .postings import Postings, TermPostings

Frequencies = dict[int, float]
"""By document number."""
_Occurrences = tuple[PositionSet, float]
"""Where a slot's terms stand in one document, and what the best of them counts for."""

_DOCUMENTS_COMPARED = 8
_WORTH_SKIPPING = 300
"""Whoosh skips only whole blocks of postings, so it pays only for one in so many documents."""


class Corpus:
    """It keeps what it has worked out, so make one for each search.

    :param admitted: by document number, 1 for each that may be seen. None admits all.
    """

    def __init__(
        self,
        searcher: Any,
        admitted: bytes | bytearray | None = None,
        postings: Postings | None = None,
    ) -> None:
        self.searcher, self.admitted = searcher, admitted
        self.postings = postings or Postings(searcher.reader())
        self.is_whole_index = admitted is None and not searcher.reader().has_deletions()
        self._paid_for: set[tuple[str, str]] = set()
        self._counts: dict[tuple[str, str], int] = {}
        self._rows: dict[tuple[str, tuple[Slot, ...], int], Frequencies] = {}
        self._decoded: dict[tuple[str, str], dict[int, _Occurrences]] = {}

    @lazy
    def document_count(self) -> int:
        return int(self.admitted.count(1) if self.admitted else self.searcher.doc_count())

    @lazy
    def budget(self) -> Budget:
        """What the reading is charged to. The parser puts a new one here for each text."""
        return Budget(self.document_count)

    @lazy
    def everything(self) -> set[int]:
        return set(self._only_admitted(list(self.searcher.reader().all_doc_ids())))

    def matching(self, condition: Condition) -> set[int]:
        """Whoosh's `AndNot` may let a document through, and its `NestedParent` raises in an `And`.

        So each clause is looked up once, and the operators work on sets.
        """
        match condition:
            case AllOf(parts):
                return set.intersection(*map(self.matching, parts)) if parts else self.everything
            case AnyOf(parts):
                return set().union(*map(self.matching, parts))
            case Not(part):
                return self.everything - self.matching(part)
        return self.having(condition)

    def has_one_subject_with(self, condition: Condition) -> bool:
        """Whether some document is about all that this asks for."""
        return bool(self.matching(condition))

    def having(self, clause: Clause) -> set[int]:
        return set(self.of_forms(clause.field, clause.forms))

    def count(self, fieldname: str, term: str) -> int:
        """How many documents have the term."""
        if (key := (fieldname, term)) not in self._counts:
            if self.is_whole_index:
                self._counts[key] = self._count_in_segments(fieldname, term)
            else:
                documents = self.postings.of_term(fieldname, term).documents
                flags = self.admitted
                self._counts[key] = (
                    sum(map(flags.__getitem__, documents)) if flags else len(documents)
                )
        return self._counts[key]

    def pay_for(self, fieldname: str, term: str) -> None:
        """Pay to read a term's postings, once in a search, even if a cache has them."""
        if (fieldname, term) not in self._paid_for:
            self._paid_for.add((fieldname, term))
            self.budget.spend(TERM + self.count(fieldname, term))

    def of_term(self, fieldname: str, term: str) -> Frequencies:
        self.pay_for(fieldname, term)
        documents, frequencies, *_ = self.postings.of_term(fieldname, term)
        pairs = zip(documents, frequencies, strict=True)
        flags = self.admitted
        return dict(compress(pairs, map(flags.__getitem__, documents)) if flags else pairs)

    def of_forms(self, fieldname: str, forms: Iterable[Form]) -> Frequencies:
        """How often any of the forms is in each document. The result is not to be changed."""
        return _weighted_sum([(self._of_row(fieldname, f), f.likeness.weight) for f in forms])

    def examples(self, fieldname: str, documents: Iterable[int], count: int) -> list[int]:
        """A few of these documents to read. Short ones are quicker, and have the word too."""
        some = sorted(documents)[: max(count, _DOCUMENTS_COMPARED)]
        return sorted(some, key=lambda n: self.searcher.doc_field_length(n, fieldname) or 0)[:count]

    def _only_admitted(self, documents: Sequence[int]) -> Iterable[int]:
        return filter(self.admitted.__getitem__, documents) if self.admitted else documents

    def _count_in_segments(self, fieldname: str, term: str) -> int:
        """With hidden and deleted documents, but without reading postings."""
        total = 0
        for leaf, _ in self.postings.leaves:
            known = remembered(leaf, _no_counts, fieldname)
            if count := known.get(term) or leaf.doc_frequency(fieldname, term):
                known[term] = count  # Only the segment's own terms, so that it can't grow for ever.
            total += count
        return total

    def _of_row(self, fieldname: str, form: Form) -> Frequencies:
        if (key := (fieldname, form.slots, form.slop)) not in self._rows:
            if len(form.slots) == 1:
                terms = [(self.of_term(fieldname, t), like.weight) for t, like in form.slots[0]]
                self._rows[key] = _weighted_sum(terms)
            else:
                self._rows[key] = self._of_phrase(fieldname, form)
        return self._rows[key]

    def _of_phrase(self, fieldname: str, form: Form) -> Frequencies:
        """A phrase counts for as much as the least of its words does."""
        slots = list(dict.fromkeys(form.slots))  # "the the the" is read once.
        sizes = {t: self.count(fieldname, t) for slot in slots for t, _ in slot}
        rarest, *others = sorted(slots, key=lambda slot: sum(sizes[term] for term, _ in slot))
        read = {term: self._postings_among(fieldname, term, None) for term, _ in rarest}
        among = {n for each in read.values() for n in self._only_admitted(each.documents)}
        for slot in others:
            if not among:
                return {}
            read |= {t: self._postings_among(fieldname, t, among) for t, _ in slot}
            among = {n for term, _ in slot for n in among.intersection(read[term].documents)}

        self.budget.spend(MATCHING * len(among) * len(form.slots))
        by_slot = {slot: self._occurrences(fieldname, slot, read, among) for slot in slots}
        row = [by_slot[slot] for slot in form.slots]
        found: Frequencies = {}
        for document in among:
            positions, weights = zip(*[slot[document] for slot in row], strict=True)
            if ends := reached(positions, form.slop)[-1]:
                found[document] = ends.bit_count() * min(weights)
        return found

    def _postings_among(self, fieldname: str, term: str, among: set[int] | None) -> TermPostings:
        """Return a term's postings in at least these documents, or else in all."""
        size = self.count(fieldname, term)
        if among is not None and len(among) * _WORTH_SKIPPING < size:
            self.budget.spend(TERM + len(among) * SKIP)
            return self.postings.among(fieldname, term, among)
        self.pay_for(fieldname, term)
        self.budget.spend(size * INTERSECTING)
        return self.postings.of_term(fieldname, term)

    def _occurrences(
        self, fieldname: str, slot: Slot, read: Mapping[str, TermPostings], among: set[int]
    ) -> dict[int, _Occurrences]:
        decode = self.searcher.schema[fieldname].format.decoder("positions")
        found: dict[int, _Occurrences] = {}
        for term, likeness in slot:
            decoded = self._decoded.setdefault((fieldname, term), {})
            for document in among.intersection(read[term].documents):
                if document not in decoded:
                    frequency, encoded = read[term].frequency_and_positions(document)
                    places = decode(encoded)
                    self.budget.spend(POSITIONS + POSITION * len(places))
                    decoded[document] = position_set(places), frequency / len(places)
                positions, boost = decoded[document]
                others, best = found.get(document, (0, 0.0))
                found[document] = others | positions, max(best, boost * likeness.weight)
        return found


def _no_counts(leaf: Any, fieldname: str) -> dict[str, int]:
    return {}


def _weighted_sum(parts: list[tuple[Frequencies, float]]) -> Frequencies:
    parts = sorted((part for part in parts if part[0]), key=lambda part: -len(part[0]))
    total: Frequencies = {}
    for frequencies, weight in parts:
        if not total and weight == 1:  # Mostly the typed word itself, and a copy is far quicker.
            total = frequencies.copy() if len(parts) > 1 else frequencies
            continue
        for document, frequency in frequencies.items():
            total[document] = total.get(document, 0) + frequency * weight
    return total
