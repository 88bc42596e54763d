"""This module reads the formats of earlier releases as today's format.

| Format | Release  | What its upgrade does |
|--------|----------|-----------------------|
| 0      | 1.0, 1.1 | Its documents are not ours, so `rebuild.py` indexes the stored pages again |
| 1      | 1.2      | Mends the columns of the user's fields |
| 2      | 1.3      | Gathers the record from two fields and a document |

From format 1 on, an index is upgraded in memory as it is opened, and its next commit writes the
result. So a search changes no file. Segments are never rewritten for an upgrade, which is why a
page's entry has an upgrade of its own.
"""

import copy
import pickle
import re
from collections.abc import Iterator
from typing import Any

from whoosh.fields import BOOLEAN, NUMERIC

from whoosh_htmlstrip.core.analysis.htmlstrip import strippers_of

from . import values
from .problems import OldIndex
from .record import ModelRecord, Record
from .schema import ENTRY, LANG, RESERVED, mend_column, our_fields

_FIELDS_OF_1_0 = {"body", "path", "site", "title", "version"}
_FIELDS_OF_1_1 = _FIELDS_OF_1_0 | {"lang", "links", "selectors", "source", "stemmer"}
_FIELDS_OF_1_1 |= {"anchor", "heading", "origins", "symbols", "terms"}
_BAR_WITHOUT_A_WEIGHT = re.compile(r"(?m)(?<!\\)\|(?![\d.]*[1-9][\d.]*\s*(?:,|=>|$))")
"""In the synonyms of format 2, such a bar is text. Today it has to be escaped."""
_NOTES, _WHOLE_PAGE = "index_notes", "index_whole_page"


def format_of(schema: Any) -> int | None:
    """Return the number of an index's format, or None if it is another program's."""
    if hasattr(schema, "record"):
        return int(schema.record["format"])
    if _NOTES in schema:
        return getattr(schema[_NOTES], "format_number", 1)
    return 0 if set(schema.names()) in (_FIELDS_OF_1_0, _FIELDS_OF_1_1) else None


def record_of(schema: Any, leaves: list[Any]) -> Record:
    """Return the record of an index in any of our formats.

    :param leaves: the readers of its segments. Without them, an old index has no notes or site.
    """
    number = format_of(schema)
    if not number:
        raise OldIndex("the index is of release 1.0 or 1.1")
    if number > 2:
        return Record.from_schema(schema)
    schema = copy.deepcopy(schema)
    if number == 1:
        for name in set(schema.names()) - RESERVED:
            mend_column(schema[name])
    return _record_of_format_2(schema, leaves)


def _record_of_format_2(schema: Any, leaves: list[Any]) -> Record:
    """Gather the record from two fields, which leave the schema, and from a document of notes."""
    carrier, (stripper,) = schema[_NOTES], strippers_of(schema[_WHOLE_PAGE].analyzer)
    schema.remove(_NOTES)
    schema.remove(_WHOLE_PAGE)
    for name, field in our_fields(stripper.options).items():
        if name not in schema:  # Those for vectors were added with the first model.
            schema.add(name, field)
    model = getattr(carrier, "model", None)
    notes = _notes_in(leaves)
    # The command had a field for the top folder, and kept its site among the program's notes.
    site = notes.pop("site") if "folder" in schema and _is_a_site(notes.get("site")) else None
    return Record(
        schema,
        stripper.options,
        _BAR_WITHOUT_A_WEIGHT.sub(r"\\|", getattr(carrier, "synonyms", "")),
        model and ModelRecord(*model),
        pickle.dumps(notes),
        site and _owners_flags(site),
    )


def _notes_in(leaves: list[Any]) -> dict[str, Any]:
    for leaf in leaves:
        for document, stored in documents_but_sections(leaf):
            if _NOTES in stored and not leaf.is_deleted(document):
                return dict(stored[_NOTES])
    return {}


def _is_a_site(note: object) -> bool:
    return isinstance(note, dict) and note.keys() >= {"folder", "exclude", "include"}


def _owners_flags(site: dict[str, Any]) -> dict[str, Any]:
    """Drop what the command knew of each page, so that its next run indexes them all afresh."""
    kept = "folder", "include", "skip", "boost", "keep_all", "synonyms"
    return {name: site[name] for name in kept if name in site}


def documents_but_sections(leaf: Any) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the number and the stored fields of each document of a segment that is no section."""
    document = 0
    while document < leaf.doc_count_all():
        yield document, (stored := leaf.stored_fields(document))
        document += 1 + (stored[ENTRY]["section_count"] if ENTRY in stored else 0)


def upgraded_entry(entry: dict[str, Any], schema: Any) -> dict[str, Any]:
    """Put the values of an entry of format 1, which has no `lists`, in their plain form."""
    if "lists" in entry:
        return entry
    for name in entry["facets"].keys() - {LANG}:
        if isinstance(schema[name], NUMERIC | BOOLEAN):
            items = [_as_it_was_indexed(schema[name], item) for item in entry["facets"][name]]
            entry["facets"][name] = list(dict.fromkeys(items))
            if name in entry["values"]:
                is_list = isinstance(entry["values"][name], values.SEVERAL)
                entry["values"][name] = items if is_list else items[0]
    return entry


def _as_it_was_indexed(field: Any, value: Any) -> Any:
    """Return the plain value that format 1 indexed.

    That format let Whoosh make what it could of a value that we now refuse, such as 5 of 5.5.
    """
    try:
        return values.plain(field, value)
    except values.REFUSALS:
        term = field.to_bytes(value)
        if isinstance(field, BOOLEAN):
            return term == field.to_bytes(True)
        return field.from_bytes(term)
