"""Which elements a selector matches.

Each test and each combinator turns one set of elements into another in a single pass, so nothing
backtracks, and time is linear in the page for any selector.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from ..scan.elements import fold_case
from ..scan.syntax import SPACE
from .nesting import NONE
from .selectors import Attribute, Compound, Either, Named, Nth, Selector, Test, parse_selector
from .tree import ElementSet, Tree, from_flags

_WORD = re.compile(f"[^{SPACE}]+")
_OPERATORS: dict[str, Callable[[str, str], object]] = {
    "": lambda value, wanted: True,
    "=": lambda value, wanted: value == wanted,
    "~=": lambda value, wanted: wanted in _WORD.findall(value),
    "|=": lambda value, wanted: f"{value}-".startswith(f"{wanted}-"),
    "^=": lambda value, wanted: wanted and value.startswith(wanted),
    "$=": lambda value, wanted: wanted and value.endswith(wanted),
    "*=": lambda value, wanted: wanted,
}


def select(tree: Tree, selector: str) -> ElementSet:
    """The elements that `querySelectorAll` would give, and those inside templates too."""
    return _any_of(tree, parse_selector(selector))


def descendants(tree: Tree, elements: ElementSet) -> ElementSet:
    if not elements:
        return 0
    flags, afters = bytearray(len(tree)), tree.columns.afters
    for element in tree.outermost(elements):
        flags[element + 1 : afters[element]] = b"\1" * (afters[element] - element - 1)
    return from_flags(flags)


def _any_of(tree: Tree, selector: Selector) -> ElementSet:
    found = 0
    for compounds in selector:
        found |= _chain(tree, compounds)
    return found


def _chain(tree: Tree, compounds: tuple[Compound, ...]) -> ElementSet:
    """Match `div > p.a` from the left: the divs, then their children, then those that pass."""
    found = -1  # Every bit is set, and the page need not be walked to say so.
    for combinator, tests in compounds:
        if combinator and found:
            found = _COMBINATORS[combinator](tree, found)
        for test in tests:
            if found:
                found &= _passing(tree, test)
        if found < 0:
            found &= tree.everything
    return found


def _passing(tree: Tree, test: Test) -> ElementSet:
    match test:
        case Named(names):
            return tree.named(*names)
        case Attribute():
            return tree.set_of(chain.from_iterable(_groups_passing(tree, test)))
        case Either(selector, is_negated):
            return ~_any_of(tree, selector) if is_negated else _any_of(tree, selector)
        case Nth():
            return tree.set_of(_in_place(tree, test))


def _groups_passing(tree: Tree, test: Attribute) -> list[list[int]]:
    """The elements that pass, grouped by value, so that each value is tested once."""
    holds, wanted = _OPERATORS[test.operator], test.value
    groups = tree.values(test.name).items()
    if test.in_any_case:
        wanted = fold_case(wanted)
        folded = ((fold_case(value), group) for value, group in groups)
        return [group for value, group in folded if wanted in value and holds(value, wanted)]
    return [group for value, group in groups if wanted in value and holds(value, wanted)]


def _in_place(tree: Tree, nth: Nth) -> Iterator[int]:
    """The elements whose number among their siblings is `step * n + offset` for some n from 0."""
    counts = tree.flags(_any_of(tree, nth.among) if nth.among else tree.everything)
    parents, codes = tree.columns.parents, tree.columns.codes
    seen: Counter[int] = Counter()
    elements = range(len(tree))
    for element in reversed(elements) if nth.from_end else elements:
        if counts[element]:
            family = parents[element]
            if nth.of_type:  # One number for a parent and a name takes less memory than a pair.
                family += codes[element] * len(tree)
            seen[family] += 1
            steps, rest = divmod(seen[family] - nth.offset, nth.step or 1)
            if steps >= 0 and not (rest if nth.step else steps):
                yield element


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


_COMBINATORS = {" ": descendants, ">": _children, "+": _next_siblings, "~": _later_siblings}
