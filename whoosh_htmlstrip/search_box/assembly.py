"""Puts the typed words together as a plan: which a document must have, and which only help.

Two words name a thing, and a document with one of them is about something else. A question has
words that its answer lacks. So one or two words are all required, if any document has them all,
and otherwise any will do and the ranking decides.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from . import form_weights
from .budget import TooCostly
from .numbers import LONGEST_CODE, has_digit, is_code
from .operators import SIDE_BY_SIDE, Chunk, Group, Node
from .plan import (
    NOTHING,
    UNSEARCHED,
    AllOf,
    AnyOf,
    Clause,
    Condition,
    Form,
    Not,
    Plan,
    SoughtWord,
    StopPhrase,
    all_of,
    clauses_in,
)
from .synonyms import Synonyms
from .typed_words import TypedWord, WordCutter

MOST_REQUIRED = 2
_NAME_OR_CODE = re.compile(r"^[-%\\$@#]|_|\w\.\w|[a-z][A-Z]|[A-Za-z]\d|\d{3}")
_QUESTION_MARK = re.compile("[?？؟¿](?!\\w)|¿")
_NEAR = 2
"""The slop of neighbours: one word may stand between them, and more if stop words were typed."""
_FARTHEST = 4
_TOO_COMMON_FOR_A_PAIR = 500
"""If each of two words is in more documents, their positions take long to read and say little."""


def assembled(tree: Node, cutter: WordCutter, synonyms: Synonyms, languages: Sequence[str]) -> Plan:
    try:
        return _Assembly(cutter, synonyms, languages).plan_of(tree)
    except TooCostly:
        return Plan(UNSEARCHED)


class _Assembly:
    """Walks the tree once, and gathers the parts of the plan on its way."""

    def __init__(self, cutter: WordCutter, synonyms: Synonyms, languages: Sequence[str]) -> None:
        self._cutter, self._synonyms, self._languages = cutter, synonyms, languages
        self._budget = cutter.corpus.budget
        self._words: list[SoughtWord] = []
        self._hints: list[Clause] = []
        self._stop_phrases: list[StopPhrase] = []
        self._unknown: list[Chunk] = []
        self._has_question = False
        self._gist = ""
        self._limits: Condition = NOTHING

    def plan_of(self, tree: Node) -> Plan:
        is_a_row = isinstance(tree, Group) and tree.operator == SIDE_BY_SIDE
        parts = tree.parts if isinstance(tree, Group) and is_a_row else (tree,)
        condition = self._side_by_side(parts, tree.boost if is_a_row else 1, True, is_top=True)
        return Plan(
            condition or NOTHING,
            tuple(self._words),
            tuple(self._hints),
            tuple(self._stop_phrases),
            self._has_question,
            self._gist,
            self._limits,
            tuple(self._unknown),
        )

    def _condition(self, node: Node, boost: float, is_wanted: bool) -> Condition | None:
        """None for a node without words."""
        if isinstance(node, Chunk):
            return self._side_by_side((node,), boost, is_wanted)
        boost *= node.boost
        if node.operator in (SIDE_BY_SIDE, "NOT"):
            parts = node.parts if node.operator == SIDE_BY_SIDE else (node,)
            return self._side_by_side(parts, boost, is_wanted)
        left, right = node.parts
        first = self._condition(left, boost, is_wanted)
        is_excluded = node.operator == "ANDNOT"
        second = self._exclusion(right) if is_excluded else self._condition(right, boost, is_wanted)
        if first is None or second is None:
            return first or second
        if node.operator == "ANDMAYBE":
            self._hints += clauses_in(second) if is_wanted else []
            return first
        return AnyOf((first, second)) if node.operator == "OR" else AllOf((first, second))

    def _exclusion(self, node: Node) -> Condition | None:
        with self._budget.excluding():
            unwanted = self._condition(node, 1, is_wanted=False)
        return unwanted and Not(unwanted)

    def _side_by_side(
        self, parts: tuple[Node, ...], boost: float, is_wanted: bool, is_top: bool = False
    ) -> Condition | None:
        words: list[TypedWord] = []
        groups: list[Condition] = []
        excluded: list[Condition] = []
        for part in parts:
            if isinstance(part, Chunk):
                words += self._cutter.words_in(replace(part, boost=part.boost * boost), is_wanted)
            elif part.operator != "NOT":
                groups += filter(None, [self._condition(part, boost, is_wanted)])
            elif exclusion := self._exclusion(part.parts[0]):
                excluded.append(exclusion)

        matter = [word for word in words if not word.is_stop_word] or ([] if groups else words)
        may_ask = is_top and not groups
        if is_wanted:
            self._join_neighbours(words)
            self._regroup_codes(words)
            self._add_synonyms(words)
        conditions = {word: self._cutter.condition_for(word) for word in matter}
        if is_wanted:
            self._note(words, conditions, may_ask)
        if not (demands := [*groups, *conditions.values(), *excluded]):
            return None

        strict = all_of(demands)
        required = groups + [conditions[word] for word in matter if word.chunk.is_quoted]
        optional = AnyOf(tuple(conditions[word] for word in matter if not word.chunk.is_quoted))
        has_choice = is_top and len(optional.parts) > (0 if required else 1)
        is_question = may_ask and self._is_question(words, matter)
        if may_ask and optional.parts:
            self._note_gist(parts, words, is_question, excluded)
        if not has_choice or (not is_question and self._cutter.corpus.has_one_subject_with(strict)):
            return strict
        if not required:
            return all_of([optional, *excluded])
        self._hints += clauses_in(optional)
        return all_of(required + excluded)

    def _note(
        self, words: list[TypedWord], conditions: dict[TypedWord, Condition], may_ask: bool
    ) -> None:
        """Note the words and their hints. "commit in pycharm" gets those of "commit"."""
        heeded: list[TypedWord] = []
        for word in words:
            is_known = word not in conditions or self._is_found(word, conditions[word])
            if word in conditions:
                self._words.append(SoughtWord(word.chunk, conditions[word], is_known))
                self._unknown += self._cutter.unknown_in(word)
            if is_known:
                heeded.append(word)
            while not is_known and heeded and heeded[-1] not in conditions:
                heeded.pop()
        matter = [word for word in heeded if word in conditions]
        is_question = may_ask and self._is_question(words, matter)
        self._has_question |= is_question
        self._add_hints(heeded, matter, is_question)

    def _note_gist(
        self,
        parts: tuple[Node, ...],
        words: list[TypedWord],
        is_question: bool,
        excluded: list[Condition],
    ) -> None:
        """With a name or a quotation, a question's meaning may order its results but adds none."""
        chunks = [part for part in parts if isinstance(part, Chunk)]
        is_exact = any(word.is_pattern for word in words) or any(
            chunk.is_quoted or _NAME_OR_CODE.search(chunk.text) for chunk in chunks
        )
        if is_question or not is_exact:
            self._gist = " ".join(chunk.text for chunk in chunks)
            self._limits = NOTHING if is_exact else AllOf(tuple(excluded))

    def _is_found(self, word: TypedWord, condition: Condition) -> bool:
        return self._cutter.is_known(word) or bool(self._cutter.corpus.matching(condition))

    def _is_question(self, words: list[TypedWord], matter: list[TypedWord]) -> bool:
        is_asked = any(word.is_asking for word in words) and not all(w.is_stop_word for w in words)
        return (
            len(matter) > MOST_REQUIRED
            or is_asked
            or bool(_QUESTION_MARK.search(self._cutter.text))
        )

    def _join_neighbours(self, words: list[TypedWord]) -> None:
        """Let `login` stand for each word of `log in`."""
        for left, right in pairwise(words):
            texts = left.chunk.text, right.chunk.text
            is_plain = all(map(str.isalnum, texts)) and not (left.parts or right.parts)
            if left.chunk.is_quoted or right.chunk.is_quoted or not is_plain:
                continue
            if left.is_stop_word and (right.is_stop_word or len(texts[0]) == 1):  # "a part"
                continue
            for name, finder in self._cutter.finders.items():
                _add_forms([left, right], name, finder.joined(*texts))

    def _regroup_codes(self, words: list[TypedWord]) -> None:
        """Let "030-12345678" stand for each word of `030 1234 5678`."""
        first = 0
        while first < len(words):
            first += self._regroup_longest_code(words[first : first + LONGEST_CODE]) or 1

    def _regroup_longest_code(self, words: list[TypedWord]) -> int:
        """Return how many of the first words make a code that the index has."""
        for length in range(len(words), 0, -1) if has_digit(words[0].chunk.text) else ():
            row = words[:length]
            text = self._cutter.text[row[0].chunk.start : row[-1].chunk.end]
            if is_code(text):
                found = {name: f.regrouped(text) for name, f in self._cutter.finders.items()}
                for name, forms in found.items():
                    _add_forms(row, name, forms)
                if any(found.values()):
                    return length
        return 0

    def _add_synonyms(self, words: list[TypedWord]) -> None:
        """Let `undo` stand for each word of `roll back`."""
        for row, entries in self._synonyms.among(words, self._languages):
            for name, finder in self._cutter.finders.items():
                for text, weight in entries:
                    if self._budget.allows_guess():
                        _add_forms(row, name, finder.synonym(text, weight))

    def _add_hints(
        self, words: list[TypedWord], matter: list[TypedWord], is_question: bool
    ) -> None:
        hints = self._hints
        for word in matter:
            hints += word.hints
        for left, right in pairwise(matter):
            between = words.index(right) - words.index(left) - 1
            hints += self._pairs(left, right, min(_NEAR + between, _FARTHEST))
        if is_question:
            return
        for left, right in pairwise(words):
            if (left in matter) != (right in matter):
                stop_word = right if left in matter else left
                for pair in self._pairs(left, right, slop=1, has_stop_word=True):
                    hints.append(pair)
                    alone = self._cutter.finders[pair.field].clause(stop_word.forms[pair.field][0])
                    self._stop_phrases.append(StopPhrase(alone, pair))

    def _pairs(
        self, left: TypedWord, right: TypedWord, slop: int, has_stop_word: bool = False
    ) -> Iterator[Clause]:
        """A clause for each field in which the two words stand together.

        Only a pair with a stop word is marked, since nothing else marks that word.
        """
        if left.is_pattern and right.is_pattern:  # Their positions would take seconds to read.
            return
        boost = form_weights.BESIDE_A_STOP_WORD if has_stop_word else form_weights.NEIGHBOURS
        boost *= min(left.chunk.boost, right.chunk.boost)
        for name, finder in self._cutter.finders.items():
            if not (finder.has_positions and left.forms.get(name) and right.forms.get(name)):
                continue
            slots = left.forms[name][-1][0].slots[-1], right.forms[name][0][0].slots[0]
            forms = [Form(slots, slop=slop).at_least(form_weights.OTHER_FORM)]
            sizes = [finder.doc_frequency(Form((slot,))) for slot in slots]
            is_telling = has_stop_word or min(sizes) <= _TOO_COMMON_FOR_A_PAIR
            if is_telling and self._budget.allows_guess() and finder.is_known(forms):
                yield finder.clause(forms, boost, is_marked=has_stop_word)


def _add_forms(row: list[TypedWord], fieldname: str, found: list[Form]) -> None:
    """Let forms of the whole row stand for each of its words, in one field."""
    for word in row:
        for forms in word.forms.get(fieldname, []):
            known = [form.slots for form in forms]
            forms += [form for form in found if form.slots not in known]
