"""Stretches of a page's source as HTML that stands alone: balanced, without what is dropped.

A section starts and ends wherever its heading says, in the middle of any elements. With
`exclude="nav"`, the slice from the `h2` on of

    <div id=d>a<h2>B</h2><nav>no</nav><p>c</i></div>

is

    <div id=d><h2>B</h2> <p>c</p></div>

Most of that is copied. The `div` is opened again since its end tag lies in the slice, and the `p`
gets the end tag that it lacked. The `nav` and the stray `</i>` are *gaps*: source that is not
copied, but replaced with what it left in the text.

The slicer passes over the page once, with three cursors: the elements that are open, the next gap,
and the next element without an end tag. So it does nothing for the tags that need no repair.
"""

import html
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache, partial
from heapq import merge
from itertools import compress
from operator import eq

from ..offsets import Edit, TextBuilder, difference
from ..scan.elements import FOREIGN, HEADINGS, TABLE_SECTIONS, VOID, names
from ..scan.references import LONGEST_REFERENCE
from ..scan.tables import COMMENT, EMPTY, FORMS, STRAY
from .nesting import HEAD_ELEMENT, NONE, ROOT
from .parsed import ParsedPage
from .spacing import VISIBLE
from .tree import ElementSet

Origins = tuple[tuple[int, int], ...]
"""For each copied stretch that has text, where it starts in the slice and in the source."""

_CONTEXT = TABLE_SECTIONS | FOREIGN | names("dl ol pre table tr ul")
"""Without these around it, a slice would be read or shown in another way: `<td>` needs a table."""
_MOST_CONTEXT = 4
"""Enough for `table`, `tbody`, `tr` and one more. With no limit, slices would be quadratic."""
_UNFINISHED = re.compile(r"(?:</?|&#?\w*)\Z")

# What a tag is to the slicer. Stray tags, comments, and `html`, `head` and `body` are odd.
_ODD, _PLAIN, _SELF_CLOSED = range(3)
_NOT_PLAIN = re.compile(b"[^%c]" % _PLAIN)


