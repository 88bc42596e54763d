"""This module turns Whoosh's tokens into words as plain tuples, and back.

A word goes from the tokenizer, as a `Word`, through `structure.placed`, which makes a `PlacedWord`
of it. Then it becomes a posting, a match or a Token. Both are bare tuples because making a Token or
a NamedTuple costs more than finding the word does. Unpack them by name.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from whoosh.analysis import Token

from ..folding import fold
from ..internals.tokenizing import copy_token, span_of, tokenize
from ..offsets import Span

AS_INDEXED = {"positions": True, "chars": True, "boosts": True, "mode": "index"}
"""The arguments that Whoosh passes to an analyzer when it indexes a field with offsets."""

Word = tuple[str, int, int, int, bool, Token | None]
"""`term, position, start, end, is_variant, token`, with a span of the text that was tokenized.

A variant is one more term for a position, as `is_dir` is beside `is`. `token` is None for a word
that comes straight from our own tokenizer. Otherwise it is valid only until the next word is read.
"""

PlacedWord = tuple[str, int, int, int, float, Token | None]
"""`term, position, start, end, boost, token`, with the position and span that the index stores.

`boost` is that of the word's element, without the token's own.
"""


def words_of(
    analyzer: Any,
    text: str,
    arguments: Mapping[str, Any] = AS_INDEXED,
    only: Collection[str] | None = None,
) -> Iterator[Word]:
    """Yield the tokens of any analyzer as words. With `only`, yield just those with these terms."""
    for token in tokenize(analyzer, text, arguments):
        if only is not None and token.text not in only:
            continue
        start, end = span_of(token, text)
        if hasattr(token, "origin") and not token.original.isascii():
            start, end = _unfolded_span(token, start, end)
        position, is_variant = getattr(token, "pos", 0), getattr(token, "is_variant", False)
        yield token.text, position, start, end, is_variant, token


def _unfolded_span(token: Token, start: int, end: int) -> Span:
    """Mend the span that a filter gave to a piece of a folded word.

    NgramFilter counts letters in the term, so it puts the "all" of "fussball" one letter too far
    along in "Fußball".
    """
    first, last = start - token.origin, end - token.origin
    if first < 0 or (first, last) == (0, len(token.original)):
        return start, end
    first, last = fold(token.original)[0].source_span(first, last)
    return token.origin + first, token.origin + last


def unstopped(words: Iterable[PlacedWord]) -> Iterator[PlacedWord]:
    """Leave out the words that a filter has marked as stopped, as indexing does."""
    for word in words:
        token = word[-1]
        if not (token and token.stopped):
            yield word


def tokens_of(words: Iterable[PlacedWord], shift: int) -> Iterator[Token]:
    """Yield a copy of each word's token, with the word's position, boost and shifted span."""
    for _, position, start, end, boost, original in words:
        token = copy_token(original)
        token.pos, token.startchar, token.endchar = position, start + shift, end + shift
        token.boost *= boost
        yield token
