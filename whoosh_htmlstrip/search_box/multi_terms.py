"""Lists the terms that a filter's prefix, pattern or range stands for.

Whoosh's own lists are wrong in two places. A numeric range that ends near the lowest value of its
field, such as 0 to 17 without a sign, takes in every number. And `Regex` takes "ab" for a prefix of
all that `ab{0,1}` matches.
"""

import re
from collections.abc import Iterator
from typing import Any

from whoosh.fields import NUMERIC
from whoosh.query import MultiTerm, NumericRange, Regex, Term, TermRange
from whoosh.util.numeric import to_sortable


def expanded(query: Any, reader: Any) -> list[Any]:
    """Return the `Term`s that a query stands for in a segment, or else just the query."""
    if isinstance(query, NumericRange):
        ranges = _term_ranges(query, reader.schema[query.fieldname])
        return [term for each in ranges for term in expanded(each, reader)]
    if isinstance(query, Regex):
        texts = filter(re.compile(query.text).match, reader.field_terms(query.fieldname))
        return [Term(query.fieldname, text) for text in texts]
    if isinstance(query, MultiTerm):
        return [Term(*term) for term in query.expanded_terms(reader)]
    return [query]


def _term_ranges(query: Any, field: Any) -> Iterator[Any]:
    """Yield the ranges of terms that together cover a numeric range.

    A number is also indexed without its last bits, once for each `shift_step` of them. So the
    middle of a range needs only a few coarse terms, and its edges need finer ones.
    """
    if not isinstance(field, NUMERIC):
        raise ValueError(f"field {query.fieldname!r} is not numeric, so it has no numeric range")

    def sortable(number: Any) -> int:
        number = field.prepare_number(number)
        return int(to_sortable(field.numtype, field.bits, field.signed, number))

    def covering(start: int, stop: int, shift: int) -> Iterator[Any]:
        coarser = shift + field.shift_step
        size = 1 << coarser
        middle_start, middle_stop = (start + size - 1) // size * size, stop // size * size
        edges = [(start, stop)]
        if shift < coarser < field.bits and middle_start < middle_stop:
            edges = [(start, middle_start), (middle_stop, stop)]
            yield from covering(middle_start, middle_stop, coarser)
        for low, high in edges:
            if low < high:
                first, last = (field.sortable_to_bytes(end, shift) for end in (low, high - 1))
                yield TermRange(query.fieldname, first, last)

    start = 0 if query.start is None else sortable(query.start) + bool(query.startexcl)
    stop = 1 << field.bits if query.end is None else sortable(query.end) + (not query.endexcl)
    return covering(start, stop, 0)
