"""Marks in the original page. This is no sanitizer: whatever the page holds stays in it."""

import html
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import merge
from operator import itemgetter
from typing import Any, Unpack

from ..analysis.folding import is_mark
from ..offsets import MappedText, Span, TextBuilder, union
from ..page.options import StripOptions, check_flag
from ..page.page import Page
from ..scan.elements import ENDS_PARAGRAPH, SPECIAL, VOID, names
from ..twins import array_code
from .matches import Matches, matches_in_hit, matches_in_html
from .query import NO_CLAUSE
from .rendering import escape
from .zones import UNMARKABLE, Zones

_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.:-]*")
_CANNOT_WRAP_TEXT = (
    SPECIAL
    | ENDS_PARAGRAPH
    | UNMARKABLE
    | VOID
    | names("audio canvas command datalist head image isindex meter optgroup progress video")
    | names("rb rp rt rtc")
)

_Marked = tuple[int, int, tuple[int, int]]
"""A span of the source, with the numbers of its match and of its clause."""


def mark_hit(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    *,
    tag: str = "mark",
    attrs: Mapping[str, str] | None = None,
    first_id: str | None = None,
    id_from: int = 0,
    numbered: bool = False,
    wrap: str | None = None,
    matched_fields: Iterable[str] = (),
) -> str:
    """The field's HTML with marks around what the search matched, and no other change.

    The result is **not sanitized**. A field that doesn't strip HTML is plain text, and is escaped.

    :param text: the field's value, if it isn't stored.
    :param tag: the name of the marks' element.
    :param attrs: attributes for every mark. Their values are escaped.
    :param first_id: an id for the first mark, to scroll to.
    :param id_from: give the id to the first mark from this offset on, such as a snippet's start.
    :param numbered: add `data-match` and `data-term`, which number the matches and the clauses.
    :param wrap: an element to put around each run of text that has marks, for flex and grid.
    :param matched_fields: fields that index the same value another way. Their matches count too.
    """
    marker = _Marker(tag, attrs, first_id, id_from, numbered, wrap)
    return marker.mark_matches(matches_in_hit(hit, fieldname, text, matched_fields))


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
    numbered: bool = False,
    wrap: str | None = None,
) -> str:
    """Like `mark_hit`, for a string and a query, with no index. The result is **not sanitized**.

    >>> mark_html("<i>old light</i>house", "lighthouse")
    '<i>old <mark>light</mark></i><mark>house</mark>'

    :param query: a Whoosh query, or a string in Whoosh's query language.
    :param analyzer: how to find words: a field such as `HTML()`, or an analyzer, which is wrapped
        in `HTMLStripAnalyzer` if it needs to be.
    :param fieldname: the field of the query that `source` stands for; by default, all of them.
    """
    marker = _Marker(tag, attrs, first_id, id_from, numbered, wrap)
    return marker.mark_matches(matches_in_html(source, query, analyzer, fieldname))


def mark_spans(
    source: str,
    spans: Iterable[Span],
    *,
    tag: str = "mark",
    attrs: Mapping[str, str] | None = None,
    first_id: str | None = None,
    id_from: int = 0,
    numbered: bool = False,
    wrap: str | None = None,
    **options: Unpack[StripOptions],
) -> str:
    """Like `mark_hit`, for ranges of `strip_html(source, **options).text` from any other engine.

    >>> mark_spans("<p>Caf&eacute; <b>au</b> lait", [(1, 8)])
    '<p><mark>Caf&eacute;</mark> <b><mark>au</mark></b> lait'
    """
    marker = _Marker(tag, attrs, first_id, id_from, numbered, wrap)
    page = Page(source, **options)
    in_order = enumerate(sorted(spans, key=itemgetter(0)))
    whole = (
        (n, start, _after_its_marks(page.text, end) if start < end else end)
        for n, (start, end) in in_order
    )
    marked = ((*page.source_span(start, end), (n, NO_CLAUSE)) for n, start, end in whole)
    return marker.mark(page, page, marked)


