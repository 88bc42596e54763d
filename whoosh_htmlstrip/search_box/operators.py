"""Reads the quotes, operators and brackets in what a person typed, and gives a tree.

Whoosh's parser takes `why?` for a wildcard and raises on `NOT AND x`. People paste code and ask
questions, so here nothing is an error: whatever isn't good syntax is read as words.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from whoosh_htmlstrip.core.folding import fold

from .chunks import Chunk

LONGEST_TEXT = 300
"""So many characters hold a long question or an error message, and bound the work of any text."""

SYMBOL = re.compile(r"[-%\\$@#](?<![\w%\\$@#-].)-?[A-Za-z][\w-]*")
r"""A symbol is an option or a placeholder, such as `-v`, `--force`, `%s` or `\d`."""

SEQUENCE = "SEQUENCE"
"""This is the operator of parts that stand side by side, with no operator between them."""

_BINARY = ("REQUIRE", "ANDMAYBE", "ANDNOT", "OR", "AND")  # The loosest first, as in Whoosh.
OPERATORS = (*_BINARY, "NOT")
_LARGEST_BOOST = 1000.0
_QUOTES = '"“”„‟«»‹›「」『』＂〝〞〟｢｣'
_ACRONYM_SIGN = '(?<=[א-ת])["”](?=[א-ת])'
"""Hebrew has a quotation mark inside its acronyms."""
_OPENING_QUOTE = rf'(?! (?<=\d)["”] | {_ACRONYM_SIGN} ) [{_QUOTES}]'  # Not the inches of 27".
_LEXEME = re.compile(
    rf"""
      (?P<minus> (?<![^\s(]) - (?=[{_QUOTES}]) )
    | {_OPENING_QUOTE} (?P<phrase> (?: [^{_QUOTES}] | {_ACRONYM_SIGN} )* ) [{_QUOTES}]
      (?:~(?P<slop>[1-9][0-9]*))?
    | (?<!\w) [‘‚] (?P<single>[^‘‚]*?) [’‘] (?!\w)
    | (?P<bracket>[()])
    | (?:(?<=[{_QUOTES})])|(?<=[^\W\d]{{3}})) \^ (?P<boost>[0-9]+(?:\.[0-9]+)?)  # But not 2^8.
    | (?P<word> (?:
        [^\s(){_QUOTES}\[\]{{}}<>,;=^，、。]
      | (?<=\d),(?=\d) | (?<![^\W\d]{{3}})\^ | {_ACRONYM_SIGN}  # Signs that belong to the word.
      )+ )
    """,
    re.VERBOSE,
)
# Not `-f`, `-rf`, `--force` or `-1`. A word of another script may be that short.
_EXCLUSION = re.compile(r"-(?:\*?[^\W\d_][\w*]{2}|\w*[^\W\d\0-\x7f])")


@dataclass(frozen=True)
class Group:
    """A group is an operator with its operands."""

    operator: str
    parts: tuple["Node", ...]
    boost: float = 1.0


Node = Chunk | Group
_Lexemes = list[Node | str | float]  # An operator or a bracket is a str, and a boost a float.
_LiteralTest = Callable[[str], bool]


class _MisplacedOperator(Exception):
    pass


def shortened(text: str) -> str:
    """Cut a long text at a word, and blank its lone surrogates, which can't be looked up."""
    end = min(len(text), LONGEST_TEXT)
    folded, _ = fold(text[:end])
    if len(folded.text) > 2 * LONGEST_TEXT:  # One character may fold to a phrase, as ﷺ does.
        _, end = folded.source_span(0, LONGEST_TEXT)
    if end < len(text):
        up_to_a_space = re.match(r"(?s).*\S\s", text[: end + 1])
        text = up_to_a_space[0] if up_to_a_space else text[:end] + " "
    return re.sub("[\ud800-\udfff]", " ", text)


