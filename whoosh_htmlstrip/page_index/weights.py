"""This module lists every weight of the ranking of pages, with its effect.

`benchmarks/relevance.py` measures them.

Those of a word's forms are in `search_box/form_weights.py`.
"""

from typing import NamedTuple


class BM25(NamedTuple):
    """This class holds the parameters of BM25 for one part of a page."""

    weight: float
    k1: float
    """How slowly repeats stop counting. At 0 only the first does."""
    b: float
    """How much a longer text than usual takes away, from 0 to 1."""

    def scores(
        self, frequencies: dict[int, float], lengths: list[int], average: float, idf: float
    ) -> dict[int, float]:
        """Return each document's score: `idf * weight` for one occurrence in an average text."""
        top = idf * self.weight * (self.k1 + 1)
        base, slope = self.k1 * (1 - self.b), self.k1 * self.b / average
        return {n: top * f / (f + base + slope * lengths[n]) for n, f in frequencies.items()}


# How `PageIndex` scores a section, and then a page. Each is multiplied by the word's idf.

IN_A_LINK = 0.3
"""A link's words tell of another page, so a table of contents ranks low. It is set by indexing."""
SECTION = BM25(weight=1.0, k1=0.4, b=0.3)
"""The words of a section. Repeats soon stop counting, since a definition says its name once."""
HEADING = BM25(weight=0.6, k1=1.2, b=0.75)
"""The words of its heading, which count in its text as well."""
ANCHOR = BM25(weight=0.5, k1=1.2, b=1.0)
"""The words of its anchor, which is a name. For a question they would only repeat the heading."""
DEFINED_TERM = BM25(weight=1.3, k1=1.2, b=0.0)
"""The word that opens a table row, a `dt` or a `dfn`. Its field keeps no lengths, so `b` is 0."""
TITLE = BM25(weight=1.3, k1=1.2, b=0.75)
"""The words of the page's title."""
OPENING = BM25(weight=0.7, k1=1.2, b=0.0)
"""The first words of the page, which say what it is for."""
WHOLE_PAGE = BM25(weight=0.2, k1=3.0, b=0.0)
"""All the page's sections together, since a question's words may be spread over them. No
length is kept for that, so `b` is 0."""
USERS_FIELD = BM25(weight=1.5, k1=1.2, b=0.2)
"""The words of a `TEXT` field, times its `field_boost`. At 1, a little more than in the text."""
STOP_WORD_IN_HEADING = BM25(weight=2.0, k1=3.0, b=1.0)
"""The heading "The for statement" for `for loop`, in a section that has that phrase."""

# These are multiplied by the sum of the typed words' idfs.

MANY_SECTIONS = -0.15
"""The factor for the logarithm of a page's number of sections. A change log has every word."""
SAME_TITLE = 5.0
"""The bonus for a page's first section, if its title is what was typed and no more."""
TITLE_FORM, HEADING_FORM = 0.1, 0.5
"""The power to which another form's weight is raised in those two. "Timeouts" is as good a title
for `timeout` as "Timeout", but among headings the function `array` must beat "Arrays"."""
SAME_HEADING = 0.8
"""The bonus for a heading that is what was typed, and no more."""
ANCHOR_ENDS_IN_THE_NAME = 4.0
"""The bonus for the anchor `asyncio.Queue.put`, given `Queue.put`. Such a name means one thing."""
ANCHOR_ENDS_IN_THE_WORDS = 2.0
"""The bonus for the anchor `index-mode`, given `mode`. It beats a page on "Debug Mode"."""
SAME_ANCHOR = 1.0
"""The bonus for an anchor that is just what was typed: `print`, and not `pprint.print`."""
LINKED_TO = 0.7
"""The factor for the logarithm of how many pages link to a section that has the typed name."""

LEAST_LEFT = 0.1
"""The share of its score that a page keeps, however many sections it has."""
FEW_PAGES = 2
"""So many pages may have the same heading at no loss, as a guide and a reference do. More pages
are a series, such as release notes, and divide what the heading would give to this many."""

# Search by meaning. Closeness runs from 0, as near as nonsense comes, to 1.

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
"""The model for which these weights were chosen."""
MEANING, MEANING_OF_A_TOPIC = 4.0, 1.5
"""The factors for a section's closeness times the idfs: in a question, and in a word or two."""
MEANING_POWER = 2.0
"""The power by which those points fall for a section that is less near than the nearest."""
MEANING_OF_ANOTHER_SECTION = 0.5
"""The share that a page gets for its second nearest section. The third gets that share of it."""
LONG_PAGE = 0.25
"""BM25's `b` for those shares: how much a page that is longer than average loses of them. A whole
book on one page has several sections near to any question. A short page gains nothing."""
NEAR_ENOUGH = 0.2
"""The closeness at which a page is a result without any of the words."""
NEAR_ENOUGH_FOR_GIBBERISH = 0.45
"""That closeness for a text that looks like random letters to the model, as a rare word may."""
NEAR_THE_BEST = 0.7
"""Such a page must also have this share of the greatest closeness."""
CLEARLY_NEARER = 0.05
"""A word that the index lacks is no typo, if its correction is so much less near to any page."""

# How `PageIndex.passages` scores a passage.

PASSAGE = BM25(weight=1.0, k1=0.9, b=0.4)
SECTION_OF_A_PASSAGE = 0.2
"""The share that a passage gets of its section's score, which includes the heading."""
MEANING_OF_A_PASSAGE = 0.2
"""A further share, for the part of the section that is nearest in meaning."""
PAGE_OF_A_PASSAGE = 0.2
"""The share that it gets of its page's score, since it often leaves the subject unsaid."""

# What the command gives a site's pages.

META_KEYWORDS = 0.2
"""The `field_boost` of a page's keywords and description, which no reader sees."""
COLLECTION = 0.3
"""The boost of a page that joins or teases others. It shows only for words of its own."""
