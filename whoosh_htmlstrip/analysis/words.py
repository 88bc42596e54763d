"""Finding words in any script.

Python's `\\w` cuts a Hindi word at each vowel sign, and takes a Chinese sentence for one word. So
we fold the text, and run one pattern over its shape: a string as long as the text, in which each
character that isn't ASCII is replaced by its kind. A match's span in the shape is the word's span
in the text.

A query gets one term for each position. A document gets those and variants, so that a query's
terms are always a phrase in a document that has its text.
"""

import re
import unicodedata
from collections.abc import Collection, Generator, Iterator
from functools import cache
from typing import Any

from whoosh.analysis import Token, Tokenizer

from ..folding import HANGUL, JAMO, MARK, RAISED, UNSPACED, fold
from ..offsets import MappedText, copied_stretches, keeps_offsets
from ..page.options import check_flag, require_text
from .nearby import matches_near, places_of
from .spelling import has_respelling, respelled
from .tokens import Word

# These patterns read a text's shape, not the text.
_LETTER = f"a-zA-Z0-9{RAISED}"
_NAME_PIECE = f"[_{_LETTER}][_{_LETTER}{MARK}]*+"
_PLAIN, _NAME = 1, 2  # The other groups are a character, and the one after it.
_PART = re.compile(f"[{_LETTER}][{_LETTER}{MARK}]*+")
_RAISED_OR_NOT = re.compile(f"{RAISED}++|[^{RAISED}]++")


@cache
def _word_pattern(dotted_names: bool) -> re.Pattern[str]:
    """Skips to the next word, and matches it in one of four ways, or else matches the end.

    They are: a plain word, `C++` or `C#`; a name, or a word with marks or raised digits; a
    character of an unspaced script; and a Korean syllable. The last two look ahead for a pair.
    """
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

    A document also gets variants, which share a position: each `snake_case` name whole, each pair
    of characters in a script without spaces, and the spelling that people type, as `елка` for
    "ёлка". A query's tokens are always among a document's.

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
            term = _lowered(fold(value)[0].text.lower().strip())
            words = iter([(term, 0, 0, len(value), False, None)])
        token = _Token(positions, chars, removestops, mode, **arguments)
        for token.text, position, start, end, token.is_variant, _ in words:
            token.pos = position + start_pos
            token.startchar, token.endchar = start + start_char, end + start_char
            token.boost, token.stopped = 1.0, False
            token.original, token.origin = value[start:end], start + start_char
            yield token

    def find_words(
        self,
        text: str,
        for_query: bool = False,
        near: Collection[str] | None = None,
        reach: int = 0,
    ) -> Iterator[Word]:
        """The words of a text, without the cost of making tokens.

        With `near`, it may skip words, but none that gives one of these terms, nor the `reach`
        words after such a one. Positions count only the words that weren't skipped.
        """
        folded, shape = fold(text)
        pattern, is_respelled = _word_pattern(self.dotted_names), has_respelling(folded.text)
        places = None if near is None else places_of(near, folded, shape, is_respelled)
        if places is None:
            matches = pattern.finditer(shape)
        else:
            matches = matches_near(pattern, shape, places, reach)
        words = _words(matches, folded.text, shape, for_query)
        if is_respelled and not for_query:
            words = _with_respellings(words)
        return words if keeps_offsets(folded) else _unfolded(words, folded)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        options = "dotted_names=True" if self.dotted_names else ""
        return f"{type(self).__name__}({options})"


def _with_respellings(words: Iterator[Word]) -> Iterator[Word]:
    for word in words:
        yield word
        term, position, start, end, _, _ = word
        if (typed := respelled(term)) != term:
            yield typed, position, start, end, True, None


def _unfolded(words: Iterator[Word], folded: MappedText) -> Iterator[Word]:
    """Move the words' spans from the folded text to the text as it was written."""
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
    """The words for these matches in the `shape` of a folded `text`.

    Each is put in lower case by itself, which spares a snippet doing that to the whole text.
    """
    position = -1
    for match in matches:
        position += 1
        start, end = match.span(_PLAIN)
        if start >= 0:
            yield text[start:end].lower(), position, start, end, False, None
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
    """The words of `snake_case` or `dotted.name`, or of a word with marks or raised digits.

    Each part has a position, and the whole name is a variant of the first. Returns the last.
    """
    position = first_position - 1
    for position, part in enumerate(_PART.finditer(shape, start, end), first_position):
        first, last = part.span()
        if RAISED not in part[0]:
            yield text[first:last].lower(), position, first, last, False, None
        else:
            yield _lowered(text[first:last]), position, first, last, False, None
            if not for_query and part[0].strip(RAISED):  # In "tide¹" the digit may be a footnote's.
                for low, high in map(re.Match.span, _RAISED_OR_NOT.finditer(shape, first, last)):
                    yield _lowered(text[low:high]), position, low, high, True, None
        if position == first_position and not for_query and last - first < end - start:
            yield text[start:end].lower(), position, start, end, True, None
    if position < first_position:  # It is all underscores.
        yield text[start:end], first_position, start, end, False, None
    return max(position, first_position)


def _lowered(word: str) -> str:
    """In lower case, and with raised digits brought down."""
    return unicodedata.normalize("NFKC", word.lower())
