"""These Whoosh storages leave no file open, since Windows can't remove or move an open file."""

import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from whoosh.filedb.filestore import FileStorage


class ClosingStorage(FileStorage):  # type: ignore[misc]
    """This storage closes all of its files when its `with` block ends.

    A Whoosh reader or writer that fails leaves its files open.
    """

    def __init__(self, folder: Path) -> None:
        # With mmap, Whoosh copies each file into memory, and may leave it mapped after closing it.
        super().__init__(str(folder), supports_mmap=False)
        self._files: list[Any] = []

    def create_file(self, name: str, **options: Any) -> Any:
        return self._tracked(super().create_file(name, **options))

    def open_file(self, name: str, **options: Any) -> Any:
        return self._tracked(super().open_file(name, **options))

    def _tracked(self, stream: Any) -> Any:
        self._files.append(stream.file)
        return stream

    def __exit__(self, *details: object) -> None:
        for file in self._files:
            with suppress(OSError):  # On a full disk the last write fails, but the file closes.
                file.close()


class ScratchStorage(ClosingStorage):
    """This storage holds indexes that are being built, and whose files are then moved into place.

    `tempfile` won't do for their folders. On Windows, a file keeps the owner-only access list of a
    temporary folder when it is moved out, so a server that runs as another user could not read it.
    """

    def temp_storage(self, name: str | None = None) -> Self:
        """Make a subfolder, and return a storage whose files are closed together with ours."""
        storage = type(self)(Path(self.folder, name or secrets.token_hex(8)))
        storage._files = self._files
        storage.create()
        return storage

    def lock(self, name: str) -> Any:
        return threading.Lock()  # No other process writes here, so the lock needs no file.
