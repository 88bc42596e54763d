"""This module reads a folder's last commit, and changes the index all at once or not at all.

Opening an index takes longer than a search, so a snapshot is kept until another commit replaces it.
A Whoosh searcher is for one thread, so threads take turns with it. The folder may hold a user's own
files, and nothing is ever removed but a segment, a table of contents or a subfolder of ours.
"""

import errno
import math
import os
import re
import secrets
import shutil
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import FileStorage
from whoosh.util.filelock import try_for

from whoosh_htmlstrip.core.internals import commits
from whoosh_htmlstrip.core.internals.storages import ClosingStorage

from .building import segments_in
from .models import MODEL_FOLDER, ModelFiles, is_whole
from .problems import (
    DamagedIndex,
    IndexLocked,
    IndexProblem,
    LaterIndex,
    ModelProblem,
    NoIndex,
    OtherIndex,
)
from .record import FORMAT, Record
from .snapshot import Snapshot
from .upgrades import format_of, record_of

_SCRATCH = re.compile(r"MAIN-[0-9a-f]{32}\.building")
_SECONDS_BETWEEN_TRIES = 0.02
_SIGNS_OF_DAMAGE = None, errno.ENOENT, errno.EINVAL
"""A missing file, or an offset that is none. Any other error of the system is not the index's."""

_locks: dict[tuple[threading.Thread, Path], Any] = {}
"""The write locks of this process, by the thread that holds or awaits each, and by its folder."""


def _forget_locks() -> None:
    """Let go of the parent's locks in a forked child, or it would hold them after the parent."""
    while _locks:
        commits.forget_lock(_locks.popitem()[1])


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_locks)


@dataclass
class _Opened:
    """A process holds one snapshot open, with a lock by which its threads take turns."""

    turn: threading.RLock = field(default_factory=threading.RLock)
    snapshot: Snapshot | None = None
    version: object = None


