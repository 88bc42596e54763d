"""One search, from the typed text to its results.

One query does all three jobs: it finds the pages, ranks them, and marks them. A snippet is made
from a section's stored HTML, so a search reads no whole page unless a link's fragment is asked for.
"""

import copy
from functools import partial
from math import ceil
from typing import Any

from ..highlight.highlighter import QueryHighlighter
from ..highlight.rendering import Origin
from ..highlight.snippet import Snippet
from ..lazy import lazy
from ..match.clauses import clauses_in
from ..page.sections import page_span
from ..query.typed_words import TypedWord
from . import schema
from .documents import is_countable
from .page_links import PageLinks
from .page_matching import PageMatcher, Where
from .ranking import RankedPage, Ranking
from .results import Result, Results
from .snapshot import Snapshot

_RESULTS_WITH_TWO_SNIPPETS = 3
_SECTIONS_COMPARED = 4
"""After the best, in looking for one that is worth a second snippet."""


class Search:
    """It uses the snapshot, so make and use it within `PageStore.snapshot()`."""

    def __init__(
        self, snapshot: Snapshot, text: str, where: Where = None, correct: bool = True
    ) -> None:
        self.snapshot, self._text, self._correct = snapshot, text, correct
        self.matcher = PageMatcher(snapshot, where)
        self._interpretation = (
            self.matcher.interpret(text) if correct else self.matcher.as_typed(text)
        )
        self.typed = self._interpretation.typed
        self.ranking = Ranking(self.matcher, self.typed)

    @lazy
    def ranked(self) -> list[RankedPage]:
        return self.ranking.pages()

    @lazy
    def highlighter(self) -> QueryHighlighter:
        """For sections and titles."""
        return QueryHighlighter(self.typed.query, self.snapshot.settings.section_fields)

    def results(self, number: int, size: int) -> Results:
        last_number = ceil(len(self.ranked) / size)
        number = min(max(number, 1), last_number)
        shown = self.ranked[(number - 1) * size : number * size]
        fields = self.snapshot.settings.fields
        did_you_mean = self._did_you_mean()
        return Results(
            total=len(self.ranked),
            number=number,
            last_number=last_number,
            results=[self._result(found, place) for place, found in enumerate(shown)],
            did_you_mean=did_you_mean,
            is_corrected=did_you_mean is not None
            and did_you_mean == self._interpretation.correction,
            unknown=list(dict.fromkeys(chunk.text for chunk in self._interpretation.unknown)),
            has_words=bool(clauses_in(self.typed.query, with_excluded=True)),
            _found=[self.snapshot.pages[found.page] for found in self.ranked],
            _countable=[*(name for name in fields if is_countable(fields[name])), schema.LANG],
        )

    def mark(self, source: str, **keywords: Any) -> str:
        """A whole page, marked. It takes the keywords of `mark_html` from `tag` on."""
        fields = self.snapshot.settings.whole_page_fields
        return QueryHighlighter(self.typed.query, fields).mark(source, **keywords)

    def best_place(self, page: int) -> int:
        """Where in the page's source its best snippet starts."""
        sections = next((found.sections for found in self.ranked if found.page == page), [])
        snippets = self._snippets(page, sections, may_have_two=False)
        return snippets[0].source_span[0] if snippets else 0

    def _did_you_mean(self) -> str | None:
        """Quoted words are searched as they are, but a typo among them is still worth a word."""
        quoted = [chunk for chunk in self._interpretation.unknown if chunk.is_quoted]
        if quoted and self._correct:
            text = self._interpretation.correction or self._text
            if mended := self.matcher.mended(text, quoted, self.typed.is_question):
                return mended.correction
        return self._interpretation.correction

    def _result(self, found: RankedPage, place: int) -> Result:
        entry = self.snapshot.pages[found.page]
        missing = (word for word, pages in self._pages_with.items() if found.page not in pages)
        return Result(
            path=entry.path,
            title=entry.title,
            title_matches=self.highlighter.spans(entry.title),
            lang=entry.lang,
            snippets=self._snippets(found.page, found.sections, place < _RESULTS_WITH_TWO_SNIPPETS),
            values=copy.deepcopy(entry.values),
            missing=list(dict.fromkeys(word.chunk.text for word in missing)),
        )

    @lazy
    def _pages_with(self) -> dict[TypedWord, set[int]]:
        return {word: self.matcher.pages(query) for word, query in self.typed.words.items()}

    def _snippets(self, page: int, sections: list[int], may_have_two: bool) -> list[Snippet]:
        """Those of the page's best sections.

        Where only the title or an anchor matched, the opening of a section stands in. A snippet
        that only repeats the title gives way to the text that follows it.
        """
        links = PageLinks(self.snapshot.packed_source(page), self.snapshot.settings.options)
        everything, sections = self.snapshot.sections_of(page), self.ranking.best_first(sections)
        shown = (self._worth_showing(sections) if may_have_two else sections[:1]) or everything[:1]
        top = 2 if may_have_two and len(sections) == 1 else 1
        snippets = [s for section in shown for s in self._snippets_of(section, top, links)]
        if not snippets or not _only_repeats(snippets[0], self.snapshot.pages[page].title):
            return snippets
        following = shown[0] + 1
        if len(snippets) > len(shown) or following in shown or following not in everything:
            return snippets[1:] or snippets
        return self._snippets_of(following, 1, links) + snippets[1:]

    def _snippets_of(self, section: int, top: int, links: PageLinks) -> list[Snippet]:
        stored = self.matcher.stored(section)
        html, anchor = stored[schema.BODY], stored.get(schema.ANCHOR)
        origin = Origin(
            stored.get(schema.HEADING),
            anchor,
            partial(page_span, stored[schema.ORIGINS]),
            partial(links.fragment, anchor=anchor),
        )
        # A section that is named so begins by saying what the thing is.
        is_named_so = self._words_in(section, schema.HEADING) == self.typed.words.keys()
        if is_named_so and not self.typed.is_question:
            return self.highlighter.opening(html, origin)
        return self.highlighter.snippets(html, top, origin) or self.highlighter.opening(
            html, origin
        )

    def _worth_showing(self, sections: list[int]) -> list[int]:
        """The best, and the next that has a word which that lacks, or a heading and every word."""
        for section in sections[1 : 1 + _SECTIONS_COMPARED]:
            words = self._words_in(section)
            has_all = words == self.typed.words.keys()
            if words - self._words_in(sections[0]) or (
                has_all and schema.HEADING in self.matcher.stored(section)
            ):
                return [sections[0], section]
        return sections[:1]

    def _words_in(self, section: int, fieldname: str | None = None) -> set[TypedWord]:
        return {
            word
            for word, query in self.typed.words.items()
            if any(section in self.matcher.frequencies(c, fieldname) for c in clauses_in(query))
        }


def _only_repeats(snippet: Snippet, title: str) -> bool:
    """An `h1` that an `h2` follows at once is a section that says no more than the title."""
    text, title = snippet.text.casefold(), title.casefold()
    return text in title or (snippet.text == snippet.heading and title in text)
