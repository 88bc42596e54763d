"""What to mark for a match, as the query and the analyzer that the library's markers take."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import accumulate
from typing import Any

from whoosh import query
from whoosh.analysis import Token, Tokenizer

from whoosh_htmlstrip import HTML, Snippet, Span, mark_html, snippets_html

from .matching import Match, Phrase
from .schema import WORDS
from .syntax import SYMBOL

_CHUNK = re.compile(r"\S*")


class Marker:
    def __init__(self, match: Match) -> None:
        phrases = [*match.wanted, *match.pairs]
        self._query = query.Or(
            [
                *(_query_for(phrase) for phrase in phrases if phrase not in match.short_symbols),
                *(query.Term("body", symbol) for symbol in match.short_symbols.values()),
            ]
        )
        terms = {form.word for phrase in phrases for forms in phrase.words for form in forms}
        self._words = _WordsToMark(terms, max((phrase.slop for phrase in phrases), default=1))
        self._field = HTML(self._words, boosts={})

    def snippets(self, html: str, top: int, *, fallback: bool = False) -> list[Snippet]:
        return snippets_html(html, self._query, self._field, top, fallback=fallback)

    def spans_in(self, text: str) -> list[Span]:
        """In a line of plain text."""
        if not any(self._words.stretches(text)):
            return []
        marked = mark_html(escape(text), self._query, self._field)
        lengths = (len(unescape(piece)) for piece in re.split("</?mark>", marked))
        edges = list(accumulate(lengths))
        return list(zip(edges[::2], edges[1::2], strict=False))

    def page(self, source: str, selectors: dict[str, str | None], **options: Any) -> str:
        return mark_html(source, self._query, HTML(self._words, boosts={}, **selectors), **options)


def _query_for(phrase: Phrase) -> query.Query:
    words = [query.Or([query.Term("body", form.word) for form in forms]) for forms in phrase.words]
    return words[0] if len(words) == 1 else query.Sequence(words, slop=phrase.slop)


class _WordsToMark(Tokenizer):
    """The index's words, but only around some terms: a snippet needs a few of thousands.

    Symbols are words too, so that %s can be marked without the s of "it's".
    """

    def __init__(self, terms: set[str], slop: int) -> None:
        starts = sorted(
            {term[: 3 if len(terms) > 20 else None] for term in terms if term.isascii()}
        )
        # Beyond ASCII, only the analyzer can tell what a word folds to.
        self._sign = re.compile("|".join([*map(re.escape, starts), "[^\0-\x7f\xa0–—‘’“”]"]))
        self._rest = re.compile(rf"\S*+(?:\W*+\w\S*+){{0,{min(slop, 1000)}}}")

    def stretches(self, text: str) -> Iterator[Span]:
        lowered = text.replace("İ", "ı").lower()  # Only İ would change the length.
        start = end = searched = 0
        while sign := self._sign.search(lowered, searched):
            first = sign.start()
            while first > end and not text[first - 1].isspace():
                first -= 1
            if first > end:
                if end:
                    yield start, end
                start = first
            searched = _CHUNK.match(text, sign.end()).end()
            end = self._rest.match(text, searched).end()
        if end:
            yield start, end

    def __call__(self, value: str, **arguments: Any) -> Iterator[Token]:
        for start, end in self.stretches(value):
            symbols = {symbol.end(): symbol for symbol in SYMBOL.finditer(value, start, end)}
            # Starting at the offset leaves a gap in positions that is no smaller than the true one.
            for token in WORDS(
                value[start:end], **arguments | {"start_pos": start, "start_char": start}
            ):
                yield token
                if symbol := symbols.pop(token.endchar, None):
                    yield Token(**vars(token) | {"text": symbol[0], "startchar": symbol.start()})
