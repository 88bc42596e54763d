"""Finds the passages that best answer a search, among all pages.

Passages aren't indexed, since their size is the caller's choice. The ranking says which sections
are likely to hold the answer. Those are cut into passages, and each passage is scored by BM25 over
the words that the highlighter finds in it, plus a share of its section's and its page's score.
"""

import heapq
import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .. import weights
from ..highlight.field_query import QueryWord
from ..page.passages import Passage, passages_of
from ..page.sections import page_span
from ..query.corpus import idf
from ..store import schema
from ..store.documents import read
from .page_links import PageLinks
from .presenting import Presenter
from .ranking import Scores
from .results import FoundPassage
from .signals import DIGITS
from .visible import VisiblePages

_MORE_SECTIONS = 10
"""So many are cut up, beyond the number of passages that is asked for."""


class _Candidate(NamedTuple):
    passage: Passage
    """Without its link, which only the best get."""
    page: int
    prior: float
    """What it gets for its section and its page."""
    frequencies: dict[int, float]
    """By the number of each clause that it matches."""


class PassageSearch:
    def __init__(
        self, scores: Scores, presenter: Presenter, visible: VisiblePages, maxchars: int
    ) -> None:
        self._presenter, self._visible, self._maxchars = presenter, visible, maxchars
        self._snapshot = visible.snapshot
        self._words: dict[int, QueryWord] = {}
        """By the number of the clause."""
        self._priors = {
            section: weights.PAGE_OF_A_PASSAGE * scores.pages[self._snapshot.page_of[section]]
            + weights.SECTION_OF_A_PASSAGE * score
            for section, score in scores.sections.items()
        }
        self._links: dict[int, PageLinks] = {}

    def best(self, top: int) -> list[FoundPassage]:
        sections_in = defaultdict(list)
        for section in heapq.nsmallest(top + _MORE_SECTIONS, self._priors, key=self._rank):
            sections_in[self._snapshot.page_of[section]].append(section)
        candidates = [c for page in sections_in for c in self._candidates(page, sections_in[page])]
        if not candidates:
            return []
        average = sum(len(candidate.passage.text) for candidate in candidates) / len(candidates)
        # A word that is all over the right page doesn't tell its passages apart.
        having = Counter(number for candidate in candidates for number in candidate.frequencies)
        rarities = {
            number: word.clause.boost * (word.rarity + idf(having[number], len(candidates))) / 2
            for number, word in self._words.items()
        }

        def score(candidate: _Candidate) -> float:
            length, words = len(candidate.passage.text) / average, candidate.frequencies.items()
            own = sum(rarities[n] * weights.PASSAGE.tf(frequency, length) for n, frequency in words)
            return candidate.prior + own

        best = heapq.nlargest(top, (c for c in candidates if c.frequencies), key=score)
        return [self._found(candidate, score(candidate)) for candidate in best]

    def _rank(self, section: int) -> tuple[float, tuple[str, int]]:
        return -round(self._priors[section], DIGITS), self._snapshot.place_of(section)

    def _candidates(self, page: int, sections: list[int]) -> Iterator[_Candidate]:
        """The passages of these sections, with or without a match."""
        sections = sorted(sections)
        stored = list(map(self._visible.stored, sections))
        spans = [tuple(fields[schema.SPAN]) for fields in stored]
        parsed = read(self._snapshot.source(page), self._snapshot.options_of(page))
        passages = list(passages_of(parsed, self._maxchars, linker=None, sections=spans))
        starts = [passage.source_span[0] for passage in passages]
        frequencies: list[dict[int, float]] = [defaultdict(float) for _ in passages]
        for fields in stored:
            for match in self._presenter.highlighter(page).matches(fields[schema.BODY]):
                start, _ = page_span(fields[schema.ORIGINS], match.start, match.end)
                if not match.continues and (place := bisect_right(starts, start)):
                    frequencies[place - 1][match.word.number] += match.weight
                    self._words[match.word.number] = match.word
        for passage, found in zip(passages, frequencies, strict=True):
            section = sections[bisect_right(spans, (passage.source_span[0], math.inf)) - 1]
            yield _Candidate(passage, page, self._priors[section], found)

    def _found(self, candidate: _Candidate, score: float) -> FoundPassage:
        passage, page = candidate.passage, candidate.page
        if page not in self._links:  # A browser sees the ¶ signs that we have blanked.
            options = self._snapshot.options_of(page)
            self._links[page] = PageLinks(self._snapshot.packed_source(page), options)
        return FoundPassage(
            passage.text,
            passage.heading,
            passage.path,
            passage.anchor,
            passage.source_span,
            self._links[page].fragment(*passage.source_span, passage.anchor),
            self._snapshot.pages[page].path,
            score,
        )
