"""Which of the site's words a typed word stands for: its other forms, or what it begins.

The index holds whole words, and stems are compared here. So a prefix or a correction is a real
word, the form that was typed can count for more, and each page is stemmed in its own language.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from whoosh.analysis import STOP_WORDS
from whoosh.lang import snowball, two_letter_code
from whoosh.support.levenshtein import damerau_levenshtein

from .reader import SiteReader
from .schema import words_of

OTHER_FORM = 0.5
"""What "herons" counts for when "heron" was typed."""

_FIELDS = ("body", "title")
_LONGEST_ENDING = 10
# The index has no accents, but the stemmers know these endings only with theirs.
_ACCENTED_ENDINGS = {
    "es": {"ion": "ión"},
    "fr": {"ee": "ée", "ees": "ées", "iere": "ière", "ieres": "ières"},
    "pt": {"cao": "ção", "coes": "ções"},
}


class Form(NamedTuple):
    word: str
    weight: float = 1
    stemmer: str | None = None
    """It counts only on pages that this stemmer reads."""


Forms = tuple[Form, ...]


def stemmer_name(lang: str | None) -> str:
    """English stands in for languages that Whoosh can't stem, whose pages often quote it."""
    code = two_letter_code(re.split("[-_]", (lang or "").strip().lower())[0])
    return code if code in snowball.classes else "en"


def forms(reader: SiteReader, word: str) -> Forms:
    found = [Form(word)]
    if len(word) > 2 and word not in STOP_WORDS:
        for name in reader.stemmers:
            stem = _stemmer(name)(word)
            # The last letter of a stem may change in a word: use, using; cheval, chevaux.
            start = re.sub("(?<=..)[eiy]$|(?<=....).$", "", common_start(word, stem))
            found += [
                Form(other, OTHER_FORM, name)
                for other in (_starting_with(reader, start) if len(start) > 1 else ())
                if other != word
                and len(other) <= len(stem) + _LONGEST_ENDING
                and _stemmer(name)(other) == stem
            ]
    return tuple(form for form in found if any(reader.postings(f, form.word) for f in _FIELDS))


def completions(reader: SiteReader, start: str) -> Forms:
    words = _starting_with(reader, start)
    return tuple(Form(word, 1 if word == start else OTHER_FORM) for word in words)


def correction(reader: SiteReader, word: str) -> str | None:
    """The nearest of the site's words, and of those the commonest."""
    if len(word) < 3 or not word.isalpha():
        return None
    limit = 1 if len(word) < 6 else 2
    near = {
        other
        for field in _FIELDS
        for leaf, _ in reader.leaves
        for other in leaf.terms_within(field, word, 2)
    }
    ranked = [
        (distance, -count, other)
        for other in near
        if (distance := damerau_levenshtein(word, other)) <= limit
        and (count := _documents_with(reader, other))
    ]
    return min(ranked)[-1] if ranked else None


def common_start(*words: str) -> str:
    first, last = min(words), max(words)
    return next(first[:end] for end in range(len(first), -1, -1) if last.startswith(first[:end]))


def _starting_with(reader: SiteReader, start: str) -> list[str]:
    """A whole name such as work_mem is left out, since its parts are words too."""
    words = {word for field in _FIELDS for word in reader.words(field, start)}
    return sorted(word for word in words if "_" not in word)


def _documents_with(reader: SiteReader, word: str) -> int:
    return sum(len(reader.postings(field, word)) for field in _FIELDS)


@cache
def _stemmer(name: str) -> Callable[[str], str]:
    stem, endings = snowball.classes[name]().stem, _ACCENTED_ENDINGS.get(name, {})

    def stem_of_folded(word: str) -> str:
        for plain, accented in endings.items():
            if word.endswith(plain):
                return "".join(words_of(stem(word.removesuffix(plain) + accented)))
        try:
            return stem(word)
        except IndexError:  # The Spanish one, on some words without a syllable before "gue".
            return word

    return stem_of_folded
