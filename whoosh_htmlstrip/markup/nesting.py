"""Where elements end, found with a stack of open names instead of a tree.

This follows HTML5 for void elements, omitted end tags, and end tags that close descendants. It
can't follow a browser that moves, copies or invents elements; docs/stripping.md lists the cases.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ..offsets import Span
from .elements import (
    ENDS_PARAGRAPH,
    FORMATTING,
    HEADINGS,
    SCOPE,
    SPECIAL,
    TABLE_PARTS,
    TABLE_SECTIONS,
    VOID,
    names,
)
from .scanner import Markup
from .tables import EMPTY, END, START, kinds_of

# The elements that a tag closes, and the elements that shield them from it.
Rule = tuple[frozenset[str], frozenset[str]]
# A tag's name and form, the depths at which it is open, and those of the elements it may close.
_Plan = tuple[str, int, list[int], list[list[int]]]

_TABLE_SCOPE = names("table template")
_ITEM_SCOPE = SPECIAL - names("address div p")
_CELLS = names("caption colgroup td th")
_IN_HEAD = names("base html link meta noframes noscript script style template title")

_CLOSED_BY_START_TAG: dict[str, list[Rule]] = defaultdict(list)
for _tags, _closed, _shields in (
    (names("li"), names("li"), _ITEM_SCOPE),
    (names("dd dt"), names("dd dt"), _ITEM_SCOPE),
    (ENDS_PARAGRAPH, names("p"), SCOPE | {"button"}),
    (HEADINGS, HEADINGS, SPECIAL),
    (TABLE_PARTS - {"col"}, _CELLS, _TABLE_SCOPE),
    (TABLE_PARTS - names("td th"), names("tr"), _TABLE_SCOPE),
    (TABLE_PARTS - names("td th tr"), TABLE_SECTIONS, _TABLE_SCOPE),
    (names("table"), names("table"), _CELLS | {"template"}),
    (names("option optgroup"), names("option"), SPECIAL),
    (names("optgroup"), names("optgroup"), SPECIAL),
    (names("rb rp rt rtc"), names("rb rp rt"), SPECIAL | {"ruby"}),
    (names("rb rtc"), names("rtc"), SPECIAL | {"ruby"}),
    (names("a"), names("a"), SPECIAL),
    (names("button"), names("button"), SCOPE),
):
    for _tag in _tags:
        _CLOSED_BY_START_TAG[_tag].append((_closed, _shields))

_CLOSES_HEAD = (names("head"), names("noscript template"))

_CLOSED_BY_END_TAG: dict[str, Rule] = {
    **{name: (names(name), SCOPE) for name in SPECIAL},
    **{name: (names(name), _TABLE_SCOPE) for name in TABLE_PARTS | {"table"}},
    **dict.fromkeys(HEADINGS, (HEADINGS, SCOPE)),
    "p": (names("p"), SCOPE | {"button"}),
    "li": (names("li"), SCOPE | names("ol ul")),
    **{name: (names(name), frozenset()) for name in names("math svg template")},
}
# A browser puts whatever follows these back into the body.
_IGNORED_END_TAGS = names("body html")

_DECIDED_BY_SPECIAL_TAGS = SPECIAL - {"head"}
_SPECIAL_TAG = re.compile(f"[{kinds_of(SPECIAL)}]")
_ANY_TAG = re.compile(".", re.DOTALL)


def element_spans(markup: Markup, start_tags: Iterable[int]) -> dict[int, Span]:
    """The source span of each start tag's element, in the order given."""
    start_tags = list(start_tags)
    ends: dict[int, int] = {}
    for index in start_tags:
        if end := _obvious_end(markup, index):
            ends[index] = end
    if len(ends) < len(start_tags):
        ends |= _Walk(markup, {index for index in start_tags if index not in ends}).run()
    return {index: (markup.starts[index], ends[index]) for index in start_tags}


@lru_cache(maxsize=512)
def _start_rules(name: str) -> list[Rule]:
    return ([] if name in _IN_HEAD else [_CLOSES_HEAD]) + _CLOSED_BY_START_TAG.get(name, [])


def _obvious_end(markup: Markup, index: int) -> int | None:
    """The end of an element that holds no tags, which most wanted elements don't."""
    name = markup.name(index)
    if name in VOID or markup.form(index) == EMPTY:
        return markup.ends[index]
    following = index + 1
    if following == len(markup.kinds) or name in _IGNORED_END_TAGS:
        return None
    is_closed = markup.form(following) == END and markup.name(following) == name
    return markup.ends[following] if is_closed else None


