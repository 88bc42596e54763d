"""This module cuts a page's sections into passages short enough to quote or to hand to a model.

A section is first laid out in lines, as a browser would show it. That string is then cut at the
last block that fits, or else at a line, a sentence or a word. Laying out changes only white space,
so a passage is found in the page again by counting the characters that aren't.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from ..deferred import HasDeferredFields, deferred
from ..folding import joins_the_letter_before
from ..offsets import Span
from ..scan.tables import END, START, kinds_of
from .lines import BLOCK_BREAK, Lines
from .outline import Outline
from .parsed import ParsedPage
from .sections import parts_of, within
from .sentences import sentence_starts
from .spacing import VISIBLE, before_blanks

_LEAST_SHARE = 4
"""Less than a quarter of a passage, such as a heading, joins what must be cut in any case."""
_LOOK_PAST = 12
"""The characters after a full stop that say whether it ends a sentence."""
_LINE_START = re.compile(rf"(?>[^\S\n{BLOCK_BREAK}]*+[\n{BLOCK_BREAK}])++|\s*+")
"""What to skip after a cut. A line keeps its indentation."""
_LAST_WORD_EDGE = re.compile(r"(?s:.+)(?:(?=\s)|(?<=[、，；：\u200b])(?=.))")
_LAST_PUNCTUATION = re.compile(r"(?s:.+)(?=[\s/,;:=&(\[<-])")
_LINK_TAG = re.compile(f"[{kinds_of(['a'], [START, END])}]")
_FEWEST_LINKS_IN_A_LIST = 3
_LINKS_SHARE = 0.75


@dataclass(frozen=True)
class Passage(HasDeferredFields):
    """A passage is a piece of one section's text, with a link to it.

    Nothing here is escaped but `fragment`.
    """

    text: str
    """The text, with a line for each block, item and row, tabs between cells, and code as it is."""
    heading: str | None
    path: tuple[str, ...]
    anchor: str | None
    """The heading, the path and the anchor are those of the passage's section."""
    source_span: Span
    """The span of the source from the passage's first character to its last."""
    fragment: str = deferred()
    """What to add to the page's URL for a browser to scroll to it and mark it. It is worked out
    when it is first read."""


def passages_of(
    page: ParsedPage,
    maxchars: int,
    link: Callable[[int, int, str | None], str] | None = None,
    sections: Iterable[Span] | None = None,
) -> Iterator[Passage]:
    """Yield the page's passages, or only those within these spans of the source.

    :param link: as `Linker.fragment`. Without it, links are left empty.
    """
    page = page.as_shown()
    outline, lines = Outline(page), Lines(page)
    wanted = [page.text_span(*span) for span in sections or [(0, len(page.source))]]
    for part in parts_of(page, outline):
        for place, end in (span for bounds in wanted for span in within(part.text_spans, bounds)):
            label = outline.label(part.heading)
            for text in _pieces(lines.laid_out(place, end), maxchars):
                start, place = _span_of(text, page.text, place)
                span = page.source_span(start, place)
                fragment: Any = partial(link, *span, label.anchor) if link else ""
                yield Passage(text, *label, span, fragment)


def sentences_in(page: ParsedPage, span: Span) -> Iterator[tuple[str, Span]]:
    """Yield the text and the source span of each sentence. A block's end ends a sentence too."""
    page = page.as_shown()
    place, last = page.text_span(*span)
    for block in Lines(page).laid_out(place, last).split(BLOCK_BREAK):
        for first, after in pairwise([0, *sentence_starts(block), len(block)]):
            if text := block[first:after].strip():
                start, place = _span_of(text, page.text, place)
                yield text, page.source_span(start, place)


def is_mostly_links(page: ParsedPage, passage: Passage) -> bool:
    """Tell whether a passage is a table of contents or the like, which only points to answers."""
    markup, (start, end) = page.tree.markup, passage.source_span
    # The passage may start and end inside links, so the tags on either side of it count too.
    tags = markup.find(_LINK_TAG, page.source.rfind("<", 0, start), end + 1)
    links = [
        page.text_of(markup.ends[first], markup.starts[second])
        for first, second in pairwise(tags)
        if (markup.form(first), markup.form(second)) == (START, END)
    ]
    linked = _count_visible("".join(links))
    own = _count_visible(passage.text.removeprefix(passage.heading or ""))
    return len(links) >= _FEWEST_LINKS_IN_A_LIST and linked > _LINKS_SHARE * own


def _pieces(text: str, maxchars: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = len(text) if len(text) - start <= maxchars else _cut(text, start, maxchars)
        if piece := text[start:end].rstrip():
            yield piece.replace(BLOCK_BREAK, "\n")
        blank = _LINE_START.match(text, end)
        start = blank.end() if blank else end


def _cut(text: str, start: int, maxchars: int) -> int:
    """Return the end of the passage that begins at `start`. The passage is never empty."""
    farthest, last_break = start + maxchars, 0
    for separator in BLOCK_BREAK, "\n":
        cut = text.rfind(separator, start + 1, farthest + 1)
        is_short = cut <= start + maxchars // _LEAST_SHARE
        if cut > start and (not is_short or _fits(text, cut + 1, maxchars, separator)):
            return cut
        last_break = max(last_break, cut)
    if cut := max(last_break, _last_sentence_end(text, start, farthest)):
        return cut
    for pattern in _LAST_WORD_EDGE, _LAST_PUNCTUATION:
        if words := pattern.match(text, start, farthest + 1):
            return words.end()
    # One long word. A letter keeps what joins it, if that doesn't fill a passage.
    backwards = range(farthest, start, -1)
    letters = (place for place in backwards if not joins_the_letter_before(text[place]))
    return next(letters, farthest)


def _fits(text: str, start: int, maxchars: int, separator: str) -> bool:
    """Tell whether the block or line that begins here is short enough to be a passage."""
    ahead = text[start : start + maxchars + 1]
    return len(ahead) <= maxchars or separator in ahead or BLOCK_BREAK in ahead


def _last_sentence_end(text: str, start: int, farthest: int) -> int:
    """Return the end of the last whole sentence in this range, or 0."""
    ahead = text[start : farthest + _LOOK_PAST]
    ends = (start + before_blanks(ahead, place) for place in sentence_starts(ahead))
    return max((end for end in ends if end <= farthest), default=0)


def _span_of(piece: str, text: str, place: int) -> Span:
    """Return the span of `text`, from `place` on, that is `piece` but for white space."""
    start, missing = -1, _count_visible(piece)
    while missing and (visible := VISIBLE.search(text, place)):
        if start < 0:
            start = visible.start()
        place = visible.start() + missing
        missing -= _count_visible(text[visible.start() : place])
    return start, place


def _count_visible(text: str) -> int:
    return len("".join(text.split()))
