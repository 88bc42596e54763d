"""Puts the typed words together as one query: which a document must have, and which only help.

Two words name a thing, and a document with one of them is about something else. A question has
words that its answer lacks. So one or two words are all required, if any document has them all,
and otherwise any will do and the ranking decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

from whoosh import query as q

from ..match.clauses import AnyForm, Exhaustive, Form
from . import weights
from .operators import SIDE_BY_SIDE, Chunk, Group, Node
from .typed_words import TypedWord, WordCutter, all_of, any_of

_MOST_REQUIRED = 2
_QUESTION_MARK = re.compile("[?？؟¿](?!\\w)|¿")
_NEAR = 2
"""The slop of neighbours: one word may stand between them, and more if stop words were typed."""
_FARTHEST = 4
_TOO_COMMON_FOR_A_PAIR = 500
"""If each of two words is in more documents, their positions take long to read and say little."""


class StopPhrase(NamedTuple):
    """A stop word with its neighbour, as in `for loop`, where documents have them in a row."""

    stop_word: TypedWord
    clause: AnyForm


@dataclass
class TypedQuery:
    """A query, with what went into it."""

    query: Any = q.NullQuery
    words: dict[TypedWord, Any] = field(default_factory=dict)
    """Those that matter and are not excluded, in order, each with the query that finds it."""
    hints: list[Any] = field(default_factory=list)
    """The clauses that only add to the score."""
    stop_phrases: list[StopPhrase] = field(default_factory=list)
    """Those of the hints that have a stop word."""
    is_question: bool = False


class Assembly:
    def __init__(self, cutter: WordCutter) -> None:
        self._cutter = cutter
        self._typed = TypedQuery()

    def of(self, tree: Node) -> TypedQuery:
        is_a_row = isinstance(tree, Group) and tree.operator == SIDE_BY_SIDE
        parts = tree.parts if isinstance(tree, Group) and is_a_row else (tree,)
        if (found := self._side_by_side(parts, tree.boost if is_a_row else 1, True, True)) is None:
            return self._typed
        # Only here at the top: inside an `And`, Whoosh's `AndMaybe` can miss its second part.
        if self._typed.hints:
            found = q.AndMaybe(found, any_of(self._typed.hints))
        return replace(self._typed, query=Exhaustive(found))

    def _query(self, node: Node, boost: float, is_wanted: bool) -> Any:
        """None for a node without words."""
        if isinstance(node, Chunk):
            return self._side_by_side((node,), boost, is_wanted)
        boost *= node.boost
        if node.operator in (SIDE_BY_SIDE, "NOT"):
            parts = node.parts if node.operator == SIDE_BY_SIDE else (node,)
            return self._side_by_side(parts, boost, is_wanted)
        left, right = node.parts
        first = self._query(left, boost, is_wanted)
        second = self._query(right, boost, is_wanted and node.operator != "ANDNOT")
        if node.operator == "ANDNOT":
            return _without([first] if first else [], [second] if second else [])
        if first is None or second is None:
            return second if first is None else first
        if node.operator == "ANDMAYBE":
            self._typed.hints += [second] if is_wanted else []
            return first
        return q.Or([first, second]) if node.operator == "OR" else q.And([first, second])

    def _side_by_side(
        self, parts: tuple[Node, ...], boost: float, is_wanted: bool, is_top: bool = False
    ) -> Any:
        words: list[TypedWord] = []
        groups, excluded = [], []
        for part in parts:
            if isinstance(part, Chunk):
                words += self._cutter.words_in(replace(part, boost=part.boost * boost), is_wanted)
            elif part.operator == "NOT":
                excluded.append(self._query(part.parts[0], boost, is_wanted=False))
            else:
                groups.append(self._query(part, boost, is_wanted))
        groups, excluded = ([x for x in found if x is not None] for found in (groups, excluded))

        matter = [word for word in words if not word.is_stop_word] or ([] if groups else words)
        is_question = is_top and not groups and self._is_question(words, matter)
        if is_wanted:
            self._join_neighbours(words)
        queries = {word: self._cutter.query_for(word) for word in matter}
        if is_wanted:
            self._typed.words |= queries
            self._typed.is_question |= is_question
            self._add_hints(words, matter, is_question)

        strict = _without([*groups, *queries.values()], excluded)
        required = groups + [queries[word] for word in matter if word.chunk.is_quoted]
        optional = [queries[word] for word in matter if not word.chunk.is_quoted]
        has_choice = is_top and len(optional) > (0 if required else 1)
        if not has_choice or (not is_question and self._cutter.finds(strict)):
            return strict
        if not required:
            return _without([q.Or(optional)], excluded)
        self._typed.hints += optional
        return _without(required, excluded)

    def _is_question(self, words: list[TypedWord], matter: list[TypedWord]) -> bool:
        is_asked = any(word.is_asking for word in words) and matter is not words
        return (
            len(matter) > _MOST_REQUIRED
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
                joined = finder.joined(*texts)
                for forms in left.forms.get(name, []) + right.forms.get(name, []):
                    forms += joined

    def _add_hints(
        self, words: list[TypedWord], matter: list[TypedWord], is_question: bool
    ) -> None:
        hints = self._typed.hints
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
                    self._typed.stop_phrases.append(StopPhrase(stop_word, pair))

    def _pairs(
        self, left: TypedWord, right: TypedWord, slop: int, has_stop_word: bool = False
    ) -> Iterator[AnyForm]:
        """A clause for each field in which the two words stand together.

        Only a pair with a stop word is marked, since nothing else marks that word.
        """
        if left.is_pattern and right.is_pattern:  # Their positions would take seconds to read.
            return
        boost = weights.BESIDE_A_STOP_WORD if has_stop_word else weights.NEIGHBOURS
        boost *= min(left.chunk.boost, right.chunk.boost)
        for name, finder in self._cutter.finders.items():
            if not (finder.has_positions and left.forms.get(name) and right.forms.get(name)):
                continue
            slots = left.forms[name][-1][0].slots[-1], right.forms[name][0][0].slots[0]
            forms = [Form(slots, slop=slop).at_least(weights.OTHER_FORM)]
            rarer = min(finder.doc_frequency(Form((slot,))) for slot in slots)
            if (has_stop_word or rarer <= _TOO_COMMON_FOR_A_PAIR) and finder.is_known(forms):
                yield finder.clause(forms, boost, is_marked=has_stop_word)


def _without(required: list[Any], excluded: list[Any]) -> Any:
    """Whoosh's `AndNot` may let its first document through, and `Not` alone gives deleted ones."""
    if not excluded:
        return all_of(required) if required else None
    return q.And([*(required or [q.Every()]), *map(q.Not, excluded)])
