"""A page's structure as places in its text: blocks, seams inside words, selected elements."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from ..offsets import MappedText, Span
from .attributes import select
from .nesting import element_spans
from .options import Options, check_selector
from .rules import rules_for
from .scanner import scan
from .selectors import parse_selector
from .strip import Page, read_page


def element_text(source: str, selector: str, **options: Any) -> str | None:
    """The text of the first matching element that has any, with white space collapsed.

    It takes the options of `strip_html`, and is for filling a title field and the like.

    >>> element_text("<title>Tides &amp; weather</title><p>Low water at noon", "title")
    'Tides & weather'
    """
    page = read_page(source, rules_for(Options.checked(options)))
    (spans,) = Outline(page).spans_of((check_selector("selector", selector),))
    blank_until = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if words := page.text[max(start, blank_until) : end].split():
            return " ".join(words)
        blank_until = max(blank_until, end)
    return None


class Outline:
    """All places are in the text that is left after `later_steps`."""

    def __init__(self, page: Page, later_steps: Iterable[MappedText] = ()) -> None:
        self._page = page
        self._markup = page.markup
        self._mapped = page.then(*later_steps)
        self._kinds_backwards = page.markup.kinds[::-1]

    def block_at(self, position: int) -> Span:
        """The paragraph, cell, heading or the like that holds this character."""
        markup, mapped = self._markup, self._mapped
        count, block_tags = len(markup.kinds), markup.rules.block_tag.finditer
        split = bisect_right(markup.starts, mapped.source_span(position, position)[0])
        before = (count - tag.end() for tag in block_tags(self._kinds_backwards, count - split))
        after = (tag.start() for tag in block_tags(markup.kinds, split))
        start, end = self._first_place(before, 0), self._first_place(after, len(mapped.text))
        return start, max(end, position + 1)

    def _first_place(self, tags: Iterable[int], default: int) -> int:
        for index in tags:
            span = self._markup.span(index)
            start, end = self._page.text_span(*span)
            if start < end:  # Otherwise the tag vanished, with an inline element around it.
                return self._mapped.text_span(*span)[0]
        return default

    def seams(self) -> list[int]:
        """The places where inline tags stood with no white space on either side."""
        markup, text = self._markup, self._mapped.text
        seams: list[int] = []
        for index in markup.find(markup.rules.inline_tag):
            place, _ = self._mapped.text_span(*markup.span(index))
            is_new = (seams[-1] if seams else 0) < place < len(text)
            if is_new and not (text[place - 1].isspace() or text[place].isspace()):
                seams.append(place)
        return seams

    def spans_of(self, selectors: tuple[str, ...]) -> Iterator[list[Span]]:
        """For each selector, the elements that match it."""
        _, markup = scan(self._page.source, rules_for(self._markup.rules.options, selectors))
        matches = [select(markup, parse_selector(selector)) for selector in selectors]
        spans = element_spans(markup, set().union(*matches))
        for start_tags in matches:
            yield [self._mapped.text_span(*spans[index]) for index in start_tags]
