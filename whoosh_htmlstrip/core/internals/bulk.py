"""Writes the terms and postings of a segment in Whoosh's own format, a whole block at a time.

Whoosh makes some ten calls to write each posting, asks the system for its place in the file four
times for each term, and sets up zlib for each, though most have only a few bytes. The segment that
is written here names no class of ours, and stock Whoosh reads, merges and optimizes it.
"""

import pickle
import secrets
import zlib
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter, sub
from struct import Struct
from typing import Any

from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3Codec, W3Segment
from whoosh.filedb.filetables import OrderedHashWriter
from whoosh.system import pack_int, pack_ushort
from whoosh.util.numeric import length_to_byte

from .posting_pool import Postings

_BYTES_WORTH_COMPRESSING = 400
_TERM_INFO = Struct("!BfIBBfIIqi")
"""What `W3TermInfo.to_bytes` gives for a term whose postings are in the file of postings."""
_Statistics = tuple[Any, ...]
"""Of some postings: their total weight and number, the least and greatest length of their fields,
their greatest weight, and their first and last document."""
_ROW_SIZES = Struct("!ii")


class BulkCodec(W3Codec):  # type: ignore[misc]
    """Whoosh's default codec, with a faster way to write terms."""

    def field_writer(self, storage: Any, segment: Any) -> "BulkFieldWriter":
        return BulkFieldWriter(storage, segment)

    def per_document_writer(self, storage: Any, segment: Any) -> Any:
        writer = super().per_document_writer(storage, segment)
        # Store where each document's fields start, or every opening would work that out.
        writer._get_column("_stored")._child.cutoff = 0
        return writer

    def new_segment(self, storage: Any, indexname: str) -> Any:
        # Whoosh's own id comes from `random`, and repeats in a program that seeds that.
        return W3Segment(W3Codec(), indexname, segid=secrets.token_hex(8))


class BulkFieldWriter:
    """Writes a segment's table of terms and its file of postings."""

    def __init__(self, storage: Any, segment: Any) -> None:
        self._table = _TermTable(segment.create_file(storage, W3Codec.TERMS_EXT))
        self._postings_file = segment.create_file(storage, W3Codec.POSTS_EXT)
        self._offset = 0
        self.is_closed = False

    def add_terms(
        self, schema: Any, documents: Any, terms: Iterable[tuple[str, bytes, Iterable[Postings]]]
    ) -> None:
        """Write what `TermPool.terms` gives. `documents` reads the new segment's field lengths."""
        field_numbers = self._table.extras["fieldmap"]
        for name, of_field in groupby(terms, itemgetter(0)):
            prefix = pack_ushort(field_numbers.setdefault(name, len(field_numbers)))
            is_fixed_size = schema[name].format.fixed_value_size() is not None
            lengths = bytes(
                length_to_byte(documents.doc_field_length(docnum, name))
                for docnum in range(documents.doc_count_all())
            )
            for _, term, blocks in of_field:
                start = self._offset
                statistics = self._write_term(iter(blocks), lengths, is_fixed_size)
                info = _TERM_INFO.pack(0, *statistics, start, self._offset - start)
                self._table.add(prefix + term, info)

    def _write_term(
        self, blocks: Iterator[Postings], lengths: bytes, is_fixed_size: bool
    ) -> _Statistics:
        """Write one term's postings, and return their statistics."""
        total: _Statistics = ()
        block, lead = next(blocks), WHOOSH3_HEADER_MAGIC
        while block:
            encoded, statistics = _encoded(block, lengths, is_fixed_size)
            total = _added(total, statistics) if total else statistics
            block = next(blocks, [])
            size = len(encoded) if block else -len(encoded)  # A minus marks the last block.
            self._offset += self._postings_file.file.write(lead + pack_int(size) + encoded)
            lead = b""
        return total

    def close(self) -> None:
        self._table.close()
        self._postings_file.close()
        self.is_closed = True


def _encoded(block: Postings, lengths: bytes, is_fixed_size: bool) -> tuple[bytes, _Statistics]:
    """Return a block of postings as Whoosh stores it, with its statistics."""
    docnums, weights, values = block[0::3], block[1::3], block[2::3]
    count, first, last = len(docnums), docnums[0], docnums[-1]
    rounded = array("f", weights).tolist()  # Whoosh keeps 32 bits of each.
    if count == 1:  # Most terms are in one document, and this saves a tenth of the time.
        gaps, heaviest, shortest, longest = docnums, weights[0], lengths[first], lengths[first]
    else:
        gaps, heaviest = list(map(sub, docnums, (0, *docnums))), max(weights)
        own_lengths = itemgetter(*docnums)(lengths)
        shortest, longest = min(own_lengths), max(own_lengths)
    stored_values = b"".join(filter(None, values)) if is_fixed_size else values
    body = pickle.dumps((gaps, rounded, stored_values), 4)
    if is_compressed := len(body) > _BYTES_WORTH_COMPRESSING:
        body = zlib.compress(body, 1)
    head = pickle.dumps((count, last, heaviest, is_compressed, shortest, longest), 2)
    return head + body, (sum(rounded), count, shortest, longest, heaviest, first, last)


def _added(earlier: _Statistics, later: _Statistics) -> _Statistics:
    ways: list[Any] = [sum, sum, min, max, max, min, max]
    return tuple(way(pair) for way, *pair in zip(ways, earlier, later, strict=True))


class _TermTable(OrderedHashWriter):  # type: ignore[misc]
    """Whoosh's hash table of terms, which here keeps 16 bytes of memory for each, and not 130."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.extras["fieldmap"] = {}
        self._offset = file.tell()
        self._buckets = [array("q") for _ in self.buckets]

    def add(self, key: bytes, value: bytes) -> None:
        key_hash = self.hashfn(key)
        self._buckets[key_hash & 255].extend((key_hash, self._offset))
        self.index.append(self._offset)
        self._offset += self.dbfile.file.write(_ROW_SIZES.pack(len(key), len(value)) + key + value)

    def close(self) -> None:
        pairs = (zip(bucket[0::2], bucket[1::2], strict=True) for bucket in self._buckets)
        self.buckets: Any = map(list, pairs)
        super().close()
