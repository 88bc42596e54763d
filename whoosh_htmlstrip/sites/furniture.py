"""Learns a site's template: the menus, side bars, breadcrumbs, pagers and footers.

It goes down all the sampled pages together from `body`, and groups their elements by the selector
that leads to them. A group is furniture if it has no text of a page's own, only links, titles and
what its members repeat, and if it stands where a template's parts do. No class name means anything
here. Beside an article's own paragraphs the rules are stricter, so that a repeated note or a list
of links stays.
"""

import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from ..page.matching import select
from ..page.options import require_text
from ..page.page import Page
from ..page.spacing import VISIBLE
from ..scan.elements import HEADINGS, names
from .scraps import LEAST_PAGES, Sample, Scrap, samples_of, scraps_in
from .titles import written_title_parts

SAMPLE_SIZE = 60
LARGE_PAGE = 150_000
"""Characters. A smaller page shows the template as well, and is quicker to read."""

_NEARLY_ALL, _MOST = 0.9, 0.7
_MOST_PROSE = 100
"""Characters of a page's own. With more in one member, a group is no furniture."""
_LONGEST_LABEL = 60
_MOST_ON_A_PAGE, _MOST_LINKS_IN_A_PAGER = 2, 4
_DEEPEST = 20
_PROSE = names("blockquote dl ol p pre ul")
_LISTS_AND_HEADINGS = names("dl ol ul") | HEADINGS
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
"""An id or a class that needs no escape in a selector."""


class _Member(NamedTuple):
    sample: Sample
    element: int


class Part(NamedTuple):
    """One piece of a template."""

    selector: str
    texts: frozenset[str]
    """What it repeats from page to page."""
    is_nav: bool
    scraps: dict[str, list[Scrap]]
    """By the name of each sampled page that has it."""


class Template:
    def __init__(self, parts: list[Part], titles: Container[str]) -> None:
        self.parts, self._titles = parts, titles
        self._cleared: set[int] = set()
        """Hashes of the texts that were found to be furniture. Most are the same on every page."""

    def selectors_for(self, page: Page) -> Iterator[str]:
        """Those that drop something from this page, but none of its own text.

        A page that was not sampled may use the same element for its content.
        """
        for part in self.parts:
            elements = list(page.tree.outermost(select(page.tree, part.selector)))
            text = "".join(page.text[slice(*page.text_span(*page.tree.span(e)))] for e in elements)
            if VISIBLE.search(text) and (
                (key := hash((part.selector, text))) in self._cleared
                or not any(self._has_own_text(page, element, part) for element in elements)
            ):
                self._cleared.add(key)
                yield part.selector

    def _has_own_text(self, page: Page, element: int, part: Part) -> bool:
        scraps = list(scraps_in(page, page.tree.span(element)))
        return _has_own(scraps, part.is_nav, part.texts, self._titles)


def furniture_selector(sources: Iterable[str]) -> str:
    """A selector for what the template of these pages repeats, to pass as `exclude`.

    It is "" if the pages are too few or share nothing. In doubt, text is content.

    >>> menu = "<div class=top><a href=/>Home</a> <a href=/map>Map</a></div>"
    >>> furniture_selector(f"{menu}<main><h1>{name}</h1></main>" for name in "ABC")
    'body > div.top'
    """
    if isinstance(sources, str | bytes | dict):
        raise TypeError(f"sources takes a list of pages' HTML, not a {type(sources).__name__}")
    titles: set[str] = set()

    def rank(source: str) -> tuple[bool, int]:
        titles.update(written_title_parts(source))
        return len(source) > LARGE_PAGE, zlib.crc32(source.encode(errors="replace"))

    chosen = heapq.nsmallest(SAMPLE_SIZE, map(require_text, sources), key=rank)
    template = template_of(((str(n), source) for n, source in enumerate(chosen)), titles)
    return ", ".join(part.selector for part in template.parts)