def tree_of(text: str, is_literal: _LiteralTest) -> Node:
    """Parse the text. `is_literal` says whether the index has `IS NOT NULL` or `-name` as such."""
    matches = list(_LEXEME.finditer(text))
    try:
        return _sequence(_stack_of(_lexemes(matches, is_literal)))
    except _MisplacedOperator:
        return _sequence(_stack_of([_as_text(m, is_literal) for m in matches if not m["minus"]]))


def _lexemes(matches: list[re.Match[str]], is_literal: _LiteralTest) -> _Lexemes:
    """Tell operators from text: `CREATE OR REPLACE` is a phrase in a manual of SQL."""
    lexemes: _Lexemes = []
    pending = matches[::-1]
    while pending:
        match = pending.pop()
        if match["word"] not in OPERATORS:
            lexemes.append("NOT" if match["minus"] else _as_text(match, is_literal))
            continue
        before = lexemes[-1] if lexemes else None
        literal = f"{match[0]} {pending[-1][0]}" if pending and pending[-1]["word"] else ""
        if literal and isinstance(before, Chunk) and is_literal(f"{before.text} {literal}"):
            lexemes[-1] = _quoted(match.string, before.start, pending.pop().end())
        elif literal.startswith("NOT ") and is_literal(literal):
            lexemes.append(_quoted(match.string, match.start(), pending.pop().end()))
        else:
            lexemes.append(match[0])
    return lexemes


def _quoted(text: str, start: int, end: int, slop: int = 1) -> Chunk:
    return Chunk(text[start:end], start, is_quoted=True, slop=slop)


def _as_text(match: re.Match[str], is_literal: _LiteralTest) -> Node | str | float:
    """Return the lexeme of a match that is not taken for an operator."""
    text = match.string
    if match["boost"]:
        return min(float(match["boost"]), _LARGEST_BOOST)
    if match["bracket"]:
        return match[0]
    if not match["word"]:
        start, end = match.span("single" if match["single"] else "phrase")
        return _quoted(text, start, end, int(match["slop"] or 1))
    chunk = Chunk(match[0], match.start())
    is_alone = text.strip() == chunk.text
    follows_a_sign = text[: chunk.start][-1:].strip(" \t\n\u3000\xa0(")
    if _EXCLUSION.match(chunk.text) and not (is_alone or follows_a_sign or is_literal(chunk.text)):
        return Group("NOT", (chunk.part(1),))
    return chunk


def _stack_of(lexemes: _Lexemes) -> _Lexemes:
    """Return the lexemes with the first on top, and without the brackets that have no partner."""
    stack: _Lexemes = []
    unopened = []
    for lexeme in reversed(lexemes):
        if lexeme == ")":
            unopened.append(len(stack))
        elif lexeme == "(":
            if not unopened:
                continue
            unopened.pop()
        stack.append(lexeme)
    return [lexeme for number, lexeme in enumerate(stack) if number not in unopened]


def _sequence(stack: _Lexemes) -> Node:
    parts: list[Node] = []
    while stack and stack[-1] != ")":
        if isinstance(stack[-1], float):  # It follows nothing that can be boosted.
            stack.pop()
            continue
        node = _expression(stack)
        # The brackets of `print(a, b)`, or of an aside in a question, group nothing.
        if isinstance(node, Group) and node.operator == SEQUENCE and node.boost == 1:
            parts += node.parts
        else:
            parts.append(node)
    return parts[0] if len(parts) == 1 else Group(SEQUENCE, tuple(parts))


def _expression(stack: _Lexemes, loosest: int = 0) -> Node:
    node = _operand(stack)
    while stack and stack[-1] in _BINARY[loosest:]:
        operator = str(stack.pop())
        node = Group(operator, (node, _expression(stack, _BINARY.index(operator) + 1)))
    return node


def _operand(stack: _Lexemes) -> Node:
    node = stack.pop() if stack else None
    if node == "NOT":
        return Group("NOT", (_operand(stack),))
    if node == "(":
        node = _sequence(stack)
        stack.pop()
    if not isinstance(node, Node):
        raise _MisplacedOperator
    if stack and isinstance(boost := stack[-1], float):
        stack.pop()
        return replace(node, boost=boost)
    return node
