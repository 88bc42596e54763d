"""Writing and reading postings in Whoosh's own format, a whole term at a time.

Whoosh makes some ten calls for each posting, and sets up zlib for each term, though most terms have
only a few bytes to compress. Here all of a term's postings are one block, handled in one step.
"""

import gc
import pickle
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import accumulate, groupby, repeat
from operator import itemgetter, sub
from pathlib import Path

from whoosh import index
from whoosh.codec.base import PerDocumentReader, Segment
from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3Codec, W3FieldWriter, W3TermInfo
from whoosh.fields import Schema
from whoosh.filedb.filestore import Storage
from whoosh.reading import SegmentReader, TermNotFound
from whoosh.system import pack_int, pack_ushort
from whoosh.util.numeric import byte_to_length
from whoosh.writing import IndexWriter

from .schema import SCHEMA

_WORTH_COMPRESSING = 400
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


def read_postings(
    reader: SegmentReader, field: str, term: str
) -> tuple[Iterable[int], tuple[float, ...], Iterable[bytes]]:
    """The documents that have a term, deleted ones too, with its weights and encoded positions."""
    try:
        offset, _ = reader.term_info(field, term).extent()
    except TermNotFound:
        return (), (), ()
    postings = reader.segment().open_file(reader.storage(), W3Codec.POSTS_EXT)
    postings.seek(offset + len(WHOOSH3_HEADER_MAGIC))
    block = BytesIO(postings.read(-postings.read_int()))
    _, _, _, is_compressed, *_ = pickle.load(block)
    data = zlib.decompress(block.read()) if is_compressed else block.read()
    gaps, weights, values = pickle.loads(data)
    return accumulate(gaps), weights, values if isinstance(values, tuple) else repeat(b"")


class _Codec(W3Codec):
    def field_writer(self, storage: Storage, segment: Segment) -> W3FieldWriter:
        return _FieldWriter(self, storage, segment)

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
