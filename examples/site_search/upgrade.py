"""Opening an index that release 1.0 wrote. It holds each page's source, so no folder is needed."""

import atexit
import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import click

from whoosh_htmlstrip import HTMLSearcher

from . import documents, storage
from .reader import SiteReader
from .schema import AUTO, Site
from .segments import segment_writer

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


@contextmanager
def open_site(location: Path) -> Iterator[SiteReader]:
    """The last commit, upgraded first if need be."""
    with storage.reading(location) as searcher:
        if not storage.is_from_1_0(searcher):
            yield SiteReader(searcher)
            return
    try:
        _upgrade(location, location)
    except storage.IndexProblem as problem:
        if getattr(problem.__cause__, "errno", None) not in _READ_ONLY:
            raise
        location = _upgraded_copy(location)
    with storage.reading(location) as searcher:
        yield SiteReader(searcher)


def pages(location: Path, searcher: HTMLSearcher) -> Iterator[tuple[str, Site, str]]:
    """Each page's path, site and source. 1.0 stored "" where no --include was given."""
    try:
        for page in searcher.all_stored_fields():
            folder, exclude, include = page["site"]
            yield page["path"], Site(folder, exclude, include or AUTO), page["body"]
    except Exception as error:  # 1.0 has no checksums.
        raise storage.damaged(location) from error


def _upgrade(location: Path, destination: Path) -> None:
    with storage.writing(destination, wait=True) as scratch, storage.reading(location) as searcher:
        if not storage.is_from_1_0(searcher):  # Another process was first.
            return
        click.echo(f"Upgrading the index in {location}", err=True)
        with segment_writer(scratch / "0") as writer:
            for path, site, source in pages(location, searcher):
                # All that was found before is found still. With no version, the next run of
                # `index` reads the file again, by today's rules.
                selectors = (site._replace(include="") if site.include == AUTO else site).selectors
                page = documents.read(source, selectors)
                for document in documents.documents_for(
                    path, source, page, site=tuple(site), selectors=selectors, version=None
                ):
                    writer.add_document(**document)
        storage.commit(destination, scratch, kept=[])


@cache
def _upgraded_copy(location: Path) -> Path:
    copy = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    _upgrade(location, copy)
    return copy
