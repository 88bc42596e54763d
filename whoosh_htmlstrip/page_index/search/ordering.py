"""From all the pages that were found to those that are listed, in their order."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from whoosh_htmlstrip.search_box.plan import Plan

from ..store.documents import PageEntry
from ..store.values import in_utc
from .filters import Where, pages_where
from .repeats import Repeats, repeats_among
from .sorting import Sort, sorted_by
from .visible import VisiblePages


class Listing(NamedTuple):
    """It is plain data, so that results outlast their snapshot."""

    pages: list[int]
    narrowed: set[int]
    """The pages before any gave way to another."""
    wider: dict[str, set[int]]
    """For each field that the reader narrowed by, the same if that one choice were undone."""
    repeats: Repeats
    entries: dict[int, PageEntry]

    def total_without(self, fieldname: str) -> int:
        return len(self.repeats.folded(self.wider.get(fieldname, self.narrowed)))

    def counts(self, fieldname: str) -> dict[Any, int]:
        having = defaultdict(list)
        for page in self.wider.get(fieldname, self.narrowed):
            for value in self.entries[page].facets.get(fieldname, ()):
                having[value].append(page)
        for value in list(having):  # A time without a zone is the same as one in UTC.
            if (plain := in_utc(value)) is not value and plain in having:
                having[value] += having.pop(plain)
        return {value: len(self.repeats.folded(pages)) for value, pages in having.items()}


class Tally:
    """The counts of a listing, each worked out when it is first asked for.

    A listing has the entry of every visible page. So a pickled or copied tally holds all of the
    counts in its place, and nothing that ties a value to a page.
    """

    def __init__(self, listing: Listing, fieldnames: list[str]) -> None:
        self.fieldnames, self._listing = fieldnames, listing
        self._counts: dict[str, dict[Any, int]] = {}
        self._total = len(listing.pages)
        self._totals_without = {name: listing.total_without(name) for name in listing.wider}

    def counts(self, fieldname: str) -> dict[Any, int]:
        if fieldname not in self._counts:
            self._counts[fieldname] = self._listing.counts(fieldname)
        return self._counts[fieldname]

    def total_without(self, fieldname: str) -> int:
        return self._totals_without.get(fieldname, self._total)

    def __getstate__(self) -> dict[str, Any]:
        counts = {name: self.counts(name) for name in self.fieldnames}
        return vars(self) | {"_counts": counts, "_listing": None}


def listed(
    scores: Mapping[int, float],
    plan: Plan,
    narrow: Where,
    sort: Sort,
    visible: VisiblePages,
    first: Where = None,
) -> Listing:
    """In the order of `sort`. Of equals the best is first, and then the first by its path."""
    snapshot, found, wider = visible.snapshot, set(scores), {}
    if isinstance(narrow, Mapping):
        admitted = {n: pages_where(snapshot, {n: narrow[n]}, visible.everything) for n in narrow}
        for name in admitted:
            wider[name] = found.intersection(*(admitted[n] for n in admitted if n != name))
        found = found.intersection(*admitted.values())
    else:
        found = pages_where(snapshot, narrow, found)
    repeats = repeats_among(scores, plan, visible)
    pages = sorted(repeats.folded(found), key=visible.path_of)
    preferred = pages_where(snapshot, first, found)
    pages.sort(key=lambda page: (page in preferred, scores[page]), reverse=True)
    return Listing(sorted_by(sort, pages, snapshot), found, wider, repeats, visible.entries)
