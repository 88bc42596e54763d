"""`strip_html`: scan the page, then cut out the elements whose content isn't wanted."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from ..offsets import Edit, MappedText, difference, union
from .attributes import select, values_as_text
from .elements import UNSEEN_WITHIN
from .nesting import element_spans
from .options import Options
from .rules import Rules, rules_for
from .scanner import Markup, scan
from .tables import END, START, kind_of, kinds_of

_ROOT_TAG = {root: re.compile(f"[{kinds_of([root])}]") for root in UNSEEN_WITHIN}
_TWO_VISIBLE = re.compile(r"\S\S")


class Page(MappedText):
    """Stripped HTML that remembers its markup."""

    __slots__ = ("markup",)

    def __init__(self, stripped: MappedText, markup: Markup) -> None:
        super().__init__(stripped.source, stripped.text, stripped._passes)
        self.markup = markup


def strip_html(source: str, **options: Any) -> MappedText:
    """The text of some HTML, with a map back to it.

    >>> page = strip_html("M&eacute;xico")
    >>> page.text, page.source_span(0, 6)
    ('México', (0, 13))

    :param escaped_tags: names of tags to keep as written.
    :param inline_tags: names of the tags that don't separate words, in place of HTML's.
    :param keep_cdata: keep the content of CDATA sections as literal text.
    :param bare_entities: read references that lack their semicolon, as HTML5 does.
    :param keep_ruby: keep ruby readings, set off by spaces.
    :param exclude: a selector for elements to drop with their content.
    :param include: a selector for the only elements to keep, in a page that has any.
    :param attributes: attributes to read as text, by selector: `{"img": ["alt"], "*": ["title"]}`.
    """
    page = read_page(source, rules_for(Options.checked(options)))
    return page.then()  # The same text and map, without the markup's memory.


def require_text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a str, not {type(value).__name__}; decode it first")
    return str.__str__(value)  # A subclass such as MarkupSafe's would escape what we add to it.


def read_page(source: str, rules: Rules) -> Page:
    source = require_text(source)
    stripped, markup = scan(source, rules)
    if rules.attributes:
        exposed = MappedText.from_edits(source, values_as_text(markup))
        if exposed.text != source:
            stripped = exposed.then(scan(exposed.text, rules)[0])
    if removals := _removals(markup):
        edits = ((*stripped.text_span(start, end), filler) for start, end, filler in removals)
        effective = (edit for edit in edits if edit[0] < edit[1])
        stripped = stripped.then(MappedText.from_edits(stripped.text, effective))
    if rules.options.keep_ruby:
        spaces = _spaces_after_readings(stripped, markup)
        stripped = stripped.then(MappedText.from_edits(stripped.text, spaces))
    return Page(stripped, markup)


def _spaces_after_readings(stripped: MappedText, markup: Markup) -> Iterator[Edit]:
    """Stand in for the space of each `</rt>` that was left out."""
    readings = element_spans(markup, markup.start_tags("rt")).values()
    for end in sorted({stripped.text_span(*span)[1] for span in readings}):
        if end and _TWO_VISIBLE.match(stripped.text, end - 1):
            yield end - 1, end, stripped.text[end - 1] + " "


def _removals(markup: Markup) -> list[Edit]:
    """The stretches of source to drop, in order, each with what it leaves in the text."""
    rules = markup.rules
    unseen, excluded = set(_unseen(markup)), set(select(markup, rules.exclude))
    included = select(markup, rules.include)
    if not (unseen or excluded or included):
        return []
    spans = element_spans(markup, unseen.union(excluded, included))

    removals = []
    for index in unseen | excluded:
        name = markup.name(index)
        if name in rules.escaped and index not in excluded:
            removals.append((*_content(markup, index, spans[index][1]), ""))
        else:
            removals.append((*spans[index], "" if name in rules.inline else " "))
    removals = _outermost(removals)

    # An included element that is dropped anyway is no match: the page must not vanish for it.
    kept = _outermost([(*spans[index], "") for index in included])
    kept_spans = [(start, end) for start, end, _ in kept]
    if not any(difference(kept_spans, union((start, end) for start, end, _ in removals))):
        return removals
    edges = [0, *(edge for span in kept_spans for edge in span), len(markup.source)]
    return _outermost(removals + [(*gap, " ") for gap in zip(edges[::2], edges[1::2], strict=True)])


def _unseen(markup: Markup) -> Iterator[int]:
    """The start tags of the elements that are dropped whatever the selectors say."""
    for index in markup.candidates:
        name = markup.name(index)
        if name == "template" or name in markup.rules.readings:
            yield index
    for root, names in UNSEEN_WITHIN.items():
        opens, closes = kind_of(root, START), kind_of(root, END)
        position, depth = markup.kinds.find(opens), 0
        if position < 0:
            continue
        for index in sorted(i for name in names for i in markup.start_tags(name, position)):
            for kind in _ROOT_TAG[root].findall(markup.kinds, position, index):
                depth = max(depth + (kind == opens) - (kind == closes), 0)
            position = index
            if depth:
                yield index


def _content(markup: Markup, index: int, element_end: int) -> tuple[int, int]:
    """The span between an element's tags."""
    last = bisect_left(markup.ends, element_end, index, len(markup.ends) - 1)
    has_end_tag = markup.ends[last] == element_end and markup.form(last) == END
    if has_end_tag and markup.name(last) == markup.name(index):
        element_end = markup.starts[last]
    return markup.ends[index], element_end


def _outermost(edits: list[Edit]) -> list[Edit]:
    """Sort the edits, and fold each into any that it overlaps."""
    merged: list[Edit] = []
    for start, end, filler in sorted(edits):
        if merged and start < merged[-1][1]:
            first, last, first_filler = merged[-1]
            merged[-1] = first, max(last, end), filler if end > last and filler else first_filler
        else:
            merged.append((start, end, filler))
    return merged
