"""Joins what a text means to what its words find.

Meaning is one more signal, so words that match as well as ever still win. It also finds pages that
have none of the words, if they are near enough and the text asks for nothing exact.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from whoosh_htmlstrip.core.offsets import Span
from whoosh_htmlstrip.core.page.page import Page
from whoosh_htmlstrip.search_box.plan import Plan

from .. import weights
from ..store.schema import BODY, HEADING
from .signals import Signal
from .visible import VisiblePages

if TYPE_CHECKING:
    from ..meaning.model import Model
    from ..meaning.nearest import Near


class Meant(NamedTuple):
    """What is near to a plan's gist."""

    sections: "Mapping[int, Near]" = MappingProxyType({})
    """The nearest first."""
    pages: frozenset[int] = frozenset()
    """Those that are results, whether they have the words or not."""
    sentence_in: Callable[[int], Span] | None = None
    """Gives the nearest sentence of one of the sections, as a span of its HTML."""

    @property
    def closeness(self) -> float:
        return next((near.closeness for near in self.sections.values()), 0.0)


def meant_by(plan: Plan, model: "Model | None", visible: VisiblePages) -> Meant:
    if not (model and plan.gist and model.reads(plan.gist)):
        return Meant()
    from ..meaning.nearest import nearest_sections, nearest_sentence

    snapshot, (vector,) = visible.snapshot, model.query_vectors([plan.gist])
    sections = nearest_sections(vector, model, snapshot, visible.admitted)
    is_odd = model.looks_like_gibberish(vector)
    enough = weights.NEAR_ENOUGH_FOR_GIBBERISH if is_odd else weights.NEAR_ENOUGH
    least = max(enough, weights.NEAR_THE_BEST * Meant(sections).closeness)
    pages = {snapshot.page_of[n] for n, near in sections.items() if near.closeness >= least}

    def sentence_in(section: int) -> Span:
        stored = visible.stored(section)
        parsed = Page.with_options(stored[BODY], snapshot.record.section_options)
        return nearest_sentence(vector, model, parsed, sections[section].span, stored.get(HEADING))

    return Meant(sections, frozenset(pages & visible.matching(plan.limits)), sentence_in)


def meaning_signals(
    meant: Meant, found: set[int], plan: Plan, unit: float, visible: VisiblePages
) -> list[Signal]:
    """:param unit: what the typed words weigh together."""
    page_of, best = visible.snapshot.page_of, meant.closeness
    weight = max(unit, 1) * (weights.MEANING if plan.is_question else weights.MEANING_OF_A_TOPIC)
    of_sections: dict[int, float] = {}
    of_pages: dict[int, float] = {}
    shares: dict[int, float] = {}
    for section, near in meant.sections.items():
        if (page := page_of[section]) in found:
            points = weight * best * (near.closeness / best) ** weights.MEANING_POWER
            of_sections[section] = points
            if page in shares:
                of_pages[page] = of_pages.get(page, 0) + shares[page] * points
            shares[page] = shares.get(page, 1) * weights.MEANING_OF_ANOTHER_SECTION
    for page in of_pages:
        relative_length = max(visible.entries[page].length / visible.average_page_length, 1)
        of_pages[page] /= 1 - weights.LONG_PAGE + weights.LONG_PAGE * relative_length
    return [
        Signal("its meaning", of_sections),
        Signal("the meaning of its other sections", of_pages),
    ]
