"""Learns in which regions of its pages a site's template stands.

It goes down a sample of the pages together from `body`, and groups their elements by the selector
that leads to them. A group is a region if it is a menu, a breadcrumb, a pager or a part of the
frame around the content. Each of those has one rule here, and no class name means anything.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.page.matching import descendants, select
from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.scan.elements import HEADINGS, names

from .runs_of_text import Run, SitePage
from .template import Region, Site, own_runs
from .titles import without_version

SAMPLE_SIZE = 60
LEAST_PAGES = 3
"""Text that is on two pages may only be on a page, and on the one that prints them all."""
NEARLY_ALL = 0.85
_LINKS_OF_A_MENU = 3
_LINKS_FOLLOWED = 8
"""So many of a kind show whether the pages that they lead to link back."""
_DEEPEST = 20

_NAVIGATION = ":is(nav, [role~=navigation])"
_MAIN = "main, [role=main]"
_LISTS = names("dl ol ul")
_PROSE = _LISTS | HEADINGS | names("blockquote p pre")
_FRAME = names("aside footer header")
_FRONT_PAGE = re.compile(r"(?:^|/)(?:index\.\w+|\.*)$")
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
"""An id or a class that needs no escape in a selector."""


def regions_of(pages: Iterable[SitePage], site: Site) -> list[Region]:
    """Return the regions of the template that these pages share."""
    samples = _without_copies(map(_Sample, pages))
    pages_with = Counter(text for s in samples for text in {run.text for run in s.runs})
    for sample in samples:
        sample.own = [r for r in sample.runs if r.link == NONE and pages_with[r.text] < LEAST_PAGES]
    learner = _Learner(samples, site)
    learner.descend("body", [_Member(sample, sample.page.body) for sample in samples], False)
    # What HTML itself calls navigation is that on any page, however few have its template.
    marked = [_Member(s, e) for s in samples for e in s.tree.outermost(select(s.tree, _NAVIGATION))]
    return [*learner.regions, learner.navigation(_NAVIGATION, marked)]


class _Sample:
    def __init__(self, page: SitePage) -> None:
        self.page, self.tree = page, page.tree
        self.runs = page.runs_at("body")
        self.own: list[Run] = []
        """The runs that are no links, and that hardly any other page has."""
        self.is_navigation = self._flags_within(_NAVIGATION)
        self.is_main = self._flags_within(_MAIN)
        self.is_content = self._flags_within(f"{_MAIN}, article")

    @lazy
    def signs(self) -> dict[int, list[str]]:
        """By element, its id and its classes, as a selector writes them."""
        signs = defaultdict[int, list[str]](list)
        for prefix, attribute in ("#", "id"), (".", "class"):
            for value, elements in self.tree.values(attribute).items():
                for element in elements:
                    signs[element] += [prefix + name for name in value.split()]
        return signs

    def _flags_within(self, selector: str) -> bytes:
        elements = select(self.tree, selector)
        return self.tree.flags(elements | descendants(self.tree, elements))


class _Member(NamedTuple):
    """One element of a group."""

    sample: _Sample
    element: int

    @property
    def name(self) -> str:
        return self.sample.tree.name(self.element)

    def holding(self, runs: list[Run]) -> list[Run]:
        start, end = self.sample.tree.span(self.element)
        return runs[bisect_left(runs, (start,)) : bisect_left(runs, (end,))]

    def runs(self) -> list[Run]:
        return self.holding(self.sample.runs)

    def links(self) -> list[Run]:
        return [run for run in self.runs() if run.link != NONE]

    def parent(self) -> "_Member":
        return _Member(self.sample, self.sample.tree.columns.parents[self.element])

    def children(self) -> list["_Member"]:
        return [_Member(self.sample, child) for child in self.sample.tree.children(self.element)]

    def has_own_text_before(self) -> bool:
        own = self.sample.own
        return bool(own) and own[0].start < self.sample.tree.span(self.element)[0]

    def has_own_text_after(self) -> bool:
        own = self.sample.own
        return bool(own) and own[-1].start > self.sample.tree.span(self.element)[1]

    def has_own_prose(self) -> bool:
        """Tell whether a paragraph or a heading of the page's own is among its children."""
        return any(c.name in _PROSE and c.holding(self.sample.own) for c in self.children())


