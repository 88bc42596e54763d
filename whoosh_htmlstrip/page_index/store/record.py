"""One record describes an index, and each commit writes it beside the list of segments.

The record lies in Whoosh's table of contents, and so it changes together with the pages, survives
damage to a segment, and travels with a copy of the folder.
"""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from whoosh.analysis import RegexTokenizer
from whoosh.fields import TEXT, Schema, SpellField

from whoosh_htmlstrip.core.analysis.field import HTML
from whoosh_htmlstrip.core.analysis.htmlstrip import HTMLStripCharFilter
from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.search_box.operators import SYMBOL

from .schema import BODY, RESERVED, SYMBOLS, checked_fields, definition_of, our_fields

FORMAT = 3
"""Raise it when an earlier release would misread the index, and teach `upgrades.py` the old one."""


class PageSchema(Schema):  # type: ignore[misc]
    """This schema carries the record into the table of contents, even through Whoosh's commits.

    Its name is a stored format. A release that lacks it knows the index for a later one's.
    """

    __module__ = "whoosh_htmlstrip"

    record: dict[str, Any]
    """The format's number, and the fields of `Record` as plain data."""


class ModelRecord(NamedTuple):
    """Identifies the model that made the index's vectors."""

    name: str | None
    """The model's name or folder. A function has none."""
    probes: bytes
    """The model's vectors for some fixed texts."""
    copy_name: str | None = None
    """The index's subfolder that holds its files. A function has none, nor has an index of 1.3."""


@dataclass(frozen=True)
class Record:
    """The record holds all that an index knows beside its pages."""

    schema: Any
    """Our Whoosh fields and the user's."""
    options: Options
    synonyms: str = ""
    model: ModelRecord | None = None
    notes: bytes = b""
    """The program's notes, pickled apart, so that a class which is missing hides nothing else."""
    site: dict[str, Any] | None = None
    """What the command remembers of the folder that it indexed, with the owner's flags."""

    @classmethod
    def new(cls, fields: Mapping[str, Any] | None = None, **options: Any) -> "Record":
        """Return the record of an empty index, once the arguments have been checked."""
        checked = Options.checked(options)
        users = checked_fields({} if fields is None else fields)
        return cls(Schema(**our_fields(checked), **users), checked)

    @classmethod
    def from_schema(cls, stored: PageSchema) -> "Record":
        """Return the record that a schema of today's format carries."""
        data = {name: value for name, value in stored.record.items() if name != "format"}
        data["options"] = Options.checked(data["options"])
        data["model"] = data["model"] and ModelRecord(*data["model"])
        schema = Schema()
        schema.__dict__.update(vars(stored))
        del schema.record
        return cls(schema, **data)

    def as_schema(self) -> PageSchema:
        """Return the schema to commit."""
        stored = PageSchema()
        stored.__dict__.update(vars(self.schema))
        stored.record = {
            "format": FORMAT,
            "options": self.options.given(),
            "synonyms": self.synonyms,
            "model": self.model and tuple(self.model),
            "notes": self.notes,
            "site": self.site,
        }
        return stored

    def with_fields(self, fields: Mapping[str, Any]) -> "Record":
        """Return the record with those of the user's fields that it lacks."""
        schema = copy.deepcopy(self.schema)
        for name in fields.keys() - schema.names():
            schema.add(name, fields[name])
        return replace(self, schema=schema)

    def rewritten(self, fields: Mapping[str, Any] | None, options: Mapping[str, Any]) -> "Record":
        """Return the record for indexing all pages again. What is not given stays as it is."""
        all_options = {**self.options.given(), **options}
        new = Record.new(self.fields if fields is None else fields, **all_options)
        return replace(self, schema=new.schema, options=new.options)

    def differences(self, given: "Record", options: Iterable[str]) -> Iterator[str]:
        """Describe what the index has, wherever the given fields or these options differ."""
        for name in options:
            if getattr(self.options, name) != getattr(given.options, name):
                yield f"{name}={getattr(self.options, name)!r}"
        for name in sorted(given.fields.keys() & self.fields.keys()):
            if definition_of(self.fields[name]) != definition_of(given.fields[name]):
                yield f"another kind of field for {name!r}"

    @lazy
    def fields(self) -> dict[str, Any]:
        """Return the user's fields, by name, without those that Whoosh adds for spelling."""
        others = {name: field for name, field in self.schema.items() if name not in RESERVED}
        return {name: field for name, field in others.items() if not isinstance(field, SpellField)}

    @lazy
    def text_boosts(self) -> dict[str, float]:
        """Map the name of each of the user's searched fields to its `field_boost`."""
        texts = {name: field for name, field in self.fields.items() if isinstance(field, TEXT)}
        boosts = {name: field.format.field_boost for name, field in texts.items()}
        return {name: boost for name, boost in boosts.items() if boost > 0}

    @lazy
    def section_options(self) -> Options:
        """Return the options for a section's HTML, which already lacks what the selectors drop."""
        return self.options._replace(include=None, exclude=None)

    @lazy
    def section_fields(self) -> dict[str, Any]:
        """Return the fields by which the highlighter reads a section, by their names in a query."""
        return self.fields_to_mark(self.section_options)

    def fields_to_mark(self, options: Options) -> dict[str, Any]:
        """Return fields that strip by these options, and give the terms that this index has."""
        symbols = TEXT(HTMLStripCharFilter(**options.given()) | RegexTokenizer(SYMBOL))
        words = self.schema[BODY].analyzer.analyzer
        return {BODY: HTML(words, boosts={}, **options.given()), SYMBOLS: symbols}
