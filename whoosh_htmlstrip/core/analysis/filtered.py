"""This module follows a value on its way through char filters.

Each filter makes a new text, and the tokenizer sees only the last. But offsets must point into the
value, and boosts and gaps need the page that one of the filters read. So each step adds to one map,
and the page is recorded as it goes by.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Protocol

from ..offsets import MappedText, steps_of
from ..page.layout import Layout
from ..page.page import Page


class TextFilter(Protocol):
    """A text filter is the part of `CharFilter` that is needed here."""

    def apply(self, text: str) -> MappedText: ...


class FilteredText:
    """This class holds the text that char filters have made of a value.

    A new one has been through no filter.
    """

    def __init__(self, source: str) -> None:
        self.mapped = MappedText(source, source)
        """The text so far, with its map to the value."""
        self.layout: Layout | None = None
        """How the first page that a filter read lays out that text. None if no filter read one."""

    def through(self, char_filters: Iterable[TextFilter]) -> FilteredText:
        """Return the text after these filters too. This object doesn't change."""
        filtered = copy.copy(self)
        for char_filter in char_filters:
            filtered._add(char_filter.apply(filtered.mapped.text))
        return filtered

    def as_shown(self) -> FilteredText:
        """Return the text to show, if the last filter stripped a page. Any other text stays."""
        layout = self.layout
        if not layout or layout.mapped is not layout.page:
            return self
        page = layout.page.as_shown()
        if page is layout.page:
            return self
        shown = copy.copy(self)
        shown.mapped, shown.layout = layout.before.then(page), Layout(page, page, layout.before)
        return shown

    def _add(self, step: MappedText) -> None:
        for part in steps_of(step):  # A user's filter may put its own steps around the stripping.
            if layout := self.layout:
                self.layout = Layout(layout.page, layout.mapped.then(part), layout.before)
            elif isinstance(part, Page):
                self.layout = Layout(part, part, self.mapped)
            self.mapped = self.mapped.then(part)