class _Marker:
    def __init__(
        self,
        tag: str,
        attrs: Mapping[str, str] | None,
        first_id: str | None,
        id_from: int,
        numbered: bool,
        wrap: str | None,
    ) -> None:
        self._tag, self._attrs, self._wrap = tag, dict(attrs or {}), wrap
        self._first_id, self._id_from = first_id, id_from
        self._numbered = check_flag("numbered", numbered)
        self._elements = [tag] if wrap is None else [tag, wrap]
        for name in (*self._elements, *self._attrs):
            if not _NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a name for a tag or an attribute")
        for name in self._elements:
            if name.lower() in _CANNOT_WRAP_TEXT:
                raise ValueError(f"<{name}> can't stand around a word without changing the page")

    def mark_matches(self, matches: Matches) -> str:
        shown = matches.document.shown
        return self.mark(
            shown.layout.page if shown.layout else None, shown.mapped, _numbered(matches)
        )

    def mark(self, page: Page | None, shown: MappedText, marked: Iterable[_Marked]) -> str:
        """Without a page, the source is plain text."""
        touching = not self._numbered
        runs = union((span for span in marked if span[0] < span[1]), touching)
        zones = page and Zones(page, shown, self._elements)
        starts, ends, numbers, clauses = (array(array_code(len(shown.source))) for _ in range(4))
        for start, end, (number, clause) in union(zones.runs(runs), touching) if zones else runs:
            starts.append(start)
            ends.append(end)
            numbers.append(number)
            clauses.append(clause)

        tags = self._marks(starts, ends, numbers, clauses)
        if zones and self._wrap:
            tags = merge(self._wrappers(zones.texts_around(starts)), tags)
        render: Callable[[str], str] = str if page else escape
        out, position = TextBuilder(), 0
        for place, _, tag in tags:
            out.write(render(shown.source[position:place]) + tag)
            position = place
        out.write(render(shown.source[position:]))
        return out.text()

    def _marks(self, *columns: "array[int]") -> Iterator[tuple[int, int, str]]:
        """Each tag's place, its rank among the tags there, and its text."""
        _, ends, numbers, _ = columns
        with_id = bisect_right(ends, self._id_from) % (len(ends) or 1)
        # A match that could not be marked leaves no hole in the numbers.
        shown_as, count = array(numbers.typecode, [-1]) * (max(numbers, default=0) + 1), 0
        plain = _start_tag(self._tag, self._attrs)
        for run, (start, end, number, clause) in enumerate(zip(*columns, strict=True)):
            more: dict[str, object] = {}
            if run == with_id and self._first_id is not None:
                more["id"] = self._first_id
            if self._numbered:
                if shown_as[number] < 0:
                    shown_as[number], count = count, count + 1
                more["data-match"] = shown_as[number]
                if clause != NO_CLAUSE:
                    more["data-term"] = clause
            yield start, 3, _start_tag(self._tag, self._attrs | more) if more else plain
            yield end, 0, f"</{self._tag}>"

    def _wrappers(self, texts: Iterable[Span]) -> Iterator[tuple[int, int, str]]:
        for start, end in texts:
            yield start, 2, f"<{self._wrap}>"
            yield end, 1, f"</{self._wrap}>"


def _after_its_marks(text: str, end: int) -> int:
    """Other engines may end a word between its last letter and that letter's accent."""
    while 0 < end < len(text) and is_mark(text[end]):
        end += 1
    return end


def _numbered(matches: Matches) -> Iterator[_Marked]:
    current: dict[int, int] = {}
    for count, match in enumerate(matches.found):
        if not match.continues or match.clause not in current:
            current[match.clause] = count
        yield match.start, match.end, (current[match.clause], match.clause)


def _start_tag(tag: str, attrs: Mapping[str, object]) -> str:
    written = "".join(f' {name}="{html.escape(str(value))}"' for name, value in attrs.items())
    return f"<{tag}{written}>"
