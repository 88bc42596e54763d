"""Chooses the terms that say what documents are about, for `key_terms` and `more_like_this`.

Whoosh's models count on an analyzer that drops stop words, and `UnicodeAnalyzer` keeps every word.
So they are set aside here, as they are when a query is read.
"""

from collections.abc import Iterable
from typing import Any

from whoosh.analysis import STOP_WORDS
from whoosh.classify import Expander
from whoosh.lang.stopwords import stoplists

from whoosh_htmlstrip.core.analysis.chain import needs_phrases, token_steps
from whoosh_htmlstrip.core.analysis.stemming import language_code

from .stopwords import stop_words_for
from .term_list import key_of
from .unspaced import parts_of


def language_of(field: Any) -> str:
    """Return the language code of the field's stemmer, ours or Whoosh's, or "" if it has none."""
    langs = (getattr(step, "lang", None) for step in token_steps(field.analyzer))
    return language_code(next(filter(None, langs), None))


class KeyTerms(Expander):  # type: ignore[misc]
    """This is Whoosh's `Expander`, less the stop words and single characters that we index."""

    def add(self, vector: Iterable[tuple[str, float]]) -> None:
        """Count the terms of one document, whose own words may show its language."""
        field = self.ixreader.schema[self.fieldname]
        # Whoosh divides by zero if the index has none of the terms.
        weights = {term: n for term, n in vector if (self.fieldname, term) in self.ixreader}
        if needs_phrases(field.analyzer):
            stop_keys = _stop_keys(field, list(weights))
            weights = {term: n for term, n in weights.items() if _is_telling(term, stop_keys)}
        super().add(weights.items())

    def add_text(self, string: Any) -> None:
        if string is not None:  # The document is older than the field's `stored=True`.
            super().add_text(string)


def _is_telling(term: str, stop_keys: set[str]) -> bool:
    """Return whether a term may name a subject. `TEXT` too drops single characters."""
    if len(term) < 2 or key_of(term) in stop_keys:
        return False
    may_be_unspaced = term[0].isalpha() and not term.isascii()
    return not (may_be_unspaced and parts_of(term).is_all_stop_words)


def _stop_keys(field: Any, terms: list[str]) -> set[str]:
    """Return the keys of the terms that the field makes of stop words, which it may stem."""
    language = language_of(field) or "en"
    words = {*stop_words_for(terms, [language]).every, *stoplists.get(language, ()), *STOP_WORDS}
    return set(map(key_of, field.process_text(" ".join(words), mode="index")))
