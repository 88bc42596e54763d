"""Reads the format of Solr's `synonyms.txt`, and finds its entries among typed words.

`undo, revert, roll back` makes each find the others, and `k8s => kubernetes` goes one way. Unlike
in Solr, a rule never takes the typed word away. In `cat => panther|0.9`, the weight multiplies
what the synonym counts for.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .languages import language_of
from .operators import Chunk
from .typed_words import TypedWord, pieces_of

_ARROW = re.compile(r"(?<!\\)=>")
_COMMA = re.compile(r"(?<!\\)[,，、]")
_BAR = re.compile(r"(?<!\\)\|")
_MOST_WORDS = 8
"""Of a typed phrase that has synonyms. In an unspaced script, characters."""


class Entry(NamedTuple):
    text: str
    weight: float


class Synonyms:
    def __init__(self, text: str) -> None:
        self._rules: list[tuple[list[Entry], list[Entry]]] = []
        self._by_language: dict[str, dict[tuple[str, ...], list[Entry]]] = {}
        for number, line in enumerate(re.split("\r\n?|\n", text.removeprefix("\ufeff")), 1):
            if line.strip() and not line.lstrip().startswith("#"):
                self._rules.append(_rule(line, number))
        if self._rules and not re.search("[,，、]|=>", text):
            raise ValueError("synonyms: no line is a rule such as 'a, b'; is this a file's name?")

    def among(
        self, words: list[TypedWord], languages: Sequence[str]
    ) -> Iterator[tuple[list[TypedWord], list[Entry]]]:
        """Each row of words that is an entry in any of its forms, with what may stand for it."""
        for row, text in _phrases_in(words) if self._rules else ():
            found: list[Entry] = []
            for code in languages:
                typed = _stems(text, code)
                entries = self._entries_in(code).get(typed, ())
                found += (entry for entry in entries if _stems(entry.text, code) != typed)
            if found:
                yield row, list(dict.fromkeys(found))

    def _entries_in(self, code: str) -> dict[tuple[str, ...], list[Entry]]:
        if code not in self._by_language:
            by_stems: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
            for typed, meant in self._rules:
                for entry in typed:
                    by_stems[_stems(entry.text, code)] += meant
            self._by_language[code] = by_stems
        return self._by_language[code]


def synonyms_in(text: object) -> Synonyms:
    """:raises ValueError: with the number of a line that is no rule."""
    if not isinstance(text, str | None):
        raise TypeError(f"synonyms takes the text of a synonyms.txt, not {type(text).__name__}")
    return _read(text or "")


_read = lru_cache(maxsize=8)(Synonyms)  # `ask` is given the same text for every search.


def _rule(line: str, number: int) -> tuple[list[Entry], list[Entry]]:
    sides = [
        [_entry(entry) for entry in _COMMA.split(side) if entry.strip()]
        for side in _ARROW.split(line)
    ]
    entries = [entry for side in sides for entry in side]
    wordless = [text for text, _ in entries if not any(pieces_of(Chunk(text, 0)))]
    if len(sides) > 2:
        fault = "has more than one =>"
    elif not all(sides):
        fault = "needs words on both sides of =>" if len(sides) > 1 else "has no words"
    elif wordless:
        fault = f"has no word in {wordless[0]!r}"
    elif not all(0 < weight < math.inf for _, weight in entries):
        fault = "needs a number above 0 after |"
    else:
        return sides[0], sides[-1]
    raise ValueError(f"synonyms: line {number} {fault}: {line.strip()!r}")


def _entry(written: str) -> Entry:
    """Read `panther` or `panther|0.9`. A weight that is no number becomes NaN."""
    text, *after_a_bar = _BAR.split(written, maxsplit=1)
    try:
        weight = float(after_a_bar[0]) if after_a_bar else 1.0
    except ValueError:
        weight = math.nan
    return Entry(re.sub(r"\\(.)", r"\1", text).strip(), weight)


def _stems(text: str, code: str) -> tuple[str, ...]:
    stem = language_of(code).stem
    return tuple(stem(piece.text.lower()) for piece in pieces_of(Chunk(text, 0)))


def _phrases_in(words: list[TypedWord]) -> Iterator[tuple[list[TypedWord], str]]:
    for first, word in enumerate(words):
        row: list[TypedWord] = []
        for last in words[first : first + _MOST_WORDS]:
            if last.chunk.is_quoted or last.is_pattern:
                break
            row = [*row, last]
            yield row, " ".join(each.chunk.text for each in row)
        run = word.chunk.text if word.is_run else ""
        for start in range(len(run)):
            for end in range(start + 2, min(start + _MOST_WORDS, len(run)) + 1):
                yield [word], run[start:end]
