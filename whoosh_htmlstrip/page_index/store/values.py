"""A value of a user's field means the same to `put`, `where`, `counts` and `sort`.

Whoosh takes "5" and 5 for one number but stores two, drops a time's zone, and finds some values
unfit only as it commits. So each value is put in one plain form first, and that is what is kept.
"""

import io
import math
import pickle
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from whoosh.fields import BOOLEAN, DATETIME, ID, IDLIST, KEYWORD, NGRAM, NUMERIC, TEXT
from whoosh.filedb.structfile import StructFile
from whoosh.util.times import TimeError, long_to_datetime

from whoosh_htmlstrip.core.internals.tokenizing import terms_in

SEVERAL = list, tuple, set, frozenset
Keywords = ID | IDLIST | KEYWORD
Prose = TEXT | NGRAM

REFUSALS = (
    TypeError,
    ValueError,
    AttributeError,
    AssertionError,
    ArithmeticError,
    pickle.PickleError,
    struct.error,
    TimeError,
)
"""The errors by which a value is turned down. `DATETIME` also raises a bare `Exception`."""


@contextmanager
def naming_refusals(action: str, name: str, value: object) -> Iterator[None]:
    """Turn the many ways in which a field, or pickle, turns a value down into one `ValueError`."""
    try:
        yield
    except Exception as error:
        if type(error) is not Exception and not isinstance(error, REFUSALS):
            raise
        raise ValueError(f"{action}: the field {name!r} doesn't take {value!r}: {error}") from error


def checked(field: Any, value: Any) -> Any:
    """Return a plain copy of the value, once its field has shown that it can index and store it."""
    if not field.indexed or not isinstance(value, SEVERAL):
        value = plain(field, value)
    elif isinstance(field, BOOLEAN):
        raise TypeError("it takes one value")
    else:
        items = [plain(field, item) for item in value if item is not None]
        value = type(value)(items) if type(value) in (tuple, set, frozenset) else items
    if (given := for_whoosh(field, value)) is not None:
        if field.indexed:
            list(field.index(given))
        if field.column_type:
            column = field.column_type.writer(StructFile(io.BytesIO()))
            column.add(1, field.to_column_value(given))  # Between two that lack a value.
            column.finish(3)
    return pickle.loads(pickle.dumps(value))


def plain(field: Any, value: Any) -> Any:
    """Return one value in the type that its field holds."""
    if not field.indexed:
        return value
    if isinstance(value, bytes):
        raise TypeError("decode it first")
    if isinstance(field, DATETIME):
        in_utc(moment := _moment(field, value))  # In UTC it may lie beyond the year 9999.
        return moment
    if isinstance(field, NUMERIC):
        return _number(field, value)
    if isinstance(field, BOOLEAN):
        if isinstance(value, str) and value.lower() not in field.trues | field.falses:
            raise ValueError("it is neither true nor false")
        return value.lower() in field.trues if isinstance(value, str) else bool(value)
    if isinstance(field, Keywords | Prose) and not isinstance(value, str):
        raise TypeError("it takes a str")
    return str.__str__(value) if isinstance(value, str) else value


def facets_of(field: Any, value: Any) -> list[Any]:
    """Return the values under which a page with this plain value is found, counted and sorted."""
    if isinstance(field, TEXT) and not field.column_type:
        return []
    if not isinstance(value, SEVERAL):
        found = terms_in(field, value, "index") if isinstance(field, Keywords) else [value]
    else:
        found = [as_item(field, one) if isinstance(field, Keywords) else one for one in value]
    return list(dict.fromkeys(filter(_can_be_a_facet, found)))


def as_item(field: Any, text: str) -> str:
    """Return an item of a list as one keyword, even with spaces. The field may fold its case."""
    if len(terms := terms_in(field, text, "index")) == 1:
        return terms[0]
    is_folded = terms_in(field, "Xyz", "index") == ["xyz"]
    return text.lower() if is_folded else text


def for_whoosh(field: Any, value: Any) -> Any:
    """Return what the page's document gets for a plain value, or None if it gets nothing."""
    if not field.indexed:
        return value
    if not isinstance(value, SEVERAL):
        return in_utc(value)
    if isinstance(field, Prose):  # Whoosh would take each item for a term.
        return "\n".join(value) or None
    return list(dict.fromkeys(map(in_utc, facets_of(field, value)))) or None


def in_utc(value: Any) -> Any:
    """Turn a time with a zone into one in UTC without a zone. Other values stay as they are."""
    if isinstance(value, datetime) and value.utcoffset() is not None:
        return value.astimezone(UTC).replace(tzinfo=None)
    return value


def _moment(field: Any, value: Any) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, str) and ":" in value:  # Whoosh reads no ISO 8601 time.
        return datetime.fromisoformat(value)
    moment: datetime = long_to_datetime(field.prepare_datetime(value))
    return moment


def _number(field: Any, value: Any) -> int | float | Decimal:
    if field.numtype is float:
        if math.isnan(number := float(value)):
            raise ValueError("it is not a number")
        return number + 0.0  # The index would tell -0.0 from 0.0.
    exact = Decimal(int(value) if isinstance(value, int) else str(value))
    if (rounded := round(exact, field.decimal_places)) != exact:
        raise ValueError(f"it keeps {field.decimal_places} decimal places")
    return rounded if field.decimal_places else int(rounded)


def _can_be_a_facet(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return value is not None
