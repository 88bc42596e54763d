"""From all the pages that were found to those that are listed, in their order."""

from collections.abc import Mapping
from typing import NamedTuple

from .filters import Where, pages_where
from .visible import VisiblePages


class Listing(NamedTuple):
    pages: list[int]
    wider: dict[str, set[int]]
    """For each field that the reader narrowed by, the pages if that one choice were undone."""


def listed(scores: Mapping[int, float], narrow: Where, visible: VisiblePages) -> Listing:
    """The best first. Of equals, the first by its path."""
    snapshot, found, wider = visible.snapshot, set(scores), {}
    if isinstance(narrow, Mapping):
        admitted = {name: pages_where(snapshot, {name: narrow[name]}) for name in narrow}
        for name in admitted:
            wider[name] = found.intersection(*(admitted[n] for n in admitted if n != name))
        found = found.intersection(*admitted.values())
    elif narrow is not None:
        found &= pages_where(snapshot, narrow)
    return Listing(sorted(found, key=lambda n: (-scores[n], visible.entries[n].path)), wider)
