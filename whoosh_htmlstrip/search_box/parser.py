"""Makes the plan for whatever is typed, by the words that a corpus has.

It runs the steps that `__init__.py` lists. If the corpus lacks a word, it mends the text and runs
them again, so a correction finds just what typing it would.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from whoosh_htmlstrip.core.page.options import require_text

from .assembly import MOST_REQUIRED, assembled
from .budget import Budget
from .corpus import Corpus
from .form_weights import LIKELY_MEANT
from .forms import FormFinder
from .languages import language_of
from .numbers import has_digit, may_correct
from .operators import Chunk, shortened, tree_of
from .plan import Plan, SoughtWord, clauses_in
from .stopwords import stop_words_for
from .synonyms import Synonyms
from .term_list import key_of
from .typed_words import WordCutter, pieces_of
from .vocabulary import Vocabulary

_MOST_CORRECTIONS = 5
# The shortest words that may be one edit from what was meant, and two. A question has many words
# that a site merely lacks, and it finds its answer without them, so there we guess less.
_SHORTEST_FOR_EDITS = 3, 6
_SHORTEST_FOR_EDITS_IN_A_QUESTION = 5, 9
_WITH_DASHES = re.compile(r"\w+(?:-\w+)+")
_WITHOUT_A_VOWEL = re.compile("-[b-df-hj-np-tv-xz]+", re.IGNORECASE)
"""Where no stored text can say whether `-xzf` is an option, its looks must."""


class Reading(NamedTuple):
    """How a text is to be read."""

    boosts: Mapping[str, float]
    """By the name of each field to search."""
    languages: Sequence[str]
    """Their codes, the likeliest first."""
    synonyms: Synonyms
    symbol_field: str | None = None
    completes_any_word: bool = False
    """As in `WordCutter`."""


def parse(text: str, corpus: Corpus, reading: Reading, correct: bool = True) -> Plan:
    """Every `str` has a plan.

    :param correct: False leaves a word that the corpus lacks as it was typed.
    """
    parser = _Parser(corpus, reading)
    plan = parser.as_typed(require_text(text))
    if not correct:
        return plan
    plan = parser.mended(text, plan, in_quotes=False) or plan
    # Quoted words are searched as they are, but a typo among them is still worth a word.
    if suggested := parser.mended(plan.correction or text, plan, in_quotes=True):
        return replace(plan, suggestion=suggested.correction)
    return plan


class _Parser:
    def __init__(self, corpus: Corpus, reading: Reading) -> None:
        self._corpus, self._reading = corpus, reading
        languages = list(map(language_of, reading.languages))
        self._vocabularies = {
            name: Vocabulary(corpus, name, languages)
            for name in filter(None, [*reading.boosts, reading.symbol_field])
        }

    def as_typed(self, text: str) -> Plan:
        """Make a text's plan, on a new budget. What is left of that pays for its corrections."""
        self._corpus.budget = Budget(self._corpus.document_count)
        text = shortened(text)
        tree, reading = tree_of(text, self._is_written), self._reading
        return assembled(tree, self._cutter(text), reading.synonyms, reading.languages)

    def mended(self, text: str, plan: Plan, in_quotes: bool) -> Plan | None:
        """The plan of the text with its unknown words corrected, if that finds something."""
        is_question = plan.is_question or len(plan.words) > MOST_REQUIRED
        typos = [chunk for chunk in plan.unknown if chunk.is_quoted == in_quotes]
        typos = [typo for typo in typos if not _is_part_of_a_code(typo, text)]
        spellings = {t: self._correction(t.text, is_question) for t in typos[:_MOST_CORRECTIONS]}
        if any(spellings.values()) and not in_quotes:  # Or the correction would have a typo.
            slips = [word.chunk for word in plan.words if _is_a_documents_slip(word)]
            spellings |= {t: self._correction(t.text, False) for t in slips[:_MOST_CORRECTIONS]}
        mended, is_last_mended = text, False
        for typo, spelling in sorted(spellings.items(), key=lambda item: -item[0].start):
            if spelling:
                mended = mended[: typo.start] + spelling + mended[typo.end :]
                is_last_mended |= typo.end == len(text)
        if mended == text:
            return None
        # A corrected word is whole, and the space says so.
        plan = self.as_typed(mended + " " if is_last_mended else mended)
        finds = self._corpus.matching(plan.condition)
        return replace(plan, correction=mended) if finds else None

    def _correction(self, word: str, is_question: bool) -> str | None:
        shortest = _SHORTEST_FOR_EDITS_IN_A_QUESTION if is_question else _SHORTEST_FOR_EDITS
        limit = sum(len(word) >= length for length in shortest)
        if sum(map(str.isalpha, word)) < 2 or "*" in word or len([*pieces_of(Chunk(word, 0))]) > 1:
            return None
        if not self._corpus.budget.allows_guess():
            return None
        vocabularies = [self._vocabularies[name] for name in self._reading.boosts]
        if not limit and len(word) > 2 and any(v.has_anagram(word) for v in vocabularies):
            limit = 1
        found = (vocabulary.correction(word, limit) for vocabulary in vocabularies)
        best = min((c for c in found if c and may_correct(word, c.spelling)), default=None)
        # People seldom miss a first letter: "reason" is no slip for "season".
        if best and is_question and key_of(best.spelling)[0] != key_of(word)[0]:
            return best.spelling if best.distance < limit else None
        return best.spelling if best else None

    def _cutter(self, text: str) -> WordCutter:
        boosts, languages, _, symbol_field, completes_any_word = self._reading
        stop_words = stop_words_for([piece.text for piece in pieces_of(Chunk(text, 0))], languages)
        finders = {
            name: FormFinder(vocabulary, stop_words, boosts.get(name, 1))
            for name, vocabulary in self._vocabularies.items()
        }
        symbols = finders.pop(symbol_field) if symbol_field else None
        return WordCutter(text, finders, stop_words, self._corpus, symbols, completes_any_word)

    def _is_written(self, wording: str) -> bool:
        """Whether some document has this text, with its capitals and its signs."""
        if self._reading.symbol_field and " " not in wording:
            return bool(self._corpus.count(self._reading.symbol_field, wording))
        if not self._corpus.budget.allows_guess():
            return False
        for name, finder in self._cutter(wording).finders.items():
            having = [self._corpus.of_forms(name, forms).keys() for forms in finder.exact(wording)]
            documents = set(having[0]).intersection(*having) if having else set()
            if finder.vocabulary.written.has(wording, documents):
                return True
            if not finder.vocabulary.field.stored and _WITHOUT_A_VOWEL.fullmatch(wording):
                return True
            # SQL is also written in lower case, and nobody excludes NULL from a search for IS.
            if documents and wording.isupper() and " NOT " in wording and finder.keeps("not"):
                return True
        return False


def _is_part_of_a_code(piece: Chunk, text: str) -> bool:
    """Tell whether a dash joins the piece to digits, as it does the "ABC" of "ABC-4471"."""
    codes = (joined for joined in _WITH_DASHES.finditer(text) if has_digit(joined[0]))
    return any(code.start() <= piece.start < code.end() for code in codes)


def _is_a_documents_slip(word: SoughtWord) -> bool:
    """Whether it is known only because one document has the same typo."""
    slots = (slot for clause in clauses_in(word.condition) for slot in clause.forms[0].slots)
    return any(likeness.kind == LIKELY_MEANT.kind for slot in slots for _, likeness in slot)
