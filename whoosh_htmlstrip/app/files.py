"""Finds and reads the pages in a folder. Nothing outside it is read, wherever its links lead."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from w3lib.encoding import html_to_unicode

from whoosh_htmlstrip.page_index.store.documents import LARGEST_PAGE_MB, is_too_large

SUFFIXES = (".html", ".htm", ".xhtml")


class Unreadable(Exception):
    """A file can't be indexed. The message says why."""


def is_page_name(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") for part in path.split("/"))


def find_pages(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """Yield the pages' paths, relative to `folder`. That of a link to a folder ends in a slash."""
    for directory, folders, names in os.walk(folder, onerror=on_error):
        prefix = "".join(f"{part}/" for part in Path(directory).relative_to(folder).parts)
        yield from (prefix + name for name in names if is_page_name(name))
        yield from (f"{prefix}{name}/" for name in folders if Path(directory, name).is_symlink())


def real_path(folder: Path, path: str) -> str | None:
    """Return the path with its links followed, if that is a regular file within the folder."""
    if Path(path).anchor:  # Windows would sign in to the host that `\\host\share` names.
        return None
    try:
        file = (folder / path).resolve()
        real = file.relative_to(folder).as_posix()
        # On Windows a hidden file has a second, short name without its dot, such as `ENV~1`.
        return real if file.is_file() and not (os.name == "nt" and is_hidden(real)) else None
    except (OSError, RuntimeError, ValueError):  # Too long, a loop of links, a NUL, or outside.
        return None


def read_bytes(folder: Path, path: str) -> bytes:
    if path != path.encode(errors="replace").decode():
        raise Unreadable("its name is not UTF-8")
    if not real_path(folder, path):
        raise Unreadable("it is not a regular file inside the folder")
    most = LARGEST_PAGE_MB * 2**20
    too_large = Unreadable(f"it is over {LARGEST_PAGE_MB} MB")
    try:
        if (folder / path).stat().st_size > most:
            raise too_large
        content = (folder / path).read_bytes()
    except OSError as error:
        raise Unreadable(error.strerror) from None
    # In UTF-8, a byte of another encoding may take three.
    if 3 * len(content) > most and is_too_large(decoded(content)):
        raise too_large
    return content


def decoded(content: bytes) -> str:
    _, source = html_to_unicode(None, content)
    if "\0" in source[:100]:
        raise Unreadable("it is binary, or UTF-16 without a byte order mark")
    return source


def reread(folder: Path, path: str) -> str:
    """Read a page that `read_bytes` has passed. Reading it anew spares keeping a site in memory."""
    try:
        return decoded((folder / path).read_bytes())
    except (OSError, Unreadable) as error:
        raise Unreadable(f"{path} changed while the site was read: {error}") from None
