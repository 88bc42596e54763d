"""Reads a whole site, and says how each page is to be put into an index.

It keeps nothing from one run to the next, so an updated index is what a rebuilt one would be.
"""

import hashlib
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from whoosh_htmlstrip.core.page.matching import descendants, select
from whoosh_htmlstrip.core.page.nesting import NONE
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page

from ..store.documents import title_of
from .copies import collections_among, copies_among
from .learning import LEAST_PAGES, NEARLY_ALL, SAMPLE_SIZE, regions_of
from .linked_pages import LinkedPages
from .runs_of_text import Run
from .shingles import Fingerprint
from .template import Region, Template
from .titles import Headline, site_names, without_affix
from .versions import Version, split_version

_LARGE_PAGE = 150_000
"""Characters. A smaller page shows the template as well, and is quicker to read."""
_SAMPLED_FOLDERS, _SAMPLES_IN_A_FOLDER = 12, 4
_CONTACT = re.compile(r"\d{3}[\s)./-]+\d\d|\d{7}|\w@\w")
_SHORTEST_NOTICE = 20
"""A longer text in a template may be an address, or a sentence that somebody looks for."""
_META = "meta[content]:is([name=keywords i], [name=description i])"


@dataclass
class Finding:
    """What the site as a whole says of one page."""

    title: str
    exclude: str
    """A selector for the template on this page."""
    meta: list[str]
    """Its keywords and its description."""
    text_digest: bytes
    repeats: list[str] = field(default_factory=list)
    is_collection: bool = False


@dataclass
class Survey:
    pages: dict[str, Finding]
    regions: list[Region]
    """Those of the template that left something out."""
    site_names: list[str]


def survey(
    sources: Mapping[str, str], options: dict[str, Any], *, learns: bool, folds: bool
) -> Survey:
    """:param sources: by path. Each is asked for a few times, so they need not be in memory.
    :param learns: whether to look for a template.
    :param folds: whether to look for pages that repeat others.
    """
    if not sources:
        return Survey({}, [], [])
    paths, checked = _front_first(sources), Options.checked(options)
    site = LinkedPages(set(paths), sources.__getitem__, checked)
    sample = _sample(sources, paths) if learns else []
    template = Template(regions_of(map(site.page, sample), site) if learns else [], site)
    notices, used = _notices(template, site, sample), set[str]()

    def read(path: str) -> tuple[Page, str]:
        whole = site.page(path)
        by_region = template.selectors_for(whole, staying=notices.get(path, ()))
        used.update(by_region)
        exclude = ", ".join(selector for each in by_region.values() for selector in each)
        return whole.page.reread(checked.adding(None, exclude)), exclude

    pages, headlines, fingerprints = {}, {}, {}
    for path in paths:
        page, exclude = read(path)
        title, heading = title_of(page), next((h1.text for h1 in page.select("h1")), "")
        digest = hashlib.sha256(page.text.encode(errors="replace")).digest()
        pages[path] = Finding(title, exclude, list(_meta_of(page)), digest)
        headlines[path] = Headline(title, heading, page.lang)
        fingerprints[path] = Fingerprint.of(page, title)

    names = site_names(headlines)
    _drop_shared_meta(pages, paths)
    for path, affixes in names.items():
        pages[path].title = without_affix(pages[path].title, *affixes)
        fingerprints[path] = fingerprints[path]._replace(title=pages[path].title)
    all_names = sorted(
        {name for each in names.values() for name in each}, key=lambda n: (-len(n), n)
    )
    pages[paths[0]].meta += [name.strip("*") for name in all_names]

    if folds:
        copies = copies_among(fingerprints)
        for path, parts in collections_among(fingerprints, lambda path: read(path)[0]).items():
            pages[path].repeats, pages[path].is_collection = parts, True
        for path, original in copies.items():
            pages[path].repeats = [original, *pages[path].repeats]
    return Survey(pages, [r for r in template.regions if r.selector in used], all_names)


def _front_first(paths: Iterable[str]) -> list[str]:
    """Sort paths by their depth, then the newest version first, then a folder's index first."""

    def prominence(path: str) -> tuple[int, Version, bool]:
        page, version = split_version(path)
        is_index = page.rpartition("/")[2].startswith("index.")
        return -page.count("/") - (not is_index), version, is_index

    return sorted(sorted(paths), key=prominence, reverse=True)


def _sample(sources: Mapping[str, str], paths: list[str]) -> list[str]:
    """Choose the pages to learn from by a hash of their paths, so an edit seldom changes them."""
    ranks = {path: (len(sources[path]) > _LARGE_PAGE, zlib.crc32(path.encode())) for path in paths}
    shuffled = sorted(paths, key=ranks.__getitem__)
    by_folder = defaultdict(list)
    for path in shuffled:  # A small folder may have a template or a language of its own.
        by_folder[path.partition("/")[0]].append(path)
    chosen = {paths[0], *shuffled[:SAMPLE_SIZE]}
    for folder in sorted(by_folder.values(), key=len, reverse=True)[:_SAMPLED_FOLDERS]:
        chosen.update(folder[:_SAMPLES_IN_A_FOLDER] if len(folder) > 1 else ())
        chosen.update([_front_first(folder)[0]] if len(folder) > 1 else ())
    return [path for path in paths if path in chosen]


def _notices(template: Template, site: LinkedPages, sample: list[str]) -> dict[str, set[str]]:
    """Return, by path, the template's texts that stay there: each on the first page that has it."""
    notices, seen = defaultdict[str, set[str]](set), set[str]()
    for page in map(site.page, sample):
        for region in template.regions:
            if unseen := region.shared_on(page) - seen:
                runs = [run for run in page.runs_at(region.selector) if run.text in unseen]
                notices[page.path].update(run.text for run in runs if _is_notice(run))
                seen.update(run.text for run in runs)
    return notices


def _is_notice(run: Run) -> bool:
    is_long = run.link == NONE and len(run.text) >= _SHORTEST_NOTICE
    return is_long or bool(_CONTACT.search(run.text))


def _meta_of(page: Page) -> Iterator[str]:
    tree, excluded = page.tree, page.removals.excluded
    for element in tree.members(select(tree, _META) & ~(excluded | descendants(tree, excluded))):
        yield tree.attributes(element)["content"]


def _drop_shared_meta(pages: dict[str, Finding], paths: list[str]) -> None:
    """A description that nearly every page has stays only on the first."""
    least = max(LEAST_PAGES, NEARLY_ALL * len({split_version(path)[0] for path in paths}))
    having = {(split_version(path)[0], text) for path in paths for text in pages[path].meta}
    counts, seen = Counter(text for _, text in having), set[str]()
    shared = {text for text, count in counts.items() if count >= least}
    for page in map(pages.__getitem__, paths):
        page.meta = [text for text in page.meta if text not in seen]
        seen |= shared.intersection(page.meta)
