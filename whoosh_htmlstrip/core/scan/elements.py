"""These tables say what we know about each element, by name.

The sets come from the HTML standard's parsing rules and default styles. We read no CSS, so a name
is all there is to go on: a `span` is inline however it is styled, and an unknown name parts words.
"""

from string import ascii_lowercase, ascii_uppercase

_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def fold_case(name: str) -> str:
    """Lower-case a name as HTML does: ASCII letters only."""
    return name.lower() if name.isascii() else name.translate(_ASCII_LOWER)


def names(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
INLINE_TAGS = FORMATTING | names(
    "abbr acronym bdi bdo blink cite data del dfn ins kbd label mark output q rb rp rt rtc ruby"
    " samp slot span sub sup textpath time tspan var wbr"
)
"""Text-level elements: their tags don't separate words."""

EMBEDDED = names(
    "area audio br button canvas datalist embed iframe img input link map math meta meter noembed"
    " noscript object optgroup option param picture progress script select source style svg"
    " template track video"
)
"""Elements that separate words, yet sit inside a paragraph without ending it."""

VOID = names(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source"
    " track wbr"
)
HEADINGS = names("h1 h2 h3 h4 h5 h6")
PREFORMATTED = names("listing plaintext pre xmp")
"""A browser shows their white space as it is written."""
TABLE_SECTIONS = names("tbody tfoot thead")
TABLE_PARTS = TABLE_SECTIONS | names("caption col colgroup td th tr")

ENDS_PARAGRAPH = HEADINGS | names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption"
    " figure footer form header hgroup hr li listing main menu nav ol p plaintext pre search"
    " section summary table ul xmp"
)
SCOPE = names("applet caption html marquee noframes noscript object select table td template th")
"""End tags don't reach out of these. To a browser, the two that start with "no" hold no tags."""

SPECIAL = ENDS_PARAGRAPH - {"dialog"} | SCOPE | TABLE_PARTS | names("body button frameset")
"""HTML5's "special" containers: no tag of an inline element can end one."""

FOREIGN = names("math svg")
HOLD_HTML = names("annotation-xml desc foreignobject mi mn mo ms mtext title")
"""Inside SVG and MathML, the content of these is HTML again."""

RAW_CODE = names("script style")
"""The content is not markup and is dropped, to the end of the page if need be."""
RAW_FALLBACK = names("iframe noembed")
"""The content is not markup and is dropped."""
RAW_TEXT = names("plaintext xmp")
"""The content is text as it stands."""
ESCAPABLE_RAW_TEXT = names("textarea title")
"""The content is text with references."""

ANY_RAW = RAW_CODE | RAW_FALLBACK | RAW_TEXT | ESCAPABLE_RAW_TEXT

UNSEEN_WITHIN = {
    "svg": names("desc metadata title"),
    "math": names("annotation annotation-xml"),
}
"""Elements that are dropped only inside the one that is their key."""

KNOWN = (INLINE_TAGS | EMBEDDED | VOID | SPECIAL | ENDS_PARAGRAPH | HOLD_HTML | ANY_RAW).union(
    *UNSEEN_WITHIN.values()
)
