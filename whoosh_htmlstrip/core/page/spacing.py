"""This module handles white space in stripped text.

Every block's tag leaves a space, so a page's text has long runs of it. These helpers get past such
runs at C speed, without holding all of a long text's words at once.
"""

import re

VISIBLE = re.compile(r"\S")

PERMALINK_SIGNS = "¶§#🔗"
"""The signs that label a heading's link to itself. CSS nearly always hides them."""

_UNTIDY = re.compile(r"\s{2,}|[^\S ]")
_LONGEST_SPLIT = 5000
"""`split` is quicker than a regular expression, but takes ten times the text's memory."""
_STEP_BACK = 100


def collapsed(text: str) -> str:
    """Return the text with one space for each run of white space, and none at its ends."""
    if len(text) < _LONGEST_SPLIT:
        return " ".join(text.split())
    return _UNTIDY.sub(" ", text).strip()


def before_blanks(text: str, place: int) -> int:
    """Return the start of the white space that ends at this place, or else the place itself."""
    while place and text[place - 1].isspace():
        start = max(place - _STEP_BACK, 0)
        place = start + len(text[start:place].rstrip())
    return place
