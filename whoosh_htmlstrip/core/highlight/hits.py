"""This module finds the matches in a hit, with the help of the index's idfs, lexicon and offsets.

Stored offsets are quicker, but there may be none, or they may belong to another text than the one
that we are given. So they are checked against the text, and if they fail, the text is tokenized.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from ..analysis.field import HTML, as_one_page
from ..idf import idf
from ..internals.posting_formats import with_positions
from .field_query import FieldQuery, WordMatch, in_order
from .value import FieldValue, Occurrences
from .whoosh_queries import clauses_of

# Tokenizing is quicker than reading the postings of very many terms, and lighter than reading very
# many offsets at once. Each limit is a few, and one more for every so many characters of the value.
_FEW_TERMS = 50
_CHARACTERS_PER_TERM = 200
_FEW_OFFSETS = 1000
_CHARACTERS_PER_OFFSET = 20

_T = TypeVar("_T")

_HITS_READ_AT_ONCE = 10
"""A page of results. Whoosh unpacks a block of postings for one hit, and hits share blocks."""

_shared_by_results: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()
"""What the hits of one search share: its expanded query, and the postings that were read."""


def matches_in_hit(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    matched_fields: Iterable[str] = (),
    retokenize: bool = False,
    exact_positions: bool = False,
) -> tuple[FieldValue, Iterable[WordMatch]]:
    """Return the field's value, or `text` in its place, and the matches in it, in order.

    :param retokenize: don't use the offsets in the index.
    :param exact_positions: give each match the position that it has in the index.
    """
    if isinstance(matched_fields, str):
        raise TypeError(f"matched_fields takes a list of names, not {matched_fields!r}")
    schema, names = hit.searcher.schema, list(dict.fromkeys([fieldname, *matched_fields]))
    for name in names:
        if name not in schema:
            raise KeyError(f"field {name!r} is not in the schema, which has {schema.names()}")
    document = _Document(hit)
    stored = document.stored_value(fieldname)
    if text is None and stored is None and not schema[fieldname].stored:
        raise KeyError(f"field {fieldname!r} is not stored; pass its value as text=")
    source = stored if text is None else text
    retokenize = retokenize or stored != source  # It may have changed since it was indexed.
    if isinstance(schema[fieldname], HTML):
        source = as_one_page(source)
    if not isinstance(source, str | None):
        raise TypeError(f"field {fieldname!r} holds {type(source).__name__}, not text")

    value = FieldValue(source or "", schema[fieldname].analyzer)
    found = []
    for name in names:
        if schema[name].indexed and schema[name].analyzer:
            analyzed = value.read_by(schema[name].analyzer)
            query = document.field_query(name, analyzed)
            indexed = None if retokenize else document.occurrences(name, query.terms, analyzed)
            found.append(query.matches_in(analyzed, exact_positions, indexed))
    return value, in_order(found)


class _Document:
    """This class reads a hit's document in its segment.

    Whoosh searches each segment by itself, and so do we.
    """

    def __init__(self, hit: Any) -> None:
        self._hit, self._schema = hit, hit.searcher.schema
        # An empty segment starts at the same document as the one after it.
        searcher, first_docnum = max(
            (leaf for leaf in hit.searcher.leaf_searchers() if leaf[1] <= hit.docnum),
            key=lambda leaf: (leaf[1], leaf[0].doc_count_all()),
        )
        self._reader: Any = None if hit.searcher.is_closed else searcher.reader()
        self._first_docnum, self._docnum = first_docnum, hit.docnum - first_docnum

    def stored_value(self, fieldname: str) -> Any:
        if self._schema[fieldname].stored:
            return self._hit.fields().get(fieldname)
        # hit[fieldname] reads another document's column if some segment lacks it.
        if self._reader and self._reader.has_column(fieldname):
            return self._reader.column_reader(fieldname)[self._docnum]
        return None

    def field_query(self, fieldname: str, value: FieldValue) -> FieldQuery:
        """Return what the search looks for in the field. A closed searcher gives no idfs."""
        if self._reader:
            return self._once_per_search(self._query_in_segment, fieldname)
        return FieldQuery(clauses_of(self._hit.results.q, fieldname, value.lexicon))

    def occurrences(self, fieldname: str, terms: set[str], value: FieldValue) -> Occurrences | None:
        """Read the terms' offsets from the index. Return None if the value must be tokenized."""
        field, size = self._schema[fieldname], len(value.source)
        has_offsets = self._reader and field.supports("characters")
        if not has_offsets or len(terms) > _FEW_TERMS + size // _CHARACTERS_PER_TERM:
            return None
        found: list[tuple[int, int, int, str]] = []
        max_offsets, decode = _FEW_OFFSETS + size // _CHARACTERS_PER_OFFSET, field.format.decode_as
        docnums = self._docnums_of_result_page()
        for term in terms:
            postings = self._once_per_search(self._postings, fieldname, term, docnums)
            if posting := postings.get(self._docnum):
                if len(found) + decode("frequency", posting) > max_offsets:
                    return None
                found += [
                    (start, end, position, term)
                    for position, start, end in decode("characters", posting)
                ]
        # This may not be the text that was indexed: it may have come as _stored_<field>.
        # And the spans are empty if the document is older than the field's `chars=True`.
        if all(value.spells(start, end, term) for start, end, _, term in found):
            return Occurrences(sorted(found))
        return None

    def _once_per_search(self, make: Callable[..., _T], *arguments: Any) -> _T:
        """Call one of our methods, unless another hit of this search and segment already has."""
        shared = _shared_by_results.setdefault(self._hit.results, {})
        key = self._first_docnum, make.__name__, arguments
        if key not in shared:
            shared[key] = make(*arguments)
        return cast(_T, shared[key])

    def _query_in_segment(self, fieldname: str) -> FieldQuery:
        query, searcher = self._hit.results.q, self._hit.results.searcher
        return FieldQuery(
            clauses_of(query, fieldname, lambda: self._reader),
            cache(lambda t: idf(searcher.doc_frequency(fieldname, t), searcher.doc_count_all())),
        )

    def _docnums_of_result_page(self) -> frozenset[int]:
        """Return the numbers in this segment of the hits on this hit's page of results."""
        first = (self._hit.rank or 0) // _HITS_READ_AT_ONCE * _HITS_READ_AT_ONCE
        page = self._hit.results.top_n[first : first + _HITS_READ_AT_ONCE]
        return frozenset([self._docnum, *(docnum - self._first_docnum for _, docnum in page)])

    def _postings(self, fieldname: str, term: str, docnums: frozenset[int]) -> dict[int, bytes]:
        """Return the term's encoded posting for each of these documents that has the term."""
        found = {}
        if (fieldname, term) in self._reader:  # A BufferedWriter's raises no TermNotFound.
            postings = self._reader.postings(fieldname, term)
            for docnum in sorted(docnums):
                if postings.is_active() and postings.id() < docnum:
                    postings.skip_to(docnum)
                if postings.is_active() and postings.id() == docnum:
                    found[docnum] = with_positions(postings.value())
        return found
