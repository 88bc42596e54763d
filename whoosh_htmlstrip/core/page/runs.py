"""This module finds which stretches of a page's text can be a term of a link.

A browser matches a term only within a *run*: text with no block, image or line break in it, and no
white space but what it shows as one space. `<p>a <b>b</b><br>c<pre>d  e</pre>` has the runs "a b",
"c", "d" and "e". A term must also end where a word does. Browsers differ on "don't" and "os.path",
and use a dictionary for Japanese, so we trust only the edges at spaces and punctuation.

Each question looks at a few hundred characters around one place, never at the whole page.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import starmap

from ..offsets import Span, union
from ..scan.elements import PREFORMATTED
from ..scan.tables import END, START, kinds_of
from .options import Options
from .parsed import ParsedPage
from .spacing import PERMALINK_SIGNS, VISIBLE, before_blanks

_NOT_SEARCHED = "audio, canvas, datalist, noframes, noscript, title, video"
CONTROLS = "input, select, textarea"
"""Browsers differ on whether they search these, so their words are in a link's way, but in none."""
_SHOWN_BY_CONTROLS = (("input:not([type=hidden]), textarea", ("placeholder", "value")),)
LONGEST_TERM = 150
"""The most characters in a term. A word that is longer is cut, which a browser may not accept."""
_MOST_STEPS = 4
"""A term grows a word at a time up to this many words, and then takes the whole run."""

_PUNCTUATION = r"\s!-&(-+\-/<-@\[-^`{-~¡§«¶»¿،؛؟۔।॥‐-‗‚-‣…※、-〃〈-】〔-〟！-／：-？［-＾｛-､"
_JOINER = r".,:;'‘’"
"""These end a word too, unless they have a letter or a digit on both sides."""
_LETTER = f"[^{_PUNCTUATION}{_JOINER}]"
_WORD = re.compile(f"{_LETTER}++(?>[{_JOINER}]{_LETTER}++)*+")
_INSIDE_WORD = re.compile(f"(?<={_LETTER})[{_JOINER}]?{_LETTER}|(?<={_LETTER}[{_JOINER}]){_LETTER}")
UNSPACED_LETTERS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer.
    "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"  # Chinese and Japanese.
)
_SPACED_LETTER = f"[^{_PUNCTUATION}{_JOINER}{UNSPACED_LETTERS}]"
_REST_OF_WORD = re.compile(
    f"(?>(?<={_SPACED_LETTER})[{_JOINER}]?{_SPACED_LETTER}++"
    f"|(?<={_SPACED_LETTER}[{_JOINER}]){_SPACED_LETTER}++)*+"
)
_SPACE = re.compile(r"[ \t\r\n]+")
# A browser may show these as several spaces, or as none.
_ODD_SPACE = re.compile(
    rf"\s(?:(?<=[^ \t\r\n\xa0])|(?<=\xa0)\s|(?=\xa0).|(?<=[{UNSPACED_LETTERS}][\r\n]))\s*+"
)
_ODD_SPACE_IN_CODE = re.compile(r"\s(?:(?<=[^ \xa0])|\s)\s*+")
_PERMALINK = re.compile(f"(?<=>)(?:[{PERMALINK_SIGNS}]|&para;|&sect;)</")
_CODE_TAG = re.compile(f"[{kinds_of(PREFORMATTED | {'textarea'}, [START, END])}]")


def as_a_browser_shows(page: ParsedPage) -> ParsedPage:
    """Return the page with the text that a browser searches, whatever its options are."""
    options = Options(
        exclude=_NOT_SEARCHED,
        attributes=_SHOWN_BY_CONTROLS,
        bare_entities=page.rules.options.bare_entities,
        # A browser searches ruby readings where they stand. Keeping them takes a second scan.
        keep_ruby=bool(page.tree.markup.opens("rt")),
    )
    return page.reread(options)


