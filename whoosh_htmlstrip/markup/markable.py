"""Where in a page an element can be put around text without changing anything else."""

import re
from collections.abc import Iterable, Iterator

from ..offsets import MappedText, Span, difference, union
from .elements import RAW_FALLBACK, TABLE_SECTIONS, UNMARKABLE, names
from .nesting import element_spans
from .rules import AS_A_BROWSER
from .scanner import Markup, scan
from .tables import EMPTY, END, START, STRAY, kinds_of

_UNMARKABLE_TAG = re.compile(f"[{kinds_of(UNMARKABLE | RAW_FALLBACK, [START, EMPTY])}]")
_STRAY = re.compile(chr(STRAY))
_BEFORE_NO_CELL = re.compile(
    f"[{kinds_of(TABLE_SECTIONS | names('col colgroup table tr'), [START])}"
    f"{kinds_of(TABLE_SECTIONS | names('caption colgroup td th tr'), [END])}]"
)


def markable_runs(page: MappedText, spans: Iterable[Span]) -> list[Span]:
    """Cut spans of `page.source` down to the runs of its text that can each take a mark.

    The source is read afresh, as a browser would, so no option or char filter can mislead us.
    """
    source = page.source
    seen, markup = scan(source, AS_A_BROWSER)
    runs = difference(union(spans), zip(markup.starts, markup.ends, strict=True))
    runs = difference(runs, union(_closed_zones(markup)))
    visible = (_trimmed(page, run) for run in runs)
    whole = (_trimmed(seen, run) for run in visible)
    return union((start, end) for start, end in whole if start < end)


def _trimmed(mapped: MappedText, run: Span) -> Span:
    """The run without white space or dropped text at its ends, and with references whole."""
    start, end = mapped.text_span(*run)
    text = mapped.text[start:end]
    start += len(text) - len(text.lstrip())
    return mapped.source_span(start, start + len(text.strip()))


def _closed_zones(markup: Markup) -> Iterator[Span]:
    source = markup.source
    for index, (start, end) in element_spans(markup, markup.find(_UNMARKABLE_TAG)).items():
        # We read on after a <textarea> that never closes, but a browser doesn't.
        never_closes = markup.form(index) == EMPTY and not source.endswith("/>", 0, end)
        yield start, len(source) if never_closes else end

    # In "a<b then", a browser is inside a tag until the next ">".
    end = 0
    for index in markup.find(_STRAY):
        if markup.starts[index] >= end:
            end = source.find(">", markup.starts[index]) + 1 or len(source)
            yield markup.starts[index], end

    # A browser moves text between cells out of its table, and a mark would part it from its spaces.
    for index in markup.find(_BEFORE_NO_CELL):
        is_last = index + 1 == len(markup.kinds)
        yield markup.ends[index], len(source) if is_last else markup.starts[index + 1]
