"""A corpus is the documents that one search may see. It finds those that have a term or a phrase.

Every step of a search asks its questions here, and every answer is that of an index with just the
admitted documents. So a hidden or deleted document can't show in a correction, a completion or a
count, whatever is built on top.
"""

from collections.abc import Iterable
from itertools import chain, compress
from typing import Any

from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.phrases import PositionSet, position_set, reached

from .budget import INTERSECTING, MATCHING, POSITION, POSITIONS, SKIP, TERM, Budget
from .plan import AllOf, AnyOf, Clause, Condition, Form, Not, Slot
from .postings import Postings, TermPostings

Frequencies = dict[int, float]
"""Frequencies are listed by document number."""
_Occurrences = dict[int, tuple[PositionSet, float]]
"""Each document has the positions of a slot's terms, and the weight of the best of those terms."""

_DOCUMENTS_COMPARED = 8
_WORTH_SKIPPING = 300
"""Whoosh skips only whole blocks of postings, so skipping pays only for one document in so many."""


class Corpus:
    """A corpus keeps what it has worked out, so make one for each search.

    :param admitted: has a byte for each document, which is 1 if the document may be seen. None
        admits all.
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
        self._by_form: dict[object, Frequencies] = {}

    @lazy
    def document_count(self) -> int:
        return int(self.admitted.count(1) if self.admitted else self.searcher.doc_count())

    @lazy
    def budget(self) -> Budget:
        """All reading is charged to this budget, which the parser resets for each text."""
        return Budget(self.document_count)

    @lazy
    def everything(self) -> set[int]:
        return set(self._only_admitted(self.searcher.reader().all_doc_ids()))

    def matching(self, condition: Condition) -> set[int]:
        """Return the documents that meet a condition.

        Whoosh's `AndNot` may let a document through, and its `NestedParent` raises in an `And`. So
        each clause is looked up once, and the operators work on sets.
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
        """Tell whether some document is about all that the condition asks for."""
        return bool(self.matching(condition))

    def having(self, clause: Clause) -> set[int]:
        """Return the documents that have any form of the clause."""
        return set(self.of_forms(clause.field, clause.forms))

    def count(self, fieldname: str, term: str) -> int:
        """Return how many documents have the term."""
        if self.is_whole_index:
            return int(self.postings.doc_frequency(fieldname, term))
        if (key := (fieldname, term)) not in self._counts:
            flags, documents = self.admitted, self.postings.of_term(*key).documents
            self._counts[key] = sum(map(flags.__getitem__, documents)) if flags else len(documents)
        return self._counts[key]

    def pay_for(self, fieldname: str, term: str) -> None:
        """Pay to read a term's postings, once in a search, even if a cache has them."""
        if (key := (fieldname, term)) not in self._paid_for:
            self._paid_for.add(key)
            self.budget.spend(TERM + self.count(*key))

    def of_term(self, fieldname: str, term: str) -> Frequencies:
        """Return how often the term is in each document."""
        self.pay_for(fieldname, term)
        if not self.count(fieldname, term):
            return {}
        documents, frequencies, *_ = self.postings.of_term(fieldname, term)
        pairs, flags = zip(documents, frequencies, strict=True), self.admitted
        return dict(compress(pairs, map(flags.__getitem__, documents)) if flags else pairs)

    def of_forms(self, fieldname: str, forms: Iterable[Form]) -> Frequencies:
        """Return the weighted frequency of the forms in each document."""
        return _weighted_sum((self._of_form(fieldname, f), f.expansion.weight) for f in forms)

    def examples(self, fieldname: str, documents: Iterable[int], count: int) -> list[int]:
        """Choose a few of the documents to read. Short ones are quicker, and have the word too."""
        some = sorted(documents)[: max(count, _DOCUMENTS_COMPARED)]
        return sorted(some, key=lambda n: self.searcher.doc_field_length(n, fieldname) or 0)[:count]

    def _only_admitted(self, documents: Iterable[int]) -> Iterable[int]:
        return filter(self.admitted.__getitem__, documents) if self.admitted else documents

    def _of_form(self, fieldname: str, form: Form) -> Frequencies:
        if (key := (fieldname, form.slots, form.slop)) not in self._by_form:
            if len(form.slots) == 1:
                terms = ((self.of_term(fieldname, t), own.weight) for t, own in form.slots[0])
                self._by_form[key] = _weighted_sum(terms)
            else:
                self._by_form[key] = self._of_phrase(fieldname, form)
        return self._by_form[key]

    def _of_phrase(self, fieldname: str, form: Form) -> Frequencies:
        """Return a phrase's frequencies. It counts for as much as the least of its words does."""

        def size(slot: Slot) -> int:
            return sum(self.count(fieldname, term) for term, _ in slot)

        # The rarest slot narrows the documents first, and "the the the" is read once.
        slots = sorted(dict.fromkeys(form.slots), key=size)
        postings: dict[str, TermPostings] = {}
        among: set[int] = set()
        for slot in slots:
            postings |= {term: self._postings_among(fieldname, term, among) for term, _ in slot}
            documents = chain.from_iterable(postings[term].documents for term, _ in slot)
            among = among.intersection(documents) if among else set(self._only_admitted(documents))
            if not among:
                return {}

        self.budget.spend(MATCHING * len(among) * len(form.slots))
        by_slot = {slot: self._occurrences(fieldname, slot, postings, among) for slot in slots}
        in_order = [by_slot[slot] for slot in form.slots]
        found = {}
        for document in among:
            positions, weights = zip(*[slot[document] for slot in in_order], strict=True)
            if ends := reached(positions, form.slop)[-1]:
                found[document] = ends.bit_count() * min(weights)
        return found

    def _postings_among(self, fieldname: str, term: str, among: set[int]) -> TermPostings:
        """Return a term's postings in at least these documents, or in all if none is given.

        Skipping makes a phrase of a rare word and "the" some ten times quicker, and so cheap that
        the budget allows it in any index.
        """
        size = self.count(fieldname, term)
        if among and len(among) * _WORTH_SKIPPING < size:
            self.budget.spend(TERM + len(among) * SKIP)
            return self.postings.among(fieldname, term, sorted(among))
        self.pay_for(fieldname, term)
        self.budget.spend(size * INTERSECTING)
        return self.postings.of_term(fieldname, term)

    def _occurrences(
        self, fieldname: str, slot: Slot, postings: dict[str, TermPostings], among: set[int]
    ) -> _Occurrences:
        decode = self.searcher.schema[fieldname].format.decoder("positions")
        found: _Occurrences = {}
        for term, expansion in slot:
            for document in among.intersection(postings[term].documents):
                frequency, encoded = postings[term].frequency_and_positions(document)
                positions = decode(encoded)
                self.budget.spend(POSITIONS + POSITION * len(positions))
                weight = frequency / len(positions) * expansion.weight
                others, best = found.get(document, (0, 0.0))
                found[document] = others | position_set(positions), max(best, weight)
        return found


def _weighted_sum(parts: Iterable[tuple[Frequencies, float]]) -> Frequencies:
    total: Frequencies = {}
    for frequencies, weight in sorted(parts, key=lambda part: -len(part[0])):
        if not total and weight == 1:  # Mostly the typed word itself, and a copy is far quicker.
            total = frequencies.copy()
            continue
        for document, frequency in frequencies.items():
            total[document] = total.get(document, 0) + frequency * weight
    return total
