"""This module lets a field prepare its value for a term vector.

The writer asks a field for its postings, but gives the value straight to the format of its vector.
That takes a list for words that are analyzed already. The vector then has terms that the index
lacks, and `key_terms` divides by their frequency of zero.
"""

import copy
from collections.abc import Callable
from typing import Any


def preparing_values(vector_format: Any, prepare: Callable[[Any], Any]) -> Any:
    """Return a copy of a Whoosh format, which passes each value through `prepare` first."""

    def word_values(value: Any, analyzer: Any, **arguments: Any) -> Any:
        return vector_format.word_values(prepare(value), analyzer, **arguments)

    prepared = copy.copy(vector_format)
    prepared.word_values = word_values
    return prepared
