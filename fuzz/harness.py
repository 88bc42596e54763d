"""Coverage-guided fuzzing. `fuzz/run` starts it, and lists the targets."""

import sys
from contextlib import nullcontext

import atheris

TARGET = sys.argv.pop(1)

# The first two targets are guided by the C code's coverage alone, which is far quicker.
with (
    nullcontext()
    if TARGET in ("c", "twins")
    else atheris.instrument_imports(include=["whoosh_htmlstrip"])
):
    from tests import invariants
    from tests.strategies import OPTIONS
    from whoosh_htmlstrip import Page
    from whoosh_htmlstrip.core.page import _cnesting
    from whoosh_htmlstrip.core.page.options import Options
    from whoosh_htmlstrip.core.page.rules import rules_for
    from whoosh_htmlstrip.core.scan import _cscanner

NAMES = "a b i p div li table tr td h1 svg desc select option form template script title noscript"
MORE_MARKUP = """<html> <head> <body> <br> <col> <tbody> <caption> <dd> <rt> <math> <mi> <x-y>
    <input> <textarea> </textarea> <style> <xmp> <iframe> <nobr> <button> <object> <aside> <sup>
    </br> <h2> <!-- --> <![CDATA[ ]]> <?php ?> &amp; &eacute &nvlt; &shy; &#x &#55357; &#56832; />
    é \u0301 \xad \ufeff \u013c \u3c00 \ud800 灯 𠮷 ß ²"""
MARKUP = [
    *(tag.format(name) for name in NAMES.split() for tag in ("<{}>", "</{}>")),
    *(f"<{name} " for name in NAMES.split()),
    *MORE_MARKUP.split(),
    " class=x",
    ' title="',
    " tide ",
]
SELECTOR_PARTS = """:not( :is( :where( :nth-child( :nth-last-of-type( :first-child :only-of-type
    2n+1 odd of [class ~= |= ^= i] div p .x #y \\32 é"""
TYPED = [
    *invariants.TYPED_PIECES,
    " NOT ",
    " ANDNOT ",
    "\ud800",
    "\u0301",
    "「",
    "‘",
    "ｶﾞ",
    "ﷺ",
    "ที่",
]
SEARCHED_PAGES = [" ".join(invariants.PAGE_PIECES[start::2]) for start in (0, 1)]
SELECTED_PAGE = Page("<div class='x y' id=y><p>a<p class=x>b<b></b></div><table><td>c")
LIBRARY_CHECKS = [
    invariants.spans_are_ordered_and_in_range,
    invariants.lookups_agree,
    invariants.elements_nest,
    invariants.sections_hold_each_word_once,
    invariants.passages_hold_each_word_once,
    invariants.links_are_well_formed,
    invariants.tokens_are_in_range,
    invariants.snippets_are_tidy,
    invariants.marks_come_out_cleanly,
]

# The first byte picks the options. After it, ASCII stands for itself and other bytes for pieces.
OPTION_SETS = [
    {name: value for bit, (name, value) in enumerate(OPTIONS.items()) if byte >> bit & 1}
    for byte in range(256)
]
TABLES = [rules_for(Options.checked(options)).tables for options in OPTION_SETS]
PIECES = {"selectors": SELECTOR_PARTS.split(), "parser": TYPED}.get(TARGET, MARKUP)
SPELLINGS = [chr(byte) if byte < 128 else PIECES[byte % 128 % len(PIECES)] for byte in range(256)]


def check(data: bytes) -> None:
    first, text = data[0] if data else 0, data[1:].decode("latin-1").translate(SPELLINGS)
    if TARGET == "c":
        invariants.output_of(_cscanner, _cnesting, text, TABLES[first])
    elif TARGET == "twins":
        invariants.twins_agree(text, OPTION_SETS[first])
    elif TARGET == "selectors":
        invariants.is_matched_or_refused(SELECTED_PAGE, text)
    elif TARGET == "parser":
        lang, options = ["en", "de", "ar", "hu"][first % 4], {"lang": "en"} if first & 4 else {}
        invariants.what_is_found_is_marked(SEARCHED_PAGES, text, lang, options)
    else:
        LIBRARY_CHECKS[len(data) % len(LIBRARY_CHECKS)](text, OPTION_SETS[first])


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
