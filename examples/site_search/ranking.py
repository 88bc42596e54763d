"""The order of the matching pages, and of the sections in each.

A section scores by BM25 over its fields. A page scores by its best sections, its title and its text
as a whole. Then the leading sections are read, and gain if the query is what they are called.
"""

import heapq
import re
from collections import defaultdict
from math import log

from whoosh.util.numeric import byte_to_length

from .documents import address, name_in
from .matching import Matcher
from .phrases import Counts
from .schema import words_of

# By field: its weight, how soon repeats stop counting (BM25's k1), and how much length does (b).
FIELDS = {
    "body": (1, 0.4, 0.3),
    "heading": (1, 1.2, 0.75),
    "anchor": (0.5, 1.2, 1),
    "terms": (1, 1.2, 0),
    "title": (1.3, 1.2, 0.75),
}
# Beside a word that is asked for, which weighs 1.
COMMON_WORD, NEIGHBOURS, SPELLING, SYMBOL = 0.3, 0.3, 0.5, 1
SECOND_SECTION, WHOLE_PAGE = 0.12, 0.75
# Shares of the weight of all that is asked for.
SAME_HEADING, ANCHOR_ENDS_SO, SAME_ANCHOR, SAME_FULL_NAME = 0.5, 0.8, 1, 4
LINKED_TO, LONG_PAGE = 0.7, -0.15
SECTIONS_READ = 15

_GLOSS = re.compile(r" \(| [—–] ")  # "csv — Reading and writing"


def rank(matcher: Matcher) -> list[tuple[int, list[int]]]:
    """Each page with its matching sections, both from the best down."""
    reader, match = matcher.reader, matcher.match
    if not match.pages:
        return []
    scores, asked = _word_scores(matcher)
    sections = scores.keys() - reader.stemmer_of.keys()
    named = set().union(
        *(matcher.counts(f, p) for f in ("heading", "anchor") for p in match.wanted)
    )
    for section in heapq.nlargest(SECTIONS_READ, sorted(named & sections), key=scores.__getitem__):
        scores[section] += asked * _name_bonus(matcher, section)

    sections_in: dict[int, list[int]] = defaultdict(list)
    for section in sorted(sections, key=lambda section: (-round(scores[section], 9), section)):
        sections_in[reader.page_of[section]].append(section)

    def page_score(page: int) -> float:
        best, second, *_ = [*(scores[section] for section in sections_in[page][:2]), 0, 0]
        # A change log, or a whole manual on one page, has every word somewhere.
        length = asked * LONG_PAGE * log(1 + len(reader.sections_of(page)))
        # Rounded, so that the order in which scores were summed breaks no tie.
        return round(scores[page] + best + SECOND_SECTION * second + length, 9)

    pages = sorted(sorted(match.pages), key=page_score, reverse=True)
    return [(page, sections_in[page]) for page in pages]


def _word_scores(matcher: Matcher) -> tuple[Counts, float]:
    """A score for each page and section, and the weight of all that is asked for."""
    reader, match = matcher.reader, matcher.match
    signals = [
        *(("body", phrase, boost) for phrase, boost in match.wanted.items()),
        *(("body", phrase, COMMON_WORD) for phrase in match.common),
        *(("body", phrase, NEIGHBOURS) for phrase in match.pairs),
        *(("body", phrase, SPELLING) for phrase in match.spellings),
        *(("symbols", phrase, SYMBOL) for phrase in match.symbols),
    ]
    scores: Counts = defaultdict(float)
    asked, page_of, pages = 0.0, reader.page_of, match.pages
    for number, (text_field, phrase, boost) in enumerate(signals):
        by_page: Counts = defaultdict(float)
        for section, count in matcher.counts(text_field, phrase).items():
            by_page[page_of[section]] += count
        weight = boost * log(1 + (len(reader.pages) - len(by_page) + 0.5) / (len(by_page) + 0.5))
        asked += weight * (number < len(match.wanted))
        for page in by_page.keys() & pages:
            scores[page] += weight * WHOLE_PAGE * by_page[page] / (by_page[page] + 3)
        for field in FIELDS if text_field == "body" else [text_field]:
            if not (counts := matcher.counts(field, phrase)):
                continue
            field_weight, k1, b = FIELDS.get(field, FIELDS["terms"])
            most, lengths = weight * field_weight * (k1 + 1), reader.lengths(field)
            base, slope = k1 * (1 - b), b and k1 * b / reader.average_length(field)
            for document, count in counts.items():
                if page_of[document] in pages:
                    count = count if field == "body" or count < 1 else 1
                    damping = base + slope * byte_to_length(lengths[document])
                    scores[document] += most * count / (count + damping)
    return scores, asked


def _name_bonus(matcher: Matcher, section: int) -> float:
    reader, match = matcher.reader, matcher.match
    stored = reader.stored(section)
    query = [
        {form.word: form.weight for form in forms}
        for phrase in match.wanted
        for forms in phrase.words
    ]
    bonus = 0.0
    if heading := words_of(_GLOSS.split(name_in(stored.get("heading", "")))[0]):
        explained = sum(max(forms.get(word, 0) for forms in query) ** 0.5 for word in heading)
        present = sum(not forms.keys().isdisjoint(heading) for forms in query)
        bonus += SAME_HEADING * (explained / len(heading) * present / len(query)) ** 3
    anchor = words_of(stored.get("anchor", ""))
    ending = zip(query, anchor[-len(query) :], strict=False)
    if [forms.get(word) for forms, word in ending] == [1] * len(query):
        bonus += SAME_FULL_NAME if match.has_name else ANCHOR_ENDS_SO
        bonus += SAME_ANCHOR * (len(anchor) == len(query))
    if bonus > SAME_HEADING / 4 and "anchor" in stored:
        # Of several things with one name, the one that other pages link to is the one meant.
        path = reader.stored(reader.page_of[section])["path"]
        bonus += LINKED_TO * log(1 + len(reader.postings("links", address(path, stored["anchor"]))))
    return bonus
