"""Shows the parser one field: its analyzer, its terms, and how many documents have them.

Here and in the modules above, a *word* is text as it was typed, a *term* is the index's, and a
*key* is either of them after `key_of`. Only the terms of the corpus's admitted documents show.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.core.internals.segments import remembered
from whoosh_htmlstrip.core.internals.tokenizing import tokenize
from whoosh_htmlstrip.core.lazy import lazy

from .budget import NEAR_SEARCH, SCAN, SCORING, TERM
from .corpus import Corpus
from .form_weights import OTHER_FORM
from .plan import Clause, Form
from .stopwords import StopWords
from .term_list import TermList, key_of

Terms = Iterator[str]
"""Terms come the shortest first, and each is looked at only when it is taken."""
_Test = Callable[[str], object]

_MOST_COMPARED = 200
"""To find the commonest of some terms, only so many of them are counted."""


class Token(NamedTuple):
    """A token is a term that the field's analyzer makes of a typed word."""

    term: str
    word: str
    position: int = 0


class SearchedField:
    """A field answers the parser's questions for one text, and charges them to its budget."""

    def __init__(
        self,
        corpus: Corpus,
        name: str,
        languages: Sequence[str],
        stop_words: StopWords,
        boost: float = 1.0,
    ) -> None:
        self.corpus, self.name, self.languages = corpus, name, languages
        self._stop_words, self._boost = stop_words, boost
        self.budget = corpus.budget
        self.type = corpus.searcher.schema[name]
        self.is_stemmed = self.type.analyzer.has_morph()
        self.has_positions = self.type.supports("positions")

    # Analysis

    def tokens(self, text: str) -> list[Token]:
        """Analyze typed text. A stop word that the field's analyzer drops gives no token."""
        arguments = {"mode": "query", "chars": True, "positions": True}
        tokens = [
            Token(t.text, text[t.startchar : t.endchar] if hasattr(t, "endchar") else text, t.pos)
            for t in tokenize(self.type.analyzer, text, arguments)
        ]
        # In an unspaced script, our analyzer ends a run with its last character again.
        if len(tokens) > 1 and tokens[-2].term[1:] == tokens[-1].term and not text.isascii():
            tokens.pop()
        return tokens

    def is_phrase(self, tokens: list[Token]) -> bool:
        """Tell whether the tokens can be searched as a phrase. N-grams share their positions."""
        are_consecutive = all(a.position + 1 == b.position for a, b in pairwise(tokens))
        return bool(tokens and self.has_positions and are_consecutive)

    def is_stop_word(self, word: str) -> bool:
        return key_of(word) in self._stop_words.every

    # Terms

    def with_key(self, key: str) -> list[str]:
        """Return the terms that have this key."""
        terms = {term for part in self._term_lists for term in part.terms.get(key, ())}
        return list(self._admitted(sorted(terms))) if terms else []

    def terms_for(self, word: str) -> list[str]:
        """Return the index's terms for a word, which a stemmed field has by its stem."""
        stems = [token.term for token in self.tokens(word)] if self.is_stemmed else [word]
        return [term for stem in stems for term in self.with_key(key_of(stem))]

    def starting_with(self, prefix: str, test: _Test = bool) -> Terms:
        """Yield the terms whose keys begin with the prefix, and which pass the test."""
        self.budget.spend(TERM)
        return self._terms(lambda part: part.starting_with(prefix), test)

    def containing(self, text: str, test: _Test = bool) -> Terms:
        """Yield the terms whose keys hold the text, and which pass the test."""
        self.budget.spend(SCAN * max(1, 16 / max(len(text), 1) ** 2))
        return self._terms(lambda part: part.containing(text), test)

    def near(self, key: str, limit: int) -> Terms:
        """Yield the terms whose keys are at most `limit` edits away."""
        self.budget.spend(NEAR_SEARCH * limit**2)
        return self._terms(lambda part: part.near(key, limit), bool)

    @lazy
    def _term_lists(self) -> list[TermList]:
        return [remembered(leaf, TermList, self.name) for leaf, _ in self.corpus.postings.leaves]

    def _terms(self, keys_in: Callable[[TermList], Iterable[str]], test: _Test) -> Terms:
        terms = {t for part in self._term_lists for key in keys_in(part) for t in part.terms[key]}
        return self._admitted(sorted(sorted(filter(test, terms)), key=len))

    def _admitted(self, terms: list[str]) -> Terms:
        """Leave out the terms of hidden documents. That may read postings, so it is done last."""
        return iter(terms) if self.corpus.is_whole_index else filter(self.count, terms)

    # Frequencies

    def count(self, term: str) -> int:
        """Return how many documents have the term."""
        return self.corpus.count(self.name, term)

    def commonest(self, terms: Iterable[str], count: int, key: Any = None) -> list[str]:
        """Return so many of the terms, those that most documents have or whose `key` is highest."""
        some = sorted(set(islice(terms, _MOST_COMPARED)))
        return sorted(some, key=key or self.count)[::-1][:count]

    def doc_frequency(self, form: Form) -> float:
        """Return how many documents have a form. A far-fetched term doesn't make it common."""
        if len(form.slots) > 1:
            return len(self.corpus.of_forms(self.name, [form]))
        counts = (
            self.count(term) * min(expansion.weight / OTHER_FORM.weight, 1)
            for term, expansion in form.slots[0]
        )
        return max(counts, default=0)

    def has(self, *forms: Form) -> bool:
        """Tell whether some document has any of the forms."""
        return any(map(self.doc_frequency, forms))

    def clause(self, forms: list[Form], boost: float = 1.0, is_marked: bool = True) -> Clause:
        """Make a clause, and pay for the reading and scoring that a search for it will do."""
        for form in forms:
            if len(form.slots) == 1:
                for term, _ in form.slots[0]:
                    self.corpus.pay_for(self.name, term)
        documents = max(map(self.doc_frequency, forms))
        self.budget.spend(SCORING * documents)
        weight = idf(documents, self.corpus.document_count)
        return Clause(self.name, tuple(forms), self._boost * boost, weight, is_marked)
