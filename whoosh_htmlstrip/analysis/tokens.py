"""Safe handling of the tokens that any Whoosh tokenizer or filter may give."""

from collections.abc import Iterable, Iterator
from itertools import chain
from traceback import walk_tb
from typing import Any

from whoosh.analysis import Token

from ..offsets import Span
from .folding import fold

AS_INDEXED = {"positions": True, "chars": True, "boosts": True, "mode": "index"}

Word = tuple[str, int, int, int, bool, Token | None]
"""A term, its position and span, whether it is a variant of the word before it, and its token.

A Token costs more than finding its word does, so our own tokenizer's words have none.
"""

Placed = tuple[str, int, int, int, float, Token | None]
"""A word with its final position and span, and in fifth place its element's boost."""


def tokenize(analyzer: Any, text: str, arguments: dict[str, Any]) -> Iterator[Token]:
    try:
        tokens = iter(analyzer(text, **arguments))
        first = next(tokens)
    # Much HTML strips to no words, on which MultiFilter and BiWordFilter fail in these two ways.
    except StopIteration:
        return iter(())
    except UnboundLocalError as error:
        *_, (culprit, _) = walk_tb(error.__traceback__)
        if not culprit.f_globals["__name__"].startswith("whoosh."):
            raise
        return iter(())
    return chain((first,), tokens)


def span_of(token: Token, text: str) -> Span:
    try:
        return token.startchar, token.endchar
    except AttributeError:  # PathTokenizer gives no offsets; its tokens are prefixes.
        return 0, len(token.text) if text.startswith(token.text) else 0


def _copy_dict(token: Token) -> Token:
    copy = object.__new__(type(token))
    copy.__dict__ = token.__dict__.copy()
    return copy


# Filters yield one object again and again, and read it back, so we change only copies.
# Token.copy() is several times slower than this, but whoosh-ng's Token has no __dict__.
copy_token = _copy_dict if hasattr(Token(), "__dict__") else Token.copy


def words_of(analyzer: Any, text: str, arguments: dict[str, Any] = AS_INDEXED) -> Iterator[Word]:
    for token in tokenize(analyzer, text, arguments):
        start, end = span_of(token, text)
        if hasattr(token, "origin") and not token.original.isascii():
            start, end = _unfolded_span(token, start, end)
        yield (
            token.text,
            getattr(token, "pos", 0),
            start,
            end,
            getattr(token, "is_variant", False),
            token,
        )


def _unfolded_span(token: Token, start: int, end: int) -> Span:
    """A filter that splits a folded word counts in its term, which may be longer or shorter."""
    first, last = start - token.origin, end - token.origin
    if first < 0 or (first, last) == (0, len(token.original)):
        return start, end
    first, last = fold(token.original)[0].source_span(first, last)
    return token.origin + first, token.origin + last


def unstopped(words: Iterable[Placed]) -> Iterator[Placed]:
    return (word for word in words if not (word[-1] and word[-1].stopped))


def tokens_of(words: Iterable[Placed], shift: int) -> Iterator[Token]:
    for _, position, start, end, boost, original in words:
        token = copy_token(original)
        token.pos, token.startchar, token.endchar = position, start + shift, end + shift
        token.boost *= boost
        yield token
