"""Marks in the original page. This is no sanitizer: whatever the page holds stays in it.

A match may span tags, and a `<mark>` around it would then misnest. So each match is cut down to the
runs of text that can take an element (`markable.py`), and each run gets its own pair of tags.
Nothing is parsed and written again, so removing the marks gives the page back as it was.
"""

import html
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import merge
from itertools import count
from operator import itemgetter
from typing import NamedTuple, Unpack

from ..folding import joins_the_letter_before
from ..offsets import MappedText, Span, TextBuilder, union
from ..page.options import StripOptions, check_flag
from ..page.page import Page
from ..page.parsed import ParsedPage
from ..scan.elements import ENDS_PARAGRAPH, SPECIAL, VOID, names
from ..twins import array_code
from .field_query import WordMatch
from .markable import UNMARKABLE, MarkableText
from .tagging import escape
from .value import FieldValue

_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.:-]*")
_CANNOT_WRAP_TEXT = (
    SPECIAL
    | ENDS_PARAGRAPH
    | UNMARKABLE
    | VOID
    | names("audio canvas command datalist head image isindex meter optgroup progress video")
    | names("rb rp rt rtc")
)

_NO_CLAUSE = -1

_Marked = tuple[int, int, tuple[int, int]]
"""A span of the source, and the numbers of its match and its clause. `union` wants a bare tuple."""

# The order of tags that stand at one place.
_CLOSE_MARK, _CLOSE_WRAPPER, _OPEN_WRAPPER, _OPEN_MARK = range(4)


class _Tag(NamedTuple):
    """A tag to put into the source. These sort in the order in which they are written."""

    place: int
    order: int
    text: str


class _Marks:
    """The marks to write, in columns, since a page may have millions."""

    def __init__(self, runs: Iterable[_Marked], page_length: int) -> None:
        columns = (array(array_code(page_length)) for _ in range(4))
        self.starts, self.ends, self.matches, self.clauses = columns
        for start, end, (match, clause) in runs:
            self.starts.append(start)
            self.ends.append(end)
            self.matches.append(match)
            self.clauses.append(clause)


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
    marker = Marker(tag, attrs, first_id, id_from, numbered, wrap)
    page = Page(source, **options)
    in_order = enumerate(sorted(spans, key=itemgetter(0)))
    whole = (
        (n, start, _after_its_accents(page.text, end) if start < end else end)
        for n, (start, end) in in_order
    )
    marked = ((*page.source_span(start, end), (n, _NO_CLAUSE)) for n, start, end in whole)
    return marker.mark(page, page, marked)


class Marker:
    """Writes marks into a page. Its arguments are the keywords of `mark_hit`."""

    def __init__(
        self,
        tag: str = "mark",
        attrs: Mapping[str, str] | None = None,
        first_id: str | None = None,
        id_from: int = 0,
        numbered: bool = False,
        wrap: str | None = None,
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

    def mark_matches(self, value: FieldValue, matches: Iterable[WordMatch]) -> str:
        shown = value.shown
        page = shown.layout.page if shown.layout else None
        return self.mark(page, shown.mapped, _numbered(matches))

    def mark(self, page: ParsedPage | None, shown: MappedText, marked: Iterable[_Marked]) -> str:
        """`shown.source` with the marks in it. Without a page it is plain text, and is escaped."""
        touching = not self._numbered  # Numbered marks that touch stay two.
        runs = union(((start, end, label) for start, end, label in marked if start < end), touching)
        markable = page and MarkableText(page, shown, self._elements)
        if markable:
            runs = union(markable.runs(runs), touching)
        marks = _Marks(runs, len(shown.source))

        tags = self._mark_tags(marks)
        if markable and self._wrap:
            tags = merge(self._wrapper_tags(markable.texts_around(marks.starts)), tags)
        render: Callable[[str], str] = str if page else escape
        out, position = TextBuilder(), 0
        for place, _, tag in tags:
            out.write(render(shown.source[position:place]) + tag)
            position = place
        out.write(render(shown.source[position:]))
        return out.text()

    def _mark_tags(self, marks: _Marks) -> Iterator[_Tag]:
        with_id = bisect_right(marks.ends, self._id_from)
        if with_id == len(marks.ends):
            with_id = 0
        # A match that could not be marked leaves no hole in the numbers.
        shown_as = array(marks.matches.typecode, [-1]) * (max(marks.matches, default=0) + 1)
        next_number = count()
        plain = _start_tag(self._tag, self._attrs)
        rows = zip(marks.starts, marks.ends, marks.matches, marks.clauses, strict=True)
        for row, (start, end, match, clause) in enumerate(rows):
            more: dict[str, object] = {}
            if row == with_id and self._first_id is not None:
                more["id"] = self._first_id
            if self._numbered:
                if shown_as[match] < 0:
                    shown_as[match] = next(next_number)
                more["data-match"] = shown_as[match]
                if clause != _NO_CLAUSE:
                    more["data-term"] = clause
            start_tag = _start_tag(self._tag, self._attrs | more) if more else plain
            yield _Tag(start, _OPEN_MARK, start_tag)
            yield _Tag(end, _CLOSE_MARK, f"</{self._tag}>")

    def _wrapper_tags(self, texts: Iterable[Span]) -> Iterator[_Tag]:
        for start, end in texts:
            yield _Tag(start, _OPEN_WRAPPER, f"<{self._wrap}>")
            yield _Tag(end, _CLOSE_WRAPPER, f"</{self._wrap}>")


def _after_its_accents(text: str, end: int) -> int:
    """Other engines may end a word between its last letter and that letter's accent."""
    while 0 < end < len(text) and joins_the_letter_before(text[end]):
        end += 1
    return end


def _numbered(matches: Iterable[WordMatch]) -> Iterator[_Marked]:
    """Give all the words of one phrase one number. A word of two clauses goes with the first."""
    number_of_clause: dict[int, int] = {}
    last_word = None
    for index, (start, end, position, term, word, _, continues) in enumerate(matches):
        if not continues or word.number not in number_of_clause:
            number_of_clause[word.number] = index
        if (start, end, position, term) != last_word:
            last_word = start, end, position, term
            yield start, end, (number_of_clause[word.number], word.number)


def _start_tag(tag: str, attrs: Mapping[str, object]) -> str:
    written = "".join(f' {name}="{html.escape(str(value))}"' for name, value in attrs.items())
    return f"<{tag}{written}>"
