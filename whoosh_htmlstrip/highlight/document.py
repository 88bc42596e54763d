"""A field's value, read as its analyzer reads it."""

from array import array
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import islice
from operator import le
from typing import Any

from ..analysis.chain import CharFilterAnalyzer
from ..analysis.htmlstrip import strippers_of
from ..analysis.reading import Reading
from ..analysis.tokens import Placed, tokenize, unstopped, words_of
from ..page.options import require_text

_AS_TYPED = {"mode": "query"}


class Occurrences:
    """Terms and where they stand, in columns, since a page may have millions. Rows are in order."""

    def __init__(self, rows: Iterable[tuple[int, int, int, str]]) -> None:
        self.starts, self.ends, self.positions = array("q"), array("q"), array("q")
        self.terms: list[str] = []
        shared: dict[str, str] = {}
        for start, end, position, term in rows:
            self.starts.append(start)
            self.ends.append(end)
            self.positions.append(position)
            self.terms.append(shared.setdefault(term, term))
        if not all(map(le, self.starts, islice(self.starts, 1, None))):
            order = sorted(range(len(self.terms)), key=self.starts.__getitem__)
            self.terms = [self.terms[row] for row in order]
            for column in self.starts, self.ends, self.positions:
                column[:] = array("q", map(column.__getitem__, order))


class Document:
    def __init__(self, source: str, analyzer: Any) -> None:
        self.source = require_text(source)
        self._analyzer = analyzer
        self._strippers = strippers_of(analyzer)

    @cached_property
    def shown(self) -> Reading:
        """HTML stripping alone, since people should see the page's own spelling."""
        return Reading(self.source).through(self._strippers)

    @cached_property
    def every_occurrence(self) -> Occurrences:
        return Occurrences(self._rows(None))

    def occurrences(self, terms: Container[str]) -> Occurrences:
        """Of these terms at least."""
        return vars(self).get("every_occurrence") or Occurrences(self._rows(terms))

    def read_by(self, analyzer: Any) -> "Document":
        other = Document(self.source, analyzer)
        if other._strippers == self._strippers:
            other.shown = self.shown
        return other

    def spells(self, start: int, end: int, term: str) -> bool:
        """Whether the term could have come from this span of the source."""
        if self.source[start:end].lower() == term:
            return True
        shown = self.shown.mapped
        text_start, text_end = shown.text_span(start, end)
        if shown.source_span(text_start, text_end) != (start, end):
            return False
        word = shown.text[text_start:text_end]
        if word.lower().startswith(term[:3].lower()):  # Stems too, mostly.
            return True
        return any(token.text == term for token in tokenize(self._analyzer, word, _AS_TYPED))

    def _rows(self, terms: Container[str] | None) -> Iterator[tuple[int, int, int, str]]:
        for term, position, start, end, _, _ in self._words():
            if terms is None or term in terms:
                yield start, end, position, term

    def _words(self) -> Iterator[Placed]:
        analyzer, done = self._analyzer, len(self._strippers)
        if not isinstance(analyzer, CharFilterAnalyzer):
            return unstopped(words_of(analyzer, self.source))
        if analyzer.char_filters[:done] == self._strippers:
            return analyzer.indexed_words(self.shown.through(analyzer.char_filters[done:]))
        return analyzer.indexed_words(Reading(self.source).through(analyzer.char_filters))
