"""What the index holds: for each page a document, followed by one for each of its sections.

It is an ordinary Whoosh index, and this schema is a stored format. Words are not stemmed here: the
parser gathers their forms when it is asked.
"""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from whoosh.analysis import RegexTokenizer
from whoosh.columns import NumericColumn, VarBytesColumn
from whoosh.fields import COLUMN, ID, KEYWORD, NUMERIC, STORED, TEXT, FieldType, Schema

from .. import weights
from ..analysis.field import HTML
from ..analysis.htmlstrip import HTMLStripCharFilter, strippers_of
from ..analysis.words import UnicodeAnalyzer
from ..lazy import lazy
from ..page.options import Options
from ..query.operators import SYMBOL

FORMAT = 2
"""Raise it when an earlier release would misread the index. Release 1.2 wrote 1, unnumbered."""

BODY = "body"
"""A section's HTML. In a page's document, its title."""
# In a page's document.
PATH = "path"
LANG = "lang"
OPENING = "page_opening"
LINKS = "page_links"
"""The sections of other pages that it links to."""
ENTRY = "page_entry"
"""What `PageEntry` holds."""
SOURCE = "page_source"
# In a section's.
HEADING = "section_heading"
ANCHOR = "section_anchor"
TERMS = "section_terms"
"""The words that open its table rows and definitions."""
SYMBOLS = "section_symbols"
"""Its options and placeholders, with their signs."""
SPAN = "section_span"
ORIGINS = "section_origins"
"""These two lead from its HTML back to the page's source."""
# In a document of their own, for each page of an index that is searched by meaning.
VECTORS = "meaning_vectors"
VECTORS_OF = "meaning_path"
# Of the whole index.
NOTES = "index_notes"
"""In a document of its own: what the program that writes the index wants to remember.

The field itself carries the format's number, the synonyms and the model, for the schema to hold.

"""
WHOLE_PAGE = "index_whole_page"
"""In no document. This field reads a whole page, and so is where the options are remembered."""

_RESERVED = {BODY, PATH, LANG, "title", "source"}
_RESERVED |= {OPENING, LINKS, ENTRY, SOURCE, HEADING, ANCHOR, TERMS, SYMBOLS, ORIGINS}
_RESERVED |= {SPAN, NOTES, WHOLE_PAGE, VECTORS, VECTORS_OF}


class ModelRecord(NamedTuple):
    """Which model made the index's vectors."""

    name: str | None
    """None for a function."""
    probes: bytes
    """Its vectors for some fixed texts."""


