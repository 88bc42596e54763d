"""Reads a whole site, and says how each page is to be put into an index.

It keeps nothing from one run to the next, so an updated index is what a rebuilt one would be.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page

from .copies import collections_among, copies_among
from .groups import LEAST_PAGES
from .learning import NEARLY_ALL, SAMPLE_SIZE, regions_of
from .linked_pages import LinkedPages
from .runs_of_text import Run, SitePage
from .summary import PageSummary
from .template import Region, Template
from .titles import longest_first, site_names, without_affix
from .versions import Version, split_version

_LARGE_PAGE = 150_000
"""A page of fewer characters shows the template as well, and is quicker to read."""
_SAMPLED_FOLDERS, _SAMPLES_IN_A_FOLDER = 12, 4
_CONTACT = re.compile(r"\d{3}[\s)./-]+\d\d|\d{7}|\w@\w")
_SHORTEST_NOTICE = 20
"""A longer text in a template may be an address, or a sentence that somebody looks for."""


class Survey(NamedTuple):
    pages: dict[str, PageSummary]
    regions: list[Region]
    """These are the template's regions that left something out."""
    site_names: list[str]


def survey(
    paths: Iterable[str],
    source_of: Callable[[str], str],
    options: dict[str, Any],
    *,
    learns: bool,
    folds: bool,
) -> Survey:
    """Find a site's template, its name and its copies, and return what that means for each page.

    :param source_of: reads a page. It is asked a few times, so the site need not fit in memory.
    :param learns: whether to look for a template.
    :param folds: whether to look for pages that repeat others.
    """
    paths, checked = _front_first(paths), Options.checked(options)
    if not paths:
        return Survey({}, [], [])
    known = set(paths)
    site = LinkedPages(known, source_of, checked)
    sample = _sample(paths, source_of) if learns else []
    template = Template(regions_of(map(site.page, sample), site) if learns else [], site)
    notices, used = _notices(template.regions, map(site.page, sample)), set[str]()

    def read(path: str) -> tuple[Page, str]:
        whole = site.page(path)
        by_region = template.selectors_for(whole, staying=notices.get(path, ()))
        used.update(by_region)
        exclude = ", ".join(by_region.values())
        return whole.page.reread(checked.adding(None, exclude)), exclude

    pages = {path: PageSummary(path, *read(path), known) for path in paths}
    _drop_shared_meta(pages)
    names = site_names(pages)
    for path, page in pages.items():
        page.title = without_affix(page.title, *longest_first(names[path]))
    all_names = longest_first(set().union(*names.values()))
    pages[paths[0]].meta += [name.strip("*") for name in all_names]

    if folds:
        for path, parts in collections_among(pages, lambda path: read(path)[0]).items():
            pages[path].repeats, pages[path].is_collection = parts, True
        for path, original in copies_among(pages).items():
            pages[path].repeats.insert(0, original)
    return Survey(pages, [r for r in template.regions if r.selector in used], all_names)


def _front_first(paths: Iterable[str]) -> list[str]:
    """Sort paths by their depth, then the newest version first, then a folder's index first."""

    def prominence(path: str) -> tuple[int, Version, bool]:
        page, version = split_version(path)
        is_index = page.rpartition("/")[2].startswith("index.")
        return -page.count("/") - (not is_index), version, is_index

    return sorted(sorted(paths), key=prominence, reverse=True)


def _sample(paths: list[str], source_of: Callable[[str], str]) -> list[str]:
    """Choose the pages to learn from by a hash of their paths, so an edit seldom changes them."""
    ranks = {p: (len(source_of(p)) > _LARGE_PAGE, zlib.crc32(p.encode())) for p in paths}
    shuffled = sorted(paths, key=ranks.__getitem__)
    by_folder = defaultdict(list)
    for path in shuffled:  # A small folder may have a template or a language of its own.
        by_folder[path.partition("/")[0]].append(path)
    chosen = {paths[0], *shuffled[:SAMPLE_SIZE]}
    for folder in sorted(by_folder.values(), key=len, reverse=True)[:_SAMPLED_FOLDERS]:
        if len(folder) > 1:
            chosen.update(folder[:_SAMPLES_IN_A_FOLDER], _front_first(folder)[:1])
    return [path for path in paths if path in chosen]


def _notices(regions: list[Region], sample: Iterable[SitePage]) -> dict[str, set[str]]:
    """Return, by path, the template's texts that stay there: each on the first page that has it."""
    notices, seen = defaultdict[str, set[str]](set), set[str]()
    for page in sample:
        for region in regions:
            if unseen := region.shared_on(page) - seen:
                runs = [run for run in page.runs_at(region.selector) if run.text in unseen]
                notices[page.path].update(run.text for run in runs if _is_notice(run))
                seen.update(run.text for run in runs)
    return notices


def _is_notice(run: Run) -> bool:
    is_long = run.link == NONE and len(run.text) >= _SHORTEST_NOTICE
    return is_long or bool(_CONTACT.search(run.text))


def _drop_shared_meta(pages: dict[str, PageSummary]) -> None:
    """Leave a description that nearly every page has only on the first page that has it."""
    least = max(LEAST_PAGES, NEARLY_ALL * len({split_version(path)[0] for path in pages}))
    having = {(split_version(path)[0], text) for path in pages for text in pages[path].meta}
    counts, seen = Counter(text for _, text in having), set[str]()
    for page in pages.values():
        page.meta = [text for text in page.meta if text not in seen]
        seen.update(text for text in page.meta if counts[text] >= least)