class _Walk:
    """One pass over the tags, until every wanted element has ended."""

    def __init__(self, markup: Markup, wanted: set[int]) -> None:
        self.markup = markup
        self.wanted = wanted
        self.ends: dict[int, int] = {}
        self.stack: list[str] = []
        self.depths: dict[str, list[int]] = defaultdict(list)
        self.wanted_at_depth: dict[int, int] = {}

    def run(self) -> dict[int, int]:
        markup, wanted, stack, ends = self.markup, self.wanted, self.stack, self.ends
        wanted_at_depth = self.wanted_at_depth
        wanted_names = {markup.name(index) for index in wanted}
        only_special = wanted_names <= _DECIDED_BY_SPECIAL_TAGS
        plans: dict[str, _Plan] = {}
        for tag in (_SPECIAL_TAG if only_special else _ANY_TAG).finditer(markup.kinds):
            name, form, depths, threatened = plans.get(tag[0]) or self.plan(tag.start(), plans)
            if form == END:
                if stack and stack[-1] == name and depths[-1] not in wanted_at_depth:
                    stack.pop()
                    depths.pop()
                    continue
                self.end_tag(name, tag.start())
                if len(ends) == len(wanted):
                    break
                continue
            if any(threatened):
                self.close_for_start_tag(name, tag.start())
                if len(ends) == len(wanted):
                    break
            if form == START:
                if name in wanted_names and tag.start() in wanted:
                    wanted_at_depth[len(stack)] = tag.start()
                depths.append(len(stack))
                stack.append(name)
        return dict.fromkeys(wanted, len(markup.source)) | ends

    def plan(self, index: int, plans: dict[str, _Plan]) -> _Plan:
        """What the loop needs for this tag, worked out once for each kind."""
        name, form = self.markup.name(index), self.markup.form(index)
        threatened = [self.depths[n] for closed, _ in _start_rules(name) for n in closed]
        if not name or (form == END and name in _IGNORED_END_TAGS):
            form, threatened = EMPTY, []
        elif form == START and name in VOID:
            form = EMPTY
        plan = name, form, self.depths[name], threatened
        if (kind := self.markup.kinds[index]) in self.markup.rules.names:
            plans[kind] = plan
        return plan

    def close_for_start_tag(self, name: str, index: int) -> None:
        for closed, shields in _start_rules(name):
            if self.stack and self.stack[-1] in shields and self.stack[-1] not in closed:
                continue
            if (depth := self.reachable(closed, shields)) >= 0:
                self.close(depth, index)

    def end_tag(self, name: str, index: int) -> None:
        depth = self.reachable(*_CLOSED_BY_END_TAG.get(name, ((name,), SPECIAL)))
        if depth >= 0:
            self.end_wanted(depth, self.markup.ends[index])
            self.close(depth, index)
        elif name in FORMATTING and self.reachable((name,), SCOPE) >= 0:
            # In `<b><p></b>` the b ends and the p goes on. A nameless element holds b's place.
            depth = self.depths[name].pop()
            self.end_wanted(depth, self.markup.ends[index])
            self.stack[depth] = ""

    def reachable(self, closed: Iterable[str], shields: frozenset[str]) -> int:
        """The depth of the innermost of these elements, or -1 if it is absent or shielded."""
        depth = self.innermost(closed)
        if depth < 0:
            return -1
        # Look through whichever is shorter, so that a deep stack costs no more than a flat one.
        if len(self.stack) - depth < len(shields):
            return depth if shields.isdisjoint(self.stack[depth + 1 :]) else -1
        return depth if self.innermost(shields) <= depth else -1

    def innermost(self, candidates: Iterable[str]) -> int:
        deepest = -1
        for name in candidates:
            if (depths := self.depths.get(name)) and depths[-1] > deepest:
                deepest = depths[-1]
        return deepest

    def close(self, depth: int, index: int) -> None:
        """End the elements from `depth` inward, just before this tag."""
        while len(self.stack) > depth:
            if name := self.stack.pop():
                self.depths[name].pop()
            self.end_wanted(len(self.stack), self.markup.starts[index])

    def end_wanted(self, depth: int, end: int) -> None:
        if depth in self.wanted_at_depth:
            self.ends[self.wanted_at_depth.pop(depth)] = end
