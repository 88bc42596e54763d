"""The index's folder: opening it, and changing it all at once or not at all."""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whoosh.codec.base import Segment
from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC, FileIndex

from whoosh_htmlstrip import HTMLSearcher

from .schema import SCHEMA
from .segments import MappedStorage

_NAME = "MAIN"
_LOCK = "MAIN_WRITELOCK"
# The folder may hold the user's files too. Whoosh's own clean-up would take MAIN_notes.txt.
_OUR_FILES = re.compile(r"_MAIN_\d+\.toc|MAIN_[0-9a-z]{16}\.seg|MAIN_\w{8}\.building")
_FIELDS_OF_1_0 = ["body", "path", "site", "title", "version"]


class IndexProblem(Exception):
    """The index can't be read or written. The message is for the user."""


def exists(location: Path) -> bool:
    return _generation(location) >= 0


def is_from_1_0(searcher: HTMLSearcher) -> bool:
    return searcher.schema.names() == _FIELDS_OF_1_0


def segments_of(searcher: HTMLSearcher) -> list[Segment]:
    return [leaf.segment() for leaf, _ in searcher.reader().leaf_readers() if leaf.doc_count_all()]


@contextmanager
def reading(location: Path) -> Iterator[HTMLSearcher]:
    """The last commit. It stays readable, whatever is committed meanwhile."""
    with _open(location) as searcher:
        if searcher.schema.names() != SCHEMA.names() and not is_from_1_0(searcher):
            raise IndexProblem(f"the index in {location} is another program's; use another --index")
        try:
            yield searcher
        except Exception:
            check(location, searcher)  # Whoosh has no one error for damage, and this may be a bug.
            raise


def check(location: Path, searcher: HTMLSearcher) -> None:
    for segment in segments_of(searcher):
        with suppress(FileNotFoundError):  # A later commit has dropped it.
            expected = getattr(segment, "checksum", None)
            if expected not in (None, _checksum(location / segment.make_filename(".seg"))):
                raise damaged(location)


def damaged(location: Path) -> IndexProblem:
    return IndexProblem(
        f"the index in {location} is damaged, or another program's; "
        "delete it and index again, or use another --index"
    )


@contextmanager
def writing(location: Path, *, wait: bool = False) -> Iterator[Path]:
    """Lock the index, and give a scratch folder. Nothing stays that `commit` has not named."""
    try:
        location.mkdir(parents=True, exist_ok=True)
        lock = FileStorage(str(location)).lock(_LOCK)
        if not lock.acquire(blocking=wait):
            raise IndexProblem(f"another process is writing to {location}")
        try:
            _tidy(location)  # After a run that was killed.
            try:
                yield Path(tempfile.mkdtemp(prefix="MAIN_", suffix=".building", dir=location))
            finally:
                _tidy(location)
        finally:
            if not exists(location):
                with suppress(OSError):
                    (location / _LOCK).unlink()
            lock.release()
    except OSError as error:
        raise IndexProblem(f"can't write the index in {location}: {error}") from error


def commit(location: Path, scratch: Path, kept: list[Segment]) -> None:
    """Make an index of the segments that are kept, and those of the indexes in `scratch`.

    Whoosh would merge the new ones, which takes as long as it took to build them.
    """
    segments = list(kept)
    for part in sorted(scratch.iterdir()):
        for segment in TOC.read(FileStorage(str(part)), _NAME).segments:
            file = part / segment.make_filename(".seg")
            segment.checksum = _checksum(file)
            _move(file, location)
            segments.append(segment)
    generation = _generation(location) + 1
    TOC(SCHEMA, segments, generation).write(FileStorage(str(scratch)), _NAME)
    _move(scratch / f"_{_NAME}_{generation}.toc", location)


def _open(location: Path) -> HTMLSearcher:
    while (generation := _generation(location)) >= 0:
        try:
            return HTMLSearcher(FileIndex(MappedStorage(location)))
        except PermissionError as error:
            raise IndexProblem(f"can't read the index in {location}: {error}") from error
        except Exception as error:
            if _generation(location) == generation:  # Else a commit took the files as we read.
                raise damaged(location) from error
    raise IndexProblem(f"there is no index in {location}; run `index FOLDER` first")


def _generation(location: Path) -> int:
    tables = (re.fullmatch(r"_MAIN_(\d+)\.toc", name) for name in FileStorage(str(location)))
    return max((int(table[1]) for table in tables if table), default=-1)


def _tidy(location: Path) -> None:
    needed = {f"_{_NAME}_{_generation(location)}.toc"}
    if exists(location):
        with reading(location) as searcher:
            needed |= {segment.make_filename(".seg") for segment in segments_of(searcher)}
    for path in location.iterdir():
        if _OUR_FILES.fullmatch(path.name) and path.name not in needed:
            with suppress(OSError):  # On Windows a search may have it open.
                shutil.rmtree(path) if path.suffix == ".building" else path.unlink()


def _move(file: Path, location: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())
    file.replace(location / file.name)


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
