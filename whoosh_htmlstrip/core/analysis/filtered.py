"""A value on its way through char filters.

Each filter makes a new text, and the tokenizer sees only the last. But offsets must point into the
value, and boosts and gaps need the page that one of the filters read. So each step adds to one map,
and the page is recorded as it goes by.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from ..offsets import MappedText, steps_of
from ..page.layout import Layout
from ..page.page import Page


class TextFilter(Protocol):
    """What we need of a `CharFilter`."""

    def apply(self, text: str) -> MappedText: ...


class FilteredText:
    """What char filters have made of a value. A new one has been through none."""

    def __init__(self, source: str) -> None:
        self.mapped = MappedText(source, source)
        """The text so far, with its map to the value."""
        self.layout: Layout | None = None
        """How the first page that a filter read lays out that text. None if no filter read one."""

    def through(self, char_filters: Iterable[TextFilter]) -> FilteredText:
        """The text after these filters too. This one doesn't change."""
        filtered = self
        for char_filter in char_filters:
            filtered = filtered._after(char_filter)
        return filtered

    def as_shown(self) -> FilteredText:
        """Return the text to show, if the last filter stripped a page. Any other text stays."""
        layout = self.layout
        if not layout or layout.mapped is not layout.page:
            return self
        page = layout.page.as_shown()
        if page is layout.page:
            return self
        shown = FilteredText(self.mapped.source)
        shown.mapped, shown.layout = layout.before.then(page), Layout(page, page, layout.before)
        return shown

    def _after(self, char_filter: TextFilter) -> FilteredText:
        step, layout = char_filter.apply(self.mapped.text), self.layout
        filtered = FilteredText(self.mapped.source)
        filtered.mapped = self.mapped.then(step)
        if layout:
            filtered.layout = Layout(layout.page, layout.mapped.then(step), layout.before)
        else:
            filtered.layout = self._layout_of(step)
        return filtered

    def _layout_of(self, step: MappedText) -> Layout | None:
        parts = steps_of(step)  # A user's filter may put steps of its own around the stripping.
        for at, part in enumerate(parts):
            if isinstance(part, Page):
                before, after = parts[:at], parts[at + 1 :]
                to_page = self.mapped.then(*before) if before else self.mapped
                return Layout(part, part.then(*after) if after else part, to_page)
        return None
