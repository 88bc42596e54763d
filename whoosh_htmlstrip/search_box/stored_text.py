"""Reads from stored text how the documents write a word, which its term doesn't say.

A term has lost its capitals and accents, and perhaps its ending. But a correction should read
"Gebühren", only capitals show the parts of `BackoffPolicy`, and `IS NOT NULL` is no operator where
a manual has it so. The stored text of a few documents that have the term answers all of these. A
field that isn't stored has no spellings and no literals.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from whoosh_htmlstrip.core.analysis.field import as_one_page
from whoosh_htmlstrip.core.analysis.htmlstrip import strippers_of
from whoosh_htmlstrip.core.analysis.spelling import has_respelling, respelled, respelled_text
from whoosh_htmlstrip.core.folding import MARK, fold, shape_of
from whoosh_htmlstrip.core.internals.tokenizing import terms_in

from .budget import CHARACTER
from .searched_field import SearchedField

_DOCUMENTS_FOR_A_SPELLING = 3
_DOCUMENTS_FOR_A_LITERAL = 50
_OCCURRENCES_FOR_A_SPELLING = 20
_REST_OF_A_WORD = re.compile(f"[a-zA-Z0-9{MARK}]*")  # It reads the shape of a text.


def spellings_of(field: SearchedField, term: str) -> list[str]:
    """Return the words that give this term, the commonest first."""
    counts: Counter[str] = Counter()
    for value in _values(field, field.corpus.of_term(field.name, term), _DOCUMENTS_FOR_A_SPELLING):
        words = _words_beginning(_prefix_of(field, term), _stripped(field, value))
        words = (word for word in words if term in terms_in(field.type, word, "index"))
        counts.update(islice(words, _OCCURRENCES_FOR_A_SPELLING))
    return [word for word, _ in counts.most_common()]


def capitalizations_of(field: SearchedField, term: str) -> Iterator[str]:
    """Yield the ways in which one document writes an ASCII name.

    Tags seldom cut a name in two, so the value is not stripped or folded, which is far quicker.
    """
    for value in _values(field, field.corpus.of_term(field.name, term), 1):
        lowered = value.encode("ascii", "replace").lower().decode()
        for start in _offsets(_prefix_of(field, term), lowered):
            yield value[start : _end_of_word(value, start)]


def has_literal(field: SearchedField, literal: str, documents: Iterable[int]) -> bool:
    """Tell whether one of these documents has the literal, with its capitals and its signs."""
    words = r"\s+".join(map(re.escape, literal.split()))
    pattern = re.compile(rf"(?<![\w-]){words}(?!\w)")
    texts = (_stripped(field, v) for v in _values(field, documents, _DOCUMENTS_FOR_A_LITERAL))
    return any(literal.split()[-1] in text and pattern.search(text) for text in texts)


def _values(field: SearchedField, documents: Iterable[int], count: int) -> Iterator[str]:
    """Load the stored values of so many of the documents, and pay for them."""
    for document in field.corpus.examples(field.name, documents, count):
        value = as_one_page(field.corpus.searcher.stored_fields(document).get(field.name))
        if isinstance(value, str):
            field.budget.spend(CHARACTER * len(value))
            yield value


def _stripped(field: SearchedField, value: str) -> str:
    for stripper in strippers_of(field.type.analyzer):
        value = stripper.apply(value).text
    return value


def _prefix_of(field: SearchedField, term: str) -> str:
    """Return the letters with which the term's words begin. "happi" is the stem of "happy"."""
    prefix = respelled(fold(term)[0].text)
    return prefix[:-1] if len(prefix) > 1 and field.is_stemmed else prefix


def _words_beginning(prefix: str, text: str) -> Iterator[str]:
    """Yield the words that begin with a folded prefix. To analyze all of a page would be slow."""
    folded, shape = fold(text)
    if has_respelling(folded.text):
        folded = folded.then(respelled_text(folded.text))
        shape = shape_of(folded.text)
    lowered = folded.text.lower()
    for start in _offsets(prefix, lowered):
        if not lowered[start - 1 : start].isalnum():
            yield text[slice(*folded.source_span(start, _end_of_word(shape, start + len(prefix))))]


def _offsets(part: str, text: str) -> Iterator[int]:
    offset = -1
    while part and (offset := text.find(part, offset + 1)) >= 0:
        yield offset


def _end_of_word(shape: str, start: int) -> int:
    rest = _REST_OF_A_WORD.match(shape, start)
    return rest.end() if rest else start
