"""This module decodes character references, such as `&eacute;`, `&#233;` and `&#xE9;`.

Their values are HTML5's. A browser also reads some names with no semicolon, which turns the URL
`?a=1&copy=2` into `?a=1©=2`; in text we do so only with `bare_entities`. Attribute values are
always read as a browser reads them, since selectors must match what it would.
"""

import re
from collections.abc import Iterator

from ..offsets import Edit
from .tables import INVISIBLE, Tables

_NAMED = re.compile(r"&([a-zA-Z0-9]{1,32};?)")
_NUMERIC = re.compile(r"&#(?:[xX]([0-9a-fA-F]++)|([0-9]++))(;|(?=[\t\n\f\r ]|\Z))?")
LONGEST_REFERENCE = 40
"""How far to look back for the "&" of a reference."""
_LONGEST_BARE_NAME = 6
"""The longest of the names that HTML5 reads without a semicolon, such as `eacute`."""
_HIGH_SURROGATES, _LOW_SURROGATES = range(0xD800, 0xDC00), range(0xDC00, 0xE000)
_BEYOND_UNICODE = 0x110000
_AS_A_BROWSER = Tables({}, bare_entities=True)
_VALUE_STOP = re.compile(f"[&{INVISIBLE}]")
_GOES_ON = re.compile("(?<!;)[=a-zA-Z0-9]")


def read_reference(source: str, start: int, limit: int, tables: Tables) -> tuple[int, str] | None:
    """Return the end and the value of the reference at `start`, if there is one."""
    if named := _NAMED.match(source, start, limit):
        return _look_up(named[1], start + 1, tables)
    numeric = _read_number(source, start, limit, tables)
    if numeric is None:
        return None
    end, number = numeric
    if number in _HIGH_SURROGATES:  # Some editors write an emoji as `&#xD83D;&#xDE00;`.
        pair_end, low = _read_number(source, end, limit, tables) or (end, 0)
        if low not in _LOW_SURROGATES:
            return end, "\ufffd"
        return pair_end, (chr(number) + chr(low)).encode("utf-16", "surrogatepass").decode("utf-16")
    if number == 0 or number in _LOW_SURROGATES or number >= _BEYOND_UNICODE:
        return end, "\ufffd"
    return end, tables.remapped_numbers.get(number) or chr(number)


def browser_reference(source: str, start: int, limit: int) -> tuple[int, str] | None:
    return read_reference(source, start, limit, _AS_A_BROWSER)


def value_edits(source: str, position: int, limit: int) -> Iterator[Edit]:
    """Yield the edits that decode an attribute's value."""
    while stop := _VALUE_STOP.search(source, position, limit):
        start, position = stop.span()
        if stop[0] != "&":
            yield start, position, ""
        elif reference := browser_reference(source, start, limit):
            end, value = reference
            # A name without its semicolon counts only if it stands alone: not in "?a&copy=2".
            if source[position] == "#" or not _GOES_ON.match(source, end, limit):
                position = end
                yield start, end, "" if value in INVISIBLE else value


def _look_up(name: str, start: int, tables: Tables) -> tuple[int, str] | None:
    known = tables.named_references
    if name.endswith(";") and name in known:
        return start + len(name), known[name]
    if tables.bare_entities:
        for length in range(min(len(name), _LONGEST_BARE_NAME), 0, -1):
            if name[:length] in known:
                return start + length, known[name[:length]]
    return None


def _read_number(source: str, start: int, limit: int, tables: Tables) -> tuple[int, int] | None:
    match = _NUMERIC.match(source, start, limit)
    if not match or (match[3] is None and not tables.bare_entities):
        return None
    # Eight digits are beyond Unicode in either base, and int() refuses thousands.
    digits = (match[1] or match[2]).lstrip("0")[:8] or "0"
    return match.end(), int(digits, 16 if match[1] else 10)