class Runs:
    """Finds the runs of a page from `as_a_browser_shows`. Places are offsets into its text.

    :param withheld: spans of the source, in order, whose text no term may have. They end a run.
    """

    def __init__(self, shown: ParsedPage, withheld: Iterable[Span]) -> None:
        self._page, self._text, self._markup = shown, shown.text, shown.tree.markup
        self._code_tags = array("q", self._markup.find(_CODE_TAG))
        self._is_withheld = bytearray(len(shown.text))
        """A flag for each character."""
        for start, end in union(starmap(shown.text_span, withheld)):
            if VISIBLE.search(shown.text, start, end):
                self._is_withheld[start:end] = b"\1" * (end - start)

    def text_of(self, term: Span) -> str:
        return _SPACE.sub(" ", self._text[term[0] : term[1]])

    def whole_words(self, start: int, end: int) -> Span | None:
        """Return the range without white space at its ends, and widened to whole words.

        Return None if the range has no text, or starts or ends in text that is withheld.
        """
        if not (first := VISIBLE.search(self._text, start, end)):
            return None
        start, end = first.start(), before_blanks(self._text, end)
        if self._is_withheld[start] or self._is_withheld[end - 1]:
            return None
        low = self._free_from(start - LONGEST_TERM, start)
        high = self._free_until(end, end + LONGEST_TERM)
        end = self._without_permalink(start, end)
        if _INSIDE_WORD.match(self._text, start):
            # Two characters after the place say whether a joiner there is inside a word.
            backwards = self._text[max(start - LONGEST_TERM, 0) : start + 2][::-1]
            start -= _rest_of_word(backwards, len(self._text[start : start + 2]), len(backwards))
        return max(start, low), min(end + _rest_of_word(self._text, end, end + LONGEST_TERM), high)

    def is_word_edge(self, place: int) -> bool:
        return not _INSIDE_WORD.match(self._text, place)

    def are_apart(self, end: int, start: int) -> bool:
        """Tell whether a run ends between the end of one term and the start of the next."""
        return self._next_gap(end - 1, start + 1) <= start

    def end_of_run(self, start: int, limit: int) -> int:
        """Return the farthest end of a term that starts here."""
        end = self._next_gap(start, self._free_until(start, min(limit, start + LONGEST_TERM)))
        return self._without_permalink(start, before_blanks(self._text, end))

    def start_of_run(self, end: int, limit: int) -> int:
        """Return the earliest start of a term that ends here."""
        start = self._free_from(max(limit, end - LONGEST_TERM), end)
        if gap := self._first_gap(reversed(self._parting_tags(start, end))):
            start = gap[1]
        for space in self._odd_space(end - 1).finditer(self._text, start, end):
            start = space.end()
        first = VISIBLE.search(self._text, start, end)
        return first.start() if first else end - 1

    def starts_before(self, place: int, limit: int) -> Iterator[int]:
        """Yield where the runs before this place start, the nearest first, back to the limit."""
        limit = self._free_from(limit, place)
        while (end := before_blanks(self._text, place)) > limit:
            place = self.terms_until(end, self.start_of_run(end, limit))[-1][0]
            yield place

    def terms_from(self, start: int, limit: int) -> list[Span]:
        """Return ever longer terms that start here, up to the limit. There is at least one."""
        ends = [word.end() for word in _WORD.finditer(self._text, start, limit)]
        return [(start, end) for end in self._steps(ends, limit)]

    def terms_until(self, end: int, limit: int) -> list[Span]:
        """Return ever longer terms that end here, back to the limit. There is at least one."""
        starts = [word.start() for word in _WORD.finditer(self._text, limit, end)]
        return [(start, end) for start in self._steps(starts[::-1], limit)]

    def prefixes(self, place: int) -> list[Span]:
        """Return the terms that end with the last text before this place."""
        end = before_blanks(self._text, place)
        if not end or self._is_permalink(end - 1) or self._is_withheld[end - 1]:
            return []
        return self.terms_until(end, self.start_of_run(end, 0))

    def suffixes(self, place: int) -> list[Span]:
        """Return the terms that start with the first text after this place."""
        first = VISIBLE.search(self._text, place)
        if not first or self._is_permalink(first.start()) or self._is_withheld[first.start()]:
            return []
        return self.terms_from(first.start(), self.end_of_run(first.start(), len(self._text)))

    def _steps(self, edges: list[int], limit: int) -> list[int]:
        """Choose where a growing term may stop, given the far edges of its words and the limit."""
        if not edges or (edges[-1] != limit and self.is_word_edge(limit)):
            edges.append(limit)
        elif len(edges) > 1 and not self.is_word_edge(edges[-1]):
            edges.pop()
        del edges[_MOST_STEPS:-1]
        return edges

    def _free_from(self, start: int, end: int) -> int:
        """Return the end of the last withheld text in this range, or else the range's start."""
        start = max(start, 0)
        return self._is_withheld.rfind(1, start, end) + 1 or start

    def _free_until(self, start: int, end: int) -> int:
        """Return the start of the first withheld text in this range, or else the range's end."""
        withheld = self._is_withheld.find(1, start, end)
        return end if withheld < 0 else withheld

    def _without_permalink(self, start: int, end: int) -> int:
        if end - 1 > start and self._is_permalink(end - 1):
            return before_blanks(self._text, end - 1)
        return end

    def _is_permalink(self, place: int) -> bool:
        """Tell whether a character is a permalink's sign: `<h2>Fees<a href=#fees>¶</a></h2>`."""
        in_source, _ = self._page.source_span(place, place + 1)
        return bool(_PERMALINK.match(self._page.source, in_source))

    def _next_gap(self, start: int, end: int) -> int:
        """Return the start of the first white space in this range that ends a run, or `end`."""
        if gap := self._first_gap(self._parting_tags(start, end)):
            end = gap[0]
        space = self._odd_space(start).search(self._text, start, end)
        return space.start() if space else end

    def _parting_tags(self, start: int, end: int) -> list[int]:
        page = self._page
        return list(self._markup.find(page.rules.parting_tag, *page.source_span(start, end)))

    def _first_gap(self, tags: Iterable[int]) -> Span | None:
        """Return the space that the first of these tags left. One inside a `noscript` left none."""
        for tag in tags:
            start, end = self._page.text_span(*self._markup.span(tag))
            if start < end:
                return start, end
        return None

    def _odd_space(self, place: int) -> re.Pattern[str]:
        """Return the pattern of the white space that ends a run around this character."""
        in_source, _ = self._page.source_span(place, place + 1)
        earlier = bisect_left(self._code_tags, in_source, key=self._markup.starts.__getitem__)
        is_code = earlier and self._markup.form(self._code_tags[earlier - 1]) == START
        return _ODD_SPACE_IN_CODE if is_code else _ODD_SPACE


def _rest_of_word(text: str, place: int, limit: int) -> int:
    """Count the characters left of a word after this place, in a script with spaces."""
    rest = _REST_OF_WORD.match(text, place, limit)
    return len(rest[0]) if rest else 0
