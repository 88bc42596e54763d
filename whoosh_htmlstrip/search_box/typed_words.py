"""Cuts a chunk of typed text into words, and finds each word's forms in every field.

A chunk is usually one word. But `Linux内核` is two, and so is `path/file` if no document has that
phrase. Only the index can tell, so each longer word is tried before it is cut further.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from whoosh_htmlstrip.core.folding import HANGUL, JAMO, MARK, UNSPACED, fold, is_mark
from whoosh_htmlstrip.core.offsets import union

from . import form_weights
from .chunks import Chunk, words_of
from .corpus import Corpus
from .expansions import Ending
from .forms import (
    Required,
    fuzzy_forms,
    plain_forms,
    quoted_forms,
    unspaced_forms,
    whole_names,
    wildcard_forms,
)
from .languages import language_of
from .numbers import VERSION, has_digit, is_indivisible
from .operators import OPERATORS, SYMBOL
from .plan import UNSEARCHED, Clause, Condition, Form, all_of, any_of, clauses_in
from .searched_field import SearchedField
from .spelling_correction import has_transposition
from .stopwords import stop_words_for
from .synonyms import Synonyms
from .term_list import key_of
from .unspaced import LONGEST_WORD, parts_of

_RUN = re.compile(f"[{UNSPACED}{HANGUL}][{UNSPACED}{HANGUL}{JAMO}{MARK}]*")  # In a text's shape.
_STAR = re.compile(r"[^\s*]\*+$")
_AROUND_A_WORD = ".:!?¿¡'’`"
_TILDE = re.compile(r"(?P<word>[^\W_]{3,})~(?P<edits>[12]?)")
_SHORT_SYMBOL = 2
"""The letters of `-v` or `%s` mean nothing without their sign."""
_LONGEST_TERM_RUN = 6
"""A longer run of an unspaced script is a question, or at least more than two words."""
_SHORTEST_COMPOUND_PART = 4
_LINKS = ("", "s", "n", "en", "es", "e")
"""These letters may join the parts of a compound: Rücktritt-s-versicherung."""


class ParserOptions(NamedTuple):
    """The parser's options say which fields to search, and how to read a text."""

    boosts: Mapping[str, float]
    """This has the name of each field to search, with its boost."""
    languages: Sequence[str]
    """These are language codes, the likeliest first."""
    synonyms: Synonyms
    symbol_field: str | None = None
    """This field's terms are the text's options and placeholders, signs and all."""
    completes_any_word: bool = False
    """Take any word that the index lacks for a prefix, and not only the last word."""


class TypedWord:
    """A typed word is one thing asked for: a word, a name, a quoted phrase or an unspaced run."""

    is_stop_word = False
    is_question_word = False
    """The word makes the text a question."""
    is_run = False
    """The word is of an unspaced script, and so may be many words."""

    def __init__(
        self,
        chunk: Chunk,
        forms: dict[SearchedField, Required],
        *parts: Condition,
        is_pattern: bool = False,
    ) -> None:
        self.chunk, self.text, self.forms = chunk, chunk.text, forms
        self.parts = list(parts)
        """These conditions find the word too, as the parts of a run do."""
        self.optional_clauses: list[Clause] = []
        """These clauses only add to the score."""
        self.is_pattern = is_pattern
        """The word has `*` or `~`, and so stands for many words."""

    def is_known(self) -> bool:
        """Tell whether some field has the word in any of its forms."""
        return bool(self.parts) or any(_has_all(*item) for item in self.forms.items())


_Words = list[TypedWord]


