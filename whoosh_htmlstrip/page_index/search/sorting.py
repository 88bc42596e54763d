"""Puts pages in the order of their values."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, TypeAlias

from whoosh.fields import TEXT

from whoosh_htmlstrip.search_box.term_list import key_of

from ..store import schema, values
from ..store.documents import PageEntry
from ..store.snapshot import Snapshot

Sort: TypeAlias = str | Sequence[str] | None

_TITLE = "title"


def sorted_by(sort: Sort, pages: list[int], snapshot: Snapshot) -> list[int]:
    """Pages without the value come last. Equals stay in the order that they have."""
    keys = [sort] if isinstance(sort, str) else [] if sort is None else sort
    if not isinstance(keys, list | tuple) or not all(isinstance(key, str) for key in keys):
        raise TypeError(f'sort takes a name such as "-updated", or a list of them, not {sort!r}')
    for key in reversed(keys):
        pages = sorted(pages, key=snapshot.derived(_ranks, key).__getitem__)
    return pages


def _ranks(snapshot: Snapshot, key: str) -> dict[int, int]:
    """By page, its place. Of several values, the one that puts it first counts."""
    name, fields = key.removeprefix("-"), snapshot.record.fields
    names = [*(n for n in fields if _is_sortable(fields[n])), schema.LANG, schema.PATH, _TITLE]
    if name not in names:
        raise ValueError(f"can't sort by {name!r}; the fields to sort by are {', '.join(names)}")
    of_pages = {
        page: list(map(_order, _sorted_under(entry, name)))
        for page, entry in snapshot.pages.items()
    }
    distinct = sorted({one for each in of_pages.values() for one in each}, reverse=key != name)
    places = {one: place for place, one in enumerate(distinct)}
    return {
        page: min(map(places.__getitem__, of_pages[page]), default=len(places)) for page in of_pages
    }


def _is_sortable(field: Any) -> bool:
    return not isinstance(field, TEXT) or bool(field.stored or field.column_type)


def _sorted_under(entry: PageEntry, name: str) -> list[Any]:
    if name in (schema.PATH, _TITLE):
        return [getattr(entry, name)]
    text = entry.values.get(name)
    return entry.facets.get(name) or ([text] if text and isinstance(text, str) else [])


def _order(value: Any) -> tuple[Any, ...]:
    """A `STORED` field may mix kinds of value. Text goes by its letters before case and accents."""
    if isinstance(value, int | float | Decimal):
        return 0, value
    if isinstance(value, date):
        return 1, values.in_utc(value).isoformat()
    return 2, key_of(str(value)), str(value)
