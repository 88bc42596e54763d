"""Matches become the tokens that Whoosh's fragmenters, scorers and formatters expect.

Those work on a text, so each match moves from the source to the stripped text. Matches that overlap
or touch, as the pairs of characters in 灯台守 do, become one token, which has all their words.

A word weighs `idf * sqrt(form / count)`. Its idf says how much it tells of what
was asked. But a word that is all over this value, as "Tesla" is in a page about him, hardly tells
one of its sentences from another: hence its count here. `form` is the weight of the form that
matched. The root softens both.
"""

import copy
import math
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, Self

from whoosh.highlight import DEFAULT_CHARLIMIT

from ..folding import shape_of
from ..offsets import MappedText
from .cutting import WORD
from .field_query import WordMatch
from .view import View


@dataclass
class MatchToken:
    """A match token is a matched stretch of text.

    To a fragmenter, scorer or formatter it is a Token.
    """

    startchar: int
    endchar: int
    text: str
    """The name of its first word: a term."""
    weights: dict[str, float]
    """The weight of each of its words, by name."""
    pos: int = 0
    continues: bool = False
    """True for a later word of a phrase."""
    matched: bool = True

    # Whoosh reads these of any token.
    boost, mode = 1.0, "index"
    positions = chars = True
    stopped = removestops = False

    def copy(self) -> Self:
        return copy.copy(self)


class MatchTokens:
    """This class holds a value's tokens, in order.

    They are held in columns, and made when they are asked for.
    """

    def __init__(self, view: View, matches: Iterable[WordMatch]) -> None:
        self.view = view
        self._starts, self._ends, self._positions = array("q"), array("q"), array("q")
        self._continues = bytearray()
        self._weights: list[dict[str, float]] = []
        """The weights of each token's words. Tokens of one form share a dict."""
        counts: defaultdict[str, int] = defaultdict(int)
        weights_of = cache(lambda name, idf, form: {name: idf * math.sqrt(max(form, 0))})
        text_span, ends = view.mapped.text_span, self._ends
        for start, end, position, _, (name, idf, _, _), form, continues in matches:
            start, end = text_span(start, end)
            weights = weights_of(name, idf, form)
            if ends and start <= ends[-1]:
                ends[-1] = max(ends[-1], end)
                if weights[name] > self._weights[-1].get(name, -1):
                    self._weights[-1] = self._weights[-1] | weights
            elif view.text[start:end].strip():
                self._starts.append(start)
                ends.append(end)
                self._positions.append(position)
                self._continues.append(continues)
                self._weights.append(weights)
            if not continues:
                counts[name] += 1
        for weights in {id(weights): weights for weights in self._weights}.values():
            for name in weights:
                weights[name] /= math.sqrt(counts[name] or 1)

    def __bool__(self) -> bool:
        return bool(self._starts)

    def __iter__(self) -> Iterator[MatchToken]:
        """Yield the tokens, but those of the `<title>` only if there is no other."""
        count = len(self._starts)
        edges = [0, *(bisect_left(self._starts, edge) for edge in self.view.titles), count]
        outside_titles = [run for run in map(range, edges[::2], edges[1::2]) if run]
        return map(self._token, chain(*outside_titles) if outside_titles else range(count))

    def within(self, start: int, end: int) -> list[MatchToken]:
        """Return the tokens that overlap this span."""
        numbers = range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        return list(map(self._token, numbers))

    def _token(self, n: int) -> MatchToken:
        weights = self._weights[n]
        name, continues = next(iter(weights)), bool(self._continues[n])
        return MatchToken(
            self._starts[n], self._ends[n], name, weights, self._positions[n], continues
        )


def stock_fragments(fragmenter: Any, collapsed: MappedText, tokens: MatchTokens) -> Any:
    """Run one of Whoosh's fragmenters on the text with its white space collapsed."""
    if getattr(fragmenter, "charlimit", None) == DEFAULT_CHARLIMIT:
        fragmenter = copy.copy(fragmenter)
        fragmenter.charlimit = None  # A limit that nobody chose shouldn't hide a deep match.
    matches = list(tokens)
    for match in matches:
        match.startchar, match.endchar = collapsed.text_span(match.startchar, match.endchar)
    if fragmenter.must_retokenize():
        return fragmenter.fragment_tokens(collapsed.text, _among_words(collapsed.text, matches))
    return fragmenter.fragment_matches(collapsed.text, matches)


def _among_words(text: str, matches: list[MatchToken]) -> Iterator[MatchToken]:
    """Yield the matches and the words between them, by which Whoosh measures context."""
    shape, position = shape_of(text), 0
    for match in [*matches, None]:
        for word in WORD.finditer(shape, position, match.startchar if match else len(text)):
            yield MatchToken(*word.span(), text[word.start() : word.end()], {}, matched=False)
        if match:
            yield match
            position = match.endchar
