"""Gathering matches that belong together, and giving them context. Places are in a `View`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from whoosh.highlight import Fragment, Fragmenter

from ..offsets import Span
from ..page.layout import Block
from ..scan.elements import HEADINGS
from .cutting import Core, best_extent
from .view import View

_SHORT_BLOCK = 40
"""A block narrower than this says too little alone, and takes in neighbours that fit whole."""
_LABEL = 20
"""A block narrower than this runs on into the text after it, as a heading does."""
_LONG_BLOCK = 160
_SENTENCE_ENDS = tuple('.!?:)"”。！？।؟')
_HEADS_TEXT = HEADINGS | {"dt"}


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
        """For Whoosh's own highlighter, which wants every fragment at once and none overlapping."""
        view = View(text, block_at=block_at)
        groups = list(groups_of(view, matched_tokens, self.maxchars))
        if not groups:
            return [Fragment(text, [], *opening(view, self.maxchars))]
        fragments: list[Fragment] = []
        fences = [*(group.matches[0].startchar for group in groups[1:]), len(text)]
        for group, fence in zip(groups, fences, strict=True):
            extent = group.extent(fragments[-1].endchar if fragments else 0, fence)
            fragments.append(Fragment(text, group.matches, *extent))
        return fragments


def groups_of(view: View, matches: Iterable[Any], size: int) -> Iterator[Group]:
    """Gather each block's matches. A crowd that can't fit is split at its widest gap."""
    crowd: list[Any] = []
    gaps: list[int] = []
    block, used, most = Block(0, 0), 0, size * 4 // 5
    for match in matches:
        if match.startchar >= block.end:
            if crowd:
                yield Group(view, crowd, block, size)
            crowd, gaps, used, block = [], [], 0, view.block_at(match.startchar)
        gap = match.startchar - crowd[-1].endchar if crowd else 0
        gaps.append(view.width(crowd[-1].endchar, match.startchar) if gap > _LABEL else gap)
        crowd.append(match)
        used += gaps[-1] + match.endchar - match.startchar
        while used > most and len(crowd) > 1:
            split = max(reversed(range(1, len(crowd))), key=gaps.__getitem__)
            yield Group(view, crowd[:split], block, size)
            crowd, gaps = crowd[split:], [0, *gaps[split + 1 :]]
            used = sum(gaps) + sum(match.endchar - match.startchar for match in crowd)
    if crowd:
        yield Group(view, crowd, block, size)


def opening(view: View, size: int) -> Span:
    """The start of the first section. The title is shown elsewhere, so it is the last resort."""
    end = len(view.text)
    start = view.titles[1] if view.titles and not view.trimmed(0, view.titles[0]) else 0
    start, _ = view.trimmed(start, end) or view.trimmed(0, end) or (0, 0)
    end, section = view.reach(start, end, size), view.section_at(start)
    place = start
    while 0 <= place < end and view.section_at(place) == section:
        place = view.next_visible(view.block_at(place).end)
    return _best_within(
        view, Core(start, start, start), (start, place if 0 <= place < end else end), size
    )


class Group(Fragment):  # type: ignore[misc]
    """Matches to show together. Its extent is found when asked for: most are never shown."""

    def __init__(self, view: View, matches: list[Any], block: Block, size: int) -> None:
        self.text, self.matches, self.block = view.text, matches, block
        self._view, self._size = view, size

    @property
    def matched_terms(self) -> set[str]:
        return {match.text for match in self.matches}

    @property
    def startchar(self) -> int:
        return self._free_extent[0]

    @property
    def endchar(self) -> int:
        return self._free_extent[1]

    @cached_property
    def _free_extent(self) -> Span:
        return self.extent(0, len(self.text))

    @property
    def reads_well(self) -> bool:
        """Whether this is prose, or heads some. A menu or a table of contents does neither."""
        (start, end, name), view = self.block, self._view
        if name in _HEADS_TEXT:  # An h1 mostly repeats the title.
            following = view.next_visible(end)
            return (
                name != "h1" and following >= 0 and view.block_at(following).name not in _HEADS_TEXT
            )
        if name == "pre" or end - start < _SHORT_BLOCK:
            return False
        words = self.text[max(start, end - 2 * _LONG_BLOCK) : end].strip()
        return len(words) >= (_SHORT_BLOCK if words.endswith(_SENTENCE_ENDS) else _LONG_BLOCK)

    def extent(self, low: int, high: int) -> Span:
        """The matches with their context, within these bounds."""
        if whole := self._whole_block(low, high):
            return whole
        inside = [match for match in self.matches if low < match.endchar and match.startchar < high]
        firsts = {match.text: min(match.endchar, high) for match in reversed(inside)}
        core = Core(
            max(inside[0].startchar, low), max(firsts.values()), min(inside[-1].endchar, high)
        )
        return _best_within(self._view, core, self._surroundings(core, low, high), self._size)

    def _whole_block(self, low: int, high: int) -> Span | None:
        """The usual case: the block says enough, and fits."""
        start, end, name = self.block
        is_free = low <= start and self.matches[-1].endchar <= end <= high
        if not is_free or name in _HEADS_TEXT or end - start > 2 * self._size:
            return None
        return (
            self._view.trimmed(start, end)
            if _SHORT_BLOCK <= self._view.width(start, end) <= self._size
            else None
        )

    def _surroundings(self, core: Core, low: int, high: int) -> Span:
        """The block, and its neighbours in the section if it says too little."""
        view = self._view
        start, end = max(self.block.start, low), min(max(self.block.end, core.end), high)
        low, high = view.reach(core.start, low, self._size), view.reach(core.end, high, self._size)
        start, end = max(start, low), min(end, high)
        runs_on = self.block.name in _HEADS_TEXT
        while (width := view.width(start, end)) < _SHORT_BLOCK or runs_on:
            narrow = start, end
            if after := self._neighbour(view.trimmed(end, high), 0):
                wider = min(after.end, high)
                if view.width(start, wider) <= 2 * _SHORT_BLOCK:
                    end = wider
                elif width < _LABEL or runs_on:
                    return start, wider
            before = None if runs_on else self._neighbour(view.trimmed(low, start), 1)
            if before and before.start >= low and view.width(before.start, end) <= 2 * _SHORT_BLOCK:
                start = before.start
            if (start, end) == narrow:
                break
        return start, end

    def _neighbour(self, side: Span | None, edge: int) -> Block | None:
        """The block at one edge of this text, if it is in the same section."""
        if not side:
            return None
        view, place = self._view, side[edge] - edge
        is_near = view.section_at(place) == view.section_at(self.matches[0].startchar)
        return view.block_at(place) if is_near else None


def _best_within(view: View, core: Core, bounds: Span, size: int) -> Span:
    low, high = (view.reach(core.start, bound, size) for bound in bounds)
    if high - low > size // 2:  # Otherwise it fits, even with a dot between each two characters.
        tidy = view.tidy(low, high)
        start, enough = tidy.text_span(core.start, core.enough)
        core = Core(start, enough, tidy.text_span(core.start, core.end)[1])
        extent = best_extent(tidy.text, core, size, starts_block=not view.cuts_block(low))
        low, high = tidy.source_span(*extent)
    return view.trimmed(low, high) or (low, low)
