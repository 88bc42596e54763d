"""A link with a URL text fragment makes a browser scroll to some words of a page and mark them.

    #anchor:~:text=[prefix-,]start[,end][,-suffix]

A browser marks the first place that has these terms in a row. Each term must lie within one block,
and a row must start and end at the edges of words. So we begin with the words alone, and add their
neighbours until no earlier place matches. In

    <h2 id=t>Tides</h2><p>Low tide, high tide

the first "tide" is `#t:~:text=tide`, and the second `#t:~:text=high-,tide`. A long range is given
by its two ends. The anchor is where a browser goes if it doesn't find the words. `runs.py` knows
what can be a term, and `finding.py` whether a row of terms stands earlier.

Text that the page's selectors drop may be private, so it is in no link, even if that makes the link
less exact. We run no CSS and no scripts, so what they hide or add can still mislead a link.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import quote

from ..offsets import Span
from .finding import Finder
from .matching import select
from .parsed import ParsedPage
from .runs import CONTROLS, LONGEST_TERM, Runs, as_a_browser_shows
from .spacing import VISIBLE, before_blanks

_LONGEST_SPELLED_OUT = 60
"""A range of up to this many characters is one term, which is safer than two short ends."""
_MOST_WIDENING = 400
"""How many characters before a repeat a link may start: a few lines, so it is on the screen too."""
_MOST_RUNS_BACK = 6
"""How many runs before a repeat a link may start: enough to reach the name that starts a row."""
_LONGEST_PERIOD = 2000
"""How far back to look for a copy of a range with all its surroundings."""


class Directive(NamedTuple):
    """A directive has the terms of a text fragment, as spans of the text that a browser shows."""

    prefix: Span | None
    start: Span
    end: Span | None = None
    suffix: Span | None = None


class Linker:
    """Makes the links into one page. The first costs a few passes over it, later ones little."""

    def __init__(self, page: ParsedPage) -> None:
        self._shown = as_a_browser_shows(page)
        withheld = page.removals.edits(page.removals.excluded | select(page.tree, CONTROLS))
        self._runs = Runs(self._shown, (edit[:2] for edit in withheld))
        self._finder = Finder(self._shown.text)

    def fragment(self, start: int, end: int, anchor: str | None) -> str:
        """Return the link to a range of the source.

        It is the anchor alone, or "", if a browser shows none of the range's text. If nothing tells
        the range from an earlier one, it is the anchor alone, or else a link to the first of them.
        """
        fallback = f"#{_encoded(anchor)}" if anchor else ""
        if not (words := self._runs.whole_words(*self._shown.text_span(start, end))):
            return fallback
        directive = self._shortest(*words)
        if not directive and anchor:
            return fallback
        return f"{fallback or '#'}:~:text={self._written(directive or self._longest(*words))}"

    def _shortest(self, start: int, end: int) -> Directive | None:
        """Return the directive that leads to this text.

        In a repeat, it marks from a little before.
        """
        if self._is_in_a_copy(start, end):
            return None
        earlier = self._runs.starts_before(start, start - _MOST_WIDENING)
        for first in chain([start], islice(earlier, _MOST_RUNS_BACK)):
            run_end = self._runs.end_of_run(first, end)
            is_short = run_end == end and end - first <= _LONGEST_SPELLED_OUT
            directive = None if is_short else self._by_its_ends(first, end, run_end)
            if not directive and run_end == end:
                directive = self._first_sure(self._spelled_out(first, end))
            if directive:
                return directive
        return None

    def _is_in_a_copy(self, start: int, end: int) -> bool:
        """Tell whether all that a link could use stands just before too, as among identical rows.

        This only saves trying every term in vain, which takes ten times as long as a link does.
        """
        text = self._shown.text
        after = VISIBLE.search(text, end)
        low = before_blanks(text, max(start - _MOST_WIDENING, 0)) - LONGEST_TERM
        high = min((after.start() if after else end) + LONGEST_TERM, len(text))
        return low > 0 and text.find(text[low:high], max(low - _LONGEST_PERIOD, 0), high - 1) >= 0

    def _longest(self, start: int, end: int) -> Directive:
        """Return the first run with all its context, which works if CSS hides earlier copies."""
        runs = self._runs
        end = runs.terms_from(start, runs.end_of_run(start, end))[-1][1]
        prefixes, suffixes = [None, *runs.prefixes(start)], [None, *runs.suffixes(end)]
        return Directive(prefixes[-1], (start, end), None, suffixes[-1])

    def _by_its_ends(self, start: int, end: int, run_end: int) -> Directive | None:
        """Give a range by its two ends. A browser finds each in turn, so each is checked alone."""
        runs = self._runs
        starts = runs.terms_from(start, run_end)
        if starts[0][1] == end:  # It is one long word.
            return None
        ends = runs.terms_until(end, runs.start_of_run(end, starts[0][1]))
        starts = [term for term in starts if term[1] <= ends[0][0]]
        if not (opening := self._first_sure(self._openings(starts))):
            return None
        since = opening.start[1]
        ends = [term for term in ends if term[0] >= since]
        # If the end is in doubt, the link still scrolls to the start, but marks too little.
        closing = self._first_sure(self._closings(ends), since) or Directive(None, ends[-1])
        return Directive(opening.prefix, opening.start, closing.start, closing.suffix)

    # Each of these three gives what is worth trying, the best first and the most telling last.

    def _spelled_out(self, start: int, end: int) -> Iterator[Directive]:
        runs, term = self._runs, (start, end)
        needs_prefix, needs_suffix = not runs.is_word_edge(start), not runs.is_word_edge(end)
        if not (needs_prefix or needs_suffix):
            yield Directive(None, term)
        prefixes, suffixes = runs.prefixes(start), runs.suffixes(end)
        prefix_is_apart = bool(prefixes) and runs.are_apart(prefixes[0][1], start)
        suffix_is_apart = bool(suffixes) and runs.are_apart(end, suffixes[0][0])

        def cost(directive: Directive) -> tuple[int, int]:
            """Context in another block comes last, since a script may put something between."""
            prefix, _, _, suffix = directive
            apart = [prefix and prefix_is_apart, suffix and suffix_is_apart].count(True)
            return apart, (suffix or term)[1] - (prefix or term)[0]

        pairs = [
            Directive(prefix, term, None, suffix)
            for prefix in _with_none(prefixes, needs_prefix)
            for suffix in _with_none(suffixes, needs_suffix)
        ]
        yield from sorted(pairs, key=cost)

    def _openings(self, starts: list[Span]) -> Iterator[Directive]:
        place = starts[0][0]
        if self._runs.is_word_edge(place):
            yield from (Directive(None, term) for term in starts)
        for prefix in self._runs.prefixes(place):
            yield from (Directive(prefix, term) for term in (starts[0], starts[-1]))

    def _closings(self, ends: list[Span]) -> Iterator[Directive]:
        place = ends[0][1]
        if self._runs.is_word_edge(place):
            yield from (Directive(None, term) for term in ends)
        for suffix in self._runs.suffixes(place):
            yield from (Directive(None, term, None, suffix) for term in (ends[0], ends[-1]))

    def _first_sure(self, tries: Iterator[Directive], since: int = 0) -> Directive | None:
        """Return the first directive with no earlier match. If the last has one, so do all."""

        def is_sure(directive: Directive) -> bool:
            return self._finder.is_first([term for term in directive if term], since)

        best = next(tries, None)
        if not best or is_sure(best):
            return best
        others = list(tries)
        return next(filter(is_sure, others)) if others and is_sure(others[-1]) else None

    def _written(self, directive: Directive) -> str:
        forms = "{}-", "{}", "{}", "-{}"
        return ",".join(
            form.format(_encoded(self._runs.text_of(term)).replace("-", "%2D"))
            for form, term in zip(forms, directive, strict=True)
            if term
        )


def _with_none(terms: list[Span], is_needed: bool) -> list[Span | None]:
    """Return the choices for one side's context. None stands for no context."""
    return [*terms] if terms and is_needed else [None, *terms]


def _encoded(text: str) -> str:
    return quote(text, safe="", errors="replace")
