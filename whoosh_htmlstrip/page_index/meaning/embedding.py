"""The documents that hold pages' vectors: one for a page, with a row for each piece of its text.

They stand apart from the page's own documents, so that an index gains or loses them without its
pages being indexed again.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.passages import is_mostly_links, passages_of
from whoosh_htmlstrip.core.page.sections import sections_to_index

from ..store import schema
from ..store.documents import NewPage, read, title_of, unpacked
from ..store.record import Record
from ..store.snapshot import Snapshot

_PIECE_LENGTH = 500
"""Characters. A vector of more would blur what each sentence says."""
_LONGEST_CONTEXT = 150


class Piece(NamedTuple):
    """A part of a section that gets one vector."""

    place: tuple[int, int, int]
    """The number of its section, and its span in that section's HTML."""
    text: str


class _PageText(NamedTuple):
    path: str
    title: str
    lang: str | None
    sections: list[tuple[str | None, str]]
    """The heading and the HTML of each."""

    def pieces(self, options: Options) -> Iterator[Piece]:
        """A piece seldom says what it is about, so it follows its page's title and its heading."""
        for number, (heading, html) in enumerate(self.sections):
            section = Page.with_options(html, options)
            names = [name or "" for name in dict.fromkeys([self.title, heading])]
            for passage in passages_of(section, _PIECE_LENGTH):
                if not is_mostly_links(section, passage):
                    text = passage.text
                    context = [n[:_LONGEST_CONTEXT] for n in names if not text.startswith(n)]
                    yield Piece((number, *passage.source_span), "\n".join([*context, text]))


def row_type(size: int) -> Any:
    """A stored format. `start:end` is the piece's span in the HTML of its section."""
    place = [("section", "<i4"), ("start", "<i4"), ("end", "<i4")]
    return np.dtype([*place, ("digest", "V8"), ("vector", "i1", (size,))])


def pages_to_embed(
    settings: Record,
    changes: Mapping[str, NewPage | None],
    last: Snapshot | None,
    reusable: Mapping[str, int],
) -> tuple[int, Iterator[_PageText]]:
    """Return how many pages are new or have no vectors, and their texts, one at a time."""
    new = [page for page in changes.values() if page]
    lacking = sorted(last.by_path.keys() - reusable.keys() - changes.keys()) if last else []

    def texts() -> Iterator[_PageText]:
        yield from (_new_text(page, settings) for page in new)
        yield from (_stored_text(last, last.by_path[path]) for path in lacking if last)

    return len(new) + len(lacking), texts()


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


def rows_for(
    pieces: list[Piece], embed: Callable[[list[str]], Any], size: int, earlier: bytes
) -> bytes:
    """Return a page's rows. Only the pieces that its `earlier` rows lack are embedded."""
    known = {bytes(row["digest"]): row["vector"] for row in np.frombuffer(earlier, row_type(size))}
    unknown = {_digest(text): text for _, text in pieces if _digest(text) not in known}
    vectors = embed(list(unknown.values()))
    # A byte for each number loses nothing that shows in the order of results.
    scaled = np.rint(127 * vectors / abs(vectors).max(axis=1, keepdims=True).clip(1e-12))
    known |= zip(unknown, scaled, strict=True)
    rows = [(*place, _digest(text), known[_digest(text)]) for place, text in pieces]
    return np.array(rows, row_type(size)).tobytes()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
