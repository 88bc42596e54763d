"""What goes into a scanner and what comes out. The Python and C twins share these."""

import re
from array import array
from collections.abc import Iterable, Mapping
from html.entities import html5
from typing import NamedTuple

from . import elements

# A tag's entry in `Tables.tags` is its element's code, shifted left of these flags.
SILENT = 1  # The tag leaves nothing behind. Otherwise it leaves a space.
ESCAPED = 2  # The tag is kept as written.
WATCHED = 4  # The start tag is listed in `Scan.candidates`.
RAW = 8  # The content is not markup. The remaining flags say what it is.
DECODED = 16  # Text with references.
DROPPED = 32  # Not text.
ENDLESS = 64  # Without an end tag it runs to the end of the page.
SCRIPT = 128  # It has HTML5's script escapes.
FLAG_BITS = 8

# Each piece of markup is reported as one character, so that a regular expression can pick out
# tags at C speed. A tag's character is its element's code plus its form.
START, END, EMPTY = FORMS = range(3)
COMMENT = 0  # Declarations, processing instructions and CDATA sections too.
STRAY = 1  # A "<" that is text to us, though a browser starts markup there.
OTHER = len(FORMS)  # The code of every element that has none of its own.

INVISIBLE = "\u00ad\u2060\ufeff"
"""Soft hyphen, word joiner and byte order mark: dropped, since they must not split a word."""

_WINDOWS_1252 = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}


class Tables(NamedTuple):
    """Everything that a scanner needs besides the page."""

    tags: dict[str, int]
    hints: tuple[str, ...]
    """A start tag that holds one of these, in any ASCII case, is a candidate too."""
    keep_cdata: bool
    bare_entities: bool
    invisible: str = INVISIBLE
    named_references: dict[str, str] = html5
    remapped_numbers: dict[int, str] = _WINDOWS_1252


class Scan(NamedTuple):
    """The containers that a scanner fills."""

    text: list[str]
    """The stripped text, in pieces."""
    source_cuts: "array[int]"
    text_cuts: "array[int]"
    kinds: list[str]
    """One character for each piece of markup, in pieces."""
    starts: "array[int]"
    ends: "array[int]"
    candidates: "array[int]"
    """Indexes into the three above: the start tags that may need thought."""

    @classmethod
    def empty(cls, code: str = "I") -> "Scan":
        """The C scanner needs arrays of this type, which holds 32 bits."""
        return cls([], array(code), array(code), [], array(code), array(code), array(code))


def assign_codes(extra_names: Iterable[str] = ()) -> dict[str, int]:
    """Number the elements. The known ones always get the same codes."""
    names = [*sorted(elements.KNOWN), *sorted(set(extra_names) - elements.KNOWN)]
    return {name: OTHER + len(FORMS) * number for number, name in enumerate(names, 1)}


KNOWN_CODES = assign_codes()


def kind_of(name: str, form: int) -> str:
    return chr(KNOWN_CODES[name] + form)


def kinds_of(
    names: Iterable[str], forms: Iterable[int] = FORMS, codes: Mapping[str, int] = KNOWN_CODES
) -> str:
    """The kinds of these elements' tags, escaped for use in a character class."""
    return "".join(re.escape(chr(codes[name] + form)) for name in names for form in forms)
