"""Step two: the passages that best show why a value matched."""

from functools import partial
from typing import Any

from whoosh.highlight import Fragment

from ..offsets import Span
from .cutting import BETWEEN_BLOCKS
from .fragmenter import BlockFragmenter, Group, groups_of, opening
from .matches import Matches
from .ranking import best_first
from .tokens import MatchTokens, stock_fragments
from .view import View


class Passage(Fragment):  # type: ignore[misc]
    """A stretch of a view, cut out and tidied. `matches` are ranges of its own `text`."""

    def __init__(self, view: View, tokens: MatchTokens, start: int, end: int) -> None:
        self.view, self.span = view, (start, end)
        self.tidy = view.tidy(start, end)
        self.tokens = tokens.within(start, end)
        """The same matches, as ranges of the view."""
        matches = tokens.within(start, end)
        for match in matches:
            match.startchar, match.endchar = self.tidy.text_span(match.startchar, match.endchar)
        super().__init__(self.tidy.text, [m for m in matches if m.startchar < m.endchar])
        self.cut_before, self.cut_after = view.cuts_block(start), view.cuts_block(end)

    def holds(self, other: "Passage") -> bool:
        """Whether the other would add nothing. "JavaScript" holds no match for "Java"."""
        ours, theirs = (set().union(*(m.terms for m in p.matches)) for p in (self, other))
        return other.text in self.text and theirs <= ours

    def joint(self, later: "Passage") -> str | None:
        """What stands between the two, if no text does."""
        end, start = self.span[1], later.span[0]
        if start < end or self.view.trimmed(end, start):
            return None
        return " " * (end < start) if self.cut_after else BETWEEN_BLOCKS


def best_passages(
    matches: Matches, highlighter: Any, top: int, minscore: float, fallback: bool = False
) -> list[Passage]:
    """`highlighter` has the fragmenter, the scorer and the order. `fallback` is for no match."""
    shown, fragmenter = matches.document.shown, highlighter.fragmenter
    view = View(shown.mapped.text, shown.layout)
    tokens = MatchTokens(view, shown.mapped, matches)
    is_ours = isinstance(fragmenter, BlockFragmenter)
    size = (fragmenter if is_ours else BlockFragmenter()).maxchars
    if tokens or not (fallback or is_ours):
        ranked = _ranked(view, tokens, highlighter, top, minscore)
    else:
        ranked = [Fragment(view.text, [], *opening(view, size))]
        ranked = ranked if fallback else best_first(ranked, highlighter.scorer, minscore, top)
    chosen = _Choice(view, tokens, size).of(ranked, top)
    return sorted(chosen, key=lambda p: highlighter.order(Fragment(view.text, p.tokens, *p.span)))


def _ranked(
    view: View, tokens: MatchTokens, highlighter: Any, top: int, minscore: float
) -> list[Fragment]:
    fragmenter = highlighter.fragmenter
    best = partial(best_first, scorer=highlighter.scorer, minscore=minscore, top=top)
    if not isinstance(fragmenter, BlockFragmenter):
        collapsed = view.collapsed()
        spans = (
            (f.startchar, f.endchar) for f in best(stock_fragments(fragmenter, collapsed, tokens))
        )
        return [Fragment(view.text, [], *collapsed.source_span(*span)) for span in spans]
    if type(fragmenter).fragment_matches is BlockFragmenter.fragment_matches:
        return best(groups_of(view, tokens, fragmenter.maxchars))
    # A subclass has its own idea of fragments.
    return best(
        fragmenter.fragment_matches(view.text, list(tokens), lambda at: view.block_at(at)[:2])
    )


class _Choice:
    """Passages of which none overlaps or contains another."""

    def __init__(self, view: View, tokens: MatchTokens, size: int) -> None:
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
        if any(other.holds(passage) for other in self._chosen):
            return 0
        used, place = 1, len(self._chosen)
        for other in self._chosen[::-1]:
            if (joined := self._joined(passage, other)) or passage.holds(other):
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
