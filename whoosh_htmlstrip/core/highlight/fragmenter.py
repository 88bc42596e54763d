"""This module gathers the matches that would be shown together.

Whoosh's fragmenters count characters, so a fragment may start in a menu and end in mid-sentence.
Ours keeps to a block, and within it to whole sentences: as many as fit. Only a sentence that is
too long by itself is split, where its matches lie farthest apart.

Offsets are in a `View`'s text. A match is a `MatchToken`, or under Whoosh's highlighter a `Token`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import Any

from whoosh.highlight import Fragment, Fragmenter

from ..analysis.filtered import FilteredText
from ..lazy import lazy
from ..offsets import Span
from ..page.layout import Block
from ..page.sentences import sentence_starts
from .cutting import Core, around, opening, surrounded
from .view import View

_FOR_MATCHES = 4 / 5
"""The share of a fragment that matches may span in a long sentence. The rest is their context."""
_NARROW_GAP = 20
"""A gap of up to this many characters isn't worth measuring without its white space."""
_FEW_MATCHES = 50
"""A block with more matches is never passed over, since we would have to hold them all."""

_Run = list[list[Any]]
"""The matches of one fragment, sentence by sentence."""


class BlockFragment(Fragment):  # type: ignore[misc]
    """A fragment is a group of matches to show together.

    Most are never shown, so its extent is found lazily.

    :param sentences: the matches, sentence by sentence.
    :param lead_in: the matches of the last earlier sentence in the block that has any.
    """

    def __init__(
        self,
        view: View,
        block: Block,
        sentences: _Run,
        lead_in: list[Any],
        fragmenter: "BlockFragmenter",
    ) -> None:
        self.view, self.block, self._fragmenter = view, block, fragmenter
        self.sentences, self.lead_in = sentences, lead_in
        self.text, self.matches = view.text, list(chain.from_iterable(sentences))

    @property
    def matched_terms(self) -> set[str]:
        return {match.text for match in self.matches}

    @lazy
    def startchar(self) -> int:
        return self.extent(0, len(self.text))[0]

    @lazy
    def endchar(self) -> int:
        return self.extent(0, len(self.text))[1]

    def extent(self, low: int, high: int) -> Span:
        """Return the span to show: the matches within these bounds, and their surroundings."""
        inside = [match for match in self.matches if low < match.endchar and match.startchar < high]
        end_of_first = {match.text: match.endchar for match in reversed(inside)}
        core = Core(
            start=max(inside[0].startchar, low),
            enough=min(max(end_of_first.values()), high),
            end=min(inside[-1].endchar, high),
        )
        size, surround = self._fragmenter.maxchars, self._fragmenter.surround
        if surround is None:
            return around(self.view, self.block, core, (low, high), size)
        return surrounded(self.view, core, (low, high), size, surround)


class BlockFragmenter(Fragmenter):  # type: ignore[misc]
    """Makes fragments of up to `maxchars` characters that keep to one block where they can.

    Its arguments are those of Whoosh's default fragmenter, and can be set as attributes too.

    :param surround: show up to this many characters before and after the matches, in place of
        their sentences.
    :param charlimit: look for matches only in this many characters of the visible text.
    """

    surround: int | None = None
    charlimit: int | None = None

    def __init__(
        self, maxchars: int = 200, surround: int | None = None, charlimit: int | None = None
    ) -> None:
        if not isinstance(maxchars, int) or maxchars < 1:
            raise ValueError(f"maxchars must be a whole number above 0, not {maxchars!r}")
        self.maxchars, self.surround, self.charlimit = maxchars, surround, charlimit

    def end_of_search(self, view: View) -> int:
        """Return the offset of the view's source at which `charlimit` is reached."""
        if self.charlimit:
            visible = view.tidy(0, view.reach(0, len(view.text), self.charlimit))
            if self.charlimit < len(visible.text):
                return view.mapped.source_span(*visible.source_span(0, self.charlimit))[1]
        return len(view.mapped.source)

    def must_retokenize(self) -> bool:
        return False

    def fragment_tokens(self, text: str, all_tokens: Iterable[Any]) -> list[Fragment]:
        return self.fragment_matches(text, [token.copy() for token in all_tokens if token.matched])

    def fragment_matches(self, text: str, matched_tokens: Sequence[Any]) -> list[Fragment]:
        """Return all fragments at once and none overlapping, as Whoosh's own highlighter wants."""
        view = View(FilteredText(text))
        end = self.end_of_search(view)
        found = list(block_fragments(view, (t for t in matched_tokens if t.endchar <= end), self))
        if not found:
            return [Fragment(text, [], *opening(view, self.maxchars))]
        fragments: list[Fragment] = []
        fences = [*(fragment.matches[0].startchar for fragment in found[1:]), len(text)]
        for fragment, fence in zip(found, fences, strict=True):
            extent = fragment.extent(fragments[-1].endchar if fragments else 0, fence)
            fragments.append(Fragment(text, fragment.matches, *extent))
        return fragments