_Group = list[_Member]


class _Learner:
    def __init__(self, samples: list[_Sample], site: Site) -> None:
        self.regions: list[Region] = []
        self._site = site
        self._judged: set[_Member] = set()
        self._pages_of = Counter(name for sample in samples for name in sample.page.templates)

    def descend(self, selector: str, parents: _Group, is_in_content: bool, depth: int = 0) -> bool:
        """Find the regions in these elements. Tell whether they hold the site's menu or its `main`.

        :param is_in_content: whether they lie in an article, or beside a page's own paragraphs.
        """
        has_prose = _most(parent.has_own_prose() for parent in parents)
        is_in_content |= _most(p.sample.is_content[p.element] for p in parents)
        is_in_content |= has_prose and depth > 0
        is_frame, is_side_bar, repeated = depth == 0, False, []
        for path, group in _groups(selector, parents):
            if not self._is_new(group):
                continue
            self._judged.update(group)
            name, region = group[0].name, Region(path, False, self._shared_in(group))
            is_prose = name in _PROSE and depth > 0 and _most(map(_follows_own_text, group))
            is_menu = self._is_site_menu(group, region, is_in_content or is_prose)
            is_frame |= is_menu or _most(m.sample.is_main[m.element] for m in group)
            navigation = self.navigation(path, group)
            if self._is_navigation(group, navigation, is_in_content or is_prose, len(parents)):
                self.regions.append(navigation)
                is_side_bar |= not _most(parent.holding(parent.sample.own) for parent in parents)
            elif is_menu:
                self.regions.append(region)
            elif self._has_nothing_own(group, region):
                repeated.append((group, region))
            else:
                if name in _FRAME:  # Its text of a page's own will stay.
                    repeated.append((group, region))
                if (depth == 0 or not has_prose) and name not in _PROSE and depth < _DEEPEST:
                    is_frame |= self.descend(path, group, is_in_content, depth + 1)
        is_beside_menu = is_frame or is_side_bar
        for group, region in repeated:
            is_part = _is_part_of_the_frame(group, is_beside_menu, has_prose, is_in_content)
            if region.shared and is_part:
                self.regions.append(region)
        return is_frame and not is_in_content

    def _is_new(self, group: _Group) -> bool:
        """Tell whether enough pages have these elements, and no larger group had them all."""
        pages = {member.sample for member in group}
        return len(pages) >= LEAST_PAGES and not self._judged.issuperset(group)

    def navigation(self, selector: str, group: _Group) -> Region:
        """Return the region of a menu or a pager.

        A caption such as "Previous topic" stands only where its link does, so most pages will do.
        """
        captions = {
            (member.sample, run.text)
            for member in group
            for run, following in pairwise(member.runs())
            if run.link == NONE and following.link != NONE
        }
        shared = self._shared_in(group)
        for name, texts in self._on_most_pages(captions, share=2 / 3).items():
            shared.setdefault(name, set()).update(texts)
        return Region(selector, True, shared)

    def _shared_in(self, group: _Group) -> dict[str, set[str]]:
        texts = {(member.sample, run.text) for member in group for run in member.runs()}
        return self._on_most_pages(texts, NEARLY_ALL)

    def _on_most_pages(self, texts: set[tuple[_Sample, str]], share: float) -> dict[str, set[str]]:
        """Return, for each template, the texts that this share of its pages have."""
        counts = Counter((name, text) for sample, text in texts for name in sample.page.templates)
        found = defaultdict(set)
        for (name, text), count in counts.items():
            if count >= max(LEAST_PAGES, share * self._pages_of[name]):
                found[name].add(text)
        return dict(found)

    def _is_site_menu(self, group: _Group, region: Region, is_in_content: bool) -> bool:
        """A site's menu has the same links on every page, and little else: "Home Shop Map".

        In the content they may be the ingredients of every recipe, unless they list these pages.
        """

        def is_menu(member: _Member) -> bool:
            page, links = member.sample.page, member.links()
            shared = region.shared_on(page)
            if sum(link.text in shared for link in links) < _LINKS_OF_A_MENU:
                return False
            if member.sample.is_navigation[member.element]:
                return True
            is_the_same = shared.issuperset(run.text for run in member.runs())
            targets = (self._site.target(page, link.link) for link in links)
            is_mostly_links = 2 * len(links) > len(member.runs())
            return is_the_same and is_mostly_links and (not is_in_content or page.path in targets)

        return _nearly_all(map(is_menu, group))

    def _is_navigation(
        self, group: _Group, region: Region, is_in_content: bool, parent_count: int
    ) -> bool:
        """Navigation is what HTML calls so, a breadcrumb or a pager. Its links may change."""
        if all(member.sample.is_navigation[member.element] for member in group):
            return True
        is_usual = 2 * sum(bool(member.links()) for member in group) >= parent_count
        if not (is_usual and self._has_nothing_own(group, region)):
            return False
        return _is_breadcrumb(group, region) or self._is_pager(group, region, is_in_content)

    def _is_pager(self, group: _Group, region: Region, is_in_content: bool) -> bool:
        """The pages to which a pager leads link back from their own.

        So does the menu of a part of the site. The page of a brand or an ingredient has no such
        place. A "See also" may, so a list or a paragraph in the content is never taken for a pager.
        """
        is_prose = is_in_content and (group[0].name in _PROSE or _most(map(_has_list, group)))
        if is_prose or not _most(len(member.links()) > 1 for member in group):
            return False
        by_kind = self._changing_links(group)
        return bool(by_kind) and all(
            _most(self._links_back(region, *link) for link in links[:_LINKS_FOLLOWED])
            for links in by_kind.values()
        )

    def _changing_links(self, group: _Group) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        """Return the links to other pages, but for those that every page has, such as "Home".

        Each is its page's path and its target's. They are listed by the elements around them.
        """
        by_kind = defaultdict(list)
        for member in group:
            page = member.sample.page
            for run in member.links():
                if (target := self._site.target(page, run.link)) and target != page.path:
                    kind = tuple(map(page.kind_of, page.ancestors(run.link, member.element)))
                    by_kind[kind].append((page.path, target))
        pages_linking = Counter(to for _, to in set(chain.from_iterable(by_kind.values())))
        most = max(len({member.sample for member in group}) / 2, LEAST_PAGES - 1)
        changing = {
            kind: [(path, to) for path, to in links if pages_linking[to] <= most]
            for kind, links in by_kind.items()
        }
        return {kind: links for kind, links in changing.items() if links}

    def _links_back(self, region: Region, path: str, target: str) -> bool:
        page = self._site.page(target)
        last_step = region.selector.rpartition(" > ")[2]  # Its parent may differ, as a chapter's.
        place = region.selector if ":" in last_step else last_step
        links = page.tree.members(select(page.tree, f"{place} a[href]"))
        return any(self._site.target(page, link) == path for link in links)

    def _has_nothing_own(self, group: _Group, region: Region) -> bool:
        return _nearly_all(
            not any(own_runs(member.runs(), region, member.sample.page, self._site))
            for member in group
        )


