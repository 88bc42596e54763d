"""Puts the typed words together as a plan: which a document must have, and which only help.

Two words name a thing, and a document with one of them is about something else. A question has
words that its answer lacks. So one or two keywords are all required, if any document has them all,
and otherwise any will do and the ranking decides. A *keyword* is a word that is no stop word. If
there are only stop words, all of them are keywords.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from .chunks import Chunk
from .form_weights import BESIDE_A_STOP_WORD, NEIGHBOURS, OTHER_FORM
from .multiword import add_multiword_forms
from .operators import SEQUENCE, Group, Node
from .plan import (
    NOTHING,
    AllOf,
    AnyOf,
    Clause,
    Condition,
    Form,
    Keyword,
    Not,
    Plan,
    StopPhrase,
    all_of,
    clauses_in,
)
from .searched_field import SearchedField
from .typed_words import TypedWord, WordReader

MOST_REQUIRED = 2
_NAME_OR_CODE = re.compile(r"^[-%\\$@#]|_|\w\.\w|[a-z][A-Z]|[A-Za-z]\d|\d{3}")
_QUESTION_MARK = re.compile("[?？؟¿](?!\\w)|¿")
_NEAR = 2
"""One word may stand between neighbours, and more if stop words were typed between them."""
_FARTHEST = 4
_TOO_COMMON_FOR_A_PAIR = 500
"""If each of two words is in more documents, their positions take long to read and say little."""


class _Sequence(NamedTuple):
    """A sequence has the parts of a text that stand side by side, with no operator between them."""

    chunks: list[Chunk]
    words: list[TypedWord]
    keywords: dict[TypedWord, Condition]
    groups: list[Condition]
    """These are the conditions of its parts that have operators or a boost."""
    exclusions: list[Condition]

    def conjunction(self) -> Condition | None:
        """Return the condition that requires every part, or None if there are no parts."""
        parts = [*self.groups, *self.keywords.values(), *self.exclusions]
        return all_of(parts) if parts else None


class Assembly:
    """An assembly walks the tree of one text, and gathers the parts of its plan on the way."""

    def __init__(self, reader: WordReader) -> None:
        self._reader = reader
        self._keywords: list[Keyword] = []
        self._optional_clauses: list[Clause] = []
        self._stop_phrases: list[StopPhrase] = []
        self._unknown: list[Chunk] = []

    def plan_of(self, tree: Node) -> Plan:
        """Make the plan. Only the outermost sequence may be a question, or have optional words."""
        top = self._sequence(tree, 1, is_wanted=True)
        known = self._known_words(top)
        # An unknown word makes the other words optional, but doesn't change how they are ranked.
        is_question = self._is_question(top, known)
        is_lenient = self._is_question(top, top.words)
        self._add_optional_clauses(top, known, is_question)
        condition = self._relaxed(top, is_lenient) or NOTHING
        return Plan(
            condition,
            tuple(self._keywords),
            tuple(self._optional_clauses),
            tuple(self._stop_phrases),
            is_question,
            *_search_by_meaning(top, is_lenient),
            tuple(self._unknown),
        )

    def _condition(self, node: Node, boost: float, is_wanted: bool) -> Condition | None:
        """Return the condition of a node within the tree, or None if the node has no words."""
        if isinstance(node, Chunk) or node.operator in (SEQUENCE, "NOT"):
            sequence = self._sequence(node, boost, is_wanted)
            if is_wanted:
                self._add_optional_clauses(sequence, self._known_words(sequence), is_question=False)
            return sequence.conjunction()
        boost *= node.boost
        left, right = node.parts
        first = self._condition(left, boost, is_wanted)
        is_excluded = node.operator == "ANDNOT"
        second = self._exclusion(right) if is_excluded else self._condition(right, boost, is_wanted)
        if first is None or second is None:
            return first or second
        if node.operator == "ANDMAYBE":
            self._optional_clauses += clauses_in(second) if is_wanted else []
            return first
        return AnyOf((first, second)) if node.operator == "OR" else AllOf((first, second))

    def _exclusion(self, node: Node) -> Condition | None:
        with self._reader.budget.excluding():
            unwanted = self._condition(node, 1, is_wanted=False)
        return unwanted and Not(unwanted)

    def _sequence(self, node: Node, boost: float, is_wanted: bool) -> _Sequence:
        """Read the parts of a sequence. Any other node is a sequence of one part."""
        if isinstance(node, Chunk) or node.operator != SEQUENCE:
            node = Group(SEQUENCE, (node,))
        boost *= node.boost
        chunks, words, keywords, groups, exclusions = sequence = _Sequence([], [], {}, [], [])
        for part in node.parts:
            if isinstance(part, Chunk):
                chunks.append(part)
                words += self._reader.words_in(replace(part, boost=part.boost * boost), is_wanted)
            elif part.operator == "NOT":
                exclusions += filter(None, [self._exclusion(*part.parts)])
            else:
                groups += filter(None, [self._condition(part, boost, is_wanted)])
        if is_wanted:
            add_multiword_forms(self._reader, words)
        has_only_stop_words = not groups and all(word.is_stop_word for word in words)
        for word in words:
            if has_only_stop_words or not word.is_stop_word:
                keywords[word] = self._reader.condition_for(word)
        return sequence

    def _known_words(self, sequence: _Sequence) -> list[TypedWord]:
        """Add the keywords to the plan, and return the words without the unknown keywords.

        An unknown keyword takes the stop words before it along, so `commit in pycharm` is ranked as
        `commit` is.
        """
        known: list[TypedWord] = []
        for word in sequence.words:
            is_known = True
            if condition := sequence.keywords.get(word):
                is_known = word.is_known() or bool(self._reader.corpus.matching(condition))
                self._keywords.append(Keyword(word.chunk, condition, is_known))
                self._unknown += self._reader.unknown_in(word)
            if is_known:
                known.append(word)
            while not is_known and known and known[-1] not in sequence.keywords:
                known.pop()
        return known

    def _is_question(self, top: _Sequence, counted: Collection[TypedWord]) -> bool:
        """Tell whether the text has a question word, a question mark or many counted keywords."""
        words = top.words
        asks = any(w.is_question_word for w in words) and not all(w.is_stop_word for w in words)
        is_long = len(top.keywords.keys() & counted) > MOST_REQUIRED
        return not top.groups and (
            asks or is_long or bool(_QUESTION_MARK.search(self._reader.text))
        )

    def _relaxed(self, top: _Sequence, is_question: bool) -> Condition | None:
        """Return the text's condition, in which unquoted keywords are optional if they must be."""
        strict = top.conjunction()
        required = top.groups + [c for word, c in top.keywords.items() if word.chunk.is_quoted]
        optional = tuple(c for word, c in top.keywords.items() if not word.chunk.is_quoted)
        if not (strict and optional) or len(required) + len(optional) == 1:
            return strict
        if not is_question and self._reader.corpus.has_one_subject_with(strict):
            return strict
        if not required:
            return all_of([AnyOf(optional), *top.exclusions])
        self._optional_clauses += clauses_in(*optional)
        return all_of(required + top.exclusions)

    def _add_optional_clauses(
        self, sequence: _Sequence, words: list[TypedWord], is_question: bool
    ) -> None:
        """Add the clauses that only score: each keyword's own, and the phrases of neighbours."""
        keywords = [word for word in words if word in sequence.keywords]
        for word in keywords:
            self._optional_clauses += word.optional_clauses
        for left, right in pairwise(keywords):
            slop = min(_NEAR + words.index(right) - words.index(left) - 1, _FARTHEST)
            self._optional_clauses += [clause for _, clause in _pairs(left, right, slop)]
        if is_question:
            return
        for left, right in pairwise(words):
            if (left in keywords) != (right in keywords):
                stop_word = right if left in keywords else left
                for field, clause in _pairs(left, right, slop=1, has_stop_word=True):
                    self._optional_clauses.append(clause)
                    alone = field.clause(stop_word.forms[field][0])
                    self._stop_phrases.append(StopPhrase(alone, clause))


