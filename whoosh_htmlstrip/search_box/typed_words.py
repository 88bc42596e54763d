"""Cuts a chunk of typed text into words, and finds each word's forms in every field.

A chunk is usually one word. But `Linux内核` is two, and so is `path/file` if no document has those
in a row. Only the index can tell, so each larger reading is tried before it is cut further.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from whoosh_htmlstrip.core.analysis.words import UnicodeAnalyzer
from whoosh_htmlstrip.core.folding import HANGUL, JAMO, MARK, UNSPACED, fold, is_mark
from whoosh_htmlstrip.core.offsets import union

from . import form_weights
from .corpus import Corpus
from .forms import Ending, FormFinder
from .numbers import VERSION, has_digit, is_indivisible
from .operators import OPERATORS, SYMBOL, Chunk
from .plan import UNSEARCHED, Clause, Condition, Form, all_of, any_of, clauses_in
from .stopwords import StopWords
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
"""What may join the parts of a compound: Rücktritt-s-versicherung."""


@dataclass(eq=False)
class TypedWord:
    """One thing that a person asks for: a word, a name, a quoted phrase or an unspaced run."""

    chunk: Chunk
    forms: dict[str, list[list[Form]]] = field(default_factory=dict)
    """By field, as `FormFinder` gives them."""
    parts: list[Condition] = field(default_factory=list)
    """More clauses that find it: the parts of a run."""
    hints: list[Clause] = field(default_factory=list)
    """Clauses that only add to the score."""
    is_stop_word: bool = False
    is_asking: bool = False
    """Whether it makes the text a question."""
    is_run: bool = False
    """Whether it is of an unspaced script, and so may be many words."""
    is_pattern: bool = False
    """Whether it has `*` or `~`, and so stands for many words."""


@dataclass
class WordCutter:
    text: str
    finders: dict[str, FormFinder]
    stop_words: StopWords
    corpus: Corpus
    symbols: FormFinder | None = None
    """A field whose terms are the text's options and placeholders, signs and all."""
    completes_any_word: bool = False
    """Take any word that the index lacks for a beginning, and not only the last."""

    def words_in(self, chunk: Chunk, is_wanted: bool) -> list[TypedWord]:
        """An excluded word is taken more strictly: no guess may hide a document."""
        if not self.corpus.budget.allows_word(chunk.start):
            return [TypedWord(chunk, parts=[UNSEARCHED], is_stop_word=not chunk.is_quoted)]
        if chunk.is_quoted:
            found = [self._quoted(chunk)]
        elif symbol := self._short_symbol(chunk):
            return [symbol]
        else:
            found = list(self._by_script(chunk, is_wanted))
        words = [word for word in found if word.parts or any(word.forms.values())]
        if words and self.symbols:
            forms = ([Form.of(symbol)] for symbol in SYMBOL.findall(chunk.text))
            boost = chunk.boost * form_weights.SYMBOL
            words[0].hints += [self.symbols.clause(one, boost, is_marked=False) for one in forms]
        return words

    def condition_for(self, word: TypedWord) -> Condition:
        """Return the word in any of the fields. One that the budget refuses loses its forms."""
        if not self.corpus.budget.allows_word(word.chunk.start):
            word.forms, word.parts, word.hints = {}, [UNSEARCHED], []
        in_fields = [
            all_of([self.finders[name].clause(forms, word.chunk.boost) for forms in required])
            for name, required in word.forms.items()
            if required
        ]
        return any_of(in_fields + word.parts)

    def is_known(self, word: TypedWord) -> bool:
        return bool(word.parts) or any(
            required and all(map(self.finders[name].is_known, required))
            for name, required in word.forms.items()
        )

    def unknown_in(self, word: TypedWord) -> Iterator[Chunk]:
        """The pieces of the word that the index lacks in any form, and so may be typos."""
        if word.is_stop_word or self.is_known(word):
            return
        chunk = word.chunk
        is_whole = word.is_run or "*" in chunk.text or is_indivisible(chunk.text)
        pieces = [chunk] if is_whole else filter(self._is_unknown, pieces_of(chunk))
        # In an unspaced script they are pairs, which overlap, and which nobody typed.
        for start, end in union((piece.start, piece.end) for piece in pieces):
            yield chunk.part(start - chunk.start, end - chunk.start)

    def _is_unknown(self, piece: Chunk) -> bool:
        alone = self._plain(piece, Ending.WHOLE, with_guesses=False)
        return any(alone.forms.values()) and not (alone.is_stop_word or self.is_known(alone))

    def _quoted(self, chunk: Chunk) -> TypedWord:
        forms = {
            name: finder.exact(chunk.text, chunk.slop) for name, finder in self.finders.items()
        }
        return TypedWord(chunk, forms)

    def _short_symbol(self, chunk: Chunk) -> TypedWord | None:
        is_short = len(chunk.text.lstrip("-%\\$@#")) <= _SHORT_SYMBOL
        if self.symbols and is_short and self.symbols.is_known(forms := [Form.of(chunk.text)]):
            return TypedWord(chunk, parts=[self.symbols.clause(forms, chunk.boost)])
        return None

    def _by_script(self, chunk: Chunk, is_wanted: bool) -> Iterator[TypedWord]:
        folded, shape = fold(chunk.text)
        done = 0
        for match in _RUN.finditer(shape):
            start, end = folded.source_span(*match.span())
            yield from self._spaced(chunk.part(done, start), is_wanted)
            run = chunk.part(start, end)
            yield self._unspaced(run) if is_wanted else self._quoted(run)
            done = end
        yield from self._spaced(chunk.part(done, len(chunk.text)), is_wanted)

    def _unspaced(self, run: Chunk) -> TypedWord:
        def clauses(text: str, boost: float, is_marked: bool = True) -> Iterator[Condition]:
            for finder in self.finders.values():
                required = finder.spelled_any_way(text)
                if required and all(map(finder.is_known, required)):
                    yield all_of([finder.clause(f, run.boost * boost, is_marked) for f in required])

        parts, word = parts_of(run.text), self._quoted(run)
        word.is_run, word.is_stop_word = True, parts.is_all_stop_words
        word.is_asking = len(run.text) > _LONGEST_TERM_RUN or parts.is_all_stop_words
        if list(map(key_of, parts.words)) == [key_of(run.text)]:
            word.forms = {name: f.spelled_any_way(run.text) for name, f in self.finders.items()}
            return word
        if len(run.text) <= LONGEST_WORD and not word.is_stop_word and self.is_known(word):
            # Korean 포도 is a word, though it looks like 포 with an ending.
            parts = parts._replace(words=[], hints=parts.words)
        for number, part in enumerate(parts.words):
            if self.corpus.budget.allows_word(run.start + number):
                word.parts += clauses(part, form_weights.TRIPLE if len(part) > 2 else 1.0)
        for hint in parts.hints:
            if self.corpus.budget.allows_guess():
                found = clauses(hint, form_weights.IDEOGRAPH, is_marked=False)
                word.hints += clauses_in(any_of([*found]))
        return word

    def _spaced(self, chunk: Chunk, is_wanted: bool) -> list[TypedWord]:
        if not (pieces := list(pieces_of(chunk))):
            return []
        if wildcard := self._wildcard(chunk):
            return [wildcard]
        ending = self._ending_of(chunk, is_wanted)
        whole = self._plain(_trimmed(chunk, pieces), ending, is_wanted)
        if is_indivisible(whole.chunk.text):
            return [whole]
        if len(pieces) > 1 and (
            whole.is_stop_word or self.corpus.matching(self.condition_for(whole))
        ):
            return [whole]
        if tilde := _TILDE.fullmatch(chunk.text):  # Unless it was found, as `HEAD~1` may be.
            edits = int(tilde["edits"] or 1)
            forms = {name: f.fuzzy(tilde["word"], edits) for name, f in self.finders.items()}
            return [TypedWord(pieces[0], forms, is_pattern=True)]
        if len(pieces) > 1:
            words = [self._plain(piece, Ending.WHOLE, is_wanted) for piece in pieces[:-1]]
            return [*words, self._plain(pieces[-1], ending, is_wanted)]
        if not is_wanted or whole.is_stop_word or self.is_known(whole):
            return [whole]
        return self._for_unknown(whole.chunk) or [whole]

    def _wildcard(self, chunk: Chunk) -> TypedWord | None:
        """Read a word with a star before its end. One with a star at its end alone is a prefix."""
        pattern = chunk.text.strip(_AROUND_A_WORD)
        if "*" not in pattern.rstrip("*"):
            return None
        forms = {name: finder.wildcard(pattern) for name, finder in self.finders.items()}
        word = TypedWord(chunk, forms, is_pattern=True)
        is_one_word = pattern.replace("*", "").isalnum()  # Not pasted code, such as src/*/main.c.
        return word if is_one_word or self.is_known(word) else None

    def _for_unknown(self, chunk: Chunk) -> list[TypedWord]:
        """Other readings of a word that the index lacks: a beginning, or a compound's parts."""
        is_last = not any(map(str.isalnum, self.text[chunk.end :]))
        if self.completes_any_word and not is_last and _may_go_on(chunk.text):
            begun = self._plain(chunk, Ending.OPEN, with_guesses=True)
            # "fiel" in the middle of a text is more likely "file" than half of "field".
            is_slip = any(f.vocabulary.has_anagram(chunk.text) for f in self.finders.values())
            if self.is_known(begun) and not is_slip:
                return [begun]
        joins_compounds = any(f.vocabulary.joins_compounds for f in self.finders.values())
        if not joins_compounds or has_digit(chunk.text):
            return []
        text, least = chunk.text, _SHORTEST_COMPOUND_PART
        for cut in range(least, len(text) - least + 1):
            ends = (cut - len(link) for link in _LINKS if text[:cut].lower().endswith(link))
            end = next((end for end in ends if end >= least and self._has(text[:end])), None)
            if end and self._has(text[cut:]):
                parts = chunk.part(0, end), chunk.part(cut, len(text))
                return [self._plain(part, Ending.WHOLE, with_guesses=True) for part in parts]
        return []

    def _has(self, word: str) -> bool:
        return any(finder.vocabulary.terms_spelled(word) for finder in self.finders.values())

    def _plain(self, chunk: Chunk, ending: Ending, with_guesses: bool) -> TypedWord:
        key = key_of(chunk.text)
        # "IT" and "WHO" are names, unless all is typed in capitals.
        is_acronym = len(chunk.text) > 1 and chunk.text.isupper() and not self.text.isupper()
        stop_words = self.stop_words.every
        is_listed = key in stop_words or stop_words.issuperset(re.split("[-']", key))  # "puis-je"
        is_stop_word = (is_listed and not is_acronym) or chunk.text in OPERATORS  # A misplaced one.
        is_stop_word &= ending is not Ending.PREFIX
        if is_stop_word and self.text[: chunk.start].strip():
            ending = Ending.WHOLE
        finders = self.finders.items()
        word = TypedWord(chunk, {n: f.loose(chunk.text, ending, with_guesses) for n, f in finders})
        word.is_stop_word, word.is_pattern = is_stop_word, ending is Ending.PREFIX
        word.is_asking = is_stop_word and key in self.stop_words.asking
        for finder in self.finders.values() if "_" in chunk.text else ():
            boost = chunk.boost * form_weights.WHOLE_NAME
            names = finder.whole_names(chunk.text).values()
            word.hints += [finder.clause([Form.of(name)], boost, is_marked=False) for name in names]
        return word

    def _ending_of(self, chunk: Chunk, is_wanted: bool) -> Ending:
        if _STAR.search(chunk.text):
            return Ending.PREFIX
        last = chunk.text[-1]
        is_open = is_wanted and chunk.end == len(self.text) and (last.isalnum() or is_mark(last))
        return Ending.OPEN if is_open and _may_go_on(chunk.text) else Ending.WHOLE


def _may_go_on(text: str) -> bool:
    """One letter begins too many words, and a number is whole."""
    is_number = not any(map(str.isalpha, text)) or VERSION.fullmatch(text)
    return sum(map(str.isalnum, text)) > 1 and not is_number


def pieces_of(chunk: Chunk) -> Iterator[Chunk]:
    """What stands between the chunk's spaces and punctuation."""
    for token in UnicodeAnalyzer()(chunk.text, mode="query"):
        yield chunk.part(token.startchar, token.endchar)


def _trimmed(chunk: Chunk, pieces: list[Chunk]) -> Chunk:
    """Without the punctuation around it. The underscores of `__init__` belong to it."""
    before = chunk.text[: pieces[0].start - chunk.start]
    after = chunk.text[pieces[-1].end - chunk.start :]
    return chunk.part(len(before.rstrip("_")), len(chunk.text) - len(after.lstrip("_")))
