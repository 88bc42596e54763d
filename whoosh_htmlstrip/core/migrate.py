"""Moves an existing index to new field types, without the documents that it was built from.

A field that isn't stored can't be indexed again, only copied. So for each segment, the fields that
change are indexed into a scratch index, with the same document numbers. Then Whoosh merges the two
as if they were one segment.
"""

import copy
import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from whoosh.index import open_dir

from .internals.html_writer import HTMLWriter
from .internals.side_by_side import SideBySide, names_in_use
from .internals.storages import ScratchStorage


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
        dynamic = {name for name in names_in_use(reader) if name not in old.names()}
        redone = {name for name in fields if name in old.names()}
        redone |= {name for name in dynamic if name not in kept}
        copied = {*kept.names(), *dynamic - redone}
        _require_stored_text(reader, redone)

        work = folder.with_name(f".{folder.name}-{secrets.token_hex(4)}")
        work.mkdir(parents=True)
        try:
            with ScratchStorage(work) as storage:
                draft = storage.temp_storage()
                with HTMLWriter(draft.create_index(schema, index.indexname)) as writer:
                    for segment, _ in reader.leaf_readers():
                        if segment.doc_count():
                            scratch = _indexed_again(segment, redone, schema, storage)
                            with scratch.reader() as new:
                                writer.add_reader(SideBySide(segment, copied, new))
            if index.latest_generation() != generation:
                raise RuntimeError("the index changed while it was copied; stop its writers first")
            os.rename(draft.folder, folder)
        finally:
            shutil.rmtree(work)
    return open_dir(str(folder), index.indexname)


def _without_and_with(old: Any, fields: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return the old schema without these fields, and with their new types."""
    kept = copy.deepcopy(old)  # Schema.copy() forgets dynamic fields.
    for name in fields:
        kept.remove(name)
    schema = copy.deepcopy(kept)
    for name, field in fields.items():
        schema.add(name, field, glob=name not in old.names())
    return kept, schema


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


def _indexed_again(segment: Any, names: set[str], schema: Any, storage: ScratchStorage) -> Any:
    """Build a scratch index of these fields. Deleted documents stay, empty, to keep the numbers."""
    scratch = storage.temp_storage().create_index(schema)
    boosts = {name: _boosts_in(segment, name) for name in names}
    with HTMLWriter(scratch) as writer:
        for docnum in range(segment.doc_count_all()):
            stored = {} if segment.is_deleted(docnum) else segment.stored_fields(docnum)
            values = {name: stored[name] for name in names & stored.keys()}
            given = {f"_{name}_boost": boosts[name].get(docnum, 1.0) for name in values}
            writer.add_document(**values, **given)
    return scratch


def _boosts_in(segment: Any, name: str) -> dict[int, float]:
    """Map each document to the boost of this field, which Whoosh keeps only in the weights."""
    field, boosts = segment.schema[name], dict[int, float]()
    for docnum, stored in segment.iter_docs() if field.indexed else ():
        postings = field.index(stored[name]) if stored.get(name) else ()
        # Without the boost, the old field gives the same term this weight.
        for term, count, weight, _ in postings:
            if weight and (found := _weight_of(segment, name, term, docnum, count)) is not None:
                boosts[docnum] = float(f"{found / weight:.6g}")  # It was stored in 32 bits.
                break
    return boosts


def _weight_of(segment: Any, name: str, term: bytes, docnum: int, count: int) -> float | None:
    """Return a term's weight in a document, or None unless it has the term so many times.

    The count is checked because `_stored_body` may be another text than the indexed one.
    """
    if (name, term) not in segment or not (matcher := segment.postings(name, term)).is_active():
        return None
    matcher.skip_to(docnum)
    if not matcher.is_active() or matcher.id() != docnum:
        return None
    is_same = not matcher.supports("frequency") or matcher.value_as("frequency") == count
    return float(matcher.weight()) if is_same else None
