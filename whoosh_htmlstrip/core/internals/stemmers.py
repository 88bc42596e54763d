"""This module guards Whoosh's own stemmers, which raise for some words.

An error would wreck the writer.
"""

import re
from functools import lru_cache

from whoosh.lang import stemmer_for_language

BROKEN = frozenset({"ar", "ro"})
"""The Arabic stemmer of 2.7.4 raises for nearly every word. The Romanian one lacks ș and ț."""


@lru_cache(maxsize=50_000)
def whoosh_stem(lang: str, word: str) -> str:
    """Return the stem of a word, or the word itself if the stemmer fails on it."""
    stem = stemmer_for_language(lang)  # A new one, since the Arabic stemmer keeps state.
    try:
        return str(stem(word) or word)
    except IndexError:  # Some look before the start of a short word.
        return word
    except re.error:  # The Arabic one has an escape that Python 3 refuses.
        return word
