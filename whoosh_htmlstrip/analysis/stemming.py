"""Whoosh's stemmers, made safe for any word."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from whoosh.analysis import Filter, Token
from whoosh.lang import stemmer_for_language

from .folding import fold


class SafeStemFilter(Filter):  # type: ignore[misc]
    """Like `StemFilter(lang=lang)`, but a word that the stemmer fails on stays as it is.

    Some of Whoosh's stemmers raise for ordinary words, and that would wreck the writer. After
    `UnicodeAnalyzer` it stems a word with its accents, and in a document without them too.
    """

    __module__ = "whoosh_htmlstrip"

    is_morph = True

    def __init__(self, lang: str) -> None:
        _stemmer(lang)  # An unknown language fails here, and not in the writer.
        self.lang = lang

    def __call__(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            plain_stem = _stem(self.lang, token.text)
            token.text = _stem_as_written(self.lang, token) or plain_stem
            is_other = token.text != plain_stem
            yield token
            if is_other and token.mode != "query":  # For those who type no accents.
                token.text, token.is_variant = plain_stem, True
                yield token


def _stem_as_written(lang: str, token: Token) -> str | None:
    """A stemmer's rules need the accents that folding has taken from the token's text."""
    written = getattr(token, "original", "")
    if written.isascii() or fold(written)[0].text.lower() != token.text:
        return None
    return fold(_stem(lang, unicodedata.normalize("NFC", written).lower()))[0].text


_stemmer = cache(stemmer_for_language)


@lru_cache(maxsize=50_000)
def _stem(lang: str, word: str) -> str:
    try:
        return str(_stemmer(lang)(word) or word)
    except Exception:
        return word
