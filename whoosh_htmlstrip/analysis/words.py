"""Finding words in any script."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from whoosh.analysis import Token, Tokenizer

from ..offsets import running_source_span
from ..page.options import require_text
from .folding import HANGUL, JAMO, MARK, RAISED, UNSPACED, fold

# These patterns read a text's shape, not the text.
_LETTER = f"a-zA-Z0-9{RAISED}"
_WORD = re.compile(
    rf"""[a-zA-Z0-9]++ (?! [_+#{MARK}{RAISED}] | \.[_{_LETTER}] )
    | [a-zA-Z] (?: \+\+ | \# ) (?! [a-zA-Z] )
    | ( {UNSPACED} {MARK}*+ ) (?= (?: \s*+ ( {UNSPACED} {MARK}*+ ) )? )
    | ( [{HANGUL}{JAMO}] {MARK}*+ ) (?= ( [{HANGUL}{JAMO}] {MARK}*+ )? )
    | ( [_{_LETTER}] [_{_LETTER}{MARK}]*+ (?> \.[_{_LETTER}] [_{_LETTER}{MARK}]*+ )*+ )""",
    re.VERBOSE | re.ASCII,
)
_NAME = 5
_PART = re.compile(f"[{_LETTER}][{_LETTER}{MARK}]*+")
_RAISED_OR_NOT = re.compile(f"{RAISED}++|[^{RAISED}]++")

_Found = tuple[str, int, int, bool]
"""A word, its span in the folded text, and whether it is another reading of the word before it."""


class _Word(Token):  # type: ignore[misc]
    is_variant = False


class UnicodeAnalyzer(Tokenizer):  # type: ignore[misc]
    """Finds every word, in any script, and folds its case, width and optional accents.

    >>> [token.text for token in UnicodeAnalyzer()("Straße, CAFÉ; C++ os.path", mode="query")]
    ['strasse', 'cafe', 'c++', 'os', 'path']

    A document also gets variants, which share a position: each name whole, and each pair of
    characters in a script without spaces. A query's tokens are always among a document's.
    """

    __module__ = "whoosh_htmlstrip"

    def __call__(
        self,
        value: str,
        positions: bool = False,
        chars: bool = False,
        keeporiginal: bool = False,
        removestops: bool = True,
        start_pos: int = 0,
        start_char: int = 0,
        tokenize: bool = True,
        mode: str = "",
        **arguments: Any,
    ) -> Iterator[Token]:
        folded, shape = fold(require_text(value))
        text = folded.text.lower()
        if tokenize:
            words = _words(text, shape, for_query=mode == "query")
        else:  # A prefix, a wildcard or the end of a range.
            words = iter([(_lowered(text.strip()), 0, len(text), False)])
        source_span = running_source_span(folded) if folded.text != value else None
        token, position = _Word(positions, chars, removestops, mode, **arguments), start_pos - 1
        for token.text, start, end, token.is_variant in words:
            token.pos = position = position + (not token.is_variant)
            if source_span:
                start, end = source_span(start, end)
            token.startchar, token.endchar = start + start_char, end + start_char
            token.boost, token.stopped = 1.0, False
            if keeporiginal:
                token.original = value[start:end]
            yield token

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def _words(text: str, shape: str, for_query: bool) -> Iterator[_Found]:
    for match in _WORD.finditer(shape):
        start, end = match.span()
        group = match.lastindex
        if not group:
            yield text[start:end], start, end, False
        elif group == _NAME:
            yield from _in_name(text, shape, start, end, for_query)
        else:
            # Pairs find a word in running text. A line break may fall inside it.
            next_start, next_end = match.span(group)
            has_pair = next_start == end if for_query else next_start >= end
            if not (for_query and has_pair):
                yield text[start:end], start, end, False
            if has_pair:
                yield text[start:end] + text[next_start:next_end], start, next_end, not for_query


def _in_name(text: str, shape: str, start: int, end: int, for_query: bool) -> Iterator[_Found]:
    """The parts of `snake_case` or `dotted.name`, and a word with marks or raised digits."""
    is_first = True
    for part in _PART.finditer(shape, start, end):
        first, last = part.span()
        has_raised = RAISED in part[0]
        yield _lowered(text[first:last]) if has_raised else text[first:last], first, last, False
        if has_raised and not for_query and part[0].strip(RAISED):
            for piece in _RAISED_OR_NOT.finditer(shape, first, last):
                yield _lowered(text[piece.start() : piece.end()]), *piece.span(), True
        if is_first and not for_query and last - first < end - start:
            yield text[start:end], start, end, True
        is_first = False
    if is_first:
        yield text[start:end], start, end, False


def _lowered(word: str) -> str:
    """Bring raised digits down."""
    return unicodedata.normalize("NFKC", word)
