"""What to mark for a match, as the query and the analyzer that the library's markers take."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from html import escape, unescape
from itertools import accumulate, islice
from typing import Any

from whoosh import query
from whoosh.analysis import Token, Tokenizer
from whoosh.highlight import SCORE

from whoosh_htmlstrip import (
    HTML,
    HTMLHighlighter,
    Snippet,
    Span,
    mark_html,
    snippets_html,
    strip_html,
)

from .matching import Match
from .phrases import Phrase
from .schema import WORDS
from .syntax import SYMBOL
from .vocabulary import common_start

_SHORT_SECTION, _ENOUGH_FOR_AN_OPENING = 1500, 10_000  # Characters of HTML.
_ENOUGH_CHOICE = 3
_MORE_THAN_A_SNIPPET = re.compile(r"(?:\s*+\S){0,300}+\S*")
# Beyond ASCII and the commonest punctuation, only the analyzer can tell what a word folds to.
_MAY_FOLD = re.compile(r"[^\0-\x7f\s–—‘’“”]+")
_BEST_FIRST = HTMLHighlighter(order=SCORE)
_EARLIEST = HTMLHighlighter(scorer=lambda fragment: 1)  # Of equals, the library takes the first.
_CHUNK = re.compile(r"\S*")


class Marker:
    def __init__(self, match: Match, typed: str = "") -> None:
        self._typed = typed.strip(' "').lower()
        # A common word is marked only beside another: the "from" of "yield from".
        common = {phrase.words[0] for phrase in match.common}
        phrases = [*match.wanted, *(pair for pair in match.pairs if common & set(pair.words))]
        self._query = query.Or(
            [
                *(_query_for(phrase) for phrase in phrases if phrase not in match.short_symbols),
                *(query.Term("body", symbol) for symbol in match.short_symbols.values()),
            ]
        )
        self._words = _WordsToMark(phrases)
        self._options = {"boosts": {}, "block_gap": 100 if self._words.reach else 0}
        self._field = HTML(self._words, **self._options)

    def snippets(self, html: str, top: int) -> list[Snippet]:
        """Where the query stands as it was typed, the rest would have nothing much better."""
        window = _window(html, lambda text: _first_few(self._typed, text))
        return self._within(window, html, top=top, highlighter=_BEST_FIRST)

    def opening(self, html: str) -> list[Snippet]:
        if len(html) > _ENOUGH_FOR_AN_OPENING:
            html = html[: max(html.find("<", _ENOUGH_FOR_AN_OPENING), 0) or None]
        window = _window(html, lambda text: [0])
        return self._within(window, html, top=1, minscore=0, fallback=True, highlighter=_EARLIEST)

    def _within(self, window: Span, html: str, **options: Any) -> list[Snippet]:
        start, end = window
        found = [
            replace(s, source_span=(start + s.source_span[0], start + s.source_span[1]))
            for s in snippets_html(html[start:end], self._query, self._field, **options)
        ]
        # A snippet at the window's edge may lack its context, and C++ may have been taken for C.
        cuts = {start, end} - {0, len(html)}
        if cuts and (not found or any(cuts & set(s.source_span) for s in found)):
            return snippets_html(html, self._query, self._field, **options)
        return found

    def spans_in(self, text: str) -> list[Span]:
        """In a line of plain text."""
        if not any(self._words.stretches(text)):
            return []
        marked = mark_html(escape(text), self._query, self._field)
        lengths = (len(unescape(piece)) for piece in re.split("</?mark>", marked))
        edges = list(accumulate(lengths))
        return list(zip(edges[::2], edges[1::2], strict=False))

    def page(self, source: str, selectors: dict[str, str | None], **options: Any) -> str:
        return mark_html(
            source, self._query, HTML(self._words, **self._options, **selectors), **options
        )


def _lowered(text: str) -> str:
    """With a ? for all beyond ASCII, which is quicker and keeps the length."""
    return text.encode("ascii", "replace").lower().decode()


def _places(sign: str, text: str) -> Iterator[int]:
    """Compiling a pattern would take longer than searching."""
    place = -1
    while (place := text.find(sign, place + 1)) >= 0:
        yield place


def _first_few(words: str, text: str) -> list[int]:
    """The start and end of the first places that have these whole words."""
    text = _lowered(text) if words.isascii() else text.replace("İ", "ı").lower()
    spans = ((at, at + len(words)) for at in _places(words, text) if words)
    whole = (
        (a, b) for a, b in spans if not (text[a - 1 : a].isalnum() or text[b : b + 1].isalnum())
    )
    return [edge for span in islice(whole, _ENOUGH_CHOICE) for edge in span]


def _window(html: str, find: Callable[[str], list[int]]) -> Span:
    """The HTML that snippets need at the places found in its text; without any, all of it."""
    if len(html) <= _SHORT_SECTION or not (places := find((page := strip_html(html)).text)):
        return 0, len(html)
    start = places[0] - _MORE_THAN_A_SNIPPET.match(page.text[: places[0]][::-1]).end()
    end = _MORE_THAN_A_SNIPPET.match(page.text, places[-1]).end()
    low, high = page.source_span(start, end)
    return low if page.text[:start].strip() else 0, high if page.text[end:].strip() else len(html)


def _query_for(phrase: Phrase) -> query.Query:
    terms = ([query.Term("body", form.word) for form in forms] for forms in phrase.words)
    words = [query.Or(forms) if forms[1:] else forms[0] for forms in terms]
    return words[0] if len(words) == 1 else query.Sequence(words, slop=phrase.slop)


class _WordsToMark(Tokenizer):
    """The index's words, but only around the phrases: a snippet needs a few of thousands.

    Symbols are words too, so that %s can be marked without the s of "it's".
    """

    def __init__(self, phrases: list[Phrase]) -> None:
        self.reach = max(((len(p.words) - 1) * min(p.slop, 100) for p in phrases), default=0)
        self._neighbours = re.compile(rf"\S*+(?:\W*+\w\S*+){{0,{self.reach}}}")
        self._starts = [
            [common_start(*(form.word for form in forms)) for forms in phrase.words]
            for phrase in phrases
        ]
        self._any_start = set().union(*self._starts)

    def stretches(self, text: str) -> Iterator[Span]:
        lowered = _lowered(text)
        odd = [] if text.isascii() else [found.start() for found in _MAY_FOLD.finditer(text)]
        # The longest word of a phrase is the likeliest to be rare.
        signs = {max(starts, key=len) for starts in self._starts}
        places = odd + [place for sign in signs for place in _places(sign, lowered)]
        for start, end in self._around(places, text):
            has = lowered[start:end].__contains__
            if any(all(map(has, s)) for s in self._starts) or _MAY_FOLD.search(text, start, end):
                yield start, end

    def _around(self, places: list[int], text: str) -> Iterator[Span]:
        backwards, size = text[::-1], len(text)
        start = end = done = 0
        for place in sorted(places):
            if place < done:
                continue
            # Searching back no further than the last stretch keeps this linear.
            before = self._neighbours.match(backwards, size - max(place, end), size - end)
            first = size - before.end()
            if first > end:
                if end:
                    yield start, end
                start = first
            done, end = _CHUNK.match(text, place).end(), self._neighbours.match(text, place).end()
        if end:
            yield start, end

    def __call__(self, value: str, **arguments: Any) -> Iterator[Token]:
        for start, end in self.stretches(value):
            symbols = {symbol.end(): symbol for symbol in SYMBOL.finditer(value, start, end)}
            # Counting on from the offset leaves a gap in positions no smaller than the true one.
            place = {"start_pos": start, "start_char": start}
            for token in WORDS(value[start:end], **arguments | place):
                if any(map(token.text.__contains__, self._any_start)):
                    yield token
                if symbol := symbols.pop(token.endchar, None):
                    yield Token(**vars(token) | {"text": symbol[0], "startchar": symbol.start()})
