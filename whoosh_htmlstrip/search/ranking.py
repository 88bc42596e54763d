"""Scores the pages that were found, and the sections in each.

Each reason for a score is a `Signal`. A section gets those of its text, its heading, its anchor and
its defined terms, by BM25. The leading sections are then read, and gain if what was typed is their
name. A page scores by its best section, its title, its opening and its text as a whole.

To add a signal, give it a weight in `weights.py`, and yield it from `_word_signals` or from
`names.py`. It then counts, and `explain` shows it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import log
from typing import NamedTuple

from .. import weights
from ..query.corpus import Frequencies, idf
from ..query.plan import Clause, Plan, clauses_in
from ..store import schema
from .fusing import Meant, meaning_signals
from .names import name_signals, title_signal
from .results import Explanation
from .signals import DIGITS, Signal, added_up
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
    found = visible.matching(plan.condition) | meant.pages
    if not found:
        return Scores({}, {}, ())
    clauses = [c for word in plan.words if word.is_known for c in clauses_in(word.condition)]
    # A word that is typed twice counts twice, but is worked out once.
    repeats = Counter([*clauses, *(hint for hint in plan.hints if hint not in clauses)])
    in_fields = [c for c in repeats if c.field in visible.snapshot.settings.text_boosts]
    rarities = {clause: _weight_of(clause, visible) for clause in repeats.keys() - in_fields}
    signals = [
        signal
        for clause, times in repeats.items()
        if clause in rarities
        for signal in _word_signals(clause, times * rarities[clause], found, plan, visible)
    ]
    signals += [_field_signal(clause, repeats[clause], found, visible) for clause in in_fields]
    totals = added_up(signals)
    # The bonuses are in units of what the typed words weigh together.
    words = [clause for clause in clauses if clause in rarities]
    unit = sum(map(rarities.__getitem__, words))
    page_of = visible.snapshot.page_of
    sections = {
        document
        for word in set(words)
        for document in (*visible.frequencies(word), *visible.in_anchors(word))
        if page_of[document] in found
    } - found
    names = [word for word in words if word.field == schema.BODY]
    bonuses = [title_signal(names, unit, found, sections, totals, visible)]
    bonuses += name_signals(names, unit, plan, sections, added_up(bonuses, totals), visible)
    bonuses += meaning_signals(meant, found, plan, unit, visible)
    totals = added_up(bonuses, totals)
    sections |= {section for section in meant.sections if page_of[section] in found}

    of_sections = {section: totals.get(section, 0.0) for section in sections}
    best: dict[int, float] = {}
    for section, points in of_sections.items():
        if points > best.get(page_of[section], 0):
            best[page_of[section]] = points
    of_pages = {page: totals.get(page, 0.0) + best.get(page, 0.0) for page in found}
    size = _size_signal(of_pages, unit, visible)
    of_pages = added_up([size], of_pages)
    boost = _boost_signal(of_pages, visible)
    of_pages = {page: round(points, DIGITS) for page, points in added_up([boost], of_pages).items()}
    return Scores(of_pages, of_sections, (*signals, *bonuses, size, boost))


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
    whole = weights.INSIDE_A_WORD.weight
    in_pages = _by_page(visible.frequencies(clause), visible).values()
    having = sum([1 if frequency >= whole else frequency / whole for frequency in in_pages])
    return clause.boost * idf(round(having, DIGITS), len(visible.entries))


def _word_signals(
    clause: Clause, weight: float, found: set[int], plan: Plan, visible: VisiblePages
) -> Iterator[Signal]:
    """What one word, or one hint, gives wherever it stands."""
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
        yield signal(place, bm25, field, _once(visible.frequencies(clause, field)))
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
    boost, counts = visible.snapshot.settings.text_boosts[clause.field], visible.frequencies(clause)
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
