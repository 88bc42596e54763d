"""Knowing a segment again when another searcher opens it.

A segment's terms never change, so what is worked out from them holds until a merge replaces it.
But Whoosh makes new reader objects for each searcher, and a segment's id comes from `random`, so it
repeats in a program that seeds that. The file that holds its terms tells such twins apart.
"""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from whoosh.codec.whoosh3 import W3Codec

_T = TypeVar("_T")

_MOST_REMEMBERED = 64
"""Enough for the fields and segments of a few indexes. An open reader keeps its own anyway."""

_lock = threading.Lock()
_by_reader: WeakKeyDictionary[Any, dict[Hashable, object]] = WeakKeyDictionary()
_recent: OrderedDict[Hashable, object] = OrderedDict()


def remembered(leaf: Any, make: Callable[..., _T], *arguments: Hashable) -> _T:
    """`make(leaf, *arguments)`, or what that gave for an earlier reader of the same segment.

    The result must not hold the reader, nor depend on which documents are deleted.
    """
    if (known := _by_reader.get(leaf)) is None:
        with _lock:
            known = _by_reader.setdefault(leaf, {})
    if (make, arguments) not in known:
        key = _fingerprint(leaf), make, arguments
        if (value := _recent.get(key)) is None:
            value = make(leaf, *arguments)
        with _lock:
            known[make, arguments] = _recent[key] = value
            _recent.move_to_end(key)
            if len(_recent) > _MOST_REMEMBERED:
                _recent.popitem(last=False)
    return cast(_T, known[make, arguments])


def _fingerprint(leaf: Any) -> Hashable:
    name, storage = leaf.segment().make_filename(W3Codec.TERMS_EXT), leaf.storage()
    if not storage.file_exists(name):  # A BufferedWriter's segment, which still grows.
        return object()
    version = storage.file_modified(name)
    if version < 0:  # RamStorage keeps no times.
        version = zlib.crc32(storage.open_file(name).read())
    return name, storage.file_length(name), version
