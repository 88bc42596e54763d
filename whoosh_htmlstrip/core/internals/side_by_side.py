"""This module merges some fields of one segment with the fields of another.

Whoosh can copy a whole reader with `writer.add_reader`, but has no way to copy a part. So we give
it a stand-in, which has just the methods that it calls.
"""

from collections.abc import Iterator
from typing import Any

from whoosh.fields import SpellField
from whoosh.system import pack_uint


def names_in_use(reader: Any) -> set[str]:
    """Return the names of the fields that some document has.

    A schema knows only the patterns of its dynamic fields, and removed fields linger in segments.
    """
    names = set(reader.indexed_field_names())
    for _, stored in reader.iter_docs():
        names.update(stored)
    return {name for name in names if name in reader.schema}


class SideBySide:
    """This reader gives `add_reader` one segment's `copied` fields, and all of another's."""

    def __init__(self, old: Any, copied: set[str], new: Any) -> None:
        self._old, self._copied, self._new = old, copied, new

    def has_deletions(self) -> Any:
        return self._old.has_deletions()

    def indexed_field_names(self) -> set[str]:
        # Of dynamic fields, Whoosh copies only those that are named here, indexed or not.
        return self._copied | names_in_use(self._new)

    def iter_docs(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for docnum, stored in self._old.iter_docs():
            copied = {name: stored[name] for name in self._copied & stored.keys()}
            yield docnum, copied | self._new.stored_fields(docnum)

    def iter_postings(self) -> Iterator[tuple[Any, ...]]:
        # Whoosh files the words for spelling under document 0, which may have been deleted.
        first_left = next(iter(self._old.all_doc_ids()))
        for reader in self._old, self._new:
            names = {name for name in reader.indexed_field_names() if self._owner(name) is reader}
            spelling = {name for name in names if isinstance(reader.schema[name], SpellField)}
            plain = names - spelling
            yield from (posting for posting in reader.iter_postings() if posting[0] in plain)
            for name in spelling:
                for word, info in reader.iter_field(name):
                    yield name, word, first_left, info.weight(), pack_uint(1)

    def doc_field_length(self, docnum: int, name: str) -> Any:
        return self._owner(name).doc_field_length(docnum, name)

    def has_vector(self, docnum: int, name: str) -> Any:
        return self._owner(name).has_vector(docnum, name)

    def vector(self, docnum: int, name: str, *arguments: Any) -> Any:
        return self._owner(name).vector(docnum, name, *arguments)

    def has_column(self, name: str) -> Any:
        return self._owner(name).has_column(name)

    def column_reader(self, name: str, *arguments: Any) -> Any:
        return self._owner(name).column_reader(name, *arguments)

    def _owner(self, name: str) -> Any:
        return self._old if name in self._copied else self._new
