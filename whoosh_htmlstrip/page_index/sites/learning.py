"""Learns in which regions of its pages a site's template stands.

It goes down a sample of the pages together from `body`, and groups their elements by the selector
that leads to them. A group is a region if it is a menu, a breadcrumb, a pager or a part of the
frame around the content. Each of those has one rule here, and no class name means anything.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.scan.elements import names

from .groups import LEAST_PAGES, PROSE, Group, Member, groups_under
from .linked_pages import LinkedPages
from .runs_of_text import SitePage
from .template import Region, own_runs
from .titles import without_version

SAMPLE_SIZE = 60
NEARLY_ALL = 0.85
_LINKS_OF_A_MENU = 3
_LINKS_FOLLOWED = 8
"""This many links of one kind are enough to show whether their targets link back."""
_DEEPEST = 20

_NAVIGATION = ":is(nav, [role~=navigation])"
_LISTS = names("dl ol ul")
_FRAME = names("aside footer header")
_FRONT_PAGE = re.compile(r"(?:^|/)(?:index\.\w+|\.*)$")


def regions_of(pages: Iterable[SitePage], site: LinkedPages) -> list[Region]:
    """Return the regions of the template that these pages share."""
    sample = _without_copies(pages)
    pages_with = Counter(text for page in sample for text in {run.text for run in page.runs})
    bodies, marked = [], []
    for page in sample:
        own = [run for run in page.runs if run.link == NONE and pages_with[run.text] < LEAST_PAGES]
        bodies.append(Member(page, page.body, own))
        marked += [Member(page, element, own) for element in page.outermost(_NAVIGATION)]
    learner = _Learner(sample, site)
    learner.descend("body", bodies, False)
    # What HTML itself calls navigation is that on any page, however few have its template.
    return [*learner.regions, learner.region_of(_NAVIGATION, marked, True)]


class _Learner:
    """Walks down the sampled pages, and collects the regions of their template."""

    def __init__(self, sample: list[SitePage], site: LinkedPages) -> None:
        self.regions: list[Region] = []
        self._site = site
        self._judged: set[Member] = set()
        self._pages_of = Counter(name for page in sample for name in page.templates)

    def descend(self, selector: str, parents: Group, is_in_content: bool, depth: int = 0) -> bool:
        """Find the regions in the parents. Return whether they hold the site's menu or its `main`.

        :param is_in_content: whether the parents lie in an article, or beside a page's own prose.
        """
        has_prose = _most(parent.has_own_prose for parent in parents)
        is_in_content |= _most(parent.is_content for parent in parents) or (has_prose and depth > 0)
        is_frame, is_side_bar, repeated = depth == 0, False, []
        for path, group in groups_under(selector, parents):
            if self._judged.issuperset(group):  # A larger group had all of these elements.
                continue
            self._judged.update(group)
            name = group[0].name
            region, navigation = (self.region_of(path, group, kind) for kind in (False, True))
            is_prose = name in PROSE and depth > 0 and _most(m.continues_own_text for m in group)
            is_content = is_in_content or is_prose
            is_menu = _nearly_all(self._is_site_menu(m, region, is_content) for m in group)
            is_frame |= is_menu or _most(member.is_main for member in group)
            if self._is_navigation(group, navigation, is_content, len(parents)):
                self.regions.append(navigation)
                is_side_bar |= not _most(parent.own_runs for parent in parents)
            elif is_menu:
                self.regions.append(region)
            elif self._has_nothing_own(group, region):
                repeated.append((group, region))
            else:
                if name in _FRAME:  # Its text of a page's own will stay.
                    repeated.append((group, region))
                if (depth == 0 or not has_prose) and name not in PROSE and depth < _DEEPEST:
                    is_frame |= self.descend(path, group, is_in_content, depth + 1)
        is_beside_menu = is_frame or is_side_bar
        for group, region in repeated:
            if region.shared and _is_frame(group, is_beside_menu, has_prose, is_in_content):
                self.regions.append(region)
        return is_frame and not is_in_content

    def region_of(self, selector: str, group: Group, is_navigation: bool) -> Region:
        """Return a group as a region, with the texts that nearly all pages of a template have.

        In navigation, a caption such as "Previous topic" stands only where its link does, so two
        thirds of the pages will do.
        """
        texts = {(member.page, run.text) for member in group for run in member.runs}
        captions = {
            (member.page, run.text)
            for member in group
            for run, following in pairwise(member.runs)
            if is_navigation and run.link == NONE and following.link != NONE
        }
        shared: dict[str, set[str]] = {}
        for found, share in (texts, NEARLY_ALL), (captions, 2 / 3):
            counts = Counter((name, text) for page, text in found for name in page.templates)
            for (name, text), count in counts.items():
                if count >= max(LEAST_PAGES, share * self._pages_of[name]):
                    shared.setdefault(name, set()).add(text)
        return Region(selector, is_navigation, shared)

    def _is_site_menu(self, member: Member, region: Region, is_in_content: bool) -> bool:
        """A site's menu has the same links on every page, and little else: "Home Shop Map".

        In the content they may be the ingredients of every recipe, unless they list these pages.
        """
        page, links = member.page, member.links
        shared = region.shared_on(page)
        if sum(link.text in shared for link in links) < _LINKS_OF_A_MENU:
            return False
        targets = (self._site.target(page, link.link) for link in links)
        return member.is_navigation or (
            shared.issuperset(run.text for run in member.runs)
            and 2 * len(links) > len(member.runs)
            and (not is_in_content or page.path in targets)
        )

    def _is_navigation(
        self, group: Group, region: Region, is_in_content: bool, parent_count: int
    ) -> bool:
        """Navigation is what HTML calls so, a breadcrumb or a pager. Its links may change."""
        if all(member.is_navigation for member in group):
            return True
        is_usual = 2 * sum(bool(member.links) for member in group) >= parent_count
        if not (is_usual and self._has_nothing_own(group, region)):
            return False
        is_breadcrumb = _nearly_all(_is_breadcrumb(member, region) for member in group)
        return is_breadcrumb or self._is_pager(group, region, is_in_content)

    def _is_pager(self, group: Group, region: Region, is_in_content: bool) -> bool:
        """The pages to which a pager leads link back from their own pager.

        So does the menu of a part of the site. The page of a brand or an ingredient has no such
        place. A "See also" may, so a list or a paragraph in the content is never taken for a pager.
        """
        is_prose = is_in_content and (group[0].name in PROSE or _most(map(_has_list, group)))
        if is_prose or not _most(len(member.links) > 1 for member in group):
            return False
        by_kind = self._changing_links(group)
        return bool(by_kind) and all(
            _most(self._links_back(region, *link) for link in links[:_LINKS_FOLLOWED])
            for links in by_kind
        )

    def _changing_links(self, group: Group) -> list[list[tuple[str, str]]]:
        """Return the links to other pages, but for those that every page has, such as "Home".

        A link is its page's path and its target's. Links in the same kind of element share a list.
        """
        links = [
            (member.page.path, target, member.page.kinds_down_to(run.link, member.element))
            for member in group
            for run in member.links
            if (target := self._site.target(member.page, run.link)) and target != member.page.path
        ]
        pages_linking = Counter(target for _, target in {link[:2] for link in links})
        most = max(len({member.page for member in group}) / 2, LEAST_PAGES - 1)
        by_kind = defaultdict(list)
        for path, target, kinds in links:
            if pages_linking[target] <= most:
                by_kind[kinds].append((path, target))
        return list(by_kind.values())

    def _links_back(self, region: Region, path: str, target: str) -> bool:
        """Return whether the target page links to the page at `path`, from the same region."""
        page = self._site.page(target)
        last_step = region.selector.rpartition(" > ")[2]  # Its parent may differ, as a chapter's.
        place = region.selector if ":" in last_step else last_step
        links = page.outermost(f"{place} a[href]")
        return any(self._site.target(page, link) == path for link in links)

    def _has_nothing_own(self, group: Group, region: Region) -> bool:
        return _nearly_all(not any(own_runs(m.runs, region, m.page, self._site)) for m in group)


def _is_breadcrumb(member: Member, region: Region) -> bool:
    """A breadcrumb is one row of links above the title, which starts at the same front page."""
    page, links = member.page, member.links
    depths = {len(page.kinds_down_to(run.link, member.element)) for run in links}
    if len(depths) != 1 or member.has_own_text_before:
        return False
    home = page.href(links[0].link)
    return links[0].text in region.shared_on(page) and bool(_FRONT_PAGE.search(home))


def _is_frame(
    group: Group, is_beside_menu: bool, is_beside_prose: bool, is_in_content: bool
) -> bool:
    """The frame is what stands beside the site's menu or its `main`, or calls itself a footer.

    Text that every page has is content all the same, if it is in an article, is one more paragraph,
    or interrupts a page's own text. Of an article, only a footer of links is the frame's.
    """
    name = group[0].name
    if is_in_content or _most(member.is_content for member in group):
        return name == "footer" and _most(member.links == member.runs for member in group)
    is_amid = _most(member.has_own_text_before and member.has_own_text_after for member in group)
    is_prose = is_amid or (is_beside_prose and name in PROSE)
    return name in _FRAME or (is_beside_menu and not is_prose)


def _has_list(member: Member) -> bool:
    tree = member.page.tree
    inside = range(member.element, tree.columns.afters[member.element])
    return not _LISTS.isdisjoint(map(tree.name, inside))


def _most(answers: Iterable[object]) -> bool:
    """Return whether at least half of the answers are true, and at least one."""
    counts = Counter(map(bool, answers))
    return counts[True] >= max(counts[False], 1)


def _nearly_all(answers: Iterable[bool]) -> bool:
    return fmean(answers) >= NEARLY_ALL


def _without_copies(pages: Iterable[SitePage]) -> list[SitePage]:
    """Keep one of each page's versions, since they share all their text and that is no template."""
    distinct: dict[object, SitePage] = {}
    for page in pages:
        headings = [run.text for run in page.runs if run.is_heading][:2]
        longest = max((run.text for run in page.runs), key=len, default="")
        texts = page.page.title or "", longest, *headings
        distinct.setdefault((page.templates, *map(without_version, texts)), page)
    return list(distinct.values())
