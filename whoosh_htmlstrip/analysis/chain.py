"""`char filter | char filter | tokenizer | filter`: the parts that `|` puts together."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn, Self, overload

from whoosh.analysis import Composable, CompositionError, Filter, Token, Tokenizer
from whoosh.analysis.analyzers import Analyzer

from ..offsets import Edit, MappedText
from ..page.options import require_text
from ..page.page import Page
from .reading import Reading
from .structure import Structure, placed
from .tokens import tokenize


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
        tokens = self.tokens_of(Reading(require_text(value)).through(char_filters), arguments)
        return _shifted(tokens, shift) if shift and arguments.get("chars") else tokens

    def tokens_of(self, reading: Reading, arguments: dict[str, Any]) -> Iterator[Token]:
        """The tokens of a value that has been through the char filters."""
        layout, text = reading.layout, reading.mapped.text
        gap = self.block_gap if arguments.get("positions") else 0
        # Offsets move last, since filters such as NgramFilter count from a token's startchar.
        if not layout or not (
            self.split_inline
            or gap
            or self.boosts
            or layout.footnote_seams(0, len(layout.page.source))
        ):
            tokens = tokenize(self.analyzer, text, arguments)
            return placed(tokens, reading.mapped) if arguments.get("chars") else tokens

        def analyze(part: str) -> Iterator[Token]:
            return tokenize(self.analyzer, part, arguments | {"chars": True})

        structure = Structure(layout, analyze, self.boosts or {}, gap, self.split_inline)
        tokens = placed(analyze(text), layout.mapped, structure)
        return (
            tokens if layout.page.source is reading.mapped.source else placed(tokens, layout.before)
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


def _shifted(tokens: Iterator[Token], shift: int) -> Iterator[Token]:
    for token in tokens:
        token.startchar += shift
        token.endchar += shift
        yield token


def _is_query(arguments: Mapping[str, Any]) -> bool:
    # whoosh.highlight.highlight() passes a document with mode="query", and it alone passes these.
    is_highlighting = arguments.get("chars") and not arguments.get("removestops", True)
    return arguments.get("mode") == "query" and not is_highlighting
