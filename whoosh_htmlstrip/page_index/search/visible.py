"""The pages that one reader may see form a corpus, which counts words by page.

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
from whoosh_htmlstrip.search_box.plan import Clause, Condition, Form

from ..store import schema
from ..store.snapshot import Snapshot
from .filters import Where, pages_where


class VisiblePages(Corpus):
    """The visible pages are the pages of a snapshot that `where` admits.

    Its caches last for one search.

    A page is known by the number of its own document, whose body is the page's title.
    """

    def __init__(self, snapshot: Snapshot, where: Where) -> None:
        self.snapshot, self.record, self.page_of = snapshot, snapshot.record, snapshot.page_of
        self.entries, admitted = snapshot.pages, None
        if where is not None:
            pages = pages_where(snapshot, where, set(snapshot.pages))
            self.entries = {page: snapshot.pages[page] for page in pages}
            admitted = bytes(map(pages.__contains__, self.page_of))
        super().__init__(snapshot.searcher, admitted, snapshot.postings)
        self.stored = cache(snapshot.searcher.stored_fields)
        self._frequencies: dict[tuple[Clause, str | None], Frequencies] = {}
        self._average_lengths: dict[tuple[str, bool], float] = {}

    @lazy
    def everything(self) -> set[int]:
        """Return all the visible pages."""
        return set(self.entries)

    @lazy
    def document_count(self) -> int:
        """Return the number of visible pages and sections together."""
        return sum([1 + entry.section_count for entry in self.entries.values()])

    @lazy
    def languages(self) -> list[str]:
        """Return the codes of the pages' languages, the commonest first."""
        counts = Counter(map(self.snapshot.language_of.__getitem__, self.entries))
        return sorted(counts, key=lambda code: (-counts[code], code)) or ["en"]

    def page_at(self, path: str) -> int | None:
        """Return the visible page with this path, if there is one."""
        page = self.snapshot.by_path.get(path)
        return page if page in self.entries else None

    def pages_of(self, documents: Iterable[int]) -> set[int]:
        """Return the pages that these documents belong to."""
        return set(map(self.page_of.__getitem__, documents))

    def has_one_subject_with(self, condition: Condition) -> bool:
        """Say whether a page matches, apart from any that joins others and so has all words."""
        return any(len(self.entries[page].repeats) < 2 for page in self.matching(condition))

    def having(self, clause: Clause) -> set[int]:
        """Return the pages that have a clause."""
        return self.pages_of(self.frequencies(clause)) | self.pages_of(self.in_anchors(clause))

    def frequencies(self, clause: Clause, fieldname: str | None = None) -> Frequencies:
        """Return how often a clause is in each document: in its own field, or in the given one."""
        if (found := self._frequencies.get((clause, fieldname))) is None:
            forms = list(clause.forms)
            if fieldname:  # What hardly counts in the text isn't worth a look-up in each field.
                forms = [form.at_least(form_weights.INSIDE_A_WORD) for form in forms]
            if fieldname == schema.TERMS:
                forms = list(map(_as_one_term, forms))
            found, page_of, language_of = {}, self.page_of, self.snapshot.language_of
            for code in self.languages:  # A page counts only the forms of its own language.
                every = self.of_forms(
                    fieldname or clause.field, [f.in_language(code) for f in forms]
                )
                if len(self.languages) > 1:
                    every = {n: f for n, f in every.items() if language_of[page_of[n]] == code}
                found |= every
            self._frequencies[clause, fieldname] = found
        return found

    def in_anchors(self, clause: Clause) -> set[int]:
        """Return the sections whose anchor spells a dotted name, and whose text has its last word.

        So `<dt id=Queue.put>put(item)` is found by `Queue.put`.
        """
        slots, expansion, _ = clause.forms[0]
        if clause.field != schema.BODY or len(slots) == 1 or expansion == form_weights.QUOTED:
            return set()
        anchors = set(self.frequencies(clause, schema.ANCHOR))
        return anchors and anchors.intersection(self.of_forms(schema.BODY, [Form(slots[-1:])]))

    def examples(self, fieldname: str, documents: Iterable[int], count: int) -> list[int]:
        """Return the shortest documents. The order in which pages were put decides no tie."""
        lengths = self.lengths(fieldname)
        return heapq.nsmallest(
            count, documents, key=lambda n: (lengths[n], self.snapshot.place_of(n))
        )

    def lengths(self, fieldname: str) -> list[int]:
        """Return how many words a field has in each document."""
        return self.snapshot.lengths(fieldname).by_document

    def average_length(self, fieldname: str, of_pages: bool) -> float:
        """Return a field's average number of words, in pages' own documents or in sections."""
        if (key := (fieldname, of_pages)) not in self._average_lengths:
            by_document, in_sections = self.snapshot.lengths(fieldname)
            lengths: Any = by_document if of_pages else in_sections
            total = sum(map(lengths.__getitem__, self.entries))
            count = len(self.entries) if of_pages else self.document_count - len(self.entries)
            self._average_lengths[key] = total / count if total else 1
        return self._average_lengths[key]


def _as_one_term(form: Form) -> Form:
    """Return a form as the field of defined terms has it, where `work_mem` is `work.mem`."""
    terms = form.best_terms()
    if len(terms) == 1 and not terms[0].startswith("_"):
        return form
    return Form.of(".".join(term.strip("_") for term in terms), expansion=form.expansion)
