"""Tells whether a browser that looks for some words would find them earlier than we mean it to.

A link to text leads to the first match, whatever its case, accents and white space. So the page is
folded once, and each question is then a `str.find`. Where browsers differ we see a match, since a
false alarm only makes a link a word longer.

One search is linear, so a link for every passage of a large page would be quadratic. Once the
searches have cost about as much as an index does, a trie of the page's words takes over.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from ..folding import KATAKANA_AS_HIRAGANA, fold
from ..lazy import lazy
from ..offsets import Span

_LETTER = r"[^\W\u0e00-\U0010ffff]"
"""A letter of a script with spaces. From Thai on, a browser may end a word anywhere."""
INSIDE_WORD = re.compile(f"(?<={_LETTER}){_LETTER}")
_WORD = re.compile(f"{_LETTER}+|.")

_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_SAME_TO_A_BROWSER = str.maketrans("‘’‚‛׳“”„‟״", "'''''\"\"\"\"\"") | KATAKANA_AS_HIRAGANA
_CHUNK = 500
"""The text is folded in chunks of this length, so that mapping an offset folds less than one."""
_SEARCHES_PER_INDEX = 200
"""Building the trie takes as long as about this many searches of the whole text."""
_COST_OF_A_MISS = 500
"""Passing over a match inside a word takes as long as searching about this many characters."""


class Finder:
    """Searches one text for phrases. Its arguments are offsets into the text as it was given."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._chunk_starts = [0]
        """Where each chunk of the text starts in the folded text."""
        chunks, ends_in_space = [], False
        for start in range(0, len(text), _CHUNK):
            chunk = folded(text[start : start + _CHUNK])
            chunks.append(chunk.lstrip() if ends_in_space else chunk)
            self._chunk_starts.append(self._chunk_starts[-1] + len(chunks[-1]))
            ends_in_space = chunk.endswith(" ") if chunk else ends_in_space
        self._folded = "".join(chunks)
        self._cost = 0

    def is_first(self, terms: Sequence[Span], since: int = 0) -> bool:
        """Tell whether these neighbouring terms stand together nowhere earlier, from `since` on.

        A match starts and ends at the edges of words. Between its terms a space is optional.
        """
        first, *others = (folded(self._text[start:end]).strip() for start, end in terms)
        phrases = [first]
        for term in others:
            phrases = [phrase + joint + term for phrase in phrases for joint in (" ", "")]
        low, high = self._in_folded(since), self._in_folded(terms[0][0])
        if since or self._cost <= _SEARCHES_PER_INDEX * len(self._text):
            return not any(self._starts_between(phrase, low, high) for phrase in phrases)
        return all(self._trie.first(self._folded, phrase) >= high for phrase in phrases)

    def _in_folded(self, offset: int) -> int:
        """Return the offset in the folded text of the first character from here on but a space."""
        chunk, rest = divmod(offset, _CHUNK)
        before = folded(self._text[offset - rest : offset]).lstrip()
        return self._past_space(self._past_space(self._chunk_starts[chunk]) + len(before))

    def _past_space(self, offset: int) -> int:
        return offset + self._folded.startswith(" ", offset)

    def _starts_between(self, phrase: str, low: int, high: int) -> bool:
        """Tell whether the phrase starts in this range of the folded text, as whole words."""
        self._cost += high - low
        while (low := self._folded.find(phrase, low, high + len(phrase) - 1)) >= 0:
            if _stands_at(self._folded, phrase, low):
                return True
            self._cost += _COST_OF_A_MISS
            low += 1
        return False

    @lazy
    def _trie(self) -> "_Trie":
        root = _Trie()
        root.starts.extend(map(re.Match.start, _WORD.finditer(self._folded)))
        return root


class _Trie:
    """A trie groups the offsets at which a text goes on with the same words.

    A node branches on first use.
    """

    def __init__(self) -> None:
        self.starts = array("q")
        """Once the node has branched it keeps only the first, so each offset is held about once."""
        self.branches: defaultdict[str, _Trie] = defaultdict(_Trie)

    def first(self, text: str, phrase: str) -> int:
        """Return the offset of the phrase's first match, or the text's length if it has none."""
        node = self
        for word in _WORD.finditer(phrase):
            if _stands_at(text, phrase, node.starts[0]):
                break
            if not node.branches:
                for start in node.starts:
                    if following := _WORD.match(text, start + word.start()):
                        node.branches[following[0]].starts.append(start)
                del node.starts[1:]
            if word[0] not in node.branches:
                return len(text)
            node = node.branches[word[0]]
        return node.starts[0]


def _stands_at(text: str, phrase: str, start: int) -> bool:
    cuts_word = INSIDE_WORD.match(text, start) or INSIDE_WORD.match(text, start + len(phrase))
    return not cuts_word and text.startswith(phrase, start)


def folded(text: str) -> str:
    """Return the text without case and accents, and with one space for each run of white space."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: "".join(map(_folded_character, run[0])), text)
    # The two dots keep `split` from dropping the white space at either end.
    return " ".join(f".{text.lower()}.".split())[1:-1]


@lru_cache(maxsize=8192)
def _folded_character(character: str) -> str:
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    character = character.encode(errors="replace").decode()  # A link has "?" for a surrogate.
    parts = unicodedata.normalize("NFKD", fold(character)[0].text.strip())
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return unicodedata.normalize("NFC", bare).translate(_SAME_TO_A_BROWSER)
