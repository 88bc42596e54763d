"""This module defines what goes into a scanner and what comes out.

The Python and C twins must agree, so neither knows any element by name. All that they need is in
`Tables`: for each name one number, with its code and flags that say what its tags do. They fill the
arrays of a `Scan`, which take far less memory than an object for each tag.
"""

import re
from array import array
from collections.abc import Iterable, Mapping
from html.entities import html5
from typing import NamedTuple

from . import elements

# An entry in `Tables.tags` is its element's code, shifted left of these flags.
SILENT = 1  # The tag leaves nothing behind. Otherwise it leaves a space.
ESCAPED = 2  # The tag is kept as written.
RAW = 4  # The content is not markup. The remaining flags say what it is.
DECODED = 8  # Text with references.
DROPPED = 16  # Not text.
ENDLESS = 32  # Without an end tag it runs to the end of the page.
SCRIPT = 64  # It has HTML5's script escapes.
FLAG_BITS = 7

# Each piece of markup is reported as one character, its kind, so that `str.find` and regular
# expressions can pick out tags at C speed. A tag's kind is `code * FORMS + form`.
START, END, EMPTY, FORMS = range(4)
COMMENT = 0  # Declarations, processing instructions and CDATA sections too.
STRAY = 1  # A "<" that is text to us, though a browser starts markup there.

# Those two kinds take up code 0. A name that isn't in the tables gets the next free code.
NAMELESS = 1  # Shared by the names that come when no characters are left for kinds.
HTML, HEAD, BODY = 2, 3, 4
MOST_CODES = 0x110000 // FORMS

INVISIBLE = "\u00ad\u2060\ufeff"
"""Soft hyphen, word joiner and byte order mark: dropped, since they must not split a word."""

_WINDOWS_1252 = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}


class Tables(NamedTuple):
    """The tables hold everything that a scanner needs besides the page."""

    tags: dict[str, int]
    keep_cdata: bool = False
    bare_entities: bool = False
    named_references: dict[str, str] = html5
    remapped_numbers: dict[int, str] = _WINDOWS_1252


class Scan(NamedTuple):
    """A scan has the containers that a scanner fills."""

    text: list[str]
    """The stripped text, in pieces."""
    source_cuts: "array[int]"
    text_cuts: "array[int]"
    kinds: list[str]
    """One character for each piece of markup, in pieces."""
    starts: "array[int]"
    ends: "array[int]"
    more_tags: dict[str, int]
    """Entries for the names that `Tables.tags` lacks."""

    @classmethod
    def empty(cls, code: str = "i") -> "Scan":
        return cls([], array(code), array(code), [], array(code), array(code), {})


def assign_codes(extra_names: Iterable[str] = ()) -> dict[str, int]:
    """Number the elements. The known ones always get the same codes."""
    names = ["html", "head", "body", *sorted(elements.KNOWN), *sorted(extra_names)]
    return {name: code for code, name in enumerate(dict.fromkeys(names), HTML)}


KNOWN_CODES = assign_codes()


def entries_for(
    codes: Mapping[str, int], silent: Iterable[str], escaped: Iterable[str]
) -> dict[str, int]:
    entries = {name: code << FLAG_BITS for name, code in codes.items()}
    for flags, names in (
        (SILENT, silent),
        (ESCAPED, escaped),
        (RAW | DROPPED | ENDLESS, elements.RAW_CODE),
        (SCRIPT, {"script"}),
        (RAW | DROPPED, elements.RAW_FALLBACK),
        (RAW, elements.RAW_TEXT),
        (RAW | DECODED, elements.ESCAPABLE_RAW_TEXT),
    ):
        for name in names:
            entries[name] |= flags
    return entries


def kinds_of(
    names: Iterable[str],
    forms: Iterable[int] = (START, END, EMPTY),
    codes: Mapping[str, int] = KNOWN_CODES,
) -> str:
    """Return the kinds of these elements' tags, escaped for use in a character class."""
    return "".join(re.escape(chr(codes[name] * FORMS + form)) for name in names for form in forms)
