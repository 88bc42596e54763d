"""One pass that gives each token what its place calls for: offsets, a gap, a boost."""

import re
import sys
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, pairwise

from ..offsets import MappedText, copied_stretches
from ..page.layout import Layout
from .tokens import Placed, Word

_SPACE = re.compile(r"\s")


class Structure:
    """What an analyzer's options make of one page. Places are in the page's source."""

    def __init__(
        self,
        layout: Layout,
        analyze: Callable[[str], Iterator[Word]],
        boosts: Mapping[str, float],
        gap: int,
        split_inline: bool,
    ) -> None:
        self._layout, self._analyze = layout, analyze
        self.gap, self._split_inline = gap, split_inline
        self.next_break = layout.next_break
        self._regions = [
            (boosts[selector], array("q", chain.from_iterable(layout.spans_of(selector))))
            for selector in sorted(boosts, key=boosts.__getitem__, reverse=True)
        ]
        self._parts_seen: set[tuple[str, int]] = set()
        self._parts_end = 0

    def boost_at(self, place: int) -> tuple[float, int, int]:
        """The highest boost that covers this place, and a span in which that can't change."""
        low, high = 0, sys.maxsize
        for boost, edges in self._regions:
            after = bisect_right(edges, place)
            low = max(low, edges[after - 1]) if after else low
            high = min(high, edges[after]) if after < len(edges) else high
            if after & 1:
                return boost, low, high
        return 1.0, low, high

    def parts_of(self, position: int, start: int, end: int) -> Iterator[Placed]:
        """The other readings of a word that spans inline tags. `start:end` is in the text.

        The parts share the word's position, so its neighbours are their neighbours in a phrase.
        """
        layout, text = self._layout, self._layout.mapped.text
        if start >= self._parts_end:
            self._parts_seen.clear()  # Only tokens that overlap have parts in common.
        self._parts_end = max(self._parts_end, end)
        span = layout.mapped.source_span(start, end)
        readings = (
            [layout.seams(*span), layout.seams_between_siblings(*span)]
            if self._split_inline
            else []
        )
        if not _SPACE.search(text, start, end):
            readings.append(layout.footnote_seams(*span))
        signs = next((sign for sign in ("++", "#") if text.startswith(sign, end)), "")  # C++, C#
        for seams in filter(None, readings):
            for at, part_end in pairwise(chain([start], seams, [end + len(signs)])):
                for term, _, first, last, _, token in self._analyze(text[at:part_end]):
                    if (term, at + first) not in self._parts_seen:
                        self._parts_seen.add((term, at + first))
                        low, high = layout.mapped.source_span(at + first, at + last)
                        yield term, position, low, high, self.boost_at(low)[0], token


def placed(
    words: Iterable[Word], mapped: MappedText, structure: Structure | None = None
) -> Iterator[Placed]:
    """The words, with spans in `mapped.source`.

    Most lie in the same copied stretch, block and element as the last, so each of those is kept
    until a word leaves it.
    """
    stretches = copied_stretches(mapped)
    low = high = shift = boost_low = 0
    boost_high = 0 if structure else sys.maxsize
    block_end = 0 if structure and structure.gap else sys.maxsize
    boost, skipped = 1.0, -structure.gap if structure else 0
    for term, position, start, end, is_variant, token in words:
        if start >= high:
            for low, high, shift in stretches:  # noqa: B007
                if start < high:
                    break
        first, last = start + shift, end + shift
        if low <= start < end <= high and boost_low <= first < boost_high and first < block_end:
            yield term, position + skipped, first, last, boost, token
            continue

        if not (is_copied := low <= start < end <= high):
            first, last = mapped.source_span(start, end)
        if structure and first >= block_end:
            block_end, skipped = structure.next_break(first), skipped + structure.gap
        if structure and not boost_low <= first < boost_high:
            boost, boost_low, boost_high = structure.boost_at(first)
        yield term, position + skipped, first, last, boost, token
        if structure and not is_copied and not is_variant:
            yield from structure.parts_of(position + skipped, start, end)
