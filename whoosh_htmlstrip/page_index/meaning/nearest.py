"""Finds the sections that are nearest in meaning to a text, by comparing it with every vector."""

from typing import Any, NamedTuple

import numpy as np

from whoosh_htmlstrip.core.internals.segments import remembered
from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.passages import sentences_in

from ..store import schema
from ..store.snapshot import Snapshot
from .embedding import row_type
from .model import Model, Vectors, of_length_1

_PIECES_KEPT = 200
_SENTENCES_COMPARED = 6


class Near(NamedTuple):
    """A section's nearest piece."""

    closeness: float
    """From 0, which is as near as nonsense comes to that piece, to 1."""
    span: Span
    """In the section's HTML."""


def nearest_sections(
    vector: Vectors, model: Model, snapshot: Snapshot, admitted: bytes | bytearray | None
) -> dict[int, Near]:
    """The nearest first. `admitted` is as for `Corpus`."""
    if not (parts := snapshot.derived(_parts, model)):
        return {}
    sections, spans = snapshot.derived(_places, model)
    closeness = np.concatenate([part.closeness(vector) for part, _ in parts])
    closeness[sections < 0] = 0
    if admitted is not None:
        closeness *= np.frombuffer(admitted, np.uint8)[sections]
    least = (
        np.partition(closeness, -_PIECES_KEPT)[-_PIECES_KEPT]
        if len(closeness) > _PIECES_KEPT
        else 0
    )
    rows = np.flatnonzero((closeness >= least) & (closeness > 0))
    found: dict[int, Near] = {}
    for row in rows[np.argsort(-closeness[rows], kind="stable")]:
        found.setdefault(
            int(sections[row]), Near(float(closeness[row]), tuple(spans[row].tolist()))
        )
    return found


def nearest_sentence(
    vector: Vectors, model: Model, section: Page, span: Span, heading: str | None
) -> Span:
    """The span of the sentence or the line, within this span of a section's HTML."""
    sentences = [each for each in sentences_in(section, span) if each[0] != heading]
    longest = sorted(sentences, key=lambda sentence: -len(sentence[0]))[:_SENTENCES_COMPARED]
    if len(longest) < 2:
        return longest[0][1] if longest else span
    likeness = model.passage_vectors([text for text, _ in longest]) @ vector
    return longest[int(likeness.argmax())][1]


class _SegmentVectors:
    """All that a segment has, deleted ones too."""

    def __init__(self, leaf: Any, size: int, nonsense: bytes) -> None:
        column = leaf.column_reader(schema.VECTORS)
        stored = {n: bytes(rows) for n, rows in enumerate(column) if rows}
        self.rows_in = {n: len(rows) // row_type(size).itemsize for n, rows in stored.items()}
        """By document, how many rows it has."""
        rows = np.frombuffer(b"".join(stored.values()), row_type(size))
        self.sections, self.spans = (
            rows["section"].copy(),
            np.stack([rows["start"], rows["end"]], 1),
        )
        self._vectors = of_length_1(rows["vector"].astype(np.float32))
        self._floor = (self._vectors @ np.frombuffer(nonsense, np.float32).reshape(-1, size).T).max(
            1
        )

    def closeness(self, vector: Vectors) -> Any:
        # For `@`, BLAS would start threads, which cost more than they save.
        likeness = np.einsum("ij,j->i", self._vectors, vector)
        return (likeness - self._floor) / (1 - self._floor).clip(0.05)


def _parts(snapshot: Snapshot, model: Model) -> list[tuple[_SegmentVectors, int]]:
    """Each with the number of its segment's first document."""
    leaves = dict(map(snapshot.leaf_of, snapshot.vector_documents.values()))
    arguments = model.size, model.nonsense.tobytes()
    return [
        (remembered(leaf, _SegmentVectors, *arguments), first) for leaf, first in leaves.items()
    ]


def _places(snapshot: Snapshot, model: Model) -> tuple[Any, Any]:
    """By row of `_parts`, its section's document, or -1 if it is deleted; and its span."""
    parts = snapshot.derived(_parts, model)
    page_of = {n: snapshot.by_path[path] for path, n in snapshot.vector_documents.items()}
    sections = []
    for part, first in parts:
        pages = np.array([page_of.get(first + n, -1) for n in part.rows_in], int)
        pages = np.repeat(pages, list(part.rows_in.values()))
        sections.append(np.where(pages < 0, -1, pages + 1 + part.sections))
    return np.concatenate(sections), np.concatenate([part.spans for part, _ in parts])
