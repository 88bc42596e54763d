"""Finds the sections that are nearest in meaning to a text, by comparing it with every vector."""

from typing import Any, NamedTuple

import numpy as np

from whoosh_htmlstrip.core.internals.segments import remembered
from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.passages import sentences_in

from ..store.schema import VECTORS
from ..store.snapshot import Snapshot
from .embedding import row_type
from .model import Model, Vectors, of_length_1

_PIECES_KEPT = 200
_SENTENCES_COMPARED = 6


class VectorHit(NamedTuple):
    """A vector hit is the piece of a section that is nearest to a query."""

    closeness: float
    """It runs from 0, which is as near as nonsense comes to that piece, to 1."""
    span: Span
    """The piece's span in the section's HTML."""


class QueryVector:
    """This class holds the vector of a typed text.

    This class is all that a search knows of vectors.
    """

    def __init__(self, text: str, model: Model) -> None:
        self._model, (self._vector,) = model, model.query_vectors([text])
        self.is_gibberish = model.looks_like_gibberish(self._vector)

    def nearest_sections(
        self, snapshot: Snapshot, admitted: bytes | bytearray | None
    ) -> dict[int, VectorHit]:
        """Return the hit of each section that has one of the nearest pieces, the nearest first.

        :param admitted: by document number, 1 for each that may be seen. None admits all.
        """
        if not snapshot.vector_documents:
            return {}
        segments, sections, spans = snapshot.derived(_pieces, self._model)
        closeness = np.concatenate([segment.closeness(self._vector) for segment in segments])
        closeness[sections < 0] = 0
        if admitted is not None:
            closeness *= np.frombuffer(admitted, np.uint8)[sections]
        # All the pieces that tie with the last are kept, so that their order decides nothing.
        least = np.sort(closeness)[-_PIECES_KEPT:].min(initial=np.inf)
        rows = np.flatnonzero((closeness >= least) & (closeness > 0))
        hits: dict[int, VectorHit] = {}
        for row in rows[np.argsort(-closeness[rows], kind="stable")]:
            hit = VectorHit(float(closeness[row]), tuple(spans[row].tolist()))
            hits.setdefault(int(sections[row]), hit)
        return hits

    def nearest_sentence(self, section: Page, span: Span, heading: str | None) -> Span:
        """Return the span of the nearest sentence or line within a span of a section's HTML."""
        sentences = [each for each in sentences_in(section, span) if each[0] != heading]
        longest = sorted(sentences, key=lambda sentence: -len(sentence[0]))[:_SENTENCES_COMPARED]
        if len(longest) < 2:
            return longest[0][1] if longest else span
        cosines = self._model.passage_vectors([text for text, _ in longest]) @ self._vector
        return longest[int(cosines.argmax())][1]


class _SegmentVectors:
    """This class holds the vectors of one segment, deleted ones too.

    They are read once for all commits.
    """

    def __init__(self, leaf: Any, size: int, nonsense: bytes) -> None:
        stored = list(map(bytes, leaf.column_reader(VECTORS)))
        rows = np.frombuffer(b"".join(stored), row_type(size))
        self.documents = np.repeat(range(len(stored)), [len(s) // rows.itemsize for s in stored])
        """For each row, the number in the segment of the document that holds it."""
        self.sections, self.spans = rows["section"].copy(), rows["span"].copy()
        self._vectors = of_length_1(rows["vector"].astype(np.float32))
        self._floor = (self._vectors @ np.frombuffer(nonsense, "f4").reshape(-1, size).T).max(1)
        """For each row, its greatest cosine with a text that means nothing."""

    def closeness(self, vector: Vectors) -> Any:
        """Return the closeness of each row to a vector."""
        # For `@`, BLAS would start threads, which cost more than they save.
        cosines = np.einsum("ij,j->i", self._vectors, vector)
        return (cosines - self._floor) / (1 - self._floor).clip(0.05)


def _pieces(snapshot: Snapshot, model: Model) -> tuple[list[_SegmentVectors], Any, Any]:
    """Return a commit's vectors, and for each of their rows its section and its span.

    The section is a document number, or -1 if the row is deleted.
    """
    page_of = np.full(len(snapshot.page_of), -1)
    for path, document in snapshot.vector_documents.items():
        page_of[document] = snapshot.by_path[path]
    segments, sections = [], []
    for leaf, first in dict(map(snapshot.leaf_of, snapshot.vector_documents.values())).items():
        segment = remembered(leaf, _SegmentVectors, model.size, model.nonsense.tobytes())
        pages = page_of[first + segment.documents]
        segments.append(segment)
        sections.append(np.where(pages < 0, -1, pages + 1 + segment.sections))
    return segments, np.concatenate(sections), np.concatenate([each.spans for each in segments])
