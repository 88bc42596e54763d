"""Writes a segment in Whoosh's own format, a whole term at a time.

Whoosh sorts every posting of a segment, makes some ten calls to write each, and sets up zlib for
each term, though most have only a few bytes. Here postings are filed under their term as they come,
and written a block at a time. `docs/performance.md` says what that saves. The segment names no
class of ours, and stock Whoosh reads, merges and optimizes it.
"""

import io
import pickle
import secrets
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import sub
from pathlib import Path
from typing import Any

from whoosh.codec.whoosh3 import (
    WHOOSH3_HEADER_MAGIC,
    W3Codec,
    W3FieldWriter,
    W3Segment,
    W3TermInfo,
)
from whoosh.filedb.structfile import StructFile
from whoosh.system import pack_int, pack_ushort
from whoosh.util.numeric import byte_to_length

_POSTINGS_PER_BLOCK = 128  # As in Whoosh.
_BYTES_WORTH_COMPRESSING = 400
_LENGTH_BOUNDS = 0, 255
"""Of a block's documents, in Whoosh's one-byte scale. They only guide skipping, so any will do."""

_Postings = list[Any]
"""A document, a weight and its encoded positions; then the next three. Tuples would cost a third
more time, since Python's collector goes through each again and again."""


def bulk_writer(index: Any) -> Any:
    """Like `index.writer()`. It holds all its postings in memory until the commit."""
    writer = index.writer(codec=_Codec())
    writer.pool = _Pool()
    return writer


class _Pool:
    def __init__(self) -> None:
        self._fields: dict[str, dict[bytes, _Postings]] = defaultdict(lambda: defaultdict(list))

    def add(self, posting: tuple[str, bytes, int, float, bytes]) -> None:
        self._fields[posting[0]][posting[1]] += posting[2:]

    def iter_postings(self) -> Iterator[tuple[str, dict[bytes, _Postings]]]:
        return iter(sorted(self._fields.items()))

    def cleanup(self) -> None:
        self._fields.clear()


class _Codec(W3Codec):  # type: ignore[misc]
    def field_writer(self, storage: Any, segment: Any) -> Any:
        return _FieldWriter(self, storage, segment)

    def per_document_writer(self, storage: Any, segment: Any) -> Any:
        writer = super().per_document_writer(storage, segment)
        # Store where each document's fields start, or every opening would work that out.
        writer._get_column("_stored")._child.cutoff = 0
        return writer

    def new_segment(self, storage: Any, indexname: str) -> Any:
        # Whoosh's own id comes from `random`, and repeats in a program that seeds that.
        return W3Segment(W3Codec(), indexname, segid=secrets.token_hex(8))


class _AppendedFile(io.FileIO):
    """Knows where it is. Asking the system at each term can take a fifth of the time."""

    _length = 0

    def write(self, data: Any) -> int:
        self._length += (count := super().write(data))
        return count

    def tell(self) -> int:
        return self._length


class _FieldWriter(W3FieldWriter):  # type: ignore[misc]
    def _create_file(self, extension: str) -> Any:
        path = Path(self._storage.folder, self._segment.make_filename(extension))
        return StructFile(io.BufferedWriter(_AppendedFile(path, "w")))

    def add_postings(
        self, schema: Any, lengths: Any, fields: Iterable[tuple[str, dict[bytes, _Postings]]]
    ) -> None:
        for name, terms in fields:
            self.start_field(name, schema[name])
            are_joined = schema[name].format.fixed_value_size() is not None
            for term in sorted(terms):
                self._add_term(term, terms.pop(term), are_joined)
            self.finish_field()

    def _add_term(self, term: bytes, postings: _Postings, are_joined: bool) -> None:
        documents, weights, values = postings[0::3], postings[1::3], postings[2::3]
        written = WHOOSH3_HEADER_MAGIC
        for start in range(0, len(documents), _POSTINGS_PER_BLOCK):
            end = start + _POSTINGS_PER_BLOCK
            block = _block(documents[start:end], weights[start:end], values[start:end], are_joined)
            is_last = end >= len(documents)
            written += pack_int(-len(block) if is_last else len(block)) + block
        shortest, longest = map(byte_to_length, _LENGTH_BOUNDS)
        first, last = documents[0], documents[-1]
        info = W3TermInfo(
            sum(weights), len(documents), shortest, longest, max(weights), first, last
        )
        info.set_extent(self._postfile.tell(), len(written))
        self._postfile.write(written)
        self._tindex.add(pack_ushort(self._fieldid) + term, info.to_bytes())


def _block(
    documents: list[int], weights: list[float], values: list[bytes], are_joined: bool
) -> bytes:
    gaps = tuple(map(sub, documents, (0, *documents)))
    # A field without positions may give None for each value.
    data = pickle.dumps(
        (gaps, weights, b"".join(filter(None, values)) if are_joined else values), 4
    )
    if is_compressed := len(data) > _BYTES_WORTH_COMPRESSING:
        data = zlib.compress(data, 1)
    head = len(documents), documents[-1], max(weights), is_compressed, *_LENGTH_BOUNDS
    return pickle.dumps(head, 2) + data
