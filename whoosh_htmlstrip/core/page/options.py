"""This module defines the stripping options, and checks what users pass in.

Every function and class that strips takes the same keywords. They are checked here, once, so that
a mistake raises where it was made and names its cause. They are then put in one form that can be
hashed, by which `rules.py` caches and an index compares them.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from ..scan.elements import fold_case
from ..scan.syntax import SPACE, TAG_NAME
from .matching import compile_selector

_ATTRIBUTE_NAME = rf"""[^{SPACE}/<>="']+"""


class StripOptions(TypedDict, total=False):
    """`strip_html` takes these keywords, and so does everything else that strips.

    `None` is the default.
    """

    exclude: str | None
    """A selector for elements to drop with their content."""
    include: str | None
    """A selector for the only elements to keep, in a page that has any."""
    attributes: Mapping[str, Iterable[str]] | None
    """Attributes to read as text, by selector: `{"img": ["alt"], "*": ["title"]}`."""
    escaped_tags: Iterable[str] | None
    """Names of tags to keep as written."""
    inline_tags: Iterable[str] | None
    """Names of the tags that don't separate words, in place of HTML's."""
    keep_cdata: bool | None
    """Keep the content of CDATA sections as literal text."""
    bare_entities: bool | None
    """Read references that lack their semicolon, as HTML5 does."""
    keep_ruby: bool | None
    """Keep ruby readings, set off by spaces."""


class Options(NamedTuple):
    """This class holds `StripOptions` in a form that can be hashed.

    Make one with `Options.checked`.
    """

    escaped_tags: tuple[str, ...] = ()
    inline_tags: tuple[str, ...] | None = None
    keep_cdata: bool = False
    bare_entities: bool = False
    keep_ruby: bool = False
    exclude: str | None = None
    include: str | None = None
    attributes: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Options":
        check_known(given, _CHECKS)
        return cls(**{k: _CHECKS[k](k, value) for k, value in given.items() if value is not None})

    def given(self) -> dict[str, Any]:
        """Return the plain keywords that make these options again. An index stores them."""
        defaults = self._field_defaults
        given = {name: value for name, value in self._asdict().items() if value != defaults[name]}
        if self.attributes:
            given["attributes"] = dict(self.attributes)
        return given

    def adding(self, include: str | None, exclude: str | None) -> "Options":
        """Return these options with more selectors."""
        return self._replace(
            include=", ".join(filter(None, [self.include, include])) or None,
            exclude=", ".join(filter(None, [self.exclude, exclude])) or None,
        )


def check_known(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise TypeError(f"unknown option {min(unknown)!r}; the options are {', '.join(known)}")


def require_text(value: object) -> str:
    if not isinstance(value, str):
        advice = "; decode it first" if isinstance(value, bytes | bytearray | memoryview) else ""
        raise TypeError(f"expected a str, not {type(value).__name__}{advice}")
    return str.__str__(value)  # A subclass such as MarkupSafe's would escape what we add to it.


def check_flag(option: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{option} takes True or False, not {value!r}")
    return value


def check_count(option: str, value: object) -> int:
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{option} takes a whole number, not {value!r}")
    if value < 1:
        raise ValueError(f"{option} must be at least 1, not {value}")
    return value


def check_range(start: int, end: int, text: str, name: str) -> None:
    """Raise unless `start:end` is a range of `text`, which the message calls `name`."""
    for edge, value in ("start", start), ("end", end):
        if not isinstance(value, int) or isinstance(value, bool):
            raise TypeError(f"{edge} takes an index into {name}, not {value!r}")
    if start > end:
        raise ValueError(f"the range {start}:{end} starts after its end")
    if start < 0 or end > len(text):
        raise ValueError(f"the range {start}:{end} is outside {name}, which is 0:{len(text)}")


def check_selector(option: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f'{option} takes a selector such as "nav, .sidebar", not {value!r}')
    try:
        compile_selector(value)
    except ValueError as error:
        raise ValueError(f"{option}: {error}") from None
    return str(value)


def _check_names(option: str, value: object, pattern: str = TAG_NAME) -> tuple[str, ...]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise TypeError(f"{option} takes a list of names, not {value!r}")
    names = set()
    for name in value:
        if not isinstance(name, str):
            raise TypeError(f"{option}: a name is a str, not {name!r}")
        if not re.fullmatch(pattern, name) or "," in name:
            raise ValueError(f"{option}: {name!r} is not a name")
        names.add(fold_case(str(name)))
    return tuple(sorted(names))


def _check_attributes(option: str, value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(value, Mapping):
        raise TypeError(f'{option} takes a mapping such as {{"img": ["alt"]}}, not {value!r}')
    return tuple(
        sorted(
            (
                check_selector(option, selector),
                _check_names(f"{option}[{selector!r}]", names, _ATTRIBUTE_NAME),
            )
            for selector, names in value.items()
        )
    )


_CHECKS: dict[str, Any] = {
    "escaped_tags": _check_names,
    "inline_tags": _check_names,
    "keep_cdata": check_flag,
    "bare_entities": check_flag,
    "keep_ruby": check_flag,
    "exclude": check_selector,
    "include": check_selector,
    "attributes": _check_attributes,
}
