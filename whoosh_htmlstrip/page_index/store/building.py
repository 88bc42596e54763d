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
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.internals import commits
from whoosh_htmlstrip.core.internals.html_writer import HTMLWriter
from whoosh_htmlstrip.core.internals.storages import ScratchStorage

from .documents import NewPage, documents_for
from .problems import IndexProblem
from .record import Record

_CHARACTERS_WORTH_A_PROCESS = 2**20


Progress = Callable[[str], object]
"""A function that is called with the path of each page that has been indexed."""


class SegmentBuilder(NamedTuple):
    """Writes segments, each in a new subfolder of `scratch`."""

    scratch: ScratchStorage
    record: Record
    progress: Progress

    def add_pages(self, pages: list[NewPage], processes: int | None = 1) -> Any:
        """Index the pages, and return the Whoosh writer of the last segment, still uncommitted.

        If several processes share the work, they write all the pages, and that segment is empty.
        """
        if len(shares := _shares_of(pages, processes)) > 1:
            self._build_in_workers(shares)
            pages = []
        writer = HTMLWriter(self.scratch.temp_storage().create_index(self.record.schema))
        for page in pages:
            for document in documents_for(page, self.record):
                writer.add_document(**document)
            self.progress(page.path)
        return writer

    def _build_in_workers(self, shares: list[list[NewPage]]) -> None:
        context = multiprocessing.get_context("spawn")  # A forked worker would inherit the lock.
        with ExitStack() as cleanup:
            pipes: list[Any] = []
            sentinels = []
            try:
                for _ in shares:
                    ours, theirs = context.Pipe()
                    arguments = theirs, Path(self.scratch.folder), self.record
                    worker = context.Process(target=_work, args=arguments)
                    with theirs:
                        worker.start()
                    pipes.append(cleanup.enter_context(ours))
                    sentinels.append(worker.sentinel)
                    cleanup.callback(worker.join)
                    cleanup.callback(worker.kill)
                for pipe, sentinel, share in zip(pipes, sentinels, shares, strict=True):
                    # On Windows, the pipe of a worker that dies while it loads never closes.
                    if pipe not in wait([pipe, sentinel]):
                        raise EOFError
                    pipe.recv()
                    pipe.send(share)
                self._follow(pipes)
            except (EOFError, ConnectionError):
                raise IndexProblem(
                    "a worker stopped early, perhaps for lack of memory, and the index is as it was"
                ) from None

    def _follow(self, pipes: list[Any]) -> None:
        """Pass on the workers' progress and errors until all of them are done."""
        while pipes:
            ready: list[Any] = wait(pipes)
            for pipe in ready:
                message = pipe.recv()
                if isinstance(message, BaseException):
                    raise message
                if message is None:
                    pipes.remove(pipe)
                else:
                    self.progress(message)


def segments_in(scratch: Path) -> Iterator[tuple[Path, Any]]:
    """Yield each segment that has been written, with its file."""
    for part in sorted(scratch.iterdir()):
        for segment in commits.segments_in(part):
            yield part / commits.file_of(segment), segment


def _work(pipe: Any, scratch: Path, record: Record) -> None:
    """Index the pages that come through the pipe. Send each one's path, and then None.

    If the parent is gone, sending fails and ends the work.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and stops us.
    try:
        pipe.send("ready")
        with ScratchStorage(scratch) as storage:
            SegmentBuilder(storage, record, pipe.send).add_pages(pipe.recv()).commit()
        pipe.send(None)
    except (EOFError, OSError, MemoryError) as error:
        with suppress(OSError):
            pipe.send(error)


def _shares_of(pages: list[NewPage], processes: int | None) -> list[list[NewPage]]:
    """Deal the pages out in turn, so that no share exceeds another by more than the largest page.

    :param processes: None is one for each core, if there is enough work.
    """
    if processes is None:
        worthwhile = sum(page.size for page in pages) // _CHARACTERS_WORTH_A_PROCESS + 1
        processes = min(_core_count(), worthwhile)
    largest_first = sorted(pages, key=lambda page: -page.size)
    return [largest_first[turn::processes] for turn in range(min(processes, len(pages)))]


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
