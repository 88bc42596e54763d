"""Writing and reading postings in Whoosh's own format, a whole term at a time.

Whoosh makes some ten calls for each posting, and sets up zlib for each term, though most terms have
only a few bytes to compress. Here all of a term's postings are one block, handled in one step.
"""

import gc
import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import accumulate, groupby
from mmap import ACCESS_READ, mmap
from operator import itemgetter, sub
from pathlib import Path
from struct import Struct
from typing import Any

from whoosh import index
from whoosh.codec.base import PerDocumentReader, Segment
from whoosh.codec.whoosh3 import (
    WHOOSH3_HEADER_MAGIC,
    W3Codec,
    W3FieldWriter,
    W3PerDocWriter,
    W3TermInfo,
)
from whoosh.fields import Schema
from whoosh.filedb.compound import SubFile
from whoosh.filedb.filestore import FileStorage, Storage
from whoosh.filedb.structfile import StructFile
from whoosh.reading import SegmentReader
from whoosh.system import pack_int, pack_ushort
from whoosh.util.numeric import byte_to_length
from whoosh.writing import IndexWriter

from .schema import SCHEMA

_WORTH_COMPRESSING = 400
_EXTENT = Struct("!qi")  # Of its postings, at the end of a term's entry.
_LENGTH_BOUNDS = 0, 255  # Of a block's documents, in Whoosh's one-byte scale. Loose ones will do.

_Posting = tuple[str, bytes, int, float, bytes]
"""A field, a term, a document, a weight and the encoded positions."""


@contextmanager
def segment_writer(place: Path) -> Iterator[IndexWriter]:
    """Write an index of one segment in a new folder."""
    place.mkdir()
    writer = index.create_in(str(place), SCHEMA).writer(codec=_Codec(), limitmb=256)
    # Python's collector would go through the waiting postings again and again, and find nothing.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield writer
        writer.commit()
    finally:
        gc.set_threshold(*thresholds)


class PostingsReader:
    def __init__(self, reader: SegmentReader, first_document: int) -> None:
        self._reader, self._first_document = reader, first_document
        self._terms, self._fields = reader._terms._tindex, reader._terms._fieldmap
        self._file = reader.segment().open_file(reader.storage(), W3Codec.POSTS_EXT)

    def read(self, field: str, term: str) -> tuple[list[int], Sequence[float], Sequence[bytes]]:
        """The documents that have the term, deleted ones too, and its weights and positions."""
        if not (info := self._terms.get(self._key(field, term))):
            return [], (), ()
        offset = _EXTENT.unpack(info[-_EXTENT.size :])[0] + len(WHOOSH3_HEADER_MAGIC)
        block = BytesIO(self._file.get(offset + 4, -self._file.get_int(offset)))
        _, _, _, is_compressed, *_ = pickle.load(block)
        data = zlib.decompress(block.read()) if is_compressed else block.read()
        gaps, weights, values = pickle.loads(data)
        documents = list(accumulate(gaps, initial=self._first_document))[1:]
        return documents, weights, values

    def words(self, field: str, prefix: str) -> Iterator[str]:
        start = self._key(field, prefix)
        for key in self._terms.keys_from(start):
            if not key.startswith(start):
                return
            yield key[2:].decode()

    def lengths(self, field: str) -> bytes:
        """The field's length in each document, in Whoosh's one-byte scale."""
        reader, found = self._reader, b""
        name = W3Codec.column_filename(reader.segment(), f"_{field}_len")
        if reader.storage().file_exists(name):
            found = reader.storage().open_file(name).read()
        return found.ljust(reader.doc_count_all(), b"\0")

    def _key(self, field: str, term: str) -> bytes:
        return pack_ushort(self._fields.get(field, 0xFFFF)) + term.encode()


def decode_positions(encoded: bytes) -> list[int]:
    return list(accumulate(pickle.loads(encoded[4:])))  # They follow their count.


class MappedStorage(FileStorage):
    """Whoosh maps a segment into memory too, but then copies megabytes of it at every opening."""

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder), supports_mmap=False)

    def open_file(self, name: str, **options: Any) -> StructFile:
        if not name.endswith(".seg"):
            return super().open_file(name, **options)
        with Path(self.folder, name).open("rb") as file:
            memory = mmap(file.fileno(), 0, access=ACCESS_READ)
        return _MappedFile(memory, 0, len(memory))


class _MappedFile(StructFile):
    def __init__(self, memory: mmap, start: int, length: int) -> None:
        super().__init__(SubFile(memory, start, length))
        self._memory, self._start = memory, start
        self.read = self.file.read  # Opening a segment makes hundreds of small reads.

    def subset(self, position: int, length: int, name: str | None = None) -> StructFile:
        return _MappedFile(self._memory, self._start + position, length)

    def get(self, position: int, length: int) -> bytes:
        return self._memory[self._start + position : self._start + position + length]


class _Codec(W3Codec):
    def field_writer(self, storage: Storage, segment: Segment) -> W3FieldWriter:
        return _FieldWriter(self, storage, segment)

    def per_document_writer(self, storage: Storage, segment: Segment) -> W3PerDocWriter:
        writer = super().per_document_writer(storage, segment)
        # Store where each document's fields start, or every opening would work that out.
        writer._get_column("_stored")._child.cutoff = 0
        return writer

    def new_segment(self, storage: Storage, indexname: str) -> Segment:
        return W3Codec().new_segment(storage, indexname)  # So the index names no class of ours.


class _FieldWriter(W3FieldWriter):
    def add_postings(
        self, schema: Schema, lengths: PerDocumentReader, items: Iterable[_Posting]
    ) -> None:
        for name, postings in groupby(items, itemgetter(0)):
            self.start_field(name, schema[name])
            are_joined = schema[name].format.fixed_value_size() is not None
            for term, group in groupby(postings, itemgetter(1)):
                _, _, documents, weights, values = zip(*group, strict=True)
                gaps = tuple(map(sub, documents, (0, *documents)))
                data = pickle.dumps((gaps, weights, b"".join(values) if are_joined else values), 4)
                self._add_term(term, documents, weights, data)
            self.finish_field()

    def _add_term(
        self, term: bytes, documents: tuple[int, ...], weights: tuple[float, ...], data: bytes
    ) -> None:
        count, heaviest = len(documents), max(weights)
        if is_compressed := len(data) > _WORTH_COMPRESSING:
            data = zlib.compress(data, 1)
        head = pickle.dumps((count, documents[-1], heaviest, is_compressed, *_LENGTH_BOUNDS), 2)
        # A negative size marks a term's last block.
        block = WHOOSH3_HEADER_MAGIC + pack_int(-len(head) - len(data)) + head + data
        shortest, longest = map(byte_to_length, _LENGTH_BOUNDS)
        info = W3TermInfo(
            sum(weights), count, shortest, longest, heaviest, documents[0], documents[-1]
        )
        info.set_extent(self._postfile.tell(), len(block))
        self._postfile.write(block)
        self._tindex.add(pack_ushort(self._fieldid) + term, info.to_bytes())
