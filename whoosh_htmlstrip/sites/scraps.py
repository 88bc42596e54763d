"""A page as a row of scraps: its text, cut at each line's end and at each edge of a link.

`<p>Next: <a href=b>Tides</a>` has two. The first is the same on every page, and the second is a
link, so neither is the page's own.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from ..lazy import lazy
from ..offsets import Span
from ..page.matching import descendants, select
from ..page.page import Page
from ..page.spacing import collapsed
from ..scan.elements import HEADINGS
from ..scan.tables import END, START, kinds_of
from .titles import without_version

LEAST_PAGES = 3
"""Text that is on two pages may only be on a page, and on the one that prints them all."""

_LINK_TAG = kinds_of(["a"], [START, END])
_LEADS_AWAY = re.compile(r"""(?is)(?!.*\srel=["']?(?:tag|author)).*\shref""")
"""A post's tags and its author are its own text, though they are links."""
_WORD = re.compile(r"\w")
_DATE = re.compile(
    r"\b(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?(?::\d\d){1,2}"
    r"|\w{3,9}\.? \d\d?, \d{4}|\d\d?\.? \w{3,9} \d{4})\b"
)
_SHORTEST_PROSE = 25


class Scrap(NamedTuple):
    start: int
    """In the source."""
    text: str
    kind: str
    """"link", "text", or the name of the heading that it is in."""

    @property
    def wording(self) -> str:
        """ "Last updated 2024-05-01" is one text on all pages. A date alone is the page's own."""
        undated = _DATE.sub("", self.text) if self.kind == "text" else ""
        return undated if _WORD.search(undated) else self.text


def scraps_in(page: Page, span: Span) -> Iterator[Scrap]:
    markup, (place, end) = page.tree.markup, span
    cuts = re.compile(f"{page.rules.line_tag.pattern}|[{_LINK_TAG}]")
    heading, is_in_link = "", False
    for tag in *markup.find(cuts, place, end), None:
        stop = end if tag is None else markup.starts[tag]
        if place < stop and _WORD.search(text := page.text[slice(*page.text_span(place, stop))]):
            yield Scrap(place, collapsed(text), heading or ("link" if is_in_link else "text"))
        if tag is not None:
            place, name, opens = markup.ends[tag], markup.name(tag), markup.form(tag) == START
            if name == "a":
                is_in_link = opens and bool(_LEADS_AWAY.match(page.source, stop, place))
            elif name in HEADINGS:
                heading = name if opens else ""


class Sample:
    """One of the pages that a template is learnt from."""

    def __init__(self, name: str, source: str) -> None:
        self.name, self.page = name, Page(source)
        self.tree, self.lang = self.page.tree, self.page.lang
        self.body = next(self.tree.members(self.tree.named("body")), 0)
        self.scraps = list(scraps_in(self.page, self.tree.span(self.body)))
        self._starts = [scrap.start for scrap in self.scraps]
        self._prose_before = [0] * (len(self.scraps) + 1)
        self.own_headings: set[str] = set()

    @lazy
    def navigation(self) -> bytes:
        """1 for each element that HTML itself calls navigation, and for those inside it."""
        elements = select(self.tree, "nav, [role~=navigation]")
        return self.tree.flags(elements | descendants(self.tree, elements))

    @lazy
    def ids(self) -> dict[int, str]:
        return {e: value for value, elements in self.tree.values("id").items() for e in elements}

    @lazy
    def classes(self) -> dict[int, list[str]]:
        groups = (
            (value.split(), elements) for value, elements in self.tree.values("class").items()
        )
        return {element: names for names, elements in groups for element in elements}

    @lazy
    def first_links(self) -> tuple[str, ...]:
        """Pages of one template begin with the same menu."""
        return tuple(scrap.text for scrap in self.scraps if scrap.kind == "link")[:3]

    def scraps_of(self, element: int) -> list[Scrap]:
        return self.scraps[slice(*self._range(element))]

    def prose_around(self, element: int) -> tuple[int, int, int]:
        """How many characters of its own prose the page has before, in and after an element."""
        before, through = (self._prose_before[n] for n in self._range(element))
        return before, through - before, self._prose_before[-1] - through

    def note_own_text(self, shared: Container[str], titles: Container[str]) -> None:
        own = [scrap for scrap in self.scraps if scrap.wording not in shared]
        self.own_headings = {scrap.text for scrap in own if scrap.kind in HEADINGS}
        prose = {s for s in own if s.kind == "text" and len(s.text) >= _SHORTEST_PROSE}
        lengths = (len(s.text) if s in prose and s.text not in titles else 0 for s in self.scraps)
        self._prose_before = list(accumulate(lengths, initial=0))

    def _range(self, element: int) -> tuple[int, int]:
        start, end = self.tree.span(element)
        return bisect_left(self._starts, start), bisect_left(self._starts, end)


def samples_of(sources: Iterable[tuple[str, str]], titles: Container[str]) -> list[Sample]:
    """Those of these pages, given with their names, that can be compared with one another."""
    samples = _without_copies([Sample(name, source) for name, source in sources])
    languages = Counter(sample.lang for sample in samples)
    # In a language that has too few pages, even the footer would pass for a page's own text.
    samples = [sample for sample in samples if languages[sample.lang] >= LEAST_PAGES]
    counts = Counter(text for sample in samples for text in {s.wording for s in sample.scraps})
    shared = {text for text, count in counts.items() if count >= LEAST_PAGES}
    for sample in samples:
        sample.note_own_text(shared, titles)
    # A blog's only post and the lists that quote it have all in common, and none of it is template.
    scraps = (scrap for sample in samples for scrap in sample.scraps if scrap.kind != "link")
    return [] if shared.issuperset(scrap.wording for scrap in scraps) else samples


def _without_copies(samples: list[Sample]) -> list[Sample]:
    """Three versions of one page share all their text, and it is no template."""
    alike: dict[object, list[Sample]] = {}
    for sample in samples:
        headings = [without_version(s.text) for s in sample.scraps if s.kind in HEADINGS]
        title = without_version(sample.page.title or "")
        alike.setdefault((sample.lang, title, *headings[:2]), []).append(sample)
    kept: list[Sample] = []
    for group in alike.values():
        if len(group) > len(samples) / 2:  # The site has one title for all its pages.
            kept += {tuple(s.text for s in each.scraps): each for each in group[::-1]}.values()
        else:
            kept.append(group[0])
    return sorted(kept, key=samples.index)
