"""Which pages a `where` or a `narrow` admits.

A dict is matched against the values by which pages are counted, so a count is what picking its
value will show. Only words, and Whoosh's own queries, are looked up in the postings.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, TypeAlias

from whoosh import query as q
from whoosh.fields import TEXT

from whoosh_htmlstrip.core.internals.tokenizing import terms_in
from whoosh_htmlstrip.search_box.filtering import documents_matching

from ..store import schema, values
from ..store.documents import PageEntry, plain_tag
from ..store.snapshot import Snapshot

Where: TypeAlias = Mapping[str, Any] | q.Query | None


def pages_where(snapshot: Snapshot, where: Where, among: set[int]) -> set[int]:
    if where is None:
        return among
    if isinstance(where, q.Query):
        return documents_matching(where, snapshot.searcher, among, _with_times_in_utc)
    if not isinstance(where, Mapping):
        raise TypeError(f"where takes a dict of values or a Whoosh query, not {where!r}")
    return among.intersection(*(_having(snapshot, name, where[name], among) for name in where))


def _having(snapshot: Snapshot, name: str, value: Any, among: set[int]) -> set[int]:
    """The pages with this value, or with any of a list of them."""
    names = [*snapshot.record.fields, schema.LANG, schema.PATH]
    if name not in names:
        raise ValueError(f"where: {name!r} is not a field; those are {', '.join(names)}")
    field = snapshot.record.schema[name]
    pages: set[int] = set()
    for one in value if isinstance(value, values.SEVERAL) else [value]:
        if isinstance(field, values.Keywords | values.Prose) and not isinstance(one, str | None):
            raise TypeError(f"where[{name!r}] takes a str, not {one!r}")
        found = set() if isinstance(field, TEXT) else among & _with_value(snapshot, name, one)
        if isinstance(field, values.Prose):
            found = found or _with_words(snapshot, name, one)
        elif isinstance(field, values.Keywords) and one is value and one and not found:
            # As in `put`, a text that is in no list may be several keywords.
            found = _with_words(snapshot, name, one) if name != schema.LANG else set()
            found = {page for page in found & among if name not in snapshot.pages[page].lists}
        pages |= found
    return pages


def _with_value(snapshot: Snapshot, name: str, value: Any) -> set[int]:
    field, by_value = snapshot.record.schema[name], snapshot.derived(_pages_by_value, name)
    if value is None:
        return by_value.get(None, set())
    if name == schema.LANG:
        return by_value.get(plain_tag(value), set())
    if isinstance(field, values.Keywords):
        return by_value.get(value, set()) | by_value.get(values.as_item(field, value), set())
    with values.naming_refusals("where", name, value):
        return by_value.get(values.in_utc(values.plain(field, value)), set())


def _with_words(snapshot: Snapshot, name: str, text: str | None) -> set[int]:
    if text is None:
        return snapshot.pages.keys() - documents_matching(q.Every(name), snapshot.searcher)
    terms = terms_in(snapshot.record.schema[name], text.encode(errors="replace").decode(), "query")
    having = [set(snapshot.postings.of_term(name, term).documents) for term in terms]
    return set.intersection(*having) if having else set()


def _pages_by_value(snapshot: Snapshot, name: str) -> dict[Any, set[int]]:
    """Those without any are under None."""
    by_value = defaultdict(set)
    for page, entry in snapshot.pages.items():
        for value in [*_values_in(entry, name)] or [None]:
            by_value[values.in_utc(value)].add(page)
    return by_value


def _values_in(entry: PageEntry, name: str) -> Iterator[Any]:
    yield from entry.facets.get(name, ())
    if name == schema.PATH:
        yield entry.path
    elif name == schema.LANG and entry.lang:  # zh, zh-hant and zh-hant-tw
        yield from accumulate(plain_tag(entry.lang).split("-"), "{}-{}".format)


def _with_times_in_utc(leaf: Any) -> Any:
    """Return a query's leaf with its times in UTC, since Whoosh drops a time's zone."""
    if isinstance(leaf, q.DateRange):
        start, end = values.in_utc(leaf.startdate), values.in_utc(leaf.enddate)
        return q.DateRange(leaf.fieldname, start, end, leaf.startexcl, leaf.endexcl)
    if isinstance(leaf, q.Term) and getattr(leaf.text, "tzinfo", None):
        return q.Term(leaf.fieldname, values.in_utc(leaf.text))
    return leaf
