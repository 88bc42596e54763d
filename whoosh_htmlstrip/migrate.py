"""Moves an existing index to new field types, without the documents that it was built from."""

import copy
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from whoosh.index import create_in, open_dir


def migrate_index(index: Any, folder: str | os.PathLike[str], /, **fields: Any) -> Any:
    """Copy an index to a new folder with these fields indexed again, and return the copy.

        migrate_index(open_dir("index"), "index-html", body=HTML())

    The named fields are read from their stored values, and a `ValueError` names any that lacks
    them. All others are copied as they are, stored or not. `index` is only read, and `folder`
    appears only once it is whole.
    """
    folder = Path(folder)
    if folder.exists():
        raise FileExistsError(f"{folder} exists; name a new folder")
    if not fields:
        raise TypeError("name the fields to index again, as in body=HTML()")
    generation, old = index.latest_generation(), index.schema
    kept, schema = _without_and_with(old, fields)

    with index.reader() as reader:
        dynamic = {name for name in _names_in_use(reader) if name not in old.names()}
        redone = {name for name in fields if name in old.names()}
        redone |= {name for name in dynamic if name not in kept}
        copied = {*kept.names(), *dynamic - redone}
        _require_stored_text(reader, redone)

        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as work:
            draft = Path(work, "draft")
            draft.mkdir()
            with create_in(str(draft), schema, index.indexname).writer() as writer:
                for segment, _ in reader.leaf_readers():
                    if segment.doc_count():
                        scratch = create_in(tempfile.mkdtemp(dir=work), schema)
                        _index_again(segment, redone, scratch)
                        with scratch.reader() as new:
                            writer.add_reader(_SideBySide(segment, copied, new))
            if index.latest_generation() != generation:
                raise RuntimeError("the index changed while it was copied; stop its writers first")
            draft.rename(folder)
    return open_dir(str(folder), index.indexname)


def _without_and_with(old: Any, fields: Mapping[str, Any]) -> tuple[Any, Any]:
    kept = copy.deepcopy(old)  # Schema.copy() forgets dynamic fields.
    for name in fields:
        kept.remove(name)
    schema = copy.deepcopy(kept)
    for name, field in fields.items():
        schema.add(name, field, glob=name not in old.names())
    return kept, schema


def _names_in_use(reader: Any) -> set[str]:
    """A schema knows only the patterns of its dynamic fields. Removed fields linger in segments."""
    names = set(reader.indexed_field_names())
    for _, stored in reader.iter_docs():
        names.update(stored)
    return {name for name in names if name in reader.schema}


def _require_stored_text(reader: Any, names: set[str]) -> None:
    faults = {name: "is not stored" for name in names if not reader.schema[name].stored}
    for docnum, stored in reader.iter_docs():
        for name in names - faults.keys():
            value = stored.get(name)
            if value is None and reader.doc_field_length(docnum, name):
                faults[name] = f"was indexed but not stored in document {docnum}"
            elif not isinstance(value, str | list | tuple | None):
                faults[name] = f"holds {type(value).__name__}, not text, in document {docnum}"
    if faults:
        listed = "; ".join(f"field {name!r} {fault}" for name, fault in sorted(faults.items()))
        raise ValueError(f"{listed}. Build a new index from the original documents instead.")


def _index_again(segment: Any, names: set[str], scratch: Any) -> None:
    """Deleted documents are added empty, so that the others keep their numbers."""
    with scratch.writer() as writer:
        for docnum in range(segment.doc_count_all()):
            stored = {} if segment.is_deleted(docnum) else segment.stored_fields(docnum)
            writer.add_document(**{name: stored[name] for name in names & stored.keys()})


class _SideBySide:
    """The `copied` fields of one segment and all those of another, as `add_reader` reads them."""

    def __init__(self, old: Any, copied: set[str], new: Any) -> None:
        self._old, self._copied, self._new = old, copied, new

    def has_deletions(self) -> Any:
        return self._old.has_deletions()

    def indexed_field_names(self) -> set[str]:
        # Of dynamic fields, Whoosh copies only those that are named here, indexed or not.
        return self._copied | _names_in_use(self._new)

    def iter_docs(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for docnum, stored in self._old.iter_docs():
            copied = {name: stored[name] for name in self._copied & stored.keys()}
            yield docnum, copied | self._new.stored_fields(docnum)

    def iter_postings(self) -> Iterator[tuple[Any, ...]]:
        yield from (posting for posting in self._old.iter_postings() if posting[0] in self._copied)
        # Whoosh files the words for spelling under document 0, which may have been deleted.
        first = next(iter(self._old.all_doc_ids()))
        for name, term, docnum, *rest in self._new.iter_postings():
            yield name, term, max(docnum, first), *rest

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
