"""The ways to ask for snippets."""

from collections.abc import Iterable
from typing import Any

from whoosh.highlight import FIRST, Highlighter
from whoosh.index import Index
from whoosh.searching import Searcher

from .fragmenter import BlockFragmenter
from .matches import Matches, matches_in_hit, matches_in_html
from .passages import best_passages
from .ranking import distinct_terms_score
from .rendering import MarkFormatter, Snippet, snippet_of


class HTMLHighlighter(Highlighter):  # type: ignore[misc]
    """A Whoosh highlighter that fragments a page's text instead of its markup.

    By default a snippet is escaped, and each match is in a bare `<mark>`. Whoosh's own fragmenters,
    scorers, formatters and orders can take the place of ours.
    """

    def __init__(
        self,
        fragmenter: Any = None,
        scorer: Any = None,
        formatter: Any = None,
        always_retokenize: bool = False,
        order: Any = FIRST,
    ) -> None:
        super().__init__(
            fragmenter=fragmenter or BlockFragmenter(),
            scorer=scorer or distinct_terms_score,
            formatter=formatter or MarkFormatter(),
            always_retokenize=always_retokenize,
            order=order,
        )

    def highlight_hit(
        self,
        hitobj: Any,
        fieldname: str,
        text: str | None = None,
        top: int = 3,
        minscore: float = 1,
        strict_phrase: bool = True,
    ) -> Any:
        """What `hit.highlights()` calls. Phrases are strict whatever Whoosh's forks pass."""
        matches = matches_in_hit(hitobj, fieldname, text, retokenize=self.always_retokenize)
        return self.formatter.format(best_passages(matches, self, top, minscore))


class HTMLSearcher(Searcher):  # type: ignore[misc]
    """A Whoosh searcher whose results already have an `HTMLHighlighter`.

    It takes an index, and the keywords of `index.searcher()`.
    """

    def __init__(self, index: Any, **arguments: Any) -> None:
        # Whoosh passes a reader when it makes one of us for a segment, or in refresh().
        if isinstance(index, Index):
            index, arguments = index.reader(), {"fromindex": index} | arguments
        super().__init__(index, **arguments)

    def search_with_collector(self, q: Any, collector: Any, *args: Any, **kwargs: Any) -> None:
        """Every search comes through here, and leaves it to the collector to make the results."""
        plain_results = type(collector).results

        def results() -> Any:
            made = plain_results(collector)
            made.highlighter = HTMLHighlighter()
            return made

        collector.results = results
        super().search_with_collector(q, collector, *args, **kwargs)


def snippets(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    top: int = 3,
    minscore: float = 1,
    *,
    fallback: bool = False,
    matched_fields: Iterable[str] = (),
) -> list[Snippet]:
    """The passages of `hit.highlights()`, for people who render their own.

    If the results have an `HTMLHighlighter`, its fragmenter, scorer and order are used.

    :param text: the field's value, if it isn't stored.
    :param fallback: give the start of the text when nothing in it matched.
    :param matched_fields: fields that index the same value another way. Their matches count too.
    """
    highlighter = hit.results.highlighter
    if not isinstance(highlighter, HTMLHighlighter):
        highlighter = HTMLHighlighter()
    matches = matches_in_hit(hit, fieldname, text, matched_fields, highlighter.always_retokenize)
    return _snippets(matches, highlighter, top, minscore, fallback)


def snippets_html(
    source: str,
    query: Any,
    analyzer: Any = None,
    top: int = 3,
    minscore: float = 1,
    *,
    fallback: bool = False,
    fieldname: str | None = None,
    highlighter: HTMLHighlighter | None = None,
) -> list[Snippet]:
    """Like `snippets`, with no index. It takes a query and an analyzer as `mark_html` does.

    >>> snippets_html("<td>Basic</td><td>5 pounds</td>", "basic")[0].html
    '<mark>Basic</mark> · 5 pounds'

    :param highlighter: whose fragmenter, scorer and order to use.
    """
    matches = matches_in_html(source, query, analyzer, fieldname)
    return _snippets(matches, highlighter or HTMLHighlighter(), top, minscore, fallback)


def _snippets(
    matches: Matches, highlighter: HTMLHighlighter, top: int, minscore: float, fallback: bool
) -> list[Snippet]:
    source_span = matches.document.shown.mapped.source_span
    passages = best_passages(matches, highlighter, top, minscore, fallback)
    return [snippet_of(passage, source_span(*passage.span)) for passage in passages]
