"""Whoosh's stemmers, made safe for any word."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from whoosh.analysis import Filter, Token
from whoosh.lang import stemmer_for_language


class SafeStemFilter(Filter):  # type: ignore[misc]
    """Like `StemFilter(lang=lang)`, but a word that the stemmer fails on stays as it is.

    Some of Whoosh's stemmers raise for ordinary words, and that would wreck the writer.
    """

    __module__ = "whoosh_htmlstrip"

    is_morph = True

    def __init__(self, lang: str) -> None:
        _stemmer(lang)  # An unknown language fails here, and not in the writer.
        self.lang = lang

    def __call__(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            token.text = _stem(self.lang, token.text)
            yield token


_stemmer = cache(stemmer_for_language)


@lru_cache(maxsize=50_000)
def _stem(lang: str, word: str) -> str:
    try:
        return str(_stemmer(lang)(word) or word)
    except Exception:
        return word
