"""Adds the forms that stand for several neighbouring words at once.

`login` stands for each word of `log in`, "030-12345678" for each of `030 1234 5678`, and by a
synonym `undo` may stand for each of `roll back`. A document that has the form so has all the words.
"""

from collections.abc import Iterator
from itertools import pairwise

from .form_weights import OTHER_SPELLING, SYNONYM
from .forms import joined_forms, plain_forms
from .numbers import LONGEST_CODE, has_digit, is_code, without_separators
from .plan import Form
from .searched_field import SearchedField, Terms
from .term_list import key_of
from .typed_words import TypedWord, WordReader

_Words = list[TypedWord]

_LONGEST_WITH_SYNONYMS = 8
"""A phrase that has synonyms has at most so many words, or characters of an unspaced script."""


def add_multiword_forms(reader: WordReader, words: _Words) -> None:
    """Add to the words' forms in each of the reader's fields."""
    for pair in pairwise(words):
        if _may_be_joined(*pair):
            for field in reader.fields:
                _add(field, joined_forms(field, [word.text for word in pair]), *pair)
    first = 0
    while first < len(words):
        first += _add_longest_code(reader, words[first : first + LONGEST_CODE]) or 1
    synonyms = reader.options.synonyms
    for phrase, text in _phrases(words) if synonyms.rules else ():
        for synonym, weight in synonyms.of(text, reader.options.languages):
            for field in reader.fields:
                _add(field, _synonym_forms(field, synonym, weight), *phrase)


def _add(field: SearchedField, found: list[Form], *words: TypedWord) -> None:
    for word in words:
        for forms in word.forms.get(field, []):
            known = [form.slots for form in forms]
            forms += [form for form in found if form.slots not in known]


def _may_be_joined(left: TypedWord, right: TypedWord) -> bool:
    if left.is_stop_word and (right.is_stop_word or len(left.text) == 1):  # "a part"
        return False
    return all(w.text.isalnum() and not (w.parts or w.chunk.is_quoted) for w in (left, right))


def _add_longest_code(reader: WordReader, words: _Words) -> int:
    """Find how many of the first words make a code that the index has, and add its groupings."""
    if not has_digit(words[0].text):
        return 0
    for length in range(len(words), 0, -1):
        text = reader.text[words[0].chunk.start : words[length - 1].chunk.end]
        if is_code(text):
            # Between two numbers with dots, the dots tell 10.1.11.100 from 10.11.1.100.
            code, with_dots = key_of(without_separators(text)), "." not in text
            found = {field: list(_groupings(field, code, with_dots)) for field in reader.fields}
            for field, forms in found.items():
                _add(field, forms, *words[:length])
            if any(found.values()):
                return length
    return 0


def _groupings(field: SearchedField, rest: str, with_dots: bool, *groups: str) -> Iterator[Form]:
    """Yield each phrase in which a document goes on from these groups with the rest of a code."""
    if not rest:
        yield Form.of(*groups, expansion=OTHER_SPELLING)
    elif (field.has_positions or not groups) and field.budget.allows_guess():
        for term in _first_groups(field, rest, with_dots):
            if field.budget.allows_guess() and field.has(Form.of(*groups, term)):
                length = len(without_separators(term))
                yield from _groupings(field, rest[length:], with_dots, *groups, term)


def _first_groups(field: SearchedField, code: str, with_dots: bool) -> Terms:
    """Yield the terms that may be the first group of a code, given without its separators.

    :param with_dots: also terms such as "555.123.4567", in which dots part several groups.
    """

    def has_groups_of_code(term: str) -> bool:
        return term.count(".") > 1 and code.startswith(key_of(term).replace(".", ""))

    for length in range(len(code), 0, -1):
        yield from field.with_key(code[:length])
        if with_dots:
            yield from field.starting_with(f"{code[:length]}.", has_groups_of_code)


def _phrases(words: _Words) -> Iterator[tuple[_Words, str]]:
    """Yield each sequence of words that may have synonyms, with its text."""
    for first, word in enumerate(words):
        phrase: _Words = []
        for last in words[first : first + _LONGEST_WITH_SYNONYMS]:
            if last.chunk.is_quoted or last.is_pattern:
                break
            phrase = [*phrase, last]
            yield phrase, " ".join(each.text for each in phrase)
        run = word.text if word.is_run else ""
        for start in range(len(run)):
            for end in range(start + 2, min(start + _LONGEST_WITH_SYNONYMS, len(run)) + 1):
                yield [word], run[start:end]


def _synonym_forms(field: SearchedField, text: str, weight: float) -> list[Form]:
    """Return the form of a synonym, if the index has it."""
    required = plain_forms(field, text) if field.budget.allows_guess() else []
    if len(required) != 1 or not field.has(form := required[0][0]):
        return []
    return [form._replace(expansion=SYNONYM._replace(weight=SYNONYM.weight * weight))]
