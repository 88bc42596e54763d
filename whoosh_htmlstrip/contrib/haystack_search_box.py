"""A connection with `"SEARCH_BOX": True` reads `auto_query` as `HTMLSearcher.ask` does.

Haystack joins all of a queryset's filters into one string in Whoosh's syntax, and its backend
parses that. Typed text would not survive in there, so it travels packed, as hexadecimal digits:
`auto_query("a?").filter(year=2020)` is `(<~613f~> AND year:(2020))`. A plugin of the backend's
parser unpacks it for `SearchBoxParser`.
"""

import re
from typing import Any

from haystack import connections
from haystack.backends.whoosh_backend import WhooshSearchQuery
from haystack.constants import ID
from haystack.inputs import AutoQuery, Raw
from whoosh.qparser import TaggingPlugin, syntax
from whoosh.query import NullQuery, Term, WrappingQuery

from whoosh_htmlstrip.search_box.compiled import ScoredMatcher
from whoosh_htmlstrip.search_box.filtering import documents_matching

from .. import SearchBoxParser

# Haystack quotes a word with "~" in it, so no value of another filter is taken for packed text.
_PACKED = re.compile("<~(?P<digits>(?:[0-9a-f]{2})+)~>")
_AFTER_ALL_FILTERS = 10_000
"""A parser runs its plugins' filters in the order of their priorities."""
_TEXT_FIELD_TYPES = {"string", "ngram", "edge_ngram"}


def packed(text: str) -> str:
    return f"<~{text.encode(errors='replace').hex()}~>"


def unpacked(query_string: str) -> list[str]:
    """Return the typed texts that are packed in a query string."""
    return [_decoded(digits) for digits in _PACKED.findall(query_string)]


def _decoded(digits: str) -> str:
    return bytes.fromhex(digits).decode(errors="replace")


def correction(backend: Any, fieldname: str, text: str) -> str | None:
    with backend.index.searcher() as searcher:
        return SearchBoxParser(searcher, fieldname, synonyms=backend.synonyms).correct(text)


class SearchBoxQuery(WhooshSearchQuery):  # type: ignore[misc]
    """Packs the text of `auto_query`, if the connection asks for that."""

    def build_query_fragment(self, field: str, filter_type: str, value: Any) -> Any:
        # A project's subclass of our engine may name a backend that isn't ours.
        has_search_box = getattr(self.backend, "has_search_box", False)
        is_typed = isinstance(value, AutoQuery) and str(value).strip()
        if has_search_box and is_typed and self._holds_text(field):
            value = Raw(packed(str(value)))
        return super().build_query_fragment(field, filter_type, value)

    def _holds_text(self, field: str) -> bool:
        if field == "content":  # Haystack's name for the document field.
            return True
        unified = connections[self._using].get_unified_index()
        declared = unified.all_searchfields().get(unified.get_index_fieldname(field))
        return declared is not None and declared.field_type in _TEXT_FIELD_TYPES


class SearchBoxPlugin(TaggingPlugin):  # type: ignore[misc]
    """Makes a Whoosh parser read packed text, by the words of the backend's index."""

    def __init__(self, backend: Any) -> None:
        super().__init__(_PACKED)
        self._backend = backend

    def create(self, parser: Any, match: re.Match[str]) -> Any:
        return _TypedNode(_decoded(match["digits"]), self._backend)

    def filters(self, parser: Any) -> list[Any]:
        return [(lambda _, group: _ExactNode([group]), _AFTER_ALL_FILTERS)]


class _ExactQuery(WrappingQuery):  # type: ignore[misc]
    """Finds just the documents that its query says, and takes only their scores from Whoosh.

    Whoosh's `Not`, which `exclude()` becomes, lets excluded documents through in a segment with
    deletions.
    """

    def normalize(self) -> Any:
        return _ExactQuery(self.child.normalize())

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        scores = dict.fromkeys(sorted(documents_matching(self.child, searcher)), 0.0)
        if context is None or context.weighting:
            scoring = self.child.matcher(searcher, context)
            while scoring.is_active():
                if scoring.id() in scores:
                    scores[scoring.id()] = scoring.score()
                scoring.next()
        return ScoredMatcher(scores)


class _ExactNode(syntax.Wrapper):  # type: ignore[misc]
    qclass = _ExactQuery


class _TypedNode(syntax.SyntaxNode):  # type: ignore[misc]
    has_fieldname = True

    def __init__(self, typed: str, backend: Any) -> None:
        self.fieldname: str | None = None
        self._typed, self._backend = typed, backend

    def query(self, parser: Any) -> Any:
        fieldname, synonyms = self.fieldname or parser.fieldname, self._backend.synonyms
        with self._backend.index.searcher() as searcher:
            query = SearchBoxParser(searcher, fieldname, synonyms=synonyms).parse(self._typed)
        # Whoosh drops a NullQuery from an And, which would then find all that the filters allow.
        return Term(ID, "") if query.normalize() == NullQuery else query
