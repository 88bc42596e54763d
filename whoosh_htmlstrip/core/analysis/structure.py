"""Give each word its offsets in the HTML, its position and its boost.

In `<h1>Low</h1><p>tide`, with a gap of 100, "Low" gets 4:7, position 0 and the h1's boost. "tide"
gets 15:19 and position 101, so that no phrase joins the two.

`Structure` answers questions about one offset in a page. `placed` asks them for a stream of words.
"""

import re
import sys
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise

from ..offsets import MappedText, copied_stretch_at, copied_stretches
from ..page.layout import Layout
from .tokens import PlacedWord, Word

_SPACE = re.compile(r"\s")


class Structure:
    """A structure holds the boosts, gaps and parts of words that the options give one page.

    :param analyze: finds the words of a text. It is used for the parts of a word.
    """

    def __init__(
        self,
        layout: Layout,
        analyze: Callable[[str], Iterator[Word]],
        boosts: Mapping[str, float],
        gap: int,
        split_inline: bool,
    ) -> None:
        self.layout, self.gap = layout, gap
        self._analyze, self._split_inline = analyze, split_inline
        # For each boost, highest first, where its elements start and end, in turn.
        self._boosted = [
            (boosts[selector], array("q", chain.from_iterable(layout.spans_of(selector))))
            for selector in sorted(boosts, key=boosts.__getitem__, reverse=True)
        ]
        # Words that overlap, as n-grams do, would give the same part again.
        self._parts_seen: set[tuple[str, int]] = set()
        self._parts_end = 0

    def boost_at(self, offset: int) -> tuple[float, int, int]:
        """Return the highest boost at an offset of the source, and a span in which it holds."""
        low, high = 0, sys.maxsize
        for boost, edges in self._boosted:
            after = bisect_right(edges, offset)
            if after > 0:
                low = max(low, edges[after - 1])
            if after < len(edges):
                high = min(high, edges[after])
            if after % 2:  # Past a start, and not past its end.
                return boost, low, high
        return 1.0, low, high

    def joins_blocks(self, start: int, end: int) -> bool:
        """Return whether a variant with this span of the text, such as a pair, crosses a break."""
        layout = self.layout
        if not (layout.page.is_reading and _SPACE.search(layout.mapped.text, start, end)):
            return False
        return layout.has_break(*layout.mapped.source_span(start, end))

    def parts_of(self, position: int, start: int, end: int) -> Iterator[PlacedWord]:
        """Yield the parts of a word that spans inline tags. `start:end` is its span in the text.

        `<a>Home</a><a>Shop</a>` is the word "homeshop", with the parts "home" and "shop". They
        share the word's position, so its neighbours are their neighbours in a phrase.
        """
        mapped = self.layout.mapped
        if start >= self._parts_end:
            self._parts_seen.clear()
        self._parts_end = max(self._parts_end, end)
        # In `<a>Home</a><a>C++</a>` the word is "homec", but its last part is "c++".
        signs = next((sign for sign in ("++", "#") if mapped.text.startswith(sign, end)), "")
        for cuts in filter(None, self._ways_to_cut(start, end)):
            for at, part_end in pairwise(chain([start], cuts, [end + len(signs)])):
                for term, _, first, last, _, token in self._analyze(mapped.text[at:part_end]):
                    if (term, at + first) not in self._parts_seen:
                        self._parts_seen.add((term, at + first))
                        low, high = mapped.source_span(at + first, at + last)
                        boost, _, _ = self.boost_at(low)
                        yield term, position, low, high, boost, token

    def _ways_to_cut(self, start: int, end: int) -> Iterator[Sequence[int]]:
        """Yield each way to cut a word, as the offsets in the text at which it is cut."""
        layout = self.layout
        span = layout.mapped.source_span(start, end)
        if self._split_inline:
            yield layout.seams(*span)
            yield layout.seams_between_siblings(*span)  # "home", in `<a><b>H</b>ome</a><a>Shop`.
        if not _SPACE.search(layout.mapped.text, start, end):  # A keyword of several words is kept.
            yield layout.footnote_seams(*span)


def placed(
    words: Iterable[Word], mapped: MappedText, structure: Structure | None, are_few: bool = False
) -> Iterator[PlacedWord]:
    """Give the words of `mapped.text` their spans in `mapped.source`, and what `structure` adds.

    :param are_few: search the map for each word. For all of a page's words, it is a tenth quicker
        to pass along the whole map.
    """
    if not structure:
        return _in_source(words, mapped, None, are_few)
    layout = structure.layout
    in_page = _in_source(words, layout.mapped, structure, are_few)
    if layout.page.source is mapped.source:
        return in_page
    to_value = layout.before.source_span  # Other char filters ran ahead of the stripping.
    return (
        (term, position, *to_value(start, end), boost, token)
        for term, position, start, end, boost, token in in_page
    )


def _in_source(
    words: Iterable[Word], mapped: MappedText, structure: Structure | None, are_few: bool
) -> Iterator[PlacedWord]:
    """Place each word, with three answers that are kept from the word before it.

    Each takes a search, and neighbours nearly always share it, so we keep it with the range in
    which it holds. Searching afresh makes indexing a sixth slower.

    - `shift` leads from the text to the source, within `low:high` of the text.
    - `boost` holds within `boost_low:boost_high` of the source.
    - `skipped`, the sum of the gaps so far, holds up to `block_end` in the source.

    Words may run backwards. They still get their spans and boosts, but no gap is taken back.
    """
    stretches = () if are_few else copied_stretches(mapped)  # Setting it up copies the map.
    low = high = shift = 0
    boost, boost_low, boost_high = 1.0, 0, 0 if structure else sys.maxsize
    gap = structure.gap if structure else 0
    skipped, block_end = -gap, 0 if gap else sys.maxsize  # The first block has no gap before it.
    for term, position, start, end, is_variant, token in words:
        if start >= high and are_few:
            low, high, shift = copied_stretch_at(mapped, start)
        elif start >= high:
            for low, high, shift in stretches:  # noqa: B007
                if start < high:
                    break
        first, last = start + shift, end + shift
        is_copied = low <= start < end <= high
        if is_copied and boost_low <= first < boost_high and first < block_end:
            yield term, position + skipped, first, last, boost, token
            continue

        if not is_copied:
            if is_variant and structure and structure.joins_blocks(start, end):
                continue
            first, last = mapped.source_span(start, end)
        if structure and first >= block_end:
            block_end, skipped = structure.layout.next_break(first), skipped + gap
        if structure and not boost_low <= first < boost_high:
            boost, boost_low, boost_high = structure.boost_at(first)
        yield term, position + skipped, first, last, boost, token
        if structure and not is_copied and not is_variant:
            yield from structure.parts_of(position + skipped, start, end)
