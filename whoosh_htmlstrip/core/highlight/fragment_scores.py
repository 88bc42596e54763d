"""This module scores and ranks fragments.

A fragment is worth the weight of its words, each counted once; `match_tokens.py` says what a word
weighs. What answers a question nearly always stands in one sentence, so the words of the heaviest
sentence count in full and the others for less. A few small bonuses decide between near equals.

A long page has thousands of fragments, so only the best few are held, and a block whose words
couldn't get among those is passed over before its sentences are looked for.
"""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from heapq import nsmallest
from itertools import pairwise
from operator import itemgetter
from typing import Any

from whoosh.highlight import Fragment

from ..page.layout import Block
from .cutting import SHORT_BLOCK
from .fragmenter import BlockFragment
from .match_tokens import MatchToken
from .view import HEADS_TEXT

_IN_ANOTHER_SENTENCE = 0.3
"""A word in another sentence of the fragment, or in the one before, counts for this share. In
"The heron is grey. It eats eels", the second sentence is about herons too."""

# Each bonus is a share of the score. They are small, so that they can't outweigh a word.
_READS_WELL = 0.1
_DEFINES = 0.15
"""This ranks `<dt>--amend` above the prose that mentions it."""
_HAS_NEIGHBOURS = 0.075
"""This bonus is for two different words side by side."""
_REPEATS = 0.02
"""The bonus for more and more matches approaches this limit."""

_LONG_BLOCK = 160
"""A block as long as this is prose, even with no full stop."""
_SENTENCE_ENDS = tuple('.!?:)"”。！？।؟')
_FIRST_NAME = re.compile(r"\w[\w.-]{0,100}")

_CANDIDATES_PER_SNIPPET = 5
"""A candidate may turn out to lie in a better one, or to repeat it."""
_CONTEXT_COMPARED = 60
"""Fragments are the same if their matches and so many characters on each side are."""


def weight_score(fragment: Any) -> float:
    """Score a fragment by the weights of its words. This is the default scorer."""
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


def _weight_of(matches: Iterable[MatchToken]) -> float:
    """Add up the weights of the matched words. Each word counts once, in its best form."""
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
    """Tell whether the block is prose, or heads some. `<li>Herons` in a menu is neither."""
    view, (start, end, name) = fragment.view, fragment.block
    if name == "pre" or view.repeats_title(fragment.block):
        return False
    if name in HEADS_TEXT:
        following = view.next_visible(end)
        return following >= 0 and view.block_at(following).name not in HEADS_TEXT
    ending = view.text[max(start, end - 2 * _LONG_BLOCK) : end].strip()
    return len(ending) >= (SHORT_BLOCK if ending.endswith(_SENTENCE_ENDS) else _LONG_BLOCK)


def _defines_its_matches(fragment: BlockFragment) -> bool:
    """Tell whether a `dt`'s first name is matched whole, as `--fixup` in `--fixup=<commit>`."""
    start, end, name = fragment.block
    if name != "dt" or not (first := _FIRST_NAME.search(fragment.text, start, end)):
        return False
    letters = sum(map(str.isalnum, first[0]))
    inside = (m for m in fragment.matches if first.start() <= m.startchar < first.end())
    return sum(match.endchar - match.startchar for match in inside) >= letters


_Candidate = tuple[float, int, Fragment]
"""The negated score, the number in the text and the fragment, so that the best sorts first.

Whoosh's `top_fragments()` breaks ties by memory address. Here the earlier fragment wins.
"""


class _BestByKey:
    """Holds the best candidate for each key, for the `size` best keys."""

    def __init__(self, size: int) -> None:
        self._best: dict[Hashable, _Candidate] = {}
        self._size, self._score_to_beat = size, -math.inf

    def would_take(self, score: float, key: Hashable = None) -> bool:
        return score > (-self._best[key][0] if key in self._best else self._score_to_beat)

    def add(self, key: Hashable, candidate: _Candidate) -> None:
        if not self.would_take(-candidate[0], key):
            return
        self._best[key] = candidate
        if len(self._best) in (self._size, self._size * 5 // 4 + 1):  # So it is seldom sorted.
            self._best = dict(nsmallest(self._size, self._best.items(), key=itemgetter(1)))
            self._score_to_beat = -max(self._best.values())[0]

    def ranked(self) -> list[_Candidate]:
        return nsmallest(self._size, self._best.values())


class Shortlist:
    """Keeps enough fragments that differ to choose `top` snippets from."""

    def __init__(self, scorer: Any, minscore: float, top: int) -> None:
        self._scorer, self._minscore = scorer, minscore
        size = 1 + max(top - 1, 0) * _CANDIDATES_PER_SNIPPET
        self._by_wording, self._by_word = _BestByKey(size), _BestByKey(size)

    def may_win(self, block: Block, matches: Sequence[MatchToken]) -> bool:
        """Tell whether a fragment made of some of a block's matches could still be kept."""
        if self._scorer is not weight_score:
            return True
        bonus = _bonus_for(matches) + _READS_WELL + (_DEFINES if block.name == "dt" else 0)
        highest = _weight_of(matches) * (1 + bonus)
        return self._by_wording.would_take(highest) or any(
            self._by_word.would_take(highest, match.text) for match in matches
        )

    def best_first(self, fragments: Iterable[Fragment]) -> list[Fragment]:
        """Rank the fragments, and return the best of them.

        With our own scorer, each word's best fragment comes before any word's second best, and
        `minscore` is the number of different words that a fragment must have.
        """
        is_ours, minscore = self._scorer is weight_score, self._minscore
        for number, fragment in enumerate(fragments):
            score = self._scorer(fragment)
            if _has_enough_words(fragment, minscore) if is_ours else score >= minscore:
                candidate = -score, number, fragment
                if self._by_wording.would_take(score):
                    self._by_wording.add(_wording(fragment) or number, candidate)
                if is_ours:
                    for match in fragment.matches:
                        self._by_word.add(match.text, candidate)
        ranked = self._by_word.ranked() + self._by_wording.ranked()
        return list({number: fragment for _, number, fragment in ranked}.values())


def _has_enough_words(fragment: Fragment, minscore: float) -> bool:
    """Tell whether the fragment has `minscore` different words. A fraction asks for no more."""
    if not fragment.matches:
        return minscore <= 0
    return minscore < 2 or len({w for m in fragment.matches for w in m.weights}) + 1 > minscore


def _wording(fragment: Fragment) -> tuple[str, str] | None:
    """Return the text before the first match, and the text from there on.

    A page often has one sentence many times, which would crowd out the other candidates.
    """
    if not isinstance(fragment, BlockFragment):
        return None
    text, first = fragment.text, fragment.matches[0].startchar
    start = max(first - _CONTEXT_COMPARED, fragment.block.start)
    end = min(fragment.matches[-1].endchar + _CONTEXT_COMPARED, fragment.block.end)
    return text[start:first].lstrip(), text[first:end].rstrip()
