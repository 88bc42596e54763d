"""Choosing the stretches of text to show. Offsets here are in the text that people see."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from whoosh.highlight import Fragment, Fragmenter

from ..offsets import Span
from .words import VISIBLE, cut, reach, width

_SHORT_BLOCK = 40
"""A block narrower than this says too little alone, and takes in neighbours that fit whole."""
_LABEL = 20
"""A block narrower than this is a heading or label, and runs on into the text after it."""


@dataclass(slots=True)
class Match:
    """A matched stretch of text. To a fragmenter, scorer or formatter it is a Token."""

    startchar: int
    endchar: int
    text: str
    terms: set[str]
    boost: float = 1.0
    matched: bool = True
    stopped: bool = False

    def copy(self) -> Self:
        return copy.copy(self)


def merge_matches(spans: Iterable[tuple[int, int, str]]) -> list[Match]:
    """Make one match of terms that overlap or touch, as n-grams do."""
    matches: list[Match] = []
    for start, end, term in sorted(spans):
        if matches and start <= matches[-1].endchar:
            last = matches[-1]
            last.endchar = max(last.endchar, end)
            last.terms.add(term)
        elif start < end:
            matches.append(Match(start, end, term, {term}))
    return matches


def distinct_terms_score(fragment: Any) -> float:
    """One point for each distinct term, and less than one more for all the repeats."""
    if not fragment.matches:
        return 0
    terms = set().union(*(match.terms for match in fragment.matches))
    return len(terms) + 1 - 1 / len(fragment.matches)


class BlockFragmenter(Fragmenter):  # type: ignore[misc]
    """Makes fragments of up to `maxchars` characters that keep to one block where they can."""

    charlimit = None

    def __init__(self, maxchars: int = 200) -> None:
        if not isinstance(maxchars, int) or maxchars < 1:
            raise ValueError(f"maxchars must be a whole number above 0, not {maxchars!r}")
        self.maxchars = maxchars

    def must_retokenize(self) -> bool:
        return False

    def fragment_tokens(self, text: str, all_tokens: Iterable[Any]) -> list[Fragment]:
        return self.fragment_matches(text, [token.copy() for token in all_tokens if token.matched])

    def fragment_matches(
        self,
        text: str,
        matched_tokens: Sequence[Any],
        block_at: Callable[[int], Span] | None = None,
    ) -> list[Fragment]:
        """Fragments of prose come first, so that they win a tie against a title or a menu."""
        layout = _Layout(text, block_at or (lambda _: (0, len(text))), self.maxchars)
        if not matched_tokens:
            return [Fragment(text, [], *layout.opening())]
        groups = list(layout.groups(matched_tokens))
        fences = [0, *map(layout.fence, groups, groups[1:]), len(text)]
        passages = [
            _Passage(layout, group, (fences[n], fences[n + 1])) for n, group in enumerate(groups)
        ]
        return sorted(passages, key=lambda passage: passage.group.is_short)


@dataclass(slots=True)
class _Group:
    """Matches that are shown together, and their block."""

    matches: Sequence[Any]
    block: Span
    is_short: bool


class _Passage(Fragment):  # type: ignore[misc]
    """A fragment that finds its extent when asked: most are scored and never shown."""

    def __init__(self, layout: "_Layout", group: _Group, bounds: Span) -> None:
        self.text = layout.text
        self.matches = group.matches
        self.matched_terms = {match.text for match in group.matches}
        self.group = group
        self._layout = layout
        self._bounds = bounds

    @cached_property
    def _extent(self) -> Span:
        return self._layout.extent(self.group, self._bounds)

    @property
    def startchar(self) -> int:
        return self._extent[0]

    @property
    def endchar(self) -> int:
        return self._extent[1]


@dataclass
class _Layout:
    text: str
    block_at: Callable[[int], Span]
    maxchars: int

    def opening(self) -> Span:
        first = VISIBLE.search(self.text)
        start = first.start() if first else 0
        return start, self._widen(start, len(self.text), self.maxchars)

    def groups(self, matches: Sequence[Any]) -> Iterator[_Group]:
        """Gather each block's matches. A crowd that can't fit is split at its widest gap."""
        first, block, is_short = 0, (0, 0), False
        while first < len(matches):
            if matches[first].startchar >= block[1]:
                block = self.block_at(matches[first].startchar)
                is_short = block[1] - block[0] < 2 * _SHORT_BLOCK
            used, widest, split = _length(matches[first]), 0, first + 1
            for n in range(first + 1, len(matches) + 1):
                if n == len(matches) or matches[n].startchar >= block[1]:
                    split = n
                    break
                gap = width(self.text, matches[n - 1].endchar, matches[n].startchar)
                if gap >= widest:
                    widest, split = gap, n
                used += gap + _length(matches[n])
                if used > self.maxchars * 4 // 5:
                    break
            yield _Group(matches[first:split], block, is_short)
            first = split

    def fence(self, before: _Group, after: _Group) -> int:
        """The place between two groups that neither's fragment may pass."""
        low, high = before.matches[-1].endchar, after.matches[0].startchar
        if before.block != after.block:
            return int(min(max(after.block[0], low), high))
        return int(low + high) // 2

    def extent(self, group: _Group, bounds: Span) -> Span:
        start, end = group.matches[0].startchar, group.matches[-1].endchar
        room = self.maxchars - width(self.text, start, end)
        if room < 0:
            return start, end if len(group.matches) > 1 else reach(
                self.text, start, end, self.maxchars
            )
        low, high = self._surroundings(group.block, bounds)
        low, high = min(low, start), max(high, end)
        room_after = width(self.text, end, reach(self.text, end, high, room - room // 2))
        new_start = self._widen(start, low, room - room_after)
        return new_start, self._widen(end, high, room - width(self.text, new_start, start))

    def _surroundings(self, block: Span, bounds: Span) -> Span:
        """The block, with its neighbours if it is short."""
        text = self.text
        low, high = max(block[0], bounds[0]), min(block[1], bounds[1])
        while width(text, low, high) < _SHORT_BLOCK:
            before = reach(text, low, bounds[0], 2)
            after = reach(text, high, bounds[1], 2)
            wider_low = max(self.block_at(before)[0], bounds[0]) if before < low else low
            wider_high = min(self.block_at(after - 1)[1], bounds[1]) if after > high else high
            narrow = low, high
            if width(text, low, wider_high) <= 2 * _SHORT_BLOCK:
                high = wider_high
            elif width(text, low, high) < _LABEL:
                return low, wider_high
            if width(text, wider_low, high) <= 2 * _SHORT_BLOCK:
                low = wider_low
            if (low, high) == narrow:
                break
        return low, high

    def _widen(self, origin: int, limit: int, room: int) -> int:
        farthest = reach(self.text, origin, limit, room)
        return farthest if farthest in (0, len(self.text)) else cut(self.text, origin, farthest)


def _length(match: Any) -> int:
    return int(match.endchar - match.startchar)