def template_of(sources: Iterable[tuple[str, str]], titles: Container[str]) -> Template:
    """:param titles: those of all the site's pages, which a pager or a breadcrumb may quote."""
    samples = samples_of(sources, titles)
    learner = _Learner(samples, titles)
    learner.descend(["body"], [_Member(sample, sample.body) for sample in samples], False)
    return Template(list({part.selector: part for part in learner.parts}.values()), titles)


def _has_own(
    scraps: list[Scrap], is_nav: bool, repeated: Container[str], titles: Container[str]
) -> bool:
    """Among links, a short text is only a label. A heading that gives the title is the page's."""
    has_labels = is_nav or _link_share(scraps) >= _MOST
    for scrap in scraps:
        _, text, kind = scrap
        is_label = has_labels and len(text) <= _LONGEST_LABEL
        is_quoted = kind == "text" and (is_label or text in titles)
        if kind == "link" or is_quoted or scrap.wording in repeated:
            continue
        if not (is_nav and is_label and kind != "h1"):
            return True
    return False


def _link_share(scraps: list[Scrap]) -> float:
    in_links = sum(len(scrap.text) for scrap in scraps if scrap.kind == "link")
    return in_links / (sum(len(scrap.text) for scrap in scraps) or 1)


def _share(flags: Iterable[object]) -> float:
    counts = Counter(map(bool, flags))
    return counts[True] / (counts.total() or 1)


class _Learner:
    def __init__(self, samples: list[Sample], titles: Container[str]) -> None:
        self.parts: list[Part] = []
        self._samples, self._titles = samples, titles
        self._seen: set[_Member] = set()
        menus = Counter(sample.first_links for sample in samples if len(sample.first_links) > 2)
        self._menu_of = {
            s: s.first_links if menus[s.first_links] >= LEAST_PAGES else None for s in samples
        }

    def descend(self, steps: list[str], parents: list[_Member], is_in_article: bool) -> None:
        """Judge the children of the elements that these steps select, and then theirs."""
        is_body = len(steps) == 1
        has_prose = _share(map(_holds_prose, parents)) >= 1 / 2
        is_strict = is_in_article or has_prose or _share(map(_is_headed, parents)) >= 1 / 2
        for step, group in _groups(parents):
            if self._seen.issuperset(group):
                continue
            self._seen.update(group)
            path = [*steps, step]
            if self._takes(path, group, parents, is_strict):
                continue
            if "." not in step and "#" not in step:  # Only its place tells such an element apart.
                taken: list[_Member] = []
                for place, some in _firsts_and_lasts(group):
                    some = [member for member in some if member not in taken]
                    if self._takes([*steps, step + place], some, parents, is_strict):
                        taken = some
            name = group[0].sample.tree.name(group[0].element)
            is_a_wrapper = not has_prose or (is_body and len(group) >= len(parents) / 2)
            if is_a_wrapper and name not in _PROSE and len(path) < _DEEPEST:
                self.descend(path, group, name == "article" or (is_strict and not is_body))

    def _takes(
        self, path: list[str], group: list[_Member], parents: list[_Member], is_strict: bool
    ) -> bool:
        if any(sample.prose_around(element)[1] > _MOST_PROSE for sample, element in group):
            return False
        scraps = {m: found for m in group if (found := m.sample.scraps_of(m.element))}
        pages = {member.sample for member in scraps}
        if len(pages) < LEAST_PAGES or any(map(_holds_main, group)):
            return False
        repeated = _repeated_in(scraps)
        is_nav = _share(sample.navigation[element] for sample, element in scraps) >= _NEARLY_ALL
        has_own = (_has_own(found, is_nav, repeated, self._titles) for found in scraps.values())
        menus = {self._menu_of[page] for page in pages}
        peers = {parent.sample for parent in parents if self._menu_of[parent.sample] in menus}
        is_usual = len(pages) >= _MOST * len(peers)
        if _share(has_own) > 1 - _NEARLY_ALL or not _stands_as_furniture(
            scraps, repeated, is_usual, is_strict, is_in_body=len(path) == 2
        ):
            return False
        by_page: dict[str, list[Scrap]] = defaultdict(list)
        for member, found in scraps.items():
            by_page[member.sample.name] += found
        self.parts.append(Part(self._shortest(path, group), repeated, is_nav, by_page))
        return True

    def _shortest(self, path: list[str], group: list[_Member]) -> str:
        """As few of the last steps as select just the same, and are not too plain to trust."""
        for first in range(len(path) - 1, 0, -1):
            selector = " > ".join(path[first:])
            if "#" in path[first] or (first < len(path) - 1 and "." in selector):
                found = (s.tree.members(select(s.tree, selector)) for s in self._samples)
                if sum(len(list(elements)) for elements in found) == len(group):
                    return selector
        return " > ".join(path)


