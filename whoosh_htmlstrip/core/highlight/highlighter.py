"""This module gives snippets and marks for a hit, or for a string with no index.

Each finds the matches in a value, and hands them to `excerpts.py` or to `marks.py`.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from whoosh.fields import TEXT, FieldType, Schema
from whoosh.highlight import FIRST, Highlighter
from whoosh.qparser import QueryParser
from whoosh.query import Query

from ..analysis.chain import needs_phrases
from ..analysis.field import HTML
from ..analysis.htmlstrip import HTMLStripAnalyzer, strippers_of
from ..offsets import Span, union
from .clauses import HighlightClause
from .cutting import opening
from .excerpts import Excerpt, best_excerpts
from .field_query import FieldQuery, WordMatch, in_order
from .fragment_scores import weight_score
from .fragmenter import BlockFragmenter
from .hits import matches_in_hit
from .marks import Marker
from .match_tokens import MatchTokens
from .rendering import MarkFormatter, Origin, origin_of, snippet_of
from .snippet import Snippet
from .value import FieldValue
from .view import View
from .whoosh_queries import clauses_of


class HTMLHighlighter(Highlighter):  # type: ignore[misc]
    """This Whoosh highlighter fragments a page's text instead of its markup.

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
            scorer=scorer or weight_score,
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
        """Find the hit's matches, choose the best excerpts, and format them as one string.

        Whoosh's `hit.highlights()` calls this. A phrase's words are marked only where the whole
        phrase matches, whatever Whoosh's forks pass as `strict_phrase`.
        """
        value, matches = matches_in_hit(
            hitobj, fieldname, text, (), self.always_retokenize, _needs_exact_positions(self)
        )
        return self.formatter.format(best_excerpts(View(value.shown), matches, self, top, minscore))


_BEST_FIRST = HTMLHighlighter(order=lambda fragment: 0)
"""Sorting by a constant leaves excerpts in the order in which they were chosen."""
_NO_ORIGIN = Origin()
_WORTH_SKIPPING = 1500
"""Searching so many characters of HTML takes longer than stripping a section's start again."""


class QueryHighlighter:
    """Shows one query's matches in any number of values, with no index. Make one for each search.

    >>> from whoosh_htmlstrip import HTML
    >>> tide = QueryHighlighter([HighlightClause("body", {"tide": 1})], {"body": HTML()})
    >>> tide.snippets("<p>Low <b>tide</b>")[0].html, tide.spans("<Tide>")
    ('Low <mark>tide</mark>', [(1, 5)])

    :param fields: the fields that read each value, by name. Their matches merge, and the first
        field's stripping gives the text that is shown. Clauses are numbered on from one field to
        the next.
    """

    def __init__(self, clauses: Sequence[HighlightClause], fields: Mapping[str, Any]) -> None:
        self._analyzers = [field.analyzer for field in fields.values()]
        self._queries, count = [], 0
        for name in fields:
            in_field = [clause for clause in clauses if clause.field == name]
            self._queries.append(FieldQuery(in_field, first_number=count))
            count += len(in_field)

    def snippets(self, html: str, top: int = 3, origin: Origin = _NO_ORIGIN) -> list[Snippet]:
        """Return one section's snippets, best first. There are none if nothing matches.

        :param origin: makes them snippets of the section's page. Without it they have no heading,
            anchor or fragment, and their `source_span` is a range of `html`.
        """
        value = self._value(html)
        view = View(value.shown, is_one_section=True)
        excerpts = best_excerpts(view, self._matches_in(value), _BEST_FIRST, top)
        return [snippet_of(excerpt, origin, defers_formatting=True) for excerpt in excerpts]

    def opening(self, html: str, origin: Origin = _NO_ORIGIN) -> list[Snippet]:
        """Return the start of a section's text with its matches, unless the text is blank."""
        value = self._value(html)
        view, size = View(value.shown, is_one_section=True), _BEST_FIRST.fragmenter.maxchars
        if not (span := view.trimmed(*opening(view, size))):
            return []
        # A phrase may start in the snippet and end after it, so look for matches a little farther.
        _, needed = view.mapped.source_span(0, view.reach(span[1], len(view.text), size))
        start = self._value(html[:needed]) if len(html) - needed > _WORTH_SKIPPING else value
        excerpt = Excerpt(MatchTokens(view, self._matches_in(start)), *span)
        return [snippet_of(excerpt, origin, defers_formatting=True)]

    def spans(self, text: str) -> list[Span]:
        """Return the spans that match in a plain text, such as a title, in order and apart."""
        matches = self._matches_in(self._value(text, is_html=False))
        return list(union((match.start, match.end) for match in matches))

    def mark(self, source: str, **keywords: Any) -> str:
        """Mark the matches in a page. This takes `mark_html`'s keywords from `tag` on."""
        value = self._value(source)
        return Marker(**keywords).mark_matches(value, self._matches_in(value))

    def matches(self, source: str) -> list[WordMatch]:
        """Return each matched word in the order of the source, once for each clause that has it.

        To count a form of several words once, skip the matches for which `continues` is set.
        """
        return list(self._matches_in(self._value(source)))

    def _value(self, source: str, is_html: bool = True) -> FieldValue:
        return FieldValue(source, self._analyzers[0], is_html)

    def _matches_in(self, value: FieldValue) -> Iterable[WordMatch]:
        fields = zip(self._queries, self._analyzers, strict=True)
        return in_order(
            [q.matches_in(value.read_by(analyzer)) for q, analyzer in fields if q.terms]
        )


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
    """Return the snippets of `hit.highlights()` as data, for people who render their own.

    If the results have an `HTMLHighlighter`, its fragmenter, scorer and order are used.

    :param text: the field's value, if it isn't stored.
    :param fallback: give the start of the text when nothing in it matched.
    :param matched_fields: fields that index the same value another way. Their matches count too.
    """
    highlighter = hit.results.highlighter
    if not isinstance(highlighter, HTMLHighlighter):
        highlighter = HTMLHighlighter()
    retokenize, exact_positions = highlighter.always_retokenize, _needs_exact_positions(highlighter)
    value, matches = matches_in_hit(
        hit, fieldname, text, matched_fields, retokenize, exact_positions
    )
    excerpts = best_excerpts(View(value.shown), matches, highlighter, top, minscore, fallback)
    return [snippet_of(excerpt, origin_of(excerpt)) for excerpt in excerpts]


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
    """Return a page's snippets with no index, for a query and an analyzer as in `mark_html`.

    >>> snippets_html("<td>Basic</td><td>5 pounds</td>", "basic")[0].html
    '<mark>Basic</mark> · 5 pounds'

    :param highlighter: whose fragmenter, scorer and order to use.
    """
    highlighter = highlighter or HTMLHighlighter()
    value, matches = _matches_in_source(
        source, query, analyzer, fieldname, _needs_exact_positions(highlighter)
    )
    excerpts = best_excerpts(View(value.shown), matches, highlighter, top, minscore, fallback)
    return [snippet_of(excerpt, origin_of(excerpt, is_whole_page=True)) for excerpt in excerpts]


