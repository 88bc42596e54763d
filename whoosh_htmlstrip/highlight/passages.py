"""Step two: the passages that best show why a value matched."""

import copy
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from whoosh.highlight import DEFAULT_CHARLIMIT, Fragment

from ..analysis.folding import shape_of
from ..offsets import MappedText, Span
from .cutting import BETWEEN_BLOCKS, WORD
from .fragmenter import BlockFragmenter, Group, MatchToken, groups_of, opening
from .matches import Matches
from .view import View

_CANDIDATES_PER_PASSAGE = 4
_CONTEXT_COMPARED = 60


class Passage(Fragment):  # type: ignore[misc]
    """A stretch of a view, cut out and tidied. `matches` are ranges of its own `text`."""

    def __init__(self, view: View, tokens: "_Tokens", start: int, end: int) -> None:
        self.view, self.span = view, (start, end)
        self.tidy = view.tidy(start, end)
        self.tokens = tokens.within(start, end)
        """The same matches, as ranges of the view."""
        moved = (
            (match, *self.tidy.text_span(match.startchar, match.endchar)) for match in self.tokens
        )
        matches = [replace(match, startchar=a, endchar=b) for match, a, b in moved if a < b]
        super().__init__(self.tidy.text, matches)
        self.cut_before, self.cut_after = view.cuts_block(start), view.cuts_block(end)

    def joint(self, later: "Passage") -> str | None:
        """What stands between the two, if no text does."""
        end, start = self.span[1], later.span[0]
        if start < end or self.view.trimmed(end, start):
            return None
        return " " * (end < start) if self.cut_after else BETWEEN_BLOCKS


def distinct_terms_score(fragment: Any) -> float:
    """One point for each distinct term, and less than one more to break ties."""
    matches = fragment.matches
    if not matches:
        return 0
    score = 0.4 * (isinstance(fragment, Group) and fragment.reads_well)
    if len(matches) == 1:
        return len(matches[0].terms) + score + 0.2 * float(matches[0].rarity)
    has_phrase = any(
        b.startchar <= a.endchar + 1 and a.text != b.text for a, b in pairwise(matches)
    )
    score += (
        0.3 * has_phrase
        + 0.2 * max(match.rarity for match in matches)
        + 0.09 * (1 - 1 / len(matches))
    )
    return float(len(_terms_of(fragment)) + score)


def best_passages(
    matches: Matches, highlighter: Any, top: int, minscore: float, fallback: bool = False
) -> list[Passage]:
    """`highlighter` has the fragmenter, the scorer and the order. `fallback` is for no match."""
    shown, fragmenter = matches.document.shown, highlighter.fragmenter
    view = View(shown.mapped.text, shown.layout)
    tokens = _Tokens(view, shown.mapped, matches)
    is_ours = isinstance(fragmenter, BlockFragmenter)
    size = (fragmenter if is_ours else BlockFragmenter()).maxchars
    if not tokens and fallback:
        return _Choice(view, tokens, size).of([Fragment(view.text, [], *opening(view, size))], top)

    back = None
    if is_ours and type(fragmenter).fragment_matches is BlockFragmenter.fragment_matches:
        fragments: Iterable[Fragment] = groups_of(view, tokens, size)
        if not tokens and minscore <= highlighter.scorer(Fragment(view.text, [], 0, 0)):
            fragments = [Fragment(view.text, [], *opening(view, size))]
    elif is_ours:
        fragments = fragmenter.fragment_matches(
            view.text, list(tokens), lambda at: view.block_at(at)[:2]
        )
    else:
        back = view.collapsed()
        fragments = _stock_fragments(fragmenter, back, tokens)

    ranked = _ranked(fragments, highlighter.scorer, minscore, top * _CANDIDATES_PER_PASSAGE)
    if back:
        ranked = [
            Fragment(view.text, [], *back.source_span(f.startchar, f.endchar)) for f in ranked
        ]
    chosen = _Choice(view, tokens, size).of(ranked, top)
    return sorted(chosen, key=lambda p: highlighter.order(Fragment(view.text, p.tokens, *p.span)))


class _Tokens:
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


class _Candidate(NamedTuple):
    loss: float
    number: int  # Whoosh's top_fragments() breaks ties by memory address. Here the earlier wins.
    fragment: Fragment


