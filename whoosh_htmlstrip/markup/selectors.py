"""The simple CSS selectors: those that can be decided from a start tag alone."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from .elements import fold_case
from .syntax import SPACE

_NAME = r"(?:[\w-]|\\[^\w\s])+"
_PART = re.compile(
    rf"""(?P<tag> (?=[a-zA-Z]) {_NAME} ) | \.(?P<class> {_NAME} ) | \#(?P<id> {_NAME} )
    | \[ \s* (?P<attribute> {_NAME} (?: :{_NAME} )? ) \s*
      (?: = \s* (?: "(?P<double> [^"\\]* )" | '(?P<single> [^'\\]* )'
                  | (?P<bare> [^\s\]\["'\\=]+ ) ) \s* )? \]""",
    re.VERBOSE,
)
_COMMA = re.compile(r"\s*,\s*")
_CLASS_NAME = re.compile(f"[^{SPACE}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")


class Condition(NamedTuple):
    attribute: str
    value: str | None = None
    among_words: bool = False

    def holds(self, actual: str | None) -> bool:
        if actual is None or self.value is None:
            return actual is not None
        if self.among_words:
            return self.value in _CLASS_NAME.findall(actual)
        return self.value == actual

    def hint(self) -> str:
        """Something that the text of every matching tag holds, numeric references aside."""
        words = _ASCII_WORD.findall(fold_case(self.value or ""))
        words = words or _ASCII_WORD.findall(self.attribute)
        return max(words, key=len, default="<")


class Compound(NamedTuple):
    """Such as `a.external[href]`."""

    tag: str | None
    conditions: tuple[Condition, ...]

    def matches(self, name: str, value_of: Callable[[str], str | None]) -> bool:
        if self.tag not in (None, name):
            return False
        return all(condition.holds(value_of(condition.attribute)) for condition in self.conditions)


Selector = tuple[Compound, ...]


@lru_cache(maxsize=256)
def parse_selector(selector: str) -> Selector:
    text, position = selector.strip(), 0
    compounds = []
    while True:
        tag, conditions, start = None, [], position
        while (part := _PART.match(text, position)) and (position == start or not part["tag"]):
            position = part.end()
            if part["tag"]:
                tag = fold_case(_unescape(part["tag"]))
            else:
                conditions.append(_condition(part))
        compounds.append(Compound(tag, tuple(conditions)))
        if start < position == len(text):
            return tuple(compounds)
        comma = _COMMA.match(text, position)
        if position == start or not comma:
            raise ValueError(
                f"unsupported selector {selector!r}; supported are tag, .class, #id, [attr], "
                "[attr=value], compounds of these such as div.note, and comma lists"
            )
        position = comma.end()


def _condition(part: re.Match[str]) -> Condition:
    if part["class"]:
        return Condition("class", _unescape(part["class"]), among_words=True)
    if part["id"]:
        return Condition("id", _unescape(part["id"]))
    value = None if part.lastgroup == "attribute" else part[part.lastindex or 0]
    return Condition(fold_case(_unescape(part["attribute"])), value)


def _unescape(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name)