def _stands_as_furniture(
    scraps: dict[_Member, list[Scrap]],
    repeated: frozenset[str],
    is_usual: bool,
    is_strict: bool,
    is_in_body: bool,
) -> bool:
    """Whether elements that have no text of their own are a template's, and not an article's.

    :param is_usual: whether most pages of their template have them.
    :param is_strict: whether they stand beside a page's own heading or paragraphs.
    """
    everything = [scrap for found in scraps.values() for scrap in found]
    links = [scrap for scrap in everything if scrap.kind == "link"]
    is_nav = _share(sample.navigation[element] for sample, element in scraps) >= _NEARLY_ALL
    is_of_links = _link_share(everything) >= 1 / 2
    has_same_links = _share(link.text in repeated for link in links) >= _MOST
    is_menu = is_of_links and has_same_links and len(links) >= 3 * len(scraps)
    if is_nav or is_menu:
        # Where some pages have one more, that may be an article's "See also".
        is_even = is_nav or len(set(Counter(member.sample for member in scraps).values())) == 1
        return (is_usual and is_even) or not is_strict
    around = [sample.prose_around(element) for sample, element in scraps]
    is_amid_prose = _share(before and after for before, _, after in around) > 1 - _NEARLY_ALL
    if is_amid_prose or len(scraps) > _MOST_ON_A_PAGE * len({member.sample for member in scraps}):
        return False
    are_few = len(links) <= _MOST_LINKS_IN_A_PAGER * len(scraps)
    # On a page that has nothing else, such as an index, a list of links is the content.
    if not (are_few or has_same_links or _share(map(any, around)) >= _MOST):
        return False
    sample, element = next(iter(scraps))
    name, *inside = map(sample.tree.name, range(element, sample.tree.columns.afters[element]))
    is_header = _share(map(_is_above_the_title, scraps)) >= _NEARLY_ALL
    if name in HEADINGS or name == "a":
        return is_usual and is_header
    if not is_strict:
        return is_usual or (is_of_links and len(links) >= 2 * len(scraps))

    labels = sum(len(scrap.text) for scrap in everything if scrap.kind != "link") / len(scraps)
    is_a_line = labels <= _LONGEST_LABEL / 2 and _LISTS_AND_HEADINGS.isdisjoint([name, *inside])
    is_last = _share(after for _, _, after in around) <= 1 - _NEARLY_ALL
    is_pager = links and is_a_line and (has_same_links or (are_few and is_last and name != "p"))
    is_footer = (is_in_body or name == "footer") and (has_same_links or not links)
    return is_usual and bool(is_pager or is_footer or is_header)


def _repeated_in(scraps: dict[_Member, list[Scrap]]) -> frozenset[str]:
    """The texts that half the pages of some language have here."""
    pages = Counter(sample.lang for sample in {member.sample for member in scraps})
    having = {(member.sample, scrap.wording) for member in scraps for scrap in scraps[member]}
    counts = Counter((sample.lang, text) for sample, text in having)
    return frozenset(
        text for (lang, text), count in counts.items() if count >= max(2, pages[lang] / 2)
    )


