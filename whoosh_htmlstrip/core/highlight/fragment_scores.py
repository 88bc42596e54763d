"""Which fragments are worth most.

A fragment is worth the weight of its words, each counted once; `match_tokens.py` says what a word
weighs. What answers a question nearly always stands in one sentence, so the words of the heaviest
sentence count in full and the others for less. A few small bonuses decide between near equals.

A long page has thousands of fragments, so only a shortlist is held, and a block whose words
couldn't get onto it is passed over before its sentences are looked for.
"""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from whoosh.highlight import Fragment

from ..page.layout import Block
from .cutting import SHORT_BLOCK
from .fragmenter import BlockFragment
from .match_tokens import MatchToken
from .view import HEADS_TEXT

_IN_ANOTHER_SENTENCE = 0.3
"""What a word counts for in another sentence of the fragment, or in the one before. In "The heron
is grey. It eats eels", the second sentence is about herons too."""

# Each bonus is a share of the score. They are small, so that they can't outweigh a word.
_READS_WELL = 0.1
_DEFINES = 0.15
"""For `<dt>--amend`, above the prose that mentions it."""
_HAS_NEIGHBOURS = 0.075
"""For two different words side by side."""
_REPEATS = 0.02
"""The limit that more and more matches approach."""

_LONG_BLOCK = 160
"""A block as long as this is prose, even with no full stop."""
_SENTENCE_ENDS = tuple('.!?:)"”。！？।؟')
_FIRST_NAME = re.compile(r"\w[\w.-]{0,100}")

_CANDIDATES_PER_SNIPPET = 4
"""A candidate may turn out to lie in a better one, or to repeat it."""
_CONTEXT_COMPARED = 60
"""Fragments are the same if their matches and so many characters on each side are."""


def weight_score(fragment: Any) -> float:
    """The default scorer. `minscore` is no limit to this, but to the number of distinct words."""
    matches = fragment.matches
    if not matches:
        return 0
    bonus = _bonus_for(matches)
    if not isinstance(fragment, BlockFragment):
        return _weight_of(matches) * (1 + bonus)
    if _reads_well(fragment):
        bonus += _READS_WELL
    if _defines_its_matches(fragment):
        bonus += _DEFINES
    weight = _weight_of(fragment.lead_in + matches)
    if fragment.lead_in or len(fragment.sentences) > 1:
        heaviest = max(map(_weight_of, fragment.sentences))
        weight = heaviest + _IN_ANOTHER_SENTENCE * (weight - heaviest)
    return weight * (1 + bonus)


def _highest_score(block: Block, matches: Sequence[MatchToken]) -> float:
    """What no fragment of these matches can score more than."""
    defines = _DEFINES if block.name == "dt" else 0
    return _weight_of(matches) * (1 + (_bonus_for(matches) + _READS_WELL + defines))


def _weight_of(matches: Iterable[MatchToken]) -> float:
    """The sum of their words' weights. Each word counts once, in its best form."""
    weights: dict[str, float] = {}
    for match in matches:
        for word, weight in match.weights.items():
            if weight > weights.get(word, 0):
                weights[word] = weight
    return math.fsum(weights.values())  # In any order the same, so that equals do tie.


def _bonus_for(matches: Sequence[MatchToken]) -> float:
    bonus = _REPEATS * (1 - 1 / len(matches))
    for one, following in pairwise(matches):
        if following.startchar <= one.endchar + 1 and one.text != following.text:
            return bonus + _HAS_NEIGHBOURS
    return bonus


def _reads_well(fragment: BlockFragment) -> bool:
    """Whether it is prose, or heads some. `<li>Herons` in a menu is neither."""
    view, (start, end, name) = fragment.view, fragment.block
    if name == "pre" or view.repeats_title(fragment.block):
        return False
    if name in HEADS_TEXT:
        following = view.next_visible(end)
        return following >= 0 and view.block_at(following).name not in HEADS_TEXT
    ending = view.text[max(start, end - 2 * _LONG_BLOCK) : end].strip()
    return len(ending) >= (SHORT_BLOCK if ending.endswith(_SENTENCE_ENDS) else _LONG_BLOCK)


