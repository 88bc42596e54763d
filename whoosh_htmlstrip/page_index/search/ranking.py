"""Scores the pages that were found, and the sections in each.

Each reason for a score is a signal. A section gets those of its text, its heading, its anchor and
its defined terms, by BM25. The leading sections are then read, and gain if what was typed is their
name. A page scores by its best section, its title, its opening and its text as a whole.
A heading that a series of pages repeats counts for less: see `series.py`.

To add a signal, give it a weight in `weights.py`, and call `search.add_signal` in one of the steps
of `rank`. It then counts, and `explain` shows it.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from math import log
from statistics import fmean

from whoosh_htmlstrip.core.idf import idf
from whoosh_htmlstrip.search_box import form_weights
from whoosh_htmlstrip.search_box.corpus import Frequencies
from whoosh_htmlstrip.search_box.plan import Clause, clauses_in

from .. import weights
from ..store.schema import ANCHOR, BODY, HEADING, OPENING, TERMS
from .names import add_name_bonuses
from .results import Explanation
from .searching import DIGITS, Search
from .series import heading_shares


def rank(search: Search) -> None:
    """Find the pages that match the plan or are near in meaning, and score them and their sections.

    Each step builds on the scores of the steps before it.
    """
    found = search.found = search.matching(search.plan.condition) | search.vector_hits.pages
    if not found:
        return
    # `typed` has every clause, `words` drops those of the user's fields, and `in_body` keeps only
    # those of the body. Pages and sections are both documents, and `found` has only pages.
    typed = [c for word in search.plan.words if word.is_known for c in clauses_in(word.condition)]
    words = [clause for clause in typed if clause.field not in search.record.text_boosts]
    in_body = [word for word in words if word.field == BODY]
    matched = set().union(*map(search.frequencies, words), *map(search.in_anchors, words))
    candidates = matched.union(search.vector_hits.sections, found)
    search.scores = {n: 0.0 for n in candidates if search.page_of[n] in found}
    sections_with_words = matched.intersection(search.scores) - found

    shares = heading_shares(search, in_body)
    idfs = _add_bm25(search, typed, shares)
    unit = sum(idfs[word] for word in words)  # Bonuses and priors are multiples of this.
    add_name_bonuses(search, in_body, sections_with_words, unit, shares)
    _add_meaning(search, unit)
    _add_best_sections(search)
    _add_priors(search, unit)
    search.scores |= {page: round(search.scores[page], DIGITS) for page in found}


def explained(search: Search, page: int) -> Explanation:
    """Return a page's score as a tree of its signals, and of those of its best section."""

    def parts_of(document: int) -> tuple[Explanation, ...]:
        return tuple(
            Explanation(name, points[document])
            for name, points in search.signals
            if points.get(document)
        )

    parts = parts_of(page)
    for section in search.best_sections(page, 1):
        heading = search.stored(section).get(HEADING)
        name = f"its best section, {heading!r}" if heading else "its best section"
        parts = Explanation(name, search.scores[section], parts_of(section)), *parts
    return Explanation(search.entries[page].path, search.scores.get(page, 0.0), parts)


def _add_bm25(search: Search, typed: list[Clause], shares: dict[int, float]) -> dict[Clause, float]:
    """Score the typed clauses, and the hints: optional clauses that only add to a score.

    Return the idf of each clause that is not in one of the user's fields.
    """
    idfs, hints = {}, [hint for hint in search.plan.optional_clauses if hint not in typed]
    # A word that is typed twice counts twice, but is worked out once.
    for clause, times in Counter(typed + hints).items():
        if clause.field in search.record.text_boosts:
            _add_users_field(search, clause, times)
        else:
            idfs[clause] = _add_word(search, clause, times, shares)
    return idfs


def _add_word(search: Search, clause: Clause, times: int, shares: dict[int, float]) -> float:
    """Score a word or a hint by BM25 in each part of a page or a section, and return its idf.

    :param shares: what each section of a series keeps of the points for its heading and anchor.
    """
    in_text, page_of = search.frequencies(clause), search.page_of
    in_pages: Frequencies = defaultdict(float)
    for document, frequency in in_text.items():
        in_pages[page_of[document]] += frequency
    # In the document frequency, a page with only a low-weighted form counts as part of a page.
    whole = form_weights.INSIDE_A_WORD.weight
    page_count = sum([1 if f >= whole else f / whole for f in in_pages.values()])
    word_idf = clause.boost * idf(round(page_count, DIGITS), len(search.entries))
    weight = times * word_idf

    def add(part: str, bm25: weights.BM25, field: str, frequencies: Frequencies) -> None:
        points = _bm25_points(search, bm25, field, frequencies, weight)
        if field in (HEADING, ANCHOR):
            points |= {n: points[n] * shares[n] for n in points.keys() & shares}
        search.add_signal(f"{clause.name!r} in {part}", points)

    add("the whole page", weights.WHOLE_PAGE, clause.field, in_pages)
    # The body of a page's own document is its title. The other documents are sections.
    in_sections = in_text.copy()
    for page in in_pages:
        in_sections.pop(page, None)
    add("the text", weights.SECTION, clause.field, in_sections)
    if clause.field != BODY:
        return word_idf
    in_titles = _capped_at_one({page: in_text[page] for page in in_text.keys() & search.found})
    add("the title", weights.TITLE, BODY, in_titles)
    as_headings = {n: weight * f * _title_weight(search, clause, n) for n, f in in_titles.items()}
    search.add_signal(f"{clause.name!r} in the title, as its heading", as_headings)
    for part, bm25, field in (
        ("the opening", weights.OPENING, OPENING),
        ("the heading", weights.HEADING, HEADING),
        ("a defined term", weights.DEFINED_TERM, TERMS),
        ("the anchor", weights.ANCHOR, ANCHOR),
    ):
        if field != ANCHOR or not search.plan.is_question:
            add(part, bm25, field, _capped_at_one(search.frequencies(clause, field)))
    for stop_word, phrase in search.plan.stop_phrases:
        if phrase == clause:
            headed = dict.fromkeys(search.frequencies(stop_word, HEADING).keys() & in_text, 1.0)
            points = _bm25_points(search, weights.STOP_WORD_IN_HEADING, HEADING, headed, weight)
            name = f"{clause.name!r} in a section whose heading has {stop_word.name!r}"
            search.add_signal(name, points)
    return word_idf


