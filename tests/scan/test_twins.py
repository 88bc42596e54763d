import gc
import os
import random
import subprocess
import sys
import tracemalloc
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings

from tests import invariants, strategies
from whoosh_htmlstrip import SCANNER, Page, strip_html
from whoosh_htmlstrip.core import twins

needs_c = pytest.mark.skipif(SCANNER != "c", reason="the C scanner is not in use")
EVERY_PIECE = "".join(f"{piece}</script></style>-->" for piece in strategies.PIECES)


@needs_c
@settings(max_examples=1000)
@given(strategies.soup, strategies.options)
def test_the_twins_agree(source, options):
    invariants.twins_agree(source, options)


_DENSE = {
    "tags": "< > </ / = \" ' <a <B b x= x='y' x=\"y\" />",
    "comments": "<!-- --> --!> - > <! <? <?php <?= ?> <![CDATA[ ]]> </ x",
    "doctypes": """<!DOCTYPE[ <!doctype[ <!doctype [ ]> ]> ] > <!a <!a> <!a">"> " ' <!-- --> <!---->
        <? ?> %a; % <""",
    "scripts": "<script> </script> <script> <script <!-- --> ' \" \\ x",
    "raw text": "<title> </title> <xmp> </xmp> <iframe> </iframe> <style> &lt; &#65 \xad x",
    "references": """& # x ; 0 65 &#xD800; &#xDBFF; &#xDC00; &#xDFFF; &#xE000; &#57344 &#x110000;
        &#x10FFFF; &#150 &not &notin &frac12 in &#xD7FF; &#1; &#x10000000;""",
    "formatting": "<a> </a> <b> </b> <b> <i> <p> </p> <div> </div> <span> <object> </object> x",
    "tables": """<table> </table> <tr> </tr> <td> </td> <col> <caption> <form> </form> <p> <b>
        <select> <input> x""",
    "roots": """<html> <head> </head> <body> </body> <meta> <noscript> </noscript> <!----> </br>
        </p> <svg> <desc> </svg> <g/> <a> <form> </form> <div> </div> x""",
}


@needs_c
@pytest.mark.parametrize("subject", _DENSE)
def test_the_twins_agree_where_one_subjects_rules_meet(subject):
    pieces, chance = [*_DENSE[subject].split(), " "], random.Random(0)
    for number in range(600):
        source = "".join(chance.choices(pieces, k=chance.randrange(14)))
        invariants.twins_agree(
            source, {"keep_cdata": number % 2 == 0, "bare_entities": number % 3 == 0}
        )


@needs_c
@pytest.mark.parametrize("depth", [30, 31, 32])
def test_the_twins_agree_at_the_walks_limits(depth):
    invariants.twins_agree(
        f"<b><i>{'<div>' * depth}</i></b>x" + "<p><u a=" + "x" * 400 + ">" + "<p>x" * 20, {}
    )


def test_the_c_twins_are_used_if_they_are_built(scanner_in_use):
    is_used = scanner_in_use == "c"
    for name, module in ("scanner", "_cscanner"), ("nesting", "_cnesting"):
        assert twins.twin_of(name, os, 2**30 - 1).__name__.endswith(module) == is_used
        assert twins.twin_of(name, os, 2**30) is os
    assert array(twins.array_code(2**30)).itemsize == 8


@needs_c
@pytest.mark.parametrize("widest", ["\x7f", "\xff", "\uffff", "\U0010ffff"], ids=ascii)
def test_the_twins_agree_at_each_width_on_more_than_a_buffer(widest):
    source = "".join(character for character in EVERY_PIECE if character <= widest)
    invariants.twins_agree(source * 30 + "long run" * 3000, strategies.OPTIONS)


def test_scanning_leaks_nothing():
    def memory_after(scans):
        for _ in range(scans):
            strip_html(EVERY_PIECE)
        # Python's own caches are bounded, but fill slowly.
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        warm = memory_after(20)
        assert memory_after(40) - warm < 8000
    finally:
        tracemalloc.stop()


def test_threads_can_read_pages_at_once():
    def read(number):
        page = Page(f"<x-{number} class=a{number}>{EVERY_PIECE * 3}", exclude="b > i")
        return page.text, [element.name for element in page.select(f".a{number}, [alt]")]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, range(40))) == list(map(read, range(40)))


def test_the_environment_can_force_python():
    program = "import whoosh_htmlstrip; print(whoosh_htmlstrip.SCANNER)"
    environment = os.environ | {"WHOOSH_HTMLSTRIP_PURE": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed == "python\n"
