"""Scores the pages that were found, and the sections in each.

Each reason for a score is a `Signal`. A section gets those of its text, its heading, its anchor and
its defined terms, by BM25. The leading sections are then read, and gain if what was typed is their
name. A page scores by its best section, its title, its opening and its text as a whole.
A heading that a series of pages repeats counts for less: see `series.py`.

To add a signal, give it a weight in `weights.py`, and yield it from `_word_signals` or from
`names.py`. It then counts, and `explain` shows it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import log
from typing import NamedTuple

from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.search_box import form_weights
from whoosh_htmlstrip.search_box.corpus import Frequencies
from whoosh_htmlstrip.search_box.plan import Clause, Plan, clauses_in

from .. import weights
from ..store import schema
from .fusing import Meant, meaning_signals
from .names import name_signals, title_signal
from .results import Explanation
from .series import heading_shares
from .signals import DIGITS, Signal
from .visible import VisiblePages


class Scores(NamedTuple):
    pages: dict[int, float]
    """Of each page that was found."""
    sections: dict[int, float]
    """Of each of their sections that has any of the words, or is near in meaning."""
    signals: tuple[Signal, ...]

    def sections_of(self, page: int, visible: VisiblePages) -> list[int]:
        """The best first. Of equals, the first in the page."""
        scored = filter(self.sections.__contains__, visible.snapshot.sections_of(page))
        return sorted(scored, key=lambda section: -round(self.sections[section], DIGITS))


def score(plan: Plan, meant: Meant, visible: VisiblePages) -> Scores:
    """Score each page that the plan matches or that is near in meaning, and its sections."""
    found = visible.matching(plan.condition) | meant.pages
    if not found:
        return Scores({}, {}, ())
    scorer = _Scorer(plan, found, visible)
    scorer.add_bm25()
    scorer.add_bonuses_for_names()
    scorer.add_meaning(meant)
    scorer.add_best_sections()
    scorer.add_priors_of_pages()
    return scorer.scores()


class _Scorer:
    """Adds up the signals of one search. Each step builds on the totals of those before it."""

    def __init__(self, plan: Plan, found: set[int], visible: VisiblePages) -> None:
        self._plan, self._found, self._visible = plan, found, visible
        typed = [c for word in plan.words if word.is_known for c in clauses_in(word.condition)]
        # A word that is typed twice counts twice, but is worked out once.
        self._times = Counter([*typed, *(hint for hint in plan.hints if hint not in typed)])
        users_fields = visible.snapshot.record.text_boosts
        self._idfs = {c: _weight_of(c, visible) for c in self._times if c.field not in users_fields}
        self._words = [clause for clause in typed if clause in self._idfs]
        self._unit = sum(self._idfs[word] for word in self._words)
        """What the typed words weigh together. Bonuses and priors are multiples of it."""
        self._sections = _sections_with(self._words, found, visible)
        self._in_body = [word for word in self._words if word.field == schema.BODY]
        self._heading_shares = heading_shares(self._in_body, visible)
        self._signals: list[Signal] = []
        self._totals: dict[int, float] = defaultdict(float)

    def add_bm25(self) -> None:
        """Score each clause in each part of a page or a section that has it."""
        found, shares, visible = self._found, self._heading_shares, self._visible
        for clause, times in self._times.items():
            if clause in self._idfs:
                weight = times * self._idfs[clause]
                self._add(*_word_signals(clause, weight, found, self._plan, shares, visible))
            else:
                self._add(_field_signal(clause, times, found, visible))

    def add_bonuses_for_names(self) -> None:
        """Reward the leading titles, and then headings and anchors, that are what was typed."""
        words, unit, sections = self._in_body, self._unit, self._sections
        totals, visible = self._totals, self._visible
        self._add(title_signal(words, unit, self._found, sections, totals, visible))
        for signal in name_signals(words, unit, self._plan, sections, totals, visible):
            self._add(signal.scaled(self._heading_shares))

    def add_meaning(self, meant: Meant) -> None:
        """Reward the sections that are near in meaning, whether they have the words or not."""
        page_of = self._visible.snapshot.page_of
        self._sections |= {n for n in meant.sections if page_of[n] in self._found}
        self._add(*meaning_signals(meant, self._found, self._plan, self._unit, self._visible))

    def add_best_sections(self) -> None:
        """Give each page the score of its best section, which `explained` shows as a subtree."""
        page_of = self._visible.snapshot.page_of
        best = dict.fromkeys(self._found, 0.0)
        for section in self._sections:
            if self._totals[section] > best[page_of[section]]:
                best[page_of[section]] = self._totals[section]
        for page, points in best.items():
            self._totals[page] += points

    def add_priors_of_pages(self) -> None:
        """Weigh each page by what holds for any query: its size, and then its boost."""
        self._add(_size_signal(self._totals_of(self._found), self._unit, self._visible))
        self._add(_boost_signal(self._totals_of(self._found), self._visible))

    def scores(self) -> Scores:
        pages = {page: round(self._totals[page], DIGITS) for page in self._found}
        return Scores(pages, self._totals_of(self._sections), tuple(self._signals))

    def _add(self, *signals: Signal) -> None:
        self._signals += signals
        totals = self._totals
        for signal in signals:
            for document, points in signal.points.items():
                totals[document] += points

    def _totals_of(self, documents: set[int]) -> dict[int, float]:
        return {document: self._totals[document] for document in documents}


def explained(page: int, scores: Scores, visible: VisiblePages) -> Explanation:
    def parts_of(document: int) -> tuple[Explanation, ...]:
        points = ((signal.name, signal.points.get(document)) for signal in scores.signals)
        return tuple(Explanation(name, some) for name, some in points if some)

    parts = parts_of(page)
    for section in scores.sections_of(page, visible)[:1]:
        heading = visible.stored(section).get(schema.HEADING)
        name = f"its best section, {heading!r}" if heading else "its best section"
        parts = Explanation(name, scores.sections[section], parts_of(section)), *parts
    return Explanation(visible.entries[page].path, scores.pages.get(page, 0.0), parts)


def _weight_of(clause: Clause, visible: VisiblePages) -> float:
    """Its idf among pages. A page with only a far-fetched form does little to make it common."""
    whole = form_weights.INSIDE_A_WORD.weight
    in_pages = _by_page(visible.frequencies(clause), visible).values()
    having = sum([1 if frequency >= whole else frequency / whole for frequency in in_pages])
    return clause.boost * idf(round(having, DIGITS), len(visible.entries))


def _sections_with(words: list[Clause], found: set[int], visible: VisiblePages) -> set[int]:
    """Return the sections of the found pages that have any of the words."""
    page_of = visible.snapshot.page_of
    documents = {
        n for word in words for n in (*visible.frequencies(word), *visible.in_anchors(word))
    }
    return {document for document in documents if page_of[document] in found} - found


def _word_signals(
    clause: Clause,
    weight: float,
    found: set[int],
    plan: Plan,
    shares: dict[int, float],
    visible: VisiblePages,
) -> Iterator[Signal]:
    """What one word, or one hint, gives wherever it stands. `shares` are from `heading_shares`."""
    page_of = visible.snapshot.page_of

    def signal(place: str, bm25: weights.BM25, field: str, counts: Frequencies) -> Signal:
        points = {}
        if counts := {n: count for n, count in counts.items() if page_of[n] in found}:
            lengths = visible.snapshot.lengths(field).by_document
            average = visible.average_length(field, of_pages=next(iter(counts)) in found)
            points = bm25.scores(counts, lengths, average, weight)
        return Signal(f"{clause.name!r} in {place}", points)

    in_text = visible.frequencies(clause)
    in_titles = {page: in_text[page] for page in in_text.keys() & visible.entries.keys()}
    in_sections = {n: count for n, count in in_text.items() if n not in in_titles}
    yield signal("the whole page", weights.WHOLE_PAGE, clause.field, _by_page(in_text, visible))
    yield signal("the text", weights.SECTION, clause.field, in_sections)
    if clause.field != schema.BODY:
        return
    yield signal("the title", weights.TITLE, schema.BODY, _once(in_titles))
    yield _heading_signal(clause, weight, in_titles.keys() & found, visible)
    places = [
        ("the opening", weights.OPENING, schema.OPENING),
        ("the heading", weights.HEADING, schema.HEADING),
        ("a defined term", weights.DEFINED_TERM, schema.TERMS),
    ]
    if not plan.is_question:
        places.append(("the anchor", weights.ANCHOR, schema.ANCHOR))
    for place, bm25, field in places:
        whole = signal(place, bm25, field, _once(visible.frequencies(clause, field)))
        yield whole.scaled(shares) if field in (schema.HEADING, schema.ANCHOR) else whole
    for stop_word in (pair.stop_word for pair in plan.stop_phrases if pair.phrase == clause):
        headed = visible.frequencies(stop_word, schema.HEADING).keys() & in_text.keys()
        place = f"a section whose heading has {stop_word.name!r}"
        yield signal(place, weights.STOP_WORD_IN_HEADING, schema.HEADING, dict.fromkeys(headed, 1))


def _heading_signal(
    clause: Clause, weight: float, titled: set[int], visible: VisiblePages
) -> Signal:
    """A page that doesn't open with its title gets what the word would give in such a heading."""
    in_text, points = visible.frequencies(clause), {}
    in_headings = visible.frequencies(clause, schema.HEADING)
    for page in titled:
        sections = visible.snapshot.sections_of(page)
        if sections.start not in in_headings:
            share = weights.HEADING.weight
            if page not in visible.frequencies(clause, schema.OPENING):
                share += weights.OPENING.weight
            if in_text.keys().isdisjoint(sections):
                share += weights.SECTION.weight
            points[page] = weight * share * min(in_text[page], 1)
    return Signal(f"{clause.name!r} in the title, as its heading", points)


