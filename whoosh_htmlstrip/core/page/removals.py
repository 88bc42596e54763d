"""After the scan, this module cuts out the elements that nobody sees or that the selectors drop.

The scanner can't do this, since it doesn't know where an element ends. So it keeps all the text,
and a second pass of edits takes these elements' part of it out. Each leaves what its tag would:
with `exclude="i, nav"`, `a<i>x</i>b<nav>y</nav>c` gives `ab c`.
"""

import re
from collections.abc import Iterator
from heapq import merge

from ..offsets import Edit, MappedText, difference, edited, union
from ..scan.elements import UNSEEN_WITHIN
from .matching import descendants, select
from .nesting import NONE
from .rules import Rules
from .tree import ElementSet, Tree

# A template with a mode is a shadow root, which a browser shows.
INERT_TEMPLATE = "template:not([shadowrootmode=open i], [shadowrootmode=closed i])"

_TWO_VISIBLE = re.compile(r"\S\S")


class Removals:
    """Removals are the elements that the options take out of one page.

    `excluded` is what matches `exclude`. `dropped` adds what nobody sees, such as a template.
    """

    def __init__(self, tree: Tree, rules: Rules) -> None:
        self._tree, self._rules = tree, rules
        exclude, include = rules.options.exclude, rules.options.include
        self.excluded: ElementSet = select(tree, exclude) if exclude else 0
        self.dropped: ElementSet = self.excluded | self._unseen()
        self.included: ElementSet = select(tree, include) if include else 0
        # An included element that is dropped anyway is no match: the page must not vanish for it.
        if self.included and not self.included & ~(self.dropped | descendants(tree, self.dropped)):
            self.included = 0

    def applied_to(self, stripped: MappedText) -> MappedText:
        """Return the scanner's text without what is dropped or isn't included."""
        if self.dropped or self.included:
            edits = (
                (*stripped.text_span(a, b), filler) for a, b, filler in self.edits(self.dropped)
            )
            effective = (edit for edit in edits if edit[0] < edit[1])
            stripped = edited(stripped, effective)
        if self._rules.options.keep_ruby:
            stripped = edited(stripped, self._spaces(stripped))
        return stripped

    def edits(self, dropped: ElementSet) -> Iterator[Edit]:
        """Return the source of these elements and of what isn't included, with what each leaves."""
        tree = self._tree
        whole = [(0, len(tree.markup.source))]
        left_out = difference(whole, union(tree.spans(self.included))) if self.included else ()
        gaps = ((start, end, " ") for start, end in left_out)
        return union(merge(self._cuts(dropped), gaps), touching=False)

    def _unseen(self) -> ElementSet:
        """Return the elements that a browser never shows.

        A page without such tags is not walked.
        """
        tree, opens, unseen = self._tree, self._tree.markup.opens, 0
        if any(map(opens, self._rules.readings)):
            unseen |= tree.named(*self._rules.readings)
        if opens("template"):
            unseen |= select(tree, INERT_TEMPLATE)
        for root, names in UNSEEN_WITHIN.items():
            if first := opens(root):
                for name in names:
                    if opens(name, first):
                        unseen |= select(tree, f"{root} {name}")
        return unseen

    def _cuts(self, dropped: ElementSet) -> Iterator[Edit]:
        """Yield an edit of the source for each of these elements. An escaped one keeps its tags."""
        tree, rules = self._tree, self._rules
        markup, columns, is_excluded = tree.markup, tree.columns, tree.flags(self.excluded)
        for element in tree.outermost(dropped):
            name, (start, end) = tree.name(element), tree.span(element)
            if name in rules.options.escaped_tags and not is_excluded[element]:
                start_tag, end_tag = columns.start_tags[element], columns.end_tags[element]
                yield markup.ends[start_tag], end if end_tag == NONE else markup.starts[end_tag], ""
            else:
                # In `a<i>x<p>y</i>b`, the `i` takes a block's tag with it, so a space must stay.
                is_in_one_line = name in rules.inline and tree.nested_end(element) == end
                yield start, end, "" if is_in_one_line else " "

    def _spaces(self, stripped: MappedText) -> Iterator[Edit]:
        """Put a space after each ruby reading whose `</rt>`, which would leave one, is omitted."""
        readings = map(self._tree.span, self._tree.members(self._tree.named("rt")))
        for end in sorted({stripped.text_span(*span)[1] for span in readings}):
            if end and _TWO_VISIBLE.match(stripped.text, end - 1):
                yield end - 1, end, stripped.text[end - 1] + " "
