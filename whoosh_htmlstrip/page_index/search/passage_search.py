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
from functools import partial
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.highlight.field_query import QueryWord
from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.core.page.passages import Passage, is_mostly_links, passages_of
from whoosh_htmlstrip.core.page.sections import page_span

from .. import weights
from ..store import schema
from ..store.documents import read
from .page_links import PageLinks
from .presenting import Presenter
from .ranking import Scores
from .results import FoundPassage
from .signals import DIGITS
from .visible import VisiblePages

_MORE_SECTIONS = 10
"""So many are cut up beyond the number of passages that is asked for, and more if that fails."""
_LONGEST_BARE_HEADING = 1000
"""Characters of HTML. After a section that is shorter, the next ones are cut up too."""
_SECTIONS_AFTER = 2
_SECTIONS_OF_AN_OPENING = 8
"""A page may begin with a bare heading of each rank."""


class _Candidate(NamedTuple):
    passage: Passage
    page: int
    prior: float
    """What it gets for its section and its page."""
    frequencies: Counter[int]
    """By the number of each clause that it matches."""
    is_found: bool
    """Whether it has a word or the meaning, or opens what a matching heading or title names."""


class PassageSearch:
    def __init__(
        self, scores: Scores, presenter: Presenter, visible: VisiblePages, maxchars: int
    ) -> None:
        self._presenter, self._visible, self._maxchars = presenter, visible, maxchars
        self._snapshot = snapshot = visible.snapshot
        self._scores = scores
        self._words: dict[int, QueryWord] = {}
        """By the number of the clause."""
        self._titled = scores.pages.keys() - map(snapshot.page_of.__getitem__, scores.sections)
        """The pages that match by their title, or by a user's field, alone."""
        openings = [
            n for page in self._titled if scores.pages[page] for n in snapshot.sections_of(page)[:1]
        ]
        self._priors = {
            section: weights.PAGE_OF_A_PASSAGE * scores.pages[snapshot.page_of[section]]
            + weights.SECTION_OF_A_PASSAGE * scores.sections.get(section, 0)
            for section in (*scores.sections, *openings)
        }

    def best(self, top: int) -> list[FoundPassage]:
        count = top + _MORE_SECTIONS
        best = self._best_in(count, top)
        return (
            self._best_in(4 * count, top) if len(best) < top and count < len(self._priors) else best
        )

    def _best_in(self, section_count: int, top: int) -> list[FoundPassage]:
        sections_in = defaultdict(list)
        for section in heapq.nsmallest(section_count, self._priors, key=self._rank):
            sections_in[self._snapshot.page_of[section]].append(section)
        candidates = [c for page in sections_in for c in self._candidates(page, sections_in[page])]
        if not candidates:
            return []
        average = sum(len(candidate.passage.text) for candidate in candidates) / len(candidates)
        # A word that is all over the right page doesn't tell its passages apart.
        having = Counter(number for candidate in candidates for number in candidate.frequencies)
        rarities = {
            number: word.boost * (word.idf + idf(having[number], len(candidates))) / 2
            for number, word in self._words.items()
        }

        def score(candidate: _Candidate) -> float:
            length, words = len(candidate.passage.text) / average, candidate.frequencies.items()
            own = sum(rarities[n] * weights.PASSAGE.tf(frequency, length) for n, frequency in words)
            return candidate.prior + own

        by_text: dict[str, _Candidate] = {}
        for candidate in sorted((c for c in candidates if c.is_found), key=score, reverse=True):
            by_text.setdefault(_own_text(candidate.passage), candidate)
        return [self._found(candidate, score(candidate)) for candidate in [*by_text.values()][:top]]

    def _rank(self, section: int) -> tuple[float, tuple[str, int]]:
        return -round(self._priors[section], DIGITS), self._snapshot.place_of(section)

    def _candidates(self, page: int, chosen: list[int]) -> Iterator[_Candidate]:
        """Those that could answer something. A bare heading gives what it has to the next."""
        sections = self._with_following(page, chosen)
        spans = [tuple(self._visible.stored(section)[schema.SPAN]) for section in sections]
        parsed = read(self._snapshot.source(page), self._snapshot.options_of(page))
        passages = list(passages_of(parsed, self._maxchars, sections=spans))
        heading: _Candidate | None = None
        is_opening = page in self._titled
        for passage, found in zip(
            passages, self._frequencies(page, sections, passages), strict=True
        ):
            section = sections[bisect_right(spans, (passage.source_span[0], math.inf)) - 1]
            prior = self._priors.get(section, weights.PAGE_OF_A_PASSAGE * self._scores.pages[page])
            if is_meant := self._is_meant(passage, section):
                prior += weights.MEANING_OF_A_PASSAGE * self._scores.sections[section]
            is_found = bool(found) or is_meant or is_opening
            if heading and heading.is_found:
                prior, found, is_found = (
                    max(prior, heading.prior),
                    found | heading.frequencies,
                    True,
                )
            heading, candidate = None, _Candidate(passage, page, prior, found, is_found)
            if not _own_text(passage):
                heading = candidate
            elif not is_mostly_links(parsed, passage):
                is_opening = False
                yield candidate

    def _with_following(self, page: int, chosen: list[int]) -> list[int]:
        sections, everything = set(chosen), self._snapshot.sections_of(page)
        for section in chosen:
            following = everything[section - page :]
            if page in self._titled:
                sections.update(following[:_SECTIONS_OF_AN_OPENING])
            elif len(self._visible.stored(section)[schema.BODY]) < _LONGEST_BARE_HEADING:
                sections.update(following[:_SECTIONS_AFTER])
        return sorted(sections)

    def _frequencies(self, page: int, sections: list[int], passages: list[Passage]) -> list[Any]:
        starts = [passage.source_span[0] for passage in passages]
        frequencies: list[Any] = [Counter() for _ in passages]
        for fields in map(self._visible.stored, sections):
            for match in self._presenter.highlighter(page).matches(fields[schema.BODY]):
                start, _ = page_span(fields[schema.ORIGINS], match.start, match.end)
                if not match.continues and (place := bisect_right(starts, start)):
                    frequencies[place - 1][match.word.number] += match.weight
                    self._words[match.word.number] = match.word
        return frequencies

    def _is_meant(self, passage: Passage, section: int) -> bool:
        if not (near := self._presenter.meant.sections.get(section)):
            return False
        start, end = page_span(self._visible.stored(section)[schema.ORIGINS], *near.span)
        return start < passage.source_span[1] and passage.source_span[0] < end

    def _found(self, candidate: _Candidate, score: float) -> FoundPassage:
        passage, page = candidate.passage, candidate.page
        # From the source as it is, since a browser sees the ¶ signs that we have blanked.
        links = PageLinks(self._snapshot.packed_source(page), self._snapshot.options_of(page))
        fragment: Any = partial(links.fragment, *passage.source_span, passage.anchor)
        return FoundPassage(
            passage.text,
            passage.heading,
            passage.path,
            passage.anchor,
            passage.source_span,
            fragment,
            page=self._snapshot.pages[page].path,
            score=score,
        )


def _own_text(passage: Passage) -> str:
    """Without its heading and its white space."""
    return "".join(passage.text.split()).removeprefix("".join((passage.heading or "").split()))