def _is_breadcrumb(group: _Group, region: Region) -> bool:
    """A breadcrumb is one row of links above the title, which starts at the same front page."""

    def is_breadcrumb(member: _Member) -> bool:
        page, links = member.sample.page, member.links()
        depths = {len(page.ancestors(run.link, member.element)) for run in links}
        if len(depths) != 1 or member.has_own_text_before():
            return False
        home = page.tree.attributes(links[0].link).get("href", "")
        return links[0].text in region.shared_on(page) and bool(_FRONT_PAGE.search(home))

    return _nearly_all(map(is_breadcrumb, group))


def _is_part_of_the_frame(
    group: _Group, is_beside_menu: bool, is_beside_prose: bool, is_in_content: bool
) -> bool:
    """The frame is what stands beside the site's menu or its `main`, or calls itself a footer.

    Text that every page has is content all the same, if it is in an article, is one more paragraph,
    or interrupts a page's own text. Of an article, only a footer of links is the frame's.
    """
    name = group[0].name
    if is_in_content or _most(member.sample.is_content[member.element] for member in group):
        return name == "footer" and _most(member.links() == member.runs() for member in group)
    is_amid = _most(m.has_own_text_before() and m.has_own_text_after() for m in group)
    is_prose = is_amid or (is_beside_prose and name in _PROSE)
    return name in _FRAME or (is_beside_menu and not is_prose)


