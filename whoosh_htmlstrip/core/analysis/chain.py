"""The `|` operator joins these parts: `char filter | char filter | tokenizer | filter`.

Whoosh's analyzers start at the tokenizer, and their offsets point into the text that it got. A char
filter changes that text first. So `CharFilterAnalyzer` runs the char filters, then any Whoosh
analyzer, and last moves each token's offsets back into the value.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NoReturn, Self, overload

from whoosh.analysis import Composable, CompositionError, Filter, Token, Tokenizer
from whoosh.analysis.analyzers import Analyzer, CompositeAnalyzer

from ..folding import UNSPACED, shape_of
from ..internals.batches import keeping_wordless_batch
from ..internals.tokenizing import is_query, tokenize
from ..offsets import Edit, MappedText
from ..page.layout import Layout
from ..page.options import require_text
from .filtered import FilteredText
from .nearby import is_standard, standard_words_near
from .structure import Structure, placed
from .tokens import PlacedWord, Word, tokens_of, unstopped, words_of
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
        """Return the filtered text, with a map back to `text`."""
        text = require_text(text)
        return MappedText.from_edits(text, self.edits(text))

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
        return FilteredText(text).through(self.links).mapped

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.links))


def _links(char_filter: CharFilter) -> tuple[CharFilter, ...]:
    return char_filter.links if isinstance(char_filter, _Chain) else (char_filter,)


def call_repr(instance: object, /, *positional: str, **keywords: Any) -> str:
    """Spell out a call of the instance's class with these arguments."""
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
        tokens = self._tokens(value, arguments)
        return keeping_wordless_batch(tokens) if arguments.get("mode") == "index" else tokens

    def _tokens(self, value: str, arguments: dict[str, Any]) -> Iterator[Token]:
        char_filters = self.char_filters
        if is_query(arguments):
            char_filters = tuple(f for f in char_filters if f.applies_to_queries)
        shift = arguments.pop("start_char", 0)
        filtered = FilteredText(require_text(value)).through(char_filters)
        analyze = partial(words_of, self.analyzer, arguments=arguments | {"chars": True})
        gap = self.block_gap if arguments.get("positions") else 0
        structure = self._structure(filtered, analyze, self.boosts, gap)
        if not (structure or arguments.get("chars")):
            return tokenize(self.analyzer, filtered.mapped.text, arguments)
        # Offsets move last, since filters such as NgramFilter count from a token's startchar.
        return tokens_of(placed(analyze(filtered.mapped.text), filtered.mapped, structure), shift)

    def indexed_words(
        self, filtered: FilteredText, near: Collection[str] | None = None, reach: int = 0
    ) -> Iterator[PlacedWord]:
        """Return the words that indexing finds in a value that has been through the char filters.

        :param near: terms, if only those matter. Every occurrence of these terms still comes, with
            its exact span, and some other words may. Boosts are left out. A plain `UnicodeAnalyzer`
            then skips most of the text, which is several times as quick. So does Whoosh's
            `StandardAnalyzer`, if `reach` is 0.
        :param reach: with `near`, how far positions must be right. Two occurrences that the index
            has at most `reach` positions apart are exactly that far apart here, and any others are
            more than `reach` apart. For a phrase, pass its slop; for single terms, 0.
        """
        text, boosts = filtered.mapped.text, self.boosts if near is None else None
        if type(self.analyzer) is not UnicodeAnalyzer:
            analyze = partial(words_of, self.analyzer)
            structure = self._structure(filtered, analyze, boosts, self.block_gap)
            if near is not None and reach == 0 and is_standard(self.analyzer):
                words = standard_words_near(self.analyzer, text, near)
            else:  # With a structure, any word may have one of the terms as a part, or start a gap.
                words = words_of(self.analyzer, text, only=None if structure else near)
            return unstopped(placed(words, filtered.mapped, structure, are_few=near is not None))
        gap = self.block_gap if near is None or reach else 0  # Only a phrase could tell.
        structure = self._structure(filtered, self.analyzer.find_words, boosts, gap)
        words = self.analyzer.find_words(text, near=near, reach=reach)
        return placed(words, filtered.mapped, structure, are_few=near is not None)

    def _structure(
        self,
        filtered: FilteredText,
        analyze: Callable[[str], Iterator[Word]],
        boosts: Mapping[str, float] | None,
        gap: int,
    ) -> Structure | None:
        """Return the page's structure, or None if it would change no word."""
        layout = filtered.layout
        if layout and (
            self.split_inline or boosts or gap or layout.has_footnotes or self._makes_pairs(layout)
        ):
            return Structure(layout, analyze, boosts or {}, gap, self.split_inline)
        return None

    def _makes_pairs(self, layout: Layout) -> bool:
        """Return whether the page gives pairs of characters, which must keep to one block."""
        is_ours = isinstance(token_steps(self)[0], UnicodeAnalyzer)
        return is_ours and layout.page.is_reading and UNSPACED in shape_of(layout.mapped.text)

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


def token_steps(analyzer: Any) -> list[Any]:
    """Return the tokenizer of any analyzer, and then its filters."""
    if isinstance(analyzer, CharFilterAnalyzer):
        analyzer = analyzer.analyzer
    return list(analyzer.items) if isinstance(analyzer, CompositeAnalyzer) else [analyzer]


def needs_phrases(analyzer: Any) -> bool:
    """Return whether an analyzer cuts a word, such as `os.path` or 東京都, into a phrase."""
    return isinstance(token_steps(analyzer)[0], UnicodeAnalyzer) and not stacks_terms(analyzer)


def stacks_terms(analyzer: Any) -> bool:
    """Return whether one plain word gives several terms, as n-grams do. No phrase finds those."""
    return sum(1 for _ in tokenize(analyzer, "Smithsonian", {"mode": "query"})) > 1
