"""The index holds a document for each page, followed by one for each of the page's sections.

It is an ordinary Whoosh index, and this schema is a stored format. Words are not stemmed here: the
parser gathers their forms when it is asked.
"""

import copy
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from whoosh.columns import NumericColumn, VarBytesColumn
from whoosh.fields import COLUMN, ID, KEYWORD, NUMERIC, STORED, TEXT, FieldType

from whoosh_htmlstrip.core.analysis.field import HTML
from whoosh_htmlstrip.core.analysis.words import UnicodeAnalyzer
from whoosh_htmlstrip.core.page.options import Options

from .. import weights

BODY = "body"
"""A section's HTML. In a page's document, its title."""
# In a page's document.
PATH = "path"
LANG = "lang"
OPENING = "page_opening"
LINKS = "page_links"
"""The sections of other pages that it links to."""
ENTRY = "page_entry"
"""The page's `PageEntry`, as a dict."""
SOURCE = "page_source"
# In a section's document.
HEADING = "section_heading"
ANCHOR = "section_anchor"
TERMS = "section_terms"
"""The words that open its table rows and definitions."""
SYMBOLS = "section_symbols"
"""The section's options and placeholders, with their signs."""
SPAN = "section_span"
ORIGINS = "section_origins"
"""`SPAN` and `ORIGINS` lead from a section's HTML back to the page's source."""
# In a document of their own, for each page of an index that is searched by meaning.
VECTORS = "meaning_vectors"
VECTORS_OF = "meaning_path"

RESERVED = {BODY, PATH, LANG, "title", "source", OPENING, LINKS, ENTRY, SOURCE}
RESERVED |= {HEADING, ANCHOR, TERMS, SYMBOLS, SPAN, ORIGINS, VECTORS, VECTORS_OF}


def our_fields(options: Options) -> dict[str, Any]:
    """Return the fields that every index has."""
    # A section's HTML is already without what the selectors drop.
    section_options = options._replace(include=None, exclude=None).given()
    return {
        PATH: ID(stored=True),
        LANG: KEYWORD(),
        OPENING: TEXT(UnicodeAnalyzer()),
        LINKS: KEYWORD(),
        ENTRY: STORED(),
        # Whoosh can write wrong offsets for a column that the last documents lack.
        SOURCE: COLUMN(VarBytesColumn(allow_offsets=False)),
        BODY: HTML(boosts={"a[href]": weights.IN_A_LINK}, **section_options),
        HEADING: TEXT(UnicodeAnalyzer(), stored=True),
        ANCHOR: TEXT(UnicodeAnalyzer(), stored=True),
        TERMS: KEYWORD(),
        SYMBOLS: KEYWORD(),
        SPAN: STORED(),
        ORIGINS: STORED(),
        VECTORS: COLUMN(VarBytesColumn(allow_offsets=False)),
        VECTORS_OF: STORED(),
    }


def checked_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return copies of the user's fields that are fit to be written."""
    if not isinstance(fields, Mapping):
        raise TypeError(f'fields takes a dict such as {{"category": ID}}, not {fields!r}')
    checked = {}
    for name, field in fields.items():
        if name in RESERVED:
            raise ValueError(f"fields: every page has {name!r} already; choose another name")
        # As in a Schema, a class stands for its instance.
        checked[name] = field() if isinstance(field, type) else copy.deepcopy(field)
        if not isinstance(checked[name], FieldType):
            raise TypeError(f"fields[{name!r}] takes a Whoosh field, not {field!r}")
        mend_column(checked[name])
    return checked


def mend_column(field: Any) -> None:
    """Give a user's field a column that can have gaps, since no section has a value for it.

    Whoosh fills the gaps wrongly in two of its default columns.
    """
    if type(field.column_type) is VarBytesColumn:
        field.column_type = VarBytesColumn(allow_offsets=False)
    elif type(field.column_type) is NumericColumn and isinstance(field, NUMERIC):
        field.column_type = NumericColumn(field.sortable_typecode, default=2**field.bits - 1)


def definition_of(field: Any) -> list[object]:
    """Return all that decides how a field's values are kept and found, in a form to compare.

    Whoosh's own `==` ignores the analyzer, and yet tells a field from its pickled copy.
    """
    attributes = "stored", "numtype", "bits", "decimal_places", "signed", "analyzer"
    postings = field.format and (field.format.field_boost, field.supports("positions"))
    states = [_state_of(getattr(field, name, None)) for name in attributes]
    return [type(field), type(field.column_type), postings, *states]


def _state_of(thing: Any) -> object:
    """Return what would be pickled of an analyzer, without the edition that an old index keeps."""
    if isinstance(thing, list | tuple):
        return list(map(_state_of, thing))
    if isinstance(thing, dict):
        return {name: _state_of(value) for name, value in thing.items() if name != "edition"}
    if hasattr(thing, "__dict__") and not isinstance(thing, type | FunctionType):
        return type(thing), _state_of(thing.__getstate__() or {})
    return thing
