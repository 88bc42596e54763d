"""`PageIndex`'s methods return these classes. They stay valid when the index changes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from textwrap import indent
from typing import Any, NamedTuple

from whoosh_htmlstrip.core.highlight.snippet import Snippet
from whoosh_htmlstrip.core.highlight.tagging import SafeHTML
from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.passages import Passage

_SNIPPET_KEYS = "text matches source_span heading anchor cut_before cut_after fragment"


@dataclass(frozen=True)
class Result:
    """A result is a page that was found.

    Nothing here is escaped except `title_html` and the snippets' HTML.
    """

    path: str
    title: str
    title_matches: list[Span]
    lang: str | None
    snippets: list[Snippet]
    """The page's snippets, the best first, with spans in the page's source."""
    values: dict[str, Any]
    """The page's values in the index's stored fields."""
    missing: list[str]
    """The typed words that the page lacks in any form."""
    score: float = field(default=0.0, compare=False)
    """It compares the results of one search. `PageIndex.explain` gives its parts."""

    @property
    def title_html(self) -> SafeHTML:
        return Snippet(self.title, tuple(self.title_matches), (0, 0)).html

    @property
    def fragment(self) -> str:
        """Return the text to add to the page's URL for a browser to scroll to the best match."""
        return next((snippet.fragment or "" for snippet in self.snippets), "")

    def as_json(self) -> dict[str, Any]:
        keys = _SNIPPET_KEYS.split()
        return {name: value for name, value in vars(self).items() if name != "score"} | {
            "snippets": [{key: getattr(snippet, key) for key in keys} for snippet in self.snippets],
            "values": {name: _as_json(value) for name, value in self.values.items()},
            "fragment": self.fragment,
        }


class Facets(NamedTuple):
    """This class gives the facet counts of a search.

    A field's are worked out only when they are asked for.
    """

    fieldnames: list[str]
    counts: Callable[[str], dict[Any, int]]
    totals_without: dict[str, int]
    """For each field that the reader narrowed by, the total if that one choice were undone."""

    def __reduce__(self) -> Any:
        """Give a pickle or a copy all the counts, and nothing that ties a value to a page."""
        counts = {name: self.counts(name) for name in self.fieldnames}
        return Facets, (self.fieldnames, counts.get, self.totals_without)


@dataclass(frozen=True)
class Results:
    """This class holds one page of the results of a search."""

    total: int
    number: int
    """The number of this result page, from 1. It is 0 if nothing was found."""
    last_number: int
    results: list[Result]
    did_you_mean: str | None
    is_corrected: bool
    """Whether these are the results for `did_you_mean`. A quoted typo is only pointed out."""
    unknown: list[str]
    """The words that were searched for, and that no page has in any form."""
    has_words: bool
    """False if the text was blank, or all punctuation."""
    _facets: Facets = field(repr=False, compare=False)

    def counts(self, fieldname: str) -> dict[Any, int]:
        """Return how many pages there are for each value of a field, the commonest first.

        Any narrowing by that same field is left aside.
        """
        if fieldname not in self._facets.fieldnames:
            names = ", ".join(self._facets.fieldnames)
            raise ValueError(f"can't count by {fieldname!r}; the fields to count by are {names}")
        counts = self._facets.counts(fieldname)
        return dict(sorted(counts.items(), key=lambda item: (-item[1], str(item[0]))))

    def total_without(self, fieldname: str) -> int:
        """Return the total without the narrowing by this field: the count for "All"."""
        return self._facets.totals_without.get(fieldname, self.total)

    def as_json(self) -> dict[str, Any]:
        """Return the results as `json.dumps` takes them."""
        return {
            "total": self.total,
            "number": self.number,
            "last_number": self.last_number,
            "results": [result.as_json() for result in self.results],
            "did_you_mean": self.did_you_mean,
        }


@dataclass(frozen=True)
class FoundPassage(Passage):
    """A found passage answers a search."""

    page: str = field(kw_only=True)
    """The path of its page."""
    score: float = field(kw_only=True)


@dataclass(frozen=True)
class Explanation:
    """An explanation is a score, and the parts that sum to it. It prints as a tree."""

    name: str
    score: float
    parts: tuple["Explanation", ...] = ()

    def __str__(self) -> str:
        parts = (indent(str(part), "  ") for part in self.parts)
        return "\n".join([f"{self.score:.2f} {self.name}", *parts])


@dataclass(frozen=True)
class StoredPage:
    """A stored page is a page as it was put."""

    path: str
    source: str
    title: str
    lang: str | None
    values: dict[str, Any]
    """The page's values in the index's stored fields."""


def _as_json(value: Any) -> Any:
    """Return a value as JSON has it: a date in ISO 8601, and all else that it lacks as a `str`."""
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    is_finite_float = isinstance(value, float) and math.isfinite(value)
    return value if is_finite_float or isinstance(value, str | int | None) else str(value)
