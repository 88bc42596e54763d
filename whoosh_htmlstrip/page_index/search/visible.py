"""The pages that one reader may see, as a corpus in which a page is what has a word.

`heron NOT egret` must hold for a page, whose words are in many documents. So where a plain corpus
gives documents, this one gives their pages.
"""

import heapq
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.search_box import form_weights
from whoosh_htmlstrip.search_box.corpus import Corpus, Frequencies
from whoosh_htmlstrip.search_box.parser import Reading
from whoosh_htmlstrip.search_box.plan import Clause, Condition, Form
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from ..store import schema
from ..store.documents import PageEntry
from ..store.snapshot import Snapshot
from .filters import Where, pages_where

_FEW_TITLES = 3


class VisiblePages(Corpus):
    """A page is known by the number of its own document, as in the snapshot."""

    def __init__(self, snapshot: Snapshot, where: Where, synonyms: str | None = None) -> None:
        self.snapshot = snapshot
        self._synonyms = snapshot.record.synonyms if synonyms is None else synonyms
        self.entries: dict[int, PageEntry] = snapshot.pages
        admitted = None
        if where is not None:
            pages = pages_where(snapshot, where, set(snapshot.pages))
            self.entries = {page: snapshot.pages[page] for page in pages}
            admitted = bytearray(snapshot.searcher.doc_count_all())
            for page, entry in self.entries.items():
                admitted[page : page + entry.section_count + 1] = b"\1" * (entry.section_count + 1)
        super().__init__(snapshot.searcher, admitted, snapshot.postings)
        self.stored = cache(snapshot.searcher.stored_fields)
        self._frequencies: dict[tuple[Clause, str | None], Frequencies] = {}
        self._average_lengths: dict[tuple[str, bool], float] = {}

    @lazy
    def everything(self) -> set[int]:
        return set(self.entries)

    @lazy
    def section_count(self) -> int:
        return sum([entry.section_count for entry in self.entries.values()])

    @lazy
    def document_count(self) -> int:
        return len(self.entries) + self.section_count

    @lazy
    def average_page_length(self) -> float:
        """How many characters of text a page has on average."""
        total = sum([entry.length for entry in self.entries.values()])
        return total / len(self.entries) if total else 1

    @lazy
    def languages(self) -> list[str]:
        """The commonest first."""
        counts = Counter(map(self.snapshot.language_of.__getitem__, self.entries))
        return sorted(counts, key=lambda code: (-counts[code], code)) or ["en"]

    @lazy
    def reading(self) -> Reading:
        boosts = dict.fromkeys([schema.BODY, *self.snapshot.record.text_boosts], 1.0)
        synonyms = synonyms_in(self._synonyms)
        return Reading(boosts, self.languages, synonyms, schema.SYMBOLS, completes_any_word=True)

    @lazy
    def repeating(self) -> set[int]:
        """The pages that have the text of others."""
        return self.snapshot.repeating & self.entries.keys()

    def has_one_subject_with(self, condition: Condition) -> bool:
        """A page that joins many others has any two words, and that says nothing."""
        pages = self.matching(condition)
        return any(len(self.entries[page].repeats) < 2 for page in pages)

    def is_in_most_titles(self, term: str) -> bool:
        least = max(len(self.entries) / 2, _FEW_TITLES)
        if self.count(schema.BODY, term) <= least:
            return False
        return len(self.of_term(schema.BODY, term).keys() & self.entries.keys()) > least

    def path_of(self, page: int) -> str:
        return self.entries[page].path

    def page_at(self, path: str) -> int | None:
        page = self.snapshot.by_path.get(path)
        return page if page in self.entries else None

    def having(self, clause: Clause) -> set[int]:
        documents = *self.frequencies(clause), *self.in_anchors(clause)
        return set(map(self.snapshot.page_of.__getitem__, documents))

    def frequencies(self, clause: Clause, fieldname: str | None = None) -> Frequencies:
        """How often the clause's forms are in each document: in its own field, or in another."""
        if (found := self._frequencies.get((clause, fieldname))) is None:
            forms = list(clause.forms)
            if fieldname:  # What hardly counts in the text isn't worth a look-up in each field.
                forms = [form.at_least(form_weights.INSIDE_A_WORD) for form in forms]
            if fieldname == schema.TERMS:  # There a name is one term.
                forms = list(map(_dotted, forms))
            found = self._in_each_language(fieldname or clause.field, forms)
            self._frequencies[clause, fieldname] = found
        return found

    def in_anchors(self, clause: Clause) -> set[int]:
        """`<dt id=Queue.put>put(item)` is found by `Queue.put`: a reader sees its last word."""
        slots, likeness, _ = clause.forms[0]
        if (
            clause.field != schema.BODY
            or len(slots) == 1
            or likeness == form_weights.QUOTED
            or not (anchors := self.frequencies(clause, schema.ANCHOR))
        ):
            return set()
        return anchors.keys() & self.of_forms(schema.BODY, [Form(slots[-1:])])

    def examples(self, fieldname: str, documents: Iterable[int], count: int) -> list[int]:
        lengths, place_of = self.snapshot.lengths(fieldname).by_document, self.snapshot.place_of
        return heapq.nsmallest(count, documents, key=lambda n: (lengths[n], place_of(n)))

    def average_length(self, fieldname: str, of_pages: bool) -> float:
        """How many words a field has in pages' own documents, or in sections'."""
        if (key := (fieldname, of_pages)) not in self._average_lengths:
            by_document, in_sections = self.snapshot.lengths(fieldname)
            lengths: Any = by_document if of_pages else in_sections
            total = sum(map(lengths.__getitem__, self.entries))
            count = len(self.entries) if of_pages else self.section_count
            self._average_lengths[key] = total / count if total else 1
        return self._average_lengths[key]

    def _in_each_language(self, fieldname: str, forms: list[Form]) -> Frequencies:
        if len(self.languages) == 1:
            return self.of_forms(fieldname, forms)
        page_of, language_of = self.snapshot.page_of, self.snapshot.language_of
        found: Frequencies = {}
        for code in self.languages:
            frequencies = self.of_forms(fieldname, [form.in_language(code) for form in forms])
            found |= {n: f for n, f in frequencies.items() if language_of[page_of[n]] == code}
        return found


def _dotted(form: Form) -> Form:
    terms = form.best_terms()
    if len(terms) == 1 and not terms[0].startswith("_"):
        return form
    return Form.of(".".join(term.strip("_") for term in terms), likeness=form.likeness)