def _title_weight(search: Search, clause: Clause, page: int) -> float:
    """Return what a word of the title would give, if the page opened with it as a heading.

    A page that does open so has those points already, and gets nothing here.
    """
    sections = search.snapshot.sections_of(page)
    if sections.start in search.frequencies(clause, HEADING):
        return 0
    weight = weights.HEADING.weight
    if page not in search.frequencies(clause, OPENING):
        weight += weights.OPENING.weight
    if search.frequencies(clause).keys().isdisjoint(sections):
        weight += weights.SECTION.weight
    return weight


def _add_users_field(search: Search, clause: Clause, times: int) -> None:
    """Score a word in one of the user's fields. Its idf is the one among pages as a whole."""
    field, frequencies = clause.field, search.frequencies(clause)
    if search.found.isdisjoint(frequencies):
        return
    boost = search.record.text_boosts[field]
    anywhere = search.having(replace(clause, field=BODY)).union(frequencies)
    weight = times * boost * clause.boost * idf(len(anywhere), len(search.entries))
    # Whoosh has put the boost into each frequency, where it would soon stop counting.
    frequencies = {page: frequency / boost for page, frequency in frequencies.items()}
    points = _bm25_points(search, weights.USERS_FIELD, field, frequencies, weight)
    search.add_signal(f"{clause.name!r} in the field {field!r}", points)


def _bm25_points(
    search: Search, bm25: weights.BM25, field: str, frequencies: Frequencies, weight: float
) -> dict[int, float]:
    """Return the points for a field's frequencies, which are all of pages or all of sections."""
    if not frequencies.keys() <= search.scores.keys():  # A question finds every page with a word.
        frequencies = {n: f for n, f in frequencies.items() if n in search.scores}
    if not frequencies:
        return {}
    average = search.average_length(field, of_pages=next(iter(frequencies)) in search.found)
    return bm25.scores(frequencies, search.lengths(field), average, weight)


def _capped_at_one(frequencies: Frequencies) -> Frequencies:
    """Cap each frequency at 1, since a title or heading that repeats a word is no more about it."""
    return {document: count if count < 1 else 1 for document, count in frequencies.items()}


def _add_meaning(search: Search, unit: float) -> None:
    """Reward the sections that are near in meaning, and the pages that have several of them.

    Meaning is only one more signal, so words that match as well as ever still win.
    """
    hits, entries = search.vector_hits, search.entries
    weight = weights.MEANING if search.plan.is_question else weights.MEANING_OF_A_TOPIC
    of_sections = {
        n: max(unit, 1) * weight * hits.best * (hit.closeness / hits.best) ** weights.MEANING_POWER
        for n, hit in hits.sections.items()
        if n in search.scores
    }
    if not of_sections:
        return
    search.add_signal("its meaning", of_sections)
    by_page = defaultdict(list)
    for section, points in of_sections.items():
        by_page[search.page_of[section]].append(points)
    average_length = fmean([entry.length for entry in entries.values()])
    of_pages = {}
    for page, (_, *others) in by_page.items():
        total = sum(p * weights.MEANING_OF_ANOTHER_SECTION**n for n, p in enumerate(others, 1))
        excess = max(entries[page].length / average_length - 1, 0)
        of_pages[page] = total / (1 + weights.LONG_PAGE * excess)
    search.add_signal("the meaning of its other sections", of_pages)


def _add_best_sections(search: Search) -> None:
    """Give each page the score of its best section, which `explained` shows as a subtree."""
    scores, page_of = search.scores, search.page_of
    best = dict.fromkeys(search.found, 0.0)
    for document, score in scores.items():
        page = page_of[document]
        if score > best[page] and document != page:
            best[page] = score
    for page, score in best.items():
        scores[page] += score


def _add_priors(search: Search, unit: float) -> None:
    """Weigh each page by what holds for any query: its number of sections, and then its boost."""
    scores, entries = search.scores, search.entries
    rate, greatest_loss = unit * weights.MANY_SECTIONS, weights.LEAST_LEFT - 1
    losses = {
        page: max(rate * log(1 + entries[page].section_count), greatest_loss * scores[page])
        for page in search.found
    }
    search.add_signal("its number of sections", losses)
    search.add_signal("its boost", {n: (entries[n].boost - 1) * scores[n] for n in search.found})
