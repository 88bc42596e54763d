"""Builds segments from new pages, in this process or in several.

Each segment is made as a small index of its own in a scratch folder, so nothing that goes wrong
here can touch the real one. Whoosh's `writer(procs=n)` is no help: it commits without a worker's
documents when that worker dies. Nor are the standard pools: `multiprocessing.Pool` then hangs, and
an executor can't stop a worker in the middle of a task, or when its parent is killed.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from whoosh.index import create_in

from whoosh_htmlstrip.core.internals import commits
from whoosh_htmlstrip.core.internals.bulk import bulk_writer

from .documents import NewPage, documents_for
from .problems import IndexProblem
from .record import Record

_CHARACTERS_PER_SEGMENT = 64 * 2**20
"""A segment's postings wait in memory, where they take about three times the size of its pages."""
_CHARACTERS_WORTH_A_PROCESS = 2**20


@contextmanager
def segment_writer(scratch: Path, record: Record) -> Iterator[Any]:
    """A Whoosh writer for one more index of one segment, in a new folder of `scratch`."""
    writer = bulk_writer(create_in(tempfile.mkdtemp(dir=scratch), record.schema))
    yield writer
    writer.commit()


def segments_in(scratch: Path) -> Iterator[tuple[Path, Any]]:
    """The segments that have been written, each with its file."""
    for part in sorted(scratch.iterdir()):
        for segment in commits.segments_in(part):
            yield part / commits.file_of(segment), segment


def build(scratch: Path, record: Record, batches: Iterable[list[NewPage]]) -> Iterator[str]:
    """Write a segment of each batch, and give the path of each page as it is done."""
    for batch in batches:
        with segment_writer(scratch, record) as writer:
            yield from add_pages(writer, batch, record)


def add_pages(writer: Any, pages: Iterable[NewPage], record: Record) -> Iterator[str]:
    for page in pages:
        for document in documents_for(page, record):
            writer.add_document(**document)
        yield page.path


def shares_of(pages: list[NewPage], processes: int | None) -> list[list[NewPage]]:
    """Deal the pages out, so that each process gets about as much. None is one for each core."""
    if processes is None:
        worthwhile = sum(page.size for page in pages) // _CHARACTERS_WORTH_A_PROCESS + 1
        processes = min(_core_count(), worthwhile)
    shares: list[list[NewPage]] = [[] for _ in range(min(processes, len(pages)))]
    loads = [0] * len(shares)
    for page in sorted(pages, key=lambda page: -page.size):
        lightest = loads.index(min(loads))
        shares[lightest].append(page)
        loads[lightest] += page.size + 1
    return shares


def build_side_by_side(
    scratch: Path, record: Record, shares: list[list[NewPage]], on_page: Callable[[str], object]
) -> None:
    """Like `build`, with a process for each share."""
    context = multiprocessing.get_context("spawn")  # A forked worker would inherit the lock.
    with ExitStack() as cleanup:
        pipes: list[Any] = []
        try:
            for _ in shares:
                ours, theirs = context.Pipe()
                worker = context.Process(target=_work, args=(theirs, scratch, record))
                with theirs:
                    worker.start()
                pipes.append(cleanup.enter_context(ours))
                cleanup.callback(worker.join)
                cleanup.callback(worker.kill)
            for pipe, share in zip(pipes, shares, strict=True):  # Now, as all have begun to load.
                pipe.send(share)
            _follow(pipes, on_page)
        except (EOFError, ConnectionError):
            raise IndexProblem(
                "a worker stopped early, perhaps for lack of memory, and the index is as it was"
            ) from None


def _follow(pipes: list[Any], on_page: Callable[[str], object]) -> None:
    while pipes:
        ready: list[Any] = wait(pipes)
        for pipe in ready:
            message = pipe.recv()
            if isinstance(message, BaseException):
                raise message
            if message is None:
                pipes.remove(pipe)
            else:
                on_page(message)


def _work(pipe: Any, scratch: Path, record: Record) -> None:
    """Send each page's path, then None. If the parent is gone, sending fails and ends the work."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and stops us.
    try:
        for path in build(scratch, record, batches(pipe.recv())):
            pipe.send(path)
        pipe.send(None)
    except (EOFError, OSError, MemoryError) as error:
        with suppress(OSError):
            pipe.send(error)


def batches(pages: list[NewPage]) -> Iterator[list[NewPage]]:
    """As many pages at a time as one segment may take. No pages are one empty batch."""
    batch: list[NewPage] = []
    size = 0
    for page in pages:
        if batch and size + page.size > _CHARACTERS_PER_SEGMENT:
            yield batch
            batch, size = [], 0
        batch.append(page)
        size += page.size
    yield batch


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
