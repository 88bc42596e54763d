"""How the documents write a word, which its term doesn't say.

A term has lost its capitals and accents, and perhaps its ending. But a correction should read
"Gebühren", only capitals show the parts of `BackoffPolicy`, and `IS NOT NULL` is no operator where
a manual has it so. The stored text of a few documents that have the term answers all of these.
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
from .corpus import Corpus

_DOCUMENTS_FOR_A_SPELLING = 3
_DOCUMENTS_FOR_A_WORDING = 50
_OCCURRENCES_FOR_A_SPELLING = 20
_REST_OF_A_WORD = re.compile(f"[a-zA-Z0-9{MARK}]*")  # It reads the shape of a text.


class WrittenText:
    """The stored text of one field. If it isn't stored, there are no spellings and no wordings."""

    def __init__(self, corpus: Corpus, fieldname: str) -> None:
        self._corpus, self._fieldname = corpus, fieldname
        self._field = corpus.searcher.schema[fieldname]
        self._texts: dict[int, str] = {}

    def spellings(self, term: str) -> list[str]:
        """The words that give this term, the commonest first."""
        counts: Counter[str] = Counter()
        for document in self._examples(term, _DOCUMENTS_FOR_A_SPELLING):
            words = self._words_giving(term, self._text(document))
            counts.update(islice(words, _OCCURRENCES_FOR_A_SPELLING))
        return [word for word, _ in counts.most_common()]

    def capitalizations(self, term: str) -> set[str]:
        """How one document writes an ASCII name. It is far quicker than `spellings`."""
        found = set()
        for value in map(self._value, self._examples(term, 1)):
            # Tags seldom cut a name in two, so the value need not be stripped.
            lowered, place = value.encode("ascii", "replace").lower().decode(), -1
            while (place := lowered.find(self._start_of(term), place + 1)) >= 0:
                if rest := _REST_OF_A_WORD.match(value, place):
                    found.add(rest[0])
        return found

    def has(self, wording: str, documents: Iterable[int]) -> bool:
        """Whether one of these documents has the wording, with its capitals and its signs."""
        words = r"\s+".join(map(re.escape, wording.split()))
        pattern = re.compile(rf"(?<![\w-]){words}(?!\w)")
        texts = map(
            self._text, self._corpus.examples(self._fieldname, documents, _DOCUMENTS_FOR_A_WORDING)
        )
        return any(wording.split()[-1] in text and pattern.search(text) for text in texts)

    def _examples(self, term: str, count: int) -> list[int]:
        having = self._corpus.of_term(self._fieldname, term)
        return self._corpus.examples(self._fieldname, having, count)

    def _value(self, document: int) -> str:
        value = as_one_page(self._corpus.searcher.stored_fields(document).get(self._fieldname))
        text = value if isinstance(value, str) else ""
        self._corpus.budget.spend(CHARACTER * len(text))
        return text

    def _text(self, document: int) -> str:
        if document not in self._texts:
            text = self._value(document)
            for stripper in strippers_of(self._field.analyzer):
                text = stripper.apply(text).text
            self._texts[document] = text
        return self._texts[document]

    def _start_of(self, term: str) -> str:
        """How the term's words begin. "happi" is the stem of "happy"."""
        start = respelled(fold(term)[0].text)
        return start[:-1] if len(start) > 1 and self._field.analyzer.has_morph() else start

    def _words_giving(self, term: str, text: str) -> Iterator[str]:
        """Analyzing a long page takes a while, so only words that begin like the term are tried."""
        folded, shape = fold(text)
        if has_respelling(folded.text):
            folded = folded.then(respelled_text(folded.text))
            shape = shape_of(folded.text)
        lowered = folded.text.lower()
        start, place = self._start_of(term), -1
        while start and (place := lowered.find(start, place + 1)) >= 0:
            if not lowered[place - 1 : place].isalnum():
                rest = _REST_OF_A_WORD.match(shape, place + len(start))
                word = text[slice(*folded.source_span(place, rest.end() if rest else place))]
                if term in terms_in(self._field, word, "index"):
                    yield word
