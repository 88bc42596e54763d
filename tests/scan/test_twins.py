import gc
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings

from tests import invariants, strategies
from whoosh_htmlstrip import SCANNER, Page, strip_html

needs_c = pytest.mark.skipif(SCANNER != "c", reason="the C scanner is not in use")
EVERY_PIECE = "".join(f"{piece}</script></style>-->" for piece in strategies.PIECES)


@needs_c
@settings(max_examples=1000)
@given(strategies.soup, strategies.options)
def test_the_twins_agree(source, options):
    invariants.twins_agree(source, options)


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