def _follows_own_text(member: _Member) -> bool:
    """Tell whether the element's parent has some of the page's own text before it."""
    own = member.parent().holding(member.sample.own)
    return bool(own) and own[0].start < member.sample.tree.span(member.element)[0]


def _has_list(member: _Member) -> bool:
    tree = member.sample.tree
    inside = range(member.element, tree.columns.afters[member.element])
    return not _LISTS.isdisjoint(map(tree.name, inside))


def _most(answers: Iterable[object]) -> bool:
    counts = Counter(map(bool, answers))
    return counts[True] >= max(counts[False], 1)


def _nearly_all(answers: Iterable[object]) -> bool:
    counts = Counter(map(bool, answers))
    return counts[True] >= NEARLY_ALL * counts.total()


def _without_copies(samples: Iterable[_Sample]) -> list[_Sample]:
    """Three versions of one page share all their text, and that is no template."""
    distinct: dict[object, _Sample] = {}
    for sample in samples:
        headings = [run.text for run in sample.runs if run.is_heading][:2]
        longest = max((run.text for run in sample.runs), key=len, default="")
        texts = sample.page.page.title or "", longest, *headings
        distinct.setdefault((sample.page.templates, *map(without_version, texts)), sample)
    return list(distinct.values())


def _groups(selector: str, parents: _Group) -> list[tuple[str, _Group]]:
    """Return the children that have text, by a selector for them, with the largest group first.

    A selector has a name with an id or classes that several pages have. Of elements with neither,
    only their place tells one from another.
    """
    children = [child for parent in parents for child in parent.children() if child.runs()]
    signs = {child: child.sample.signs.get(child.element, []) for child in children}
    on_pages = {(child.sample, sign) for child in children for sign in signs[child]}
    pages_with = Counter(sign for _, sign in on_pages if _PLAIN_NAME.fullmatch(sign, 1))
    by_name = defaultdict(list)
    for child in children:
        by_name[child.name].append(child)

    groups = {}
    for name in filter(_PLAIN_NAME.fullmatch, by_name):
        named = by_name[name]
        shared = (tuple(s for s in signs[c] if pages_with[s] >= LEAST_PAGES) for c in named)
        for wanted in filter(None, dict.fromkeys(shared)):
            wanted = wanted[:1] if wanted[0].startswith("#") else wanted
            groups[name + "".join(wanted)] = [c for c in named if set(wanted).issubset(signs[c])]
        bare = [child for child in named if child.element not in child.sample.signs]
        groups |= _by_place(f"{name}:not([class], [id])", bare)
    paths = {step if "#" in step else f"{selector} > {step}": groups[step] for step in groups}
    return sorted(paths.items(), key=lambda item: (-len(item[1]), item[0]))


def _by_place(step: str, group: _Group) -> dict[str, _Group]:
    """Return the group whole if a parent has one of its elements at most, and else its two ends."""
    parents = dict.fromkeys(member.parent() for member in group)
    if len(parents) == len(group):
        return {step: group}
    firsts, lasts = [], []
    for parent in parents:
        first, *later = (child for child in parent.children() if child.name == group[0].name)
        firsts.append(first)
        lasts += later[-1:]
    members = set(group)
    return {
        f"{step}:first-of-type": [m for m in firsts if m in members],
        f"{step}:last-of-type:not(:only-of-type)": [m for m in lasts if m in members],
    }
