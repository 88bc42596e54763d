"""Compiles a CSS selector into a function that finds its elements.

The syntax is more generous than a browser's in what passes as a name or a bare value: `#2nd`,
`[data-n=1]` and `[xml:lang=de]` need no escapes. That is why no CSS library parses for us.

A selector becomes chains of *steps*. Each step, be it a test or a combinator, turns one set of
elements into another in a single pass. So nothing backtracks, and time is linear in the page.
"""

import re
import sys
from array import array
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from typing import NoReturn

from ..scan.elements import FOREIGN, KNOWN, fold_case, names
from ..scan.syntax import SPACE
from .nesting import NONE
from .tree import ElementSet, Tree, from_flags

Step = Callable[[Tree, ElementSet], ElementSet]
"""Takes the elements that the steps before it found, and returns those that are found after it."""

_ALL = -1
"""The set with every bit. It stands for all elements, and the page need not be walked to say so."""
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


_WORD = re.compile(f"[^{SPACE}]+")
_OPERATORS: dict[str | None, Callable[[str, str], object]] = {
    None: lambda value, wanted: True,
    "=": str.__eq__,
    "~=": lambda value, wanted: wanted in _WORD.findall(value),
    "|=": lambda value, wanted: f"{value}-".startswith(f"{wanted}-"),
    "^=": lambda value, wanted: wanted and value.startswith(wanted),
    "$=": lambda value, wanted: wanted and value.endswith(wanted),
    "*=": lambda value, wanted: wanted,
}
"""Each compares a value that is known to contain the wanted text."""


def select(tree: Tree, selector: str) -> ElementSet:
    """Return the elements that `querySelectorAll` would, and those inside templates too."""
    return compile_selector(selector)(tree, _ALL)


@lru_cache(maxsize=256)
def compile_selector(text: str) -> Step:
    """Return the step that keeps the selector's matches. A bad selector raises `ValueError`."""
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

    def selector(self, depth: int) -> Step:
        if depth > _DEEPEST:
            self.refuse(f"brackets nest more than {_DEEPEST} deep")
        chains = [self.chain(depth)]
        while self.take(_COMMA):
            chains.append(self.chain(depth))
        if depth and not self.take(_CLOSE):
            self.refuse()
        return partial(_any_of, chains)

    def chain(self, depth: int) -> list[Step]:
        """Read `div > p.a` from the left: the divs, then their children, then those that pass."""
        steps = self.compound(depth)
        while combinator := self.take(_COMBINATOR):
            steps += _COMBINATORS[combinator[1]], *self.compound(depth)
        return steps

    def compound(self, depth: int) -> list[Step]:
        """Read the tests of one element, such as `p.a[id]`."""
        steps: list[Step] = []
        if element_type := self.take(_TYPE):
            name = fold_case(_unescape(element_type[1] or ""))
            steps.append(
                lambda tree, found: found & (tree.named(name) if name else tree.everything)
            )
        while more := self.qualifier(depth):
            steps += more
        return steps or self.refuse()

    def qualifier(self, depth: int) -> list[Step]:
        """Read a class, an id, an attribute's test or a pseudo-class, if one comes next."""
        if match := self.take(_CLASS_OR_ID):
            name, operator = ("class", "~=") if match[1] == "." else ("id", "=")
            return [partial(_having, name, operator, _unescape(match[2]), str)]
        if match := self.take(_ATTRIBUTE):
            name = fold_case(_unescape(match["name"]))
            value = _unescape(match["double"] or match["single"] or match["bare"] or "")
            in_any_case = match["flag"] in "iI" if match["flag"] else name in _VALUES_IN_ANY_CASE
            fold = fold_case if in_any_case else str
            return [partial(_having, name, match["operator"], fold(value), fold)]
        if match := self.take(_LOGIC):
            inner = self.selector(depth + 1)
            return [partial(_not, inner) if match[1].lower() == "not" else inner]
        if match := self.take(_PLACE):
            ends = {"first": [False], "last": [True], "only": [False, True]}[match[1].lower()]
            of_type = match[2].lower() == "of-type"
            return [partial(_nth, 0, 1, from_end, of_type, None) for from_end in ends]
        if match := self.take(_NTH):
            among = self.selector(depth + 1) if match["of"] else None
            return [partial(_nth, *_step_and_offset(match), match["last"], match["of_type"], among)]
        return []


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


# The steps.


def _any_of(chains: list[list[Step]], tree: Tree, found: ElementSet) -> ElementSet:
    """Keep the elements that any of the chains of steps leads to."""
    matched = 0
    for steps in chains:
        reached = _ALL
        for step in steps:
            reached = reached and step(tree, reached)
        matched |= reached
    return found & matched


def _not(selector: Step, tree: Tree, found: ElementSet) -> ElementSet:
    return found & tree.everything & ~selector(tree, found)


def _having(
    attribute: str,
    operator: str | None,
    wanted: str,
    fold: Callable[[str], str],
    tree: Tree,
    found: ElementSet,
) -> ElementSet:
    """Keep the elements whose attribute passes a test. Each distinct value is tested once."""
    holds, groups = _OPERATORS[operator], tree.values(attribute)
    values = zip(map(fold, groups), groups.values(), strict=True)
    passing = (group for value, group in values if wanted in value and holds(value, wanted))
    return found & tree.set_of(chain.from_iterable(passing))


def _nth(
    step: int,
    offset: int,
    from_end: object,
    of_type: object,
    among: Step | None,
    tree: Tree,
    found: ElementSet,
) -> ElementSet:
    """Keep the elements whose number among their siblings is `step * n + offset` for some n."""
    counted = array("q", tree.members(among(tree, _ALL) if among else tree.everything))
    seen: Counter[int] = Counter()
    flags = bytearray(len(tree))
    for element in reversed(counted) if from_end else counted:
        family = tree.columns.parents[element]
        if of_type:  # One number for a parent and a name takes less memory than a pair.
            family += tree.columns.codes[element] * len(tree)
        seen[family] += 1
        steps, rest = divmod(seen[family] - offset, step or 1)
        flags[element] = steps >= 0 and not (rest if step else steps)
    return found & from_flags(flags)


def descendants(tree: Tree, elements: ElementSet) -> ElementSet:
    """Return the elements that lie inside any of these."""
    if not elements:
        return 0
    flags, afters = bytearray(len(tree)), tree.columns.afters
    for element in tree.outermost(elements):
        flags[element + 1 : afters[element]] = b"\1" * (afters[element] - element - 1)
    return from_flags(flags)


def _children(tree: Tree, elements: ElementSet) -> ElementSet:
    return tree.set_of(chain.from_iterable(map(tree.children, tree.members(elements))))


def _next_siblings(tree: Tree, elements: ElementSet) -> ElementSet:
    return tree.set_of(e for e in map(tree.next_sibling, tree.members(elements)) if e != NONE)


def _later_siblings(tree: Tree, elements: ElementSet) -> ElementSet:
    flags = bytearray(len(tree))
    for element in tree.members(elements):
        while (element := tree.next_sibling(element)) != NONE and not flags[element]:
            flags[element] = 1
    return from_flags(flags)


_COMBINATORS = {None: descendants, ">": _children, "+": _next_siblings, "~": _later_siblings}
