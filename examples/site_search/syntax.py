"""From what a person typed to a tree. Whatever isn't good syntax is read as words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

# Options and placeholders such as -v, --force, %s and \d, whose signs the analyzer drops.
SYMBOL = re.compile(r"[-%\\$@#](?<![\w%\\$@#-].)-?[A-Za-z][\w-]*")

_BINARY = ("REQUIRE", "ANDMAYBE", "ANDNOT", "OR", "AND")  # The loosest first, as in Whoosh.
_OPERATORS = (*_BINARY, "NOT")
_QUOTES = '"“”„«»「」'
_TOKEN = re.compile(
    rf"""
      [{_QUOTES}] (?P<phrase>[^{_QUOTES}]*) [{_QUOTES}] (?:~(?P<slop>[1-9][0-9]*))?
    | (?<!\w) ‘ (?P<single>[^‘]*?) ’ (?!\w)
    | (?P<bracket>[()])
    | (?:(?<=[{_QUOTES})])|(?<=[^\W\d]{{3}})) \^ (?P<boost>[0-9]+(?:\.[0-9]+)?)
    | (?P<word> (?: [^\s(){_QUOTES}\[\]{{}}<>,;=^，、。] | (?<![^\W\d]{{3}})\^ )+ )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Words:
    """A word, a name such as os.path, or a quoted phrase."""

    text: str
    quoted: bool = False
    slop: int = 1
    boost: float = 1


@dataclass(frozen=True)
class Group:
    operator: str
    parts: tuple["Node", ...]
    boost: float = 1


Node = Words | Group
_Token = Words | str | float  # An operator or a bracket is a str, and a boost a float.


class _MisplacedOperator(Exception):
    pass


def parse(text: str, is_wording: Callable[[str], bool]) -> Node:
    """`is_wording` says whether a run such as IS NOT NULL means itself."""
    tokens = _without_lone_brackets(_join_wording(list(_tokens(text)), is_wording))
    try:
        return _sequence(tokens[::-1])
    except _MisplacedOperator:
        return _sequence([Words(t) if t in _OPERATORS else t for t in reversed(tokens)])


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        if match["boost"]:
            yield float(match["boost"])
        elif match["bracket"] or match["word"] in _OPERATORS:
            yield match[0]
        elif match["word"]:
            yield Words(match["word"])
        else:
            yield Words(match["phrase"] or match["single"] or "", True, int(match["slop"] or 1))


def _join_wording(tokens: list[_Token], is_wording: Callable[[str], bool]) -> list[_Token]:
    joined: list[_Token] = []
    while tokens:
        token = tokens.pop(0)
        if token in _OPERATORS and tokens and isinstance(tokens[0], Words):
            run = f"{token} {tokens[0].text}"
            if joined and isinstance(joined[-1], Words) and is_wording(f"{joined[-1].text} {run}"):
                token = Words(f"{joined.pop().text} {run}", quoted=True)
            elif token == "NOT" and is_wording(run):
                token = Words(run, quoted=True)
            if isinstance(token, Words):
                del tokens[0]
        joined.append(token)
    return joined


def _without_lone_brackets(tokens: list[_Token]) -> list[_Token]:
    unclosed, unopened = [], []
    for number, token in enumerate(tokens):
        if token == "(":
            unclosed.append(number)
        elif token == ")":
            unclosed.pop() if unclosed else unopened.append(number)
    return [token for number, token in enumerate(tokens) if number not in unclosed + unopened]


def _sequence(stack: list[_Token]) -> Node:
    parts = []
    while stack and stack[-1] != ")":
        if isinstance(stack[-1], float):  # It follows nothing that can be boosted.
            stack.pop()
        else:
            parts.append(_expression(stack))
    return parts[0] if len(parts) == 1 else Group("AND", tuple(parts))


def _expression(stack: list[_Token], loosest: int = 0) -> Node:
    node = _operand(stack)
    while stack and stack[-1] in _BINARY[loosest:]:
        operator = stack.pop()
        node = Group(operator, (node, _expression(stack, _BINARY.index(operator) + 1)))
    return node


def _operand(stack: list[_Token]) -> Node:
    node = stack.pop() if stack else None
    if node == "NOT":
        return Group("NOT", (_operand(stack),))
    if node == "(":
        node = _sequence(stack)
        stack.pop()
    if not isinstance(node, Node):
        raise _MisplacedOperator
    return replace(node, boost=stack.pop()) if stack and isinstance(stack[-1], float) else node
