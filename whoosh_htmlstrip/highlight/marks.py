"""Marks in the original page. This is no sanitizer: whatever the page holds stays in it."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from whoosh.fields import TEXT, Schema
from whoosh.qparser import QueryParser
from whoosh.query import Query

from ..analysis.htmlstrip import HTMLStripAnalyzer, strippers_of
from ..offsets import union
from ..scan.elements import SPECIAL, VOID
from .document import Document, read_hit
from .query import Occurrence, Vocabulary, Wanted, positive_clauses
from .words import escape
from .zones import UNMARKABLE, markable_runs

_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.:-]*")
_CANNOT_WRAP_TEXT = SPECIAL | UNMARKABLE | VOID | {"dialog"}


def mark_hit(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    *,
    tag: str = "mark",
    attrs: Mapping[str, str] | None = None,
    first_id: str | None = None,
    id_from: int = 0,
) -> str:
    """The field's HTML with marks around what the search matched, and no other change.

    The result is **not sanitized**. A field that doesn't strip HTML is plain text, and is escaped.

    :param text: the field's value, if it isn't stored.
    :param tag: the name of the marks' element.
    :param attrs: attributes for every mark. Their values are escaped.
    :param first_id: an id for the first mark, to scroll to.
    :param id_from: give the id to the first mark from this offset on, such as a snippet's start.
    """
    return _Marker(tag, attrs, first_id).mark(*read_hit(hit, fieldname, text), id_from)


def mark_html(
    source: str,
    query: Any,
    analyzer: Any = None,
    *,
    fieldname: str | None = None,
    tag: str = "mark",
    attrs: Mapping[str, str] | None = None,
    first_id: str | None = None,
    id_from: int = 0,
) -> str:
    """Like `mark_hit`, for a string and a query, with no index. The result is **not sanitized**.

    >>> mark_html("<i>old light</i>house", "lighthouse")
    '<i>old <mark>light</mark></i><mark>house</mark>'

    :param query: a Whoosh query, or a string in Whoosh's query language.
    :param analyzer: how to find words. It is wrapped in `HTMLStripAnalyzer` if it needs to be.
    :param fieldname: the field of the query that `source` stands for; by default, all of them.
    """
    marker = _Marker(tag, attrs, first_id)
    field = TEXT(analyzer=analyzer if strippers_of(analyzer) else HTMLStripAnalyzer(analyzer))
    if isinstance(query, str):
        fieldname = fieldname or "text"
        query = QueryParser(fieldname, Schema(**{fieldname: field})).parse(query)
    elif not isinstance(query, Query):
        raise TypeError(f"expected a query or a str, not {type(query).__name__}")
    names = {fieldname} if fieldname else {clause.field() for clause in positive_clauses(query)}

    document = Document(source, field.analyzer)
    occurrences = list(document.occurrences())
    reader = Vocabulary(dict.fromkeys(names, field), (found.term for found in occurrences))
    matched = (Wanted(query, name, reader).among(occurrences) for name in names if name)
    return marker.mark(document, set().union(*matched), id_from)


class _Marker:
    def __init__(self, tag: str, attrs: Mapping[str, str] | None, first_id: str | None) -> None:
        attrs = dict(attrs or {})
        for name in (tag, *attrs):
            if not _NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a name for a tag or an attribute")
        if tag.lower() in _CANNOT_WRAP_TEXT:
            raise ValueError(f"<{tag}> can't stand around a word without changing the page")
        self._first = _start_tag(tag, attrs if first_id is None else attrs | {"id": first_id})
        self._start = _start_tag(tag, attrs)
        self._end = f"</{tag}>"

    def mark(self, document: Document, found: Iterable[Occurrence], id_from: int) -> str:
        source, spans = document.source, [(start, end) for start, end, _, _ in found if start < end]
        runs = list(
            markable_runs(document.page, document.shown, sorted(spans))
            if document.page
            else union(sorted(spans))
        )
        render: Callable[[str], str] = str if document.page else escape
        pieces: list[str] = []
        position = 0
        with_id = next((n for n, (_, end) in enumerate(runs) if end > id_from), 0)
        for number, (start, end) in enumerate(runs):
            pieces += (
                render(source[position:start]),
                self._first if number == with_id else self._start,
                render(source[start:end]),
                self._end,
            )
            position = end
        return "".join([*pieces, render(source[position:])])


def _start_tag(tag: str, attrs: Mapping[str, str]) -> str:
    written = "".join(f' {name}="{html.escape(str(value))}"' for name, value in attrs.items())
    return f"<{tag}{written}>"
