"""A table with a row for each element holds HTML5's rules for nesting.

The standard gives these rules as prose that searches the stack of open elements. Here each is a
*target* and a *shield*: `<li>` ends the innermost open `li`, unless a list or the like is open
inside that. So in `<li>a<li>b` the items are siblings, and in `<li>a<ul><li>b` they are not. As
data, the rules serve the Python walk and its C twin alike.
"""

from array import array
from itertools import chain
from typing import NamedTuple

from ..scan import elements
from ..scan.elements import HEADINGS, TABLE_PARTS, TABLE_SECTIONS, names
from ..scan.tables import HTML, KNOWN_CODES

# Groups of elements. The walk knows the innermost open element of each, so no rule has to search.
(
    NOTHING,
    ANY,
    IN_HTML,  # Not SVG or MathML.
    HOLDS_HTML,
    SPECIAL,
    SCOPE,
    MARKER,  # Formatting is not reopened inside these.
    TABLE,
    TABLE_SCOPE,
    BUTTON_SCOPE,
    LIST_SCOPE,
    ITEM_SCOPE,
    HEADING,
    DEFINITION,
    CELL,
    READING,
    ROW_PARENT,
    CELL_PARENT,
    COLUMN_PARENT,
    GROUPS,
) = range(20)

# Traits.
VOID = 1
IN_HEAD = 2
FORMATTING = 4
ENDS_OWN_KIND = 8  # A formatting element that doesn't nest in itself.
REOPENS = 16  # Formatting that a block's end cut short is reopened before this.
FOREIGN = 32
LEAVES_FOREIGN = 64
IMPLIED_BY_END_TAG = 128
FORM = 256
SELECT = 512
NO_FORMATTING = 1024  # Formatting is not reopened directly inside this.
OPTIONAL_END = 2048

IMPLIED = names("body br colgroup head html p tbody tr")
"""These can be in a page that has no start tag for them."""

NOT_IN_A_TABLE = sum(1 << group for group in (ANY, IN_HTML, HOLDS_HTML, CELL))
"""The groups left to a part of a table that stands outside one, as in a fragment or in XML."""


class Row(NamedTuple):
    """A target is a group, or `GROUPS` plus a code for the elements of one name.

    A tag ends the innermost element of its target, unless one of the shield group is inside that.
    """

    traits: int
    groups: int
    foreign_groups: int
    first_target: int
    first_shield: int
    second_target: int
    second_shield: int
    end_target: int
    """What the end tag ends, if not an element of its own name."""
    end_shield: int
    container: int
    """For a part of a table, the group that it goes into."""
    implied_parent: int


def _named(name: str) -> int:
    return GROUPS + KNOWN_CODES[name]


_MARKERS = names("applet caption marquee noframes noscript object td template th")
_MEMBERS = {
    SPECIAL: elements.SPECIAL,
    SCOPE: elements.SCOPE,
    MARKER: _MARKERS,
    TABLE: names("table"),
    TABLE_SCOPE: names("html noframes noscript table template"),
    BUTTON_SCOPE: elements.SCOPE | names("button"),
    LIST_SCOPE: elements.SCOPE | names("ol ul"),
    ITEM_SCOPE: elements.SPECIAL - names("address div p"),
    HEADING: HEADINGS,
    DEFINITION: names("dd dt"),
    CELL: names("caption td th"),
    READING: names("rb rp rt"),
    ROW_PARENT: TABLE_SECTIONS | names("table"),
    CELL_PARENT: TABLE_SECTIONS | names("table tr"),
    COLUMN_PARENT: names("colgroup table"),
}
_GROUPS_OF_HTML_HOLDERS = (ANY, HOLDS_HTML, SPECIAL, SCOPE, BUTTON_SCOPE, LIST_SCOPE, ITEM_SCOPE)

_IN_HEAD = names("base basefont bgsound link meta noframes noscript script style template title")
_TRAITS = {
    VOID: elements.VOID,
    IN_HEAD: _IN_HEAD,
    FORMATTING: elements.FORMATTING,
    ENDS_OWN_KIND: names("a nobr"),
    FOREIGN: elements.FOREIGN,
    LEAVES_FOREIGN: HEADINGS
    | names(
        "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu"
        " meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
    ),
    IMPLIED_BY_END_TAG: names("br p"),
    FORM: names("form"),
    SELECT: names("select"),
    NO_FORMATTING: elements.ANY_RAW | TABLE_SECTIONS | names("colgroup head table tr"),
    OPTIONAL_END: names("dd dt li optgroup option p rb rp rt rtc"),
}
_REOPEN_NOTHING = (
    (elements.ENDS_PARAGRAPH | elements.ANY_RAW | TABLE_PARTS | _IN_HEAD) - names("noscript xmp")
) | names("body frame frameset head html param rb rp rt rtc source track")

_START_RULES = (
    (names("li"), _named("li"), ITEM_SCOPE),
    (names("dd dt"), DEFINITION, ITEM_SCOPE),
    (names("table"), TABLE, MARKER),
    (elements.ENDS_PARAGRAPH, _named("p"), BUTTON_SCOPE),
    (HEADINGS, HEADING, ANY),
    (names("td th tr"), CELL, TABLE_SCOPE),
    (names("tr"), _named("tr"), TABLE_SCOPE),
    (names("button"), _named("button"), SCOPE),
    (names("input select"), _named("select"), SCOPE),
    (names("hr optgroup option"), _named("option"), ANY),
    (names("optgroup"), _named("optgroup"), ANY),
    (names("rb rp rt rtc"), READING, ANY),
    (names("rb rtc"), _named("rtc"), ANY),
    (names("body"), _named("head"), SCOPE),
)
_END_SHIELDS = {
    **dict.fromkeys(elements.SPECIAL | {"dialog"}, SCOPE),
    **dict.fromkeys(TABLE_PARTS | {"table"}, TABLE_SCOPE),
    **dict.fromkeys(names("noframes noscript template"), NOTHING),
    "p": BUTTON_SCOPE,
    "li": LIST_SCOPE,
}
_PLACE_IN_TABLE = {
    **dict.fromkeys(TABLE_PARTS, (TABLE, 0)),
    **dict.fromkeys(names("td th"), (CELL_PARENT, KNOWN_CODES["tr"])),
    "tr": (ROW_PARENT, KNOWN_CODES["tbody"]),
    "col": (COLUMN_PARENT, KNOWN_CODES["colgroup"]),
}


def _row(name: str) -> Row:
    traits = sum(trait for trait, members in _TRAITS.items() if name in members)
    if name not in _REOPEN_NOTHING:
        traits |= REOPENS
    groups = [ANY, IN_HTML, HOLDS_HTML, *(g for g, members in _MEMBERS.items() if name in members)]
    foreign_groups = _GROUPS_OF_HTML_HOLDERS if name in elements.HOLD_HTML else (ANY,)
    rules = [(target, shield) for tags, target, shield in _START_RULES if name in tags]
    first_rule, second_rule = rules + [(NOTHING, NOTHING)] * (2 - len(rules))
    return Row(
        traits,
        sum(1 << group for group in groups),
        sum(1 << group for group in foreign_groups),
        *first_rule,
        *second_rule,
        HEADING if name in HEADINGS else NOTHING,
        _END_SHIELDS.get(name, SPECIAL),
        *_PLACE_IN_TABLE.get(name, (NOTHING, 0)),
    )


ROWS = [_row(name) for name in [""] * HTML + list(KNOWN_CODES)]
"""The rows, by code. The first serves every element that has none of its own."""

FLAT_ROWS = array("i", chain.from_iterable(ROWS))
