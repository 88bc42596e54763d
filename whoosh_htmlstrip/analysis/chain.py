"""`char filter | char filter | tokenizer | filter`: the parts that `|` puts together."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NoReturn, Self, overload

from whoosh.analysis import Composable, CompositionError, Filter, Token, Tokenizer
from whoosh.analysis.analyzers import Analyzer

from ..offsets import Edit, MappedText
from ..page.options import require_text
from ..page.page import Page
from .reading import Reading
from .structure import Structure, placed
from .tokens import AS_INDEXED, Placed, Word, tokenize, tokens_of, unstopped, words_of
from .words import UnicodeAnalyzer


# Whoosh lets a Tokenizer stand only first in a chain. Being one makes the wrong order fail at once.
class CharFilter(Tokenizer):  # type: ignore[misc]
    """Changes text before it is tokenized. Offsets still point into the original.

    A subclass says what to replace:

    >>> class Unstar(CharFilter):
    ...     def edits(self, text):
    ...         return ((at, at + 1, "") for at, char in enumerate(text) if char == "*")
    >>> Unstar().apply("**a**b").source_span(0, 1)
    (2, 3)
    """

    __module__ = "whoosh_htmlstrip"

    applies_to_queries = True

    def edits(self, text: str) -> Iterable[Edit]:
        """Yield `(start, end, replacement)` for each change, in order and without overlaps."""
        raise NotImplementedError(f"{type(self).__name__} must define edits() or apply()")

    def apply(self, text: str) -> MappedText:
        """The filtered text, with a map back to `text`."""
        text = require_text(text)
        return MappedText.from_edits(text, self.edits(text))

    def page_of(self, text: str) -> Page | None:
        """The structure of `text`, if this filter reads it as HTML."""
        return None

    @overload
    def __or__(self, other: CharFilter) -> CharFilter: ...
    @overload
    def __or__(self, other: object) -> CharFilterAnalyzer: ...
    def __or__(self, other: object) -> CharFilter | CharFilterAnalyzer:
        if isinstance(other, CharFilter):
            return _Chain(*_links(self), *_links(other))
        return CharFilterAnalyzer(self, other)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"{self!r} gives text, not tokens; add a tokenizer with |, or call apply()")

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and self.__getstate__() == other.__getstate__()

    def __repr__(self) -> str:
        state = self.__getstate__()
        return call_repr(self, **state) if isinstance(state, dict) else call_repr(self)


class _Chain(CharFilter):
    def __init__(self, *links: CharFilter) -> None:
        self.links = links

    def apply(self, text: str) -> MappedText:
        return Reading(text).through(self.links).mapped

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.links))


def _links(char_filter: CharFilter) -> tuple[CharFilter, ...]:
    return char_filter.links if isinstance(char_filter, _Chain) else (char_filter,)


def call_repr(instance: object, /, *positional: str, **keywords: Any) -> str:
    arguments = [*positional, *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"{type(instance).__name__}({', '.join(arguments)})"


# Not a CompositeAnalyzer: composing flattens those, which would leave the char filters behind.
class CharFilterAnalyzer(Analyzer, Tokenizer):  # type: ignore[misc]
    """Runs char filters, then an analyzer, then moves offsets back to the original text.

    It is what `char_filter | tokenizer` gives.
    """

    __module__ = "whoosh_htmlstrip"

    # An instance holds only the options that were set, so an old index reads the rest from here.
    boosts: Mapping[str, float] | None = None
    block_gap = 0
    split_inline = False

    def __init__(self, char_filter: CharFilter, analyzer: object) -> None:
        if isinstance(analyzer, Filter | CharFilter):
            raise CompositionError(f"a tokenizer must follow the char filters, not {analyzer!r}")
        if not isinstance(analyzer, Composable):
            raise TypeError(f"expected a Whoosh analyzer or tokenizer, not {analyzer!r}")
        self.char_filters: tuple[CharFilter, ...] = _links(char_filter)
        self.analyzer: Any = analyzer
        if isinstance(analyzer, CharFilterAnalyzer):
            self.__dict__.update(
                vars(analyzer), char_filters=self.char_filters + analyzer.char_filters
            )

    def __call__(self, value: str, **arguments: Any) -> Iterator[Token]:
        char_filters = self.char_filters
        if _is_query(arguments):
            char_filters = tuple(f for f in char_filters if f.applies_to_queries)
        shift = arguments.pop("start_char", 0)
        reading = Reading(require_text(value)).through(char_filters)
        if not (arguments.get("chars") or self._has_structure(reading, arguments)):
            return tokenize(self.analyzer, reading.mapped.text, arguments)

        analyze = partial(words_of, self.analyzer, arguments=arguments | {"chars": True})
        return tokens_of(self._placed(reading, analyze, arguments), shift)

    def indexed_words(self, reading: Reading) -> Iterator[Placed]:
        """What indexing finds in a value that has been through the char filters."""
        if type(self.analyzer) is UnicodeAnalyzer:
            return self._placed(reading, self.analyzer.find_words, AS_INDEXED)
        return unstopped(self._placed(reading, partial(words_of, self.analyzer), AS_INDEXED))

    def _has_structure(self, reading: Reading, arguments: Mapping[str, Any]) -> bool:
        layout, gap = reading.layout, arguments.get("positions") and self.block_gap
        options = self.split_inline or self.boosts or gap
        return bool(layout and (options or layout.has_footnotes))

    def _placed(
        self,
        reading: Reading,
        analyze: Callable[[str], Iterator[Word]],
        arguments: Mapping[str, Any],
    ) -> Iterator[Placed]:
        # Offsets move last, since filters such as NgramFilter count from a token's startchar.
        layout, words = reading.layout, analyze(reading.mapped.text)
        if not (layout and self._has_structure(reading, arguments)):
            return placed(words, reading.mapped)
        gap = self.block_gap if arguments.get("positions") else 0
        structure = Structure(layout, analyze, self.boosts or {}, gap, self.split_inline)
        in_page = placed(words, layout.mapped, structure)
        if layout.page.source is reading.mapped.source:
            return in_page
        to_source = layout.before.source_span
        return (
            (term, at, *to_source(start, end), boost, token)
            for term, at, start, end, boost, token in in_page
        )

    def __or__(self, other: object) -> Self:
        extended = copy.copy(self)
        extended.analyzer = self.analyzer | other
        return extended

    def has_morph(self) -> bool:
        return bool(self.analyzer.has_morph())

    def clean(self) -> None:
        if hasattr(self.analyzer, "clean"):
            self.analyzer.clean()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CharFilterAnalyzer) and vars(self) == vars(other)

    def __repr__(self) -> str:
        options = dict(vars(self))
        parts = " | ".join(map(repr, [*options.pop("char_filters"), options.pop("analyzer")]))
        return call_repr(self, parts, **options)


def _is_query(arguments: Mapping[str, Any]) -> bool:
    # whoosh.highlight.highlight() passes a document with mode="query", and it alone passes these.
    is_highlighting = arguments.get("chars") and not arguments.get("removestops", True)
    return arguments.get("mode") == "query" and not is_highlighting
