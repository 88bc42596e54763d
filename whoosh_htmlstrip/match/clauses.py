"""The two kinds of Whoosh query that a typed query needs beside the stock ones.

`Or` would score "heron", "herons" and "heron's" as three words, the rarest highest. `AnyForm`
scores them as one, as Lucene's SynonymQuery does. `Exhaustive` stands at the root, and keeps
Whoosh from skipping documents by estimates that are wrong for boosts and `Not`.
"""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from whoosh import query as q
from whoosh.matching import ListMatcher, Matcher, NullMatcher, WrappingMatcher

from .postings import Frequencies, Postings, Slot, weighted_sum


class Form(NamedTuple):
    """One way in which a page may write what was typed: a term, or several in a row."""

    slots: tuple[Slot, ...]
    weight: float = 1.0
    slop: int = 1

    @classmethod
    def of(cls, *terms: str, weight: float = 1.0) -> "Form":
        return cls(tuple({term: 1.0} for term in terms), weight)

    @classmethod
    def from_query(cls, query: Any) -> "Form":
        if isinstance(query, q.Term):
            return cls.of(query.text, weight=query.boost)
        slots = tuple({term.text: term.boost for term in slot.leaves()} for slot in query)
        return cls(slots, query.boost, query.slop)

    def at_least(self, weight: float) -> "Form":
        """The same, without the terms that count for less than this."""
        slots = ({term: slot[term] for term in slot if slot[term] >= weight} for slot in self.slots)
        return self._replace(slots=tuple(slots))

    def as_query(self, fieldname: str) -> Any:
        terms = [[q.Term(fieldname, *term) for term in slot.items()] for slot in self.slots]
        if [len(slot) for slot in terms] == [1]:
            return q.Term(fieldname, terms[0][0].text, terms[0][0].boost * self.weight)
        slots = [q.Or(slot) if len(slot) > 1 else slot[0] for slot in terms]
        return q.Sequence(slots, self.slop, boost=self.weight)


def frequencies_of(forms: Sequence[Form], postings: Postings, fieldname: str) -> Frequencies:
    """How often any of the forms is in each document."""
    return weighted_sum(
        (postings.of_phrase(fieldname, form.slots, form.slop), form.weight) for form in forms
    )


def idf(documents_with: float, documents: int) -> float:
    """BM25's inverse document frequency, as Lucene has it: near 0 for what is everywhere."""
    return math.log(1 + (max(documents - documents_with, 0) + 0.5) / (documents_with + 0.5))


class AnyForm(q.DisjunctionMax):  # type: ignore[misc]
    """One typed word or phrase, in one field. Each subquery is a form: a `Term` or a `Sequence`.

    A form's boost is what an occurrence of it counts for.

    :param rarity: the idf of the word as a whole.
    :param is_marked: False for a clause that only adds to the score.
    """

    def __init__(
        self, subqueries: list[Any], boost: float = 1.0, rarity: float = 1.0, is_marked: bool = True
    ) -> None:
        super().__init__(subqueries, boost)
        self.rarity, self.is_marked = rarity, is_marked

    def forms(self) -> list[Form]:
        return [Form.from_query(form) for form in self.subqueries]

    def apply(self, fn: Callable[[Any], Any]) -> Self:
        changed = copy.copy(self)
        changed.subqueries = [fn(form) for form in self.subqueries]
        for old, new in zip(self.subqueries, changed.subqueries, strict=True):
            if isinstance(old, q.Sequence) and isinstance(new, q.Sequence):
                new.slop = old.slop  # A Sequence's own `apply` forgets it.
        return changed

    def normalize(self) -> Self:
        return self

    def simplify(self, ixreader: Any) -> Self:
        return self

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        name, reader = self.field(), searcher.reader()
        if name not in searcher.schema:
            return NullMatcher()
        postings = getattr(context, "postings", None) or Postings(reader)
        if not (found := frequencies_of(self.forms(), postings, name)):
            return NullMatcher()
        terms = {
            (name, leaf.text.encode()): documents
            for leaf in self.leaves()
            if (documents := postings.of_term(name, leaf.text))
        }
        # A scorer is made for a term. Any of ours serves, if its idf gives way to the word's.
        term = next(iter(terms))
        weighting = (context and context.weighting) or searcher.weighting
        boost = self.boost * self.rarity / searcher.get_parent().idf(*term)
        return WrappingMatcher(
            _FormsMatcher(found, weighting.scorer(searcher, *term), terms), boost
        )


def clauses_in(query: Any, with_excluded: bool = False) -> list[AnyForm]:
    """The leaves of a typed query."""
    if isinstance(query, AnyForm):
        return [query]
    if isinstance(query, q.Not) and not with_excluded:
        return []
    return [clause for child in query.children() for clause in clauses_in(child, with_excluded)]


class _FormsMatcher(ListMatcher):  # type: ignore[misc]
    """Goes through frequencies that are added up already."""

    def __init__(
        self, found: Frequencies, scorer: Any, terms: dict[tuple[str, bytes], Frequencies]
    ) -> None:
        documents = sorted(found)
        super().__init__(documents, [found[document] for document in documents], scorer=scorer)
        self.terms = terms

    def supports_block_quality(self) -> bool:
        return False

    def max_quality(self) -> float:
        return math.inf

    def children(self) -> list[Any]:
        return [_TermView(self, term) for term in self.terms]


class _TermView(Matcher):  # type: ignore[misc]
    """Tells `search(terms=True)` whether the current document has one of the terms."""

    def __init__(self, forms: _FormsMatcher, term: tuple[str, bytes]) -> None:
        self._forms, self._term = forms, term

    def term(self) -> tuple[str, bytes]:
        return self._term

    def is_active(self) -> bool:
        return bool(self._forms.is_active()) and self.id() in self._forms.terms[self._term]

    def id(self) -> int:
        return int(self._forms.id())


class Exhaustive(q.WrappingQuery):  # type: ignore[misc]
    """Matches as its child does, and scores every document that matches.

    Whoosh prunes a query's matchers as the top ten fill up. With boosts it then loses hits, with
    `Not` it gains some, and either way `len(results)` is wrong.
    """

    def __init__(self, child: Any, boost: float = 1.0) -> None:
        super().__init__(child)
        self.boost = boost

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Exhaustive) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.child)

    def __str__(self) -> str:
        return str(self.child)

    __unicode__ = __str__

    def apply(self, fn: Callable[[Any], Any]) -> "Exhaustive":
        return Exhaustive(fn(self.child), self.boost)

    def with_boost(self, boost: float) -> "Exhaustive":
        return Exhaustive(self.child, boost)

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        # Otherwise `Or` may pick a matcher that takes a score of 0 for no match.
        context = (context or searcher.context()).set(needs_current=True)
        context = context.set(postings=Postings(searcher.reader()))  # The clauses share words.
        return _Unpruned(self.child.matcher(searcher, context), self.boost)


class _Unpruned(WrappingMatcher):  # type: ignore[misc]
    def replace(self, minquality: float = 0) -> Self:
        return self

    def supports_block_quality(self) -> bool:
        return False

    def max_quality(self) -> float:
        return math.inf

    def all_ids(self) -> Iterator[int]:
        while self.is_active():
            yield self.id()
            self.next()
