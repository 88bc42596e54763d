"""Reads versions in the names of folders, such as `1.9/`, `1.10/` and `v2/`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

# A bare number is a year, a chapter or a page of a list.
_NUMBERED = re.compile(
    r"(?=v\d|version|\d+\.[\dx])(?:v|version-?)?(?P<numbers>\d{1,9}(?:\.\d{1,9})*)(?:\.x)?"
    r"(?P<preview>[-.]?(?:a|alpha|b|beta|dev|rc)[-.]?\d*)?",
    re.IGNORECASE,
)
_YEAR_AND_MONTH = re.compile(r"(?:19|20)\d\d\.\d\d(?:\.\d\d)?")
_PREVIEW, _RELEASE, _ALIAS, _UNVERSIONED = range(4)
_NAMED = {"dev": _PREVIEW, "next": _PREVIEW, "latest": _ALIAS, "stable": _ALIAS, "current": _ALIAS}

Version = tuple[int, ...]
"""The one that readers want is the greatest: a release before any preview."""


def version_of(folder: str) -> Version | None:
    if found := _NUMBERED.fullmatch(folder):
        numbers = map(int, found["numbers"].split("."))
        is_date = _YEAR_AND_MONTH.fullmatch(folder)
        return None if is_date else (_PREVIEW if found["preview"] else _RELEASE, *numbers)
    return (_NAMED[folder],) if folder in _NAMED else None


def split_version(path: str) -> tuple[str, Version]:
    """The path without its first version, and that version.

    >>> split_version("en/1.10/tides.html")
    ('en/tides.html', (1, 1, 10))
    """
    parts = path.split("/")
    for number, folder in enumerate(parts[:-1]):
        if version := version_of(folder):
            return "/".join(parts[:number] + parts[number + 1 :]), version
    return path, (_UNVERSIONED,)


def lineages(paths: Iterable[str]) -> Iterator[list[str]]:
    """The paths that differ only in their version, the newest first."""
    alike = defaultdict(list)
    for path in paths:
        page, version = split_version(path)
        alike[page].append((version, path))
    for versions in alike.values():
        if len(versions) > 1:
            yield [path for _, path in sorted(versions, reverse=True)]
