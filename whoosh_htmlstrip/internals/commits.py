"""Committing segments that were built elsewhere, by writing Whoosh's table of contents.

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
"""The one that Whoosh's writers take too."""
_TABLE = re.compile(rf"_{_NAME}_(\d+)\.toc")
_SEGMENT = re.compile(rf"{_NAME}_[0-9a-z]{{16}}\.seg")


def last_table(folder: Path) -> Path | None:
    """The table of contents of the last commit, if there is one."""
    return folder / _table_name(generation) if (generation := _generation(folder)) >= 0 else None


def segments_in(folder: Path) -> list[Any]:
    """Those of the last commit. They are the caller's own, to delete documents from."""
    return list(TOC.read(FileStorage(str(folder)), _NAME).segments)


def file_of(segment: Any) -> str:
    return str(segment.make_filename(".seg"))


def commit(folder: Path, schema: Any, segments: list[Any], scratch: Path) -> None:
    """Make these segments the index, by one rename. Their files must be in the folder."""
    generation = _generation(folder) + 1
    TOC(schema, segments, generation).write(FileStorage(str(scratch)), _NAME)
    move_durably(scratch / _table_name(generation), folder)


def move_durably(file: Path, folder: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())
    file.replace(folder / file.name)


def unused_files(folder: Path, segments: Iterable[Any]) -> Iterator[Path]:
    """Earlier tables, and segments other than these."""
    needed = {_table_name(_generation(folder)), *map(file_of, segments)}
    for name in os.listdir(folder):
        if name not in needed and (_TABLE.fullmatch(name) or _SEGMENT.fullmatch(name)):
            yield folder / name


def _generation(folder: Path) -> int:
    tables = map(_TABLE.fullmatch, FileStorage(str(folder)).list())
    return max((int(table[1]) for table in tables if table), default=-1)


def _table_name(generation: int) -> str:
    return f"_{_NAME}_{generation}.toc"
