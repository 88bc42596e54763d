"""Narrows, collapses, sorts and counts the pages that were found."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, TypeAlias

from whoosh_htmlstrip.search_box.plan import clauses_in
from whoosh_htmlstrip.search_box.term_list import key_of

from ..store.documents import is_countable
from ..store.schema import BODY, LANG, PATH
from ..store.snapshot import Snapshot
from .filters import TITLE, Where, pages_by_value, pages_where, value_index
from .results import Facets
from .searching import Search

Sort: TypeAlias = str | Sequence[str] | None


def list_pages(search: Search, narrow: Where, sort: Sort, first: Where) -> tuple[list[int], Facets]:
    """Return the pages to list, and their facet counts.

    They are in the order of `sort`. Ties go to the pages that `first` admits, then to the higher
    score, and then to the earlier path.
    """
    snapshot, entries, found = search.snapshot, search.entries, search.found
    found_without = {}  # For each field of `narrow`, the pages if that one choice were undone.
    if isinstance(narrow, Mapping):
        admitted = {n: pages_where(snapshot, {n: narrow[n]}, search.everything) for n in narrow}
        for name in admitted:
            found_without[name] = found.intersection(*(admitted[n] for n in admitted if n != name))
        found = found.intersection(*admitted.values())
    else:
        found = pages_where(snapshot, narrow, found)

    collapsed, preferred = _collapser(search), pages_where(snapshot, first, found)
    pages = sorted(
        collapsed(found), key=lambda n: (n not in preferred, -search.scores[n], entries[n].path)
    )
    keys = [sort] if isinstance(sort, str) else [] if sort is None else sort
    if not isinstance(keys, list | tuple) or not all(isinstance(key, str) for key in keys):
        raise TypeError(f'sort takes a name such as "-updated", or a list of them, not {sort!r}')
    for key in reversed(keys):  # Sorting is stable, so the key that is applied last counts most.
        pages.sort(key=snapshot.derived(_ranks, key).__getitem__)

    def counts(name: str) -> dict[Any, int]:
        by_value = pages_by_value(
            {n: entries[n] for n in found_without.get(name, found)}, name, None
        )
        return {value: len(collapsed(by_value[value])) for value in by_value if value is not None}

    countable = [name for name, field in search.record.fields.items() if is_countable(field)]
    totals_without = {name: len(collapsed(found_without[name])) for name in found_without}
    return pages, Facets([*countable, LANG], counts, totals_without)


def _collapser(search: Search) -> Callable[[set[int]], set[int]]:
    """Return a function that drops from a set of pages each that repeats others of them.

    A page is dropped only if its originals in the set have every typed word that it has. So
    narrowing to an old version shows it, and what only a copy says is still found.
    """
    repeating = sorted(search.found & search.snapshot.repeating, key=search.snapshot.place_of)
    originals_of = {page: _originals(search, page) for page in repeating}
    pages_by_word = []
    if repeating:
        conditions = [word.condition for word in search.plan.words]
        pages_by_word = list(map(search.matching, conditions))
        # A title with all the words counts as one more, so a tag's list is found by its name.
        in_body = (c for each in conditions for c in clauses_in(each) if c.field == BODY)
        pages_by_word.append(search.found.intersection(*map(search.frequencies, in_body)))

    def collapsed(pages: set[int]) -> set[int]:
        kept = set(pages)
        # One at a time, so that of two pages that name each other, one stays.
        for page in filter(kept.__contains__, repeating):
            originals = originals_of[page] & kept
            if originals and all(originals & having for having in pages_by_word if page in having):
                kept.remove(page)
        return kept

    return collapsed


def _originals(search: Search, page: int) -> set[int]:
    """Return the visible pages that a page repeats, itself or through others."""
    reached, waiting = {page}, [page]
    while waiting:
        for other in map(search.page_at, search.entries[waiting.pop()].repeats):
            if other is not None and other not in reached:
                reached.add(other)
                waiting.append(other)
    return reached - {page}


def _ranks(snapshot: Snapshot, key: str) -> dict[int, float]:
    """Return each page's rank under a sort key such as "-updated".

    Of several values, the one that puts a page first counts. Pages without any come last.
    """
    name, fields = key.removeprefix("-"), snapshot.record.fields
    names = [n for n, f in fields.items() if is_countable(f) or f.stored or f.column_type]
    names += LANG, PATH, TITLE
    if name not in names:
        raise ValueError(f"can't sort by {name!r}; the fields to sort by are {', '.join(names)}")
    by_value = snapshot.derived(value_index, name)
    ranks = dict.fromkeys(snapshot.pages, math.inf)
    for rank, value in enumerate(sorted(by_value.keys() - {None}, key=_order, reverse=key != name)):
        for page in by_value[value]:
            ranks[page] = min(ranks[page], rank)
    return ranks


def _order(value: Any) -> tuple[Any, ...]:
    """Return a value's sort key. A `STORED` field may mix numbers, dates and texts.

    Text goes by its letters first, and only then by case and accents.
    """
    if isinstance(value, int | float | Decimal):
        return 0, value
    if isinstance(value, date):
        return 1, value.isoformat()
    return 2, key_of(str(value)), str(value)