@dataclass(frozen=True)
class Settings:
    """What an index is made with: the user's fields, and the stripping options."""

    schema: Any

    @classmethod
    def of(cls, fields: Mapping[str, Any] | None = None, **options: Any) -> "Settings":
        options = Options.checked(options).given()
        # A section's HTML is already without what the selectors drop.
        rest = {name: options[name] for name in options.keys() - {"include", "exclude"}}
        ours = {
            PATH: ID(stored=True),
            LANG: KEYWORD(),
            OPENING: TEXT(UnicodeAnalyzer()),
            LINKS: KEYWORD(),
            ENTRY: STORED(),
            # Whoosh can write wrong offsets for a column that the last documents lack.
            SOURCE: COLUMN(VarBytesColumn(allow_offsets=False)),
            BODY: HTML(boosts={"a[href]": weights.IN_A_LINK}, **rest),
            HEADING: TEXT(UnicodeAnalyzer(), stored=True),
            ANCHOR: TEXT(UnicodeAnalyzer(), stored=True),
            TERMS: KEYWORD(),
            SYMBOLS: KEYWORD(),
            SPAN: STORED(),
            ORIGINS: STORED(),
            NOTES: STORED(),
            WHOLE_PAGE: HTML(stored=False, chars=True, boosts={}, **options),
        }
        return cls(Schema(**ours, **_checked({} if fields is None else fields)))

    @staticmethod
    def format_of(schema: Any) -> int | None:
        """None if the schema is not that of a `PageIndex`."""
        return getattr(schema[NOTES], "format_number", 1) if NOTES in schema else None

    def numbered(self) -> Any:
        """The schema to write."""
        schema = copy.deepcopy(self.schema)
        schema[NOTES].format_number = FORMAT
        return schema

    def with_fields(self, fields: Mapping[str, Any]) -> "Settings":
        """With those of the fields that it lacks, and with every column fit to be written."""
        schema = copy.deepcopy(self.schema)
        for name, field in fields.items():
            if name not in schema:
                schema.add(name, field)
        for name in set(schema.names()) - _RESERVED:
            _mend_column(schema[name])
        return Settings(schema)

    def with_synonyms(self, text: str) -> "Settings":
        schema = copy.deepcopy(self.schema)
        schema[NOTES].synonyms = text
        return Settings(schema)

    def with_model(self, model: ModelRecord | None) -> "Settings":
        vectors = {VECTORS: COLUMN(VarBytesColumn(allow_offsets=False)), VECTORS_OF: STORED()}
        settings = self.with_fields(vectors if model else {})
        settings.schema[NOTES].model = model and tuple(model)
        return settings

    @property
    def model(self) -> ModelRecord | None:
        stored = getattr(self.schema[NOTES], "model", None)
        return ModelRecord(*stored) if stored else None

    @property
    def synonyms(self) -> str:
        return getattr(self.schema[NOTES], "synonyms", "")

    def differences(self, given: "Settings", options: Iterable[str]) -> Iterator[str]:
        """What the index has, wherever the given fields or these of the given options differ."""
        for name in options:
            if getattr(self.options, name) != getattr(given.options, name):
                yield f"{name}={getattr(self.options, name)!r}"
        for name in sorted(given.fields.keys() & self.fields.keys()):
            if _kind(self.fields[name]) != _kind(given.fields[name]):
                yield f"another kind of field for {name!r}"

    @lazy
    def fields(self) -> dict[str, Any]:
        return {name: field for name, field in self.schema.items() if name not in _RESERVED}

    @lazy
    def options(self) -> Options:
        return strippers_of(self.schema[WHOLE_PAGE].analyzer)[0].options

    @lazy
    def section_options(self) -> Options:
        return strippers_of(self.schema[BODY].analyzer)[0].options

    @lazy
    def section_fields(self) -> dict[str, Any]:
        """How the highlighter reads a section, by the names of the fields in a query."""
        return self.fields_to_mark(self.section_options)

    def fields_to_mark(self, options: Options) -> dict[str, Any]:
        """Return fields that strip by these options, and give the terms that this index has."""
        symbols = TEXT(HTMLStripCharFilter(**options.given()) | RegexTokenizer(SYMBOL))
        words = self.schema[BODY].analyzer.analyzer
        return {BODY: HTML(words, boosts={}, **options.given()), SYMBOLS: symbols}

    @lazy
    def text_boosts(self) -> dict[str, float]:
        """By name, the `field_boost` of each of the user's fields that is searched."""
        texts = {name: field for name, field in self.fields.items() if isinstance(field, TEXT)}
        boosts = {name: field.format.field_boost for name, field in texts.items()}
        return {name: boost for name, boost in boosts.items() if boost > 0}


def _mend_column(field: Any) -> None:
    """No section has a user's field, and Whoosh fills the gaps in two kinds of column wrongly."""
    if type(field.column_type) is VarBytesColumn:
        field.column_type = VarBytesColumn(allow_offsets=False)
    elif type(field.column_type) is NumericColumn and isinstance(field, NUMERIC):
        field.column_type = NumericColumn(field.sortable_typecode, default=2**field.bits - 1)


def _kind(field: Any) -> tuple[object, ...]:
    """Whoosh's own `==` tells a field from its pickled copy, by its column."""
    return type(field), field.stored, type(field.column_type), getattr(field, "numtype", None)


def _checked(fields: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(fields, Mapping):
        raise TypeError(f'fields takes a dict such as {{"category": ID}}, not {fields!r}')
    checked = {}
    for name, field in fields.items():
        if name in _RESERVED:
            raise ValueError(f"fields: every page has {name!r} already; choose another name")
        # As in a Schema, a class stands for its instance.
        checked[name] = field() if isinstance(field, type) else copy.deepcopy(field)
        if not isinstance(checked[name], FieldType):
            raise TypeError(f"fields[{name!r}] takes a Whoosh field, not {field!r}")
    return checked
