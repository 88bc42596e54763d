"""Reads the pages' values, and finds the pages that a `where` or a `narrow` admits.

Filters, sorting and facet counts all go by `pages_by_value`, so a count is what picking its value
will show. Only words, and Whoosh's own queries, are looked up in the postings.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

from whoosh import query as q
from whoosh.fields import TEXT

from whoosh_htmlstrip.core.analysis.stemming import primary_subtag
from whoosh_htmlstrip.core.internals.tokenizing import terms_in
from whoosh_htmlstrip.search_box.filtering import documents_matching

from ..store import values
from ..store.documents import PageEntry, plain_tag
from ..store.schema import LANG, PATH
from ..store.snapshot import Snapshot
from ..store.values import in_utc

Where: TypeAlias = Mapping[str, Any] | q.Query | None

TITLE = "title"


def pages_by_value(entries: Mapping[int, PageEntry], name: str, field: Any) -> dict[Any, set[int]]:
    """Group pages by their values in a field, or by path or title. None has those without any."""
    by_value = defaultdict(set)
    for page, entry in entries.items():
        found = [getattr(entry, name)] if name in (PATH, TITLE) else entry.facets.get(name)
        if not found and isinstance(field, TEXT) and isinstance(entry.values.get(name), str):
            found = [entry.values[name] or None]  # A stored text has no facets, but can be sorted.
        for value in found or [None]:
            by_value[value].add(page)
    for value in list(by_value):  # A time without a zone is the same as one in UTC.
        if in_utc(value) is not value:
            by_value[value] |= by_value.pop(in_utc(value), set())
    return by_value


def value_index(snapshot: Snapshot, name: str) -> dict[Any, set[int]]:
    """Return `pages_by_value` for all pages, with times in UTC. Cache it by `Snapshot.derived`."""
    by_value = pages_by_value(snapshot.pages, name, snapshot.record.fields.get(name))
    return {in_utc(value): pages for value, pages in by_value.items()}


def pages_where(snapshot: Snapshot, where: Where, among: set[int]) -> set[int]:
    """Return those of the given pages that a filter admits."""
    if where is None:
        return among
    if isinstance(where, q.Query):
        return documents_matching(where, snapshot.searcher, among, _with_times_in_utc)
    if not isinstance(where, Mapping):
        raise TypeError(f"where takes a dict of values or a Whoosh query, not {where!r}")
    return among.intersection(*(_having(snapshot, name, where[name], among) for name in where))


def _having(snapshot: Snapshot, name: str, value: Any, among: set[int]) -> set[int]:
    """Return the pages with this value in a field, or with any of a list of values."""
    names = [*snapshot.record.fields, LANG, PATH]
    if name not in names:
        raise ValueError(f"where: {name!r} is not a field; those are {', '.join(names)}")
    field = snapshot.record.schema[name]
    pages: set[int] = set()
    for one in value if isinstance(value, values.SEVERAL) else [value]:
        if isinstance(field, values.Keywords | values.Prose) and not isinstance(one, str | None):
            raise TypeError(f"where[{name!r}] takes a str, not {one!r}")
        found = set() if isinstance(field, TEXT) else among & _with_value(snapshot, name, one)
        if not found and isinstance(field, values.Prose):
            found = _with_words(snapshot, name, one)
        elif not found and isinstance(field, values.Keywords) and one is value and one:
            # As in `put`, a text that is in no list may be several keywords.
            found = _with_words(snapshot, name, one) if name != LANG else set()
            found = {page for page in found & among if name not in snapshot.pages[page].lists}
        pages |= found
    return pages


def _with_value(snapshot: Snapshot, name: str, value: Any) -> set[int]:
    """Return the pages that have one value, in whichever way it is written."""
    field, by_value = snapshot.record.schema[name], snapshot.derived(value_index, name)
    if value is None:
        return by_value.get(None, set())
    if name == LANG:
        pages, tag = by_value.get(primary_subtag(value), set()), plain_tag(value)
        if tag == primary_subtag(value):
            return pages
        # "zh-hant" admits zh-Hant-TW.
        return {n for n in pages if plain_tag(f"{snapshot.pages[n].lang}-").startswith(f"{tag}-")}
    if isinstance(field, values.Keywords):
        return by_value.get(value, set()) | by_value.get(values.as_item(field, value), set())
    with values.naming_refusals("where", name, value):
        return by_value.get(in_utc(values.plain(field, value)), set())


def _with_words(snapshot: Snapshot, name: str, text: str | None) -> set[int]:
    """Return the pages whose field has all the words of a text, or for None, no word at all."""
    if text is None:
        return snapshot.pages.keys() - documents_matching(q.Every(name), snapshot.searcher)
    terms = terms_in(snapshot.record.schema[name], text.encode(errors="replace").decode(), "query")
    having = [set(snapshot.postings.of_term(name, term).documents) for term in terms]
    return set.intersection(*having) if having else set()


def _with_times_in_utc(leaf: Any) -> Any:
    """Return a query's leaf with its times in UTC, since Whoosh drops a time's zone."""
    if isinstance(leaf, q.DateRange):
        start, end = in_utc(leaf.startdate), in_utc(leaf.enddate)
        return q.DateRange(leaf.fieldname, start, end, leaf.startexcl, leaf.endexcl)
    if isinstance(leaf, q.Term) and getattr(leaf.text, "tzinfo", None):
        return q.Term(leaf.fieldname, in_utc(leaf.text))
    return leaf
