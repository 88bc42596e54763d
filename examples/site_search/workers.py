"""Building segments, side by side.

Whoosh 2.7.4's own `writer(procs=n)` loses the commit when a worker gets only empty documents, and
commits without a worker's documents when that worker dies.
"""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from . import documents
from .files import Unreadable, read_page, version_of
from .schema import Site
from .segments import segment_writer
from .storage import IndexProblem

Outcome = tuple[str, str | None]
"""A page's path, and why it was left out, if it was."""


def build(scratch: Path, site: Site, shares: list[list[str]]) -> Iterator[Outcome]:
    """Write an index of each share of the pages, in a folder of `scratch`."""
    if len(shares) == 1:
        yield from _build_one(scratch / "0", site, shares[0])
        return
    context = multiprocessing.get_context("spawn")  # A forked worker would inherit the lock.
    with ExitStack() as cleanup:
        workers = {}
        for number, paths in enumerate(shares):
            ours, theirs = context.Pipe(duplex=False)
            worker = context.Process(
                target=_work, args=(theirs, scratch / str(number), site, paths)
            )
            with theirs:
                worker.start()
            cleanup.enter_context(ours)
            cleanup.callback(worker.join)
            cleanup.callback(worker.kill)
            workers[ours] = worker
        while workers:
            for pipe in wait(list(workers)):
                try:
                    message = pipe.recv()
                except EOFError:
                    raise IndexProblem(
                        "a worker stopped early, perhaps for lack of memory, and the index is as "
                        "it was; try fewer --processes"
                    ) from None
                if isinstance(message, OSError):
                    raise message
                if message is None:
                    del workers[pipe]
                else:
                    yield message


def _build_one(place: Path, site: Site, paths: list[str]) -> Iterator[Outcome]:
    folder = Path(site.folder)
    with segment_writer(place) as writer:
        for path in paths:
            version = version_of(folder / path)  # First, so that an edit meanwhile isn't missed.
            try:
                source = read_page(folder, path)
            except Unreadable as error:
                yield path, str(error)
                continue
            page = documents.read(source, site.selectors)
            reason = documents.why_unlisted(page)
            if not reason:
                for document in documents.documents_for(
                    path, source, page, site=tuple(site), selectors=site.selectors, version=version
                ):
                    writer.add_document(**document)
            yield path, reason


def _work(pipe: Connection, place: Path, site: Site, paths: list[str]) -> None:
    """Send each outcome, then None. When the parent is gone, sending fails and ends the work."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and stops us.
    try:
        for outcome in _build_one(place, site, paths):
            pipe.send(outcome)
        pipe.send(None)
    except OSError as error:
        with suppress(OSError):
            pipe.send(error)
