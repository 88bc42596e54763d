"""This module chooses which excerpts of a value to show.

Whoosh takes the fragments with the best scores, which may overlap or say the same. We go down the
ranked fragments instead, and give each the text that the better ones have left free. Then we drop
one that another holds, and join two that touch.
"""

from collections.abc import Iterable
from itertools import takewhile
from operator import attrgetter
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
    """An excerpt is a span of a view, cut out and tidied.

    Its `matches` are spans of its own `text`.
    """

    def __init__(self, tokens: MatchTokens, start: int, end: int) -> None:
        self.view, self.span, self._tokens = tokens.view, (start, end), tokens
        self.tidy = self.view.tidy(start, end)
        """The map from the view's text to the excerpt's."""
        self.matches_in_view = tokens.within(start, end)
        matches = tokens.within(start, end)
        for match in matches:
            match.startchar, match.endchar = self.tidy.text_span(match.startchar, match.endchar)
        super().__init__(self.tidy.text, [m for m in matches if m.startchar < m.endchar])
        self.cut_before, self.cut_after = map(self.view.cuts_block, self.span)
        self.match_spans = tuple((match.startchar, match.endchar) for match in self.matches)
        self._words = {word for match in self.matches for word in match.weights}

    def holds(self, other: "Excerpt") -> bool:
        """Tell whether the other excerpt adds nothing. "JavaScript" holds no match for "Java"."""
        return other.text in self.text and other._words <= self._words

    def joint(self, later: "Excerpt") -> str | None:
        """Return what to put between the two excerpts, or None if there is text between them."""
        end, start = self.span[1], later.span[0]
        if start < end or self.view.trimmed(end, start):
            return None
        if not self.cut_after:
            return BETWEEN_BLOCKS
        return " " if end < start else ""

    def joined(self, other: "Excerpt", size: int) -> "Excerpt | None":
        """Return the two excerpts as one, if they touch within a section and fit in `size`."""
        first, last = sorted((self, other), key=attrgetter("span"))
        joint, section_at = first.joint(last), self.view.section_at
        if joint is None or section_at(first.span[0]) != section_at(last.span[0]):
            return None
        fits = len(first.text + joint + last.text) <= size
        return Excerpt(self._tokens, first.span[0], last.span[1]) if fits else None

    def only_repeats_title(self) -> bool:
        return all(map(self.view.repeats_title, self.view.blocks(*self.span)))


class _ExcerptInView(Fragment):  # type: ignore[misc]
    """An order function sees an excerpt's offsets in the view, and its length as shown."""

    def __init__(self, excerpt: Excerpt) -> None:
        super().__init__(excerpt.view.text, excerpt.matches_in_view, *excerpt.span)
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
    """Choose up to `top` excerpts, by the highlighter's fragmenter, scorer and order.

    :param fallback: give the start of the text if there are no matches.
    """
    fragmenter = highlighter.fragmenter
    limits = fragmenter if isinstance(fragmenter, BlockFragmenter) else BlockFragmenter()
    size, end = limits.maxchars, limits.end_of_search(view)
    tokens = MatchTokens(view, takewhile(lambda match: match.end <= end, matches))
    shortlist = Shortlist(highlighter.scorer, minscore, top)
    # Rank fragments: the opening if nothing matched, or else ours, or else a Whoosh fragmenter's.
    if not tokens and (fallback or type(fragmenter) is BlockFragmenter):
        ranked = [Fragment(view.text, [], *opening(view, size))]
        if not fallback:  # A scorer or a `minscore` may still want the start of the text.
            ranked = shortlist.best_first(ranked)
    elif type(fragmenter) is BlockFragmenter:
        # Someone who asks for two words in each snippet wants them even from two cut sentences.
        by_sentence = minscore <= 1
        ranked = shortlist.best_first(
            block_fragments(view, tokens, fragmenter, by_sentence, shortlist.may_win)
        )
    else:
        collapsed = view.collapsed()
        ranked = [
            Fragment(view.text, [], *collapsed.source_span(fragment.startchar, fragment.endchar))
            for fragment in shortlist.best_first(stock_fragments(fragmenter, collapsed, tokens))
        ]

    # Turn the best fragments into excerpts, until `top` of them are used up.
    chosen: list[Excerpt] = []
    for fragment in ranked:
        if top > 0 and (span := _free_span(view, fragment, chosen)):
            top -= _add(Excerpt(tokens, *span), chosen, size)
    # An excerpt that only repeats the page's title is dropped, unless there is no other kind.
    chosen = [excerpt for excerpt in chosen if not excerpt.only_repeats_title()] or chosen
    return sorted(chosen, key=lambda excerpt: highlighter.order(_ExcerptInView(excerpt)))


def _free_span(view: View, fragment: Fragment, chosen: list[Excerpt]) -> Span | None:
    """Return the fragment's extent between the chosen excerpts, or None if they show all of it."""
    if not isinstance(fragment, BlockFragment):
        return view.trimmed(fragment.startchar, fragment.endchar)
    taken = [excerpt.span for excerpt in chosen]
    for match in fragment.matches:
        if not any(start < match.endchar and match.startchar < end for start, end in taken):
            low = max((end for _, end in taken if end <= match.startchar), default=0)
            high = min((at for at, _ in taken if at > match.startchar), default=len(view.text))
            return fragment.extent(low, high)
    return None


def _add(excerpt: Excerpt, chosen: list[Excerpt], size: int) -> int:
    """Add the excerpt unless it says nothing new, and return how many of `top` that uses up.

    It takes the place of each chosen excerpt that it holds, or that it can be joined with.
    """
    if any(other.holds(excerpt) for other in chosen):
        return 0
    used, rank = 1, len(chosen)
    for other in chosen[::-1]:
        if joined := excerpt.joined(other, size):
            excerpt = joined
        elif excerpt.holds(other):
            used -= 1
        else:
            continue
        rank = chosen.index(other)
        del chosen[rank]
    chosen.insert(rank, excerpt)
    return used
