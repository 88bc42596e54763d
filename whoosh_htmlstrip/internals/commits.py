"""Committing segments that were built elsewhere, by writing Whoosh's table of contents.

Whoosh's own commit won't do for a folder that may hold a user's files: it deletes any named like
`MAIN_notes.txt`, and all of `MAIN.tmp`. Nor can it take segments from other processes without
merging them, which takes as long as it took to build them.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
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
    """The table of contents of the last commit, if there is one.

    It is the one that came here last. Whoosh takes the highest number, and so would never see an
    index of fewer commits that is copied over this one.
    """
    while len(tables := _tables(folder)) > 1:
        with suppress(FileNotFoundError):  # Unless a commit has just removed one.
            return max(tables, key=lambda table: (table.lstat().st_ctime_ns, tables[table]))
    return next(iter(tables), None)


def open_last(folder: Path) -> Any:
    """A Whoosh index that reads `last_table`."""
    # With mmap, Whoosh copies every file that it opens into memory.
    return _WithOneTable(str(folder), supports_mmap=False).open_index()


class _WithOneTable(FileStorage):  # type: ignore[misc]
    def list(self) -> list[str]:
        last = last_table(Path(self.folder))
        others = [name for name in super().list() if not _TABLE.fullmatch(name)]
        return [*others, last.name] if last else others


def segments_in(folder: Path) -> list[Any]:
    """Those of the last commit. They are the caller's own, to delete documents from."""
    return list(TOC.read(FileStorage(str(folder)), _NAME).segments)


def file_of(segment: Any) -> str:
    return str(segment.make_filename(".seg"))


def commit(folder: Path, schema: Any, segments: list[Any], scratch: Path) -> None:
    """Make these segments the index, by one rename. Their files must be in the folder."""
    earlier = _tables(folder)
    generation = max(earlier.values(), default=-1) + 1
    TOC(schema, segments, generation).write(FileStorage(str(scratch)), _NAME)
    move_durably(scratch / f"_{_NAME}_{generation}.toc", folder)
    for table in earlier:  # At once, so that a clock that was set back can't bring one back.
        with suppress(OSError):  # On Windows a search may have it open.
            table.unlink()


def move_durably(file: Path, folder: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())
    file.replace(folder / file.name)


def unused_files(folder: Path, segments: Iterable[Any]) -> Iterator[Path]:
    """Earlier tables, and segments other than these."""
    needed = {last_table(folder), *(folder / file_of(segment) for segment in segments)}
    for file in folder.iterdir():
        if file not in needed and (_TABLE.fullmatch(file.name) or _SEGMENT.fullmatch(file.name)):
            yield file


def _tables(folder: Path) -> dict[Path, int]:
    """Each with its generation."""
    try:
        tables = map(_TABLE.fullmatch, os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {folder / table[0]: int(table[1]) for table in tables if table}
