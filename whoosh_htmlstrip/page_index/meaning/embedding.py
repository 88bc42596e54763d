"""One document holds each page's vectors, with a row for each piece of the page's text.

They stand apart from the page's own documents, so that an index gains or loses them without its
pages being indexed again.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.core.page.passages import is_mostly_links, passages_of

from ..store.documents import Document
from ..store.schema import BODY, HEADING

_PIECE_LENGTH = 500
"""Characters. A vector of more would blur what each sentence says."""
_LONGEST_CONTEXT = 150

Piece = tuple[int, Span, str]
"""The number of a section, a span of its HTML, and the text that is embedded for that span."""


def row_type(size: int) -> Any:
    """Return the type of a piece's row, which is a stored format."""
    return np.dtype(
        [("section", "<i4"), ("span", "<i4", (2,)), ("digest", "V8"), ("vector", "i1", (size,))]
    )


def pieces_of(title: str, sections: Iterable[Document], options: Options) -> Iterator[Piece]:
    """Cut the documents of a page's sections into pieces. They may be new or stored.

    A piece seldom says what it is about, so its page's title and its heading go before it.
    """
    for number, section in enumerate(sections):
        parsed = Page.with_options(section[BODY], options)
        heading = section.get(f"_stored_{HEADING}", section.get(HEADING))
        names = dict.fromkeys([title, heading or ""])
        for passage in passages_of(parsed, _PIECE_LENGTH):
            if not is_mostly_links(parsed, passage):
                context = [n[:_LONGEST_CONTEXT] for n in names if not passage.text.startswith(n)]
                yield number, passage.source_span, "\n".join([*context, passage.text])


def rows_for(
    pieces: list[Piece], embed: Callable[[list[str]], Any], size: int, earlier: bytes
) -> bytes:
    """Return a page's rows. Only the pieces that its `earlier` rows lack are embedded."""
    known = {bytes(row["digest"]): row["vector"] for row in np.frombuffer(earlier, row_type(size))}
    unknown = {_digest(text): text for *_, text in pieces if _digest(text) not in known}
    vectors = embed(list(unknown.values()))
    # A byte for each number loses nothing that shows in the order of results.
    scaled = np.rint(127 * vectors / abs(vectors).max(axis=1, keepdims=True).clip(1e-12))
    known |= zip(unknown, scaled, strict=True)
    rows = [(number, span, _digest(text), known[_digest(text)]) for number, span, text in pieces]
    return np.array(rows, row_type(size)).tobytes()


def _digest(text: str) -> bytes:
    """Return the hash by which a piece that hasn't changed is known."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
