"""This module tokenizes only the text around some terms.

A snippet needs a few terms of a page that has thousands of words. `str.find` is hundreds of times
as quick as tokenizing, so it picks the places where a term may be, and the tokenizer's own pattern
runs only there. A needless place costs a little time, but a missed one would lose a match.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from heapq import merge
from itertools import groupby, islice, pairwise
from typing import Any

from whoosh.analysis import LowercaseFilter, RegexTokenizer, StopFilter
from whoosh.analysis.analyzers import CompositeAnalyzer

from ..folding import EMOJI, MARK, RAISED, UNSPACED, shape_of
from ..offsets import MappedText, Span, copied_stretches
from .spelling import respelled_text
from .tokens import Word, words_of

# With more terms than this, or with places this close, it is quicker to tokenize everything.
_MOST_TERMS = 100
_LEAST_CHARACTERS_PER_PLACE = 20

# What can stand before a place in the same word. Like the tokenizer's pattern, it reads a shape.
_REST_OF_WORD = re.compile(f"[a-zA-Z0-9_.,{MARK}{RAISED}{EMOJI}]*+")
# The same for Whoosh's default pattern, which reads the text itself.
_REST_OF_STANDARD_WORD = re.compile(r"[\w.]*+")


def places_of(
    terms: Collection[str], folded: MappedText, shape: str, is_respelled: bool
) -> Iterator[Span] | None:
    """Return spans of the folded text, in order, that touch every word with one of these terms.

    The result is None if there would be too many to be of use. `shape` is that text's, and
    `is_respelled` says whether it `has_respelling`.
    """
    if len(terms) > _MOST_TERMS:
        return None
    needles = _needles_for(terms)
    # The shape keeps the text's ASCII, and is many times as quick to put in lower case.
    lowercase = (shape if all(map(str.isascii, needles)) else folded.text).lower()
    counts = {needle: lowercase.count(needle) for needle in needles}
    if sum(counts.values()) * _LEAST_CHARACTERS_PER_PLACE > len(lowercase):
        return None
    places = [_spans_of(needle, lowercase) for needle in needles if counts[needle]]
    if is_respelled:
        typed = respelled_text(folded.text.lower())
        places += [
            (typed.source_span(*span) for span in _spans_of(needle, typed.text))
            for needle in needles
        ]
    # In these two, a term needn't be a piece of the text: "x²" gives "x2".
    places += [_spans_of(RAISED, shape), _uneven_folds(folded)]
    return (place for place, _ in groupby(merge(*places)))


def _needles_for(terms: Collection[str]) -> list[str]:
    """Choose the strings to search for. Each costs a pass, so "tide" stands for "tides" too.

    White space may stand inside a pair, as in "灯\\n台", so its first character stands for it.
    """
    needles: list[str] = []
    for term in sorted(filter(None, terms)):
        if not (needles and term.startswith(needles[-1])):
            needles.append(term[0] if shape_of(term[0]) == UNSPACED else term)
    return needles


def _spans_of(needle: str, text: str) -> Iterator[Span]:
    start = -1
    while (start := text.find(needle, start + 1)) >= 0:
        yield start, start + len(needle)


def _uneven_folds(folded: MappedText) -> Iterator[Span]:
    """Yield the spans where folding made one character of several, or several of one.

    A tag may cut the word there, and its parts then fold in another way: `か<b>&#x3099;` folds to
    "が", but has the part "か".
    """
    for (_, start, shift), (end, _, next_shift) in pairwise(copied_stretches(folded)):
        is_edit = end <= len(folded.text)  # The last stretch lies beyond the text.
        if is_edit and max(end - start, (end + next_shift) - (start + shift)) > 1:
            yield start, end


def matches_near(
    pattern: re.Pattern[str],
    shape: str,
    places: Iterable[Span],
    reach: int,
    rest_of_word: re.Pattern[str] = _REST_OF_WORD,
) -> Iterator[re.Match[str]]:
    """Yield the pattern's matches that touch a place, and at least `reach` more after each."""
    done = 0
    for start, end in places:
        since_space = shape[max(done, shape.rfind(" ", done, start)) : start]
        if before := rest_of_word.match(since_space[::-1]):
            done = max(done, start - len(before[0]))
        matches = pattern.finditer(shape, done)
        while done < end and (match := next(matches, None)):
            yield match
            done = match.end()
        for match in islice(matches, min(reach, len(shape))) if reach else ():
            yield match
            done = match.end()


def standard_words_near(analyzer: Any, text: str, terms: Collection[str]) -> Iterator[Word]:
    """Yield at least the words that hold one of these terms, for an analyzer that `is_standard`.

    The analyzer reads each such word by itself, so positions are only in order.
    """
    # Of all letters, only İ grows in lower case, and only Σ depends on its neighbours.
    has_odd_case = "İ" in text or "Σ" in text
    places = None if has_odd_case else places_of(terms, MappedText(text, text), text, False)
    if places is None:
        yield from words_of(analyzer, text)
        return
    matches = matches_near(analyzer[0].expression, text, places, 0, _REST_OF_STANDARD_WORD)
    for position, match in enumerate(matches):
        for term, *_ in words_of(analyzer, match[0]):
            yield term, position, *match.span(), False, None


def is_standard(analyzer: Any) -> bool:
    """Tell whether this is Whoosh's `StandardAnalyzer`, with its default pattern and any stop list.

    Each of its terms is a piece of the text in lower case, and depends on no other word.
    """
    if type(analyzer) is not CompositeAnalyzer:
        return False
    steps, standard = list(map(type, analyzer.items)), [RegexTokenizer, LowercaseFilter, StopFilter]
    return steps in (standard, standard[:2]) and vars(analyzer[0]) == vars(RegexTokenizer())
