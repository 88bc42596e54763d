"""The `HTML` field type puts the library's parts together.

`HTML` is Whoosh's `TEXT` with our analyzer and our defaults. It also steps in wherever Whoosh would
let a value past that analyzer, and makes its postings without making tokens.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Unpack

from whoosh.fields import TEXT
from whoosh.formats import Characters

from ..internals.batches import keeping_wordless_batch
from ..internals.posting_formats import TolerantCharacters, TolerantPositions, stock, tolerant
from ..internals.vectors import preparing_values
from ..page.options import check_known, require_text
from .chain import stacks_terms
from .filtered import FilteredText
from .htmlstrip import AnalyzerOptions, HTMLStripAnalyzer
from .stemming import stem_filter_for
from .words import UnicodeAnalyzer

_DEFAULTS: dict[str, Any] = {
    "boosts": {"title, h1": 3, "h2, h3": 2, "h4, h5, h6": 1.5},
    "block_gap": 100,
    "split_inline": True,
}


class FieldOptions(AnalyzerOptions, total=False):
    """`HTML` takes the keywords of `HTMLStripAnalyzer`, and these keywords of Whoosh's `TEXT`."""

    stored: bool
    chars: bool
    phrase: bool
    field_boost: float
    multitoken_query: str
    spelling: bool
    spelling_prefix: str
    sortable: Any
    vector: Any
    lang: str | None
    """Stem by this language. Unlike in `TEXT`, no words are dropped."""


class HTML(TEXT):  # type: ignore[misc]
    """This field indexes HTML, and finds every word that a reader can see.

    It is stored, headings weigh more, and a phrase keeps to one block. Its postings have the format
    that `TEXT` has with the same arguments, so either field can go on with the other's index.

    >>> list(HTML().process_text("List<String>"))
    ['list', 'string']

    :param analyzer: how to find words in the stripped text; `UnicodeAnalyzer()` by default.
    """

    __module__ = "whoosh_htmlstrip"

    def __init__(self, analyzer: Any = None, **options: Unpack[FieldOptions]) -> None:
        check_known(options, FieldOptions.__annotations__)
        arguments: dict[str, Any] = dict(options)
        ours = {
            name: arguments.pop(name) for name in options if name in AnalyzerOptions.__annotations__
        }
        lang = arguments.pop("lang", None)
        if analyzer is None:
            stem_filter = stem_filter_for(lang)
            analyzer = UnicodeAnalyzer() | stem_filter if stem_filter else UnicodeAnalyzer()
        defaults = {
            name: value for name, value in _DEFAULTS.items() if not getattr(analyzer, name, None)
        }

        arguments.setdefault("stored", True)
        has_positions = options.get("phrase", True) or options.get("chars")
        analyzer = HTMLStripAnalyzer(analyzer, **(defaults | ours))
        has_phrases = has_positions and not stacks_terms(analyzer)
        arguments.setdefault("multitoken_query", "phrase" if has_phrases else "and")
        arguments["field_boost"] = float(options.get("field_boost", 1))
        super().__init__(analyzer, **arguments)
        self.format: Any = tolerant(self.format)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"format": stock(self.format)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, format=tolerant(state["format"]))

    @property
    def vector(self) -> Any:
        """Return the format of the term vector, if there is one.

        It too reads a list as one page.
        """
        stored = self.__dict__.get("vector")
        return preparing_values(tolerant(stored), as_one_page) if stored else None

    @vector.setter
    def vector(self, vector_format: Any) -> None:
        self.__dict__["vector"] = vector_format  # Only Whoosh's own format is pickled.

    def index(self, value: Any, **arguments: Any) -> Any:
        # Whoosh takes a list for words that are analyzed already, and would index their tags.
        value = as_one_page(value)
        if arguments or type(self.format) not in (TolerantCharacters, TolerantPositions):
            return super().index(value, **arguments)
        return keeping_wordless_batch(self._postings(require_text(value)))

    def _postings(self, source: str) -> Iterator[tuple[bytes, int, float, bytes]]:
        """Yield what the format would make of the analyzer's tokens, in half the time."""
        # Flat lists, since a tuple for each word would keep Python's collector busy.
        occurrences = defaultdict[str, list[Any]](list)
        extra_weights = defaultdict[str, float](float)
        has_offsets = isinstance(self.format, Characters)
        filtered = FilteredText(source).through(self.analyzer.char_filters)
        for term, position, start, end, boost, token in self.analyzer.indexed_words(filtered):
            if has_offsets:
                occurrences[term] += position, start, end
            else:
                occurrences[term].append(position)
            if boost != 1.0 or token:
                extra_weights[term] += boost * (token.boost if token else 1) - 1
        encode, field_boost = self.format.encode, self.format.field_boost
        while occurrences:
            term, found = occurrences.popitem()  # The writer can reuse its memory.
            if has_offsets:
                found = list(zip(found[0::3], found[1::3], found[2::3], strict=True))
            weight = (len(found) + extra_weights.get(term, 0)) * field_boost
            yield term.encode(), len(found), weight, encode(found)

    def spellable_words(self, value: Any) -> Any:
        return super().spellable_words(as_one_page(value))

    def process_text(self, qstring: str, mode: str = "", **arguments: Any) -> Iterator[str]:
        """Return the terms of a query, which is not HTML, or with `mode="index"` a document's."""
        terms: Iterator[str] = super().process_text(qstring, mode or "query", **arguments)
        return terms


def as_one_page(value: Any) -> Any:
    """Join a list of pieces of HTML into one page, in which each is a block."""
    return "<hr>".join(map(str, value)) if isinstance(value, list | tuple) else value
