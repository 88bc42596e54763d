"""These char filters replace text, in documents and queries alike.

Each gives its changes as edits, and `CharFilter` builds the text and its map from those.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from ..offsets import Edit
from .chain import CharFilter


class MappingCharFilter(CharFilter):
    """Replaces each key with its value. The longest key wins, and output isn't read again.

    >>> MappingCharFilter({"ß": "ss"}).apply("Straße").text
    'Strasse'
    """

    __module__ = "whoosh_htmlstrip"

    def __init__(self, mapping: Mapping[str, str]) -> None:
        if not isinstance(mapping, Mapping):
            raise TypeError(f'mapping takes a dict such as {{"ß": "ss"}}, not {mapping!r}')
        for key, value in mapping.items():
            if not (isinstance(key, str) and isinstance(value, str)):
                raise TypeError(f"mapping: keys and values are str, not {key!r}: {value!r}")
            if not key:
                raise ValueError("mapping: a key can't be empty")
        self.mapping = dict(mapping)

    def edits(self, text: str) -> Iterator[Edit]:
        for match in _pattern_for(*self.mapping).finditer(text):
            yield match.start(), match.end(), self.mapping[match[0]]


@lru_cache
def _pattern_for(*keys: str) -> re.Pattern[str]:
    """Compile a pattern that matches the longest of the keys."""
    if not keys:
        return re.compile("(?!)")
    # The lookahead spares most characters from being tried against every key.
    initials = "".join(sorted({re.escape(key[0]) for key in keys}))
    longest_first = "|".join(map(re.escape, sorted(keys, key=len, reverse=True)))
    return re.compile(f"(?=[{initials}])(?:{longest_first})")


class PatternReplaceCharFilter(CharFilter):
    r"""Replaces as `re.sub` does. Every part of a replacement maps to the whole match.

    >>> PatternReplaceCharFilter(r"(\d+)-(\d+)", r"\1\2").apply("call 555-0100").text
    'call 5550100'
    """

    __module__ = "whoosh_htmlstrip"

    def __init__(
        self, pattern: str | re.Pattern[str], replacement: str | Callable[[re.Match[str]], str]
    ) -> None:
        if not (isinstance(replacement, str) or callable(replacement)):
            raise TypeError(f"replacement takes a str or a function, not {replacement!r}")
        try:
            self.pattern = re.compile(pattern)
            self.pattern.sub(replacement if isinstance(replacement, str) else "", "")
        except (re.error, IndexError) as error:
            raise ValueError(f"can't replace {pattern!r} with {replacement!r}: {error}") from None
        self.replacement = replacement

    def edits(self, text: str) -> Iterator[Edit]:
        for match in self.pattern.finditer(text):
            if (replacement := self._expand(match)) != match[0]:
                yield match.start(), match.end(), replacement

    def _expand(self, match: re.Match[str]) -> str:
        if callable(self.replacement):
            return self.replacement(match)
        return match.expand(self.replacement) if "\\" in self.replacement else self.replacement
