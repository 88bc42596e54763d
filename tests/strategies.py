"""Tag soup and options, for property tests and the fuzzer."""

from hypothesis import strategies as st

WORDS = ["tide", "pool", "heron", "café", "灯台", "𠮷田"]

_NAMES = """a b i span p div li ul table tr td h1 h2 br img nav main script style title textarea
    iframe template svg desc math annotation ruby rt rp select option xmp head body custom-name
    SCRIPT P form aside sup noscript html"""
_SYNTAX = r"""< > </ /> = " ' & ; # - -- ! ? / \ <!-- --> --!> <! <? <?php ?> <![CDATA[ ]]>
    &amp; &amp &lt; &eacute; &notin; &not &nvlt; &shy; &#65; &#x41 &#0; &#150; &#xD83D; &#xDE00;
    &#1114112; <a <p <img <script </script class=x id="y" alt='tide' title="a&amp;b>" hidden"""
PIECES = [
    *WORDS * 4,
    *" " * 20,
    *"\n\r\t\0\xa0\xad\u2060\ufeff\u013c\u3c00\ud800",
    *_SYNTAX.split(),
    *(tag.format(name) for name in _NAMES.split() for tag in ("<{}>", "</{}>", "<{}/>")),
    '<p class="x">',
    "<span hidden>",
    '<img alt="tide pool">',
]

OPTIONS = {
    "escaped_tags": ["b", "p", "script", "template", "title"],
    "inline_tags": ["p", "custom-name"],
    "keep_cdata": True,
    "bare_entities": True,
    "keep_ruby": True,
    "exclude": "nav, .x, [hidden], i",
    "include": "main, #y, td",
    "attributes": {"img": ["alt"], "*": ["title"]},
}

soup = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
options = st.sets(st.sampled_from(sorted(OPTIONS))).map(
    lambda chosen: {name: OPTIONS[name] for name in chosen}
)


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)
