"""This module finds a quotation in a page, even if it was changed in ways that don't matter.

People and models retype case, white space, quotes and dashes. So the page and the quotation are
both reduced to what is left without those differences, and `str.find` does the rest. Accents and
all other punctuation must be the same, except the "^" with which a passage marks raised text.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ..offsets import Edit, MappedText, Span, difference
from .finding import INSIDE_WORD
from .outline import title_spans
from .parsed import ParsedPage

_QUOTES = "'\"`´‘’‚‛“”„‟«»‹›′″ʼ「」『』〝〞〟＂＇｢｣"
_DASHES = "\\-‐‑‒–—―−⸺⸻﹘﹣－"
_CHANGED = re.compile(
    rf"[\s^]++|(?P<quotes>[{_QUOTES}]++)|(?P<dashes>[{_DASHES}]++)|(?P<other>[^\0-\x7f])"
)
_LONGEST_RETRIED = 100
"""A near miss may overlap a match, as in "aha ha ha". Retrying a long one would be quadratic."""
_PARTS_BEFORE_LAST = 2  # A Korean syllable has up to three.
_LOWER_ASCII = {code: code | 0x20 for code in range(ord("A"), ord("Z") + 1)}


class Quotations:
    """Finds quotations in one page's text, its title aside."""

    def __init__(self, page: ParsedPage) -> None:
        self._page, self._reduced = page, _reduced(page.text)
        titles = (self._reduced.text_span(*span) for span in title_spans(page))
        self._searched = list(difference([(0, len(self._reduced.text))], titles))

    def spans_of(self, quote: str) -> list[Span]:
        """Return a quotation's source spans.

        Parts of words count only if whole words don't match.
        """
        wanted = _reduced(quote).text
        for words in wanted, wanted.strip("'"):  # It may have been given in quotation marks.
            for whole_words in True, False:
                if words and (found := list(self._find(words, whole_words))):
                    return found
        return []

    def _find(self, wanted: str, whole_words: bool) -> Iterator[Span]:
        text, reduced = self._page.text, self._reduced
        for place, limit in self._searched:
            while (place := reduced.text.find(wanted, place, limit)) >= 0:
                start, end = reduced.source_span(place, place + len(wanted))
                cuts_word = INSIDE_WORD.match(text, start) or INSIDE_WORD.match(text, end)
                after = place + len(wanted)
                cuts_letter = after < limit and _is_inside_letter(reduced.text, after)
                if cuts_letter or (whole_words and cuts_word):
                    place = place + 1 if len(wanted) <= _LONGEST_RETRIED else after
                else:
                    yield self._page.source_span(start, end)
                    place = after


def _is_inside_letter(decomposed: str, place: int) -> bool:
    """Tell whether an accent or the rest of a character follows: 하 is half of 한.

    An Indic vowel sign is a letter of its own, so a quotation may end before it.
    """
    before = unicodedata.normalize("NFC", decomposed[max(0, place - _PARTS_BEFORE_LAST) : place])
    following = decomposed[place]
    composes = len(unicodedata.normalize("NFC", before[-1] + following)) == 1
    return composes or unicodedata.combining(following) > 0


def _reduced(text: str) -> MappedText:
    """Return the text in lower case and decomposed, without spaces, with one quote and one dash."""
    return MappedText.from_edits(text.translate(_LOWER_ASCII), _edits(text))


def _edits(text: str) -> Iterator[Edit]:
    for found in _CHANGED.finditer(text):
        if found["other"]:
            replacement = _reduced_character(found[0])
        else:
            replacement = "'" if found["quotes"] else "-" if found["dashes"] else ""
        if replacement != found[0]:
            yield *found.span(), replacement


@lru_cache(maxsize=8192)
def _reduced_character(character: str) -> str:
    if unicodedata.category(character) == "Cf":  # Such as a mark of direction.
        return ""
    decomposed = unicodedata.normalize("NFKD", character).replace("−", "-")  # As in "10⁻⁶".
    return "".join(decomposed.casefold().split())
