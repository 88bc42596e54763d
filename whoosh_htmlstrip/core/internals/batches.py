"""This module keeps the documents of a batch that has no words, in `index.writer(procs=2)`.

Each process of that writer sorts its postings into files, and at the end hands over the first. With
no postings it has no file, and dies. The commit then succeeds without its documents. That is rare
for plain text, but a page such as `<img src=x>` has no words.
"""

from collections.abc import Iterator
from itertools import chain
from multiprocessing import current_process
from typing import TypeVar

from whoosh.multiproc import SubWriterTask

Item = TypeVar("Item")


def keeping_wordless_batch(items: Iterator[Item]) -> Iterator[Item]:
    """Pass on a value's tokens or postings. If it has none, such a process gets an empty file."""
    process = current_process()
    if not isinstance(process, SubWriterTask):
        return items
    if (first := next(items, None)) is not None:
        return chain((first,), items)
    pool = process.writer.pool
    if not (pool.runs or pool.current):
        path, file = pool._new_run()
        file.close()
        pool._add_run(path)
    return items
