"""Whether a browser that looks for some words would find them sooner than we mean it to.

A link to text leads to the first match, whatever its case, accents and white space. So the page is
folded once, with a few passes that run at C speed, and each question is then a `str.find`. Where
browsers differ we see a match, since a false alarm only makes a link a word longer.

One search is linear, so a link for every passage of a large page would be quadratic. Once the
searches have cost about what an index does, a trie of the page's words takes over.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial

from ..folding import KATAKANA_AS_HIRAGANA, fold, without_ascii
from ..offsets import Span

_LETTER = r"[^\W\u0e00-\U0010ffff]"
"""Of a script that has spaces. From Thai on, a browser's dictionary may end a word anywhere."""
INSIDE_WORD = re.compile(f"(?<={_LETTER}){_LETTER}")
_WORD = re.compile(f"{_LETTER}+|[^ ]")

_FOLDED_ASCII = bytes.maketrans(b"\t\n\v\f\r\x1c\x1d\x1e\x1f", b" " * 9).lower()
_SPACES = re.compile(b"   *")  # `re` skips ahead to a literal start, which " {2,}" lacks.
_SAME_TO_A_BROWSER = str.maketrans("‘’‚‛׳“”„‟״", "'''''\"\"\"\"\"") | KATAKANA_AS_HIRAGANA
_MOST_REPLACED = 40
"""`str.translate` takes as long as about this many calls of `str.replace`."""
_NEARBY = 200
"""So few characters are quicker to fold in passing than to keep account of."""
_SEARCHES_PER_INDEX = 200
"""Building the trie takes as long as about this many searches of the whole text."""
_COST_OF_A_MISS = 500
"""Passing over a match inside a word takes as long as searching about this many characters."""
_FEW = 8
"""So many places are quicker to try than to sort into a trie's branches."""


class Finder:
    """Searches one text. An index into that is a place, and one into the folded text a spot."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = ""
        # The places whose spots are known, in order. The text is folded up to the last.
        self._places, self._spots = array("q", [0]), array("q", [0])
        self._cost = 0
        self._trie: _Branch | None = None
        self._firsts: dict[str, int] = {}

    def is_first(self, terms: Sequence[Span], since: int = 0) -> bool:
        """Whether these neighbours stand in a row nowhere earlier, from the place `since` on.

        A row starts and ends at the edges of words. Between its terms a space is optional.
        """
        first, *others = (folded(self._text[start:end]).strip() for start, end in terms)
        rows = [first]
        for term in others:
            rows = [row + joint + term for row in rows for joint in (" ", "")]
        self._fold_past(terms[-1][1])
        spot = self._spot(terms[0][0])
        if since:
            earliest = self._spot(since)
            return all(self._find(row, earliest, spot) < 0 for row in rows)
        return not any(self._stands_before(row, spot) for row in rows)

    def _fold_past(self, place: int) -> None:
        """Fold twice as much each time, or the copying would be quadratic."""
        done = self._places[-1]
        if done <= place and done < len(self._text):
            end = min(max(place + _NEARBY, 2 * done), len(self._text))
            more = folded(self._text[done:end])
            self._folded += more.lstrip() if self._folded.endswith(" ") else more
            self._places.append(end)
            self._spots.append(len(self._folded))

    def _spot(self, place: int) -> int:
        """Count from the nearest known place, so that all the counting is near linear."""
        places, text = self._places, self._folded
        after = bisect_left(places, place)
        if after and place - places[after - 1] < places[after] - place:
            known = self._past_space(self._spots[after - 1])
            spot = known + len(folded(self._text[places[after - 1] : place]).lstrip())
        else:
            known = self._spots[after]
            if text.endswith(" ", 0, known):
                known -= 1
            spot = known - len(folded(self._text[place : places[after]]).strip())
        spot = self._past_space(spot)
        if place + _NEARBY < places[after] and place - _NEARBY > places[after - 1]:
            places.insert(after, place)
            self._spots.insert(after, spot)
        return spot

    def _past_space(self, spot: int) -> int:
        return spot + 1 if self._folded.startswith(" ", spot) else spot

    def _stands_before(self, row: str, spot: int) -> bool:
        if self._trie is None and self._cost > _SEARCHES_PER_INDEX * len(self._text):
            self._fold_past(len(self._text))
            starts = map(re.Match.start, _WORD.finditer(self._folded))
            self._trie = _Branch(array("q", starts))
        if row not in self._firsts:
            trie = self._trie
            first = trie.first(self._folded, row) if trie else self._find(row, 0, spot)
            if first < 0:
                return False
            self._firsts[row] = first
        return self._firsts[row] < spot

    def _find(self, row: str, earliest: int, before: int) -> int:
        """The first spot in this range at which `row` stands as whole words, or -1."""
        text, spot, end = self._folded, earliest - 1, before + len(row) - 1
        while (spot := text.find(row, spot + 1, end)) >= 0:
            if not INSIDE_WORD.match(text, spot) and _stands_at(text, row, spot):
                break
            self._cost += _COST_OF_A_MISS
        self._cost += (before if spot < 0 else spot) - earliest
        return spot


class _Branch:
    """The spots at which words begin with the same few characters. It forks when first asked to."""

    __slots__ = ("_forks", "_spots")

    def __init__(self, spots: Sequence[int]) -> None:
        self._spots = spots
        """Once it has forked, only the first, so that each spot is held about once."""
        self._forks: dict[str, _Branch] = {}

    def first(self, text: str, row: str) -> int:
        """The first spot where `row` stands in `text`, or -1."""
        branch, depth = self, 0
        while branch._forks or len(branch._spots) > _FEW:
            if _stands_at(text, row, branch._spots[0]):
                return branch._spots[0]
            forks = branch._forked(text, depth)
            if depth == len(row):  # They all begin with the row, but in some its last word goes on.
                firsts = (fork._spots[0] for fork in forks.values())
                return min((spot for spot in firsts if _stands_at(text, row, spot)), default=-1)
            if row[depth] not in forks:
                return -1
            branch, depth = forks[row[depth]], depth + 1
        return next((spot for spot in branch._spots if _stands_at(text, row, spot)), -1)

    def _forked(self, text: str, depth: int) -> dict[str, "_Branch"]:
        if not self._forks:
            groups: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))
            for spot in self._spots:
                groups[text[spot + depth : spot + depth + 1]].append(spot)
            self._forks = {character: _Branch(spots) for character, spots in groups.items()}
            self._spots = self._spots[:1]
        return self._forks


def _stands_at(text: str, row: str, spot: int) -> bool:
    return text.startswith(row, spot) and not INSIDE_WORD.match(text, spot + len(row))


def folded(text: str) -> str:
    """The text without case and accents, and with one space for each run of white space."""
    if not text.isascii():
        rare = set(without_ascii(text))
        changes = {old: new for old in rare if (new := _folded_character(old)) != old}
        if len(changes) > _MOST_REPLACED:
            text = text.translate(str.maketrans(changes))
        else:
            for old, new in changes.items():
                text = text.replace(old, new)
    # Bytes are translated several times as fast as a str that isn't all ASCII.
    return _SPACES.sub(b" ", text.encode(errors="replace").translate(_FOLDED_ASCII)).decode()


@lru_cache(maxsize=8192)
def _folded_character(character: str) -> str:
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    parts = unicodedata.normalize("NFKD", fold(character)[0].text.strip())
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return unicodedata.normalize("NFC", bare).translate(_SAME_TO_A_BROWSER)
