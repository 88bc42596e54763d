"""A `Search` is the object that ranking, listing and presenting all work on."""

import heapq
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from whoosh_htmlstrip.core.highlight.highlighter import QueryHighlighter
from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.page.links import Linker
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.search_box.parser import ParserOptions, parse
from whoosh_htmlstrip.search_box.plan import Plan
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from .. import weights
from ..store import schema
from ..store.documents import unpacked
from ..store.snapshot import Snapshot
from .filters import Where
from .vector_hits import VectorHits
from .visible import VisiblePages

if TYPE_CHECKING:
    from ..meaning.model import Model

DIGITS = 9
"""Scores are rounded, so that the order in which they were added up breaks no tie."""
_LINK_CONTEXT = 8000
"""Characters of source that are read beyond a span, for the few words that a link may add."""


class Search(VisiblePages):
    """A search holds the pages that a reader may see, what was asked, and how well they answer.

    It begins with an empty plan. `parse` sets the plan and the vector hits, and then
    `ranking.rank` sets the found pages and their scores.
    """

    def __init__(self, snapshot: Snapshot, where: Where) -> None:
        super().__init__(snapshot, where)
        self.plan = Plan()
        self.vector_hits = VectorHits(self.plan, None, self)
        self.found: set[int] = set()
        """The pages that match the plan, or that are near enough in meaning."""
        self.scores: dict[int, float] = {}
        """The score of each found page, and of each of its sections that has a word or a hit."""
        self.signals: list[tuple[str, dict[int, float]]] = []
        """The parts of the scores: the name that `explain` shows, and the points by document."""
        self._highlighters: dict[str, QueryHighlighter] = {}
        self._links: dict[int, _PageLinks] = {}

    def parse(self, text: str, synonyms: str, model: "Model | None", correct: bool) -> None:
        """Make the plan for a typed text, and find the sections that are near to it in meaning."""
        boosts = dict.fromkeys([schema.BODY, *self.record.text_boosts], 1.0)
        options = ParserOptions(
            boosts, self.languages, synonyms_in(synonyms), schema.SYMBOLS, completes_any_word=True
        )
        self.plan = parse(text, self, options, correct)
        self.vector_hits = VectorHits(self.plan, model, self)
        # Undo a spelling correction if the text as typed is clearly nearer in meaning to a page:
        # "car" is no typo for "can" if there is a page on vans.
        if model and self.plan.correction:
            as_typed = parse(text, self, options, correct=False)
            hits = VectorHits(as_typed, model, self)
            if hits.pages and hits.best > self.vector_hits.best + weights.CLEARLY_NEARER:
                self.plan, self.vector_hits = as_typed, hits

    def add_signal(self, name: str, points: dict[int, float]) -> None:
        """Add points to the scores of some documents, under the name that `explain` shows."""
        self.signals.append((name, points))
        scores = self.scores
        for document, some in points.items():
            scores[document] += some

    def best_first(
        self, documents: Iterable[int], count: int, scores: Mapping[int, float] | None = None
    ) -> list[int]:
        """Return the documents with the highest scores. Ties go by path, and then by position."""
        scores, place_of = scores or self.scores, self.snapshot.place_of
        return heapq.nsmallest(
            count, documents, key=lambda n: (-round(scores[n], DIGITS), place_of(n))
        )

    def best_sections(self, page: int, count: int) -> list[int]:
        """Return the best of a page's sections that have a score."""
        return self.best_first(self.scores.keys() & self.snapshot.sections_of(page), count)

    @lazy
    def pages_with_word(self) -> dict[str, set[int]]:
        """Map the text of each typed word to the pages that have the word in any form."""
        return {word.chunk.text: self.matching(word.condition) for word in self.plan.words}

    def section_highlighter(self, page: int) -> QueryHighlighter:
        """Return the highlighter for a page's title and sections. Each language has one."""
        language = self.snapshot.language_of[page]
        if language not in self._highlighters:
            self._highlighters[language] = self.highlighter(page, self.record.section_fields)
        return self._highlighters[language]

    def highlighter(self, page: int, fields: dict[str, Any]) -> QueryHighlighter:
        """Return a highlighter for the plan's clauses, with their forms in a page's language."""
        language = self.snapshot.language_of[page]
        marked = (clause for clause in self.plan.scored_clauses() if clause.is_marked)
        return QueryHighlighter([c.in_language(language).to_highlight() for c in marked], fields)

    def linker(self, page: int, anchor: str | None) -> Callable[[int, int], str]:
        """Return a function from a span of a page to its URL fragment. It outlasts the search."""
        if page not in self._links:
            source, options = self.snapshot.packed_source(page), self.snapshot.options_of(page)
            self._links[page] = _PageLinks(source, options)
        return partial(self._links[page].fragment, anchor)


class _PageLinks:
    """This class makes the links into a stored page, which share a parse where they can.

    Reading ten pages takes as long as a search does. But a browser goes to the first place that
    matches, so only the text before the span can mislead it, and the rest is not read.
    """

    def __init__(self, packed_source: bytes, options: Options) -> None:
        self._packed_source, self._options = packed_source, options
        self._parsed: tuple[Linker, int] | None = None
        """The last linker, and the offset up to which it can link."""

    def fragment(self, anchor: str | None, start: int, end: int) -> str:
        linker, reach = self._parsed or self._parse_until(end)
        if reach < end:
            linker, _ = self._parse_until(end)
        return linker.fragment(start, end, anchor)

    def _parse_until(self, end: int) -> tuple[Linker, int]:
        source, options = unpacked(self._packed_source), self._options
        cut, reach = source.find("<", end + _LINK_CONTEXT), len(source)
        # A selector such as `:last-child` would choose other elements in a page that is cut short.
        if cut >= 0 and not re.search("(?i)last-|only-", f"{options.include} {options.exclude}"):
            source, reach = source[:cut], end
        self._parsed = parsed = Linker(Page.with_options(source, options)), reach
        return parsed
