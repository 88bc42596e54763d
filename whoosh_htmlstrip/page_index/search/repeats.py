"""One result for one text: a page that repeats others gives way to them.

It gives way only to pages that are listed, and only if they have every typed word that it has. So
narrowing to an old version shows it, and what only a copy says is still found.
"""

from collections.abc import Collection
from typing import NamedTuple

from whoosh_htmlstrip.search_box.plan import Plan, clauses_in

from ..store.schema import BODY
from .visible import VisiblePages


class Repeats(NamedTuple):
    originals: dict[int, list[int]]
    """By page, the found pages that it repeats, itself or through others."""
    words: dict[int, int]
    """By page, a bit for each typed word that it has, and one if its title has them all."""

    def folded(self, pages: Collection[int]) -> set[int]:
        """Those of these pages that no others among them stand for."""
        kept = set(pages)
        # One at a time, so that of two pages that name each other, one stays.
        for page in filter(kept.__contains__, self.originals):
            listed, said = [other for other in self.originals[page] if other in kept], 0
            for other in listed:
                said |= self.words[other]
            if listed and not self.words[page] & ~said:
                kept.remove(page)
        return kept


def repeats_among(found: Collection[int], plan: Plan, visible: VisiblePages) -> Repeats:
    originals = {}
    for page in sorted(filter(visible.repeating.__contains__, found), key=visible.path_of):
        originals[page] = [other for other in _repeated_by(page, visible) if other in found]
    words = dict.fromkeys(found, 0) if originals else {}
    having = [visible.matching(word.condition) for word in plan.words] if originals else []
    if having:  # A page's own document has its title. A tag's list is what its name asks for.
        clauses = (c for word in plan.words for c in clauses_in(word.condition) if c.field == BODY)
        having.append(set(found).intersection(*map(visible.frequencies, clauses)))
    for number, pages in enumerate(having):
        for page in pages.intersection(found):
            words[page] |= 1 << number
    return Repeats(originals, words)


def _repeated_by(page: int, visible: VisiblePages) -> set[int]:
    reached, waiting = {page}, [page]
    while waiting:
        for other in map(visible.page_at, visible.entries[waiting.pop()].repeats):
            if other is not None and other not in reached:
                reached.add(other)
                waiting.append(other)
    return reached - {page}
