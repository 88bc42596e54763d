"""Finds the pages that a typed query matches.

Whoosh would match one document at a time, but `heron NOT egret` must hold for a page, whose words
are in many documents. Its `NestedParent` raises inside an `And`. So each of the query's clauses is
looked up once, and `And`, `Or` and `Not` work on sets of pages.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

from whoosh import query as q
from whoosh.fields import ID, KEYWORD, TEXT

from ..internals.tokenizing import terms_in
from ..match.clauses import AnyForm, Exhaustive, Form, frequencies_of
from ..match.postings import Frequencies
from ..query import weights
from ..query.parser import Interpreter
from . import schema
from .documents import plain_tag
from .snapshot import Snapshot

Where: TypeAlias = Mapping[str, Any] | q.Query | None


class PageMatcher(Interpreter):
    """Reads typed text with pages in mind: two words are together if one page has both."""

    symbol_field = schema.SYMBOLS
    completes_any_word = True

    def __init__(self, snapshot: Snapshot, where: Where = None) -> None:
        super().__init__(snapshot.searcher, {schema.BODY: 1.0}, snapshot.languages)
        self.snapshot = snapshot
        self._allowed = _pages_where(snapshot, where)
        self._frequencies: dict[tuple[str, int], tuple[AnyForm, Frequencies]] = {}
        """By the clause's id, since its hash is slow. Holding the clause keeps that id its own."""
        self.stored = cache(snapshot.searcher.stored_fields)

    def finds(self, query: Any) -> bool:
        return bool(self.pages(query))

    def pages(self, query: Any) -> set[int]:
        """Those that the query matches, of those that `where` allows."""
        match query:
            case AnyForm():
                documents = self.frequencies(query).keys() | self.in_anchors(query)
                return {self.snapshot.page_of[document] for document in documents} & self._allowed
            case Exhaustive():
                return self.pages(query.child)
            case q.AndMaybe():
                return self.pages(query.a)
            case q.And():
                return set.intersection(*map(self.pages, query.subqueries))
            case q.Or():
                return set.union(*map(self.pages, query.subqueries))
            case q.Not():
                return self._allowed - self.pages(query.query)
            case q.Every():
                return set(self._allowed)
        return set()  # NullQuery

    def frequencies(self, clause: AnyForm, fieldname: str | None = None) -> Frequencies:
        """How often the clause's forms are in each document: in its own field, or in another."""
        if (key := (fieldname or "", id(clause))) not in self._frequencies:
            forms = clause.forms()
            if fieldname:  # What hardly counts in the text isn't worth a look-up in each field.
                forms = [form.at_least(weights.INSIDE_A_WORD) for form in forms]
            found = self._in_each_language(forms, fieldname or clause.field())
            self._frequencies[key] = clause, found
        return self._frequencies[key][1]

    def in_anchors(self, clause: AnyForm) -> set[int]:
        """`<dt id=Queue.put>put(item)` is found by `Queue.put`: a reader sees its last word."""
        slots = clause.forms()[0].slots
        if len(slots) == 1 or not (anchors := self.frequencies(clause, schema.ANCHOR)):
            return set()
        return anchors.keys() & self.postings.of_phrase(schema.BODY, slots[-1:])

    def _in_each_language(self, forms: list[Form], fieldname: str) -> Frequencies:
        """On a German page "Hauser" is a form of "Haus", and on an English one it is not."""
        if fieldname == schema.TERMS:  # There a name is one term.
            forms = [form if len(form.slots) == 1 else _dotted(form) for form in forms]
        if len(self.snapshot.languages) == 1:
            return frequencies_of(forms, self.postings, fieldname)
        page_of, language_of = self.snapshot.page_of, self.snapshot.language_of
        found: Frequencies = {}
        for language in self.snapshot.languages:
            narrowed = [self._in_language(form, language) for form in forms]
            frequencies = frequencies_of(narrowed, self.postings, fieldname).items()
            found |= {n: f for n, f in frequencies if language_of.get(page_of[n]) == language}
        return found

    def _in_language(self, form: Form, language: str) -> Form:
        counts_in = self.term_languages.counts_in
        slots = (
            {term: slot[term] for term in slot if counts_in(term, language)} for slot in form.slots
        )
        return form._replace(slots=tuple(slots))


def _dotted(form: Form) -> Form:
    terms = (max(slot, key=slot.__getitem__, default="") for slot in form.slots)
    return Form.of(".".join(terms), weight=form.weight)


def _pages_where(snapshot: Snapshot, where: Where) -> set[int]:
    if isinstance(where, Mapping):
        conditions = [_having(snapshot.settings, name, value) for name, value in where.items()]
        where = q.And(conditions) if conditions else None
    if where is None:
        return set(snapshot.pages)
    if not isinstance(where, q.Query):
        raise TypeError(f"where takes a dict of values or a Whoosh query, not {where!r}")
    return snapshot.pages.keys() & set(snapshot.searcher.docs_for_query(Exhaustive(where)))


def _having(settings: schema.Settings, name: str, value: Any) -> Any:
    """The query for pages with this value, or with any of a list of them."""
    names = [name for name, field in settings.fields.items() if field.indexed] + [schema.LANG]
    if name not in (*names, schema.PATH):
        raise ValueError(f"where: {name!r} is not an indexed field; those are {', '.join(names)}")
    if isinstance(value, list | tuple | set | frozenset):
        return q.Or([_having(settings, name, one) for one in value])
    if value is None:
        return q.Not(q.Every(name))
    field = settings.schema[name]
    if not isinstance(field, ID | KEYWORD | TEXT):
        with schema.naming_refusals("where", name, value):
            field.to_bytes(value)
        return q.Term(name, value)
    if not isinstance(value, str):
        raise TypeError(f"where[{name!r}] takes a str, not {value!r}")
    if name == schema.LANG:
        value = plain_tag(value)
    text = value.encode(errors="replace").decode()
    terms = [q.Term(name, term) for term in terms_in(field, text, "query")]
    return q.And(terms) if terms else q.NullQuery
