"""The store knows only this of search by meaning: a model's files, and what a writer asks of it."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

from .documents import Document, NewPage
from .record import ModelRecord, Record
from .snapshot import Snapshot

Meaning: TypeAlias = bool | str | os.PathLike[str] | Callable[[list[str]], Any] | None
EmbeddingProgress = Callable[[int, int], object]
"""A function that is called with how many pages have been embedded, and of how many."""

MODEL_FOLDER = re.compile(r"MAIN-[0-9a-f]{32}\.model")


class ModelFiles(NamedTuple):
    """This class describes the files that a model is made of."""

    folder: Path
    names: list[str]
    copy_name: str
    """The name of the index's subfolder that holds a copy of them. It has their digest."""

    @classmethod
    def of(cls, folder: Path, names: Iterable[str]) -> Self:
        """Read the files with these names, to work out their digest. That is a stored format."""
        names, digest = sorted(names), hashlib.sha256()
        for name in names:
            with (folder / name).open("rb") as stream:
                digest.update(name.encode() + hashlib.file_digest(stream, "sha256").digest())
        return cls(folder, names, f"MAIN-{digest.hexdigest()[:32]}.model")


def is_whole(copy: Path) -> bool:
    """Return whether an index's copy of a model still has the digest that it is named by."""
    # A file manager may have added hidden files.
    names = [file.relative_to(copy).as_posix() for file in copy.rglob("[!.]*") if file.is_file()]
    return ModelFiles.of(copy, names).copy_name == copy.name


class Embedder(Protocol):
    """An embedder is a model, as a writer uses it."""

    record: ModelRecord
    files: ModelFiles | None

    def made(self, record: ModelRecord) -> bool:
        """Return whether the vectors of the recorded model are this one's."""

    def check_made(self, record: ModelRecord) -> None:
        """Raise `ModelProblem` unless the vectors of the recorded model are this one's."""

    def vector_documents(
        self,
        record: Record,
        changes: Mapping[str, NewPage | None],
        last: Snapshot | None,
        reusable: Mapping[str, int],
        progress: EmbeddingProgress,
    ) -> Iterator[Document]:
        """Give a document of vectors for each new page, and for each stored one that has none.

        :param reusable: by path, the documents in `last` whose vectors are this model's.
        """


class ModelSource(Protocol):
    """A writer gets its model from a model source."""

    def choose(self, meaning: Meaning, record: ModelRecord | None) -> Embedder | None:
        """Return the model that a user's `meaning` argument stands for."""

    def model_of(self, record: ModelRecord, *, download: bool) -> Embedder | None:
        """Return the model to use for an index's vectors. It is None for a function not given."""
