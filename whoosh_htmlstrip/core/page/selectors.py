"""The syntax of CSS selectors.

It is more generous than a browser's in what passes as a name or a bare value: `#2nd`,
`[data-n=1]` and `[xml:lang=de]` need no escapes. That is why no CSS library parses for us.
"""

from __future__ import annotations

import re
import sys
from functools import lru_cache
from typing import NamedTuple, NoReturn

from ..scan.elements import FOREIGN, KNOWN, fold_case, names


class Named(NamedTuple):
    names: tuple[str, ...]


class Attribute(NamedTuple):
    name: str
    operator: str = ""
    value: str = ""
    in_any_case: bool = False


class Either(NamedTuple):
    """`:is()`, `:where()` and `:not()`."""

    selector: Selector
    is_negated: bool


class Nth(NamedTuple):
    """Holds at the places `step * n + offset` among an element's siblings."""

    step: int
    offset: int
    from_end: bool
    of_type: bool
    among: Selector = ()


Test = Named | Attribute | Either | Nth


class Compound(NamedTuple):
    combinator: str
    """How it stands to the compound before it: one of " ", ">", "+" and "~", or "" at the start."""
    tests: tuple[Test, ...]


Selector = tuple[tuple[Compound, ...], ...]

_DEEPEST = 32
_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|[^\n])"
_NAME = rf"(?>[\w-]|[^\s\x00-\x7f]|{_ESCAPE})++"
_TYPE = re.compile(rf"\*|(?![\d-])({_NAME})")
_CLASS_OR_ID = re.compile(rf"([.#])({_NAME})")
_ATTRIBUTE = re.compile(
    rf"""\[ \s* (?P<name> {_NAME} (?: :{_NAME} )? ) \s*
    (?: (?P<operator> [~|^$*]?= ) \s*
        (?: "(?P<double> (?:[^"\\]|\\.)* )" | '(?P<single> (?:[^'\\]|\\.)* )'
          | (?P<bare> (?>[^\s\]\["'\\=]|{_ESCAPE})++ ) )
        \s* (?P<flag> [iIsS] )? \s* )? \]""",
    re.VERBOSE | re.DOTALL,
)
_LOGIC = re.compile(r":(not|is|where)\(\s*", re.IGNORECASE)
_PLACE = re.compile(r":(first|last|only)-(child|of-type)(?![\w(-])", re.IGNORECASE)
_NTH = re.compile(
    r""":nth-(?P<last> last- )? (?: child | (?P<of_type> of-type ) ) \( \s*
    (?: (?P<parity> odd | even ) | (?P<place> [+-]? [0-9]{1,20} )
      | (?P<step> [+-]? [0-9]{0,20} ) n (?P<shift> \s*[+-]\s* [0-9]{1,20} )? )
    (?: \s* \) | (?(of_type) (?!) | \s+ (?P<of> of ) \b \s* ) )""",
    re.VERBOSE | re.IGNORECASE,
)
_COMBINATOR = re.compile(r"\s*([>+~])\s*|\s+(?=[^\s,)])")
_COMMA = re.compile(r"\s*,\s*")
_CLOSE = re.compile(r"\s*\)")
_PART = re.compile(r"\s*(\[[^]]*]?|::?[\w-]*(?:\([^)]*\)?)?|\S+)")
_PREFIXED_NAME = re.compile(r"(?<![\w-])(?P<prefix>[\w-]++):[\w-]++(?!\()")  # ac:parameter

_VALUES_IN_ANY_CASE = names(
    "accept accept-charset align alink axis bgcolor charset checked clear codetype color compact"
    " declare defer dir direction disabled enctype face frame hreflang http-equiv lang language"
    " link media method multiple nohref noresize noshade nowrap readonly rel rev rules scope"
    " scrolling selected shape target text type valign valuetype vlink"
)


