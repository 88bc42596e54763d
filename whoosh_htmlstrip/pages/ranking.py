"""Orders the matching pages, and the sections in each.

A section scores by BM25 over its text, its heading, its anchor and its defined terms. The leading
sections are then read, and gain if what was typed is their name. A page scores by its best section,
its title, its opening and its text as a whole. Every weight is in `query/weights.py`.

To add a signal, give it a weight there, and add it to `_add_clause` if it counts for each word, to
`_name_bonus` if it needs a section's stored fields, or else to `_page_score`.
"""

import heapq
import re
from collections import defaultdict
from math import log
from typing import NamedTuple

from ..match.clauses import AnyForm, clauses_in, frequencies_of, idf
from ..match.postings import Frequencies, Slot
from ..query import weights
from ..query.assembly import TypedQuery
from ..query.forms import NAME
from . import schema
from .documents import address, name_in, words_of
from .page_matching import PageMatcher

_NAMES_COMPARED = 15
"""Only so many leading titles and sections can get a bonus. A section costs a stored document."""
_GLOSS = re.compile(r" \(| [—–] ")  # "csv — Reading and writing"
_DIGITS = 9
"""Scores are rounded, so that the order in which they were added up breaks no tie."""


class RankedPage(NamedTuple):
    page: int
    score: float
    sections: list[int]
    """Those that have any of the words, in no order."""


