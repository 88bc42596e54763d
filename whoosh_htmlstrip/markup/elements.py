"""What we know about each element, by name."""

from string import ascii_lowercase, ascii_uppercase

_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def fold_case(name: str) -> str:
    """Lower-case a name as HTML does: ASCII letters only."""
    return name.lower() if name.isascii() else name.translate(_ASCII_LOWER)


def names(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
INLINE = FORMATTING | names(
    "abbr acronym bdi bdo blink cite data del dfn ins kbd label mark output q rb rp rt rtc ruby"
    " samp slot span sub sup textpath time tspan var wbr"
)
"""Text-level elements: their tags don't separate words."""

EMBEDDED = names(
    "area audio br button canvas embed iframe img input link map meta meter noembed noscript"
    " object param picture progress script select source style template track video"
    " svg circle defs desc ellipse g line metadata path polygon polyline rect use"
    " math annotation annotation-xml mfrac mi mn mo mover mroot mrow mspace msqrt mstyle msub"
    " msubsup msup mtext munder munderover semantics"
)
"""Elements that separate words, yet sit inside a paragraph without ending it."""

VOID = names(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source"
    " track wbr"
)
HEADINGS = names("h1 h2 h3 h4 h5 h6")
TABLE_SECTIONS = names("tbody tfoot thead")
TABLE_PARTS = TABLE_SECTIONS | names("caption col colgroup td th tr")

ENDS_PARAGRAPH = HEADINGS | names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption"
    " figure footer form header hgroup hr li listing main menu nav ol p plaintext pre search"
    " section summary table ul xmp"
)
SCOPE = names("applet caption foreignobject html marquee object table td template th")
"""End tags don't reach out of these."""

SPECIAL = (
    ENDS_PARAGRAPH
    | SCOPE
    | TABLE_PARTS
    | names("body button frameset head noframes noscript select")
)
"""HTML5's "special" containers: no tag of any other element can end one."""

RAW_CODE = names("script style")
"""The content is not markup and is dropped, to the end of the page if need be."""
RAW_FALLBACK = names("iframe noembed")
"""The content is not markup and is dropped."""
RAW_TEXT = names("plaintext xmp")
"""The content is text as it stands."""
ESCAPABLE_RAW_TEXT = names("textarea title")
"""The content is text with references."""

UNSEEN_WITHIN = {
    "svg": names("desc metadata title"),
    "math": names("annotation annotation-xml"),
}
"""Elements that are dropped only inside the one that is their key."""

UNMARKABLE = RAW_TEXT | ESCAPABLE_RAW_TEXT | names("math noframes option select svg")
"""Elements with searchable text, in which a browser wouldn't take a `<mark>` as one."""

KNOWN = INLINE | EMBEDDED | VOID | SPECIAL | UNMARKABLE | {"optgroup"}