class Slicer:
    """Makes the slices of one page. Ask for them in order."""

    def __init__(self, page: ParsedPage, also_dropped: ElementSet) -> None:
        self._page, self._tree, self._markup = page, page.tree, page.tree.markup
        self._columns = page.tree.columns
        self._is_written = self._written_elements()
        self._end_tag_for = lru_cache(partial(_end_tag, page))
        self._place = 0

        self._open: list[int] = []
        """The written elements around the place, outermost first."""
        self._begun = 0
        """How many elements start before the place."""
        self._gaps = self._all_gaps(also_dropped)
        self._gap = next(self._gaps, None)
        self._unclosed = self._without_end_tags()
        self._next_unclosed = next(self._unclosed, None)

    def html(self, start: int, end: int) -> tuple[str, Origins]:
        """The slice for this range of the source, and its origins."""
        if self._place < start:
            self._advance(start)
        around = len(self._open)
        body, origins = TextBuilder(), array(self._columns.starts.typecode)
        reopened = self._write_until(end, body, origins)

        # What is open all through the slice is left out, unless the slice needs it as context.
        around -= len(reopened)
        context = self._context(around) if around else []
        if unended := self._open[around - len(context) :]:
            body.write(self._end_tags(unended[::-1]))
        opening = self._start_tags(reopened[::-1]) if reopened else ""
        if context:
            opening = f"<{'><'.join(context)}>{opening}"
        untrimmed = (opening + body.text()).rstrip()
        whole = untrimmed.lstrip()
        return whole, _shifted(origins, len(opening) + len(whole) - len(untrimmed))

    def _write_until(self, end: int, out: TextBuilder, origins: "array[int]") -> list[int]:
        """Copy and skip in turn. Give the elements that began earlier and end on the way."""
        start, starts, reopened = self._place, self._columns.starts, []
        while self._place < end:
            while self._gap and self._gap[1] <= self._place:
                self._gap = next(self._gaps, None)
            gap_start, gap_end, filler = self._gap or (end, end, "")
            if self._place < gap_start:
                stop = gap_start if gap_start < end else end
                self._copy(stop, out, origins)
                ended, _ = self._advance(stop)
            else:
                ended, begun = self._advance(gap_end if gap_end < end else end)
                if ended or begun:  # The gap took only one of their tags.
                    filler = self._end_tags(ended) + filler + self._start_tags(begun)
                out.write(filler)
            for element in ended:
                if starts[element] < start:
                    reopened.append(element)
        return reopened

    def _advance(self, place: int) -> tuple[list[int], list[int]]:
        """Move on, and give the elements that this leaves and those that it enters."""
        nested_end, ended, begun = self._tree.nested_end, [], []
        while self._open and nested_end(self._open[-1]) <= place:
            ended.append(self._open.pop())
        first_new, self._begun = self._begun, bisect_left(self._columns.starts, place)
        # Whatever is open now is the last element to start, or one of its ancestors.
        element, ends, parents = self._begun - 1, self._columns.ends, self._columns.parents
        while element >= first_new:
            if ends[element] > place and self._is_written[element] and nested_end(element) > place:
                begun.append(element)
            element = parents[element]
        begun.reverse()
        self._open += begun
        self._place = place
        return ended, begun

    def _copy(self, end: int, out: TextBuilder, origins: "array[int]") -> None:
        """Write the source from here to `end`, with the end tags that it leaves out."""
        start = self._place
        while self._next_unclosed and self._next_unclosed[0] <= end:
            place, end_tag = self._next_unclosed
            if place > self._place:
                if start < place:
                    self._copy_stretch(start, place, out, origins)
                    start = place
                out.write(end_tag)
            self._next_unclosed = next(self._unclosed, None)
        if start < end:
            self._copy_stretch(start, end, out, origins)

    def _copy_stretch(self, start: int, end: int, out: TextBuilder, origins: "array[int]") -> None:
        page, source = self._page, self._page.source
        # A stretch that ends in a letter nearly always has text, and a spare origin does no harm.
        if source[end - 1].isalnum() or VISIBLE.search(page.text, *page.text_span(start, end)):
            origins.extend((out.length, start))
        out.write(source[start:end])
        # What comes next must not change how a last "<" or reference is read: `&am<nav></nav>p;`.
        if source[end - 1] != ">" and _UNFINISHED.search(
            source, max(start, end - LONGEST_REFERENCE), end
        ):
            out.write("<!---->" if end < len(source) else " ")

    def _context(self, depth: int) -> list[str]:
        """The names of the innermost of these open elements, as far out as they are context."""
        found: list[str] = []
        while depth and len(found) < _MOST_CONTEXT:
            depth -= 1
            if (name := self._tree.name(self._open[depth])) not in _CONTEXT:
                break
            found.insert(0, name)
        return found

    def _start_tags(self, elements: list[int]) -> str:
        spans = map(self._markup.span, map(self._columns.start_tags.__getitem__, elements))
        return "".join([self._page.source[start:end] for start, end in spans])

    def _end_tags(self, elements: list[int]) -> str:
        codes, end_tag_for = self._columns.codes, self._end_tag_for
        return "".join([end_tag_for(codes[element]) for element in elements])

    # What needs repair. All of a page's elements pass through these, so they do little for each.

    def _written_elements(self) -> bytearray:
        """1 for each element but `html`, `head`, `body`, and those that are implied or reopened."""
        columns, tag_starts = self._columns, self._markup.starts[:]
        tag_starts.append(NONE)  # Where the tag NONE starts.
        is_written = bytearray(
            map(eq, map(tag_starts.__getitem__, columns.start_tags), columns.starts)
        )
        for element in ROOT, *self._tree.children(ROOT):
            is_written[element] = False
        return is_written

    def _without_end_tags(self) -> Iterator[tuple[int, str]]:
        """The place and the text of each end tag that is missing, in order."""
        nested_end, columns, markup = self._tree.nested_end, self._columns, self._markup
        codes, afters, void = columns.codes, columns.afters, set(map(markup.code, VOID))
        pending: list[int] = []
        for element, end_tag in enumerate(columns.end_tags):
            if end_tag == NONE and self._is_written[element] and codes[element] not in void:
                while pending and afters[pending[-1]] <= element:
                    ended = pending.pop()
                    yield nested_end(ended), self._end_tag_for(codes[ended])
                if markup.form(columns.start_tags[element]) != EMPTY:
                    pending.append(element)
        for ended in reversed(pending):
            yield nested_end(ended), self._end_tag_for(codes[ended])

    def _all_gaps(self, dropped: ElementSet) -> Iterator[Edit]:
        """In order. Of two that start together, the longer comes first and hides the other."""
        page, tree = self._page, self._tree
        in_head = difference([tree.span(HEAD_ELEMENT)], map(tree.span, tree.outermost(dropped)))
        if not any(VISIBLE.search(page.text, *page.text_span(*span)) for span in in_head):
            dropped |= tree.set_of([HEAD_ELEMENT])
        edits = page.removals.edits(page.removals.excluded | dropped)
        cuts = ((start, end, filler) for start, end, filler in edits if start < end)
        return merge(cuts, self._odd_tags(), key=lambda gap: (gap[0], -gap[1]))

    def _odd_tags(self) -> Iterator[Edit]:
        """Markup that can't be copied as it is, with what takes its place."""
        markup, page, roles = self._markup, self._page, self._roles()
        for tag in map(re.Match.start, _NOT_PLAIN.finditer(roles, 0, len(markup.kinds))):
            (start, end), kind, name = markup.span(tag), ord(markup.kinds[tag]), markup.name(tag)
            if name in page.rules.options.escaped_tags:
                continue
            if roles[tag] == _SELF_CLOSED:  # HTML has no <div/>.
                yield start, end, f"{page.source[start : end - 1].removesuffix('/')}></{name}>"
            elif kind == STRAY:
                yield start, end, "&lt;"
            elif kind == COMMENT:  # It has text if it is CDATA that is kept.
                yield start, end, html.escape(page.text[slice(*page.text_span(start, end))], False)
            else:
                yield start, end, "" if name in page.rules.inline else " "

    def _roles(self) -> bytearray:
        """What each tag is to the slicer. One more entry at the end is that of the tag NONE."""
        tree, markup, columns = self._tree, self._markup, self._columns
        roles = bytearray([_ODD]) * (len(markup.kinds) + 1)
        kinds, void = markup.kinds, set(map(markup.code, VOID))
        for tag in compress(columns.start_tags, self._is_written):
            kind = ord(kinds[tag])
            is_self_closed = kind % FORMS == EMPTY and kind // FORMS not in void
            roles[tag] = _SELF_CLOSED if is_self_closed else _PLAIN
        for tag in compress(columns.end_tags, self._is_written):
            roles[tag] = _PLAIN
        for element in tree.members(tree.named(*HEADINGS)):
            end_tag = columns.end_tags[element]
            if end_tag != NONE and markup.name(end_tag) != tree.name(element):  # <h2>a</h1>
                roles[end_tag] = _ODD
        return roles


def _end_tag(page: ParsedPage, code: int) -> str:
    """An escaped tag is text, so none is added."""
    name = page.tree.markup.names[code]
    return "" if name in page.rules.options.escaped_tags else f"</{name}>"


def _shifted(origins: "array[int]", shift: int) -> Origins:
    """Pair up the origins, for a slice that gained or lost this many characters at its start."""
    numbers, pairs = iter(origins), []
    for in_slice in numbers:
        in_slice, in_source = in_slice + shift, next(numbers)
        pairs.append((in_slice, in_source) if in_slice >= 0 else (0, in_source - in_slice))
    return tuple(pairs)
