"""What a typed text asks for, as plain, frozen data. Finding, scoring and marking all read it.

`herons -egret` becomes `AllOf(Clause(herons, heron), Not(Clause(egret, egrets)))`, where each term
has its kind of likeness, its weight and its languages.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from whoosh_htmlstrip.core.highlight.clauses import HighlightClause, WeightedPhrase

from .form_weights import AS_TYPED, Likeness
from .operators import Chunk

Slot = tuple[tuple[str, Likeness], ...]
"""The terms that may stand at one place."""


class Form(NamedTuple):
    """One way in which a page may write what was typed: a term, or several in a row."""

    slots: tuple[Slot, ...]
    likeness: Likeness = AS_TYPED
    slop: int = 1

    @classmethod
    def of(cls, *slots: str | Mapping[str, Likeness], likeness: Likeness = AS_TYPED) -> "Form":
        """A `str` is a slot that has only that term."""
        choices = ({slot: AS_TYPED} if isinstance(slot, str) else slot for slot in slots)
        return cls(tuple(tuple(choice.items()) for choice in choices), likeness)

    def best_terms(self) -> list[str]:
        return [max(slot, key=lambda c: c[1].weight)[0] if slot else "" for slot in self.slots]

    def at_least(self, least: Likeness) -> "Form":
        """The same, without the terms that count for less than this."""
        return self._keeping(lambda likeness: likeness.weight >= least.weight)

    def in_language(self, code: str) -> "Form":
        return self._keeping(lambda likeness: code in (likeness.languages or [code]))

    def _keeping(self, is_kept: Callable[[Likeness], bool]) -> "Form":
        slots = (tuple(choice for choice in slot if is_kept(choice[1])) for slot in self.slots)
        return self._replace(slots=tuple(slots))


@dataclass(frozen=True)
class Clause:
    """One typed word or phrase in one field. Its forms all count as one word."""

    field: str
    forms: tuple[Form, ...]
    boost: float = 1.0
    rarity: float = 1.0
    """The idf of the word as a whole."""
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
        for slots, likeness, slop in self.forms:
            weights = {term: likeness.weight * own.weight for slot in slots for term, own in slot}
            if len(slots) > 1:
                phrases.append(WeightedPhrase([frozenset(dict(s)) for s in slots], slop, weights))
            else:
                terms = weights | terms  # A term keeps the weight of its first form.
        return HighlightClause(self.field, terms, phrases, self.name, self.rarity, self.boost)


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
"""Stands for words that the budget left no room for. No document has them."""


class SoughtWord(NamedTuple):
    chunk: Chunk
    condition: Condition
    is_known: bool
    """Whether any document has it. If none does, it has no say in their order."""


class StopPhrase(NamedTuple):
    """A stop word with its neighbour, as in `for loop`, where documents have them in a row."""

    stop_word: Clause
    phrase: Clause


@dataclass(frozen=True)
class Plan:
    condition: Condition = NOTHING
    """What a document must have."""
    words: tuple[SoughtWord, ...] = ()
    """Those that matter and are not excluded, in order."""
    hints: tuple[Clause, ...] = ()
    """The clauses that only add to the score."""
    stop_phrases: tuple[StopPhrase, ...] = ()
    """Those of the hints that have a stop word."""
    is_question: bool = False
    gist: str = ""
    """The typed words that say what is wanted, for a search by meaning. Exact texts have none."""
    limits: Condition = NOTHING
    """What a document must have that is found by the gist alone."""
    unknown: tuple[Chunk, ...] = ()
    """The pieces of the text that no document has."""
    correction: str | None = None
    """The text that this is the plan of, if that is not the typed one."""
    suggestion: str | None = None
    """The text with its quoted typos mended too. Those are searched as they were typed."""

    def scored_clauses(self) -> tuple[Clause, ...]:
        return (*clauses_in(self.condition), *self.hints)


def clauses_in(condition: Condition) -> list[Clause]:
    """Those that are not excluded."""
    if isinstance(condition, Clause):
        return [condition]
    parts = () if isinstance(condition, Not) else condition.parts
    return [clause for part in parts for clause in clauses_in(part)]


def all_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))