def _defines_its_matches(fragment: BlockFragment) -> bool:
    """Whether it is a `dt` whose first name is matched whole: `--fixup` in `--fixup=<commit>`."""
    start, end, name = fragment.block
    if name != "dt" or not (first := _FIRST_NAME.search(fragment.view.text, start, end)):
        return False
    letters = sum(map(str.isalnum, first[0]))
    inside = (m for m in fragment.matches if first.start() <= m.startchar < first.end())
    return sum(match.endchar - match.startchar for match in inside) >= letters


class _Candidate(NamedTuple):
    """These sort best first."""

    negated_score: float
    number: int  # Whoosh's top_fragments() breaks ties by memory address. Here the earlier wins.
    fragment: Fragment


class _BestByKey:
    """The best candidate for each key, for the `most` best keys at least."""

    def __init__(self, most: int) -> None:
        self.candidates: dict[Hashable, _Candidate] = {}
        self._most, self._score_to_beat = most, -math.inf
        self._spare = 1 + most // 4  # So that a long list isn't sorted for each candidate.

    def has_room(self) -> bool:
        return len(self.candidates) < self._most

    def would_take(self, score: float, key: Hashable = None) -> bool:
        rival = self.candidates.get(key)
        return score > self._score_to_beat and (rival is None or score > -rival.negated_score)

    def offer(self, candidate: _Candidate, key: Hashable) -> None:
        if not self.would_take(-candidate.negated_score, key):
            return
        self.candidates[key] = candidate
        if len(self.candidates) in (self._most, self._most + self._spare):
            kept = sorted(self.candidates, key=self.candidates.__getitem__)[: self._most]
            self.candidates = {key: self.candidates[key] for key in kept}
            self._score_to_beat = -self.candidates[kept[-1]].negated_score


class Shortlist:
    """Keeps enough fragments that differ to choose `top` snippets from."""

    def __init__(self, scorer: Any, minscore: float, top: int) -> None:
        self._scorer, self._minscore = scorer, minscore
        most = 1 + max(top - 1, 0) * _CANDIDATES_PER_SNIPPET
        self._by_wording, self._by_word = _BestByKey(most), _BestByKey(most)

    def may_win(self, block: Block, matches: Sequence[MatchToken]) -> bool:
        """Whether a fragment made of some of a block's matches could still be kept."""
        if self._scorer is not weight_score or self._by_wording.has_room():
            return True
        score = _highest_score(block, matches)
        return self._by_wording.would_take(score) or any(
            self._by_word.would_take(score, match.text) for match in matches
        )

    def best_first(self, fragments: Iterable[Fragment]) -> list[Fragment]:
        """With our scorer, each word's best fragment comes before any word's second best."""
        is_ours = self._scorer is weight_score
        for number, fragment in enumerate(fragments):
            score = self._scorer(fragment)
            if not (self._has_enough_words(fragment) if is_ours else score >= self._minscore):
                continue
            candidate = _Candidate(-score, number, fragment)
            if self._by_wording.would_take(score):
                self._by_wording.offer(candidate, _wording(fragment) or number)
            if is_ours:
                for match in fragment.matches:
                    self._by_word.offer(candidate, match.text)
        ranked = [
            *sorted(self._by_word.candidates.values()),
            *sorted(self._by_wording.candidates.values()),
        ]
        return list({candidate.number: candidate.fragment for candidate in ranked}.values())

    def _has_enough_words(self, fragment: Fragment) -> bool:
        """Of a `minscore` above 1, a fraction asks for no further word."""
        if not fragment.matches:
            return self._minscore <= 0
        if self._minscore < 2:
            return True
        words = {word for match in fragment.matches for word in match.weights}
        return len(words) + 1 > self._minscore


def _wording(fragment: Fragment) -> tuple[str, str] | None:
    """The text before the first match, and from there on.

    A page often has one sentence many times, which would crowd out the other candidates.
    """
    if not isinstance(fragment, BlockFragment):
        return None
    text, first = fragment.view.text, fragment.matches[0].startchar
    start = max(first - _CONTEXT_COMPARED, fragment.block.start)
    end = min(fragment.matches[-1].endchar + _CONTEXT_COMPARED, fragment.block.end)
    return text[start:first].lstrip(), text[first:end].rstrip()
