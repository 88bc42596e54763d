"""The heading that a place in the page stands under, and the id to link to."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ..offsets import Span
from .attributes import StartTag
from .elements import HEADINGS, VOID
from .nesting import element_spans
from .strip import Page
from .tables import END, START, kinds_of

_HEADING_TAG = re.compile(f"[{kinds_of(HEADINGS, [START])}]")
_MOST_TAGS_BEFORE_HEADING = 32


class Section(NamedTuple):
    heading: str | None = None
    anchor: str | None = None


class Sections:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._markup = markup = page.markup
        self._headings = []
        self._starts = []
        covered = 0
        for index, (start, end) in element_spans(markup, markup.find(_HEADING_TAG)).items():
            text_start, text_end = page.text_span(start, end)
            # An empty or excluded heading opens no section, and nor does one inside another.
            if text_start < covered:
                continue
            covered = text_end
            if page.text[text_start:text_end].strip():
                self._headings.append((index, end))
                self._starts.append(text_start)
        self._found = {-1: Section()}

    def at(self, source_span: Span) -> Section:
        position, _ = self._page.text_span(*source_span)
        number = bisect_right(self._starts, position) - 1
        if number not in self._found:
            index, end = self._headings[number]
            text_start, text_end = self._page.text_span(self._markup.starts[index], end)
            heading = " ".join(self._page.text[text_start:text_end].split())
            anchor = self._anchor_within(index, end) or self._anchor_around(index, text_start)
            self._found[number] = Section(heading, anchor)
        return self._found[number]

    def _anchor_within(self, heading: int, end: int) -> str | None:
        for index in range(heading, bisect_left(self._markup.starts, end)):
            tag = StartTag(self._markup, index)
            if anchor := tag.value("id") or (tag.name == "a" and tag.value("name")):
                return anchor
        return None

    def _anchor_around(self, heading: int, text_start: int) -> str | None:
        """The id of the nearest element whose text starts with the heading."""
        markup, page = self._markup, self._page
        unopened = 0
        for index in reversed(range(max(heading - _MOST_TAGS_BEFORE_HEADING, 0), heading)):
            tag = StartTag(markup, index)
            _, after_tag = page.text_span(*markup.span(index))
            if tag.name == "body" or page.text[after_tag:text_start].strip():
                break
            if markup.form(index) == END:
                unopened += 1
            elif markup.form(index) == START and tag.name and tag.name not in VOID:
                if unopened:
                    unopened -= 1
                elif anchor := tag.value("id"):
                    return anchor
        return None
