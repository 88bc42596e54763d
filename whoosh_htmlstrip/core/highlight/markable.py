"""This module finds where in a page an element can go around text and change nothing else.

None can go in a tag or a comment, nor in a `<textarea>`, where `<mark>` would show as text,
nor in `<table>here<tr>`, from where a browser would move it. We list such closed ranges in order,
and take them out of the spans to mark. Where a lenient rule of ours read a page otherwise than a
browser does, as in `a<b c`, the page is scanned again strictly and both lists count.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain, groupby
from operator import itemgetter
from typing import cast

from ..offsets import MappedText, Span, Stretch, difference, union
from ..page.matching import select
from ..page.nesting import NONE
from ..page.parsed import ParsedPage
from ..page.tree import Tree
from ..scan.elements import ANY_RAW, FOREIGN, names
from ..scan.references import LONGEST_REFERENCE, browser_reference
from ..scan.scanner import scan

UNMARKABLE = ANY_RAW | FOREIGN | names("noframes noscript option select")
"""Inside these, a browser wouldn't take a `<mark>` as one."""

_TABLES_AND_CELLS = "table, table :is(caption, td, th)"
_END_THEIR_OWN_KIND = names("a nobr")
"""A mark that is an `<a>` would close the link around it."""
_REFERENCE_SO_FAR = re.compile(r"&#?[a-zA-Z0-9]*\Z")


class MarkableText:
    """Markable text is the parts of a page that any of `elements` can stand around.

    :param shown: leads from the source to the text that people see.
    """

    def __init__(self, page: ParsedPage, shown: MappedText, elements: Iterable[str]) -> None:
        self._shown = shown
        self._closed = ", ".join(
            sorted(UNMARKABLE | _END_THEIR_OWN_KIND & {*map(str.lower, elements)})
        )
        self._trees = [page.tree] if page.source == shown.source else []
        if not self._trees or page.tree.markup.is_lenient:  # A browser may see tags in our text.
            as_a_browser = page.rules.tables._replace(keep_cdata=False)
            self._trees.append(Tree(scan(shown.source, as_a_browser, strictly=True)[1]))

    def runs(self, spans: Iterable[Stretch]) -> Iterator[Stretch]:
        """Cut spans of the source, which come in order, down to the text that can take a mark."""
        closed = union(merge(*(zones for tree in self._trees for zones in self._closed_in(tree))))
        for run in difference(spans, closed):
            start, end = _trimmed(self._shown, run[:2])
            if start < end:
                yield cast(Stretch, (start, end, *run[2:]))

    def texts_around(self, offsets: Iterable[int]) -> Iterator[Span]:
        """Yield the text from the tag before each offset to the tag after it, over comments."""
        texts = self.runs((*span, span) for span in self._between_tags(offsets))
        # Where the two readings differ, what lies between two runs may be more than a comment.
        for _, runs in groupby(texts, itemgetter(2) if len(self._trees) == 1 else None):
            edges = [edge for run in runs for edge in run[:2]]
            yield edges[0], edges[-1]

    def _between_tags(self, offsets: Iterable[int]) -> Iterator[Span]:
        """Yield the source from the tag before each offset to the tag after it, each span once."""
        markup, end = self._trees[0].markup, 0
        for offset in offsets:
            if offset >= end:
                first = after = bisect_right(markup.starts, offset)
                while first and not markup.name(first - 1):
                    first -= 1
                while after < len(markup.kinds) and not markup.name(after):
                    after += 1
                end = markup.starts[after] if after < len(markup.kinds) else len(markup.source)
                yield markup.ends[first - 1] if first else 0, end

    def _closed_in(self, tree: Tree) -> list[Iterable[Span]]:
        """Return the spans that can't take a mark, in lists that are each in order."""
        tags = zip(tree.markup.starts, tree.markup.ends, strict=True)
        elements = map(tree.span, tree.outermost(select(tree, self._closed)))
        frameset = tree.markup.opens("frameset")  # A browser shows no text after one.
        frames = [(tree.markup.starts[frameset - 1], len(tree.markup.source))] if frameset else []
        return [tags, elements, frames, _between_cells(tree)]


def _trimmed(shown: MappedText, run: Span) -> Span:
    """Trim white space and dropped text from the run's ends, and keep references whole."""
    start, end = shown.text_span(*run)
    text = shown.text[start:end]
    start += len(text) - len(text.lstrip())
    start, end = shown.source_span(start, start + len(text.strip()))
    start, end = max(start, run[0]), min(end, run[1])
    if start >= end:
        return start, start
    return _reference_around(shown.source, start)[0], _reference_around(shown.source, end)[1]


def _reference_around(source: str, offset: int) -> Span:
    """Return the character reference around this offset, or else an empty span there.

    A browser reads `&copy 2011` as one, whatever our options say.
    """
    start = source.rfind("&", max(offset - LONGEST_REFERENCE, 0), offset)
    if start >= 0 and _REFERENCE_SO_FAR.match(source, start, offset):
        end, _ = browser_reference(source, start, len(source)) or (start, "")
        if end > offset:
            return start, end
    return offset, offset


def _between_cells(tree: Tree) -> Iterator[Span]:
    """Yield what is in a table but in none of its cells, as in `<table>low tide<tr>`.

    A browser moves such text out of the table, and a mark would part it from its spaces.
    """
    around, position = [NONE], 0
    for element in chain(tree.members(select(tree, _TABLES_AND_CELLS)), [NONE]):
        start = len(tree.markup.source) if element == NONE else tree.span(element)[0]
        while around[-1] != NONE:
            end = tree.span(around[-1])[1]
            if tree.name(around[-1]) == "table":
                yield position, min(start, end)
            if end > start:
                break
            position = end
            around.pop()
        position = start
        around.append(element)
