"""Token streams changed by a page's structure. Offsets here are in the filtered text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from whoosh.analysis import Token

from ..markup.outline import Outline
from ..offsets import union
from .tokens import copy_token, span_of


def with_inline_parts(
    tokens: Iterator[Token], text: str, outline: Outline, analyze: Callable[[str], Iterator[Token]]
) -> Iterator[Token]:
    """Follow each word that spans inline tags with its parts.

    The parts share the word's position, so its neighbours are their neighbours in a phrase.
    """
    seams = outline.seams()
    seen = set()  # Overlapping tokens have parts in common.
    for token in tokens:
        start, end = span_of(token, text)
        position = getattr(token, "pos", 0)
        yield token
        inside = seams[bisect_right(seams, start) : bisect_left(seams, end)]
        if not inside:
            continue
        for part_start, part_end in pairwise([start, *inside, end]):
            part_text = text[part_start:part_end]
            for part in map(copy_token, analyze(part_text)):
                first, last = span_of(part, part_text)
                part.pos, part.startchar, part.endchar = (
                    position,
                    part_start + first,
                    part_start + last,
                )
                if (key := (part.text, part.startchar)) not in seen:
                    seen.add(key)
                    yield part


def with_block_gaps(
    tokens: Iterator[Token], text: str, outline: Outline, gap: int
) -> Iterator[Token]:
    block_end, shift = -1, -gap
    for token in map(copy_token, tokens):
        start, _ = span_of(token, text)
        if start >= block_end:
            _, block_end = outline.block_at(start)
            shift += gap
        token.pos = getattr(token, "pos", 0) + shift
        yield token


def with_boosts(
    tokens: Iterator[Token], text: str, outline: Outline, boosts: Mapping[str, float]
) -> Iterator[Token]:
    """Multiply each token's boost by the highest of those whose selectors cover its start."""
    selectors = tuple(sorted(boosts, key=boosts.__getitem__, reverse=True))
    regions = [
        (boosts[selector], [edge for span in union(spans) for edge in span])
        for selector, spans in zip(selectors, outline.spans_of(selectors), strict=True)
    ]
    for token in tokens:
        start, _ = span_of(token, text)
        for boost, edges in regions:
            if bisect_right(edges, start) % 2:
                token = copy_token(token)
                token.boost *= boost
                break
        yield token
