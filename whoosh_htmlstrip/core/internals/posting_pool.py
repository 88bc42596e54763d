"""Holds a writer's postings until the commit, filed under their terms.

Whoosh keeps a tuple for each posting, and sorts them all. Documents arrive in order, so it is
enough to append each posting to its term's list, and to sort only the terms.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

from whoosh.writing import PostingPool

Postings = list[Any]
"""A document's number, its weight and its encoded positions; then the same for the next document.
Tuples would take a third more time, since Python's collector goes through each again and again."""

_BLOCK_LENGTH = 3 * 128  # Whoosh's blocks hold 128 postings.
_BYTES_PER_POSTING = 100
_BYTES_PER_TERM = 300


class TermPool(PostingPool):  # type: ignore[misc]
    """A pool that moves its postings to a sorted file, or run, whenever they outgrow `limitmb`."""

    def __init__(self, scratch: Any, segment: Any, limitmb: float) -> None:
        super().__init__(scratch, segment, limitmb)
        self._fields: dict[str, dict[bytes, Postings]] = defaultdict(lambda: defaultdict(list))

    def add_field(self, name: str, docnum: int, postings: Iterable[Any], boost: float) -> None:
        """Add what `field.index()` gave for one document."""
        terms, size = self._fields[name], 0
        known_count = len(terms)
        for term, _, weight, value in postings:
            terms[term] += docnum, weight * boost, value
            size += _BYTES_PER_POSTING + len(term) + len(value or b"")
        self.currentsize += size + _BYTES_PER_TERM * (len(terms) - known_count)
        if self.currentsize > self.limit:
            self.save()

    def add(self, posting: tuple[str, bytes, int, float, bytes | None]) -> None:
        """Add one posting of a segment that is being merged."""
        name, term, docnum, weight, value = posting
        self.add_field(name, docnum, [(term, 1, weight, value)], 1.0)

    def save(self) -> None:
        # A run holds single blocks, so that merging runs never loads all of a common term.
        self.current = [
            (name, term, block) for name, term, blocks in self._drain() for block in blocks
        ]
        super().save()

    def terms(self) -> Iterator[tuple[str, bytes, Iterable[Postings]]]:
        """Yield each field's name and term in order, with its blocks of postings."""
        if not self.runs:
            yield from self._drain()
            return
        for (name, term), saved in groupby(self.items(), itemgetter(0, 1)):
            yield name, term, _in_blocks(chain.from_iterable(block for _, _, block in saved))

    def iter_postings(self) -> Iterator[tuple[Any, ...]]:
        """Yield the postings one at a time, as the field writer of any other codec takes them."""
        for name, term, blocks in self.terms():
            for block in blocks:
                for start in range(0, len(block), 3):
                    yield name, term, *block[start : start + 3]

    def _write_run(self, file: Any, items: Iterable[Any]) -> None:
        with file:  # Whoosh's protocol, 2, is slow to read and write bytes.
            for item in items:
                pickle.dump(item, file)

    def _drain(self) -> Iterator[tuple[str, bytes, Iterable[Postings]]]:
        for name, terms in sorted(self._fields.items()):
            for term in sorted(terms):
                postings = terms.pop(term)
                is_one_block = len(postings) <= _BLOCK_LENGTH
                yield name, term, [postings] if is_one_block else _in_blocks(iter(postings))
        self._fields.clear()


def _in_blocks(postings: Iterator[Any]) -> Iterator[Postings]:
    while block := list(islice(postings, _BLOCK_LENGTH)):
        yield block
