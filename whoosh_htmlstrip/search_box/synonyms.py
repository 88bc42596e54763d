"""Reads the format of Solr's `synonyms.txt`, and gives the synonyms of typed words.

`undo, revert, roll back` makes each find the others, and `k8s => kubernetes` goes one way. Unlike
in Solr, a rule never takes the typed word away. In `cat => panther|0.9`, the weight multiplies
what the synonym counts for.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

from .chunks import words_of
from .languages import language_of

_ARROW = re.compile(r"(?<!\\)=>")
_COMMA = re.compile(r"(?<!\\)[,，、]")
_BAR = re.compile(r"(?<!\\)\|")

_Entry = tuple[str, float]
"""An entry is a word or a phrase, with its weight."""
_Stems = tuple[str, ...]


class Synonyms:
    """Each rule of a `synonyms.txt` has the entries that may be typed, and the ones they find."""

    def __init__(self, text: str) -> None:
        lines = enumerate(map(str.strip, re.split("\r\n?|\n", text.removeprefix("\ufeff"))), 1)
        self.rules = [_rule(line, n) for n, line in lines if line and not line.startswith("#")]
        if self.rules and not re.search("[,，、]|=>", text):
            raise ValueError("synonyms: no line is a rule such as 'a, b'; is this a file's name?")
        self._by_stems = cache(self._index)

    def of(self, text: str, languages: Sequence[str]) -> list[_Entry]:
        """Return the synonyms of a typed word or phrase, which may be in any inflection."""
        found: list[_Entry] = []
        for code in languages:
            typed = _stems(text, code)
            found += (e for e in self._by_stems(code).get(typed, ()) if _stems(e[0], code) != typed)
        return list(dict.fromkeys(found))

    def _index(self, code: str) -> dict[_Stems, list[_Entry]]:
        """List the synonyms by the stems, in one language, of the entries that find them."""
        by_stems = defaultdict(list)
        for typed, synonyms in self.rules:
            for text, _ in typed:
                by_stems[_stems(text, code)].extend(synonyms)
        return by_stems


def synonyms_in(text: object) -> Synonyms:
    """Read the text of a `synonyms.txt`.

    :raises ValueError: with the number of a line that is no rule.
    """
    if not isinstance(text, str | None):
        raise TypeError(f"synonyms takes the text of a synonyms.txt, not {type(text).__name__}")
    return _read(text or "")


_read = lru_cache(maxsize=8)(Synonyms)  # `ask` is given the same text for every search.


def _rule(line: str, number: int) -> tuple[list[_Entry], list[_Entry]]:
    sides = [
        [_entry(entry) for entry in _COMMA.split(side) if entry.strip()]
        for side in _ARROW.split(line)
    ]
    entries = sides[0] + sides[-1]
    if len(sides) > 2:
        fault = "has more than one =>"
    elif not all(sides):
        fault = "needs words on both sides of =>" if len(sides) > 1 else "has no words"
    elif wordless := [text for text, _ in entries if not words_of(text)]:
        fault = f"has no word in {wordless[0]!r}"
    elif not all(0 < weight < math.inf for _, weight in entries):
        fault = "needs a number above 0 after |"
    else:
        return sides[0], sides[-1]
    raise ValueError(f"synonyms: line {number} {fault}: {line!r}")


def _entry(written: str) -> _Entry:
    """Read `panther` or `panther|0.9`. A weight that is no number becomes NaN."""
    text, *after_a_bar = _BAR.split(written, maxsplit=1)
    try:
        weight = float(after_a_bar[0]) if after_a_bar else 1.0
    except ValueError:
        weight = math.nan
    return re.sub(r"\\(.)", r"\1", text).strip(), weight


def _stems(text: str, code: str) -> _Stems:
    return tuple(language_of(code).stem(word.lower()) for word in words_of(text))