class WordReader:
    """A reader makes the words of one text, by the words that a corpus has."""

    def __init__(self, text: str, corpus: Corpus, options: ParserOptions) -> None:
        self.text, self.corpus, self.budget, self.options = text, corpus, corpus.budget, options
        self._stop_words = stop_words_for(words_of(text), options.languages)

        def field(name: str, boost: float) -> SearchedField:
            return SearchedField(corpus, name, options.languages, self._stop_words, boost)

        self.fields = [field(*item) for item in options.boosts.items()]
        self._symbols = field(options.symbol_field, 1) if options.symbol_field else None

    def words_in(self, chunk: Chunk, is_wanted: bool) -> _Words:
        """Read a chunk. An excluded one is read more strictly: no guess may hide a document."""
        if not self.budget.allows_word(chunk.start):
            unsearched = TypedWord(chunk, {}, UNSEARCHED)
            unsearched.is_stop_word = not chunk.is_quoted
            return [unsearched]
        if chunk.is_quoted:
            found = [self._quoted(chunk)]
        elif symbol := self._short_symbol(chunk):
            return [symbol]
        else:
            found = self._by_script(chunk, is_wanted)
        words = [word for word in found if word.parts or any(word.forms.values())]
        if words and self._symbols:
            boost = chunk.boost * form_weights.SYMBOL
            for text in SYMBOL.findall(chunk.text):
                words[0].optional_clauses.append(
                    self._symbols.clause([Form.of(text)], boost, is_marked=False)
                )
        return words

    def condition_for(self, word: TypedWord) -> Condition:
        """Return the word in any of the fields. A word that the budget refuses loses its forms."""
        if not self.budget.allows_word(word.chunk.start):
            word.forms, word.parts, word.optional_clauses = {}, [UNSEARCHED], []
        in_fields = [
            all_of([field.clause(forms, word.chunk.boost) for forms in required])
            for field, required in word.forms.items()
            if required
        ]
        return any_of(in_fields + word.parts)

    def unknown_in(self, word: TypedWord) -> list[Chunk]:
        """Return the pieces of a word that the index lacks in any form, and that may be typos."""
        chunk = word.chunk
        if word.is_stop_word or word.is_known():
            return []
        if word.is_run or "*" in chunk.text or is_indivisible(chunk.text):
            return [chunk]
        # In an unspaced script the pieces are pairs, which overlap, and which nobody typed.
        spans = union((p.start, p.end) for p in chunk.words() if self._is_unknown(p))
        return [chunk.part(start - chunk.start, end - chunk.start) for start, end in spans]

    def _is_unknown(self, piece: Chunk) -> bool:
        alone = self._plain(piece, with_guesses=False)
        return any(alone.forms.values()) and not (alone.is_stop_word or alone.is_known())

    def _quoted(self, chunk: Chunk) -> TypedWord:
        return TypedWord(chunk, {f: quoted_forms(f, chunk.text, chunk.slop) for f in self.fields})

    def _short_symbol(self, chunk: Chunk) -> TypedWord | None:
        is_short = len(chunk.text.lstrip("-%\\$@#")) <= _SHORT_SYMBOL
        if self._symbols and is_short and self._symbols.count(chunk.text):
            return TypedWord(chunk, {}, self._symbols.clause([Form.of(chunk.text)], chunk.boost))
        return None

    def _by_script(self, chunk: Chunk, is_wanted: bool) -> _Words:
        """Read the runs of unspaced scripts and the text between them, each in its own way."""
        folded, shape = fold(chunk.text)
        words, done = [], 0
        for match in _RUN.finditer(shape):
            start, end = folded.source_span(*match.span())
            words += self._spaced(chunk.part(done, start), is_wanted)
            run = chunk.part(start, end)
            words.append(self._unspaced(run) if is_wanted else self._quoted(run))
            done = end
        return words + self._spaced(chunk.part(done), is_wanted)

    def _unspaced(self, run: Chunk) -> TypedWord:
        def conditions(text: str, boost: float, is_marked: bool) -> Iterator[Condition]:
            for field in self.fields:
                if _has_all(field, required := unspaced_forms(field, text)):
                    yield all_of([field.clause(f, run.boost * boost, is_marked) for f in required])

        word = self._quoted(run)
        parts, optional, word.is_stop_word = parts_of(run.text)
        word.is_run = True
        word.is_question_word = len(run.text) > _LONGEST_TERM_RUN or word.is_stop_word
        if list(map(key_of, parts)) == [key_of(run.text)]:
            word.forms = {field: unspaced_forms(field, run.text) for field in self.fields}
            return word
        if len(run.text) <= LONGEST_WORD and not word.is_stop_word and word.is_known():
            parts, optional = (
                [],
                parts,
            )  # Korean 포도 is a word, and not 포 with an ending.
        for offset, part in enumerate(parts, run.start):
            if self.budget.allows_word(offset):
                word.parts += conditions(part, form_weights.TRIPLE if len(part) > 2 else 1, True)
        for part in optional:
            if self.budget.allows_guess():
                word.optional_clauses += clauses_in(
                    *conditions(part, form_weights.IDEOGRAPH, False)
                )
        return word

    def _spaced(self, chunk: Chunk, is_wanted: bool) -> _Words:
        if not (pieces := chunk.words()):
            return []
        if wildcard := self._wildcard(chunk):
            return [wildcard]
        ending = self._ending_of(chunk, is_wanted)
        whole = self._plain(_trimmed(chunk, pieces), ending, is_wanted)
        *heads, last = pieces
        if is_indivisible(whole.text):
            return [whole]
        if heads and (whole.is_stop_word or self.corpus.matching(self.condition_for(whole))):
            return [whole]
        if tilde := _TILDE.fullmatch(chunk.text):  # Unless it was found, as `HEAD~1` may be.
            edits = int(tilde["edits"] or 1)
            forms = {field: fuzzy_forms(field, tilde["word"], edits) for field in self.fields}
            return [TypedWord(pieces[0], forms, is_pattern=True)]
        if heads:
            words = [self._plain(piece, with_guesses=is_wanted) for piece in heads]
            return [*words, self._plain(last, ending, is_wanted)]
        if not is_wanted or whole.is_stop_word or whole.is_known():
            return [whole]
        return self._as_prefix(whole.chunk) or self._as_compound(whole.chunk) or [whole]

    def _wildcard(self, chunk: Chunk) -> TypedWord | None:
        """Read a word with a star before its end. A star at its end alone makes it a prefix."""
        pattern = chunk.text.strip(_AROUND_A_WORD)
        if "*" not in pattern.rstrip("*"):
            return None
        forms = {field: wildcard_forms(field, pattern) for field in self.fields}
        word = TypedWord(chunk, forms, is_pattern=True)
        is_one_word = pattern.replace("*", "").isalnum()  # Not pasted code, such as src/*/main.c.
        return word if is_one_word or word.is_known() else None

    def _as_prefix(self, chunk: Chunk) -> _Words:
        """Read an unknown word in the middle of the text as the beginning of a known one."""
        is_last = not any(map(str.isalnum, self.text[chunk.end :]))
        if is_last or not (self.options.completes_any_word and _may_go_on(chunk.text)):
            return []
        word = self._plain(chunk, Ending.OPEN)
        # "fiel" in the middle of a text is more likely "file" than half of "field".
        is_typo = any(has_transposition(field, chunk.text) for field in self.fields)
        return [word] if word.is_known() and not is_typo else []

    def _as_compound(self, chunk: Chunk) -> _Words:
        """Read an unknown word as two known ones, in a language that joins compounds."""
        text, least = chunk.text, _SHORTEST_COMPOUND_PART
        languages = map(language_of, self.options.languages)
        if has_digit(text) or not any(language.joins_compounds for language in languages):
            return []
        for cut in range(least, len(text) - least + 1):
            for link in filter(text[:cut].lower().endswith, _LINKS):
                end = cut - len(link)
                if end >= least and self._has(text[:end]) and self._has(text[cut:]):
                    return [self._plain(chunk.part(0, end)), self._plain(chunk.part(cut))]
        return []

    def _has(self, word: str) -> bool:
        return any(field.terms_for(word) for field in self.fields)

    def _plain(
        self, chunk: Chunk, ending: Ending = Ending.WHOLE, with_guesses: bool = True
    ) -> TypedWord:
        is_prefix = ending is Ending.PREFIX
        is_stop_word = not is_prefix and self._is_stop_word(chunk.text)
        if is_stop_word and self.text[: chunk.start].strip():
            ending = Ending.WHOLE
        forms = {f: plain_forms(f, chunk.text, ending, with_guesses) for f in self.fields}
        word = TypedWord(chunk, forms, is_pattern=is_prefix)
        word.is_stop_word = is_stop_word
        word.is_question_word = is_stop_word and key_of(chunk.text) in self._stop_words.asking
        boost = chunk.boost * form_weights.WHOLE_NAME
        for field in self.fields:
            for name in whole_names(field, chunk.text).values():
                word.optional_clauses.append(field.clause([Form.of(name)], boost, is_marked=False))
        return word

    def _is_stop_word(self, word: str) -> bool:
        key, stop_words = key_of(word), self._stop_words.every
        is_listed = key in stop_words or stop_words.issuperset(re.split("[-']", key))  # "puis-je"
        # "IT" and "WHO" are names, unless all is typed in capitals.
        is_acronym = len(word) > 1 and word.isupper() and not self.text.isupper()
        return (is_listed and not is_acronym) or word in OPERATORS  # A misplaced operator.

    def _ending_of(self, chunk: Chunk, is_wanted: bool) -> Ending:
        if _STAR.search(chunk.text):
            return Ending.PREFIX
        last = chunk.text[-1]
        is_open = is_wanted and chunk.end == len(self.text) and (last.isalnum() or is_mark(last))
        return Ending.OPEN if is_open and _may_go_on(chunk.text) else Ending.WHOLE


def _has_all(field: SearchedField, required: Required) -> bool:
    return bool(required) and all(field.has(*forms) for forms in required)


def _may_go_on(text: str) -> bool:
    """Tell whether a word may be completed. One letter begins too many, and a number is whole."""
    is_number = not any(map(str.isalpha, text)) or VERSION.fullmatch(text)
    return sum(map(str.isalnum, text)) > 1 and not is_number


def _trimmed(chunk: Chunk, pieces: list[Chunk]) -> Chunk:
    """Take the punctuation off a chunk's ends. The underscores of `__init__` belong to it."""
    before = chunk.text[: pieces[0].start - chunk.start]
    after = chunk.text[pieces[-1].end - chunk.start :]
    return chunk.part(len(before.rstrip("_")), len(chunk.text) - len(after.lstrip("_")))
