"""Turns listed pages into results, with their snippets.

A snippet is made from a section's stored HTML, so a search reads no whole page unless a link's
fragment is asked for.
"""

import copy
from functools import partial
from math import ceil
from typing import Any

from whoosh_htmlstrip.core.highlight.highlighter import QueryHighlighter
from whoosh_htmlstrip.core.highlight.rendering import Origin
from whoosh_htmlstrip.core.highlight.snippet import Snippet
from whoosh_htmlstrip.core.lazy import lazy
from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.sections import page_span
from whoosh_htmlstrip.search_box.plan import NOTHING, Plan, clauses_in

from ..store import schema
from ..store.documents import is_countable
from ..weights import NEAR_THE_BEST
from .fusing import Meant
from .ordering import Listing, Tally
from .page_links import PageLinks
from .ranking import Scores
from .results import Result, Results
from .visible import VisiblePages

_RESULTS_WITH_TWO_SNIPPETS = 3
_SECTIONS_COMPARED = 4
"""After the best, in looking for one that is worth a second snippet."""


class Presenter:
    """Shows what one plan found."""

    def __init__(self, plan: Plan, meant: Meant, scores: Scores, visible: VisiblePages) -> None:
        self._plan, self.meant, self._scores, self._visible = plan, meant, scores, visible
        self._snapshot = visible.snapshot
        self._highlighters: dict[str, QueryHighlighter] = {}

    def results(self, listing: Listing, number: int, size: int) -> Results:
        plan = self._plan
        last_number = ceil(len(listing.pages) / size)
        number = min(max(number, 1), last_number)
        shown = listing.pages[(number - 1) * size : number * size]
        fields = self._snapshot.record.fields
        countable = [name for name in fields if is_countable(fields[name])]
        return Results(
            total=len(listing.pages),
            number=number,
            last_number=last_number,
            results=[self._result(page, place) for place, page in enumerate(shown)],
            did_you_mean=plan.suggestion or plan.correction,
            is_corrected=bool(plan.correction and not plan.suggestion),
            unknown=list(dict.fromkeys(chunk.text for chunk in plan.unknown)),
            has_words=plan.condition != NOTHING,
            _tally=Tally(listing, [*countable, schema.LANG]),
        )

    def marked(self, page: int, source: str, **keywords: Any) -> str:
        """The whole page, marked. It takes the keywords of `mark_html` from `tag` on."""
        if keywords.get("first_id") is not None and "id_from" not in keywords:
            best = self._snippets(page, may_have_two=False)
            keywords["id_from"] = best[0].source_span[0] if best else 0
        fields = self._snapshot.record.fields_to_mark(self._snapshot.options_of(page))
        return self._highlighter_with(fields, page).mark(source, **keywords)

    def highlighter(self, page: int) -> QueryHighlighter:
        """For the sections and the title of a page."""
        if (language := self._snapshot.language_of[page]) not in self._highlighters:
            fields = self._snapshot.record.section_fields
            self._highlighters[language] = self._highlighter_with(fields, page)
        return self._highlighters[language]

    def _highlighter_with(self, fields: dict[str, Any], page: int) -> QueryHighlighter:
        language = self._snapshot.language_of[page]
        marked = (clause for clause in self._plan.scored_clauses() if clause.is_marked)
        return QueryHighlighter([c.in_language(language).to_highlight() for c in marked], fields)

    def _result(self, page: int, place: int) -> Result:
        entry = self._visible.entries[page]
        return Result(
            path=entry.path,
            title=entry.title,
            title_matches=self.highlighter(page).spans(entry.title),
            lang=entry.lang,
            snippets=self._snippets(page, place < _RESULTS_WITH_TWO_SNIPPETS),
            values=copy.deepcopy(entry.values),
            missing=[word for word, pages in self._pages_with.items() if page not in pages],
            score=self._scores.pages[page],
        )

    @lazy
    def _pages_with(self) -> dict[str, set[int]]:
        return {w.chunk.text: self._visible.matching(w.condition) for w in self._plan.words}

    @lazy
    def _known_words(self) -> set[int]:
        return {number for number, word in enumerate(self._plan.words) if word.is_known}

    def _snippets(self, page: int, may_have_two: bool) -> list[Snippet]:
        """Those of the page's best sections.

        Where only the title or an anchor matched, the opening of a section stands in. A snippet
        that only repeats the title gives way to the text that follows it.
        """
        links = PageLinks(self._snapshot.packed_source(page), self._snapshot.options_of(page))
        everything = self._snapshot.sections_of(page)
        sections = self._scores.sections_of(page, self._visible)
        shown = (self._worth_showing(sections) if may_have_two else sections[:1]) or everything[:1]
        top = 2 if may_have_two and len(sections) == 1 else 1
        snippets = [s for section in shown for s in self._snippets_of(section, top, links)]
        if not snippets or not _only_repeats(snippets[0], self._snapshot.pages[page].title):
            return snippets
        following = shown[0] + 1
        if len(snippets) > len(shown) or following in shown or following not in everything:
            return snippets[1:] or snippets
        return self._snippets_of(following, 1, links) + snippets[1:]

    def _snippets_of(self, section: int, top: int, links: PageLinks) -> list[Snippet]:
        stored = self._visible.stored(section)
        html, anchor = stored[schema.BODY], stored.get(schema.ANCHOR)
        start = 0
        if section in self.meant.sections and not self._words_in(section):
            start, end = self._span_meant(section)
            html = html[start:end]
        origin = Origin(
            stored.get(schema.HEADING),
            anchor,
            lambda first, last: page_span(stored[schema.ORIGINS], start + first, start + last),
            partial(links.fragment, anchor=anchor),
        )
        # A section that is named so begins by saying what the thing is.
        is_named_so = self._words_in(section, schema.HEADING) == self._known_words
        highlighter = self.highlighter(self._snapshot.page_of[section])
        if is_named_so and not self._plan.is_question:
            return highlighter.opening(html, origin)
        return highlighter.snippets(html, top, origin) or highlighter.opening(html, origin)

    def _span_meant(self, section: int) -> Span:
        """To find the very sentence takes the model again, so it is done where no word explains."""
        page, meant = self._snapshot.page_of[section], self.meant
        if meant.sentence_in and not any(page in pages for pages in self._pages_with.values()):
            return meant.sentence_in(section)
        return meant.sections[section].span

    def _worth_showing(self, sections: list[int]) -> list[int]:
        """The best, and the next with a word that it lacks, or with a heading and all the sense."""
        for section in sections[1 : 1 + _SECTIONS_COMPARED]:
            words = self._words_in(section)
            has_all = words == self._known_words
            is_fitting = (words and has_all) or self._is_as_near(section, sections[0])
            if words - self._words_in(sections[0]) or (
                is_fitting and schema.HEADING in self._visible.stored(section)
            ):
                return [sections[0], section]
        return sections[:1]

    def _is_as_near(self, section: int, best: int) -> bool:
        near, nearest = self.meant.sections.get(section), self.meant.sections.get(best)
        return bool(near and (not nearest or near.closeness > NEAR_THE_BEST * nearest.closeness))

    def _words_in(self, section: int, fieldname: str | None = None) -> set[int]:
        """Their numbers in the plan."""
        return {
            number
            for number, word in enumerate(self._plan.words)
            for clause in clauses_in(word.condition)
            if section in self._visible.frequencies(clause, fieldname)
        }


def _only_repeats(snippet: Snippet, title: str) -> bool:
    """An `h1` that an `h2` follows at once is a section that says no more than the title."""
    text, title = snippet.text.casefold(), title.casefold()
    return text in title or (snippet.text == snippet.heading and title in text)
