"""A plan is a parsed query, as plain, frozen data. Finding, scoring and marking all read it.

`herons -egret` becomes `AllOf(Clause(herons, heron), Not(Clause(egret, egrets)))`, where each term
comes with the kind of expansion that gave it, its weight and its languages.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from whoosh_htmlstrip.core.highlight.clauses import HighlightClause, WeightedPhrase

from .chunks import Chunk
from .form_weights import AS_TYPED, Expansion

Slot = tuple[tuple[str, Expansion], ...]
"""A slot has the terms that may stand at one position of a phrase."""


class Form(NamedTuple):
    """A form is one way in which a document may write what was typed: a term or a phrase."""

    slots: tuple[Slot, ...]
    expansion: Expansion = AS_TYPED
    slop: int = 1

    @classmethod
    def of(cls, *slots: str | Mapping[str, Expansion], expansion: Expansion = AS_TYPED) -> "Form":
        """Make a form of slots, where a `str` is a slot that has only that term."""
        choices = ({slot: AS_TYPED} if isinstance(slot, str) else slot for slot in slots)
        return cls(tuple(tuple(choice.items()) for choice in choices), expansion)

    def best_terms(self) -> list[str]:
        """Return the term of each slot that counts for most."""
        return [max(slot, key=lambda c: c[1].weight)[0] if slot else "" for slot in self.slots]

    def at_least(self, least: Expansion) -> "Form":
        """Return the form without the terms that count for less than `least`."""
        return self._keeping(lambda expansion: expansion.weight >= least.weight)

    def in_language(self, code: str) -> "Form":
        """Return the form without the terms that count only in other languages."""
        return self._keeping(lambda expansion: code in (expansion.languages or [code]))

    def _keeping(self, is_kept: Callable[[Expansion], bool]) -> "Form":
        slots = (tuple(choice for choice in slot if is_kept(choice[1])) for slot in self.slots)
        return self._replace(slots=tuple(slots))


@dataclass(frozen=True)
class Clause:
    """A clause is one typed word or phrase in one field. Its forms all count as one word."""

    field: str
    forms: tuple[Form, ...] = dataclasses.field(hash=False)
    """They are slow to hash, and a search looks a clause up for each section that it compares."""
    boost: float = 1.0
    idf: float = 1.0
    """This is the idf of the word as a whole, and not of each term."""
    is_marked: bool = True

    @property
    def name(self) -> str:
        return " ".join(self.forms[0].best_terms())

    def terms(self) -> Iterator[str]:
        return (term for form in self.forms for slot in form.slots for term, _ in slot)

    def in_language(self, code: str) -> "Clause":
        return replace(self, forms=tuple(form.in_language(code) for form in self.forms))

    def to_highlight(self) -> HighlightClause:
        """Return the clause as the highlighter's input."""
        terms: dict[str, float] = {}
        phrases = []
        for slots, expansion, slop in self.forms:
            weights = {term: expansion.weight * own.weight for slot in slots for term, own in slot}
            if len(slots) > 1:
                phrases.append(WeightedPhrase([frozenset(dict(s)) for s in slots], slop, weights))
            else:
                terms = weights | terms  # A term keeps the weight of its first form.
        return HighlightClause(self.field, terms, phrases, self.name, self.idf, self.boost)


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Condition = Clause | AllOf | AnyOf | Not
NOTHING = AnyOf(())
UNSEARCHED = AllOf((NOTHING,))
"""This stands for words that the budget left no room for. No document has them."""


class Keyword(NamedTuple):
    """A keyword is a typed word that is searched for, as most stop words are not."""

    chunk: Chunk
    condition: Condition
    is_known: bool
    """Some document has the word. An unknown word has no say in the ranking."""


class StopPhrase(NamedTuple):
    """A stop phrase is a stop word and its neighbour, as `for loop`, which documents have so."""

    stop_word: Clause
    phrase: Clause


@dataclass(frozen=True)
class Plan:
    """A plan says what a document must have, and what else adds to its score."""

    condition: Condition = NOTHING
    """A document must meet this condition."""
    words: tuple[Keyword, ...] = ()
    """These are the keywords that are not excluded, in order."""
    optional_clauses: tuple[Clause, ...] = ()
    """These clauses only add to the score."""
    stop_phrases: tuple[StopPhrase, ...] = ()
    """These are the optional clauses that have a stop word."""
    is_question: bool = False
    semantic_text: str = ""
    """This text is searched by its meaning. It is empty if only exact matches are wanted."""
    semantic_filter: Condition = NOTHING
    """A document that is found by its meaning alone must meet this condition."""
    unknown: tuple[Chunk, ...] = ()
    """No document has these pieces of the text."""
    correction: str | None = None
    """If typos were corrected, this is the text that was searched."""
    suggestion: str | None = None
    """This is the text with its quoted typos corrected too, which are searched as typed."""

    def scored_clauses(self) -> tuple[Clause, ...]:
        return tuple(clauses_in(self.condition, *self.optional_clauses))


def clauses_in(*conditions: Condition) -> list[Clause]:
    """Return the clauses of the conditions that are not excluded."""
    clauses = []
    for condition in conditions:
        if isinstance(condition, Clause):
            clauses.append(condition)
        elif not isinstance(condition, Not):
            clauses += clauses_in(*condition.parts)
    return clauses


def all_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))
