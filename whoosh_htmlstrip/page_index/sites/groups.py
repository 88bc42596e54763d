"""Groups the elements of several pages by the selector that leads to them, for `learning.py`."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict

from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.scan.elements import HEADINGS, names

from .runs_of_text import Run, SitePage

LEAST_PAGES = 3
"""Text that is on two pages may only be on a page, and on the one that prints them all."""
PROSE = HEADINGS | names("blockquote dl ol p pre ul")
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
"""A tag's name, an id or a class of this form needs no escape in a selector."""


class Member:
    """A member is one element of a sampled page, with the facts that the learner's rules need.

    :param own: the page's own runs, which are no links and which hardly any other page has.
    """

    def __init__(
        self, page: SitePage, element: int, own: list[Run], parent: "Member | None" = None
    ) -> None:
        self.page, self.element, self.parent, self._own = page, element, parent or self, own
        self.name, self.attributes = page.tree.name(element), page.tree.attributes(element)
        start, end = page.tree.span(element)
        self.runs, self.own_runs = _between(start, end, page.runs), _between(start, end, own)
        self.links = [run for run in self.runs if run.link != NONE]

        self.has_own_text_before = own and own[0].start < start
        self.has_own_text_after = own and own[-1].start > end
        beside = self.parent.own_runs
        self.continues_own_text = beside and beside[0].start < start

        # The names and the roles of this element, and of all the elements around it.
        roles = (f"role={role}" for role in self.attributes.get("role", "").split())
        self._context: set[str] = {self.name, *roles, *(parent._context if parent else ())}
        self.is_navigation = bool(self._context & {"nav", "role=navigation"})
        self.is_main = self._context & {"main", "role=main"}
        self.is_content = self.is_main or "article" in self._context

    @lazy
    def children(self) -> list["Member"]:
        children = self.page.tree.children(self.element)
        return [Member(self.page, child, self._own, self) for child in children]

    @property
    def has_own_prose(self) -> bool:
        """Return whether a paragraph or a heading of the page's own is among the children."""
        return any(child.name in PROSE and child.own_runs for child in self.children)

    @lazy
    def labels(self) -> list[str]:
        """Return the element's id and classes as a selector writes them: `#top` or `.menu`."""
        return [
            prefix + name
            for prefix, attribute in [("#", "id"), (".", "class")]
            for name in self.attributes.get(attribute, "").split()
            if _PLAIN_NAME.fullmatch(name)
        ]


Group = list[Member]


def groups_under(selector: str, parents: Group) -> list[tuple[str, Group]]:
    """Return the groups of children that have text, each with its selector, the largest first.

    A selector has a name with an id or classes that several pages have. Of elements with neither,
    only their place tells one from another. A group that too few pages have is left out.
    """
    by_name, on_pages = defaultdict(list), set[tuple[SitePage, str]]()
    for parent in parents:
        for child in parent.children:
            if child.runs:
                by_name[child.name].append(child)
                on_pages.update((child.page, label) for label in child.labels)
    pages_with = Counter(label for _, label in on_pages)

    groups = {}
    for name in filter(_PLAIN_NAME.fullmatch, by_name):
        named = by_name[name]
        shared = {tuple(x for x in c.labels if pages_with[x] >= LEAST_PAGES) for c in named}
        for labels in filter(None, shared):
            has_id = labels[0].startswith("#")
            path, labels = (name, labels[:1]) if has_id else (f"{selector} > {name}", labels)
            groups[path + "".join(labels)] = [c for c in named if set(labels).issubset(c.labels)]
        bare = [child for child in named if child.attributes.keys().isdisjoint(["id", "class"])]
        groups |= _by_place(f"{selector} > {name}:not([class], [id])", bare)
    common = (item for item in groups.items() if len({m.page for m in item[1]}) >= LEAST_PAGES)
    return sorted(common, key=lambda item: (-len(item[1]), item[0]))


def _by_place(selector: str, group: Group) -> dict[str, Group]:
    """Return the group whole if a parent has one of its elements at most, and else its two ends."""
    parents = {member.parent for member in group}
    if len(parents) == len(group):
        return {selector: group}
    rows = [[c for c in parent.children if c.name == group[0].name] for parent in parents]
    firsts = {row[0] for row in rows}
    lasts = {row[-1] for row in rows} - firsts
    return {
        f"{selector}:first-of-type": [member for member in group if member in firsts],
        f"{selector}:last-of-type:not(:only-of-type)": [m for m in group if m in lasts],
    }


def _between(start: int, end: int, runs: list[Run]) -> list[Run]:
    return runs[bisect_left(runs, (start,)) : bisect_left(runs, (end,))]
