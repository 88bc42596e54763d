"""Opens a site index of release 1.0 or 1.1, by building it anew from the sources that it stores.

Only stored fields are read, so the site's folder may be gone, and Whoosh may have merged the
segments. The upgrade is one commit in place. An index that can't be written is upgraded into a
temporary folder, once for each run of the program.
"""

import atexit
import errno
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..internals.commits import last_table
from ..pages.documents import packed, unpacked
from ..pages.problems import DamagedIndex, IndexProblem, OtherIndex
from ..pages.schema import Settings
from ..pages.snapshot import Snapshot
from ..pages.store import PageStore
from ..pages.writer import PageWriter
from .site import AUTO, Site, values_of

_FIELDS_OF_1_0 = {"body", "path", "site", "title", "version"}
_FIELDS_OF_1_1 = _FIELDS_OF_1_0 | {"lang", "links", "selectors", "source", "stemmer"}
_FIELDS_OF_1_1 |= {"anchor", "heading", "origins", "symbols", "terms"}
_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)

_one_at_a_time = threading.Lock()
_copies: dict[Path | None, PageStore] = {}
"""The upgrades of read-only indexes, by the table of contents of the commit they were made from."""


class OldIndex(NamedTuple):
    site: Site
    """It has no digests, so the next run of `index` reads each file again, by today's rules."""
    settings: Settings
    """How its pages were read. Until that run, all that was found before is found still."""
    packed_sources: dict[str, bytes]


@contextmanager
def open_site(store: PageStore) -> Iterator[Snapshot]:
    """The last commit, upgraded first if need be."""
    with ExitStack() as held:
        try:
            snapshot = held.enter_context(store.snapshot())
        except OtherIndex:
            snapshot = held.enter_context(_upgraded(store).snapshot())
        yield snapshot


def read_old_index(store: PageStore) -> OldIndex | None:
    """None if the index is in today's format."""
    schema = store.schema()
    if not Settings.fit(schema) and set(schema.names()) not in (_FIELDS_OF_1_0, _FIELDS_OF_1_1):
        raise OtherIndex(f"the index in {store.folder} is another program's")
    with store.open_searcher() as searcher:
        if Settings.fit(searcher.schema):
            return None
        store.check()
        try:
            return _read(searcher)
        except MemoryError:
            raise
        except Exception as error:  # 1.0 has no checksums, and damaged bytes can raise anything.
            raise DamagedIndex(f"the index in {store.folder} is damaged") from error


def _read(searcher: Any) -> OldIndex:
    """Each page stores the same site. In 1.1 its sections follow it, and have no path."""
    site, include, sources = Site(), AUTO, {}
    for leaf, _ in searcher.reader().leaf_readers():
        pages = [(number, stored) for number, stored in leaf.iter_docs() if "path" in stored]
        column = leaf.column_reader("source") if pages and "source" in searcher.schema else None
        for number, page in pages:
            site = Site(*page["site"])
            if column is None:  # 1.0 read the whole page where no --include was given.
                include, site = site.include, replace(site, include=site.include or AUTO)
                sources[page["path"]] = packed(page["body"])
            else:
                include = page["selectors"]["include"] or ""
                sources[page["path"]] = packed(unpacked(column[number]))  # Damage shows here.
    return OldIndex(site, replace(site, include=include).settings(), sources)


def _upgraded(store: PageStore) -> PageStore:
    """The store itself, or a copy if it is read-only."""
    with _one_at_a_time:
        table = last_table(store.place)
        if table in _copies:
            return _copies[table]
        if not (old := read_old_index(store)):  # Another thread or process was first.
            return store
        click.echo(f"Upgrading the index in {store.folder}", err=True)
        try:
            _write(old, store, in_place_of=table)
        except IndexProblem as problem:
            if getattr(problem.__cause__, "errno", None) not in _READ_ONLY:
                raise
            store = PageStore(tempfile.mkdtemp())
            atexit.register(_remove, store, os.getpid())
            _write(old, store, in_place_of=None)
            _copies[table] = store
        return store


def _write(old: OldIndex, store: PageStore, in_place_of: Path | None) -> None:
    with PageWriter(store, old.settings, wait=True) as writer:
        if last_table(store.place) != in_place_of:  # We waited for one who did it, or re-indexed.
            writer.cancel()
            return
        for path, source in old.packed_sources.items():
            writer.put(path, unpacked(source), **values_of(path))
        writer.notes = old.site.as_notes()


def _remove(copy: PageStore, maker: int) -> None:
    if os.getpid() == maker:  # A server's forked workers share it, and end before the server.
        copy.close()
        shutil.rmtree(copy.place, ignore_errors=True)
