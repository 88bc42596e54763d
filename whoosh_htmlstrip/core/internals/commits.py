"""This module commits segments that were built elsewhere, by writing Whoosh's table of contents.

Whoosh's own commit won't do for a folder that may hold a user's files: it deletes any named like
`MAIN_notes.txt`, and all of `MAIN.tmp`. Nor can it take segments from other processes without
merging them, which takes as long as it took to build them.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC

_NAME = "MAIN"
LOCK_FILE = f"{_NAME}_WRITELOCK"
"""The file of the write lock, which Whoosh's own writers take too."""
_TABLE = re.compile(rf"_{_NAME}_(\d+)\.toc")
_SEGMENT = re.compile(rf"{_NAME}_[0-9a-z]{{16}}\.seg")


def last_table(folder: Path) -> Path | None:
    """Return the table of contents of the last commit, which has the highest number."""
    tables = _tables(folder)
    return max(tables, key=tables.__getitem__, default=None)


def forget_lock(lock: Any) -> None:
    """Close a forked process's copy of a lock. To release it would unlock the parent's too."""
    if lock.fd is not None:
        os.close(lock.fd)
        lock.fd = None


def segments_in(folder: Path) -> list[Any]:
    """Return the segments of the last commit."""
    return list(TOC.read(FileStorage(str(folder)), _NAME).segments)


def file_of(segment: Any) -> str:
    """Return the name of a segment's file."""
    return str(segment.make_filename(".seg"))


def commit(folder: Path, schema: Any, segments: list[Any], scratch: Path) -> None:
    """Make these segments the index, by one rename. Their files must be in the folder."""
    generation = max(_tables(folder).values(), default=-1) + 1
    TOC(schema, segments, generation).write(FileStorage(str(scratch)), _NAME)
    move_durably(scratch / f"_{_NAME}_{generation}.toc", folder)


def move_durably(file: Path, folder: Path) -> None:
    """Flush a file to the disk, and then move it into the folder."""
    with file.open("rb+") as written:
        os.fsync(written.fileno())
    file.replace(folder / file.name)


def unused_files(folder: Path, segments: Iterable[Any]) -> Iterator[Path]:
    """Yield the earlier tables of contents, and the files of segments other than these."""
    needed = {last_table(folder), *(folder / file_of(segment) for segment in segments)}
    for file in folder.iterdir():
        if file not in needed and (_TABLE.fullmatch(file.name) or _SEGMENT.fullmatch(file.name)):
            yield file


def _tables(folder: Path) -> dict[Path, int]:
    """Map each table of contents in the folder to its generation."""
    try:
        tables = map(_TABLE.fullmatch, os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {folder / table[0]: int(table[1]) for table in tables if table}