def _ranked(
    fragments: Iterable[Fragment], scorer: Any, minscore: float, most: int
) -> list[Fragment]:
    """The best few that differ, holding only a few at a time."""
    best: dict[object, _Candidate] = {}
    first_with: dict[str, _Candidate] = {}
    floor, seeks_new_terms = minscore, scorer is distinct_terms_score
    for number, fragment in enumerate(fragments):
        if (score := scorer(fragment)) < minscore:
            continue
        candidate = _Candidate(-score, number, fragment)
        for match in fragment.matches if seeks_new_terms else ():
            if candidate < first_with.setdefault(match.text, candidate):
                first_with[match.text] = candidate
            if len(first_with) > _CANDIDATES_PER_PASSAGE * most:
                first_with.popitem()
        if score > floor or len(best) < most:
            best.setdefault(_wording(fragment) or number, candidate)
            if len(best) > 2 * most:
                best = dict(sorted(best.items(), key=lambda item: item[1])[:most])
                floor = -max(best.values()).loss if best else floor

    # Each of the query's words is worth showing before any is shown twice.
    shown: set[str] = set()
    new: list[Fragment] = []
    again: list[Fragment] = []
    for _, _, fragment in sorted(
        {c.number: c for c in [*best.values(), *first_with.values()]}.values()
    ):
        terms = {match.text for match in fragment.matches} if seeks_new_terms else shown
        (again if terms <= shown else new).append(fragment)
        shown |= terms
    return new + again


def _wording(fragment: Fragment) -> str | None:
    """A page often has one sentence many times, which would crowd out the other candidates."""
    if not isinstance(fragment, Group):
        return None
    start = max(fragment.matches[0].startchar - _CONTEXT_COMPARED, fragment.block.start)
    end = min(fragment.matches[-1].endchar + _CONTEXT_COMPARED, fragment.block.end)
    return str(fragment.text[start:end].strip())


def _terms_of(fragment: Fragment) -> set[str]:
    return set().union(*(match.terms for match in fragment.matches))


class _Choice:
    """Passages of which none overlaps or contains another."""

    def __init__(self, view: View, tokens: _Tokens, size: int) -> None:
        self._view, self._tokens, self._size = view, tokens, size
        self._chosen: list[Passage] = []

    def of(self, ranked: list[Fragment], top: int) -> list[Passage]:
        for fragment in ranked:
            if top > 0 and (span := self._free_span(fragment)):
                top -= self._add(Passage(self._view, self._tokens, *span))
        return self._chosen

    def _free_span(self, fragment: Fragment) -> Span | None:
        if not isinstance(fragment, Group):
            return self._view.trimmed(fragment.startchar, fragment.endchar)
        taken = [passage.span for passage in self._chosen]
        for match in fragment.matches:
            if not any(start < match.endchar and match.startchar < end for start, end in taken):
                low = max((end for _, end in taken if end <= match.startchar), default=0)
                high = min(
                    (start for start, _ in taken if start > match.startchar),
                    default=len(self._view.text),
                )
                return fragment.extent(low, high)
        return None

    def _add(self, passage: Passage) -> int:
        """How many of the wanted passages this uses up."""
        if any(passage.text in other.text for other in self._chosen):
            return 0
        used, place = 1, len(self._chosen)
        for other in self._chosen[::-1]:
            if (joined := self._joined(passage, other)) or other.text in passage.text:
                passage, used = joined or passage, used - (not joined)
                place = self._chosen.index(other)
                del self._chosen[place]
        self._chosen.insert(place, passage)
        return used

    def _joined(self, one: Passage, other: Passage) -> Passage | None:
        """The two as one, if they touch within a section and fit."""
        first, last = sorted((one, other), key=lambda passage: passage.span)
        joint, view = first.joint(last), self._view
        if joint is None or view.section_at(first.span[0]) != view.section_at(last.span[0]):
            return None
        fits = len(first.text + joint + last.text) <= self._size
        return Passage(view, self._tokens, first.span[0], last.span[1]) if fits else None


def _stock_fragments(fragmenter: Any, collapsed: MappedText, tokens: _Tokens) -> Iterable[Fragment]:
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
