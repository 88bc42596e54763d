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

from ..page.matching import descendants, select
from ..page.options import Options
from ..page.page import Page
from ..store.documents import title_of
from ..store.ornaments import without_ornaments
from .copies import collections_among, copies_among
from .furniture import LARGE_PAGE, SAMPLE_SIZE, Template, template_of
from .scraps import Scrap
from .shingles import Fingerprint
from .titles import Headline, site_names, without_affix, written_title_parts
from .versions import Version, split_version

_SAMPLED_FOLDERS, _SAMPLES_IN_A_FOLDER = 12, 4
_CONTACT = re.compile(r"\d{3}[\s)./-]+\d\d|\d{7}|\w@\w")
_SHORTEST_NOTICE = 20
"""A longer text in a template may be an address, or a sentence that somebody looks for."""
_LINKS_WITHIN_THE_SITE = 'a[href]:not([href^="tel:"], [href^="mailto:"])'
_META = "meta[content]:is([name=keywords i], [name=description i])"


@dataclass
class Finding:
    """What the site as a whole says of one page."""

    title: str
    furniture: list[str]
    """Selectors for what to leave out, beyond the site's options."""
    notices: list[str]
    """Selectors for what to take in, beyond them: the footer, on one page."""
    meta: list[str]
    """Its keywords and its description."""
    text_digest: bytes
    repeats: list[str] = field(default_factory=list)
    is_collection: bool = False


@dataclass
class Survey:
    pages: dict[str, Finding]
    furniture: list[str]
    """The selectors that left something out."""
    site_names: list[str]


def survey(
    sources: Mapping[str, str], options: dict[str, Any], *, learns: bool, folds: bool
) -> Survey:
    """:param sources: by path. Each is asked for a few times, so they need not be in memory.
    :param learns: whether to look for furniture.
    :param folds: whether to look for pages that repeat others.
    """
    if not sources:
        return Survey({}, [], [])
    paths, checked = _front_first(sources), Options.checked(options)
    template = _template(sources, paths) if learns else Template([], ())
    holders = _holders_of_notices(template, paths)

    def read(path: str) -> tuple[Page, list[str], list[str]]:
        page = Page.with_options(without_ornaments(sources[path]), checked)
        kept = holders.get(path, [])
        furniture = [each for each in template.selectors_for(page) if each not in kept]
        furniture += [f"{each} {_LINKS_WITHIN_THE_SITE}" for each in kept]
        notices = kept if page.removals.included else []
        if furniture:
            page = page.reread(checked.adding(", ".join(notices), ", ".join(furniture)))
        return page, furniture, notices

    pages, headlines, fingerprints = {}, {}, {}
    for path in paths:
        page, furniture, notices = read(path)
        title, heading = title_of(page), next((h1.text for h1 in page.select("h1")), "")
        digest = hashlib.sha256(page.text.encode(errors="replace")).digest()
        pages[path] = Finding(title, furniture, notices, list(_meta_of(page)), digest)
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
    used = {selector for page in pages.values() for selector in page.furniture}
    return Survey(pages, [p.selector for p in template.parts if p.selector in used], all_names)


def _front_first(paths: Iterable[str]) -> list[str]:
    """Sort paths by their depth, then the newest version first, then a folder's index first."""

    def prominence(path: str) -> tuple[int, Version, bool]:
        page, version = split_version(path)
        is_index = page.rpartition("/")[2].startswith("index.")
        return -page.count("/") - (not is_index), version, is_index

    return sorted(sorted(paths), key=prominence, reverse=True)


def _template(sources: Mapping[str, str], paths: list[str]) -> Template:
    """The sample goes by a hash of the path, so that an edit seldom changes it."""
    titles: set[str] = set()
    ranks = {}
    for path in paths:
        source = sources[path]
        titles.update(written_title_parts(source))
        ranks[path] = len(source) > LARGE_PAGE, zlib.crc32(path.encode())
    shuffled = sorted(paths, key=ranks.__getitem__)
    by_folder = defaultdict(list)
    for path in shuffled:  # A small folder may have a template or a language of its own.
        by_folder[path.partition("/")[0]].append(path)
    chosen = {paths[0], *shuffled[:SAMPLE_SIZE]}
    for folder in sorted(by_folder.values(), key=len, reverse=True)[:_SAMPLED_FOLDERS]:
        chosen.update(folder[:_SAMPLES_IN_A_FOLDER] if len(folder) > 1 else ())
        chosen.update([_front_first(folder)[0]] if len(folder) > 1 else ())
    return template_of(((path, sources[path]) for path in paths if path in chosen), titles)


def _holders_of_notices(template: Template, paths: list[str]) -> dict[str, list[str]]:
    """By path, the parts that stay there: each notice is kept on the first page that has it."""
    holders, seen = defaultdict(list), set[str]()
    for path in paths:
        for part in template.parts:
            scraps = (s for s in part.scraps.get(path, ()) if s.wording in part.texts)
            if notices := {s.wording for s in scraps if _is_notice(s)} - seen:
                holders[path].append(part.selector)
                seen |= notices
    return holders


def _is_notice(scrap: Scrap) -> bool:
    is_long = scrap.kind == "text" and len(scrap.text) >= _SHORTEST_NOTICE
    return is_long or bool(_CONTACT.search(scrap.text))


def _meta_of(page: Page) -> Iterator[str]:
    tree, excluded = page.tree, page.removals.excluded
    for element in tree.members(select(tree, _META) & ~(excluded | descendants(tree, excluded))):
        yield tree.attributes(element)["content"]


def _drop_shared_meta(pages: dict[str, Finding], paths: list[str]) -> None:
    """A description that the whole site has stays only on the first page."""
    having = {(split_version(path)[0], text) for path in paths for text in pages[path].meta}
    counts, seen = Counter(text for _, text in having), set[str]()
    shared = {text for text, count in counts.items() if count > max(2, len(paths) / 10)}
    for page in map(pages.__getitem__, paths):
        page.meta = [text for text in page.meta if text not in seen]
        seen |= shared.intersection(page.meta)