class IndexFolder:
    """This class reads and changes the folder of an index.

    It is touched only when asked, and reading never creates an index.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.name = Path(folder)
        self.place = self.name.absolute()  # The program may change its directory.
        self._by_process: dict[int, _Opened] = {}

    @property
    def _opened(self) -> _Opened:
        """Return what this process has open. A forked child can't use what its parent has."""
        return self._by_process.setdefault(os.getpid(), _Opened())

    def exists(self) -> bool:
        """Return whether the folder has an index, of any program."""
        return bool(self._last_version())

    def create(self, record: Record) -> None:
        """Make an empty index, unless there is one."""
        if not self.exists():
            with self.locked(math.inf):
                if not self.exists():  # Else another process was first.
                    with self.scratch() as scratch:
                        commits.commit(self.place, record.as_schema(), [], scratch)

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Give the last commit, for this thread alone until the block ends."""
        opened = self._opened
        with opened.turn:
            try:
                version = self._last_version()
                if opened.snapshot is None or version != opened.version:
                    opened.snapshot, opened.version = self._reopen(), version
                yield opened.snapshot
            except (IndexProblem, MemoryError):
                raise
            except Exception:  # Whoosh has no one error for damage, and this may be a bug instead.
                self.check()
                raise

    def close(self) -> None:
        """Close the open snapshot, if there is one."""
        opened = self._opened
        with opened.turn:
            if opened.snapshot:
                opened.snapshot.searcher.close()
            opened.snapshot = None

    def check(self) -> None:
        """Raise `DamagedIndex` unless each segment is as we wrote it. It reads them all."""
        with self._reading(), suppress(FileNotFoundError):  # A later commit has dropped a file.
            for segment in self._segments():
                expected = getattr(segment, "checksum", None)  # Stock Whoosh writes none.
                if expected not in (None, _checksum(self.place / commits.file_of(segment))):
                    raise self._damaged()

    @contextmanager
    def locked(self, timeout: float) -> Iterator[None]:
        """Keep other writers out, those of stock Whoosh too."""
        holder = threading.current_thread(), self.place.resolve()
        if holder in _locks:
            raise IndexLocked(
                f"this thread is writing to {self.name} already; end that writer first"
            )
        with ExitStack() as held:
            held.callback(_locks.pop, holder, None)
            with self._writing():
                self.place.mkdir(parents=True, exist_ok=True)
                lock = _locks[holder] = FileStorage(str(self.place)).lock(commits.LOCK_FILE)
                if not try_for(lock.acquire, timeout, _SECONDS_BETWEEN_TRIES):
                    raise IndexLocked(
                        f"another process is writing to {self.name}, or another thread"
                    )
            held.callback(self._unlock, lock)
            yield

    def _unlock(self, lock: Any) -> None:
        if lock not in list(_locks.values()):  # We are a forked child, and it is our parent's.
            return
        if os.name == "nt":  # Windows removes a file only if no process has it open.
            lock.release()
            self._remove_unused_lock_file()
        else:  # After the release, the file might be the next writer's lock.
            self._remove_unused_lock_file()
            lock.release()

    def _remove_unused_lock_file(self) -> None:
        with suppress(OSError, IndexProblem):
            if not self.exists():  # A first run that fails leaves nothing.
                (self.place / commits.LOCK_FILE).unlink()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Give a folder to build in, while locked. Only what `commit` takes from it stays."""
        scratch = self.place / f"MAIN-{secrets.token_hex(16)}.building"
        with self._writing():
            self._tidy()  # After a writer that was killed.
            try:
                scratch.mkdir()
                yield scratch
            finally:
                self._tidy()

    def commit(
        self, scratch: Path, record: Record, kept: list[Any], check: Callable[[], None]
    ) -> None:
        """Commit the kept segments, together with the new segments that were built in `scratch`.

        :param check: is called at the last moment, and may raise to stop the commit.
        """
        segments = list(kept)
        for file, segment in segments_in(scratch):
            segment.checksum = _checksum(file)
            commits.move_durably(file, self.place)
            segments.append(segment)
        check()
        if not all((self.place / commits.file_of(segment)).exists() for segment in segments):
            raise self._damaged()
        commits.commit(self.place, record.as_schema(), segments, scratch)

    def has_model(self, files: ModelFiles) -> bool:
        """Return whether the index has a whole copy of a model's files."""
        copy = self.place / files.copy_name
        with self._reading():
            return files.folder.resolve() == copy.resolve() or is_whole(copy)

    def copy_model(self, files: ModelFiles, scratch: Path) -> None:
        """Put a copy of a model's files in place, for the coming commit to name."""
        copy, staged = self.place / files.copy_name, scratch / files.copy_name
        for name in files.names:
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            file = shutil.copyfile(files.folder / name, scratch / Path(name).name)
            commits.move_durably(file, (staged / name).parent)
        if not is_whole(staged):
            raise ModelProblem(f"the model in {files.folder} changed while it was copied")
        if copy.exists():
            shutil.rmtree(copy)
        staged.rename(copy)

    def check_model(self, copy_name: str) -> None:
        """Raise `DamagedIndex` unless the copy of the model is as we wrote it."""
        with self._reading():
            if not is_whole(self.place / copy_name):
                raise DamagedIndex(f"the index in {self.name} is damaged: its model is not whole")

    def pinned(self) -> "IndexFolder":
        """Return this folder with its symbolic links resolved, so that it can't be redirected."""
        pinned = IndexFolder(self.name)
        pinned.place = self.place.resolve()
        return pinned

    def last_commit(self) -> bytes:
        """Return the table of contents. It is empty if there is no index."""
        with self._reading(), suppress(FileNotFoundError):
            table = commits.last_table(self.place)
            return table.read_bytes() if table else b""
        return b""

    def record(self) -> Record:
        """Return the record of the last commit. It can be read even if segments are damaged."""
        schema = self._read(lambda index: index.schema)
        if (number := format_of(schema)) is None:
            raise OtherIndex(f"the index in {self.name} is another program's")
        if number > FORMAT:
            raise self._later()
        return record_of(schema, leaves=[])

    def open_searcher(self) -> Any:
        """Return a Whoosh searcher of the last commit, whatever program wrote it."""
        return self._read(lambda index: index.searcher())

    def _read(self, read: Callable[[Any], Any]) -> Any:
        """Call `read` with the Whoosh index, and again if a commit replaces that meanwhile."""
        while version := self._last_version():
            try:
                with self._reading(), ExitStack() as on_error:
                    found = read(self._open_index(on_error.push(ClosingStorage(self.place))))
                    on_error.pop_all()
                    return found
            except (IndexProblem, MemoryError):
                raise
            except Exception as error:  # Unpickling damaged bytes can raise anything.
                if self._last_version() == version:  # Else a commit took the files as we read.
                    raise self._damaged() from error
        raise NoIndex(f"there is no index in {self.name}")

    def _open_index(self, storage: ClosingStorage) -> Any:
        try:
            return storage.open_index()
        except (ImportError, AttributeError) as error:  # Its schema names a class that we lack.
            if "whoosh_htmlstrip" in str(error):
                raise self._later() from error
            raise OtherIndex(f"the index in {self.name} is another program's: {error}") from error

    def _reopen(self) -> Snapshot:
        """Open the last commit, and close the snapshot that was open.

        The old one is closed last, so that what is cached for its segments carries over.
        """
        with ExitStack() as on_error, closing(self):
            self.record()  # Another program's index is not ours to call damaged.
            snapshot = Snapshot(on_error.enter_context(self.open_searcher()))
            on_error.pop_all()
        return snapshot

    def _last_version(self) -> tuple[object, ...]:
        """Return the name and status of the table of contents, which change with each commit."""
        with self._reading():
            while table := commits.last_table(self.place):
                with suppress(FileNotFoundError):  # Unless a commit has just replaced it.
                    status = table.stat()
                    return table, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
                if table.is_symlink():
                    raise self._damaged()
        return ()

    def _segments(self) -> list[Any]:
        with self.open_searcher() as searcher:
            leaves = searcher.reader().leaf_readers()
            return [leaf.segment() for leaf, _ in leaves if leaf.doc_count_all()]

    def _tidy(self) -> None:
        """Remove scratch folders, and the files and models that the last commit doesn't use."""
        subfolders = self._subfolders(_SCRATCH)
        with suppress(DamagedIndex):  # Then we can't tell which files are in use.
            for file in commits.unused_files(self.place, self._segments() if self.exists() else []):
                with suppress(OSError):  # On Windows a search may have it open.
                    file.unlink()
            copies = self._subfolders(MODEL_FOLDER)
            model = self.record().model if copies and self.exists() else None
            subfolders += [name for name in copies if not model or name != model.copy_name]
        for name in subfolders:
            shutil.rmtree(self.place / name, ignore_errors=True)

    def _subfolders(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.fullmatch, os.listdir(self.place)))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Turn an error of the system, such as a full disk, into one that names the index."""
        try:
            yield
        except OSError as error:
            if error.errno == errno.ENOMEM:
                raise MemoryError from error
            raise IndexProblem(f"can't write the index in {self.name}: {error}") from error

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Name an error of the system, such as too many open files, and don't call it damage."""
        try:
            yield
        except OSError as error:
            if error.errno in _SIGNS_OF_DAMAGE:
                raise
            raise IndexProblem(f"can't read the index in {self.name}: {error}") from error

    def _later(self) -> LaterIndex:
        return LaterIndex(
            f"the index in {self.name} was written by a later release of whoosh-htmlstrip; "
            "upgrade the package to open it"
        )

    def _damaged(self) -> DamagedIndex:
        return DamagedIndex(f"the index in {self.name} is damaged, or another program's")


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
