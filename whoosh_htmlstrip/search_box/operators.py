"""Reads the quotes, operators and brackets in what a person typed, and gives a tree.

Whoosh's parser takes `why?` for a wildcard and raises on `NOT AND x`. People paste code and ask
questions, so here nothing is an error: whatever isn't good syntax is read as words.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from whoosh_htmlstrip.core.folding import fold

LONGEST_TEXT = 300
"""Characters. It holds a long question or an error message, and bounds the work of any text."""

SYMBOL = re.compile(r"[-%\\$@#](?<![\w%\\$@#-].)-?[A-Za-z][\w-]*")
r"""An option or a placeholder, such as `-v`, `--force`, `%s` or `\d`."""

SIDE_BY_SIDE = "SIDE BY SIDE"
"""The operator of parts that have none between them."""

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
class Chunk:
    """What stands between spaces, such as `os.path` or `why?`, or between quotes."""

    text: str
    start: int
    """Where it stands in the typed text."""
    is_quoted: bool = False
    slop: int = 1
    boost: float = 1.0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int) -> "Chunk":
        return replace(self, text=self.text[start:end], start=self.start + start)


@dataclass(frozen=True)
class Group:
    operator: str
    parts: tuple["Node", ...]
    boost: float = 1.0


Node = Chunk | Group
_Lexeme = Node | str | float  # An operator or a bracket is a str, and a boost a float.


class _MisplacedOperator(Exception):
    pass


def shortened(text: str) -> str:
    """The text, cut at a word if it is too long. Lone surrogates can't be looked up, so they go."""
    end = min(len(text), LONGEST_TEXT)
    folded, _ = fold(text[:end])
    if len(folded.text) > 2 * LONGEST_TEXT:  # One character may fold to a phrase, as ﷺ does.
        _, end = folded.source_span(0, LONGEST_TEXT)
    if end < len(text):
        up_to_a_space = re.match(r"(?s).*\S\s", text[: end + 1])
        text = up_to_a_space[0] if up_to_a_space else text[:end] + " "
    return re.sub("[\ud800-\udfff]", " ", text)


def tree_of(text: str, is_written: Callable[[str], bool]) -> Node:
    """Parse the text. `is_written` says whether the index has `IS NOT NULL` or `-name` as such."""
    matches = list(_LEXEME.finditer(text))
    lexemes = _with_wordings_joined(matches, is_written)
    try:
        return _side_by_side(_stack_of(lexemes))
    except _MisplacedOperator:
        lexemes = [_as_words(match, is_written) for match in matches if not match["minus"]]
        return _side_by_side(_stack_of(lexemes))


def _with_wordings_joined(
    matches: list[re.Match[str]], is_written: Callable[[str], bool]
) -> list[_Lexeme]:
    """`CREATE OR REPLACE` is a phrase in a manual of SQL, and `TCP OR UDP` is not."""
    lexemes: list[_Lexeme] = []
    pending = matches[::-1]
    while pending:
        match = pending.pop()
        if match["word"] not in OPERATORS:
            lexemes.append("NOT" if match["minus"] else _as_words(match, is_written))
            continue
        before = lexemes[-1] if lexemes else None
        wording = f"{match[0]} {pending[-1][0]}" if pending and pending[-1]["word"] else ""
        if wording and isinstance(before, Chunk) and is_written(f"{before.text} {wording}"):
            lexemes[-1] = _quoted(match.string, before.start, pending.pop().end())
        elif wording.startswith("NOT ") and is_written(wording):
            lexemes.append(_quoted(match.string, match.start(), pending.pop().end()))
        else:
            lexemes.append(match[0])
    return lexemes


def _quoted(text: str, start: int, end: int) -> Chunk:
    return Chunk(text[start:end], start, is_quoted=True)


def _as_words(match: re.Match[str], is_written: Callable[[str], bool]) -> _Lexeme:
    """The lexeme of a match that is not taken for an operator."""
    if match["boost"]:
        return min(float(match["boost"]), _LARGEST_BOOST)
    if match["bracket"]:
        return match[0]
    if not match["word"]:
        quoted = _quoted(match.string, *match.span("single" if match["single"] else "phrase"))
        return replace(quoted, slop=int(match["slop"] or 1))
    chunk = Chunk(match[0], match.start())
    is_alone = match.string.strip() == chunk.text
    follows_a_sign = match.string[: chunk.start][-1:].strip(" \t\n\u3000\xa0(")
    if _EXCLUSION.match(chunk.text) and not (is_alone or follows_a_sign or is_written(chunk.text)):
        return Group("NOT", (chunk.part(1, len(chunk.text)),))
    return chunk


def _stack_of(lexemes: list[_Lexeme]) -> list[_Lexeme]:
    """The lexemes with the first on top, and without the brackets that have no partner."""
    unclosed, unopened = [], []
    for number, lexeme in enumerate(lexemes):
        if lexeme == "(":
            unclosed.append(number)
        elif lexeme == ")" and unclosed:
            unclosed.pop()
        elif lexeme == ")":
            unopened.append(number)
    lone = {*unclosed, *unopened}
    return [lexeme for number, lexeme in enumerate(lexemes) if number not in lone][::-1]


def _side_by_side(stack: list[_Lexeme]) -> Node:
    parts: list[Node] = []
    while stack and stack[-1] != ")":
        if isinstance(stack[-1], float):  # It follows nothing that can be boosted.
            stack.pop()
        else:
            parts += _without_idle_brackets(_expression(stack))
    return parts[0] if len(parts) == 1 else Group(SIDE_BY_SIDE, tuple(parts))


def _without_idle_brackets(node: Node) -> Iterator[Node]:
    """Those of `print(a, b)`, or of an aside in a question, group nothing."""
    if isinstance(node, Group) and node.operator == SIDE_BY_SIDE and node.boost == 1:
        yield from node.parts
    else:
        yield node


def _expression(stack: list[_Lexeme], loosest: int = 0) -> Node:
    node = _operand(stack)
    while stack and stack[-1] in _BINARY[loosest:]:
        operator = str(stack.pop())
        node = Group(operator, (node, _expression(stack, _BINARY.index(operator) + 1)))
    return node


def _operand(stack: list[_Lexeme]) -> Node:
    node = stack.pop() if stack else None
    if node == "NOT":
        return Group("NOT", (_operand(stack),))
    if node == "(":
        node = _side_by_side(stack)
        stack.pop()
    if not isinstance(node, Node):
        raise _MisplacedOperator
    if stack and isinstance(boost := stack[-1], float):
        stack.pop()
        return replace(node, boost=boost)
    return node
