"""Makes the plan for whatever is typed, by the words that a corpus has.

It runs the steps that `__init__.py` lists. If the corpus lacks a word, it corrects the text and
runs them again, so a correction finds just what typing it would.
"""

import re
from dataclasses import replace
from functools import partial

from whoosh_htmlstrip.core.page.options import require_text

from .assembly import MOST_REQUIRED, Assembly
from .budget import TooCostly
from .chunks import Chunk, words_of
from .corpus import Corpus
from .form_weights import LIKELY_MEANT
from .forms import quoted_forms
from .numbers import has_digit, may_correct
from .operators import shortened, tree_of
from .plan import UNSEARCHED, Keyword, Plan, clauses_in
from .spelling_correction import best_correction, has_transposition
from .stored_text import has_literal
from .term_list import key_of
from .typed_words import ParserOptions as ParserOptions
from .typed_words import WordReader

_MOST_CORRECTIONS = 5
# The shortest words that may be one edit from what was meant, and two. A question has many words
# that a site merely lacks, and it finds its answer without them, so there we guess less.
_SHORTEST_FOR_EDITS = 3, 6
_SHORTEST_FOR_EDITS_IN_A_QUESTION = 5, 9
_WITH_DASHES = re.compile(r"\w+(?:-\w+)+")
_WITHOUT_A_VOWEL = re.compile("-[b-df-hj-np-tv-xz]+", re.IGNORECASE)
"""Where no stored text can say whether `-xzf` is an option, its looks must."""


def parse(text: str, corpus: Corpus, options: ParserOptions, correct: bool = True) -> Plan:
    """Return the plan of a text. Every `str` has one.

    :param correct: False leaves a word that the corpus lacks as it was typed.
    """
    corpus.budget.reset()  # What the plan leaves pays for corrections.
    reader = WordReader(shortened(require_text(text)), corpus, options)
    tree = tree_of(reader.text, partial(_is_literal, reader))
    try:
        plan = Assembly(reader).plan_of(tree)
    except TooCostly:
        return Plan(UNSEARCHED)
    if not correct:
        return plan
    plan = _corrected(reader, text, plan, in_quotes=False) or plan
    # Quoted words are searched as they are, but a typo among them still gets a suggestion.
    if suggested := _corrected(reader, plan.correction or text, plan, in_quotes=True):
        return replace(plan, suggestion=suggested.correction)
    return plan


def _is_literal(reader: WordReader, literal: str) -> bool:
    """Tell whether some document has what looks like an operator, as `IS NOT NULL` or `-name`."""
    if reader.options.symbol_field and " " not in literal:
        return bool(reader.corpus.count(reader.options.symbol_field, literal))
    if not reader.budget.allows_guess():
        return False
    for field in reader.fields:
        required = quoted_forms(field, literal)
        having = [set(reader.corpus.of_forms(field.name, forms)) for forms in required]
        documents = set.intersection(*having) if having else set()
        if has_literal(field, literal, documents):
            return True
        if not field.type.stored and _WITHOUT_A_VOWEL.fullmatch(literal):
            return True
        # SQL is also written in lower case, and nobody excludes NULL from a search for IS.
        if documents and literal.isupper() and " NOT " in literal and field.tokens("not"):
            return True
    return False


def _corrected(reader: WordReader, text: str, plan: Plan, in_quotes: bool) -> Plan | None:
    """Return the plan of the text with its unknown words corrected, if that finds something."""
    is_question = plan.is_question or len(plan.words) > MOST_REQUIRED
    typos = [t for t in plan.unknown if t.is_quoted == in_quotes and not _is_in_a_code(t, text)]
    spellings = {t: _spelling(reader, t.text, is_question) for t in typos[:_MOST_CORRECTIONS]}
    if any(spellings.values()) and not in_quotes:  # Or the correction would still have a typo.
        typos = [word.chunk for word in plan.words if _is_a_documents_typo(word)]
        spellings |= {t: _spelling(reader, t.text, False) for t in typos[:_MOST_CORRECTIONS]}
    corrected, space = text, ""
    for typo in sorted(spellings, key=lambda typo: -typo.start):
        if spelling := spellings[typo]:
            corrected = corrected[: typo.start] + spelling + corrected[typo.end :]
            if typo.end == len(text):
                space = " "  # A corrected word is whole, and the space says so.
    if corrected == text:
        return None
    plan = parse(corrected + space, reader.corpus, reader.options, correct=False)
    return replace(plan, correction=corrected) if reader.corpus.matching(plan.condition) else None


def _spelling(reader: WordReader, word: str, is_question: bool) -> str | None:
    """Return the best correction of a word in any of the fields."""
    if sum(map(str.isalpha, word)) < 2 or "*" in word or len(words_of(word)) > 1:
        return None
    if not reader.budget.allows_guess():
        return None
    shortest = _SHORTEST_FOR_EDITS_IN_A_QUESTION if is_question else _SHORTEST_FOR_EDITS
    limit = sum(len(word) >= length for length in shortest)
    if not limit and len(word) > 2 and any(has_transposition(f, word) for f in reader.fields):
        limit = 1
    found = (best_correction(field, word, limit) for field in reader.fields)
    best = min((c for c in found if c and may_correct(word, c.spelling)), default=None)
    if best is None:
        return None
    # People seldom miss a first letter: "reason" is no typo for "season".
    has_other_initial = key_of(best.spelling)[0] != key_of(word)[0]
    return None if is_question and has_other_initial and best.distance >= limit else best.spelling


def _is_in_a_code(piece: Chunk, text: str) -> bool:
    """Tell whether a dash joins the piece to digits, as it does the "ABC" of "ABC-4471"."""
    codes = (joined for joined in _WITH_DASHES.finditer(text) if has_digit(joined[0]))
    return any(code.start() <= piece.start < code.end() for code in codes)


def _is_a_documents_typo(word: Keyword) -> bool:
    """Tell whether a word is known only because one document has the same typo."""
    slots = (slot for clause in clauses_in(word.condition) for slot in clause.forms[0].slots)
    return any(expansion.kind == LIKELY_MEANT.kind for slot in slots for _, expansion in slot)
