"""Reads versions in the names of folders, such as `1.9/`, `v2/`, `2024.10/` and `stable/`.

Such a folder may as well be a chapter, a month or an engine. Only the text of its pages can tell.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import packaging.version

_NUMBERED = re.compile(r"(?:version-?|v|(?=\d+\.))(?P<number>\d.*?)(?:\.x)?", re.IGNORECASE)
"""A bare number is a year, a chapter or a page of a list."""
_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.(?:19|20)\d\d")
"""As a version, 28.11.2023 would come after 02.12.2024."""
_PREVIEW, _RELEASE, _ALIAS, _NO_FOLDER = range(4)
_NAMED = {"dev": _PREVIEW, "next": _PREVIEW, "latest": _ALIAS, "stable": _ALIAS, "current": _ALIAS}


class Version(NamedTuple):
    """The greatest version is the one that readers want, so a release is above any preview."""

    kind: int
    number: packaging.version.Version = packaging.version.Version("0")


UNVERSIONED = Version(_NO_FOLDER)


def split_version(path: str) -> tuple[str, Version]:
    """Return the path without its first version, and that version.

    >>> split_version("en/1.10/tides.html")
    ('en/tides.html', Version(kind=1, number=<Version('1.10')>))
    """
    parts = path.split("/")
    for place, folder in enumerate(parts[:-1]):
        if version := _version_of(folder):
            return "/".join(parts[:place] + parts[place + 1 :]), version
    return path, UNVERSIONED


def lineages(paths: Iterable[str]) -> Iterator[list[str]]:
    """Group the paths that differ only in their version, with the newest of each group first."""
    alike = defaultdict(list)
    for path in paths:
        page, version = split_version(path)
        alike[page].append((version, path))
    for versions in alike.values():
        yield [path for _, path in sorted(versions, reverse=True)]


@lru_cache
def _version_of(folder: str) -> Version | None:
    if folder in _NAMED:
        return Version(_NAMED[folder])
    numbered = _NUMBERED.fullmatch(folder)
    if not numbered or _DAY_FIRST.fullmatch(folder):
        return None
    try:
        number = packaging.version.Version(numbered["number"])
    except packaging.version.InvalidVersion:
        return None
    return Version(_PREVIEW if number.is_prerelease else _RELEASE, number)
