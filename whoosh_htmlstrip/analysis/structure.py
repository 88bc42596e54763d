"""One pass that gives each token what its place calls for: offsets, a gap, a boost."""

import re
import sys
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, pairwise

from whoosh.analysis import Token

from ..offsets import MappedText, copied_stretch
from ..page.layout import Layout
from .tokens import copy_token, span_of

_SPACE = re.compile(r"\s")


class Structure:
    """What an analyzer's options make of one page. Places are in the page's source."""

    def __init__(
        self,
        layout: Layout,
        analyze: Callable[[str], Iterator[Token]],
        boosts: Mapping[str, float],
        gap: int,
        split_inline: bool,
    ) -> None:
        self._layout, self._analyze = layout, analyze
        self._gap, self._split_inline = gap, split_inline
        self._breaks = layout.breaks() if gap else ()
        self._regions = [
            (boosts[selector], array("q", chain.from_iterable(layout.spans_of(selector))))
            for selector in sorted(boosts, key=boosts.__getitem__, reverse=True)
        ]
        self._parts_seen: set[tuple[str, int]] = set()
        self._parts_end = 0

    def gap_at(self, place: int) -> tuple[int, int]:
        """The gap before a block, and where the block that holds this place ends."""
        after = bisect_right(self._breaks, place)
        return self._gap, self._breaks[after] if after < len(self._breaks) else sys.maxsize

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

    def parts_of(self, token: Token, start: int, end: int) -> Iterator[Token]:
        """The other readings of a word that spans inline tags. Offsets here are in the text.

        The parts share the word's position, so its neighbours are their neighbours in a phrase.
        """
        layout, text = self._layout, self._layout.mapped.text
        if getattr(token, "is_variant", False):
            return
        if start >= self._parts_end:
            self._parts_seen.clear()  # Only tokens that overlap have parts in common.
        self._parts_end = max(self._parts_end, end)
        span = layout.mapped.source_span(start, end)
        readings = [layout.seams(*span)] if self._split_inline else []
        if not _SPACE.search(text, start, end):
            readings.append(layout.footnote_seams(*span))
        for seams in filter(None, readings):
            for part_start, part_end in pairwise(chain([start], seams, [end])):
                piece = text[part_start:part_end]
                for part in map(copy_token, self._analyze(piece)):
                    first, last = span_of(part, piece)
                    part.pos = getattr(token, "pos", 0)
                    part.startchar, part.endchar = part_start + first, part_start + last
                    if (key := (part.text, part.startchar)) not in self._parts_seen:
                        self._parts_seen.add(key)
                        yield part


def placed(
    tokens: Iterable[Token], mapped: MappedText, structure: Structure | None = None
) -> Iterator[Token]:
    """Copies of the tokens, with offsets into `mapped.source`.

    Most words lie in the same copied stretch, block and element as the last, so each of those
    is kept until a token leaves it.
    """
    text, stretch_at = mapped.text, copied_stretch(mapped)
    low = high = shift = boost_low = 0
    boost_high = block_end = 0 if structure else sys.maxsize
    boost, skipped = 1.0, None if structure else 0
    for word in tokens:
        try:
            start, end = word.startchar, word.endchar
        except AttributeError:
            start, end = span_of(word, text)
        if not low <= start < end <= high:
            low, high, shift = stretch_at(start)
        is_copied = low <= start < end <= high
        readings: Iterable[Token] = (word,)
        if structure and not is_copied:
            readings = chain(readings, structure.parts_of(word, start, end))

        for reading in readings:
            token = copy_token(reading)
            if is_copied:
                place = token.startchar = start + shift
                token.endchar = end + shift
            else:
                token.startchar, token.endchar = mapped.source_span(*span_of(reading, text))
                place = token.startchar
            if structure:
                if place >= block_end and reading is word:
                    gap, block_end = structure.gap_at(place)
                    skipped = 0 if skipped is None else skipped + gap
                if not boost_low <= place < boost_high:
                    boost, boost_low, boost_high = structure.boost_at(place)
                if skipped:
                    token.pos = getattr(token, "pos", 0) + skipped
                token.boost *= boost
            yield token
