"""`SearchBoxParser` is a search box for any Whoosh index, and `HTMLSearcher` has it built in."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from whoosh.classify import Bo1Model
from whoosh.fields import ID, IDLIST, KEYWORD, NGRAM, TEXT
from whoosh.index import Index
from whoosh.query import NullQuery, Query
from whoosh.searching import Results, ResultsPage, Searcher

from whoosh_htmlstrip.core.analysis.stemming import language_code
from whoosh_htmlstrip.core.highlight.highlighter import HTMLHighlighter

from .compiled import TypedQuery
from .corpus import Corpus
from .filtering import documents_matching
from .key_terms import KeyTerms, language_of
from .parser import ParserOptions, parse
from .plan import NOTHING, Plan
from .synonyms import synonyms_in

Fields = str | Iterable[str] | Mapping[str, float]


class SearchBoxParser:
    """Turns what a person types into a Whoosh query, by the words that the index has.

    It is for one searcher, and so for one thread. `docs/typing.md` lists what it understands.

    :param fields: the text fields to search: a name, a list of names, or a dict of boosts.
    :param lang: the language of the text, such as "de". By default it is the field's, or English.
    :param synonyms: text in the format of Solr's `synonyms.txt`.
    :param filter: the only documents that the reader may see, as a query, results or a set of
        numbers. No other is found, or shows in a correction. An empty one admits none.
    :param mask: documents that the reader may not see.
    """

    def __init__(
        self,
        searcher: Any,
        fields: Fields,
        *,
        lang: str | None = None,
        synonyms: str | None = None,
        filter: Any = None,
        mask: Any = None,
    ) -> None:
        if not isinstance(lang, str | None):
            raise TypeError(f'lang takes a language such as "de", not {lang!r}')
        boosts = _checked(fields, searcher.schema)
        langs = [lang] if lang else [language_of(searcher.schema[name]) for name in boosts]
        codes = [code for code in dict.fromkeys(map(language_code, langs)) if code]
        self._searcher = searcher
        self._options = ParserOptions(boosts, codes or ["en"], synonyms_in(synonyms))
        self._admitted = _admitted(searcher, filter, mask)

    def parse(self, text: str) -> Any:
        """Return the query for this text, with its typos corrected. Every `str` has one."""
        plan = self._plan(text)
        return NullQuery if plan.condition == NOTHING else TypedQuery(plan, self._admitted)

    def correct(self, text: str) -> str | None:
        """Return the text with its typos corrected, as the documents spell those words.

        The result is None if there are none, or if the corrected text finds nothing either.
        """
        return self._plan(text).correction

    def _plan(self, text: str) -> Plan:
        return parse(text, Corpus(self._searcher, self._admitted), self._options)


class HTMLSearcher(Searcher):  # type: ignore[misc]
    """This Whoosh searcher gives results that already have an `HTMLHighlighter`.

    It takes an index or a reader, and the keywords of `index.searcher()`. Its key terms, by which
    `more_like_this` searches, have no stop words.
    """

    def __init__(self, index: Any, **arguments: Any) -> None:
        # Whoosh passes a reader when it makes one of us for a segment, or in refresh().
        if isinstance(index, Index):
            index, arguments = index.reader(), {"fromindex": index} | arguments
        super().__init__(index, **arguments)

    def ask(
        self,
        fields: Fields,
        text: str,
        *,
        lang: str | None = None,
        synonyms: str | None = None,
        **arguments: Any,
    ) -> Any:
        """Search for what a person typed, as `SearchBoxParser` reads it.

        The keywords, such as `limit` and `filter`, are those of `search`, and so is the result.
        But an empty `filter` admits nothing, and the words are judged among what is admitted.
        """
        restrictions = {name: arguments.pop(name, None) for name in ("filter", "mask")}
        parser = SearchBoxParser(self, fields, lang=lang, synonyms=synonyms, **restrictions)
        return self.search(parser.parse(text), **arguments)

    def key_terms(
        self,
        docnums: Iterable[int],
        fieldname: str,
        numterms: int = 5,
        model: Any = Bo1Model,
        normalize: bool = True,
    ) -> Any:
        """Return the terms that best say what these documents are about, each with its score."""
        terms = KeyTerms(self.reader(), fieldname, model)
        for docnum in docnums:
            terms.add_document(docnum)
        return terms.expanded_terms(numterms, normalize)

    def key_terms_from_text(
        self,
        fieldname: str,
        text: str,
        numterms: int = 5,
        model: Any = Bo1Model,
        normalize: bool = True,
    ) -> Any:
        """Return the key terms of a value that need not be in the index."""
        terms = KeyTerms(self.reader(), fieldname, model)
        terms.add_text(text)
        return terms.expanded_terms(numterms, normalize)

    def search_with_collector(self, q: Any, collector: Any, *args: Any, **kwargs: Any) -> None:
        """Run a search, and have the collector give its results an `HTMLHighlighter`.

        Every Whoosh search comes through here. The caller then asks the collector for the results,
        so the collector's `results` method is wrapped.
        """
        plain_results = type(collector).results

        def results() -> Any:
            made = plain_results(collector)
            made.highlighter = HTMLHighlighter()
            if type(made) is Results:  # A user's collector may have a class of its own.
                made.__class__ = _Results
            return made

        collector.results = results
        super().search_with_collector(q, collector, *args, **kwargs)


class _Results(Results):  # type: ignore[misc]
    """These results ask their searcher for key terms. Whoosh's own results bypass it."""

    def key_terms(self, fieldname: str, docs: int = 10, *args: Any, **kwargs: Any) -> Any:
        docnums = [docnum for _, docnum in self.top_n[:docs]]
        return self.searcher.key_terms(docnums, fieldname, *args, **kwargs)


def _admitted(searcher: Any, allowed: Any, masked: Any) -> bytes | None:
    """Return a byte for each document, which is 1 if it is admitted, or None to admit them all.

    Whoosh's own filter would take an empty set for no filter at all.
    """
    if allowed is None and masked is None:
        return None
    documents = set(searcher.reader().all_doc_ids())
    if allowed is not None:
        documents &= _documents(searcher, "filter", allowed)
    if masked is not None:
        documents -= _documents(searcher, "mask", masked)
    return bytes(map(documents.__contains__, range(searcher.doc_count_all())))


def _documents(searcher: Any, option: str, given: Any) -> set[int]:
    is_numbers = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    if not (is_numbers or isinstance(given, Query | Results | ResultsPage)):
        raise TypeError(f"{option} takes a query, results or document numbers, not {given!r}")
    return documents_matching(given, searcher)


def _checked(fields: Fields, schema: Any) -> dict[str, float]:
    """Return the boost of each field to search, or raise a clear error."""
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
