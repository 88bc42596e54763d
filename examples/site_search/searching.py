"""From what a person typed to a page of results."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Any

from whoosh_htmlstrip import Snippet, Span

from . import vocabulary
from .marking import Marker
from .matching import Matcher
from .phrases import Phrase
from .ranking import rank
from .reader import SiteReader
from .schema import WORDS

RESULTS_PER_PAGE = 10
RESULTS_WITH_TWO_SNIPPETS = 3
MOST_CORRECTIONS = 3

_SNIPPET_KEYS = ("text", "matches", "source_span", "heading", "anchor", "cut_before", "cut_after")


@dataclass
class Result:
    path: str
    title: str
    title_matches: list[Span]
    lang: str | None
    snippets: list[Snippet]
    """The best first, with spans in the page's source."""

    @property
    def title_html(self) -> str:
        return Snippet(self.title, tuple(self.title_matches), (0, 0)).html

    def as_json(self) -> dict[str, Any]:
        snippets = [{key: getattr(s, key) for key in _SNIPPET_KEYS} for s in self.snippets]
        return vars(self) | {"snippets": snippets}


@dataclass
class ResultsPage:
    total: int
    number: int
    last_number: int
    results: list[Result]
    did_you_mean: str | None

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"results": [result.as_json() for result in self.results]}


def search(reader: SiteReader, text: str, number: int = 1) -> ResultsPage:
    matcher = Matcher(reader, text)
    ranked = rank(matcher)
    last_number = ceil(len(ranked) / RESULTS_PER_PAGE)
    number = min(max(number, 1), last_number)
    shown = ranked[(number - 1) * RESULTS_PER_PAGE : number * RESULTS_PER_PAGE]
    marker = Marker(matcher.match, text)
    results = [
        _result(matcher, marker, page, sections, place < RESULTS_WITH_TWO_SNIPPETS)
        for place, (page, sections) in enumerate(shown)
    ]
    corrected = _corrected(reader, text, matcher.match.unknown)
    return ResultsPage(len(ranked), number, last_number, results, corrected)


def _result(
    matcher: Matcher, marker: Marker, page: int, sections: list[int], has_room: bool
) -> Result:
    reader = matcher.reader
    shown = _worth_showing(matcher, sections) if has_room else sections[:1]
    snippets = []
    # Where only the title or an anchor matched, an opening stands in.
    for section in shown or reader.sections_of(page)[:1]:
        stored, found = reader.stored(section), []
        is_named_so = _words_in(matcher, section, "heading") == set(matcher.match.wanted)
        if not is_named_so and _words_in(matcher, section, "body"):
            found = marker.snippets(stored["body"], 1 + (has_room and len(sections) == 1))
        snippets += [_in_page(s, stored) for s in found or marker.opening(stored["body"])]
    stored = reader.stored(page)
    title = stored["title"]
    return Result(stored["path"], title, marker.spans_in(title), stored.get("lang"), snippets)


def _worth_showing(matcher: Matcher, sections: list[int]) -> list[int]:
    """The best, and the next that has a word which that lacks, or a heading and every word."""
    for section in sections[1:5]:
        words = _words_in(matcher, section, "body")
        if words - _words_in(matcher, sections[0], "body") or (
            words == set(matcher.match.wanted) and "heading" in matcher.reader.stored(section)
        ):
            return [sections[0], section]
    return sections[:1]


def _words_in(matcher: Matcher, section: int, field: str) -> set[Phrase]:
    return {phrase for phrase in matcher.match.wanted if section in matcher.counts(field, phrase)}


def _in_page(snippet: Snippet, section: dict[str, Any]) -> Snippet:
    """A snippet of a section's HTML, as one of its page."""

    def in_source(offset: int) -> int:
        origins = section["origins"]
        in_html, in_page = origins[max(bisect_right(origins, (offset, inf)) - 1, 0)]
        return in_page + offset - in_html

    start, end = snippet.source_span
    return replace(
        snippet,
        source_span=(in_source(start), in_source(end - 1) + 1),
        heading=section.get("heading"),
        anchor=section.get("anchor"),
    )


def _corrected(reader: SiteReader, text: str, unknown: list[str]) -> str | None:
    words = list(dict.fromkeys(unknown))[:MOST_CORRECTIONS]
    better = {word: vocabulary.correction(reader, word) for word in words}
    corrected = text
    spans = [(t.startchar, t.endchar, t.text) for t in WORDS(text, chars=True, mode="query")]
    for start, end, word in reversed(spans):
        if better.get(word):
            corrected = corrected[:start] + better[word] + corrected[end:]
    return corrected if corrected != text else None
