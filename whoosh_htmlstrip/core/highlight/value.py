"""This module reads a field's value as the field's analyzer reads it.

A highlighter needs two things of a value: the text that people see, and the terms that the index
has, each with its span of the source. Both start from the same stripping, which is done once, even
for several fields that index the value in different ways.
"""

import sys
from array import array
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from operator import le
from typing import Any

from ..analysis.chain import CharFilterAnalyzer
from ..analysis.filtered import FilteredText
from ..analysis.htmlstrip import strippers_of
from ..analysis.tokens import PlacedWord, unstopped, words_of
from ..internals.tokenizing import tokenize
from ..internals.word_list_reader import WordListReader
from ..lazy import lazy
from ..page.options import require_text

ANY_SLOP = sys.maxsize
"""The reach of a query that may ask for any position, such as a span query."""
_AS_TYPED = {"mode": "query"}
_START_OF_A_STEM = 3
"""A word that starts with this many letters of a term passes for it, which spares analyzing it."""


class Occurrences:
    """Occurrences are terms and their places, kept in columns, since a page may have millions.

    :param rows: the start and end in the source, the position and the term of each occurrence. They
        are kept in the order of their starts, though a tokenizer may give them in any.
    """

    def __init__(self, rows: Iterable[tuple[int, int, int, str]]) -> None:
        self.starts, self.ends, self.positions = array("q"), array("q"), array("q")
        self.terms: list[str] = []
        shared: dict[str, str] = {}
        for start, end, position, term in rows:
            self.starts.append(start)
            self.ends.append(end)
            self.positions.append(position)
            self.terms.append(shared.setdefault(term, term))
        self.distinct_terms = shared.keys()
        if not all(map(le, self.starts, islice(self.starts, 1, None))):
            order = sorted(range(len(self.terms)), key=self.starts.__getitem__)
            self.terms = [self.terms[row] for row in order]
            for column in self.starts, self.ends, self.positions:
                column[:] = array("q", map(column.__getitem__, order))


class FieldValue:
    """This class pairs a value and the analyzer of its field.

    :param is_html: False to read the value as plain text, even if the analyzer strips HTML.
    """

    def __init__(self, source: str, analyzer: Any, is_html: bool = True) -> None:
        self.source = require_text(source)
        self._analyzer, self._is_html = analyzer, is_html
        self._strippers = strippers_of(analyzer) if is_html else ()

    @lazy
    def shown(self) -> FilteredText:
        """Return the value with only its HTML stripped, so that people see the page's spelling."""
        return FilteredText(self.source).through(self._strippers)

    def lexicon(self) -> WordListReader:
        """Return a reader of the value's own terms, which expands wildcards with no index."""
        return WordListReader(self._every_occurrence.distinct_terms)

    @lazy
    def _every_occurrence(self) -> Occurrences:
        """Return and keep all occurrences, so that the lexicon and a search tokenize only once."""
        words = self._words(None, 0)
        return Occurrences((start, end, at, term) for term, at, start, end, _, _ in words)

    def occurrences(self, terms: Collection[str], reach: int) -> Occurrences:
        """Tokenize the value, and return the occurrences of these terms, and perhaps of others.

        :param reach: the greatest distance between positions that must be right. Any but
            `ANY_SLOP` lets the analyzer skip most of the text.
        """
        if "_every_occurrence" in vars(self):
            return self._every_occurrence
        words = self._words(None, 0) if reach == ANY_SLOP else self._words(terms, reach)
        return Occurrences(
            (start, end, at, term) for term, at, start, end, _, _ in words if term in terms
        )

    def read_by(self, analyzer: Any) -> "FieldValue":
        """Return the same value as another field reads it."""
        if analyzer is self._analyzer:
            return self
        other = FieldValue(self.source, analyzer, self._is_html)
        if other._strippers == self._strippers:
            other.shown = self.shown
        return other

    def spells(self, start: int, end: int, term: str) -> bool:
        """Tell whether the term could have come from this span of the source."""
        if self.source[start:end].lower() == term:
            return True
        shown = self.shown.mapped
        text_start, text_end = shown.text_span(start, end)
        if shown.source_span(text_start, text_end) != (start, end):
            return False
        word = shown.text[text_start:text_end]
        if word.lower().startswith(term[:_START_OF_A_STEM].lower()):
            return True
        return any(token.text == term for token in tokenize(self._analyzer, word, _AS_TYPED))

    def _words(self, near: Collection[str] | None, reach: int) -> Iterator[PlacedWord]:
        analyzer, strippers = self._analyzer, self._strippers
        if not isinstance(analyzer, CharFilterAnalyzer):
            return unstopped(words_of(analyzer, self.source))
        char_filters = analyzer.char_filters
        if not self._is_html:
            filtered = self.shown.through(
                f for f in char_filters if f not in strippers_of(analyzer)
            )
        elif char_filters[: len(strippers)] == strippers:
            filtered = self.shown.through(char_filters[len(strippers) :])
        else:
            filtered = FilteredText(self.source).through(char_filters)
        return analyzer.indexed_words(filtered, near, reach)
