"""What a search matched in a hit: from the offsets in the index, or by tokenizing the value again.

Stored offsets are quicker, but there may be none, or they may belong to another text than the one
that we are given. So they are checked against the text, and tokenizing is the way out.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from heapq import merge
from operator import attrgetter
from typing import Any
from weakref import WeakKeyDictionary

from whoosh_htmlstrip.search_box.corpus import idf

from ..analysis.field import HTML, as_one_page
from ..internals.posting_formats import with_positions
from ..internals.word_list_reader import WordListReader
from .field_query import FieldQuery, WordMatch, needs_lexicon
from .value import FieldValue, Occurrences

# Tokenizing is quicker than reading the postings of very many terms, and lighter than reading very
# many offsets at once. Each limit is a few, and one more for every so many characters of the value.
_FEW_TERMS = 50
_CHARACTERS_PER_TERM = 200
_FEW_OFFSETS = 1000
_CHARACTERS_PER_OFFSET = 20

_HITS_READ_AT_ONCE = 10
"""A page of results. Whoosh unpacks a whole block of postings for one, and hits share blocks."""


@dataclass
class _Shared:
    """What the hits of one search share, in one field of one segment."""

    query: FieldQuery
    """Expanding a wildcard can read a whole lexicon."""
    postings: dict[int, dict[str, bytes]]
    """For each of the documents that were read last, the encoded posting of each of its terms."""


# The inner key is a field's name and a segment's first document.
_shared_by_results: WeakKeyDictionary[Any, dict[tuple[str, int], _Shared]] = WeakKeyDictionary()


def matches_in_hit(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    matched_fields: Iterable[str] = (),
    retokenize: bool = False,
    exact_positions: bool = False,
) -> tuple[FieldValue, Iterable[WordMatch]]:
    """The field's value, or `text` in its place, and the matches in it, in order.

    :param retokenize: don't use the offsets in the index.
    :param exact_positions: as in `FieldQuery.matches_in`.
    """
    if isinstance(matched_fields, str):
        raise TypeError(f"matched_fields takes a list of names, not {matched_fields!r}")
    schema, names = hit.searcher.schema, list(dict.fromkeys([fieldname, *matched_fields]))
    for name in names:
        if name not in schema:
            raise KeyError(f"field {name!r} is not in the schema, which has {schema.names()}")
    segment = _Segment(hit, exact_positions)
    stored = segment.stored_value(fieldname)
    if text is None and stored is None and not schema[fieldname].stored:
        raise KeyError(f"field {fieldname!r} is not stored; pass its value as text=")
    source = stored if text is None else text
    retokenize = retokenize or stored != source  # It may have changed since it was indexed.
    if isinstance(schema[fieldname], HTML):
        source = as_one_page(source)
    if not isinstance(source, str | None):
        raise TypeError(f"field {fieldname!r} holds {type(source).__name__}, not text")

    value = FieldValue(source or "", schema[fieldname].analyzer)
    found = [
        segment.matches(value.read_by(schema[name].analyzer), name, retokenize)
        for name in names
        if schema[name].indexed and schema[name].analyzer
    ]
    return value, in_order(found)


def in_order(fields_matches: Sequence[Iterable[WordMatch]]) -> Iterable[WordMatch]:
    """Merge the matches of several fields in one value."""
    if len(fields_matches) == 1:
        return fields_matches[0]
    return merge(*fields_matches, key=attrgetter("start", "end"))


def _rarity(searcher: Any, fieldname: str, term: str) -> float:
    return idf(searcher.doc_frequency(fieldname, term), searcher.doc_count_all())


class _Segment:
    """The part of an index that holds a hit. Whoosh searches each by itself, and so do we."""

    def __init__(self, hit: Any, exact_positions: bool) -> None:
        self._hit, self._schema = hit, hit.searcher.schema
        self._exact_positions = exact_positions
        # An empty segment starts at the same document as the one after it.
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

    def matches(self, value: FieldValue, fieldname: str, retokenize: bool) -> Iterable[WordMatch]:
        if not self._reader:
            query = self._hit.results.q
            words = value.every_occurrence().terms if needs_lexicon(query) else ()
            field_query = FieldQuery(query, fieldname, WordListReader(words))
            return field_query.matches_in(value, self._exact_positions)
        field_query = self._shared(fieldname).query
        if field_query.terms and self._schema[fieldname].supports("characters") and not retokenize:
            rows = self._stored_offsets(fieldname, len(value.source))
            # This may not be the text that was indexed: it may have come as _stored_<field>.
            # And the spans are empty if the document is older than the field's `chars=True`.
            if rows is not None and all(
                value.spells(start, end, term) for start, end, _, term in rows
            ):
                return field_query.matches_among(Occurrences(sorted(rows)))
        return field_query.matches_in(value, self._exact_positions)

    def _shared(self, fieldname: str) -> _Shared:
        results = self._hit.results
        known = _shared_by_results.setdefault(results, {})
        if (key := (fieldname, self._first_docnum)) not in known:
            rarity = cache(partial(_rarity, results.searcher, fieldname))
            known[key] = _Shared(FieldQuery(results.q, fieldname, self._reader, rarity), {})
        return known[key]

    def _stored_offsets(self, fieldname: str, size: int) -> list[tuple[int, int, int, str]] | None:
        """The rows of `Occurrences`, in no order; or None if there are too many."""
        shared, decode = self._shared(fieldname), self._schema[fieldname].format.decode_as
        if len(shared.query.terms) > _FEW_TERMS + size // _CHARACTERS_PER_TERM:
            return None
        if self._docnum not in shared.postings:
            shared.postings = self._read_ahead(fieldname, shared.query.terms)
        most = _FEW_OFFSETS + size // _CHARACTERS_PER_OFFSET
        rows: list[tuple[int, int, int, str]] = []
        for term, posting in shared.postings[self._docnum].items():
            if len(rows) + decode("frequency", posting) > most:
                return None
            rows += [(start, end, at, term) for at, start, end in decode("characters", posting)]
        return rows

    def _read_ahead(self, fieldname: str, terms: set[str]) -> dict[int, dict[str, bytes]]:
        """The postings of this hit, and of those among the next few that lie in this segment."""
        assert self._reader
        rank, count = self._hit.rank or 0, self._reader.doc_count_all()
        upcoming = self._hit.results.top_n[rank : rank + _HITS_READ_AT_ONCE]
        docnums = {self._docnum, *(docnum - self._first_docnum for _, docnum in upcoming)}
        found: dict[int, dict[str, bytes]] = {n: {} for n in sorted(docnums) if 0 <= n < count}
        for term in terms:
            if (fieldname, term) not in self._reader:  # A BufferedWriter's raises no TermNotFound.
                continue
            postings = self._reader.postings(fieldname, term)
            for docnum, of_document in found.items():
                if postings.is_active() and postings.id() < docnum:
                    postings.skip_to(docnum)
                if postings.is_active() and postings.id() == docnum:
                    of_document[term] = with_positions(postings.value())
        return found
