"""This module runs any Whoosh analyzer safely, whatever its tokenizer and filters leave undone."""

from collections.abc import Iterator, Mapping
from itertools import chain
from traceback import walk_tb
from typing import Any

from whoosh.analysis import Token

from ..offsets import Span


def tokenize(analyzer: Any, text: str, arguments: Mapping[str, Any]) -> Iterator[Token]:
    """Return the analyzer's tokens, even for a text with no words, as much HTML strips to.

    On such a text MultiFilter lets a StopIteration escape, and BiWordFilter reads a variable that
    it never set. An error of the second kind in a user's own filter is still raised.
    """
    try:
        tokens = iter(analyzer(text, **arguments))
        first = next(tokens)
    except StopIteration:
        return iter(())
    except UnboundLocalError as error:
        *_, (culprit, _) = walk_tb(error.__traceback__)
        if not culprit.f_globals["__name__"].startswith("whoosh."):
            raise
        return iter(())
    return chain((first,), tokens)


def terms_in(field: Any, text: str, mode: str) -> list[str]:
    """Call `field.process_text`, with the same care for a text that has no words."""
    return list(tokenize(field.process_text, text, {"mode": mode}))


def is_query(arguments: Mapping[str, Any]) -> bool:
    """Return whether an analyzer that gets these arguments is reading a query.

    `whoosh.highlight.highlight()` passes a document with `mode="query"`. It alone passes
    `chars=True` with `removestops=False`.
    """
    is_highlighting = arguments.get("chars") and not arguments.get("removestops", True)
    return arguments.get("mode") == "query" and not is_highlighting


def span_of(token: Token, text: str) -> Span:
    """Return a token's span in the text. PathTokenizer gives none, but its tokens are prefixes."""
    try:
        return token.startchar, token.endchar
    except AttributeError:
        return 0, len(token.text) if text.startswith(token.text) else 0


def _copy_dict(token: Token) -> Token:
    copy = object.__new__(type(token))
    copy.__dict__ = token.__dict__.copy()
    return copy


# Filters yield one object again and again, and read it back, so we change only copies.
# Token.copy() is several times slower than this, but whoosh-ng's Token has no __dict__.
copy_token = _copy_dict if hasattr(Token(), "__dict__") else Token.copy
