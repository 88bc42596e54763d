"""Matches as the tokens that Whoosh's fragmenters, scorers and formatters expect."""

import copy
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from whoosh.highlight import DEFAULT_CHARLIMIT, Fragment

from ..analysis.folding import shape_of
from ..offsets import MappedText
from .cutting import WORD
from .matches import Matches
from .view import View


@dataclass(slots=True)
class MatchToken:
    """A matched stretch of text. To a fragmenter, scorer or formatter it is a Token."""

    startchar: int
    endchar: int
    text: str
    terms: set[str]
    pos: int = 0
    rarity: float = 1.0
    """One over the number of times that its term matched in the page."""
    boost: float = 1.0
    matched: bool = True
    stopped: bool = False
    positions: bool = True
    chars: bool = True
    removestops: bool = False
    mode: str = "index"

    def copy(self) -> Self:
        return copy.copy(self)


class MatchTokens:
    """The matches as ranges of the view, with those that overlap or touch made one."""

    def __init__(self, view: View, shown: MappedText, matches: Matches) -> None:
        self._starts, self._ends, self._positions = array("q"), array("q"), array("q")
        self._terms: list[str] = []
        self._more_terms: dict[int, set[str]] = {}
        text_span, starts, ends = shown.text_span, self._starts, self._ends
        for start, end, position, term, _, _ in matches.found:
            start, end = text_span(start, end)
            if ends and start <= ends[-1]:
                ends[-1] = max(ends[-1], end)
                if term != self._terms[-1]:
                    self._more_terms.setdefault(len(ends) - 1, set()).add(term)
            elif view.text[start:end].strip():
                starts.append(start)
                ends.append(end)
                self._positions.append(position)
                self._terms.append(term)
        self._counts = Counter(self._terms)
        # The title is shown beside the snippet, so it counts only if nothing else matched.
        edges = [
            0,
            *(bisect_left(starts, edge) for edge in (view.titles if starts else ())),
            len(starts),
        ]
        self._runs = [run for run in map(range, edges[::2], edges[1::2]) if run] or [
            range(len(starts))
        ]

    def __bool__(self) -> bool:
        return bool(self._starts)

    def __iter__(self) -> Iterator[MatchToken]:
        return (self._token(number) for run in self._runs for number in run)

    def within(self, start: int, end: int) -> list[MatchToken]:
        return list(
            map(self._token, range(bisect_right(self._ends, start), bisect_left(self._starts, end)))
        )

    def _token(self, n: int) -> MatchToken:
        term = self._terms[n]
        terms = {term, *self._more_terms.get(n, ())}
        return MatchToken(
            self._starts[n], self._ends[n], term, terms, self._positions[n], 1 / self._counts[term]
        )


def stock_fragments(
    fragmenter: Any, collapsed: MappedText, tokens: MatchTokens
) -> Iterable[Fragment]:
    if getattr(fragmenter, "charlimit", None) == DEFAULT_CHARLIMIT:
        fragmenter = copy.copy(fragmenter)
        fragmenter.charlimit = None  # A limit that nobody chose shouldn't hide a deep match.
    matches = list(tokens)
    for match in matches:
        match.startchar, match.endchar = collapsed.text_span(match.startchar, match.endchar)
    if fragmenter.must_retokenize():
        return fragmenter.fragment_tokens(collapsed.text, _among_words(collapsed.text, matches))  # type: ignore[no-any-return]
    return fragmenter.fragment_matches(collapsed.text, matches)  # type: ignore[no-any-return]


def _among_words(text: str, matches: list[MatchToken]) -> Iterator[MatchToken]:
    """The matches and the words between them, by which Whoosh's fragmenters measure context."""
    shape, position = shape_of(text), 0
    for match in [*matches, None]:
        for word in WORD.finditer(shape, position, match.startchar if match else len(text)):
            yield MatchToken(*word.span(), text[word.start() : word.end()], set(), matched=False)
        if match:
            yield match
            position = match.endchar
