"""Bringing an index up to date with a folder, in one commit."""

import os
import sys
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import click
from whoosh.codec.base import Segment

from . import storage, upgrade, workers
from .documents import NOINDEX, REDIRECT
from .files import LARGEST_PAGE_MB, find_pages, version_of
from .reader import SiteReader
from .schema import Site

BYTES_WORTH_A_PROCESS = 2**20


@dataclass
class Report:
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """Why each file could not be read, by its path."""
    unlisted: Counter[str] = field(default_factory=Counter)
    """How many pages are redirects, and how many ask not to be indexed."""


class _Entry(NamedTuple):
    """A page of the last commit."""

    path: str
    site: Site
    version: object
    segment: Segment | None = None
    documents: range = range(0)


def site_for(location: Path, folder: Path, **selectors: str | None) -> Site:
    """A selector that isn't given stays as it was when this folder was last indexed."""
    site = Site(str(folder))
    for last in _entries(location)[:1]:
        if last.site.folder == site.folder:
            site = last.site
    return site._replace(**{name: value for name, value in selectors.items() if value is not None})


def update(location: Path, site: Site, processes: int | None = None) -> Report:
    """Until the commit at the end, readers see the last index whole, even if we are killed."""
    report = Report()
    folder = Path(site.folder)
    with storage.writing(location) as scratch:
        found = find_pages(folder, lambda e: report.skipped.update({e.filename: e.strerror}))
        versions = {path: version_of(folder / path) for path in found}
        current = {}
        for entry in _entries(location):
            if entry.version and (entry.site, entry.version) == (site, versions.get(entry.path)):
                current[entry.path] = entry.segment
                continue
            report.removed += entry.path not in versions
            for number in entry.documents:
                entry.segment.delete_document(number)

        kept = _worth_keeping(current, len(versions) - len(current))
        sizes = {
            path: version[1] if version and version[1] <= LARGEST_PAGE_MB * 2**20 else 0
            for path, version in versions.items()
            if current.get(path) not in kept
        }
        bar = click.progressbar(
            length=len(sizes), label="Indexing", show_pos=True, file=sys.stderr, hidden=not sizes
        )
        with bar, closing(workers.build(scratch, site, _share(sizes, processes))) as outcomes:
            for path, reason in outcomes:
                if reason in (REDIRECT, NOINDEX):
                    report.unlisted[reason] += 1
                elif reason:
                    report.skipped[path] = reason
                else:
                    report.indexed += path not in current
                bar.update(1)
        report.unchanged = len(current.keys() - report.skipped.keys())
        storage.commit(location, scratch, kept)
    return report


def _entries(location: Path) -> list[_Entry]:
    if not storage.exists(location):
        return []
    with storage.reading(location) as searcher:
        if storage.is_from_1_0(searcher):
            return [_Entry(path, site, None) for path, site, _ in upgrade.pages(location, searcher)]
        storage.check(location, searcher)
        reader = SiteReader(searcher)
        return [
            _Entry(
                stored["path"], Site(*stored["site"]), stored.get("version"), *reader.place_of(page)
            )
            for page in reader.pages
            for stored in [searcher.stored_fields(page)]
        ]


def _worth_keeping(segment_of: dict[str, Segment], new_pages: int) -> list[Segment]:
    """Each segment slows a search, so we read the pages of small and depleted ones again."""
    kept = []
    for segment, pages in reversed(Counter(segment_of.values()).most_common()):
        if pages > new_pages and segment.doc_count() > segment.deleted_count():
            kept.append(segment)
        else:
            new_pages += pages
    return kept


def _share(sizes: dict[str, int], processes: int | None) -> list[list[str]]:
    """Deal the pages out so that each process gets about as many bytes."""
    if processes is None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        processes = min(cores, sum(sizes.values()) // BYTES_WORTH_A_PROCESS + 1)
    shares: list[list[str]] = [[] for _ in range(min(processes, len(sizes)))]
    loads = [0] * len(shares)
    for path in sorted(sizes, key=lambda path: (-sizes[path], path)):
        lightest = loads.index(min(loads))
        shares[lightest].append(path)
        loads[lightest] += sizes[path] + 1
    return shares
