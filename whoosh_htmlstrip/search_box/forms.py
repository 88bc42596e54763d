"""Finds the forms of one typed word in one field: the terms and phrases that may stand for it.

The field's own analyzer cuts the word into tokens, so any schema with text fields will do. One
token becomes a slot of its expansions. Several, as from `os.path` or `e-mail`, become a phrase of
such slots, with the joined spelling beside it.
"""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from whoosh.fields import NGRAM

from whoosh_htmlstrip.core.internals.tokenizing import tokenize

from .chunks import words_of
from .expansions import (
    CAMEL_CASE_PART,
    MOST_COMPLETIONS,
    Ending,
    OpenSlot,
    afforded,
    completed,
    guesses,
    inflections,
    slot_for,
)
from .form_weights import AS_TYPED, COMPLETION, INSIDE_A_WORD, OTHER_FORM, OTHER_SPELLING, QUOTED
from .numbers import VERSION, keeps_numbers, thousands_of
from .plan import Form
from .searched_field import SearchedField, Token
from .spelling_correction import has_transposition, near_words
from .term_list import key_of

Required = list[list[Form]]
"""A document must have one form from each of these lists. There is mostly just one list, but a
field that can't search phrases needs each token apart, and a dropped stop word has none."""

NAME = re.compile(r"\w[._]\w")
"""It finds the sign of a name from a program, such as `os.path` or `work_mem`."""

_LONGEST_ACRONYM = 6
_LONGEST_CUT_TWICE = 24
"""The ways to cut a word twice grow with the square of its length."""


def quoted_forms(field: SearchedField, text: str, slop: int = 1) -> Required:
    """Return the forms of a quoted text, which has only its own terms."""
    tokens, names = field.tokens(text), whole_names(field, text)
    terms = [names.get(position, token.term) for position, token in enumerate(tokens)]
    if field.is_phrase(tokens):
        return [[Form.of(*terms, expansion=QUOTED)._replace(slop=slop)]]
    return _each_required(terms)


def plain_forms(
    field: SearchedField, text: str, ending: Ending = Ending.WHOLE, with_guesses: bool = False
) -> Required:
    """Return the forms of a word that has no quotes."""
    tokens = field.tokens(text)
    if not tokens and ending is Ending.PREFIX:  # `the*` begins other words than the stop word.
        tokens = [Token(word.lower(), text) for word in words_of(text)[-1:]]
    if not tokens or isinstance(field.type, NGRAM):
        return _each_required(token.term for token in tokens)
    if VERSION.fullmatch(text) and tokens[0].term == "v":  # Pages may leave it out.
        del tokens[0]
    if len(tokens) == 1:
        name = whole_names(field, text).get(0) if text.startswith("_") else None
        if name and field.count(name):  # `__name__` is no "name".
            return _each_required([completed(field, name, {name: AS_TYPED}, ending)])
        return [_forms_of_token(field, tokens[0], ending, with_guesses)]
    if field.is_phrase(tokens):
        return [_forms_of_phrase(field, text, tokens, ending)]
    *slots, last = (slot_for(field, token) for token in tokens)
    return _each_required([*slots, completed(field, tokens[-1].word, last, ending)])


def unspaced_forms(field: SearchedField, text: str) -> Required:
    """Return the forms of a part of an unspaced run, which has no stem but may be in any kana."""
    tokens = field.tokens(text)
    slots = [
        dict.fromkeys(field.with_key(key_of(term)), OTHER_SPELLING) | {term: AS_TYPED}
        for term, _, _ in tokens
    ]
    return [[Form.of(*slots)]] if field.is_phrase(tokens) else _each_required(slots)


def fuzzy_forms(field: SearchedField, word: str, limit: int) -> Required:
    """Return the forms of `word~`."""
    found = near_words(field, word, limit) if field.budget.allows_guess() else []
    terms = field.commonest((near.term for near in sorted(found)), MOST_COMPLETIONS)
    slot = dict.fromkeys(afforded(field, terms), OTHER_FORM)
    return _each_required(slot | slot_for(field, token) for token in field.tokens(word))


def wildcard_forms(field: SearchedField, pattern: str) -> Required:
    """Return the forms of a word with stars in it, such as `gr*y` or `*payment*`."""

    def matches() -> Iterator[str]:  # The terms are scanned only if the budget allows it.
        key = key_of(pattern)
        fits = re.compile(fnmatch.translate(key)).match  # It never backtracks far.
        yield from field.containing(max(key.split("*"), key=len), lambda t: fits(key_of(t)))

    terms = afforded(field, matches())
    forms = [Form.of(dict.fromkeys(terms, COMPLETION))] if terms else []
    # In `*args` and `width*height`, the star may be one that the page has too.
    if len(literal := plain_forms(field, pattern)) == 1:
        forms = literal[0] + forms
    return [forms] if forms else []