def mark_hit(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    *,
    tag: str = "mark",
    attrs: Mapping[str, str] | None = None,
    first_id: str | None = None,
    id_from: int = 0,
    numbered: bool = False,
    wrap: str | None = None,
    matched_fields: Iterable[str] = (),
) -> str:
    """Return the field's HTML with marks around what the search matched, and no other change.

    The result is **not sanitized**. A field that doesn't strip HTML is plain text, and is escaped.

    :param text: the field's value, if it isn't stored.
    :param tag: the name of the marks' element.
    :param attrs: attributes for every mark. Their values are escaped.
    :param first_id: an id for the first mark, to scroll to.
    :param id_from: give the id to the first mark from this offset on, such as a snippet's start.
    :param numbered: add `data-match` and `data-term`, which number the matches and the clauses.
    :param wrap: an element to put around each run of text that has marks, for flex and grid.
    :param matched_fields: fields that index the same value another way. Their matches count too.
    """
    marker = Marker(tag, attrs, first_id, id_from, numbered, wrap)
    return marker.mark_matches(*matches_in_hit(hit, fieldname, text, matched_fields))


def mark_html(
    source: str,
    query: Any,
    analyzer: Any = None,
    *,
    fieldname: str | None = None,
    tag: str = "mark",
    attrs: Mapping[str, str] | None = None,
    first_id: str | None = None,
    id_from: int = 0,
    numbered: bool = False,
    wrap: str | None = None,
) -> str:
    """Mark a query's matches in a string, with no index. The result is **not sanitized**.

    >>> mark_html("<i>old light</i>house", "lighthouse")
    '<i>old <mark>light</mark></i><mark>house</mark>'

    :param query: a Whoosh query, or a string in Whoosh's query language.
    :param analyzer: how to find words: a field, by default `HTML()`; or an analyzer, which is
        wrapped in `HTMLStripAnalyzer` if it needs to be.
    :param fieldname: the field of the query that `source` stands for; by default, all of them.
    """
    marker = Marker(tag, attrs, first_id, id_from, numbered, wrap)
    return marker.mark_matches(*_matches_in_source(source, query, analyzer, fieldname))


def _needs_exact_positions(highlighter: HTMLHighlighter) -> bool:
    """Tell whether a scorer or fragmenter may read a token's `pos`. Our own never do."""
    is_ours = highlighter.scorer is weight_score and type(highlighter.fragmenter) is BlockFragmenter
    return not is_ours


def _matches_in_source(
    source: str, query: Any, analyzer: Any, fieldname: str | None, exact_positions: bool = False
) -> tuple[FieldValue, Iterable[WordMatch]]:
    """Return the source as a field's value, and the query's matches in it, with no index."""
    field = analyzer if isinstance(analyzer, FieldType) else _field_for(analyzer)
    if isinstance(query, str):
        fieldname = fieldname or "text"
        query = QueryParser(fieldname, Schema(**{fieldname: field})).parse(query)
    elif not isinstance(query, Query):
        raise TypeError(f"expected a query or a str, not {type(query).__name__}")
    value = FieldValue(source, field.analyzer)
    field_query = FieldQuery(clauses_of(query, fieldname, value.lexicon))
    return value, field_query.matches_in(value, exact_positions)


def _field_for(analyzer: Any) -> Any:
    """Make a field that strips HTML. With our tokenizer, `os.path` is a phrase there."""
    if analyzer is None:
        return HTML()
    analyzer = analyzer if strippers_of(analyzer) else HTMLStripAnalyzer(analyzer)
    return TEXT(
        analyzer=analyzer, multitoken_query="phrase" if needs_phrases(analyzer) else "default"
    )