def block_fragments(
    view: View,
    matches: Iterable[Any],
    fragmenter: BlockFragmenter,
    by_sentence: bool = True,
    may_win: Callable[[Block, list[Any]], bool] = lambda block, matches: True,
) -> Iterator[BlockFragment]:
    """Put each of the matches, which come in order, into one fragment.

    :param by_sentence: False to gather matches by their distance alone.
    :param may_win: is given a block and its matches, and says whether their fragments are wanted.
    """
    size = fragmenter.maxchars
    for block, group in groupby(matches, lambda match: view.block_at(match.startchar)):
        first = list(islice(group, _FEW_MATCHES))
        in_block = chain(first, group)  # noqa: B031  It goes on where `islice` stopped.
        are_few = len(first) < _FEW_MATCHES
        if are_few and not may_win(block, first):
            continue
        if are_few and _needs_no_sentences(view, block, first, size):
            runs: Iterable[_Run] = [[first]]
        elif by_sentence:
            runs = _runs_of_sentences(view, block, in_block, size)
        else:
            runs = _clusters(view, in_block, size)
        lead_in: list[Any] = []
        for sentences in runs:
            yield BlockFragment(view, block, sentences, lead_in, fragmenter)
            lead_in = sentences[-1]


def _needs_no_sentences(view: View, block: Block, matches: list[Any], size: int) -> bool:
    """Tell whether the matches make one fragment, whose score sentences wouldn't change."""
    if len(matches) == 1:
        return True
    return len({match.text for match in matches}) == 1 and view.fits(block.start, block.end, size)


def _runs_of_sentences(
    view: View, block: Block, matches: Iterable[Any], size: int
) -> Iterator[_Run]:
    """Yield the matches of each run of sentences that fits in `size`."""
    run: _Run = []
    run_start = block.start
    for (start, end), in_sentence in groupby(matches, _sentence_finder(view, block)):
        if run and not view.fits(run_start, end, size):
            yield run
            run = []
        if not run:
            run_start = start
        if run or view.fits(start, end, size):
            run.append(list(in_sentence))
        else:
            yield from _clusters(view, in_sentence, size)
    if run:
        yield run


def _sentence_finder(view: View, block: Block) -> Callable[[Any], Span]:
    """Return a function that finds the sentence of each match, if it is asked in order."""
    starts = (block.start + at for at in sentence_starts(view.text[block.start : block.end]))
    sentences = pairwise(chain([block.start], starts, [block.end]))
    current = next(sentences)

    def sentence_of(match: Any) -> Span:
        nonlocal current
        # A phrase stays in one piece, even across a full stop.
        while match.startchar >= current[1] and not getattr(match, "continues", False):
            current = next(sentences)
        return current

    return sentence_of


def _clusters(view: View, matches: Iterable[Any], size: int) -> Iterator[_Run]:
    """Gather matches until they can't fit, and then split them at their widest gap.

    Each cluster is yielded as a run of one sentence.
    """
    cluster: list[Any] = []
    gaps: list[int] = []  # Before each match.
    width = 0
    for match in matches:
        gap = match.startchar - cluster[-1].endchar if cluster else 0
        gaps.append(view.width(cluster[-1].endchar, match.startchar) if gap > _NARROW_GAP else gap)
        cluster.append(match)
        width += gaps[-1] + match.endchar - match.startchar
        while width > size * _FOR_MATCHES and len(cluster) > 1:
            split = max(reversed(range(1, len(cluster))), key=gaps.__getitem__)
            yield [cluster[:split]]
            cluster, gaps = cluster[split:], [0, *gaps[split + 1 :]]
            width = sum(gaps) + sum(match.endchar - match.startchar for match in cluster)
    yield [cluster]
