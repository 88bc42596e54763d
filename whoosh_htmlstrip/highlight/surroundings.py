"""How much of the text around some matches to show with them.

A block that says enough is shown by itself. One that doesn't takes in its neighbours, but none from
another section, since a snippet links to one heading. Only the title, which is shown beside a
snippet anyway, runs on across headings. `cutting.py` then cuts the result to size.

    <td>Basic<td>5 pounds                     Basic · 5 pounds
    <h2>Fees</h2><p>Pay at the kiosk.         Fees · Pay at the kiosk.
    <h1>Ferry</h1><h2>Times</h2><p>At nine.   Ferry · Times · At nine.

Places are in a `View`'s text, and widths are those of that text once it is tidied.
"""

from ..offsets import Span
from ..page.layout import Block
from .cutting import Core, best_extent
from .view import HEADS_TEXT, View

SHORT_BLOCK = 40
"""A block narrower than this says too little alone, and takes in neighbours that fit whole."""
_ENOUGH_NEIGHBOURS = 2 * SHORT_BLOCK
"""The width up to which it does so. More would make a snippet of a whole menu."""
_LABEL = 20
"""A block narrower than this runs on into the text after it, however long, as a heading does."""


def around(view: View, block: Block, core: Core, bounds: Span, size: int) -> Span:
    """Up to `size` characters within the bounds, around a core that starts in this block."""
    low, high = bounds
    start, end = max(block.start, low), min(max(block.end, core.end), high)
    is_title = view.repeats_title(block)
    stands_alone = (start, end) == (block.start, block.end) and block.name not in HEADS_TEXT
    if stands_alone and not is_title and _says_enough_and_fits(view, block, size):
        return view.trimmed(start, end) or (start, start)

    low, high = view.reach(core.start, low, size), view.reach(core.end, high, size)
    start, end = max(start, low), min(end, high)
    if is_title and view.trimmed(end, high):
        end = _end_of_first_section(view, start, high)
    else:
        start, end = _with_neighbours(view, (start, end), (low, high), block, core.start)
    return _cut_to_size(view, core, (start, end), size)


def opening(view: View, size: int) -> Span:
    """The start of the text. The `<title>` is shown elsewhere, so it is the last resort."""
    end = len(view.text)
    start = view.titles[1] if view.titles and not view.trimmed(0, view.titles[0]) else 0
    start, _ = view.trimmed(start, end) or view.trimmed(0, end) or (0, 0)
    end = _end_of_first_section(view, start, view.reach(start, end, size))
    return _cut_to_size(view, Core(start, start, start), (start, end), size)


def _says_enough_and_fits(view: View, block: Block, size: int) -> bool:
    """The usual case. A block that is far too long is not measured, as it may have many cores."""
    start, end, _ = block
    return end - start <= 2 * size and SHORT_BLOCK <= view.width(start, end) <= size


def _end_of_first_section(view: View, start: int, limit: int) -> int:
    """Where the first section that has more than a title ends, or `limit` if that is sooner."""
    section = None
    for block in view.blocks(start, limit):
        place = view.next_visible(max(block.start, start))
        if section is None:
            section = None if view.repeats_title(block) else view.section_at(place)
        elif view.section_at(place) != section:
            return place
    return limit


def _with_neighbours(view: View, span: Span, bounds: Span, block: Block, place: int) -> Span:
    """Widen a span of the block by whole blocks of `place`'s section, until it says enough."""
    (start, end), (low, high) = span, bounds
    is_heading = block.name in HEADS_TEXT

    def neighbour_at(other_place: int) -> Block | None:
        is_near = view.section_at(other_place) == view.section_at(place)
        return view.block_at(other_place) if is_near else None

    while (width := view.width(start, end)) < SHORT_BLOCK or is_heading:
        narrow = start, end
        if (later := view.trimmed(end, high)) and (after := neighbour_at(later[0])):
            wider = min(after.end, high)
            if view.width(start, wider) <= _ENOUGH_NEIGHBOURS:
                end = wider
            elif width < _LABEL or is_heading:
                return start, wider
        earlier = None if is_heading else view.trimmed(low, start)
        before = earlier and neighbour_at(earlier[1] - 1)
        if before and before.start >= low and view.width(before.start, end) <= _ENOUGH_NEIGHBOURS:
            start = before.start
        if (start, end) == narrow:
            break
    return start, end


def _cut_to_size(view: View, core: Core, bounds: Span, size: int) -> Span:
    low, high = (view.reach(core.start, bound, size) for bound in bounds)
    if high - low > size // 2:  # Otherwise it fits, even with a dot between each two characters.
        tidy = view.tidy(low, high)
        start, enough = tidy.text_span(core.start, core.enough)
        core = Core(start, enough, tidy.text_span(core.start, core.end)[1])
        extent = best_extent(tidy.text, core, size, starts_block=not view.cuts_block(low))
        low, high = tidy.source_span(*extent)
    return view.trimmed(low, high) or (low, low)
