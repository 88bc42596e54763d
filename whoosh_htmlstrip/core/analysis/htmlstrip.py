"""This module offers HTML stripping, as a char filter and as a whole analyzer.

The stripping itself is `Page`'s. These classes put it ahead of a tokenizer, and check their options
when they are made, since an error inside `add_document` would wreck the writer.
"""

import copy
import math
from collections.abc import Mapping
from typing import Any, Self, Unpack

from whoosh.analysis import StandardAnalyzer

from ..offsets import MappedText
from ..page.options import Options, StripOptions, check_flag, check_known, check_selector
from ..page.page import Page
from .chain import CharFilter, CharFilterAnalyzer, call_repr


class AnalyzerOptions(StripOptions, total=False):
    """`HTMLStripAnalyzer` takes these keywords, as well as the keywords of `strip_html`."""

    boosts: Mapping[str, float] | None
    """The weight of words by selector: `{"title": 5, "h1, h2": 3}`."""
    block_gap: int
    """Positions to skip between blocks, so that phrases don't match across them."""
    split_inline: bool
    """Also index the parts of a word that spans inline tags."""


class HTMLStripCharFilter(CharFilter):
    """Strips HTML from documents, and leaves queries alone. Takes the options of `strip_html`.

    >>> from whoosh.analysis import RegexTokenizer
    >>> analyzer = HTMLStripCharFilter() | RegexTokenizer()
    >>> [(t.text, t.startchar, t.endchar) for t in analyzer("<p>caf&eacute;</p>", chars=True)]
    [('café', 3, 14)]
    """

    __module__ = "whoosh_htmlstrip"

    applies_to_queries = False
    edition = 1
    """The number of the rules that give the terms.

    An index of a release up to 1.3 stores none, and so keeps the first edition, which only strips.
    The second takes the text as a reader does: see `page.reading`.
    """

    def __init__(self, **options: Unpack[StripOptions]) -> None:
        self.options = Options.checked(options)
        self.edition = 2

    def apply(self, text: str) -> MappedText:
        page = Page.with_options(text, self.options)
        return page if self.edition == 1 else page.as_indexed()

    def _with(self, options: StripOptions) -> Self:
        """Return a copy with these options in place of its own, except that exclusions add up."""
        changed, given = copy.copy(self), Options.checked(options).given()
        if self.options.exclude and given.get("exclude") not in (None, self.options.exclude):
            given["exclude"] = f"{self.options.exclude}, {given['exclude']}"
        changed.options = Options.checked(self.options.given() | given)
        return changed

    def __eq__(self, other: object) -> bool:
        """Compare all but the edition, so that a program's schema still equals its old index's."""
        editions = {"edition": None}
        return type(other) is type(self) and vars(other) | editions == vars(self) | editions

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"options": self.options.given()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, options=Options.checked(state["options"]))

    def __repr__(self) -> str:
        return call_repr(self, **self.options.given())


class HTMLStripAnalyzer(CharFilterAnalyzer):
    """Makes any analyzer read HTML. `AnalyzerOptions` lists the keywords.

    >>> [token.text for token in HTMLStripAnalyzer()("<h1>Tide</h1>Un<b>usual</b>")]
    ['tide', 'unusual']

    :param analyzer: an analyzer or tokenizer; `StandardAnalyzer()` by default. If it strips HTML
        already, its stripper takes the options.
    """

    __module__ = "whoosh_htmlstrip"

    def __init__(
        self,
        analyzer: Any = None,
        *,
        boosts: Mapping[str, float] | None = None,
        block_gap: int = 0,
        split_inline: bool = False,
        **options: Unpack[StripOptions],
    ) -> None:
        check_known(options, AnalyzerOptions.__annotations__)
        analyzer = StandardAnalyzer() if analyzer is None else analyzer
        super().__init__(HTMLStripCharFilter(**options), analyzer)
        if strippers := strippers_of(analyzer):  # Stripping twice would lose `&lt;text&gt;`.
            filters = list(analyzer.char_filters)
            filters[filters.index(strippers[0])] = strippers[0]._with(options)
            self.char_filters = tuple(filters)
        if boosts is not None and (checked := _check_boosts(boosts)):
            self.boosts = checked
        if _check_gap(block_gap):
            self.block_gap = block_gap
        if check_flag("split_inline", split_inline):
            self.split_inline = True


def strippers_of(analyzer: object) -> tuple[HTMLStripCharFilter, ...]:
    """Return the filters with which an analyzer strips HTML. One for plain text has none."""
    char_filters = analyzer.char_filters if isinstance(analyzer, CharFilterAnalyzer) else ()
    return tuple(f for f in char_filters if isinstance(f, HTMLStripCharFilter))


def _check_boosts(boosts: object) -> dict[str, float]:
    if not isinstance(boosts, Mapping):
        raise TypeError(f'boosts takes a mapping such as {{"h1": 3}}, not {boosts!r}')
    for selector, boost in boosts.items():
        if isinstance(boost, bool) or not isinstance(boost, int | float):
            raise TypeError(f"boosts[{selector!r}] takes a number, not {boost!r}")
        if not 0 < boost < math.inf:
            raise ValueError(f"boosts[{selector!r}] must be above 0 and finite, not {boost!r}")
    return {check_selector("boosts", selector): float(boost) for selector, boost in boosts.items()}


def _check_gap(gap: object) -> int:
    if isinstance(gap, bool) or not isinstance(gap, int):
        raise TypeError(f"block_gap takes a number of positions, not {gap!r}")
    if gap < 0:
        raise ValueError(f"block_gap can't be negative: {gap}")
    return gap
