"""From all the pages that were found to those that are listed, in their order."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..query.plan import Plan
from ..store.documents import PageEntry
from .filters import Where, pages_where
from .repeats import Repeats, repeats_among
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
        return {value: len(self.repeats.folded(pages)) for value, pages in having.items()}


def listed(
    scores: Mapping[int, float], plan: Plan, narrow: Where, visible: VisiblePages
) -> Listing:
    """The best first. Of equals, the first by its path."""
    snapshot, found, wider = visible.snapshot, set(scores), {}
    if isinstance(narrow, Mapping):
        admitted = {name: pages_where(snapshot, {name: narrow[name]}) for name in narrow}
        for name in admitted:
            wider[name] = found.intersection(*(admitted[n] for n in admitted if n != name))
        found = found.intersection(*admitted.values())
    elif narrow is not None:
        found &= pages_where(snapshot, narrow)
    repeats, entries = repeats_among(scores, plan, visible), visible.entries
    pages = sorted(repeats.folded(found), key=lambda n: (-scores[n], entries[n].path))
    return Listing(pages, found, wider, repeats, {page: entries[page] for page in scores})
