"""Attribute values: read for selectors and anchors, and turned into text on request."""

import re
from collections.abc import Iterator
from html.entities import html5

from ..offsets import Edit, Span
from .rules import AS_A_BROWSER
from .scanner import Markup, scan
from .selectors import Selector
from .tables import EMPTY

_MEANINGFUL_IN_TEXT = re.compile(r"[<>]|&(?=([a-zA-Z0-9]++=?+)(?!;))")


class StartTag:
    """A start tag, whose attributes are parsed when first asked for."""

    __slots__ = ("_index", "_markup", "_spans", "name")

    def __init__(self, markup: Markup, index: int) -> None:
        self.name = markup.name(index)
        self._markup = markup
        self._index = index
        self._spans: dict[str, Span] | None = None

    def value_spans(self) -> dict[str, Span]:
        if self._spans is None:
            self._spans = self._markup.value_spans(self._index)
        return self._spans

    def value(self, attribute: str) -> str | None:
        span = self.value_spans().get(attribute)
        if span is None:
            return None
        value = self._markup.source[span[0] : span[1]]
        if "&" not in value:
            return value
        return scan(_MEANINGFUL_IN_TEXT.sub(_escape, value), AS_A_BROWSER)[0].text

    def matches(self, selector: Selector) -> bool:
        return any(compound.matches(self.name, self.value) for compound in selector)


def select(markup: Markup, selector: Selector) -> list[int]:
    """The start tags that match a selector, which the markup's rules must have watched for."""
    if not selector:
        return []
    return [index for index in markup.candidates if StartTag(markup, index).matches(selector)]


def values_as_text(markup: Markup) -> Iterator[Edit]:
    """Edits that move the wanted values out of their tags: `<img alt=x>` becomes ` x <img>`."""
    for index in markup.candidates:
        tag = StartTag(markup, index)
        wanted = {
            name
            for selector, names in markup.rules.attributes
            if tag.matches(selector)
            for name in names
        }
        spans = [
            (start, end)
            for name, (start, end) in tag.value_spans().items()
            if name in wanted and start < end
        ]
        if not spans or tag.name in markup.rules.escaped:
            continue
        position, tag_end = markup.span(index)
        for start, end in spans:
            yield position, start, " "
            for match in _MEANINGFUL_IN_TEXT.finditer(markup.source, start, end):
                yield match.start(), match.end(), _escape(match)
            position = end
        yield position, tag_end, f" <{tag.name}{'/' if markup.form(index) == EMPTY else ''}>"


def _escape(match: re.Match[str]) -> str:
    # In a value, a name without its semicolon counts only if it stands alone: not in "?a&copy=2".
    return match[0] if match[1] in html5 else f"&#{ord(match[0])};"
