"""Loads a named model: from the index's own copy, from its folder, or by way of the hub."""

import os
from contextlib import suppress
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
"""By the digest of its files, so that indexes with copies of one model share its memory."""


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
        try:
            return _from_copy(index_folder / own.copy_name, name)
        except ModelProblem as problem:
            if not download:
                raise _not_in_index(name, problem, "--rebuild") from problem
    if download:
        return _from_origin(name, own)
    if not (folder := Path(name) if os.path.isabs(name) else hub.cached(name)):
        raise _not_in_index(name, "it is not in the hub's cache either")
    try:
        return _from_folder(folder, name, own)
    except ModelProblem as problem:
        raise _not_in_index(name, problem) from problem


def _from_copy(folder: Path, name: str) -> Model:
    model = _opened(folder, name, is_in_use=True)
    if model.record.copy_name != folder.name:
        raise ModelProblem(f"the files in {folder} have changed")
    return model


def _from_origin(name: str, own: ModelRecord | None) -> Model:
    if os.path.isabs(name):
        return _from_folder(Path(name), name, own)
    if folder := hub.cached(name):
        with suppress(ModelProblem):  # The cache may have only some of its files.
            return _from_folder(folder, name, own)
    return _from_folder(hub.downloaded(name), name, own)


def _from_folder(folder: Path, name: str, own: ModelRecord | None) -> Model:
    if own and (model := _opened(folder, name, is_in_use=True)).made(own):
        return model
    return _opened(folder, name, is_in_use=False)


def _opened(folder: Path, name: str, is_in_use: bool) -> Model:
    """Return the model in a folder, which is read again only if a file has changed.

    :param is_in_use: an index has its vectors. Where its files name no pooling, those are means.
    """
    try:
        files = [file for pattern in ("*", "*/*") for file in folder.glob(pattern)]
        statuses = {file: file.stat() for file in files if file.is_file()}
        state = frozenset((file, s.st_size, s.st_mtime_ns) for file, s in statuses.items())
        return _read(folder, name, is_in_use, state)
    except (ModelProblem, MemoryError):
        raise
    except Exception as error:  # The ONNX runtime and the tokenizer raise no narrower kind.
        raise ModelProblem(f"can't load the model in {folder}; get it anew: {error}") from error


@lru_cache(maxsize=64)
def _read(folder: Path, name: str, is_in_use: bool, state: object) -> Model:
    configuration = Configuration(folder)
    is_default = name == DEFAULT_MODEL or configuration.exported_from == _DEFAULT_EXPORTED_FROM
    usual_pooling = "mean" if is_default or is_in_use else None
    files = ModelFiles.of(folder, configuration.files)
    key = files.copy_name, usual_pooling
    encoder = _encoders[key] = _encoders.get(key) or Encoder(configuration, usual_pooling)
    return Model(encoder, name, configuration, files)


def _not_in_index(name: str, cause: object, flag: str = "--meaning") -> ModelProblem:
    return ModelProblem(
        f"the index has no usable copy of its model, {name} ({cause}). Have it fetch the model, "
        f"with `index {flag}` or by opening it with `meaning=True`"
    )
