"""Makes the clause for one typed word in one field.

The field's own analyzer cuts the word into terms, so any schema with text fields will do. One term
becomes a choice among its likenesses in the `Vocabulary`. Several, as from `os.path` or `e-mail`,
become a row of such choices, with the joined spelling beside it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations, pairwise
from typing import NamedTuple

from whoosh.fields import NGRAM

from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.core.internals.tokenizing import tokenize

from . import form_weights
from .budget import POSITIONS, SCORING
from .form_weights import AS_TYPED, Likeness
from .numbers import VERSION, has_digit, thousands_of, without_separators
from .plan import Clause, Form
from .stopwords import StopWords
from .term_list import key_of
from .vocabulary import Vocabulary, humps_of

_Choice = dict[str, Likeness]
"""A slot while it is being filled."""

NAME = re.compile(r"\w[._]\w")
"""What shows a name from a program, such as `os.path` or `work_mem`."""

_MOST_COMPLETIONS = 30
"""Of a word that the index has as it stands. They are a guess, so the commonest will do."""
_MOST_COMPLETIONS_IN_A_ROW = 8
_COMMON = 3
"""So many documents show a word to be whole, unless a completion is `_FAR_COMMONER`."""
_FAR_COMMONER = 5
_TOO_COMMON_FOR_NAMES = 100
"""With so many documents for the word itself, nobody would get to those for names that hold it."""
_SHORTEST_TYPO = 5
"""Of a word that the index has. Shorter words are one letter from many real ones."""
_THOUSANDS = re.compile(r"\d{1,3}(?:\W\d{3})+")
_LONGEST_ACRONYM = 6
_LONGEST_CUT_TWICE = 24
"""The ways to cut a word twice grow with the square of its length."""


class Ending(Enum):
    """What is known of where a typed word ends."""

    WHOLE = auto()
    OPEN = auto()
    """The person may still be typing it."""
    PREFIX = auto()
    """It ends in `*`."""


class _Token(NamedTuple):
    term: str
    word: str
    """As it was typed."""


@dataclass
class FormFinder:
    """Makes the clauses of one query in one field."""

    vocabulary: Vocabulary
    stop_words: StopWords
    boost: float

    def __post_init__(self) -> None:
        self.has_positions = self.vocabulary.field.supports("positions")
        self._corpus, self._budget = self.vocabulary.corpus, self.vocabulary.corpus.budget

    def exact(self, text: str, slop: int = 1) -> list[list[Form]]:
        """The forms of a quoted text. Like `loose`, it gives a list for each thing required."""
        terms = [token.term for token in self._tokens(text)]
        if "_" in text:  # Our analyzer has `__init__` whole too, at the position of its first part.
            names = self.whole_names(text)
            terms = [names.get(position, term) for position, term in enumerate(terms)]
        if self._is_a_row(text):
            return (
                [[Form.of(*terms, likeness=form_weights.QUOTED)._replace(slop=slop)]]
                if terms
                else []
            )
        return [[Form.of(term)] for term in terms]

    def loose(self, text: str, ending: Ending, with_guesses: bool) -> list[list[Form]]:
        """The forms of a plain word. A field without positions needs each of its terms apart.

        :param with_guesses: also words that hold it, or that may have been meant.
        """
        tokens = self._tokens(text, keep_stop_words=ending is Ending.PREFIX)
        if not tokens or isinstance(self.vocabulary.field, NGRAM):
            return [[Form.of(token.term)] for token in tokens]
        if VERSION.fullmatch(text) and tokens[0].term == "v":  # Pages may leave it out.
            del tokens[0]
        if len(tokens) == 1:
            name = self.whole_names(text).get(0) if text.startswith("_") else None
            if name and self.vocabulary.terms.count(name):  # `__name__` is no "name".
                return [[Form.of(self._completed(_Token(name, name), {name: AS_TYPED}, ending))]]
            slot = self._completed(tokens[0], self._slot(tokens[0]), ending)
            if not self._budget.allows_guess():
                return [[Form.of(slot)]]
            guesses = self._guesses(tokens[0], slot) if with_guesses else {}
            return [[Form.of(guesses | slot), *self._split_spellings(tokens[0])]]
        if self._is_a_row(text):
            return [[self._row(text, tokens, ending), *self._joined_spellings(text, tokens)]]
        slots = [self._slot(token) for token in tokens]
        slots[-1] = self._completed(tokens[-1], slots[-1], ending)
        return [[Form.of(slot)] for slot in slots]

    def spelled_any_way(self, text: str) -> list[list[Form]]:
        """The forms of a part of an unspaced run, which has no stem but may be in either kana."""
        slots = [
            dict.fromkeys(
                self.vocabulary.terms.spelled(key_of(token.term)), form_weights.OTHER_SPELLING
            )
            | {token.term: AS_TYPED}
            for token in self._tokens(text)
        ]
        if len(slots) > 1 and self._is_a_row(text):
            return [[Form.of(*slots)]]
        return [[Form.of(slot)] for slot in slots]

    def keeps(self, word: str) -> bool:
        """Whether the field's analyzer indexes this word, or drops it as a stop word."""
        return bool(self._tokens(word))

    def fuzzy(self, word: str, limit: int) -> list[list[Form]]:
        """The forms of `word~`."""
        found = self.vocabulary.near(word, limit) if self._budget.allows_guess() else {}
        near = self.vocabulary.commonest(sorted(found, key=found.__getitem__), _MOST_COMPLETIONS)
        slot = dict.fromkeys(self._afforded(near), form_weights.OTHER_FORM)
        return [[Form.of(slot | self._slot(token))] for token in self._tokens(word)]

    def wildcard(self, pattern: str) -> list[list[Form]]:
        """The forms of a word with stars in it, such as `gr*y` or `*payment*`."""
        terms = self._afforded(self.vocabulary.wildcard_matches(pattern))
        forms = [Form.of(dict.fromkeys(terms, form_weights.COMPLETION))] if terms else []
        # In `*args` and `width*height`, the star may be one that the page has too.
        literal = self.loose(pattern, Ending.WHOLE, with_guesses=False)
        if len(literal) == 1:
            forms = literal[0] + forms
        return [forms] if forms else []

    def regrouped(self, text: str) -> list[Form]:
        """The forms of a code such as an IBAN, in each grouping that the index has."""
        # Between two numbers with dots, those tell 10.1.11.100 from 10.11.1.100.
        rows = self._groupings([], key_of(without_separators(text)), with_dots="." not in text)
        return [Form.of(*row, likeness=form_weights.OTHER_SPELLING) for row in rows]

    def _groupings(self, row: list[str], rest: str, with_dots: bool) -> Iterator[list[str]]:
        """Yield each way in which a document goes on from this row with the rest of a code."""
        if not rest:
            yield row
        elif (self.has_positions or not row) and self._budget.allows_guess():
            for term in self.vocabulary.groups_beginning(rest, with_dots):
                if self._budget.allows_guess() and self.is_known([Form.of(*row, term)]):
                    length = len(without_separators(term))
                    yield from self._groupings([*row, term], rest[length:], with_dots)

    def joined(self, *words: str) -> list[Form]:
        """The form of `log in` that is `login`, if the index has it."""
        if not _keeps_numbers(words):
            return []
        tokens = self._tokens("".join(words))
        slot = self._slot(tokens[0]) if len(tokens) == 1 else {}
        forms = [Form.of(slot, likeness=form_weights.OTHER_SPELLING)]
        return forms if self.is_known(forms) else []

    def synonym(self, text: str, weight: float) -> list[Form]:
        """The forms of a word or a phrase that stands for a typed one, if the index has it."""
        required = self.loose(text, Ending.WHOLE, with_guesses=False)
        forms = required[0][:1] if len(required) == 1 else []
        likeness = form_weights.SYNONYM._replace(weight=form_weights.SYNONYM.weight * weight)
        return [form._replace(likeness=likeness) for form in forms if self.is_known([form])]

    def whole_names(self, text: str) -> dict[int, str]:
        """By position, the terms that indexing gives for `snake_case` names as a whole."""
        arguments = {"mode": "index", "positions": True}
        tokens = tokenize(self.vocabulary.field.analyzer, text.replace("<", " "), arguments)
        return {t.pos: t.text for t in tokens if "_" in t.text and getattr(t, "is_variant", False)}

    def is_known(self, forms: list[Form]) -> bool:
        return any(self.doc_frequency(form) for form in forms)

    def clause(self, forms: list[Form], boost: float = 1.0, is_marked: bool = True) -> Clause:
        """Make a clause, and pay for the reading and scoring that a search for it will do."""
        corpus, name = self._corpus, self.vocabulary.fieldname
        for term in (term for form in forms if len(form.slots) == 1 for term, _ in form.slots[0]):
            corpus.pay_for(name, term)
        documents = max(map(self.doc_frequency, forms))
        self._budget.spend(SCORING * documents)
        rarity = idf(documents, corpus.document_count)
        return Clause(name, tuple(forms), self.boost * boost, rarity, is_marked)

    def doc_frequency(self, form: Form) -> float:
        """How many documents have it. A far-fetched form doesn't make a word common."""
        if len(form.slots) > 1:
            return len(self.vocabulary.corpus.of_forms(self.vocabulary.fieldname, [form]))
        count, whole = self.vocabulary.terms.count, form_weights.OTHER_FORM.weight
        counts = (count(term) * min(like.weight / whole, 1) for term, like in form.slots[0])
        return max(counts, default=0)

    def _tokens(self, text: str, keep_stop_words: bool = False) -> list[_Token]:
        analyzer = self.vocabulary.field.analyzer
        tokens = [
            _Token(t.text, text[t.startchar : t.endchar] if hasattr(t, "endchar") else text)
            for t in tokenize(analyzer, text, {"mode": "query", "chars": True})
        ]
        if not tokens and keep_stop_words:  # `th*` and `the*` begin other words.
            return [_Token(term, text) for term in re.findall(r"\w+", text.lower())[-1:]]
        # In an unspaced script, our analyzer ends a run with its last character again.
        if len(tokens) > 1 and tokens[-2].term[1:] == tokens[-1].term and not text.isascii():
            tokens.pop()
        return tokens

    def _is_a_row(self, text: str) -> bool:
        """Whether the text's terms have positions in a row. Those of n-grams don't."""
        arguments = {"mode": "query", "positions": True}
        positions = [t.pos for t in tokenize(self.vocabulary.field.analyzer, text, arguments)]
        return self.has_positions and all(a + 1 == b for a, b in pairwise(positions))

    def _slot(self, token: _Token) -> _Choice:
        """The term itself, its other spellings, and its other forms."""
        spellings = self.vocabulary.spellings(token.word, token.term)
        slot = {}
        if key_of(token.word) not in self.stop_words.every:
            slot = self._in_languages(
                self.vocabulary.inflections(token.word), form_weights.OTHER_FORM
            )
        return slot | dict.fromkeys(spellings, form_weights.OTHER_SPELLING) | {token.term: AS_TYPED}

    def _guesses(self, token: _Token, known: _Choice) -> _Choice:
        vocabulary, guess = self.vocabulary, form_weights.LIKELY_MEANT
        if key_of(token.word) in self.stop_words.every:
            return {}
        compounds = vocabulary.compounds(token.word, token.term)
        slot = self._in_languages(compounds, form_weights.INSIDE_A_WORD)
        count = vocabulary.terms.count(token.term)
        versions = self._afforded(vocabulary.later_versions(token.word))
        slot |= dict.fromkeys(versions, form_weights.LATER_VERSION)
        if count < _TOO_COMMON_FOR_NAMES:
            names = vocabulary.names_holding(token.word, token.term, known)
            slot |= dict.fromkeys(names, form_weights.INSIDE_A_WORD)
        may_be_a_typo = len(token.word) >= _SHORTEST_TYPO and not has_digit(token.word)
        if may_be_a_typo and count == 1:
            for term, near in vocabulary.near(token.word, 1).items():
                if near.rarity * _FAR_COMMONER <= 1 and near.spelling.isalpha():
                    for other, like in self._slot(_Token(term, near.spelling)).items():
                        slot[other] = like._replace(
                            kind=guess.kind, weight=guess.weight * like.weight
                        )
        return slot

    def _row(self, text: str, tokens: list[_Token], ending: Ending) -> Form:
        """Several terms in a row. A name that the index has as it was typed is not inflected."""
        is_found = self.is_known([Form.of(*(token.term for token in tokens))])
        if is_found and NAME.search(text):
            slots = [{token.term: AS_TYPED} for token in tokens]
        else:
            slots = [self._slot(token) for token in tokens]
        if ending is Ending.OPEN and not is_found:  # `json.lo`, however common "lo" is by itself.
            ending = Ending.PREFIX
        slots[-1] = self._completed(tokens[-1], slots[-1], ending, after=slots[:-1])
        return Form.of(*slots)

    def _completed(
        self, token: _Token, slot: _Choice, ending: Ending, after: Sequence[_Choice] = ()
    ) -> _Choice:
        """The slot, with the terms that begin with the word if it may go on.

        :param after: the slots before it, if it is the last of a row.
        """
        if ending is Ending.WHOLE:
            return slot
        vocabulary, count = self.vocabulary, self.vocabulary.terms.count
        key = key_of(token.word)
        slot = {  # A form that begins so is a completion in any language.
            term: like._replace(languages=None) if key_of(term).startswith(key) else like
            for term, like in slot.items()
        }
        others = (term for term in vocabulary.completions(token.word) if term not in slot)
        itself, likeness = max(map(count, slot)), form_weights.COMPLETION
        most = _MOST_COMPLETIONS_IN_A_ROW if after else _MOST_COMPLETIONS
        if ending is Ending.PREFIX or not itself:
            terms = self._afforded(others, after)
        elif terms := vocabulary.commonest(others, most):
            rival = count(terms[0])
            if itself > rival or (itself >= _COMMON and itself * _FAR_COMMONER > rival):
                likeness = form_weights.COMPLETION_OF_A_COMMON_WORD
        return dict.fromkeys(terms, likeness) | slot

    def _afforded(self, terms: Iterable[str], after: Sequence[_Choice] = ()) -> list[str]:
        """Return as many of the terms as the budget allows, and pay for them."""
        count, documents = self.vocabulary.terms.count, self._corpus.document_count
        # Positions are read only in the documents that have the rest of the row.
        share = min((max(map(count, slot)) for slot in after), default=0) / (documents or 1)
        afforded = []
        for term in self._budget.allowed(terms):
            self._corpus.pay_for(self.vocabulary.fieldname, term)
            self._budget.spend(count(term) * (SCORING / 2 + 2 * POSITIONS * share))
            afforded.append(term)
        return afforded

    def _split_spellings(self, token: _Token) -> Iterator[Form]:
        """`e-mail` for `email`, `1 000` for `1000`, `get_name` for `getName`."""
        # Beside the word itself, "n level" is more likely chance than another way to write it.
        vocabulary = self.vocabulary
        is_known = vocabulary.terms.count(token.term)
        likeness = form_weights.INSIDE_A_WORD if is_known else form_weights.OTHER_SPELLING
        splits = self._splits(token.word) if self.has_positions else ()
        for words in dict.fromkeys(map(tuple, filter(_keeps_numbers, splits))):
            *heads, last = (dict.fromkeys(vocabulary.terms_spelled(w), AS_TYPED) for w in words)
            if not all(heads) or (is_known and not last):
                continue
            if not self._budget.allows_guess():
                return
            # Stemming each possible tail of every known word would slow a question by a tenth.
            if is_known and not self.is_known([Form.of(*heads, last)]):
                continue
            endings = self._in_languages(vocabulary.inflections(words[-1]), form_weights.OTHER_FORM)
            form = Form.of(*heads, endings | last, likeness=likeness)
            if all(form.slots) and self.is_known([form]):
                yield form

    def _splits(self, word: str) -> Iterator[list[str]]:
        key = key_of(word)
        if key.isdecimal():
            if len(groups := thousands_of(key)) > 1:
                yield groups
            return
        if len(humps := humps_of(word)) > 2:
            yield [hump.lower() for hump in humps]
        is_known, stop_words = self.vocabulary.terms.spelled(key), self.stop_words.every
        if not is_known and self.vocabulary.has_anagram(key):  # "inti" is "init", not "int i".
            return
        for cut in range(1, len(key)):
            head, tail = key[:cut], key[cut:]
            # A word that is known is not taken for "a part", "her on" or "tag's".
            is_idle = key in stop_words or (head in stop_words and (cut == 1 or tail in stop_words))
            is_one_letter = len(tail) == 1 and tail.isalpha() and not key.endswith("nt")  # don't
            if not (is_known and (is_idle or is_one_letter)):
                yield [head, tail]
        if not is_known and len(key) <= _LONGEST_CUT_TWICE:  # "up-to-date", and "N.A.S.A."
            for first, second in combinations(range(1, len(key)), 2):
                if all(
                    map(
                        self.vocabulary.terms_spelled,
                        words := [key[:first], key[first:second], key[second:]],
                    )
                ):
                    yield words
            if 3 < len(key) <= _LONGEST_ACRONYM:
                yield list(key)

    def _joined_spellings(self, text: str, tokens: list[_Token]) -> Iterator[Form]:
        """`online` for `on-line`, `1000` for `1'000`, and `heron` for `heron's`."""
        yield from self.joined(*(token.word for token in tokens))
        if len(tokens) == 2 and re.search(r"\w['’]\w", text):
            main = max(tokens, key=lambda token: len(token.word))
            if key_of(text) not in self.stop_words.every and len(main.word) > 2:
                yield Form.of(self._slot(main), likeness=form_weights.OTHER_SPELLING)

    def _in_languages(self, found: dict[str, set[str]], likeness: Likeness) -> _Choice:
        terms = (term for term in found if key_of(term) not in self.stop_words.every)
        return {term: likeness._replace(languages=frozenset(found[term])) for term in terms}


def _keeps_numbers(parts: Sequence[str]) -> bool:
    """Tell whether the parts have the same numbers joined as apart. "1 0" is not "10"."""
    are_digits_meeting = any(a[-1].isdigit() and b[0].isdigit() for a, b in pairwise(parts))
    return not are_digits_meeting or bool(_THOUSANDS.fullmatch(" ".join(parts)))
