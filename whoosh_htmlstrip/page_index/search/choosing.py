"""Decides which model a `PageIndex` searches and writes with, and imports none until it must."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..store.models import Meaning
from ..store.problems import ModelProblem
from ..store.record import ModelRecord
from ..weights import DEFAULT_MODEL

if TYPE_CHECKING:
    from ..meaning.model import Model


class ModelChooser:
    """A chooser picks among the models in an index's folder and the functions that it was given."""

    def __init__(self, index_folder: Path) -> None:
        self._index_folder = index_folder
        self._functions: list[Model] = []
        """The latest first. The earlier ones stay, since a writer may be cancelled."""

    def choose(self, meaning: Meaning, record: ModelRecord | None) -> "Model | None":
        """Return the model that `meaning` stands for. True is the index's, or else the default."""
        if not meaning and isinstance(meaning, bool | str | None):
            return None
        if meaning is True:
            name = (record and record.name) or DEFAULT_MODEL
        elif isinstance(meaning, str | os.PathLike):
            is_folder = not isinstance(meaning, str) or meaning[0] == "." or os.path.isdir(meaning)
            name = os.path.abspath(meaning) if is_folder else os.fspath(meaning)
        elif callable(meaning):
            with _naming_the_extra():
                from ..meaning.model import Model  # A function needs only numpy.

            self._functions.insert(0, model := Model(meaning))
            return model
        else:
            raise TypeError(
                f"meaning takes True, a model's name or folder, or a function: {meaning!r}"
            )
        with _naming_the_extra():
            from ..meaning.loading import load

        # A folder that the user names may hold a newer model than the index's copy.
        rereads = meaning is not True and os.path.isdir(name)
        return load(name, record, None if rereads else self._index_folder, download=True)

    def model_of(self, record: ModelRecord, *, download: bool) -> "Model | None":
        """Return the model to use for an index's vectors. It is None for a function not given."""
        for function in self._functions:
            if function.made(record):
                return function
        if not record.name:
            return next(iter(self._functions), None)
        with _naming_the_extra():
            from ..meaning.loading import load

        return load(record.name, record, self._index_folder, download=download)


@contextmanager
def _naming_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ModelProblem(
            f"search by meaning needs `pip install 'whoosh-htmlstrip[meaning]'` ({error})"
        ) from error
