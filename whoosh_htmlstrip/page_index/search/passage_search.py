"""Finds the passages that best answer a search, among all pages.

Passages aren't indexed, since their size is the caller's choice. The ranking says which sections
are likely to hold the answer. Those are cut into passages, and each passage is scored by BM25 over
the words that the highlighter finds in it, plus a share of its section's and its page's score.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.core.page.passages import Passage, is_mostly_links, passages_of
from whoosh_htmlstrip.core.page.sections import page_span

from .. import weights
from ..store.documents import read
from ..store.schema import BODY, ORIGINS, SPAN
from .results import FoundPassage
from .searching import Search

_MORE_SECTIONS = 10
"""So many are cut up beyond the number of passages that is asked for, and more if that fails."""
_LONGEST_BARE_HEADING = 1000
"""Characters of HTML. After a section that is shorter, the next ones are cut up too."""
_SECTIONS_AFTER = 2
_SECTIONS_OF_AN_OPENING = 8
"""A page may begin with a bare heading of each rank."""


@dataclass
class _Candidate:
    """A candidate is a passage that is being scored."""

    passage: Passage
    page: int
    score: float
    """It begins as the prior of its section, and gains the BM25 of its own words at the end."""
    frequencies: Any
    """A `Counter` of its matches, by `QueryWord`."""
    is_found: bool
    """Whether it has a word or a vector hit, or opens what a matching heading or title names."""


def best_passages(search: Search, top: int, maxchars: int) -> list[FoundPassage]:
    """Return the best passages of a ranked search. No two have the same text."""
    sections = search.scores.keys() - search.found
    # A page that matches by its title or a user's field alone answers with its opening.
    for page in search.found - search.pages_of(sections):
        if search.scores[page]:
            sections.update(search.snapshot.sections_of(page)[:1])
    priors = {section: _prior(search, section) for section in sections}
    for count in top + _MORE_SECTIONS, 4 * (top + _MORE_SECTIONS):
        best = _best_in(search, search.best_first(sections, count, priors), maxchars)
        if len(best) >= top or count >= len(sections):
            break
    return [_found_passage(search, candidate) for candidate in best[:top]]


def _prior(search: Search, section: int) -> float:
    """Return what a passage gets for the scores of its section and its page."""
    of_page, of_section = search.scores[search.page_of[section]], search.scores.get(section, 0)
    return weights.PAGE_OF_A_PASSAGE * of_page + weights.SECTION_OF_A_PASSAGE * of_section


def _best_in(search: Search, sections: list[int], maxchars: int) -> list[_Candidate]:
    """Cut sections into passages, and return those that were found, the best first."""
    by_page = defaultdict(list)
    for section in sections:
        by_page[search.page_of[section]].append(section)
    candidates = [c for n in by_page for c in _candidates(search, n, by_page[n], maxchars)]
    lengths = [len(candidate.passage.text) for candidate in candidates]
    postings: dict[Any, dict[int, float]] = defaultdict(dict)
    for index, candidate in enumerate(candidates):
        for word, frequency in candidate.frequencies.items():
            postings[word][index] = frequency
    for word, frequencies in postings.items():
        # A word that is all over the right page doesn't tell its passages apart.
        weight = word.boost * (word.idf + idf(len(frequencies), len(candidates))) / 2
        points = weights.PASSAGE.scores(frequencies, lengths, fmean(lengths), weight)
        for index in points:
            candidates[index].score += points[index]
    by_text: dict[str, _Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        if candidate.is_found:
            by_text.setdefault(_own_text(candidate.passage), candidate)
    return list(by_text.values())


def _candidates(
    search: Search, page: int, chosen: list[int], maxchars: int
) -> Iterator[_Candidate]:
    """Yield the passages of a page that could answer something.

    A bare heading is no answer, so it gives what it has to the passage after it.
    """
    is_opening = chosen[0] not in search.scores
    sections = _with_following(search, page, chosen, is_opening)
    spans = [tuple(search.stored(section)[SPAN]) for section in sections]
    parsed = read(search.snapshot.source(page), search.snapshot.options_of(page))
    passages = list(passages_of(parsed, maxchars, sections=spans))
    starts = [passage.source_span[0] for passage in passages]
    frequencies: list[Any] = [Counter() for _ in passages]
    for stored in map(search.stored, sections):
        for match in search.section_highlighter(page).matches(stored[BODY]):
            offset, _ = page_span(stored[ORIGINS], match.start, match.end)
            if not match.continues and (index := bisect_right(starts, offset)):
                # The name of a word may differ from one page's language to another's.
                frequencies[index - 1][match.word._replace(name="")] += match.weight

    heading = None
    for passage, found in zip(passages, frequencies, strict=True):
        section = sections[bisect_right(spans, (passage.source_span[0], math.inf)) - 1]
        prior, is_found = _prior(search, section), bool(found) or is_opening
        if _has_vector_hit(search, passage, section):
            prior += weights.MEANING_OF_A_PASSAGE * search.scores[section]
            is_found = True
        if heading and heading.is_found:
            prior, is_found = max(prior, heading.score), True
            found |= heading.frequencies
        heading, candidate = None, _Candidate(passage, page, prior, found, is_found)
        if not _own_text(passage):
            heading = candidate
        elif not is_mostly_links(parsed, passage):
            is_opening = False
            yield candidate


def _with_following(search: Search, page: int, chosen: list[int], is_opening: bool) -> list[int]:
    """Return the chosen sections, and those that follow any which may be a bare heading."""
    sections = set(chosen)
    for section in chosen:
        following = search.snapshot.sections_of(page)[section - page :]
        if is_opening:
            sections.update(following[:_SECTIONS_OF_AN_OPENING])
        elif len(search.stored(section)[BODY]) < _LONGEST_BARE_HEADING:
            sections.update(following[:_SECTIONS_AFTER])
    return sorted(sections)


def _has_vector_hit(search: Search, passage: Passage, section: int) -> bool:
    """Say whether a passage overlaps the piece of its section that is nearest in meaning."""
    if not (hit := search.vector_hits.sections.get(section)):
        return False
    start, end = page_span(search.stored(section)[ORIGINS], *hit.span)
    return start < passage.source_span[1] and passage.source_span[0] < end


def _found_passage(search: Search, candidate: _Candidate) -> FoundPassage:
    passage, page = candidate.passage, candidate.page
    # The link is made from the source as it is, since a browser sees the ¶ signs that we blanked.
    fragment = partial(search.linker(page, passage.anchor), *passage.source_span)
    fields: dict[str, Any] = {**vars(passage), "fragment": fragment}
    return FoundPassage(**fields, page=search.entries[page].path, score=candidate.score)


def _own_text(passage: Passage) -> str:
    """Return a passage's text without its heading and its white space."""
    return "".join(passage.text.split()).removeprefix("".join((passage.heading or "").split()))
