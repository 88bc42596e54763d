"""A value after its char filters, and the page that one of them read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ..offsets import MappedText, steps_of
from ..page.layout import Layout
from ..page.page import Page

if TYPE_CHECKING:
    from .chain import CharFilter


class Reading:
    def __init__(self, source: str, steps: Iterable[tuple[CharFilter, MappedText]] = ()) -> None:
        self._steps = list(steps)
        self.mapped = MappedText(source, source).then(*(step for _, step in self._steps))

    def through(self, char_filters: Sequence[CharFilter]) -> Reading:
        if not char_filters:
            return self
        steps, text = list(self._steps), self.mapped.text
        for char_filter in char_filters:
            steps.append((char_filter, char_filter.apply(text)))
            text = steps[-1][1].text
        return Reading(self.mapped.source, steps)

    @cached_property
    def layout(self) -> Layout | None:
        """The structure of the first page among the steps, as places in the last one's text."""
        done = 1
        for char_filter, step in self._steps:
            parts = steps_of(step)
            at = next((n for n, part in enumerate(parts) if isinstance(part, Page)), None)
            page = char_filter.page_of(step.source) if at is None else parts[at]
            if isinstance(page, Page):
                first, *later = steps_of(self.mapped)[done + (at or 0) :]
                before = steps_of(self.mapped)[: done + (at or 0)]
                return Layout(page, first.then(*later), before[0].then(*before[1:]))
            done += len(parts)
        return None
