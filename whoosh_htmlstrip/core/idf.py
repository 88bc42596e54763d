"""Ranking and snippets both weigh a word by its inverse document frequency."""

import math


def idf(documents_with: float, documents: int) -> float:
    """Return BM25's idf, as Lucene has it. It is near 0 for a word that is in every document."""
    return math.log(1 + (max(documents - documents_with, 0) + 0.5) / (documents_with + 0.5))
