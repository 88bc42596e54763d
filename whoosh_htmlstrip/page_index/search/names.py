"""The bonuses for a page or a section that is called just what was typed.

To tell takes its title or its stored heading, so only those that lead so far are compared.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import log

from whoosh_htmlstrip.search_box.forms import NAME
from whoosh_htmlstrip.search_box.plan import Clause, Plan

from .. import weights
from ..store import schema
from ..store.documents import address, name_in, words_of
from .signals import DIGITS, Signal
from .visible import VisiblePages

_NAMES_COMPARED = 15
_GLOSS = re.compile(r" \(| [—–] ")  # "csv — Reading and writing"

_Typed = list[dict[str, float]]
"""For each typed term, what the terms that may stand for it count for."""


def title_signal(
    words: list[Clause],
    unit: float,
    found: set[int],
    sections: set[int],
    totals: Mapping[int, float],
    visible: VisiblePages,
) -> Signal:
    """For `git commit`, open "git-commit(1)" at its start, before "git-verify-commit(1)"."""
    # A page's own document has its title as the body.
    titled = found.intersection(*map(visible.frequencies, words)) if words else set()
    typed, points = _typed(words), {}
    for page in _leading(titled, totals, visible):
        title = _words_of_name(visible.entries[page].title)
        # In git's manual, "git-status" is as good a title for `status` as any can be.
        telling = [w for w in title if _weight_in(typed, w) or not visible.is_in_most_titles(w)]
        likeness = _likeness(telling, typed, weights.TITLE_FORM)
        points[page + 1 if page + 1 in sections else page] = unit * weights.SAME_TITLE * likeness
    return Signal("the title is what was typed", points)


def name_signals(
    words: list[Clause],
    unit: float,
    plan: Plan,
    sections: set[int],
    totals: Mapping[int, float],
    visible: VisiblePages,
) -> list[Signal]:
    fields = [schema.HEADING] if plan.is_question else [schema.HEADING, schema.ANCHOR]
    named = sections & {n for word in words for f in fields for n in visible.frequencies(word, f)}
    # A name that an anchor spells may have no score so far, and is the likeliest of all.
    spelled = named & {section for word in words for section in visible.in_anchors(word)}
    leading = _leading(spelled, totals, visible) + _leading(named - spelled, totals, visible)
    typed, is_dotted = _typed(words), any(NAME.search(word.chunk.text) for word in plan.words)
    points: dict[str, dict[int, float]] = defaultdict(dict)
    for section in leading[:_NAMES_COMPARED]:
        for name, bonus in _bonuses(section, typed, is_dotted, visible):
            points[name][section] = unit * bonus
    return [Signal(name, points[name]) for name in sorted(points)]


def _bonuses(
    section: int, typed: _Typed, is_dotted: bool, visible: VisiblePages
) -> Iterator[tuple[str, float]]:
    stored = visible.stored(section)
    likeness = _likeness(
        _words_of_name(stored.get(schema.HEADING, "")), typed, weights.HEADING_FORM
    )
    yield "the heading is what was typed", weights.SAME_HEADING * likeness

    anchor = words_of(stored.get(schema.ANCHOR, ""))
    ending = zip(typed, anchor[-len(typed) :], strict=False)
    if ends_so := [slot.get(word) for slot, word in ending] == [1] * len(typed):
        bonus = weights.ANCHOR_ENDS_IN_THE_NAME if is_dotted else weights.ANCHOR_ENDS_IN_THE_WORDS
        yield "the anchor ends in what was typed", bonus
        if len(anchor) == len(typed):
            yield "the anchor is what was typed", weights.SAME_ANCHOR

    if anchor and (ends_so or likeness > 1 / 4):
        path, _ = visible.snapshot.place_of(section)
        links = visible.count(schema.LINKS, address(path, stored[schema.ANCHOR]))
        yield "other pages link here", weights.LINKED_TO * log(1 + links)


def _leading(documents: set[int], totals: Mapping[int, float], visible: VisiblePages) -> list[int]:
    scores = {document: round(totals.get(document, 0), DIGITS) for document in documents}
    least = min(heapq.nlargest(_NAMES_COMPARED, scores.values()), default=0)
    best = (document for document in scores if scores[document] >= least)
    place_of = visible.snapshot.place_of
    return heapq.nsmallest(_NAMES_COMPARED, best, key=lambda n: (-scores[n], place_of(n)))


def _typed(words: list[Clause]) -> _Typed:
    slots = (slot for word in words for slot in word.forms[0].slots)
    return [{term.strip("_"): likeness.weight for term, likeness in slot} for slot in slots]


def _words_of_name(heading: str) -> list[str]:
    return words_of(_GLOSS.split(name_in(heading))[0])


def _weight_in(typed: _Typed, word: str) -> float:
    return max(slot.get(word, 0) for slot in typed)


def _likeness(name: list[str], typed: _Typed, strictness: float) -> float:
    """1 if each has just the other's words. It is cubed, so that half alike counts for little."""
    if not name:
        return 0
    explained = sum(_weight_in(typed, word) ** strictness for word in name)
    present = sum(not slot.keys().isdisjoint(name) for slot in typed)
    return float((explained / len(name) * present / len(typed)) ** 3)
