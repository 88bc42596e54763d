"""Finding and reading the pages in a folder."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from w3lib.encoding import html_to_unicode

SUFFIXES = (".html", ".htm", ".xhtml")
LARGEST_PAGE_MB = 64


class Unreadable(Exception):
    """A file can't be indexed. The message says why."""


def find_pages(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """Paths relative to `folder`, with forward slashes."""
    for directory, _, names in os.walk(folder, onerror=on_error):
        for name in names:
            if name.lower().endswith(SUFFIXES):
                yield Path(directory, name).relative_to(folder).as_posix()


def is_file_inside(folder: Path, path: str) -> bool:
    """Whether the path, with its links followed, is a regular file within the folder."""
    try:
        return (folder / path).resolve().is_relative_to(folder) and (folder / path).is_file()
    except (OSError, RuntimeError, ValueError):  # Too long, a loop of links, or a NUL.
        return False


def version_of(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def read_page(folder: Path, path: str) -> str:
    if path != path.encode(errors="replace").decode():
        raise Unreadable("its name is not UTF-8")
    if not is_file_inside(folder, path):
        raise Unreadable("it is not a regular file inside the folder")
    try:
        if (folder / path).stat().st_size > LARGEST_PAGE_MB * 2**20:
            raise Unreadable(f"it is over {LARGEST_PAGE_MB} MB")
        _, source = html_to_unicode(None, (folder / path).read_bytes())
    except OSError as error:
        raise Unreadable(error.strerror) from None
    if "\0" in source[:100]:
        raise Unreadable("it is binary, or UTF-16 without a byte order mark")
    return source
