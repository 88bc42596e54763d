"""A model: it turns texts into vectors of length 1, and is known by those of a few fixed texts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..store.problems import ModelProblem
from ..store.record import ModelRecord
from ..weights import DEFAULT_MODEL

Vectors = NDArray[np.float32]

_NONSENSE = ["asdf qwerty zxcv", "xqzj wvkp fhgt", "blorf snargle wug", "mnb lkj 8x7q"]
"""They show how near a text comes to one that means nothing, which differs from model to model."""
_SENSE = ["The heron waits for a fish.", "How do I get my money back?"]
_GIBBERISH = """kwoeu, hdjsla pqmvne, tyiobx, ulfrga ckeo, vzanrpi, ejgtwy somqd bhluk, dfkgjh,
    ropxuc neiyf, imwatlz, gobrek, sdlfj akshd, yuncvo trjaemb"""
_LEAST_ALIKE = 0.95
"""Another processor, or the same model unquantized, gives nearly the same vectors."""


class Model:
    """:param source: a name on the hub, a folder's absolute path, or a function."""

    def __init__(self, source: str | Callable[[list[str]], Any]) -> None:
        self.name = source if isinstance(source, str) else None
        if isinstance(source, str):
            from .hub import loaded  # A function needs no fastembed.

            source = loaded(source)
        self._function = source
        self._probes = self._normalized(_NONSENSE + _SENSE)
        self.nonsense = self._probes[: len(_NONSENSE)]
        self.size = int(self._probes.shape[1])
        gibberish = np.concatenate([self.nonsense, self.vectors(_GIBBERISH.split(","))])
        self._no_sense = gibberish.mean(axis=0)
        sense = self._probes[len(_NONSENSE) :].mean(axis=0)
        self._halfway = (sense + self._no_sense) @ self._no_sense / 2

    def looks_like_gibberish(self, vector: Vectors) -> bool:
        """Random letters come near to any page of codes or numbers, so nearness can't tell."""
        return bool(vector @ self._no_sense > self._halfway)

    def record(self) -> ModelRecord:
        return ModelRecord(self.name, self._probes.astype("<f2").tobytes())

    def made(self, record: ModelRecord) -> bool:
        """Whether the vectors of the recorded model are this one's."""
        theirs = np.frombuffer(record.probes, "<f2").astype(np.float32)
        if theirs.size != self._probes.size:
            return False
        distances = ((theirs.reshape(self._probes.shape) - self._probes) ** 2).sum(axis=1)
        return bool(distances.max() <= 2 * (1 - _LEAST_ALIKE))

    def reads(self, text: str, lang: str | None = None) -> bool:
        """The default model knows English alone, and to it all other scripts look the same."""
        if self.name != DEFAULT_MODEL:
            return True
        letters = "".join(filter(str.isalpha, text))
        return lang in (None, "en") and 2 * len(letters.encode("ascii", "ignore")) > len(letters)

    def vectors(self, texts: list[str]) -> Vectors:
        if not texts:
            return np.zeros((0, self.size), np.float32)
        if (vectors := self._normalized(texts)).shape[1] != self.size:
            raise ModelProblem(f"the model gave vectors of {self.size} and of {vectors.shape[1]}")
        return vectors

    def _normalized(self, texts: list[str]) -> Vectors:
        given = self._function([text.encode(errors="replace").decode() for text in texts])
        fault = ModelProblem("the model must give one vector of numbers for each text, all as long")
        try:
            vectors = np.array(list(given), np.float32)
        except (TypeError, ValueError) as error:
            raise fault from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise fault
        return of_length_1(vectors)


def of_length_1(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return scaled