def _field_signal(clause: Clause, times: int, found: set[int], visible: VisiblePages) -> Signal:
    """What a word gives in one of the user's fields. It is as rare as it is in pages as a whole."""
    boost, counts = visible.snapshot.record.text_boosts[clause.field], visible.frequencies(clause)
    points = {}
    if having := counts.keys() & found:
        anywhere = counts.keys() | visible.having(replace(clause, field=schema.BODY))
        weight = times * boost * clause.boost * idf(len(anywhere), len(visible.entries))
        # Whoosh has put the boost into each frequency, where it would soon stop counting.
        counts = {page: counts[page] / boost for page in having}
        lengths = visible.snapshot.lengths(clause.field).by_document
        average = visible.average_length(clause.field, of_pages=True)
        points = weights.USERS_FIELD.scores(counts, lengths, average, weight)
    return Signal(f"{clause.name!r} in the field {clause.field!r}", points)


def _boost_signal(scores: dict[int, float], visible: VisiblePages) -> Signal:
    boosts = ((page, visible.entries[page].boost) for page in scores)
    return Signal("its boost", {n: (boost - 1) * scores[n] for n, boost in boosts if boost != 1})


def _size_signal(scores: dict[int, float], unit: float, visible: VisiblePages) -> Signal:
    entries, rate, most = visible.entries, unit * weights.MANY_SECTIONS, weights.LEAST_LEFT - 1
    points = {
        page: max(rate * log(1 + entries[page].section_count), most * so_far)
        for page, so_far in scores.items()
    }
    return Signal("its number of sections", points)


def _by_page(frequencies: Frequencies, visible: VisiblePages) -> Frequencies:
    page_of = visible.snapshot.page_of
    in_pages: Frequencies = defaultdict(float)
    for document, frequency in frequencies.items():
        in_pages[page_of[document]] += frequency
    return in_pages


def _once(frequencies: Frequencies) -> Frequencies:
    """A title or a heading that repeats a word is no more about it."""
    return {document: count if count < 1 else 1 for document, count in frequencies.items()}
