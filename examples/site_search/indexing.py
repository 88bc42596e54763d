"""Bringing an index up to date with a folder, in one commit."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import click
from whoosh import index
from whoosh.writing import IndexWriter

from whoosh_htmlstrip import element_text

from .files import Unreadable, find_pages, read_page, version_of
from .schema import Site, make_schema

PAGES_PER_BATCH = 20

Skipped = dict[str, str]
"""Why each file was left out, by its path."""


@dataclass
class Report:
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: Skipped = field(default_factory=dict)


def site_for(location: Path, folder: Path, **selectors: str | None) -> Site:
    """A selector that isn't given stays as it was when this folder was last indexed."""
    site = Site(str(folder))
    if index.exists_in(str(location)):
        with index.open_dir(str(location)).reader() as reader:
            if (last := Site.of(reader)) and last.folder == site.folder:
                site = last
    return site._replace(**{name: value for name, value in selectors.items() if value is not None})


def update(location: Path, site: Site, processes: int = 1) -> Report:
    """Until the commit at the end, readers see the last index whole, even if we are killed."""
    schema = make_schema(site)
    location.mkdir(parents=True, exist_ok=True)
    if not index.exists_in(str(location)):
        index.create_in(str(location), schema)

    report = Report()
    folder = Path(site.folder)
    paths = set(find_pages(folder, lambda e: report.skipped.update({e.filename: e.strerror})))
    with index.open_dir(str(location), schema=schema).writer() as writer:
        with writer.reader() as reader:
            for number, page in reader.iter_docs():
                path = page["path"]
                is_current = (page["site"], page["version"]) == (site, version_of(folder / path))
                if path in paths and is_current:
                    paths.remove(path)
                    report.unchanged += 1
                else:
                    writer.delete_document(number)
                    report.removed += path not in paths

        if processes > 1:
            steps = _add_in_parallel(writer, site, sorted(paths), processes, location)
        else:
            steps = ((1, _add(writer, site, [path])) for path in sorted(paths))
        bar = click.progressbar(
            length=len(paths), label="Indexing", show_pos=True, file=sys.stderr, hidden=not paths
        )
        with bar, closing(steps):
            for count, skipped in steps:
                report.indexed += count - len(skipped)
                report.skipped |= skipped
                bar.update(count)
    return report


def _add(writer: IndexWriter, site: Site, paths: list[str]) -> Skipped:
    folder, skipped = Path(site.folder), {}
    for path in paths:
        version = version_of(folder / path)  # First, so that an edit during the read isn't missed.
        try:
            source = read_page(folder, path)
        except Unreadable as error:
            skipped[path] = str(error)
            continue
        title = element_text(source, "title") or element_text(source, "h1") or path
        writer.add_document(
            path=path, site=tuple(site), version=version, title=title[:200], body=source
        )
    return skipped


def _add_in_parallel(
    writer: IndexWriter, site: Site, paths: list[str], processes: int, location: Path
) -> Iterator[tuple[int, Skipped]]:
    """Workers each build a small index, and we merge those.

    Whoosh 2.7.4's own `writer(procs=n)` loses the commit when a worker gets only empty documents,
    and commits without a worker's documents when that worker dies.
    """
    scratch = Path(tempfile.mkdtemp(prefix="batches-", dir=location))
    batches = {
        scratch / str(start): paths[start : start + PAGES_PER_BATCH]
        for start in range(0, len(paths), PAGES_PER_BATCH)
    }
    # A forked worker would inherit the index's lock.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _die_with_parent)
    try:
        jobs = {place: pool.submit(_build, place, site, batch) for place, batch in batches.items()}
        for place, job in jobs.items():
            skipped = job.result()
            with index.open_dir(str(place)).reader() as reader:
                writer.add_reader(reader)
            yield len(batches[place]), skipped
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(scratch, ignore_errors=True)


def _build(location: Path, site: Site, paths: list[str]) -> Skipped:
    location.mkdir(parents=True, exist_ok=True)
    with index.create_in(str(location), make_schema(site)).writer() as writer:
        return _add(writer, site, paths)


def _die_with_parent() -> None:
    def watch() -> None:
        multiprocessing.parent_process().join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
