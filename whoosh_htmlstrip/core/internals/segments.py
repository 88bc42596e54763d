"""This module recognizes a segment when another searcher opens it.

A segment's terms never change, so what is worked out from them holds until a merge replaces it.
But Whoosh makes new reader objects for each searcher, and a segment's id comes from `random`, so it
repeats in a program that seeds that. The file that holds its terms tells such twins apart.
"""

import zlib
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

from whoosh.codec.whoosh3 import W3Codec

_T = TypeVar("_T")


class _Memory(dict[Hashable, object]):
    """A memory holds the cached values of one segment. A plain dict can't be held weakly."""


# No lock guards these, so a fork can't inherit one that is held. At worst, work is done twice.
_by_reader: WeakKeyDictionary[Any, _Memory] = WeakKeyDictionary()
_by_fingerprint: WeakValueDictionary[Hashable, _Memory] = WeakValueDictionary()
_recent: deque[_Memory] = deque(maxlen=16)
"""Keeps memories from one searcher to the next, in a program that opens one for each search."""


def remembered(leaf: Any, make: Callable[..., _T], *arguments: Hashable) -> _T:
    """Return `make(leaf, *arguments)`, or what that gave for an earlier reader of the same segment.

    The result must not hold the reader, nor depend on which documents are deleted.
    """
    if (memory := _by_reader.get(leaf)) is None:
        memory = _by_reader[leaf] = _by_fingerprint.setdefault(_fingerprint(leaf), _Memory())
        _recent.append(memory)
    if (key := (make, arguments)) not in memory:
        memory[key] = make(leaf, *arguments)
    return cast(_T, memory[key])


def _fingerprint(leaf: Any) -> Hashable:
    name, storage = leaf.segment().make_filename(W3Codec.TERMS_EXT), leaf.storage()
    if not storage.file_exists(name):  # A BufferedWriter's segment, which still grows.
        return object()
    version = storage.file_modified(name)
    if version < 0:  # RamStorage keeps no times.
        version = zlib.crc32(storage.open_file(name).read())
    return name, storage.file_length(name), version