class Ranking:
    def __init__(self, matcher: PageMatcher, typed: TypedQuery) -> None:
        self._matcher, self._snapshot, self._typed = matcher, matcher.snapshot, typed
        self._pages = matcher.pages(typed.query)
        self.section_scores: dict[int, float] = defaultdict(float)
        self._page_scores: dict[int, float] = defaultdict(float)
        """What each page scores by itself, without its sections."""
        self._total_idf = 0.0
        """The sum of the typed words' idfs, which is the unit of the bonuses."""

    def pages(self) -> list[RankedPage]:
        """The best first. Of equals, the first by its path."""
        if not self._pages:
            return []
        words = [clause for query in self._typed.words.values() for clause in clauses_in(query)]
        self._total_idf = sum(self._add_clause(clause) for clause in words)
        for word in words:
            for section in self._matcher.in_anchors(word):
                self.section_scores.setdefault(section, 0.0)
        with_words = set(self.section_scores)
        for clause in (clause for hint in self._typed.hints for clause in clauses_in(hint)):
            if not any(clause is word for word in words):
                weight = self._add_clause(clause)
                self._add_stop_word_in_headings(clause, weight)
        in_body = [word for word in words if word.field() == schema.BODY]
        slots = [slot for word in in_body for slot in word.forms()[0].slots]
        self._add_title_bonuses(in_body, slots)
        self._add_name_bonuses(in_body, slots)

        page_of, entries = self._snapshot.page_of, self._snapshot.pages
        sections_in = defaultdict(list)
        for section in with_words:
            sections_in[page_of[section]].append(section)
        ranked = (
            RankedPage(page, self._page_score(page, sections_in[page]), sections_in[page])
            for page in self._pages
        )
        return sorted(ranked, key=lambda found: (-found.score, entries[found.page].path))

    def best_first(self, sections: list[int]) -> list[int]:
        """Of equals, the first in the page."""
        return sorted(sections, key=lambda n: (-round(self.section_scores[n], _DIGITS), n))

    def _page_score(self, page: int, sections: list[int]) -> float:
        best = max(map(self.section_scores.__getitem__, sections), default=0)
        size = log(1 + self._snapshot.pages[page].section_count)
        score = self._page_scores[page] + best
        return round(score + self._total_idf * weights.MANY_SECTIONS * size, _DIGITS)

    def _add_clause(self, clause: AnyForm) -> float:
        """Score one word, or one hint, wherever it stands. It gives the clause's weight."""
        snapshot, in_text = self._snapshot, self._matcher.frequencies(clause)
        in_pages: Frequencies = defaultdict(float)
        for document, frequency in in_text.items():
            in_pages[snapshot.page_of[document]] += frequency
        # A page that has only a far-fetched form does little to make the word common.
        having = sum(min(frequency / weights.INSIDE_A_WORD, 1) for frequency in in_pages.values())
        weight: float = clause.boost * idf(having, len(snapshot.pages))

        for page in in_pages.keys() & self._pages:
            length = snapshot.pages[page].length / snapshot.average_page_length
            self._page_scores[page] += weight * weights.WHOLE_PAGE.tf(in_pages[page], length)
        in_titles = {page: in_text[page] for page in in_text.keys() & snapshot.pages.keys()}
        in_sections = {n: frequency for n, frequency in in_text.items() if n not in in_titles}
        self._add(self.section_scores, weight, weights.SECTION, schema.BODY, in_sections)
        if clause.field() != schema.BODY:
            return weight

        self._add(self._page_scores, weight, weights.TITLE, schema.BODY, _once(in_titles))
        signals = [
            (self._page_scores, weights.OPENING, schema.OPENING),
            (self.section_scores, weights.HEADING, schema.HEADING),
            (self.section_scores, weights.DEFINED_TERM, schema.TERMS),
        ]
        if not self._typed.is_question:
            signals.append((self.section_scores, weights.ANCHOR, schema.ANCHOR))
        for scores, bm25, fieldname in signals:
            found = self._matcher.frequencies(clause, fieldname)
            self._add(scores, weight, bm25, fieldname, _once(found))
        return weight

    def _add(
        self,
        scores: dict[int, float],
        weight: float,
        bm25: weights.BM25,
        fieldname: str,
        frequencies: Frequencies,
    ) -> None:
        if not frequencies:
            return
        page_of, pages = self._snapshot.page_of, self._pages
        are_pages = next(iter(frequencies)) in self._snapshot.pages
        lengths, average = self._snapshot.lengths(fieldname, of_pages=are_pages)
        for document, frequency in frequencies.items():
            if page_of[document] in pages:
                scores[document] += weight * bm25.tf(frequency, lengths[document] / average)

    def _add_stop_word_in_headings(self, hint: AnyForm, weight: float) -> None:
        """Favour a heading that has the typed stop word: "The for statement" for `for loop`."""
        for stop_word, clause in self._typed.stop_phrases:
            if clause is hint:
                forms = stop_word.forms[schema.BODY][0]
                headed = frequencies_of(forms, self._matcher.postings, schema.HEADING)
                found = dict.fromkeys(headed.keys() & self._matcher.frequencies(hint).keys(), 1.0)
                bm25 = weights.STOP_WORD_IN_HEADING
                self._add(self.section_scores, weight, bm25, schema.HEADING, found)

    def _add_title_bonuses(self, words: list[AnyForm], slots: list[Slot]) -> None:
        """For `git commit`, open "git-commit(1)" at its start, before "git-verify-commit(1)"."""
        # A page's own document has its title as the body.
        titled = self._pages.intersection(*map(self._matcher.frequencies, words)) if words else ()
        for page in heapq.nlargest(_NAMES_COMPARED, sorted(titled), self._page_scores.__getitem__):
            likeness = _likeness(self._snapshot.pages[page].title, slots)
            first = self._snapshot.sections_of(page).start
            if first in self.section_scores:
                self.section_scores[first] += self._total_idf * weights.SAME_TITLE * likeness

    def _add_name_bonuses(self, words: list[AnyForm], slots: list[Slot]) -> None:
        names = [schema.HEADING] if self._typed.is_question else [schema.HEADING, schema.ANCHOR]
        named = {
            section
            for word in words
            for fieldname in names
            for section in self._matcher.frequencies(word, fieldname)
        }
        scores = self.section_scores
        # A name that an anchor spells may have no score so far, and is the likeliest of all.
        spelled = {n for word in words for n in self._matcher.in_anchors(word)}
        candidates = sorted(named & scores.keys())
        for section in heapq.nlargest(
            _NAMES_COMPARED, candidates, lambda n: (n in spelled, scores[n])
        ):
            scores[section] += self._total_idf * self._name_bonus(section, slots)

    def _name_bonus(self, section: int, typed: list[Slot]) -> float:
        """How nearly the typed words are what the section is called."""
        stored = self._matcher.stored(section)
        bonus = weights.SAME_HEADING * _likeness(stored.get(schema.HEADING, ""), typed)

        anchor = words_of(stored.get(schema.ANCHOR, ""))
        ending = zip(typed, anchor[-len(typed) :], strict=False)
        if [slot.get(word) for slot, word in ending] == [1] * len(typed):
            if any(NAME.search(word.chunk.text) for word in self._typed.words):
                bonus += weights.ANCHOR_ENDS_IN_THE_NAME
            else:
                bonus += weights.ANCHOR_ENDS_IN_THE_WORDS
            if len(anchor) == len(typed):
                bonus += weights.SAME_ANCHOR

        if anchor and bonus > weights.SAME_HEADING / 4:  # It is at least much like the name.
            path = self._snapshot.pages[self._snapshot.page_of[section]].path
            links = self._matcher.postings.of_term(
                schema.LINKS, address(path, stored[schema.ANCHOR])
            )
            bonus += weights.LINKED_TO * log(1 + len(links))
        return bonus


def _likeness(name: str, typed: list[Slot]) -> float:
    """1 if each has just the other's words. It is cubed, so that half alike counts for little."""
    if not (heading := words_of(_GLOSS.split(name_in(name))[0])):
        return 0
    # A square root, since "Arrays" is nearly as good a heading for `array` as "Array" is.
    explained = sum(max(slot.get(word, 0) for slot in typed) ** 0.5 for word in heading)
    present = sum(not slot.keys().isdisjoint(heading) for slot in typed)
    return float((explained / len(heading) * present / len(typed)) ** 3)


def _once(frequencies: Frequencies) -> Frequencies:
    """A title or a heading that repeats a word is no more about it."""
    return {document: min(frequency, 1) for document, frequency in frequencies.items()}
