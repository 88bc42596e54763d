"""These formats write postings as Whoosh's do, and read them with or without offsets.

A segment doesn't say which format wrote it. Whoosh decodes it by the schema of the day, and a merge
copies postings as they are. So once a field has changed, one term can have postings of both kinds.
Each of Whoosh's two decoders raises `TypeError` for the other's, and that tells them apart.
"""

import copy
from typing import Any

from whoosh.formats import Characters, Positions

_POSITIONS, _CHARACTERS = Positions(), Characters()


class TolerantPositions(Positions):  # type: ignore[misc]
    """Writes positions, and passes over any offsets that a posting has."""

    def decode_positions(self, posting: bytes) -> Any:
        try:
            return _POSITIONS.decode_positions(with_positions(posting))
        except TypeError:
            return _CHARACTERS.decode_positions(posting)


class TolerantCharacters(Characters):  # type: ignore[misc]
    """Writes positions and offsets. In a posting without offsets, each word has an empty span."""

    def decode_characters(self, posting: bytes) -> Any:
        try:
            return _CHARACTERS.decode_characters(with_positions(posting))
        except TypeError:
            return [(position, 0, 0) for position in _POSITIONS.decode_positions(posting)]

    def decode_positions(self, posting: bytes) -> Any:
        try:
            return _CHARACTERS.decode_positions(with_positions(posting))
        except TypeError:
            return _POSITIONS.decode_positions(posting)


_TOLERANT = {Positions: TolerantPositions, Characters: TolerantCharacters}
_STOCK = {ours: whooshs for whooshs, ours in _TOLERANT.items()}


def with_positions(posting: bytes | int) -> bytes:
    """Return a matcher's value. Whoosh gives a number if it was written with no positions."""
    if isinstance(posting, int):
        raise ValueError(
            "the field was indexed with phrase=False; pass that to its new type too, or call"
            " migrate_index"
        )
    return posting


def tolerant(posting_format: Any) -> Any:
    """Return our twin of a Whoosh format, or the format itself if it has none."""
    return _recast(posting_format, _TOLERANT)


def stock(posting_format: Any) -> Any:
    """Return Whoosh's twin of one of our formats, which is the one that an index stores."""
    return _recast(posting_format, _STOCK)


def _recast(posting_format: Any, twins: dict[Any, Any]) -> Any:
    if type(posting_format) not in twins:
        return posting_format
    twin = copy.copy(posting_format)
    twin.__class__ = twins[type(posting_format)]
    return twin
