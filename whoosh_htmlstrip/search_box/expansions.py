"""Expands one token into the terms of a field that it may stand for, each with its weight.

A token stands for its other spellings and inflections, for its completions if it may be half a
word, and as a guess for the longer words that hold it. All of these are the index's own terms, so
they need no re-indexing and can't offer a word that isn't there.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from .budget import POSITIONS, SCORING
from .form_weights import (
    AS_TYPED,
    COMPLETION,
    COMPLETION_OF_A_COMMON_WORD,
    INSIDE_A_WORD,
    LATER_VERSION,
    LIKELY_MEANT,
    OTHER_FORM,
    OTHER_SPELLING,
    Expansion,
)
from .languages import language_of
from .numbers import VERSION, has_digit, is_version, number_spellings
from .searched_field import SearchedField, Terms, Token
from .spelling_correction import SHORTEST_STEM, near_words, stems_within
from .stored_text import capitalizations_of, spellings_of
from .term_list import key_of

OpenSlot = dict[str, Expansion]
"""An open slot is a `Slot` that is still being filled. A later entry replaces an earlier one."""

MOST_COMPLETIONS = 30
"""The completions of a word that the index has are a guess, so the commonest will do."""
_MOST_COMPLETIONS_IN_A_PHRASE = 8
_COMMON = 3
"""So many documents show a word to be whole, unless a completion is `_FAR_COMMONER`."""
_FAR_COMMONER = 5
_SHORTEST_TYPO = 5
"""A shorter word that the index has is no typo, since it is one letter from many real ones."""
_SHORTEST_INSIDE = 4
"""Shorter words lie inside very many others by chance."""
_SHORTEST_COMPOUND = 8
"""A shorter compound must begin with a word of the index, since short words end alike by chance."""
_NO_HEADS = {"ent", "for", "her", "meg", "ont", "ver", "zer"}
"""These are prefixes: "Ver-sicherung" is no kind of "Sicherung"."""
_MOST_COMPOUNDS = 50
_TOO_COMMON_FOR_NAMES = 100
"""With so many documents for the word itself, nobody would get to those for names that hold it."""
_MOST_NAMES_READ = 12
"""Only stored text shows a name's capitals, so each name costs a document."""
_UMLAUTS_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
CAMEL_CASE_PART = re.compile(r"[^\W_](?:(?<=[A-Z])[A-Z]+(?![a-z])|(?<=\d)\d*|[^\WA-Z\d_]*)")
"""It finds "parse", "HTTP", "Header" and "2" in `parseHTTPHeader2`."""


class Ending(Enum):
    """An ending says what is known of where a typed word ends."""

    WHOLE = auto()
    OPEN = auto()
    """The person may still be typing the word."""
    PREFIX = auto()
    """The word ends in `*`."""


# The same word


def slot_for(field: SearchedField, token: Token) -> OpenSlot:
    """Return the token's term, its other spellings and its inflections."""
    spellings = dict.fromkeys(_other_spellings(field, token), OTHER_SPELLING)
    others = {} if field.is_stop_word(token.word) else inflections(field, token.word)
    return others | spellings | {token.term: AS_TYPED}


def _other_spellings(field: SearchedField, token: Token) -> Terms:
    """Yield the terms that differ only in accents, digraphs, a keyboard's letters or separators."""
    word = token.word.lower()
    # The word itself too: a field may have taken up a stemmer since it was indexed.
    words = {token.word, word.translate(_UMLAUTS_WRITTEN_OUT)}
    words.update(language_of(code).without_digraphs(word) for code in field.languages)
    if field.is_stemmed:
        words |= {stem.term for other in words for stem in field.tokens(other)[:1]}
    for key in sorted({key_of(token.term), *map(key_of, words), *number_spellings(key_of(word))}):
        yield from field.with_key(key)


def inflections(field: SearchedField, word: str) -> OpenSlot:
    """Return the terms that share a stem with the word. A stemmed field has just that stem."""
    if field.is_stemmed or len(word) < SHORTEST_STEM or has_digit(word):
        return {}
    found = {code: language_of(code).inflections(word, field) for code in field.languages}
    return _with_languages(field, found, OTHER_FORM)


def _with_languages(
    field: SearchedField, found: dict[str, list[str]], expansion: Expansion
) -> OpenSlot:
    """Make a slot of the terms that each language gave, which count only in those languages."""
    codes = defaultdict(set)
    for code, terms in found.items():
        for term in terms:
            codes[term].add(code)
    return {
        term: expansion._replace(languages=frozenset(codes[term]))
        for term in codes
        if not field.is_stop_word(term)
    }


# Guesses


def guesses(field: SearchedField, token: Token, known: OpenSlot) -> OpenSlot:
    """Return the terms that hold the token's word, and those that it may be a typo for."""
    if field.is_stop_word(token.word):
        return {}
    compounds = {
        code: field.commonest(_compounds(field, token, code), _MOST_COMPOUNDS)
        for code in field.languages
        if language_of(code).joins_compounds and not has_digit(token.word)
    }
    slot = _with_languages(field, compounds, INSIDE_A_WORD)
    slot |= dict.fromkeys(afforded(field, _later_versions(field, token.word)), LATER_VERSION)
    slot |= dict.fromkeys(_names_holding(field, token, known), INSIDE_A_WORD)
    return slot | _likely_meant(field, token)


