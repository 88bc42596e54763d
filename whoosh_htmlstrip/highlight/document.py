"""A field's value, read as its analyzer reads it, and the places in it that matched."""

from collections.abc import Container, Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

from whoosh.analysis import Token

from ..analysis.chain import CharFilterAnalyzer
from ..analysis.htmlstrip import strippers_of
from ..analysis.reading import Reading
from ..analysis.tokens import span_of, tokenize
from ..page.options import require_text
from .query import Occurrence, Wanted

_AS_INDEXED = {"positions": True, "chars": True, "mode": "index"}
_AS_TYPED = {"mode": "query"}

# A wildcard can expand to so many terms that tokenizing is quicker than reading their postings.
_FEW_TERMS = 50
_CHARACTERS_TOKENIZED_PER_LOOKUP = 200

# Expanding a wildcard can read a whole lexicon, so the hits of one search share the result.
_wanted_by_results: WeakKeyDictionary[Any, dict[tuple[str, int], Wanted]] = WeakKeyDictionary()


class Document:
    def __init__(self, source: str, analyzer: Any) -> None:
        self.source = source = require_text(source)
        self._analyzer = analyzer
        self._filters = analyzer.char_filters if isinstance(analyzer, CharFilterAnalyzer) else ()
        self._strippers = strippers_of(analyzer)
        self._reading = Reading(source).through(self._strippers)
        """HTML stripping alone, since people should see the page's own spelling."""
        self.shown, self.layout = self._reading.mapped, self._reading.layout
        self.page = self.layout.page if self.layout else None

    def occurrences(self, terms: Container[str] | None = None) -> Iterator[Occurrence]:
        """Tokenize, and give the source spans of these terms, or of all."""
        for token in self._tokenize():
            if (terms is None or token.text in terms) and not token.stopped:
                yield Occurrence(*span_of(token, self.source), token.text, getattr(token, "pos", 0))

    def _tokenize(self) -> Iterable[Token]:
        done = len(self._strippers)
        if not self._filters or self._filters[:done] != self._strippers:
            return tokenize(self._analyzer, self.source, _AS_INDEXED)
        return self._analyzer.tokens_of(self._reading.through(self._filters[done:]), _AS_INDEXED)  # type: ignore[no-any-return]

    def spells(self, occurrence: Occurrence) -> bool:
        """Whether the term could have come from this span."""
        span, term = (occurrence.start, occurrence.end), occurrence.term
        start, end = self.shown.text_span(*span)
        if self.shown.source_span(start, end) != span:
            return False
        word = self.shown.text[start:end]
        if word.lower().startswith(term[:3].lower()):  # Stems too, mostly.
            return True
        return any(token.text == term for token in tokenize(self._analyzer, word, _AS_TYPED))


def read_hit(
    hit: Any, fieldname: str, text: str | None, retokenize: bool = False
) -> tuple[Document, set[Occurrence]]:
    """The field's value, or `text` in its place, and what the search matched in it."""
    schema = hit.searcher.schema
    if fieldname not in schema:
        raise KeyError(f"field {fieldname!r} is not in the schema, which has {schema.names()}")
    field = schema[fieldname]
    stored = hit[fieldname] if fieldname in hit else None  # noqa: SIM401  # get() skips columns.
    if text is None:
        if stored is None and not field.stored:
            raise KeyError(f"field {fieldname!r} is not stored; pass its value as text=")
        text = "" if stored is None else stored
        if not isinstance(text, str):
            raise TypeError(f"field {fieldname!r} holds {type(text).__name__}, not text")
    document = Document(text, field.analyzer)
    if not field.indexed:
        return document, set()

    segment, first_docnum = max(
        (leaf for leaf in hit.searcher.leaf_searchers() if leaf[1] <= hit.docnum),
        key=lambda leaf: (leaf[1], leaf[0].doc_count_all()),
    )
    cache = _wanted_by_results.setdefault(hit.results, {})
    if (key := (fieldname, first_docnum)) not in cache:
        cache[key] = Wanted(hit.results.q, fieldname, segment.reader())
    wanted = cache[key]
    if not wanted.terms:
        return document, set()

    most_terms = _FEW_TERMS + len(document.shown.text) // _CHARACTERS_TOKENIZED_PER_LOOKUP
    retokenize = retokenize or stored not in (None, text) or len(wanted.terms) > most_terms
    if field.supports("characters") and not retokenize:
        found = list(_stored(segment.reader(), fieldname, hit.docnum - first_docnum, wanted.terms))
        # This may not be the text that was indexed: it came as text=, or as _stored_<field>.
        if (found or stored is not None) and all(map(document.spells, found)):
            return document, wanted.among(found)
    return document, wanted.among(document.occurrences(wanted.terms))


def _stored(reader: Any, fieldname: str, docnum: int, terms: set[str]) -> Iterator[Occurrence]:
    for term in terms:
        if (fieldname, term) not in reader:
            continue
        postings = reader.postings(fieldname, term)
        if postings.is_active() and postings.id() < docnum:
            postings.skip_to(docnum)
        if postings.is_active() and postings.id() == docnum:
            for position, start, end in postings.value_as("characters"):
                yield Occurrence(start, end, term, position)
