"""A model turns texts into unit vectors, and is known by its vectors of a few fixed texts."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whoosh_htmlstrip.core.analysis.stemming import primary_subtag

from ..store.documents import Document, NewPage, documents_for
from ..store.models import ModelFiles
from ..store.problems import ModelProblem
from ..store.record import ModelRecord, Record
from ..store.schema import ENTRY, VECTORS, VECTORS_OF
from ..store.snapshot import Snapshot
from ..weights import DEFAULT_MODEL
from .configuration import Configuration
from .embedding import pieces_of, rows_for

Vectors = NDArray[np.float32]

_NONSENSE = ["asdf qwerty zxcv", "xqzj wvkp fhgt", "blorf snargle wug", "mnb lkj 8x7q"]
"""These texts show how near any text comes to nonsense, which differs from model to model."""
_SENSE = ["The heron waits for a fish.", "How do I get my money back?"]
_GIBBERISH = """kwoeu, hdjsla pqmvne, tyiobx, ulfrga ckeo, vzanrpi, ejgtwy somqd bhluk, dfkgjh,
    ropxuc neiyf, imwatlz, gobrek, sdlfj akshd, yuncvo trjaemb"""
_LEAST_ALIKE = 0.95
"""Another processor, or the same model unquantized, gives nearly the same vectors."""


class Model:
    """A model wraps a function from texts to vectors.

    One that was loaded by a name has the other arguments.
    """

    def __init__(
        self,
        function: Callable[[list[str]], Any],
        name: str | None = None,
        configuration: Configuration | None = None,
        files: ModelFiles | None = None,
    ) -> None:
        self._function, self.files = function, files
        self._query_prompt = configuration.query_prompt if configuration else ""
        self._passage_prompt = configuration.passage_prompt if configuration else ""
        self._was_misread = bool(configuration and configuration.was_misread)
        self._probes = self._normalized(self._passage_prompt, _NONSENSE + _SENSE)
        self.size = int(self._probes.shape[1])
        probes = self._probes.astype("<f2").tobytes()
        self.record = ModelRecord(name, probes, files and files.copy_name)

        self.nonsense = self.query_vectors(_NONSENSE)
        self._no_sense = self.query_vectors(_NONSENSE + _GIBBERISH.split(",")).mean(axis=0)
        sense = self.query_vectors(_SENSE).mean(axis=0)
        self._halfway = (sense + self._no_sense) @ self._no_sense / 2

    def query_vectors(self, texts: list[str]) -> Vectors:
        """Return a vector for each text that is searched for."""
        return self._vectors(self._query_prompt, texts)

    def passage_vectors(self, texts: list[str]) -> Vectors:
        """Return a vector for each text of a page."""
        return self._vectors(self._passage_prompt, texts)

    def vector_documents(
        self,
        record: Record,
        changes: Mapping[str, NewPage | None],
        last: Snapshot | None,
        reusable: Mapping[str, int],
        progress: Callable[[int, int], object],
    ) -> Iterator[Document]:
        """Yield a document of vectors for each new page, and for each stored one that has none."""
        paths = [path for path in changes if changes[path]]
        if last:
            paths += sorted(last.by_path.keys() - reusable - changes.keys())
        for done, path in enumerate(paths, 1):
            if new := changes.get(path):
                page, *sections = documents_for(new, record)
            elif last:
                first = last.by_path[path]
                page, *sections = map(
                    last.searcher.stored_fields, [first, *last.sections_of(first)]
                )
            pieces = pieces_of(page[ENTRY]["title"], sections, record.section_options)
            readable = [piece for piece in pieces if self.reads(piece[-1], page[ENTRY]["lang"])]
            earlier = last.vectors(reusable[path]) if last and path in reusable else b""
            rows = rows_for(readable, self.passage_vectors, self.size, earlier)
            yield {VECTORS_OF: path, VECTORS: rows}
            progress(done, len(paths))

    def looks_like_gibberish(self, vector: Vectors) -> bool:
        """Say whether a query's vector is nearer to those of random letters than to those of sense.

        Random letters come near to any page of codes or numbers, so closeness can't tell.
        """
        return bool(vector @ self._no_sense > self._halfway)

    def made(self, record: ModelRecord) -> bool:
        """Return whether the recorded model is this one: by its files, or else by its vectors."""
        if record.copy_name and self.files:
            return record.copy_name == self.files.copy_name
        if self._is_misread_in(record):  # The probes may be too alike to tell.
            return False
        theirs = np.frombuffer(record.probes, "<f2").astype(np.float32)
        if theirs.size != self._probes.size:
            return False
        distances = ((theirs.reshape(self._probes.shape) - self._probes) ** 2).sum(axis=1)
        return bool(distances.max() <= 2 * (1 - _LEAST_ALIKE))

    def check_made(self, record: ModelRecord) -> None:
        """Raise `ModelProblem` unless this model's vectors may be mixed with the index's."""
        if self._is_misread_in(record) and record.name == self.record.name:
            raise ModelProblem(
                f"release 1.3 made the index's vectors without the pooling, prompts or modules "
                f"that {record.name} asks for; make them anew with a writer's "
                "`set_meaning(True)`, or with `index --meaning`"
            )
        if not self.made(record):
            raise ModelProblem(
                f"the index has the vectors of another model ({record.name or 'a function'}); use "
                "that one, or replace them all with a writer's `set_meaning`, or with "
                "`index --model`"
            )

    def reads(self, text: str, lang: str | None = None) -> bool:
        """Say whether the model understands a text.

        The default model knows English alone, and to it all other scripts look the same.
        """
        if self.record.name != DEFAULT_MODEL:
            return True
        letters = "".join(filter(str.isalpha, text))
        is_english = not lang or primary_subtag(lang) == "en"
        return is_english and 2 * len(letters.encode("ascii", "ignore")) > len(letters)

    def _is_misread_in(self, record: ModelRecord) -> bool:
        """Say whether release 1.3 made the recorded vectors, and ran this model wrongly."""
        return self._was_misread and bool(record.name) and not record.copy_name

    def _vectors(self, prompt: str, texts: list[str]) -> Vectors:
        """Return the vectors of texts, and check that they are as long as the probes."""
        if not texts:
            return np.zeros((0, self.size), np.float32)
        if (vectors := self._normalized(prompt, texts)).shape[1] != self.size:
            raise ModelProblem(f"the model gave vectors of {self.size} and of {vectors.shape[1]}")
        return vectors

    def _normalized(self, prompt: str, texts: list[str]) -> Vectors:
        """Run the function, check what it gives, and scale each vector to length 1."""
        given = self._function([prompt + text.encode(errors="replace").decode() for text in texts])
        fault = ModelProblem("the model must give one vector of numbers for each text, all as long")
        try:
            vectors = np.array(list(given), np.float32)
        except (TypeError, ValueError) as error:
            raise fault from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise fault
        return of_length_1(vectors)


def of_length_1(vectors: Vectors) -> Vectors:
    """Return the vectors scaled to length 1, so that their dot product is their cosine."""
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return scaled
