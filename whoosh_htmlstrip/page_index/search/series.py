"""Finds the headings that a series of pages repeats, which say little about any one of them.

Each release's notes have a section "socket". Without this rule, they all rank above the guide.
"""

from collections import defaultdict

from whoosh_htmlstrip.search_box import form_weights
from whoosh_htmlstrip.search_box.plan import Clause

from .. import weights
from ..store.schema import ANCHOR, HEADING, TERMS
from .searching import Search


def heading_shares(search: Search, words: list[Clause]) -> dict[int, float]:
    """Return the share that each section of a series keeps of what its heading and anchor give."""
    words_in = defaultdict(list)
    for word in dict.fromkeys(words):
        for section, frequency in search.frequencies(word, HEADING).items():
            if frequency >= form_weights.AS_TYPED.weight:
                words_in[section].append(word)
    # The translations of a page are no series, so each language is counted apart.
    alike = defaultdict(list)
    for section, heading in words_in.items():
        if _is_plain_heading(search, section, heading):
            alike[search.snapshot.language_of[search.page_of[section]], *heading].append(section)
    shares: dict[int, float] = {}
    for sections in alike.values():
        # Nor are the versions of a page, so pages with one title count as one.
        titles = {search.entries[page].title for page in search.pages_of(sections)}
        if len(titles) > weights.FEW_PAGES:
            shares |= dict.fromkeys(sections, weights.FEW_PAGES / len(titles))
    return shares


def _is_plain_heading(search: Search, section: int, words: list[Clause]) -> bool:
    """Say whether a section's heading has only these words, and is no definition.

    The postings and the lengths tell this, so no heading is read, however long a series is.
    A definition is left out, since `File.close` and `Socket.close` are different things. It is
    known by its defined term, or by an anchor that adds to its heading.
    """
    length = search.lengths(HEADING)[section]
    if length > sum(len(word.forms[0].slots) for word in words):
        return False
    fields = [TERMS, ANCHOR] if search.lengths(ANCHOR)[section] > length else [TERMS]
    return not any(section in search.frequencies(words[0], field) for field in fields)