@lru_cache(maxsize=256)
def parse_selector(text: str) -> Selector:
    parser = _Parser(text)
    selector = parser.selector(depth=0)
    if text[parser.position :].strip():
        parser.refuse()
    return selector


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = len(text) - len(text.lstrip())

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def refuse(self, cause: str = "") -> NoReturn:
        part = _PART.match(self.text, self.position)
        cause = cause or (f"can't read {part[1]!r}" if part else "it ends too soon")
        for name in _PREFIXED_NAME.finditer(self.text):
            is_html = fold_case(name["prefix"]) in KNOWN - FOREIGN  # As in "a:hover".
            if name.end("prefix") == self.position and not is_html:
                escaped = name[0].replace(":", "\\:")
                cause += f"; if {name[0]} is one name, escape its colon: {escaped}"
        raise ValueError(f"unsupported selector {self.text!r}: {cause}")

    def selector(self, depth: int) -> Selector:
        if depth > _DEEPEST:
            self.refuse(f"brackets nest more than {_DEEPEST} deep")
        chains = [self.chain(depth)]
        while self.take(_COMMA):
            chains.append(self.chain(depth))
        if depth and not self.take(_CLOSE):
            self.refuse()
        return _with_names_gathered(chains)

    def chain(self, depth: int) -> tuple[Compound, ...]:
        compounds = [Compound("", self.tests(depth))]
        while combinator := self.take(_COMBINATOR):
            compounds.append(Compound(combinator[1] or " ", self.tests(depth)))
        return tuple(compounds)

    def tests(self, depth: int) -> tuple[Test, ...]:
        start, element_type = self.position, self.take(_TYPE)
        tests: list[Test] = []
        if element_type and element_type[1]:
            tests.append(Named((fold_case(_unescape(element_type[1])),)))
        while more := self.qualifier(depth):
            tests += more
        if self.position == start:
            self.refuse()
        return tuple(tests)

    def qualifier(self, depth: int) -> list[Test]:
        if match := self.take(_CLASS_OR_ID):
            name, operator = ("class", "~=") if match[1] == "." else ("id", "=")
            return [Attribute(name, operator, _unescape(match[2]))]
        if match := self.take(_ATTRIBUTE):
            name = fold_case(_unescape(match["name"]))
            value = _unescape(match["double"] or match["single"] or match["bare"] or "")
            in_any_case = match["flag"] in "iI" if match["flag"] else name in _VALUES_IN_ANY_CASE
            return [Attribute(name, match["operator"] or "", value, in_any_case)]
        if match := self.take(_LOGIC):
            return [Either(self.selector(depth + 1), match[1].lower() == "not")]
        if match := self.take(_PLACE):
            ends = {"first": [False], "last": [True], "only": [False, True]}[match[1].lower()]
            return [Nth(0, 1, from_end, match[2].lower() == "of-type") for from_end in ends]
        if match := self.take(_NTH):
            among = self.selector(depth + 1) if match["of"] else ()
            return [
                Nth(*_step_and_offset(match), bool(match["last"]), bool(match["of_type"]), among)
            ]
        return []


def _with_names_gathered(chains: list[tuple[Compound, ...]]) -> Selector:
    """`h1, h2, h3` is one test, and so one pass."""
    names: list[str] = []
    others = []
    for chain in chains:
        match chain:
            case [Compound(tests=[Named(more)])]:
                names += more
            case _:
                others.append(chain)
    return (*[(Compound("", (Named(tuple(names)),)),)] * bool(names), *others)


def _step_and_offset(nth: re.Match[str]) -> tuple[int, int]:
    if nth["parity"]:
        return 2, int(nth["parity"].lower() == "odd")
    if nth["place"]:
        return 0, int(nth["place"])
    step = nth["step"] if nth["step"].strip("+-") else f"{nth['step']}1"
    return int(step), int("".join((nth["shift"] or "0").split()))


def _unescape(name: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if not escape[1]:
            return escape[2].replace("\n", "")
        number = int(escape[1], 16)
        return chr(number) if 0 < number <= sys.maxunicode else "\ufffd"

    return re.sub(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", character, name, flags=re.DOTALL)
