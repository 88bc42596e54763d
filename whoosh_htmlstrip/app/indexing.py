"""Brings an index up to date with a folder, in one commit.

Every file is read and hashed, and those whose hash is new are put. A run that finds nothing new
writes nothing. New selectors change what every page says, so they start the index afresh.
"""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import click

from .. import DamagedIndex, IndexLocked, NoIndex, OtherIndex, PageIndex
from . import files
from .site import FIELDS, TOP_FOLDER, Site, values_of
from .unlisted import why_unlisted

LINK = "link"


@dataclass
class Report:
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """Why each file could not be read, by its path."""
    unlisted: Counter[str] = field(default_factory=Counter)
    """How many pages are redirects, ask not to be indexed, or are links to another page."""


class _LastRun(NamedTuple):
    site: Site
    paths: frozenset[str] = frozenset()
    """Of the pages in the index."""
    is_reusable: bool = False
    """Whether the index is in today's format, and was read by the site's selectors."""


def update(
    pages: PageIndex,
    folder: Path,
    *,
    exclude: str | None = None,
    include: str | None = None,
    processes: int | None = None,
    rebuild: bool = False,
) -> Report:
    """Index a folder, given by its real path. A selector that isn't given stays as it was."""
    last = _last_run(pages, rebuild)
    site = Site(
        str(folder),
        last.site.exclude if exclude is None else exclude,
        last.site.include if include is None else include,
    )
    _say_what_is_kept(last.site, site, exclude=exclude, include=include)
    has_same_selectors = (site.exclude, site.include) == (last.site.exclude, last.site.include)
    afresh = rebuild or not (last.is_reusable and has_same_selectors)

    report = Report()
    found = set(files.find_pages(folder, lambda error: _note_error(error, report)))
    report.removed = len(last.paths - found)
    bar: Any = None
    how: dict[str, Any] = {"processes": processes, "progress": lambda path: bar.update(1)}
    with (
        pages.rewriter(fields=FIELDS, **how, **site.options()) if afresh else pages.writer(**how)
    ) as writer:
        if not afresh and Site.of(pages) != last.site:  # Since we looked, and before we locked.
            raise IndexLocked(f"another process is writing to {pages.folder}")
        for path, source in _new_pages(site, found, _LastRun(Site()) if afresh else last, report):
            writer.put(path, source, **values_of(path))
            report.indexed += 1
        listed = site.digests.keys() - site.unlisted.keys()
        for path in last.paths - listed:
            writer.delete(path)
        report.unchanged = len(listed) - report.indexed
        report.unlisted.update(site.unlisted.values())
        if afresh or site != last.site:
            writer.notes = site.as_notes()
        with click.progressbar(
            length=report.indexed,
            label="Indexing",
            show_pos=True,
            file=sys.stderr,
            hidden=not report.indexed,
        ) as bar:
            writer.commit()
    return report


def _new_pages(
    site: Site, paths: set[str], last: _LastRun, report: Report
) -> Iterator[tuple[str, str]]:
    """The path and source of each page to put. It fills in the site's `digests` and `unlisted`."""
    folder, options = Path(str(site.folder)), site.options()
    for path in _without_links(folder, paths, report):
        try:
            content = files.read_bytes(folder, path)
            digest = hashlib.sha256(content).digest()
            is_same = digest == last.site.digests.get(path)
            if is_same and path in last.site.unlisted:
                site.unlisted[path] = last.site.unlisted[path]
            elif not (is_same and path in last.paths):
                source = files.decoded(content)
                if reason := why_unlisted(source, options, path):
                    site.unlisted[path] = reason
                else:
                    yield path, source
            site.digests[path] = digest
        except files.Unreadable as error:
            report.skipped[path] = str(error)


def _without_links(folder: Path, paths: set[str], report: Report) -> Iterator[str]:
    """Each file once: by its own name if that is a page's, or else by the first link to it."""
    taken = set(paths)
    for path in sorted(paths):
        target = files.real_path(folder, path) if (folder / path).is_symlink() else None
        if target in taken:
            report.unlisted[LINK] += 1
            continue
        if target:
            taken.add(target)
        yield path


def _last_run(pages: PageIndex, rebuild: bool) -> _LastRun:
    site = None
    try:
        site, paths = Site.of(pages), frozenset(pages.paths())
        pages.check()
    except NoIndex:
        return _LastRun(Site())
    except DamagedIndex:
        if not rebuild:
            raise
        return _LastRun(site or _site_in_damaged(pages))
    if site:
        return _LastRun(site, paths, is_reusable=pages.options == site.options())
    if paths:
        raise OtherIndex(f"the index in {pages.folder} is another program's")
    return _LastRun(Site())


def _site_in_damaged(pages: PageIndex) -> Site:
    try:
        fields, options = pages.fields, pages.options
    except DamagedIndex:
        click.echo("The damaged index has lost any --exclude and --include it had.", err=True)
        return Site()
    if TOP_FOLDER not in fields:
        raise OtherIndex(f"the index in {pages.folder} is another program's")
    return Site(exclude=options.get("exclude", ""), include=options.get("include", ""))


def _say_what_is_kept(last: Site, site: Site, **given: str | None) -> None:
    """Another folder may be the same site moved, or one that these selectors don't suit."""
    for name, value in given.items():
        kept = getattr(site, name)
        has_moved = last.folder not in (None, site.folder)
        if has_moved and value is None and kept != getattr(Site(), name):
            message = f"Keeping --{name} {kept!r}, as for {last.folder!r}."
            click.echo(f"{message} Give it anew to change it.", err=True)


def _note_error(error: OSError, report: Report) -> None:
    report.skipped[error.filename] = str(error.strerror)
