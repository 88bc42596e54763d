"""Blanks what a generator adds to a page's words: permalink signs, footnote marks, line numbers.

Left in, they would give snippets such as "1import skiff" and "redacted7 before". But to lose a word
is worse, so whatever may be content stays. An ornament becomes an empty element of the same length,
so its id can still be an anchor, and offsets into the source hold.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import unquote

from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.matching import select
from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.parsed import ParsedPage
from whoosh_htmlstrip.core.page.spacing import PERMALINK_SIGNS, VISIBLE
from whoosh_htmlstrip.core.scan.elements import HEADINGS

_LONGEST_LABEL = 300
"""Characters. A longer stretch counts as content unread, which keeps the time linear."""

_SIGN = re.compile(f"[{PERMALINK_SIGNS}]")
_NUMBERED_SIGN = re.compile(r"\s*+(?:[¶§]\s*+|#)\d")  # "§ 5" and "#12"

_SAYS_FOOTNOTE = """[role~=doc-noteref], [epub:type~=noteref], a[rel~=footnote],
    :is(a, sup, a span):is([class*=footnote i], [id*=footnote i], [id^=fnref]),
    sup > a[href^="#"]:is([href*=note i], [href*=fn i], [href*=ftn i])"""
_MARKS = re.compile(r"(?>(?>\[(?>\d{1,3}|[a-z])\]|\d{1,3}(?!\d)|[*†‡])[,\s]*+)++")
_BETWEEN_MARKS = re.compile(r"[\[\],\s]")
# What an exponent follows: a number, a bracket, or a name as short as "x" or "km".
_BASE = re.compile(r"(?:[\d)\]]|(?<![^\W\d])[^\W\d]{1,2})\Z")
_CHEMICAL_SYMBOL = re.compile("[A-Z]")

_SAYS_LINE_NUMBER = ":is([class*=lineno i], [class*=linenum i], .gutter)"
_LINE_NUMBER = re.compile(r"\d{1,5}")
_GLUED_WORD = re.compile(r"(?!(?:st|nd|rd|th)\b)[^\W\d]")  # "1st" is no numbered line.


def without_ornaments(source: str) -> str:
    """Return the source with its ornaments blanked. It keeps its length."""
    page = _OrnamentedPage.with_options(source, Options())
    tree, columns, markup = page.tree, page.tree.columns, page.tree.markup
    ornaments = [*page.permalinks(), *page.footnote_marks(), *page.line_numbers(), *page.gutters()]
    pieces: list[str] = []
    done = 0
    for element in tree.outermost(tree.set_of(ornaments)):
        start_tag, end_tag = columns.start_tags[element], columns.end_tags[element]
        # A link that is unclosed, or that a block cuts through, has no two tags of its own.
        is_whole = end_tag != NONE and tree.nested_end(element) == markup.ends[end_tag]
        if is_whole and markup.starts[start_tag] == columns.starts[element]:
            start, end = markup.ends[start_tag], markup.ends[end_tag]
            pieces += source[done:start], f"</{tree.name(element)}".ljust(end - start - 1), ">"
            done = end
    return "".join([*pieces, source[done:]])


class _OrnamentedPage(ParsedPage):
    """This page can find its ornaments. Each is an element of its tree."""

    def permalinks(self) -> Iterator[int]:
        """Yield the links that are one sign, and open or end the block that they lead to.

        In `<h2 id=t>Tides<a href=#t>#</a></h2>` the sign is one. In `C<a href=#x>#</a>` it isn't.
        """
        if not _SIGN.search(self.text):
            return
        parents, inline = self.tree.columns.parents, self.rules.inline
        for link in self._matching("a"):
            if _SIGN.fullmatch(self._label(link)):
                parent = parents[link]
                block = parents[parent] if self.tree.name(parent) in inline else parent
                if self._is_at_an_edge(link, block) and self._leads_to(link, block):
                    yield link

    def _is_at_an_edge(self, link: int, block: int) -> bool:
        """Return whether the block's other text is all on one side, and the sign has no number."""
        (start, end), (block_start, block_end) = self._range(link), self._range(block)
        has_text_before = self._has_text(block_start, start)
        has_text_after = self._has_text(end, block_end)
        is_numbered = _NUMBERED_SIGN.match(self.text, start, block_end)
        return has_text_before != has_text_after and not is_numbered

    def _leads_to(self, link: int, block: int) -> bool:
        """Return whether the link's target is in the block, or starts where its text does."""
        if self._label(link) in "¶🔗" and self.tree.name(block) in HEADINGS:
            return True  # These two mean nothing else there.
        fragment = self.tree.attributes(link).get("href", "").partition("#")[2]
        targets = self._targets.get(fragment) or self._targets.get(unquote(fragment))
        if not targets or targets[0] >= self.tree.columns.afters[block]:
            return False
        return not self._has_text(self._range(targets[0])[0], self._range(block)[0])

    @lazy
    def _targets(self) -> dict[str, list[int]]:
        return self.tree.values("name") | self.tree.values("id")

    def footnote_marks(self) -> Iterator[int]:
        """Yield the marks that the markup calls footnotes, and raised links that are no exponents.

        A `sup` goes with its links if all else in it is brackets and commas.
        """
        marked = {each for each in self._matching(_SAYS_FOOTNOTE) if self._is_a_mark(each)}
        yield from marked
        parents, last_end = self.tree.columns.parents, -1
        raised = self._matching('sup > a[href^="#"], a[href^="#"] > sup')
        for outer, group in groupby(raised, parents.__getitem__):
            inner = list(group)
            linked = _BETWEEN_MARKS.sub("", "".join(map(self._label, inner)))
            if self._is_a_mark(outer) and linked == _BETWEEN_MARKS.sub("", self._label(outer)):
                start, end = self._range(outer)
                is_marked = start == last_end or not marked.isdisjoint([outer, *inner])
                if is_marked or not self._may_be_in_a_formula(start, end):
                    yield outer
                    last_end = end

    def _is_a_mark(self, element: int) -> bool:
        return bool(_MARKS.fullmatch(self._label(element)))

    def _may_be_in_a_formula(self, start: int, end: int) -> bool:
        """Return whether raised text may be an exponent, as in km², or the mass in ¹⁴C."""
        if self.text.startswith("[", start):
            return False
        base = _BASE.search(self.text, max(start - 2, 0), start)
        return bool(base or _CHEMICAL_SYMBOL.match(self.text, end))

    def line_numbers(self) -> Iterator[int]:
        """Yield the numbers that open lines of code and count up, one of them glued to a word."""
        afters = self.tree.columns.afters
        numbers = {
            element: int(self._label(element))
            for element in self._matching(f"pre :is(span, a), span{_SAYS_LINE_NUMBER}")
            if afters[element] == element + 1  # It has no children.
            and _LINE_NUMBER.fullmatch(self._label(element))
            and self._opens_a_line(element)
        }
        for _, same in groupby(enumerate(numbers), lambda pair: numbers[pair[1]] - pair[0]):
            run = [element for _, element in same]
            ends = (self._range(element)[1] for element in run)
            if len(run) > 1 and any(_GLUED_WORD.match(self.text, end) for end in ends):
                yield from run

    def _opens_a_line(self, element: int) -> bool:
        """Return whether the element follows a newline, or the space that a tag leaves."""
        start = self._range(element)[0]
        written = self.source[self.source_span(start - 1, start)[0]]
        return self.text[start - 1 : start].isspace() and written in "\n<"

    def gutters(self) -> Iterator[int]:
        """Yield each cell that numbers the lines of the code in the next cell."""
        if not select(self.tree, "td pre"):
            return
        tree = self.tree
        marked = set(self._matching(f"td{_SAYS_LINE_NUMBER}"))
        # A table with a heading or a second row holds data, such as inputs and their outputs.
        cells = select(tree, "tbody:only-child > tr:only-child > td:first-child")
        is_pre, is_table = tree.flags(tree.named("pre")), tree.flags(tree.named("table"))
        for cell in tree.members(cells):
            code = tree.next_sibling(cell)
            if code == NONE or is_table.find(1, cell, tree.columns.afters[code]) >= 0:
                continue
            # Each cell starts with a `pre`, which may be in one wrapper.
            if 1 in is_pre[cell : cell + 3] and 1 in is_pre[code : code + 3]:
                numbers = self.text[slice(*self._range(cell))].split()
                lines = self.text[slice(*self._range(code))].strip().splitlines()
                if _count_up(numbers) and (cell in marked or 1 < len(numbers) == len(lines)):
                    yield cell

    def _matching(self, selector: str) -> Iterator[int]:
        return self.tree.members(select(self.tree, selector))

    def _range(self, element: int) -> Span:
        """Return the element's range of the page's text."""
        return self.text_span(*self.tree.span(element))

    def _label(self, element: int) -> str:
        """Return the element's text if it is short, and else an ellipsis."""
        start, end = self._range(element)
        return self.text[start:end].strip() if end - start <= _LONGEST_LABEL else "…"

    def _has_text(self, start: int, end: int) -> bool:
        return end - start > _LONGEST_LABEL or bool(VISIBLE.search(self.text, start, end))


def _count_up(numbers: list[str]) -> bool:
    if not numbers or not _LINE_NUMBER.fullmatch(numbers[0]):
        return False
    return numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))]
