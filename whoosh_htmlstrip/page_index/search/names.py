"""A page or a section gets a bonus if its name is just what was typed.

Telling that takes its title or its stored heading, so only those that lead so far are compared.
"""

import re
from math import log

from whoosh_htmlstrip.search_box.forms import NAME
from whoosh_htmlstrip.search_box.plan import Clause

from .. import weights
from ..store.documents import address, name_in, words_of
from ..store.schema import ANCHOR, BODY, HEADING, LINKS
from .searching import Search

_NAMES_COMPARED = 15
_FEW_TITLES = 3
_GLOSS = re.compile(r" \(| [—–] ")  # "csv — Reading and writing"

_Typed = list[dict[str, float]]
"""For each typed term, the weights of the terms that may stand for it."""


def add_name_bonuses(
    search: Search, words: list[Clause], sections: set[int], unit: float, shares: dict[int, float]
) -> None:
    """Reward the leading titles, and then the leading headings and anchors, that were typed.

    For `git commit`, this opens "git-commit(1)" at its start, before "git-verify-commit(1)".

    :param sections: the sections of the found pages that have any of the words.
    :param unit: what the typed words weigh together.
    :param shares: what each section of a series keeps of its bonuses.
    """
    if not words:
        return
    slots = (slot for word in words for slot in word.forms[0].slots)
    typed = [{term.strip("_"): expansion.weight for term, expansion in slot} for slot in slots]

    titled = search.found.intersection(*map(search.frequencies, words))
    for page in search.best_first(titled, _NAMES_COMPARED):
        title = _words_of_name(search.entries[page].title)
        # In git's manual, "git-status" is as good a title for `status` as any can be.
        telling = [w for w in title if _weight_in(typed, w) or not _is_in_most_titles(search, w)]
        points = unit * weights.SAME_TITLE * _similarity(telling, typed, weights.TITLE_FORM)
        start = page + 1 if page + 1 in sections else page
        search.add_signal("the title is what was typed", {start: points})

    fields = [HEADING] if search.plan.is_question else [HEADING, ANCHOR]
    named = sections & {n for word in words for f in fields for n in search.frequencies(word, f)}
    # A name that an anchor spells may have no score so far, and is the likeliest of all.
    spelled = named & {section for word in words for section in search.in_anchors(word)}
    leading = search.best_first(spelled, _NAMES_COMPARED)
    leading += search.best_first(named - spelled, _NAMES_COMPARED - len(leading))
    for section in leading:
        for name, bonus in sorted(_bonuses(search, section, typed).items()):
            search.add_signal(name, {section: unit * bonus * shares.get(section, 1)})


def _bonuses(search: Search, section: int, typed: _Typed) -> dict[str, float]:
    """Return the bonuses for a section's heading and anchor, by the names of their signals."""
    stored = search.stored(section)
    heading, anchor = _words_of_name(stored.get(HEADING, "")), words_of(stored.get(ANCHOR, ""))
    similarity = _similarity(heading, typed, weights.HEADING_FORM)
    bonuses = {"the heading is what was typed": weights.SAME_HEADING * similarity}

    ending = zip(typed, anchor[-len(typed) :], strict=False)
    ends_so = [slot.get(word) for slot, word in ending] == [1] * len(typed)
    if ends_so:
        is_dotted = any(NAME.search(word.chunk.text) for word in search.plan.words)
        bonus = weights.ANCHOR_ENDS_IN_THE_NAME if is_dotted else weights.ANCHOR_ENDS_IN_THE_WORDS
        bonuses["the anchor ends in what was typed"] = bonus
        if len(anchor) == len(typed):
            bonuses["the anchor is what was typed"] = weights.SAME_ANCHOR

    if anchor and (ends_so or similarity > 1 / 4):
        path, _ = search.snapshot.place_of(section)
        links = search.count(LINKS, address(path, stored[ANCHOR]))
        bonuses["other pages link here"] = weights.LINKED_TO * log(1 + links)
    return bonuses


def _is_in_most_titles(search: Search, term: str) -> bool:
    """Say whether more than half of the titles have a term, and more than a few."""
    least = max(len(search.entries) / 2, _FEW_TITLES)
    if search.count(BODY, term) <= least:  # This needs no postings.
        return False
    return len(search.of_term(BODY, term).keys() & search.everything) > least


def _words_of_name(heading: str) -> list[str]:
    """Return the words of a heading or a title, without its number, arguments and gloss."""
    return words_of(_GLOSS.split(name_in(heading))[0])


def _weight_in(typed: _Typed, word: str) -> float:
    """Return a word's weight as a form of a typed term, or 0 if it is the form of none."""
    return max(slot.get(word, 0) for slot in typed)


def _similarity(name: list[str], typed: _Typed, strictness: float) -> float:
    """Return 1 if a name has just the typed words. It is cubed, so that half of them give little.

    :param strictness: the power to which the weight of another form is raised.
    """
    if not name:
        return 0
    precision = sum(_weight_in(typed, word) ** strictness for word in name) / len(name)
    recall = sum(not slot.keys().isdisjoint(name) for slot in typed) / len(typed)
    return float((precision * recall) ** 3)
