"""The index's folder: reading its last commit, and changing it all at once or not at all.

Opening an index takes longer than a search, so a snapshot is kept until another commit replaces it.
A Whoosh searcher is for one thread, so threads take turns with it. The folder may hold a user's own
files, and nothing is ever removed but a segment, a table of contents or our scratch folder.
"""

import errno
import os
import re
import secrets
import shutil
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import FileStorage

from ..internals import commits
from .building import segments_in
from .problems import DamagedIndex, IndexLocked, IndexProblem, NoIndex, OtherIndex
from .schema import Settings
from .snapshot import Snapshot

_SCRATCH = re.compile(r"MAIN-[0-9a-f]{32}\.building")


class PageStore:
    """It touches the folder only when asked, and reading never creates an index."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.place = self.folder.absolute()  # The program may change its directory.
        self._turn = threading.RLock()
        self._snapshot: Snapshot | None = None
        self._version: object = None

    def exists(self) -> bool:
        return commits.last_table(self.place) is not None

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """The last commit, for this thread alone until the block ends."""
        with self._turn:
            # A forked process shares its parent's places in the files, so it opens its own.
            version = self._last_version(), os.getpid()
            if self._snapshot is None or version != self._version:
                self.close()
                self._snapshot, self._version = self._open(), version
            try:
                yield self._snapshot
            except (IndexProblem, MemoryError):
                raise
            except Exception:  # Whoosh has no one error for damage, and this may be a bug instead.
                self.check()
                raise

    def close(self) -> None:
        with self._turn:
            if self._snapshot:
                self._snapshot.searcher.close()
            self._snapshot = None

    def check(self) -> None:
        """Raise `DamagedIndex` unless each segment is as we wrote it. It reads them all."""
        with suppress(FileNotFoundError):  # A later commit has dropped a file.
            for segment in self._segments():
                expected = getattr(segment, "checksum", None)  # Stock Whoosh writes none.
                if expected not in (None, _checksum(self.place / commits.file_of(segment))):
                    raise self._damaged()

    @contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        """Keep other writers out, those of stock Whoosh too."""
        with self._writing():
            self.place.mkdir(parents=True, exist_ok=True)
            lock = FileStorage(str(self.place)).lock(commits.LOCK_FILE)
            if not lock.acquire(blocking=wait):
                raise IndexLocked(f"another process is writing to {self.folder}, or this one is")
        try:
            yield
        finally:
            if not self.exists():  # A first run that fails leaves nothing.
                with suppress(OSError):
                    (self.place / commits.LOCK_FILE).unlink()
            lock.release()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder to build in, while locked. Nothing stays of it that `commit` has not taken."""
        scratch = self.place / f"MAIN-{secrets.token_hex(16)}.building"
        with self._writing():
            self._tidy()  # After a writer that was killed.
            try:
                scratch.mkdir()
                yield scratch
            finally:
                self._tidy()

    def commit(self, scratch: Path, settings: Settings, kept: list[Any]) -> None:
        """Make the index of the kept segments, and those of the indexes in `scratch`."""
        segments = list(kept)
        for file, segment in segments_in(scratch):
            segment.checksum = _checksum(file)
            commits.move_durably(file, self.place)
            segments.append(segment)
        commits.commit(self.place, settings.schema, segments, scratch)

    def schema(self) -> Any:
        """That of the last commit. It can be read even if the segments are damaged."""
        return self._read(lambda index: index.schema)

    def open_searcher(self) -> Any:
        """A Whoosh searcher of the last commit, whatever program wrote it."""
        return self._read(lambda index: index.searcher())

    def _read(self, read: Callable[[Any], Any]) -> Any:
        while version := self._last_version():
            try:
                return read(self._open_index())
            except PermissionError as error:
                raise IndexProblem(f"can't read the index in {self.folder}: {error}") from error
            except (OtherIndex, MemoryError):
                raise
            except Exception as error:  # Unpickling damaged bytes can raise anything.
                if self._last_version() == version:  # Else a commit took the files as we read.
                    raise self._damaged() from error
        raise NoIndex(f"there is no index in {self.folder}")

    def _open_index(self) -> Any:
        try:
            # With mmap, Whoosh copies every file that it opens into memory.
            return FileStorage(str(self.place), supports_mmap=False).open_index()
        except (ImportError, AttributeError) as error:  # Its schema names a class that we lack.
            raise OtherIndex(f"the index in {self.folder} is another program's: {error}") from error

    def _open(self) -> Snapshot:
        searcher = self.open_searcher()
        with ExitStack() as cleanup:
            cleanup.callback(searcher.close)
            if not Settings.fit(searcher.schema):
                raise OtherIndex(
                    f"the index in {self.folder} is another program's, "
                    "or an older site index, which `whoosh-htmlstrip search` upgrades"
                )
            try:
                snapshot = Snapshot(searcher)
            except Exception:  # As in `snapshot`.
                self.check()
                raise
            cleanup.pop_all()
        return snapshot

    def _last_version(self) -> tuple[object, ...]:
        """It differs after any commit, even if another index has taken this one's place."""
        while table := commits.last_table(self.place):
            with suppress(FileNotFoundError):  # Unless a commit has just replaced it.
                status = table.stat()
                return table, status.st_ino, status.st_mtime_ns
            if table.is_symlink():
                raise self._damaged()
        return ()

    def _segments(self) -> list[Any]:
        with self.open_searcher() as searcher:
            leaves = searcher.reader().leaf_readers()
            return [leaf.segment() for leaf, _ in leaves if leaf.doc_count_all()]

    def _tidy(self) -> None:
        unused = [path for path in self.place.iterdir() if _SCRATCH.fullmatch(path.name)]
        with suppress(DamagedIndex):  # Then we can't tell which files are in use.
            unused += commits.unused_files(self.place, self._segments() if self.exists() else [])
        for path in unused:
            with suppress(OSError):  # On Windows a search may have it open.
                if _SCRATCH.fullmatch(path.name):
                    shutil.rmtree(path)
                else:
                    path.unlink()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno == errno.ENOMEM:
                raise MemoryError from error
            raise IndexProblem(f"can't write the index in {self.folder}: {error}") from error

    def _damaged(self) -> DamagedIndex:
        return DamagedIndex(f"the index in {self.folder} is damaged, or another program's")


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
