"""Each Whoosh field gets its analyzer from what the search indexes name as `analyzer=`.

Haystack builds Whoosh's schema itself, at every start, and passes an analyzer on to few of its
fields. These functions work out what each field should have.
"""

import copy
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any

from django.core.exceptions import ImproperlyConfigured  # type: ignore[import-untyped]
from whoosh.analysis import NgramFilter, NgramTokenizer, StopFilter
from whoosh.analysis.analyzers import CompositeAnalyzer

from whoosh_htmlstrip.core.analysis.chain import token_steps
from whoosh_htmlstrip.core.analysis.htmlstrip import strippers_of

from .. import CharFilterAnalyzer, SafeStemFilter, UnicodeAnalyzer


def is_ours(analyzer: Any) -> bool:
    """Return whether any part of an analyzer comes from this library."""
    parts = analyzer, *token_steps(analyzer)
    return any(isinstance(p, CharFilterAnalyzer | UnicodeAnalyzer | SafeStemFilter) for p in parts)


def as_indexed(named: Any, stored: Any) -> Any:
    """Return the analyzer that an index has stored, reading what the project now asks of a page.

    Another tokenizer or stemmer, or another release of one, would not find the index's terms. But
    a new `exclude` loses no old document, and must not wait for a rebuild.
    """
    words = stored.analyzer if isinstance(stored, CharFilterAnalyzer) else stored
    if not isinstance(named, CharFilterAnalyzer):
        return words
    unchanged = {repr(stripper): stripper for stripper in strippers_of(stored)}
    kept = copy.copy(named)
    kept.analyzer = words
    kept.char_filters = tuple(unchanged.get(repr(step), step) for step in named.char_filters)
    return kept


def html_analyzers(indexes: Iterable[Any]) -> dict[str, Any]:
    """Return the analyzer of each field that any index reads as HTML. Haystack asks only one."""
    named = [
        (field.index_fieldname, field.analyzer, type(index).__name__)
        for index in indexes
        for field in index.fields.values()
        if field.analyzer is not None
    ]
    chosen = {name: analyzer for name, analyzer, _ in named if strippers_of(analyzer)}
    for name, analyzer, _ in named:
        if name in chosen and analyzer is not chosen[name] and analyzer != chosen[name]:
            rivals = " and ".join(index for other, _, index in named if other == name)
            raise ImproperlyConfigured(
                f"{rivals} name different analyzers for the field {name!r}, but Whoosh has one for"
                " each field. Name the same one, or none where the field is plain text."
            )
    return chosen


def with_ngrams(analyzer: Any, stock: Any) -> Any:
    """Return `analyzer`, changed to give the n-grams that Haystack's `stock` analyzer does."""
    tokenizer, *filters = steps = token_steps(analyzer)
    if any(isinstance(step, NgramTokenizer | NgramFilter) for step in steps):
        return analyzer
    stock_tokenizer, *stock_filters = stock.items
    if isinstance(stock_tokenizer, NgramTokenizer):  # It cuts the whole text, and not words.
        tokenizer = stock_tokenizer
    # Someone typing "theories" passes through a stop word, and beyond the stem.
    filters = [step for step in filters if not (step.is_morph or isinstance(step, StopFilter))]
    return with_char_filters(analyzer, CompositeAnalyzer(tokenizer, *filters, *stock_filters))


def with_char_filters(analyzer: Any, stock: Any) -> Any:
    """Return the `stock` analyzer, behind the char filters of `analyzer`."""
    char_filters = analyzer.char_filters if isinstance(analyzer, CharFilterAnalyzer) else ()
    return reduce(or_, [*char_filters, stock])