def _pairs(
    left: TypedWord, right: TypedWord, slop: int, has_stop_word: bool = False
) -> Iterator[tuple[SearchedField, Clause]]:
    """Yield a phrase of two words for each field in which they stand together.

    Only a pair with a stop word is marked, since nothing else marks that word.
    """
    if left.is_pattern and right.is_pattern:  # Their positions would take seconds to read.
        return
    boost = BESIDE_A_STOP_WORD if has_stop_word else NEIGHBOURS
    boost *= min(left.chunk.boost, right.chunk.boost)
    for field, required in left.forms.items():
        if field.has_positions and required and right.forms.get(field):
            slots = required[-1][0].slots[-1], right.forms[field][0][0].slots[0]
            form = Form(slots, slop=slop).at_least(OTHER_FORM)
            is_telling = has_stop_word or any(
                field.doc_frequency(Form((slot,))) <= _TOO_COMMON_FOR_A_PAIR for slot in slots
            )
            if is_telling and field.budget.allows_guess() and field.has(form):
                yield field, field.clause([form], boost, is_marked=has_stop_word)


def _search_by_meaning(top: _Sequence, is_question: bool) -> tuple[str, Condition]:
    """Return the text to search by its meaning, and the condition on the documents that it adds.

    A text with a name, a pattern or a quotation is exact. It is searched by meaning only if it is a
    question, and then its meaning may order the results but adds none.
    """
    is_exact = any(word.is_pattern for word in top.words) or any(
        chunk.is_quoted or _NAME_OR_CODE.search(chunk.text) for chunk in top.chunks
    )
    is_all_quoted = all(word.chunk.is_quoted for word in top.keywords)
    if top.groups or is_all_quoted or (is_exact and not is_question):
        return "", NOTHING
    text = " ".join(chunk.text for chunk in top.chunks)
    return text, NOTHING if is_exact else AllOf(tuple(top.exclusions))
