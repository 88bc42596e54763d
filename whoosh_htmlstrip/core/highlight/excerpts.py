"""Choosing what to show of a value.

Whoosh takes the fragments with the best scores, which may overlap or say the same. We go down the
ranked fragments instead, and give each the text that the better ones have left free. Then we drop
one that another holds, and join two that touch.
"""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from whoosh.highlight import Fragment

from ..offsets import Span
from .cutting import opening
from .field_query import WordMatch
from .fragment_scores import Shortlist
from .fragmenter import BlockFragment, BlockFragmenter, block_fragments
from .match_tokens import MatchTokens, stock_fragments
from .view import BETWEEN_BLOCKS, View


class Excerpt(Fragment):  # type: ignore[misc]
    """A stretch of a view, cut out and tidied. `matches` are ranges of its own `text`."""

    def __init__(self, tokens: MatchTokens, start: int, end: int) -> None:
        view = tokens.view
        self.view, self.span = view, (start, end)
        self.tidy = view.tidy(start, end)
        """Leads from the view's text to ours."""
        self.tokens = tokens.within(start, end)
        """The same matches, as ranges of the view."""
        matches = tokens.within(start, end)
        for match in matches:
            match.startchar, match.endchar = self.tidy.text_span(match.startchar, match.endchar)
        super().__init__(self.tidy.text, [m for m in matches if m.startchar < m.endchar])
        self.cut_before, self.cut_after = view.cuts_block(start), view.cuts_block(end)

    def match_spans(self) -> tuple[Span, ...]:
        return tuple((match.startchar, match.endchar) for match in self.matches)

    def holds(self, other: "Excerpt") -> bool:
        """Whether the other would add nothing. "JavaScript" holds no match for "Java"."""
        return other.text in self.text and other._words() <= self._words()

    def joint(self, later: "Excerpt") -> str | None:
        """What to put between the two, if no text stands there."""
        end, start = self.span[1], later.span[0]
        if start < end or self.view.trimmed(end, start):
            return None
        if not self.cut_after:
            return BETWEEN_BLOCKS
        return " " if end < start else ""

    def only_repeats_title(self) -> bool:
        return all(map(self.view.repeats_title, self.view.blocks(*self.span)))

    def _words(self) -> set[str]:
        return {word for match in self.matches for word in match.weights}


class _ExcerptInView(Fragment):  # type: ignore[misc]
    """What an order function sees: an excerpt's place in the view, and its length as shown."""

    def __init__(self, excerpt: Excerpt) -> None:
        super().__init__(excerpt.view.text, excerpt.tokens, *excerpt.span)
        self._length = len(excerpt.text)

    def __len__(self) -> int:
        return self._length


def best_excerpts(
    view: View,
    matches: Iterable[WordMatch],
    highlighter: Any,
    top: int,
    minscore: float = 1,
    fallback: bool = False,
) -> list[Excerpt]:
    """Up to `top` excerpts, by the highlighter's fragmenter, scorer and order.

    :param fallback: give the start of the text if there are no matches.
    """
    fragmenter = highlighter.fragmenter
    limits = fragmenter if isinstance(fragmenter, BlockFragmenter) else BlockFragmenter()
    size, end = limits.maxchars, limits.end_of_search(view)
    tokens = MatchTokens(view, takewhile(lambda match: match.end <= end, matches))
    shortlist = Shortlist(highlighter.scorer, minscore, top)
    if not tokens and fallback:
        ranked = [Fragment(view.text, [], *opening(view, size))]
    elif type(fragmenter) is not BlockFragmenter:
        ranked = _by_stock_fragmenter(tokens, fragmenter, shortlist)
    elif not tokens:  # A scorer or a `minscore` may still want the start of the text.
        ranked = shortlist.best_first([Fragment(view.text, [], *opening(view, size))])
    else:
        # Someone who asks for two words in each snippet wants them even from two cut sentences.
        by_sentence = minscore <= 1
        ranked = shortlist.best_first(
            block_fragments(view, tokens, fragmenter, by_sentence, shortlist.may_win)
        )
    chosen = _Choice(tokens, size).of(ranked, top)
    return sorted(chosen, key=lambda excerpt: highlighter.order(_ExcerptInView(excerpt)))


def _by_stock_fragmenter(
    tokens: MatchTokens, fragmenter: Any, shortlist: Shortlist
) -> list[Fragment]:
    """Its best fragments, moved from the collapsed text that it saw back to the view."""
    text, collapsed = tokens.view.text, tokens.view.collapsed()
    return [
        Fragment(text, [], *collapsed.source_span(fragment.startchar, fragment.endchar))
        for fragment in shortlist.best_first(stock_fragments(fragmenter, collapsed, tokens))
    ]


class _Choice:
    """Excerpts of which none overlaps or contains another, best first."""

    def __init__(self, tokens: MatchTokens, size: int) -> None:
        self._view, self._tokens, self._size = tokens.view, tokens, size
        self._chosen: list[Excerpt] = []

    def of(self, ranked: Iterable[Fragment], top: int) -> list[Excerpt]:
        for fragment in ranked:
            if top > 0 and (span := self._free_span(fragment)):
                top -= self._add(Excerpt(self._tokens, *span))
        # A title that couldn't run on, because the text after it was taken, has nothing to add.
        if len(self._chosen) > 1:
            return [e for e in self._chosen if not e.only_repeats_title()] or self._chosen
        return self._chosen

    def _free_span(self, fragment: Fragment) -> Span | None:
        """The fragment's extent between the chosen excerpts, or None if they show all of it."""
        if not isinstance(fragment, BlockFragment):
            return self._view.trimmed(fragment.startchar, fragment.endchar)
        taken = [excerpt.span for excerpt in self._chosen]
        for match in fragment.matches:
            if not any(start < match.endchar and match.startchar < end for start, end in taken):
                ends_before = (end for _, end in taken if end <= match.startchar)
                starts_after = (start for start, _ in taken if start > match.startchar)
                return fragment.extent(
                    max(ends_before, default=0), min(starts_after, default=len(self._view.text))
                )
        return None

    def _add(self, excerpt: Excerpt) -> int:
        """Add it unless it says nothing new, and return how many of `top` that uses up."""
        if any(other.holds(excerpt) for other in self._chosen):
            return 0
        used, place = 1, len(self._chosen)
        for other in self._chosen[::-1]:
            if joined := self._joined(excerpt, other):
                excerpt = joined
            elif excerpt.holds(other):
                used -= 1
            else:
                continue
            place = self._chosen.index(other)
            del self._chosen[place]
        self._chosen.insert(place, excerpt)
        return used

    def _joined(self, one: Excerpt, other: Excerpt) -> Excerpt | None:
        """The two as one, if they touch within a section and fit."""
        first, last = sorted((one, other), key=lambda excerpt: excerpt.span)
        joint, view = first.joint(last), self._view
        if joint is None or view.section_at(first.span[0]) != view.section_at(last.span[0]):
            return None
        fits = len(first.text + joint + last.text) <= self._size
        return Excerpt(self._tokens, first.span[0], last.span[1]) if fits else None
