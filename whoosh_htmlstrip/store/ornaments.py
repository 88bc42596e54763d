"""Blanks what a generator adds to a page's words: permalink signs, line and footnote numbers.

Left in, they would give snippets such as "1import skiff" and "redacted7 before". Each is replaced
by as many characters that have no text, so offsets into the source hold.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from ..offsets import Span

# <h2>Tides<a href="#tides">¶</a></h2>
_PERMALINK_SIGN = re.compile(
    r">\s*(?:[¶§#🔗]|&para;|&sect;|&#182;|&#x[bB]6;)\s*(?=(?:</span>)?</[aA]>)"
)
_INLINE_TAGS = r"(?:</?(?:a|b|code|span|sup)\b[^<>]{0,300}+>){0,8}+"
_FOOTNOTE = re.compile(
    rf"""<a\s[^<>#]{{0,300}}+(?<=["'=])\#[^<>]{{0,300}}+>{_INLINE_TAGS}(?P<bracket>\[)?"""
    rf"(?:</?span[^<>]{{0,99}}+>){{0,2}}+\d{{1,3}}(?:</?span[^<>]{{0,99}}+>|\]|</sup>){{0,5}}+</a>"
)
_RAISED = re.compile(r"<sup\b[^<>]*+>\Z|\S(?<!>)\Z")
_NUMBER = re.compile(r">([ \xa0]*+\d{1,5}[ \xa0]*+)</(?:span|a)>")
_LINE_START = re.compile(rf"(?:\n|<(?:pre|div|br)\b[^<>]*+>){_INLINE_TAGS}\Z")
_GLUED_WORD = re.compile(rf"{_INLINE_TAGS}[^\W\d]")
# A table with the numbers in one cell, and the code in the next.
_GUTTER = re.compile(
    rf"<pre\b[^<>]{{0,300}}+>((?>{_INLINE_TAGS}(?:\d++|\s++|<br>))++){_INLINE_TAGS}"
    r"</pre>(?:</div>)?\s*+</td>\s*+<td\b[^<>]{0,300}+>\s*+(?:<div[^<>]{0,300}+>)?<pre\b"
)
_LOOK_BACK = 400


def without_ornaments(source: str) -> str:
    source = _PERMALINK_SIGN.sub(lambda sign: ">".ljust(len(sign[0])), source)
    source = _FOOTNOTE.sub(_without_footnote, source)
    source = _GUTTER.sub(lambda pre: pre[0].replace(pre[1], _without_digits(pre[1])), source)
    pieces: list[str] = []
    done = 0
    for start, end in _line_numbers(source):
        pieces += source[done:start], " " * (end - start)
        done = end
    return "".join([*pieces, source[done:]])


def _without_footnote(link: re.Match[str]) -> str:
    """Not in `see step <a href="#3">3</a>`. A `wbr` leaves no space before a full stop."""
    start = link.start()
    is_raised = "<sup" in link[0] or _RAISED.search(link.string, max(start - 99, 0), start)
    return "<wbr".ljust(len(link[0]) - 1) + ">" if is_raised or link["bracket"] else link[0]


def _without_digits(numbers: str) -> str:
    return re.sub(r"<[^<>]*>|\d", lambda found: found[0] if len(found[0]) > 1 else " ", numbers)


def _line_numbers(source: str) -> Iterator[Span]:
    """Numbers in tags of their own that open lines and count up, one of them glued to a word."""
    numbers = [
        number
        for number in _NUMBER.finditer(source)
        if _LINE_START.search(source, max(number.start() - _LOOK_BACK, 0), number.start() + 1)
    ]
    for _, same in groupby(enumerate(numbers), lambda pair: int(pair[1][1]) - pair[0]):
        run = [number for _, number in same]
        if len(run) > 1 and any(_GLUED_WORD.match(source, number.end()) for number in run):
            yield from (number.span(1) for number in run)
