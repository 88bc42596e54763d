"""From what a person typed to a page of results."""

from dataclasses import dataclass

from whoosh import qparser
from whoosh.fields import Schema
from whoosh.highlight import SCORE
from whoosh.query import NullQuery, Query
from whoosh.searching import Searcher

from whoosh_htmlstrip import HTMLHighlighter, Snippet, snippets

LONGEST_QUERY = 200
RESULTS_PER_PAGE = 10

# People type : [ ' and ? as punctuation.
_SURPRISING_SYNTAX = (
    qparser.FieldsPlugin,
    qparser.RangePlugin,
    qparser.SingleQuotePlugin,
    qparser.WildcardPlugin,
)


class BadQuery(Exception):
    """The message is for the person who typed it."""


@dataclass
class Result:
    path: str
    title: str
    snippets: list[Snippet]


@dataclass
class ResultsPage:
    total: int
    number: int
    last_number: int
    results: list[Result]


def parse(text: str, schema: Schema) -> Query:
    if not text.strip():
        raise BadQuery("Type a word or two to search for.")
    if len(text) > LONGEST_QUERY:
        raise BadQuery(f"That query is too long. The limit is {LONGEST_QUERY} characters.")
    if text.count('"') % 2 or text.count("(") != text.count(")"):
        raise BadQuery("That query has a quote or a bracket without its partner.")
    parser = qparser.MultifieldParser(["title", "body"], schema)
    for syntax in _SURPRISING_SYNTAX:
        parser.remove_plugin_class(syntax)
    parser.add_plugin(qparser.PrefixPlugin())
    try:
        query = parser.parse(text)
    except Exception:  # Whoosh's parser has no one error for misplaced operators.
        raise BadQuery("That query has AND, OR or NOT in the wrong place.") from None
    if query is NullQuery:
        raise BadQuery("That query has no words to search for. Very common ones don't count.")
    return query


def search(searcher: Searcher, text: str, number: int = 1) -> ResultsPage:
    query = parse(text, searcher.schema)
    number = min(max(number, 1), searcher.doc_count() // RESULTS_PER_PAGE + 1)
    hits = searcher.search_page(query, number, RESULTS_PER_PAGE)
    hits.results.highlighter = HTMLHighlighter(order=SCORE)
    results = [
        Result(hit["path"], hit["title"], snippets(hit, "body", top=2, fallback=True))
        for hit in (hits if hits.total else ())
    ]
    return ResultsPage(hits.total, hits.pagenum, hits.pagecount, results)
