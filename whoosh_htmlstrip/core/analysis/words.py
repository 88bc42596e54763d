"""This module finds words in any script.

Python's `\\w` cuts a Hindi word at each vowel sign, and takes a Chinese sentence for one word. So
we fold the text, and run one pattern over its shape: a string as long as the text, in which each
character that isn't ASCII is replaced by its kind. A match's span in the shape is the word's span
in the text.

A query gets one term for each position. A document gets those and variants, so that a query's
terms are always a phrase in a document that has its text.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from whoosh.analysis import Token, Tokenizer

from ..folding import EMOJI, HANGUL, JAMO, MARK, RAISED, UNSPACED, fold, shape_of
from ..offsets import MappedText, Span, keeps_offsets
from ..page.options import check_flag, require_text
from .nearby import matches_near, places_of
from .spelling import has_respelling, respelled
from .tokens import Word

# These patterns read a text's shape, not the text.
_LETTER = f"a-zA-Z0-9{RAISED}"
_NAME_PIECE = f"[_{_LETTER}][_{_LETTER}{MARK}]*+"
_PLAIN, _NAME, _EMOJI = 1, 2, 3  # The other groups are a character, and the one after it.
_NEVER = "(?!)"
_RAISED_OR_NOT = re.compile(f"{RAISED}++|[^{RAISED}]++")
_WITH_THOUSANDS = re.compile(r"\d{1,3}(?:(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?|(?:\.\d{3})+,\d+)")
"""1,250.90, the Indian 1,25,000, and 1.250,90. Any other comma may as well be that of a list."""
_ITEM = re.compile("[^,]+")
_DIGITS = re.compile("[0-9]+")

# These read the text.
_SKIN_TONES = "\U0001f3fb-\U0001f3ff"
_ONE_EMOJI = re.compile(f"([\U0001f1e6-\U0001f1ff]{{2}}|.)[{_SKIN_TONES}]?")
"""A flag is two characters, and a skin tone is no part of the term."""
_JOINED_EMOJI = re.compile(f"(?:\u200d\\W[\ufe0f{_SKIN_TONES}]?){{1,4}}")


class _Patterns(NamedTuple):
    word: re.Pattern[str]
    """Skips to the next word, and matches it in one of five ways, or else matches the end.

    They are: a plain word, `C++` or `C#`; a name, a number, or a word with marks or raised digits;
    a run of emoji; a character of an unspaced script; and a Korean syllable. The last two look
    ahead for a pair.
    """
    part: re.Pattern[str]
    """Matches one part of a name. Its group is a number with a point or a comma."""


@cache
def _patterns(dotted_names: bool, edition: int) -> _Patterns:
    point = "[.,](?=[0-9])" if edition > 1 else _NEVER
    dot = rf"\.(?=[_{_LETTER}])" if dotted_names else _NEVER
    joint, emoji = f"(?: {dot} | (?<=[0-9]) {point} )", EMOJI if edition > 1 else ""
    exponent = f"(?<=[0-9]) {RAISED}++" if edition > 1 else _NEVER  # "10⁶" is not 106.
    part = rf"""( [0-9]++ (?> {point} [0-9]++ )++ ) | {exponent} | (?! {MARK} )
        (?> [0-9]++ (?! {point} ) | (?! {exponent} ) [a-zA-Z{RAISED}{MARK}]++ )++"""
    word = rf"""[^_{_LETTER}{UNSPACED}{HANGUL}{JAMO}{emoji}]*+ (?:
          ( [a-zA-Z0-9]++ (?! [_+#{MARK}{RAISED}] | {joint} )
          | [a-zA-Z] \+\+ | [A-Z] \# | [a-z] \# (?! [a-zA-Z] ) )
        | ( {_NAME_PIECE} (?> {joint} {_NAME_PIECE} )*+ )
        | ( {EMOJI}++ )
        | ( {UNSPACED} {MARK}*+ (?= (?: \s*+ ( {UNSPACED} {MARK}*+ ) )? ) )
        | ( [{HANGUL}{JAMO}] {MARK}*+ (?= ( [{HANGUL}{JAMO}] {MARK}*+ )? ) )
        | \Z )"""
    return _Patterns(re.compile(word, re.VERBOSE | re.ASCII), re.compile(part, re.VERBOSE))


class _Token(Token):  # type: ignore[misc]
    is_variant = False
    origin = 0
    """Where `original`, the word as it was written, starts."""


class UnicodeAnalyzer(Tokenizer):  # type: ignore[misc]
    """Finds every word, in any script, and folds its case, width and optional accents.

    >>> [token.text for token in UnicodeAnalyzer()("Straße, CAFÉ; C++ os.path 2.5", mode="query")]
    ['strasse', 'cafe', 'c++', 'os', 'path', '2.5']

    A document also gets variants, which share a position: each `snake_case` name whole, each pair
    of characters in a script without spaces, and the spelling that people type, as `елка` for
    "ёлка". A query's tokens are always among a document's.

    :param dotted_names: also index `os.path` whole, so that `os.pa*` finds it. It costs time.
    """

    __module__ = "whoosh_htmlstrip"

    dotted_names = False
    edition = 1
    """The number of the rules that give the terms.

    An index of a release up to 1.3 stores none, and so keeps the first edition. In that one, a
    point or a comma cuts a number in two, "10⁶" is 106, and an emoji is no word.
    """

    def __init__(self, *, dotted_names: bool = False) -> None:
        self.edition = 2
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
        """Return the words of a text, without the cost of making tokens.

        With `near`, it may skip words, but none that gives one of these terms, nor the `reach`
        words after such a one. Positions count only the words that weren't skipped.
        """
        folded, shape = fold(text)
        patterns = _patterns(self.dotted_names, self.edition)
        is_respelled = has_respelling(folded.text)
        places = None if near is None else places_of(near, folded, shape, is_respelled)
        if places is None:
            matches = patterns.word.finditer(shape)
        else:
            matches = matches_near(patterns.word, shape, places, reach)
        words = _words(matches, patterns.part, folded.text, shape, for_query)
        if is_respelled and not for_query:
            words = _with_respellings(words)
        if not keeps_offsets(folded):
            words = _unfolded(words, folded)
        return _with_joined_emoji(words, text) if EMOJI in shape else words

    def __eq__(self, other: object) -> bool:
        """Compare the options alone, so that a program's schema still equals its old index's."""
        return type(other) is type(self) and other.dotted_names == self.dotted_names

    def __repr__(self) -> str:
        options = "dotted_names=True" if self.dotted_names else ""
        return f"{type(self).__name__}({options})"


def _with_respellings(words: Iterator[Word]) -> Iterator[Word]:
    for word in words:
        yield word
        term, position, start, end, _, _ = word
        if (typed := respelled(term)) != term:
            yield typed, position, start, end, True, None


def _with_joined_emoji(words: Iterator[Word], text: str) -> Iterator[Word]:
    """Let an emoji's span take in those that are joined to it, or a mark would cut the picture."""
    for term, position, start, end, is_variant, _ in words:
        if (joined := _JOINED_EMOJI.match(text, end)) and shape_of(term[0]) == EMOJI:
            end = joined.end()
        yield term, position, start, end, is_variant, None


def _unfolded(words: Iterator[Word], folded: MappedText) -> Iterator[Word]:
    """Move the words' spans from the folded text to the text as it was written."""
    for term, position, start, end, is_variant, _ in words:
        yield term, position, *folded.source_span(start, end), is_variant, None


def _words(
    matches: Iterator[re.Match[str]], part: re.Pattern[str], text: str, shape: str, for_query: bool
) -> Iterator[Word]:
    """Yield the words for these matches in the `shape` of a folded `text`.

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
            words = _in_name(part.finditer(shape, start, end), text, position, start, end)
            for word in words:
                _, position, _, _, is_variant, _ = word
                if not (for_query and is_variant):
                    yield word
        elif group == _EMOJI:
            first_position = position
            for position, emoji in enumerate(_ONE_EMOJI.finditer(text, start, end), first_position):
                yield emoji[1], position, *emoji.span(), False, None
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
    parts: Iterator[re.Match[str]], text: str, first_position: int, start: int, end: int
) -> Iterator[Word]:
    """Yield the words of `snake_case`, `dotted.name` or `v3.7.1`, or of a word with marks.

    Each part has a position, and the whole name is a variant of the first.
    """
    position = first_position - 1
    for position, part in enumerate(parts, first_position):
        first, last = part.span()
        term = _lowered(text[first:last]) if RAISED in part[0] else text[first:last].lower()
        yield term, position, first, last, False, None
        for low, high in _variants_of(part):
            yield _lowered(text[low:high]), position, low, high, True, None
        if position == first_position and last - first < end - start:
            yield text[start:end].lower(), position, start, end, True, None
    if position < first_position:  # It is all underscores.
        yield text[start:end], first_position, start, end, False, None


def _variants_of(part: re.Match[str]) -> Iterator[Span]:
    """Yield the spans of the other words that a reader may see in one part of a name."""
    shape, (first, last) = part.string, part.span()
    if part[1]:  # "10,20" may be two numbers.
        if "," in part[1] and not _WITH_THOUSANDS.fullmatch(part[1]):
            yield from map(re.Match.span, _ITEM.finditer(shape, first, last))
        return
    if RAISED in part[0] and part[0].strip(RAISED):  # In "tide¹" the digit may be a footnote's.
        yield from map(re.Match.span, _RAISED_OR_NOT.finditer(shape, first, last))
    if digits := _DIGITS.match(shape, last):  # "python3.11" begins with "python3".
        yield first, digits.end()


def _lowered(word: str) -> str:
    """Put a word in lower case, and bring its raised digits down."""
    return unicodedata.normalize("NFKC", word.lower())
