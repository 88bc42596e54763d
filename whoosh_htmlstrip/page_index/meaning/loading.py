"""Loads a named model: from the index's own copy, from its folder, or by way of the hub."""

import os
from functools import lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

from ..store.models import ModelFiles
from ..store.problems import ModelProblem
from ..store.record import ModelRecord
from ..weights import DEFAULT_MODEL
from . import hub
from .configuration import Configuration
from .encoder import Encoder
from .model import Model

_DEFAULT_EXPORTED_FROM = "sentence-transformers/all-MiniLM-L6-v2"
"""The default model's files don't say that it pools by the mean, but its original's do."""

_encoders: WeakValueDictionary[tuple[str, str | None], Encoder] = WeakValueDictionary()
"""The encoders by the digest of their files, so that copies of one model share their memory."""


def load(
    name: str, record: ModelRecord | None, index_folder: Path | None, *, download: bool
) -> Model:
    """Return the model with this name on the hub, or in the folder with this absolute path.

    :param record: the index's present model. If it has this name, its copy is used.
    :param download: False is for a search. It uses no network, and no other files than the
        index's copy, unless the index is of release 1.3, which made none.
    """
    own = record if record and record.name == name else None
    if own and own.copy_name and index_folder:
        copy = index_folder / own.copy_name
        try:
            model = _opened(copy, name, is_in_use=True)
            if not model.made(own):
                raise ModelProblem(f"the files in {copy} have changed")
            return model
        except ModelProblem as problem:
            if not download:
                raise _not_in_index(name, problem, "--rebuild") from problem
    is_folder = os.path.isabs(name)
    try:
        return _from_folder(Path(name) if is_folder else hub.cached(name), name, own)
    except ModelProblem as problem:  # The hub's cache may have only some of its files.
        if not download:
            raise _not_in_index(name, problem, "--meaning") from problem
        if is_folder:
            raise
    return _from_folder(hub.downloaded(name), name, own)


def _from_folder(folder: Path, name: str, own: ModelRecord | None) -> Model:
    """Return the model in a folder, run as the index ran it if it made the index's vectors."""
    if own and (model := _opened(folder, name, is_in_use=True)).made(own):
        return model
    return _opened(folder, name, is_in_use=False)


def _opened(folder: Path, name: str, is_in_use: bool) -> Model:
    """Return the model in a folder, which is read again only if a file has changed.

    :param is_in_use: an index has its vectors. Where its files name no pooling, those are means.
    """
    try:
        statuses = {f: f.stat() for glob in ("*", "*/*") for f in folder.glob(glob) if f.is_file()}
        state = frozenset((file, s.st_size, s.st_mtime_ns) for file, s in statuses.items())
        return _read(folder, name, is_in_use, state)
    except (ModelProblem, MemoryError):
        raise
    except Exception as error:  # The ONNX runtime and the tokenizer raise no narrower kind.
        raise ModelProblem(f"can't load the model in {folder}; get it anew: {error}") from error


@lru_cache(maxsize=64)
def _read(folder: Path, name: str, is_in_use: bool, state: object) -> Model:
    """Load the model in a folder. `state` is only there to key the cache by the files' times."""
    configuration = Configuration(folder)
    is_default = name == DEFAULT_MODEL or configuration.exported_from == _DEFAULT_EXPORTED_FROM
    usual_pooling = "mean" if is_default or is_in_use else None
    files = ModelFiles.of(folder, configuration.files)
    key = files.copy_name, usual_pooling
    encoder = _encoders[key] = _encoders.get(key) or Encoder(configuration, usual_pooling)
    return Model(encoder, name, configuration, files)


def _not_in_index(name: str, cause: object, flag: str) -> ModelProblem:
    return ModelProblem(
        f"the index has no usable copy of its model, {name} ({cause}). Have it fetch the model, "
        f"with `index {flag}` or by opening it with `meaning=True`"
    )
