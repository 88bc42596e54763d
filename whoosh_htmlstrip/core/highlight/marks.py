"""Marks in the original page. This is no sanitizer: whatever the page holds stays in it.

A match may span tags, and a `<mark>` around it would then misnest. So each match is cut down to the
runs of text that can take an element (`markable.py`), and each run gets its own pair of tags.
Nothing is parsed and written again, so removing the marks gives the page back as it was.
"""

import html
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import chain, count
from operator import itemgetter
from typing import Unpack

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

# The order of tags that stand at one offset.
_CLOSE_MARK, _CLOSE_WRAPPER, _OPEN_WRAPPER, _OPEN_MARK = range(4)


_Tag = tuple[int, int, str]
"""An offset in the source, the order among the tags there, and the tag to put in."""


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
    """Mark spans of `strip_html(source, **options).text` that another engine has found.

    >>> mark_spans("<p>Caf&eacute; <b>au</b> lait", [(1, 8)])
    '<p><mark>Caf&eacute;</mark> <b><mark>au</mark></b> lait'
    """
    marker = Marker(tag, attrs, first_id, id_from, numbered, wrap)
    page = Page(source, **options)
    marked = []
    for number, (start, end) in enumerate(sorted(spans, key=itemgetter(0))):
        # Other engines may end a word between its last letter and that letter's accent.
        while max(start, 0) < end < len(page.text) and joins_the_letter_before(page.text[end]):
            end += 1
        marked.append((*page.source_span(start, end), (number, _NO_CLAUSE)))
    return marker.mark(page, page, marked)


@dataclass
class Marker:
    """Writes marks into a page. Its fields are the keywords of `mark_hit`."""

    tag: str = "mark"
    attrs: Mapping[str, str] | None = None
    first_id: str | None = None
    id_from: int = 0
    numbered: bool = False
    wrap: str | None = None

    def __post_init__(self) -> None:
        check_flag("numbered", self.numbered)
        self._attrs = dict(self.attrs or {})
        self._elements = [self.tag] if self.wrap is None else [self.tag, self.wrap]
        for name in (*self._elements, *self._attrs):
            if not _NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a name for a tag or an attribute")
        for name in self._elements:
            if name.lower() in _CANNOT_WRAP_TEXT:
                raise ValueError(f"<{name}> can't stand around a word without changing the page")

    def mark_matches(self, value: FieldValue, matches: Iterable[WordMatch]) -> str:
        """Return the value with its matches marked."""
        shown = value.shown
        return self.mark(
            shown.layout.page if shown.layout else None, shown.mapped, _numbered(matches)
        )

    def mark(self, page: ParsedPage | None, shown: MappedText, marked: Iterable[_Marked]) -> str:
        """Return `shown.source` with marks. Without a page it is plain text, and is escaped."""
        touching = not self.numbered  # Numbered marks that touch stay two.
        runs = union((run for run in marked if run[0] < run[1]), touching)
        markable = page and MarkableText(page, shown, self._elements)
        if markable:
            runs = union(markable.runs(runs), touching)
        # A page may have millions of marks, so they are held in columns.
        numbers = chain.from_iterable((start, end, *label) for start, end, label in runs)
        table = array(array_code(len(shown.source)), numbers)
        starts, ends, matches, clauses = (table[column::4] for column in range(4))

        tags = self._mark_tags(starts, ends, matches, clauses)
        if markable and self.wrap:
            tags = merge(self._wrapper_tags(markable.texts_around(starts)), tags)
        render = str if page else escape
        out, copied = TextBuilder(), 0
        for offset, _, tag in tags:
            out.write(render(shown.source[copied:offset]) + tag)
            copied = offset
        out.write(render(shown.source[copied:]))
        return out.text()

    def _mark_tags(self, *columns: Sequence[int]) -> Iterator[_Tag]:
        _, ends, matches, _ = columns
        with_id = next((index for index, end in enumerate(ends) if end > self.id_from), 0)
        # A match that could not be marked leaves no hole in the numbers.
        shown_as, next_number = array("q", [-1]) * (max(matches, default=0) + 1), count()
        plain = _start_tag(self.tag, self._attrs)
        for index, (start, end, match, clause) in enumerate(zip(*columns, strict=True)):
            more: dict[str, object] = {}
            if index == with_id and self.first_id is not None:
                more["id"] = self.first_id
            if self.numbered:
                if shown_as[match] < 0:
                    shown_as[match] = next(next_number)
                more["data-match"] = shown_as[match]
                if clause != _NO_CLAUSE:
                    more["data-term"] = clause
            yield start, _OPEN_MARK, _start_tag(self.tag, self._attrs | more) if more else plain
            yield end, _CLOSE_MARK, f"</{self.tag}>"

    def _wrapper_tags(self, texts: Iterable[Span]) -> Iterator[_Tag]:
        for start, end in texts:
            yield start, _OPEN_WRAPPER, f"<{self.wrap}>"
            yield end, _CLOSE_WRAPPER, f"</{self.wrap}>"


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
