"""Step one: what a search matched in a value, from stored offsets or by tokenizing it again."""

from collections.abc import Iterable, Iterator
from heapq import merge
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from whoosh.fields import TEXT, FieldType, Schema
from whoosh.qparser import QueryParser
from whoosh.query import Query

from ..analysis.field import HTML, as_one_page
from ..analysis.htmlstrip import HTMLStripAnalyzer, strippers_of
from ..analysis.words import UnicodeAnalyzer
from .document import Document, Occurrences
from .query import Match, Vocabulary, Wanted

# Tokenizing is quicker than reading the postings of very many terms, and lighter than reading
# very many offsets at once.
_FEW_TERMS, _CHARACTERS_PER_TERM = 50, 200
_FEW_OFFSETS, _CHARACTERS_PER_OFFSET = 1000, 20

# Expanding a wildcard can read a whole lexicon, so the hits of one search share the result.
_wanted_by_results: WeakKeyDictionary[Any, dict[tuple[str, int], Wanted]] = WeakKeyDictionary()


class Matches(NamedTuple):
    document: Document
    found: Iterable[Match]
    """In the order of the source. It can be read once."""


def matches_in_hit(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    matched_fields: Iterable[str] = (),
    retokenize: bool = False,
) -> Matches:
    """`text` takes the place of the field's stored value."""
    if isinstance(matched_fields, str):
        raise TypeError(f"matched_fields takes a list of names, not {matched_fields!r}")
    schema, names = hit.searcher.schema, list(dict.fromkeys([fieldname, *matched_fields]))
    for name in names:
        if name not in schema:
            raise KeyError(f"field {name!r} is not in the schema, which has {schema.names()}")
    segment = _Segment(hit)
    stored = segment.stored_value(fieldname)
    if text is None and stored is None and not schema[fieldname].stored:
        raise KeyError(f"field {fieldname!r} is not stored; pass its value as text=")
    value = stored if text is None else text
    retokenize = retokenize or stored not in (None, value)
    if isinstance(schema[fieldname], HTML):
        value = as_one_page(value)
    if not isinstance(value, str | None):
        raise TypeError(f"field {fieldname!r} holds {type(value).__name__}, not text")

    document = Document(value or "", schema[fieldname].analyzer)
    found = [
        segment.matches(
            document.read_by(schema[name].analyzer), name, retokenize, stored is not None
        )
        for name in names
        if schema[name].indexed and schema[name].analyzer
    ]
    return Matches(document, found[0] if len(found) == 1 else merge(*found))


def matches_in_html(source: str, query: Any, analyzer: Any, fieldname: str | None) -> Matches:
    """With no index, the page's own words stand in for a lexicon."""
    field = analyzer if isinstance(analyzer, FieldType) else _field_for(analyzer)
    if isinstance(query, str):
        fieldname = fieldname or "text"
        query = QueryParser(fieldname, Schema(**{fieldname: field})).parse(query)
    elif not isinstance(query, Query):
        raise TypeError(f"expected a query or a str, not {type(query).__name__}")
    document = Document(source, field.analyzer)
    return Matches(document, _by_tokenizing(document, query, fieldname))


def _field_for(analyzer: Any) -> Any:
    analyzer = analyzer if strippers_of(analyzer) else HTMLStripAnalyzer(analyzer)
    tokenizer = getattr(analyzer.analyzer, "items", [analyzer.analyzer])[0]
    is_ours = isinstance(tokenizer, UnicodeAnalyzer)
    return TEXT(analyzer=analyzer, multitoken_query="phrase" if is_ours else "default")


def _by_tokenizing(document: Document, query: Any, fieldname: str | None) -> Iterable[Match]:
    wanted = Wanted(query, fieldname, Vocabulary(document))
    return wanted.among(document.occurrences(wanted.terms)) if wanted.terms else ()


class _Segment:
    """The part of an index that holds a hit. Whoosh searches each by itself, and so do we."""

    def __init__(self, hit: Any) -> None:
        self._hit, self._schema = hit, hit.searcher.schema
        searcher, self._first_docnum = max(
            (leaf for leaf in hit.searcher.leaf_searchers() if leaf[1] <= hit.docnum),
            key=lambda leaf: (leaf[1], leaf[0].doc_count_all()),
        )
        self._reader = None if hit.searcher.is_closed else searcher.reader()
        self._docnum = hit.docnum - self._first_docnum

    def stored_value(self, fieldname: str) -> Any:
        if self._schema[fieldname].stored:
            return self._hit.fields().get(fieldname)
        # hit[fieldname] reads another document's column if some segment lacks it.
        if self._reader and self._reader.has_column(fieldname):
            return self._reader.column_reader(fieldname)[self._docnum]
        return None

    def matches(
        self, document: Document, fieldname: str, retokenize: bool, is_stored: bool
    ) -> Iterable[Match]:
        query = self._hit.results.q
        if not self._reader:
            return _by_tokenizing(document, query, fieldname)
        cache = _wanted_by_results.setdefault(self._hit.results, {})
        if (key := (fieldname, self._first_docnum)) not in cache:
            cache[key] = Wanted(query, fieldname, self._reader)
        wanted = cache[key]
        if not wanted.terms:
            return ()
        has_offsets = self._schema[fieldname].supports("characters") and not retokenize
        rows = (
            self._stored_offsets(fieldname, wanted.terms, len(document.source))
            if has_offsets
            else None
        )
        # This may not be the text that was indexed: it came as text=, or as _stored_<field>.
        if (
            rows is not None
            and (rows or is_stored)
            and all(document.spells(a, b, term) for a, b, _, term in rows)
        ):
            return wanted.among(Occurrences(sorted(rows)))
        return wanted.among(document.occurrences(wanted.terms))

    def _stored_offsets(
        self, fieldname: str, terms: set[str], size: int
    ) -> list[tuple[int, int, int, str]] | None:
        """None if there are too many."""
        if len(terms) > _FEW_TERMS + size // _CHARACTERS_PER_TERM:
            return None
        rows: list[tuple[int, int, int, str]] = []
        for postings, term in self._postings(fieldname, terms):
            if (
                len(rows) + postings.value_as("frequency")
                > _FEW_OFFSETS + size // _CHARACTERS_PER_OFFSET
            ):
                return None
            rows += [(start, end, at, term) for at, start, end in postings.value_as("characters")]
        return rows

    def _postings(self, fieldname: str, terms: set[str]) -> Iterator[tuple[Any, str]]:
        assert self._reader
        for term in terms:
            if (fieldname, term) in self._reader:
                postings = self._reader.postings(fieldname, term)
                if postings.is_active() and postings.id() < self._docnum:
                    postings.skip_to(self._docnum)
                if postings.is_active() and postings.id() == self._docnum:
                    yield postings, term
