"""The documents that hold pages' vectors: one for a page, with a row for each piece of its text.

They stand apart from the page's own documents, so that an index gains or loses them without its
pages being indexed again.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..analysis.stemming import primary_subtag
from ..page.options import Options
from ..page.page import Page
from ..page.passages import is_mostly_links, passages_of
from ..page.sections import sections_to_index
from ..store import schema
from ..store.documents import Document, NewPage, read, title_of, unpacked
from ..store.record import Record
from ..store.snapshot import Snapshot
from .model import Model

_PIECE_LENGTH = 500
"""Characters. A vector of more would blur what each sentence says."""
_LONGEST_CONTEXT = 150


class _PageText(NamedTuple):
    path: str
    title: str
    lang: str | None
    sections: list[tuple[str | None, str]]
    """The heading and the HTML of each."""


def row_type(size: int) -> Any:
    """A stored format. `start:end` is the piece's span in the HTML of its section."""
    place = [("section", "<i4"), ("start", "<i4"), ("end", "<i4")]
    return np.dtype([*place, ("digest", "V8"), ("vector", "i1", (size,))])


def vector_documents(
    model: Model,
    settings: Record,
    changes: Mapping[str, NewPage | None],
    last: Snapshot | None,
    reusable: Mapping[str, int],
    progress: Callable[[int, int], object],
) -> Iterator[Document]:
    """For the new pages, and for the stored ones that have none.

    :param reusable: by path, the documents in `last` whose vectors are this model's.
    """
    new = [page for page in changes.values() if page]
    lacking = sorted(last.by_path.keys() - reusable.keys() - changes.keys()) if last else []

    def texts() -> Iterator[_PageText]:
        yield from (_new_text(page, settings) for page in new)
        yield from (_stored_text(last, last.by_path[path]) for path in lacking if last)

    for done, text in enumerate(texts(), 1):
        earlier = last.vectors(reusable[text.path]) if last and text.path in reusable else b""
        rows = _rows(text, settings.section_options, model, earlier)
        yield {schema.VECTORS_OF: text.path, schema.VECTORS: rows}
        progress(done, len(new) + len(lacking))


def _new_text(new: NewPage, settings: Record) -> _PageText:
    page = read(unpacked(new.packed_source), settings.options.adding(*new.selectors))
    title = (title_of(page) if new.title is None else new.title) or new.path
    sections = [(section.heading, section.html) for section in sections_to_index(page)]
    return _PageText(new.path, title, new.lang or page.lang, sections)


def _stored_text(snapshot: Snapshot, page: int) -> _PageText:
    entry, stored = (
        snapshot.pages[page],
        map(snapshot.searcher.stored_fields, snapshot.sections_of(page)),
    )
    sections = [(fields.get(schema.HEADING), fields[schema.BODY]) for fields in stored]
    return _PageText(entry.path, entry.title, entry.lang, sections)


def _rows(page: _PageText, options: Options, model: Model, earlier: bytes) -> bytes:
    lang = primary_subtag(page.lang) if page.lang else None
    pieces = [(place, text) for place, text in _pieces(page, options) if model.reads(text, lang)]
    known = {bytes(r["digest"]): r["vector"] for r in np.frombuffer(earlier, row_type(model.size))}
    unknown = {_digest(text): text for _, text in pieces if _digest(text) not in known}
    vectors = model.vectors(list(unknown.values()))
    # A byte for each number loses nothing that shows in the order of results.
    scaled = np.rint(127 * vectors / abs(vectors).max(axis=1, keepdims=True).clip(1e-12))
    known |= zip(unknown, scaled, strict=True)
    rows = [(*place, _digest(text), known[_digest(text)]) for place, text in pieces]
    return np.array(rows, row_type(model.size)).tobytes()


def _pieces(page: _PageText, options: Options) -> Iterable[tuple[tuple[int, int, int], str]]:
    """A piece seldom says what it is about, so it follows its page's title and its heading."""
    for number, (heading, html) in enumerate(page.sections):
        section = Page.with_options(html, options)
        for passage in passages_of(section, _PIECE_LENGTH):
            if not is_mostly_links(section, passage):
                names = (name or "" for name in dict.fromkeys([page.title, heading]))
                context = [n[:_LONGEST_CONTEXT] for n in names if not passage.text.startswith(n)]
                yield (number, *passage.source_span), "\n".join([*context, passage.text])


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
