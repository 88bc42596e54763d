"""Which model an index is searched and written with. Nothing is imported until one is needed."""

import os
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from ..weights import DEFAULT_MODEL
from .problems import ModelProblem
from .record import ModelRecord

if TYPE_CHECKING:
    from ..meaning.model import Model

Meaning: TypeAlias = bool | str | os.PathLike[str] | Callable[[list[str]], Any] | None


def model_for(meaning: Meaning, record: ModelRecord | None) -> "Model | None":
    """None stands for the model that the index names, if any; and True for that or the default."""
    source: Any = meaning
    if meaning is None or meaning is True:
        source = (record and record.name) or (meaning and DEFAULT_MODEL)
    elif isinstance(meaning, os.PathLike) or (
        isinstance(meaning, str) and (meaning.startswith(".") or os.path.isdir(meaning))
    ):
        source = os.path.abspath(meaning)
    elif not (meaning is False or isinstance(meaning, str) or callable(meaning)):
        raise TypeError(f"meaning takes True, a model's name or folder, or a function: {meaning!r}")
    if not source:
        return None
    return _named(source) if isinstance(source, str) else _loaded(source)


def fitting_model(given: "Model | None", record: ModelRecord) -> "Model | None":
    """The given one, or else the one that the index names. It can't name a function."""
    model = given or model_for(None, record)
    check_fit(model, record)
    return model


def check_fit(model: "Model | None", record: ModelRecord | None) -> None:
    if model and record and not model.made(record):
        raise ModelProblem(
            f"the index has the vectors of another model ({record.name or 'a function'}); use that "
            "one, or replace them all with a writer's `set_meaning`, or with `index --model`"
        )


def _loaded(source: str | Callable[[list[str]], Any]) -> "Model":
    try:
        from ..meaning.model import Model

        return Model(source)
    except ImportError as error:
        raise ModelProblem(
            f"search by meaning needs `pip install 'whoosh-htmlstrip[meaning]'` ({error})"
        ) from error


_named = lru_cache(maxsize=4)(_loaded)
