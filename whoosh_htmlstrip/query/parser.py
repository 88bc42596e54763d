"""The parser for a search box: whatever is typed becomes an ordinary Whoosh query.

It runs the steps that `__init__.py` lists. If the index lacks a word, it mends the text and runs
them again, so a correction finds just what typing it would.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from whoosh.fields import ID, IDLIST, KEYWORD, NGRAM, TEXT

from ..analysis.stemming import language_code
from ..match.clauses import Exhaustive, frequencies_of
from ..match.postings import Postings
from ..page.options import require_text
from .assembly import Assembly, TypedQuery
from .forms import FormFinder
from .languages import TermLanguages, language_of
from .lexicon import key_of
from .operators import Chunk, shortened, tree_of
from .stopwords import stop_words_for
from .typed_words import WordCutter, pieces_of
from .vocabulary import Vocabulary

Fields = str | Iterable[str] | Mapping[str, float]

_MOST_CORRECTIONS = 5
# The shortest words that may be one edit from what was meant, and two. A question has many words
# that a site merely lacks, and it finds its answer without them, so there we guess less.
_SHORTEST_FOR_EDITS = 3, 6
_SHORTEST_FOR_EDITS_IN_A_QUESTION = 5, 9
_WITHOUT_A_VOWEL = re.compile("-[b-df-hj-np-tv-xz]+", re.IGNORECASE)
"""Where no stored text can say whether `-xzf` is an option, its looks must."""


class SearchBoxParser:
    """Turns what a person types into a Whoosh query, by the words that the index has.

    It is for one searcher, and so for one thread. `docs/typing.md` lists what it understands.

    :param fields: the text fields to search: a name, a list of names, or a dict of boosts.
    :param lang: the language of the text, such as "de". By default it is the field's, or English.
    """

    def __init__(self, searcher: Any, fields: Fields, *, lang: str | None = None) -> None:
        if not isinstance(lang, str | None):
            raise TypeError(f'lang takes a language such as "de", not {lang!r}')
        self._searcher = searcher
        self._boosts = _checked(fields, searcher.schema)
        langs = [lang] if lang else [_lang_of(searcher.schema[name]) for name in self._boosts]
        self._languages = list(dict.fromkeys(filter(None, map(language_code, langs)))) or ["en"]

    def parse(self, text: str) -> Any:
        """The query for this text, with its typos mended. No `str` is an error."""
        return self._interpreter().interpret(text).typed.query

    def correct(self, text: str) -> str | None:
        """The text with its typos mended, as the documents spell those words.

        It is None if there are none, or if the mended text finds nothing either.
        """
        return self._interpreter().interpret(text).correction

    def _interpreter(self) -> "Interpreter":
        return Interpreter(self._searcher, self._boosts, self._languages)


@dataclass(frozen=True)
class Interpretation:
    typed: TypedQuery
    unknown: list[Chunk]
    """The words of the searched text that the index lacks."""
    correction: str | None = None
    """What was searched for in place of the typed text."""


class Interpreter:
    """The work behind `SearchBoxParser`, for one search. `PageIndex` has its own `finds`."""

    symbol_field: str | None = None
    completes_any_word = False

    def __init__(
        self, searcher: Any, boosts: Mapping[str, float], languages: Sequence[str]
    ) -> None:
        self._searcher, self._boosts, self._languages = searcher, boosts, languages
        self.postings = Postings(searcher.reader())
        self.term_languages = TermLanguages()
        self._vocabularies = {
            name: Vocabulary(searcher, name, list(map(language_of, languages)), self.postings)
            for name in filter(None, [*boosts, self.symbol_field])
        }

    def finds(self, query: Any) -> bool:
        return any(True for _ in self._searcher.docs_for_query(Exhaustive(query)))

    def interpret(self, text: str) -> Interpretation:
        as_typed = self.as_typed(text)
        typos = [chunk for chunk in as_typed.unknown if not chunk.is_quoted]
        return self.mended(text, typos, as_typed.typed.is_question) or as_typed

    def as_typed(self, text: str) -> Interpretation:
        text = shortened(require_text(text))
        cutter = self._cutter(text)
        typed = Assembly(cutter).of(tree_of(text, self._is_written))
        unknown = [chunk for word in typed.words for chunk in cutter.unknown_in(word)]
        return Interpretation(typed, unknown)

    def mended(self, text: str, typos: list[Chunk], is_question: bool) -> Interpretation | None:
        """The interpretation of the text with these words corrected, if that finds something."""
        mended, is_last_mended = text, False
        for typo in sorted(typos, key=lambda chunk: chunk.start)[:_MOST_CORRECTIONS][::-1]:
            if spelling := self._correction(typo.text, is_question):
                mended = mended[: typo.start] + spelling + mended[typo.end :]
                is_last_mended |= typo.end == len(text)
        if mended == text:
            return None
        # A corrected word is whole, and the space says so.
        found = self.as_typed(mended + " " if is_last_mended else mended)
        return replace(found, correction=mended) if self.finds(found.typed.query) else None

    def _correction(self, word: str, is_question: bool) -> str | None:
        shortest = _SHORTEST_FOR_EDITS_IN_A_QUESTION if is_question else _SHORTEST_FOR_EDITS
        limit = sum(len(word) >= length for length in shortest)
        if sum(map(str.isalpha, word)) < 2:
            return None
        vocabularies = [self._vocabularies[name] for name in self._boosts]
        if not limit and len(word) > 2 and any(v.has_anagram(word) for v in vocabularies):
            limit = 1
        found = (vocabulary.correction(word, limit) for vocabulary in vocabularies)
        best = min(filter(None, found), default=None)
        # People seldom miss a first letter: "reason" is no slip for "season".
        if best and is_question and key_of(best.spelling)[0] != key_of(word)[0]:
            return best.spelling if best.distance < limit else None
        return best.spelling if best else None

    def _cutter(self, text: str) -> WordCutter:
        words = [piece.text for piece in pieces_of(Chunk(text, 0))]
        stop_words = stop_words_for(words, self._languages)
        count = self._searcher.doc_count_all()
        finders = {
            name: FormFinder(
                vocabulary,
                self.postings,
                self.term_languages,
                stop_words,
                self._boosts.get(name, 1),
                count,
            )
            for name, vocabulary in self._vocabularies.items()
        }
        symbols = finders.pop(self.symbol_field) if self.symbol_field else None
        return WordCutter(text, finders, stop_words, self.finds, symbols, self.completes_any_word)

    def _is_written(self, wording: str) -> bool:
        """Whether some document has this text, with its capitals and its signs."""
        if self.symbol_field and " " not in wording:
            return bool(self.postings.of_term(self.symbol_field, wording))
        for name, finder in self._cutter(wording).finders.items():
            having = [frequencies_of(f, self.postings, name).keys() for f in finder.exact(wording)]
            documents = sorted(set(having[0]).intersection(*having)) if having else []
            if finder.vocabulary.written.has(wording, documents):
                return True
            if not finder.vocabulary.field.stored and _WITHOUT_A_VOWEL.fullmatch(wording):
                return True
            # SQL is also written in lower case, and nobody excludes NULL from a search for IS.
            if documents and wording.isupper() and " NOT " in wording and finder.keeps("not"):
                return True
        return False


def _checked(fields: Fields, schema: Any) -> dict[str, float]:
    if isinstance(fields, str):
        fields = [fields]
    boosts = dict(fields) if isinstance(fields, Mapping) else dict.fromkeys(fields, 1.0)
    if not boosts:
        raise ValueError("name at least one field to search")
    for name, boost in boosts.items():
        if name not in schema:
            raise KeyError(f"field {name!r} is not in the schema, which has {schema.names()}")
        if not isinstance(schema[name], TEXT | KEYWORD | ID | IDLIST | NGRAM):
            raise ValueError(f"field {name!r} is {type(schema[name]).__name__}, not a text field")
        if not isinstance(boost, int | float) or not 0 <= boost < math.inf:
            raise ValueError(f"the boost of field {name!r} must be 0 or more, not {boost!r}")
    return boosts


def _lang_of(field: Any) -> str | None:
    """That of the field's stemmer, ours or Whoosh's."""
    analyzer = getattr(field.analyzer, "analyzer", field.analyzer)
    langs = (getattr(step, "lang", None) for step in getattr(analyzer, "items", ()))
    return next(filter(None, langs), None)
