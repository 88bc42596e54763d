"""Which pages a `where` or a `narrow` admits."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from whoosh import query as q
from whoosh.fields import ID, KEYWORD, TEXT

from ..internals.tokenizing import terms_in
from ..query.compiled import documents_matching
from ..store import schema
from ..store.documents import plain_tag
from ..store.snapshot import Snapshot

Where: TypeAlias = Mapping[str, Any] | q.Query | None


def pages_where(snapshot: Snapshot, where: Where) -> set[int]:
    if isinstance(where, Mapping):
        conditions = [_having(snapshot.settings, name, value) for name, value in where.items()]
        where = q.And(conditions) if conditions else None
    if where is None:
        return set(snapshot.pages)
    if not isinstance(where, q.Query):
        raise TypeError(f"where takes a dict of values or a Whoosh query, not {where!r}")
    return snapshot.pages.keys() & documents_matching(where, snapshot.searcher)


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
