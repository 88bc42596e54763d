"""Where in a page an element can be put around text without changing anything else."""

import re
from collections.abc import Iterable, Iterator
from heapq import merge

from ..offsets import MappedText, Span, difference, union
from ..page.matching import select
from ..page.nesting import NONE
from ..page.page import Page
from ..page.tree import Tree
from ..scan.elements import ANY_RAW, FOREIGN, names
from ..scan.references import browser_reference
from ..scan.scanner import scan

UNMARKABLE = ANY_RAW | FOREIGN | names("noframes noscript option select")
"""Inside these, a browser wouldn't take a `<mark>` as one."""

_UNMARKABLE = ", ".join(sorted(UNMARKABLE))
_TABLES_AND_CELLS = "table, table :is(caption, td, th)"
_ENDS_ITS_OWN_KIND = names("a nobr")
_REFERENCE_SO_FAR = re.compile(r"&#?[a-zA-Z0-9]*\Z")
_LONGEST_REFERENCE = 40


def markable_runs(
    page: Page, shown: MappedText, spans: Iterable[Span], tag: str = "mark"
) -> Iterator[Span]:
    """Cut spans of the source, which come in order, down to runs of text that can take a mark."""
    trees = [page.tree] if page.source == shown.source else []
    if not trees or page.tree.markup.is_lenient:  # A browser may see tags where we see text.
        as_a_browser = page.rules.tables._replace(keep_cdata=False)
        trees.append(Tree(scan(shown.source, as_a_browser, strictly=True)[1]))
    closed = union(merge(*(zones for tree in trees for zones in _closed_zones(tree, tag))))
    runs = (_trimmed(shown, run) for run in difference(union(spans), closed))
    return union(run for run in runs if run[0] < run[1])


def _trimmed(shown: MappedText, run: Span) -> Span:
    """The run without white space or dropped text at its ends, and with references whole."""
    start, end = shown.text_span(*run)
    text = shown.text[start:end]
    start += len(text) - len(text.lstrip())
    start, end = shown.source_span(start, start + len(text.strip()))
    start, end = max(start, run[0]), min(end, run[1])
    if start >= end:
        return start, start
    return _reference_around(shown.source, start)[0], _reference_around(shown.source, end)[1]


def _reference_around(source: str, place: int) -> Span:
    """A browser reads `&copy 2011` as a reference, whatever our options say."""
    start = source.rfind("&", max(place - _LONGEST_REFERENCE, 0), place)
    if start >= 0 and _REFERENCE_SO_FAR.match(source, start, place):
        end, _ = browser_reference(source, start, len(source)) or (start, "")
        if end > place:
            return start, end
    return place, place


def _closed_zones(tree: Tree, tag: str) -> list[Iterable[Span]]:
    """Each of these is in order."""
    closed = select(tree, f"{_UNMARKABLE}, {tag}" if tag in _ENDS_ITS_OWN_KIND else _UNMARKABLE)
    tags = zip(tree.markup.starts, tree.markup.ends, strict=True)
    return [tags, map(tree.span, tree.outermost(closed)), _between_cells(tree)]


def _between_cells(tree: Tree) -> Iterator[Span]:
    """A browser moves this text out of its table, and a mark would part it from its spaces."""
    around, position = [NONE], 0
    for element in [*tree.members(select(tree, _TABLES_AND_CELLS)), NONE]:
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
