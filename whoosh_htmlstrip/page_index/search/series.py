"""Finds the headings that a series of pages repeats, which say little about any one of them.

Each release's notes have a section "socket". Without this rule, they all rank above the guide.
"""

from collections import defaultdict
from collections.abc import Iterator

from whoosh_htmlstrip.search_box import form_weights
from whoosh_htmlstrip.search_box.plan import Clause

from .. import weights
from ..store.schema import ANCHOR, HEADING, TERMS
from .visible import VisiblePages


def heading_shares(words: list[Clause], visible: VisiblePages) -> dict[int, float]:
    """Return the share that each section of a series keeps of what its heading and anchor give."""
    page_of, language_of = visible.snapshot.page_of, visible.snapshot.language_of
    # The translations of a page are no series, so each language is counted apart.
    alike = defaultdict(list)
    for section, heading in _plain_headings(words, visible):
        alike[heading, language_of[page_of[section]]].append(section)
    shares: dict[int, float] = {}
    for sections in alike.values():
        # Nor are the versions of a page, so pages with one title count as one.
        titles = {visible.entries[page_of[section]].title for section in sections}
        if len(titles) > weights.FEW_PAGES:
            shares |= dict.fromkeys(sections, weights.FEW_PAGES / len(titles))
    return shares


def _plain_headings(
    words: list[Clause], visible: VisiblePages
) -> Iterator[tuple[int, tuple[Clause, ...]]]:
    """Yield each section whose heading has only typed words, with those words.

    The postings and the lengths tell this, so no heading is read, however long a series is.
    A definition is left out, since `File.close` and `Socket.close` are different things. It is
    known by its defined term, or by an anchor that adds to its heading.
    """
    words_in = defaultdict(list)
    for word in dict.fromkeys(words):
        for section, frequency in visible.frequencies(word, HEADING).items():
            if frequency >= form_weights.AS_TYPED.weight:
                words_in[section].append(word)
    heading_lengths = visible.snapshot.lengths(HEADING).by_document
    for section, heading in words_in.items():
        length = sum(len(word.forms[0].slots) for word in heading)
        if heading_lengths[section] <= length and not _defines(section, heading[0], visible):
            yield section, tuple(heading)


def _defines(section: int, word: Clause, visible: VisiblePages) -> bool:
    if section in visible.frequencies(word, TERMS):
        return True
    lengths = visible.snapshot.lengths
    is_longer = lengths(ANCHOR).by_document[section] > lengths(HEADING).by_document[section]
    return is_longer and section in visible.frequencies(word, ANCHOR)
