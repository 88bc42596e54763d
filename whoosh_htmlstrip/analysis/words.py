"""Finding words in any script."""

import re
import unicodedata
from collections.abc import Generator, Iterator
from functools import cache
from typing import Any

from whoosh.analysis import Token, Tokenizer

from ..offsets import MappedText, copied_stretches
from ..page.options import check_flag, require_text
from .folding import HANGUL, JAMO, MARK, RAISED, UNSPACED, fold
from .tokens import Word

# These patterns read a text's shape, not the text.
_LETTER = f"a-zA-Z0-9{RAISED}"
_NAME_PIECE = f"[_{_LETTER}][_{_LETTER}{MARK}]*+"
_PLAIN, _NAME = 1, 2  # The other groups are a character, and the one after it.
_PART = re.compile(f"[{_LETTER}][{_LETTER}{MARK}]*+")
_RAISED_OR_NOT = re.compile(f"{RAISED}++|[^{RAISED}]++")


@cache
def _word_pattern(dotted_names: bool) -> re.Pattern[str]:
    dot = r"\." if dotted_names else "(?!)"
    return re.compile(
        rf"""[^_{_LETTER}{UNSPACED}{HANGUL}{JAMO}]*+ (?:
          ( [a-zA-Z0-9]++ (?! [_+#{MARK}{RAISED}] | {dot} [_{_LETTER}] )
          | [a-zA-Z] \+\+ | [A-Z] \# | [a-z] \# (?! [a-zA-Z] ) )
        | ( {_NAME_PIECE} (?> {dot} {_NAME_PIECE} )*+ )
        | ( {UNSPACED} {MARK}*+ (?= (?: \s*+ ( {UNSPACED} {MARK}*+ ) )? ) )
        | ( [{HANGUL}{JAMO}] {MARK}*+ (?= ( [{HANGUL}{JAMO}] {MARK}*+ )? ) )
        | \Z )""",
        re.VERBOSE | re.ASCII,
    )


class _Token(Token):  # type: ignore[misc]
    is_variant = False
    origin = 0
    """Where `original`, the word as it was written, starts."""


class UnicodeAnalyzer(Tokenizer):  # type: ignore[misc]
    """Finds every word, in any script, and folds its case, width and optional accents.

    >>> [token.text for token in UnicodeAnalyzer()("Straße, CAFÉ; C++ os.path", mode="query")]
    ['strasse', 'cafe', 'c++', 'os', 'path']

    A document also gets variants, which share a position: each `snake_case` name whole, and each
    pair of characters in a script without spaces. A query's tokens are always among a document's.

    :param dotted_names: also index `os.path` whole, so that `os.pa*` finds it. It costs time.
    """

    __module__ = "whoosh_htmlstrip"

    dotted_names = False

    def __init__(self, *, dotted_names: bool = False) -> None:
        if check_flag("dotted_names", dotted_names):
            self.dotted_names = True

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
        value = require_text(value)
        if tokenize:
            words = self.find_words(value, for_query=mode == "query")
        else:  # A prefix, a wildcard or the end of a range.
            words = iter(
                [(_lowered(fold(value)[0].text.lower().strip()), 0, 0, len(value), False, None)]
            )
        token = _Token(positions, chars, removestops, mode, **arguments)
        for token.text, position, start, end, token.is_variant, _ in words:
            token.pos = position + start_pos
            token.startchar, token.endchar = start + start_char, end + start_char
            token.boost, token.stopped = 1.0, False
            token.original, token.origin = value[start:end], start + start_char
            yield token

    def find_words(self, text: str, for_query: bool = False) -> Iterator[Word]:
        folded, shape = fold(text)
        matches = _word_pattern(self.dotted_names).finditer(shape)
        words = _words(matches, folded.text.lower(), shape, for_query)
        return words if folded.text == text else _unfolded(words, folded)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({'dotted_names=True' * self.dotted_names})"


def _unfolded(words: Iterator[Word], folded: MappedText) -> Iterator[Word]:
    next_stretch = copied_stretches(folded).__next__
    low = high = shift = 0
    for term, position, start, end, is_variant, _ in words:
        while start >= high:
            low, high, shift = next_stretch()
        if low <= start and end <= high:
            yield term, position, start + shift, end + shift, is_variant, None
        else:
            yield term, position, *folded.source_span(start, end), is_variant, None


def _words(
    matches: Iterator[re.Match[str]], text: str, shape: str, for_query: bool
) -> Iterator[Word]:
    position = -1
    for match in matches:
        position += 1
        start, end = match.span(_PLAIN)
        if start >= 0:
            yield text[start:end], position, start, end, False, None
            continue
        if not (group := match.lastindex):
            return
        start, end = match.span(group)
        if group == _NAME:
            position = yield from _in_name(text, shape, position, start, end, for_query)
        else:
            # Pairs find a word in running text. A line break may fall inside it.
            next_start, next_end = match.span(group + 1)
            has_pair = next_start == end if for_query else next_start >= end
            if not (for_query and has_pair):
                yield text[start:end], position, start, end, False, None
            if has_pair:
                pair = text[start:end] + text[next_start:next_end]
                yield pair, position, start, next_end, not for_query, None


def _in_name(
    text: str, shape: str, first_position: int, start: int, end: int, for_query: bool
) -> Generator[Word, None, int]:
    """The parts of `snake_case` or `dotted.name`, or a word with marks or raised digits."""
    position = first_position - 1
    for position, part in enumerate(_PART.finditer(shape, start, end), first_position):
        first, last = part.span()
        if RAISED not in part[0]:
            yield text[first:last], position, first, last, False, None
        else:
            yield _lowered(text[first:last]), position, first, last, False, None
            pieces = (
                ()
                if for_query or not part[0].strip(RAISED)
                else _RAISED_OR_NOT.finditer(shape, first, last)
            )
            for low, high in map(re.Match.span, pieces):
                yield _lowered(text[low:high]), position, low, high, True, None
        if position == first_position and not for_query and last - first < end - start:
            yield text[start:end], position, start, end, True, None
    if position < first_position:
        yield text[start:end], first_position, start, end, False, None
    return max(position, first_position)


def _lowered(word: str) -> str:
    """Bring raised digits down."""
    return unicodedata.normalize("NFKC", word)