def _compounds(field: SearchedField, token: Token, code: str) -> Terms:
    """Yield the terms that end in a form of the token's word."""
    key, language = key_of(token.word), language_of(code)

    def is_compound(term: str) -> bool:
        head, _, rest = key_of(term).rpartition(prefix)
        if len(head) < SHORTEST_STEM or head in _NO_HEADS or "_" in head:
            return False
        is_long = len(key) >= _SHORTEST_INSIDE and len(head + key) >= _SHORTEST_COMPOUND
        if not (is_long or field.with_key(head)):
            return False
        tail = prefix + rest
        return tail == stem or (not field.is_stemmed and language.has_stem(tail, stem))

    for stem in [key_of(token.term)] if field.is_stemmed else sorted(language.stems(token.word)):
        is_as_written = field.is_stemmed or key.startswith(stem)
        prefix = stem if is_as_written else stem[: -language.changing_letters]
        if len(prefix) >= SHORTEST_STEM:
            yield from field.containing(prefix, is_compound)


def _later_versions(field: SearchedField, word: str) -> Terms:
    """Yield the versions that begin with this one, such as "3.7.1" for `3.7`."""
    if version := VERSION.fullmatch(key_of(word)):
        for prefix in f"{version[1]}.", f"v{version[1]}.":
            yield from field.starting_with(prefix, is_version)


def _names_holding(field: SearchedField, token: Token, known: OpenSlot) -> Terms:
    """Yield the camelCase names of which the token's word is a part, but for the known terms."""
    key = key_of(token.word)
    shortest = _SHORTEST_INSIDE if field.with_key(key) else SHORTEST_STEM
    if len(key) < shortest or not key.isascii() or field.count(token.term) >= _TOO_COMMON_FOR_NAMES:
        return
    inside = key_of(token.term)[:-1] if field.is_stemmed else key
    names = field.containing(inside, lambda t: t not in known and t.isascii() and t.isalnum())
    for name in field.commonest(names, _MOST_NAMES_READ):
        if any(_has_as_parts(written, key) for written in set(capitalizations_of(field, name))):
            yield name


def _has_as_parts(name: str, key: str) -> bool:
    """Tell whether some neighbouring parts of a camelCase name spell the key."""
    parts = CAMEL_CASE_PART.findall(name)
    runs = ("".join(parts[a:b]).lower() for b in range(len(parts) + 1) for a in range(b))
    return len(parts) > 1 and key in runs


def _likely_meant(field: SearchedField, token: Token) -> OpenSlot:
    """Return the common words that are one edit from a word that only one document has."""
    if len(token.word) < _SHORTEST_TYPO or has_digit(token.word) or field.count(token.term) != 1:
        return {}
    return {
        term: expansion._replace(
            kind=LIKELY_MEANT.kind, weight=LIKELY_MEANT.weight * expansion.weight
        )
        for near in near_words(field, token.word, 1)
        if field.count(near.term) >= _FAR_COMMONER and near.spelling.isalpha()
        for term, expansion in slot_for(field, Token(near.term, near.spelling)).items()
    }


# Completions


def completed(
    field: SearchedField, word: str, slot: OpenSlot, ending: Ending, after: Sequence[OpenSlot] = ()
) -> OpenSlot:
    """Return the slot, with the terms that begin with the word if the word may go on.

    :param after: the slots before this one, if it is the last of a phrase.
    """
    if ending is Ending.WHOLE:
        return slot
    key = key_of(word)
    slot = {  # An inflection that begins with the word is a completion in any language.
        term: expansion._replace(languages=None) if key_of(term).startswith(key) else expansion
        for term, expansion in slot.items()
    }
    others = (term for term in _completions(field, key) if term not in slot)
    own_count, expansion = max(map(field.count, slot)), COMPLETION
    most = _MOST_COMPLETIONS_IN_A_PHRASE if after else MOST_COMPLETIONS
    if ending is Ending.PREFIX or not own_count:
        terms = afforded(field, others, after)
    elif terms := field.commonest(others, most):
        rival = field.count(terms[0])
        if own_count > rival or (own_count >= _COMMON and own_count * _FAR_COMMONER > rival):
            expansion = COMPLETION_OF_A_COMMON_WORD
    return dict.fromkeys(terms, expansion) | slot


def _completions(field: SearchedField, key: str) -> Terms:
    """Yield the terms of the words that begin with the key."""
    if field.is_stemmed:  # "pagina" goes beyond "pagin", the stem of "pagination".
        for stem in dict.fromkeys(stems_within(field, key, limit=0)):
            is_written = any(key_of(word).startswith(key) for word in spellings_of(field, stem))
            if is_written or (not field.type.stored and len(stem) > len(key) / 2):
                yield stem
    # A whole name such as work_mem is left out, since its first part is a term too.
    yield from field.starting_with(key, lambda term: "_" not in term[len(key) :])


def afforded(
    field: SearchedField, terms: Iterable[str], after: Sequence[OpenSlot] = ()
) -> list[str]:
    """Return as many of the terms as the budget allows, and pay for them."""
    # Positions are read only in the documents that have the rest of the phrase.
    documents = min((max(map(field.count, slot)) for slot in after), default=0)
    share = documents / (field.corpus.document_count or 1)
    found = []
    for term in field.budget.allowed(terms):
        field.corpus.pay_for(field.name, term)
        field.budget.spend(field.count(term) * (SCORING / 2 + 2 * POSITIONS * share))
        found.append(term)
    return found
