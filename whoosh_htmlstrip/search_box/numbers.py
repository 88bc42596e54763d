"""Knows the ways in which people write one number, version or code.

A page has "1,250" or "978-1-11-186204-5", and a reader types `1250` or `9781111862045`. Only the
separators may differ. A number with other digits is another number, however much it looks alike.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

VERSION = re.compile(r"[vV]?(\d+(?:\.\d+)+)")
"""The pattern's group is the number, without the "v". A decimal looks the same."""

_THOUSANDS = re.compile(
    r"""(?P<whole> [1-9]\d{0,2} (?P<separator>[.,]?) \d{3} (?: (?P=separator) \d{3} )* )
        (?P<fraction> (?: [.,] \d+ )? )""",
    re.VERBOSE,
)
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:\W\d{3})+")
_WITH_A_DECIMAL = re.compile(r"\w*\d[.,]\d[\w.,]*")
_GROUPS = re.compile(r"[^\W_]+(?:[\s()/\-‐-―]+[^\W_]+)*|\d+(?:\.\d+){2,}")
_DATE = re.compile(r"\d{4}\W\d\d?\W\d\d?|\d\d?\W\d\d?\W\d{4}")
"""The separators of a date matter: 1/11/2024 is not 11/1/2024."""
_NAME_WITH_A_NUMBER = re.compile(r"[a-z]{3,}\d{1,3}|[a-z]{2}\d")
_FEWEST_DIGITS = 7
"""A local telephone number has so many."""
LONGEST_CODE = 34
"""An IBAN has up to so many characters, without its spaces."""


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def may_correct(typed: str, written: str) -> bool:
    """Tell whether a correction leaves codes alone. One edit from RK4471C is another product.

    Of words with digits, only a name such as "sha256" is offered, and only for the same digits.
    """
    has_same_digits = sorted(filter(str.isdigit, typed)) == sorted(filter(str.isdigit, written))
    is_name = bool(_NAME_WITH_A_NUMBER.fullmatch(written))
    return not has_digit(typed) or (is_name and has_same_digits)


def number_spellings(word: str) -> Iterator[str]:
    """Yield a number with each separator of thousands, and a version with and without its "v".

    >>> list(number_spellings("1250.90"))
    ['1250.90', 'v1250.90', '1250.90', '1,250.90']
    """
    if version := VERSION.fullmatch(word):
        yield from (version[1], f"v{version[1]}")
    if (number := _THOUSANDS.fullmatch(word)) is None:
        return
    point = number["fraction"][:1]
    if point and point == number["separator"]:  # 1.250.3 is a version.
        return
    groups = thousands_of(without_separators(number["whole"]))
    for separator in "", ",", ".":
        if not point or separator != point:
            yield separator.join(groups) + number["fraction"]


def is_version(term: str) -> bool:
    """Tell a version from a number with separators. 1.250.000 is no release of 1.250."""
    return bool(VERSION.fullmatch(term)) and without_separators(term) not in number_spellings(term)


def keeps_numbers(parts: Sequence[str]) -> bool:
    """Tell whether the parts have the same numbers joined as apart. "1 0" is not "10"."""
    are_digits_meeting = any(a[-1].isdigit() and b[0].isdigit() for a, b in pairwise(parts))
    return not are_digits_meeting or bool(_IN_THOUSANDS.fullmatch(" ".join(parts)))


def thousands_of(digits: str) -> list[str]:
    """Cut a whole number into groups of three digits, from its end."""
    return re.findall(r"\d{1,3}(?=(?:\d{3})*$)", digits)


def without_separators(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def is_code(text: str) -> bool:
    """Tell whether the text may be an ISBN, an IBAN, a telephone number or the like."""
    code = without_separators(text)
    digits = sum(map(str.isdigit, code))
    is_mostly_digits = digits >= _FEWEST_DIGITS and 2 * digits >= len(code)
    if not is_mostly_digits or len(code) > LONGEST_CODE or _DATE.fullmatch(text):
        return False
    return bool(_GROUPS.fullmatch(text.strip("+() ")))


def is_indivisible(word: str) -> bool:
    """Tell whether the parts of a typed word mean nothing apart, as those of `v3.7.1` do."""
    is_date_or_code = _DATE.fullmatch(word) or (is_code(word) and "/" not in word)
    return bool(is_date_or_code or _WITH_A_DECIMAL.fullmatch(word))
