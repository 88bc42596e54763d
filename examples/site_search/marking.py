"""What to mark for a match, as the query and the analyzer that the library's markers take."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import accumulate
from typing import Any

from whoosh import query
from whoosh.analysis import Token, Tokenizer
from whoosh.highlight import SCORE

from whoosh_htmlstrip import HTML, HTMLHighlighter, Snippet, Span, mark_html, snippets_html

from .matching import Match
from .phrases import Phrase
from .schema import WORDS
from .syntax import SYMBOL
from .vocabulary import common_start

_ENOUGH_FOR_AN_OPENING = 10_000
# Beyond ASCII and the commonest punctuation, only the analyzer can tell what a word folds to.
_MAY_FOLD = re.compile(r"[^\0-\x7f\s–—‘’“”]+")
_BEST_FIRST = HTMLHighlighter(order=SCORE)
_EARLIEST = HTMLHighlighter(scorer=lambda fragment: 1 / (1 + fragment.startchar))
_CHUNK = re.compile(r"\S*")


class Marker:
    def __init__(self, match: Match) -> None:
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
        return snippets_html(html, self._query, self._field, top, highlighter=_BEST_FIRST)

    def opening(self, html: str) -> list[Snippet]:
        if len(html) > _ENOUGH_FOR_AN_OPENING:
            html = html[: max(html.find("<", _ENOUGH_FOR_AN_OPENING), 0) or None]
        return snippets_html(
            html, self._query, self._field, 1, 0, fallback=True, highlighter=_EARLIEST
        )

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


def _query_for(phrase: Phrase) -> query.Query:
    words = [query.Or([query.Term("body", form.word) for form in forms]) for forms in phrase.words]
    return words[0] if len(words) == 1 else query.Sequence(words, slop=phrase.slop)


class _WordsToMark(Tokenizer):
    """The index's words, but only around the phrases: a snippet needs a few of thousands.

    Symbols are words too, so that %s can be marked without the s of "it's".
    """

    def __init__(self, phrases: list[Phrase]) -> None:
        self.reach = max(((len(p.words) - 1) * min(p.slop, 100) for p in phrases), default=0)
        self._neighbours = re.compile(rf"\S*+(?:\W*+\w\S*+){{0,{self.reach}}}")
        # The longest word of a phrase is the likeliest to be rare.
        longest = [max(phrase.words, key=lambda forms: len(forms[0].word)) for phrase in phrases]
        self._signs = {common_start(*(form.word for form in forms)) for forms in longest}

    def stretches(self, text: str) -> Iterator[Span]:
        lowered = text.replace("İ", "ı").lower()  # Only İ would change the length.
        places = [found.start() for found in _MAY_FOLD.finditer(lowered)]
        for sign in self._signs:
            places += (found.start() for found in re.finditer(re.escape(sign), lowered))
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
                yield token
                if symbol := symbols.pop(token.endchar, None):
                    yield Token(**vars(token) | {"text": symbol[0], "startchar": symbol.start()})