def _holds_prose(parent: _Member) -> bool:
    """Whether it has paragraphs of the page's own, and not only in a wrapper."""
    sample, element = parent
    wrappers = (c for c in sample.tree.children(element) if sample.tree.name(c) not in _PROSE)
    return sample.prose_around(element)[1] > sum(sample.prose_around(c)[1] for c in wrappers)


def _is_headed(parent: _Member) -> bool:
    sample, element = parent
    headings = (c for c in sample.tree.children(element) if sample.tree.name(c) in HEADINGS)
    return any(s.text in sample.own_headings for c in headings for s in sample.scraps_of(c))


def _is_above_the_title(member: _Member) -> bool:
    sample, element = member
    title = next(
        (s for s in sample.scraps if s.kind in HEADINGS and s.text in sample.own_headings), None
    )
    is_first = not sample.prose_around(element)[0]
    return is_first and title is not None and sample.tree.span(element)[1] <= title.start


def _holds_main(member: _Member) -> bool:
    tree, element = member.sample.tree, member.element
    mains = tree.flags(select(tree, "main, [role=main]"))
    return 1 in mains[element : tree.columns.afters[element]]


def _groups(parents: list[_Member]) -> list[tuple[str, list[_Member]]]:
    """The children, by each step of a selector that enough pages share. The largest come first."""
    children = [_Member(s, child) for s, parent in parents for child in s.tree.children(parent)]
    signs = {child: _signs_of(child) for child in children}
    pages_with = Counter(sign for _, sign in {(c.sample, s) for c in signs for s in signs[c]})
    by_name: dict[str, list[_Member]] = defaultdict(list)
    for child in children:
        by_name[child.sample.tree.name(child.element)].append(child)

    with_shared_id = {
        c for c in children if pages_with[f"#{c.sample.ids.get(c.element)}"] >= LEAST_PAGES
    }
    groups: dict[str, list[_Member]] = {}
    for name, named in by_name.items():
        shared = (tuple(s for s in signs[c] if pages_with[s] >= LEAST_PAGES) for c in named)
        for wanted in dict.fromkeys(shared) if _PLAIN_NAME.fullmatch(name) else ():
            wanted = wanted[:1] if wanted and wanted[0][0] == "#" else wanted
            step = name + "".join(wanted)
            group = [child for child in named if set(wanted).issubset(signs[child])]
            if not wanted:  # It must not take in the other groups of this name.
                others = [c for c in group if c.element in c.sample.classes or c in with_shared_id]
                has_ids = not with_shared_id.isdisjoint(others)
                step += ":not([class], [id])" if has_ids else ":not([class])" if others else ""
                group = [c for c in group if not _has_signs(c, has_ids)] if others else group
            if len({child.sample for child in group}) >= LEAST_PAGES:
                groups[step] = group
    return sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))


def _has_signs(member: _Member, or_id: bool) -> bool:
    sample, element = member
    return element in sample.classes or (or_id and element in sample.ids)


def _signs_of(member: _Member) -> list[str]:
    """Its id and its classes, as a selector writes them."""
    sample, element = member
    signs = [f"#{sample.ids.get(element, '')}", *(f".{c}" for c in sample.classes.get(element, ()))]
    return [sign for sign in signs if _PLAIN_NAME.fullmatch(sign, 1)]


def _firsts_and_lasts(group: list[_Member]) -> Iterator[tuple[str, list[_Member]]]:
    for place in ":first-of-type", ":last-of-type":
        ends = {}
        for sample, element in group:
            tree, parent = sample.tree, sample.tree.columns.parents[element]
            if (sample, parent) not in ends:
                same = [c for c in tree.children(parent) if tree.name(c) == tree.name(element)]
                ends[sample, parent] = _Member(sample, same[0 if "first" in place else -1])
        found = set(ends.values())
        if len(some := [member for member in group if member in found]) < len(group):
            yield place, some