def joined_forms(field: SearchedField, words: Sequence[str]) -> list[Form]:
    """Return the form of `log in` that is `login`, if the index has it."""
    tokens = field.tokens("".join(words))
    if len(tokens) != 1 or not keeps_numbers(words):
        return []
    form = Form.of(slot_for(field, tokens[0]), expansion=OTHER_SPELLING)
    return [form] if field.has(form) else []


def whole_names(field: SearchedField, text: str) -> dict[int, str]:
    """Return the terms that indexing gives for whole `snake_case` names, by their positions."""
    if "_" not in text:
        return {}
    arguments = {"mode": "index", "positions": True}
    tokens = tokenize(field.type.analyzer, text.replace("<", " "), arguments)
    return {t.pos: t.text for t in tokens if "_" in t.text and getattr(t, "is_variant", False)}


def _each_required(slots: Iterable[str | OpenSlot]) -> Required:
    return [[Form.of(slot)] for slot in slots]


def _forms_of_token(
    field: SearchedField, token: Token, ending: Ending, with_guesses: bool
) -> list[Form]:
    """Return the token's slot, and the phrases that spell it in several words."""
    slot = completed(field, token.word, slot_for(field, token), ending)
    if not field.budget.allows_guess():
        return [Form.of(slot)]
    if with_guesses:
        slot = guesses(field, token, slot) | slot
    return [Form.of(slot), *_split_forms(field, token)]


def _forms_of_phrase(
    field: SearchedField, text: str, tokens: list[Token], ending: Ending
) -> list[Form]:
    """Return the phrase of the tokens, and the terms that spell it in one word."""
    terms, words, _ = zip(*tokens, strict=True)
    is_found = field.has(Form.of(*terms))
    is_name = is_found and NAME.search(text)  # A name that the index has is not inflected.
    *slots, last = ({t.term: AS_TYPED} if is_name else slot_for(field, t) for t in tokens)
    if ending is Ending.OPEN and not is_found:  # `json.lo`, however common "lo" is by itself.
        ending = Ending.PREFIX
    phrase = Form.of(*slots, completed(field, words[-1], last, ending, after=slots))
    forms = [phrase, *joined_forms(field, words)]
    if len(tokens) == 2 and re.search(r"\w['’]\w", text):  # `heron` for `heron's`.
        main = max(tokens, key=lambda token: len(token.word))
        if not field.is_stop_word(text) and len(main.word) > 2:
            forms.append(Form.of(slot_for(field, main), expansion=OTHER_SPELLING))
    return forms


def _split_forms(field: SearchedField, token: Token) -> Iterator[Form]:
    """Yield `e-mail` for `email`, `1 000` for `1000`, and `get_name` for `getName`."""
    is_known = field.count(token.term)
    # Beside the word itself, "n level" is more likely chance than another way to write it.
    expansion = INSIDE_A_WORD if is_known else OTHER_SPELLING
    splits = _splits(field, token.word) if field.has_positions else ()
    for words in dict.fromkeys(map(tuple, filter(keeps_numbers, splits))):
        *heads, last = (dict.fromkeys(field.terms_for(word), AS_TYPED) for word in words)
        if not all(heads) or (is_known and not last):
            continue
        if not field.budget.allows_guess():
            return
        # Stemming each possible tail of every known word would slow a question by a tenth.
        if is_known and not field.has(Form.of(*heads, last)):
            continue
        form = Form.of(*heads, inflections(field, words[-1]) | last, expansion=expansion)
        if all(form.slots) and field.has(form):
            yield form


def _splits(field: SearchedField, word: str) -> Iterator[list[str]]:
    """Yield the ways to cut a word that are worth a look in the index."""
    key = key_of(word)
    if key.isdecimal():
        if len(groups := thousands_of(key)) > 1:
            yield groups
        return
    if len(parts := CAMEL_CASE_PART.findall(word)) > 2:
        yield [part.lower() for part in parts]
    halves = ([key[:cut], key[cut:]] for cut in range(1, len(key)))
    if field.with_key(key):
        yield from (pair for pair in halves if not _is_chance(field, *pair))
    elif not has_transposition(field, key):  # "inti" is "init", not "int i".
        yield from halves
        if len(key) <= _LONGEST_CUT_TWICE:  # "up-to-date"
            for first, second in combinations(range(1, len(key)), 2):
                thirds = [key[:first], key[first:second], key[second:]]
                if all(map(field.terms_for, thirds)):
                    yield thirds
        if 3 < len(key) <= _LONGEST_ACRONYM:  # "N.A.S.A."
            yield list(key)


def _is_chance(field: SearchedField, head: str, tail: str) -> bool:
    """Tell whether a known word only happens to split so, as "a part", "her on" and "tag's" do."""
    is_stop_word, word = field.is_stop_word, head + tail
    if is_stop_word(word) or (is_stop_word(head) and (len(head) == 1 or is_stop_word(tail))):
        return True
    return len(tail) == 1 and tail.isalpha() and not word.endswith("nt")  # But "dont" is "don't".
