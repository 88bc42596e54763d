"""The searcher that puts typed queries and our highlighter together."""

from typing import Any

from whoosh.index import Index
from whoosh.searching import Searcher

from ..highlight.highlighter import HTMLHighlighter
from .parser import Fields, SearchBoxParser


class HTMLSearcher(Searcher):  # type: ignore[misc]
    """A Whoosh searcher whose results already have an `HTMLHighlighter`.

    It takes an index, and the keywords of `index.searcher()`.
    """

    def __init__(self, index: Any, **arguments: Any) -> None:
        # Whoosh passes a reader when it makes one of us for a segment, or in refresh().
        if isinstance(index, Index):
            index, arguments = index.reader(), {"fromindex": index} | arguments
        super().__init__(index, **arguments)

    def ask(self, fields: Fields, text: str, *, lang: str | None = None, **arguments: Any) -> Any:
        """Search for what a person typed, as `SearchBoxParser` reads it.

        The keywords, such as `limit` and `filter`, are those of `search`, and so is the result.
        """
        return self.search(SearchBoxParser(self, fields, lang=lang).parse(text), **arguments)

    def search_with_collector(self, q: Any, collector: Any, *args: Any, **kwargs: Any) -> None:
        """Every search comes through here, and leaves it to the collector to make the results."""
        plain_results = type(collector).results

        def results() -> Any:
            made = plain_results(collector)
            made.highlighter = HTMLHighlighter()
            return made

        collector.results = results
        super().search_with_collector(q, collector, *args, **kwargs)
