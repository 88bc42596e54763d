"""Hostile pages give results, in linear work and bounded memory."""

import shutil
import sys
from functools import partial

import pytest
from whoosh.highlight import WholeFragmenter
from whoosh.query import Phrase

from tests import invariants, steps
from tests.hostile import QUERY, SHAPES, STAGES, page_of, peak_memory
from whoosh_htmlstrip import HTMLHighlighter, Page, mark_html, snippets_html, strip_html
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.rules import rules_for
from whoosh_htmlstrip.core.scan import syntax

SMALL, LARGE = 1500, 6000
MOST_GROWTH = 5.5
"""Four times the page is four times the work if that is linear, and sixteen if it is quadratic."""


def growth(count, shape, small=SMALL, large=LARGE):
    count(page_of(shape, small))  # Fill the caches.
    return count(page_of(shape, large)) / count(page_of(shape, small))


@pytest.fixture
def python_growth(scanner_in_use):
    if scanner_in_use == "c":
        pytest.skip("the Python twins' steps are counted in their own run")
    with steps.metered() as meter:
        yield lambda work, shape: growth(lambda page: meter.count(lambda: work(page)), shape)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hostile_page_gives_results(shape):
    results = {name: stage(page_of(shape, 10_000)) for name, stage in STAGES.items()}
    assert results["strip"].startswith(" heron ")
    assert results["select"][0].text == results["sections"][0].heading == "heron"
    assert results["passages"][0].text.startswith("heron")
    assert "<mark>" in results["snippets"][0].html
    assert results["marks"].startswith("<h1><mark>heron</mark></h1>")


@pytest.mark.parametrize("shape", SHAPES)
def test_work_is_linear(shape, python_growth):
    # The small page must have several passages too, or their number would grow in a leap.
    stages = STAGES | {"passages": lambda page: Page(page).passages(100)}
    growths = {name: python_growth(stage, shape) for name, stage in stages.items()}
    assert {name: factor for name, factor in growths.items() if factor > MOST_GROWTH} == {}


def test_a_phrase_that_grows_with_the_page_is_linear_too(python_growth):
    def mark(page):
        return mark_html(page, Phrase("body", ["aa"] * (len(page) // 20)))

    assert python_growth(mark, "every word matches") <= MOST_GROWTH


@pytest.mark.parametrize("shape", ["matches", "every word matches", "icons", "boxes"])
def test_one_passage_of_the_whole_page_is_linear_too(shape, python_growth):
    whole = HTMLHighlighter(WholeFragmenter())
    work = partial(snippets_html, query=QUERY, highlighter=whole)
    assert python_growth(work, shape) <= MOST_GROWTH


class Forgetful(set):
    def add(self, item):
        pass


@pytest.mark.parametrize(
    ("memo", "empty", "shape"),
    [
        ("_absent", Forgetful(), "unclosed php"),
        ("_absent", Forgetful(), "unclosed titles"),
        ("_tag_quotes_from", 0, "quoted closers"),
        ("_script_quotes_from", 0, "script strings"),
    ],
)
def test_the_count_notices_a_lost_memo(memo, empty, shape, python_growth, monkeypatch):
    forgetting = property(lambda self: empty, lambda self, value: None)
    monkeypatch.setattr(syntax.Syntax, memo, forgetting, raising=False)
    assert python_growth(strip_html, shape) > MOST_GROWTH


@pytest.mark.skipif(not shutil.which("gcc") or sys.platform != "linux", reason="needs gcc on Linux")
@pytest.mark.parametrize("has_memo", [True, False])
def test_the_c_twins_are_linear(has_memo, scanner_in_use, tmp_path):
    if scanner_in_use != "c":
        pytest.skip("these are counted in the C twins' run")
    edit = str if has_memo else lambda code: code.replace("*absent = true;", "")
    scanner, scanned = steps.metered_twin(steps.PACKAGE / "core/scan/_cscanner.c", tmp_path, edit)
    walker, walked = steps.metered_twin(steps.PACKAGE / "core/page/_cnesting.c", tmp_path)

    def count(page):
        scanned.value = walked.value = 0
        invariants.output_of(scanner, walker, page, rules_for(Options()).tables)
        return scanned.value + walked.value

    quadratic = [shape for shape in SHAPES if growth(count, shape, 8000, 32_000) > MOST_GROWTH]
    assert bool(quadratic) != has_memo, quadratic


@pytest.mark.parametrize(
    "shape", ["every word matches", "no word matches", "paragraphs", "tiny paragraphs", "unspaced"]
)
def test_memory_is_at_most_fifty_times_the_page(shape):
    peaks = {stage: peak_memory(stage, page_of(shape, 15_000)) for stage in STAGES}
    assert {stage: peak for stage, peak in peaks.items() if peak > 50} == {}


def test_a_million_nested_tags():
    assert strip_html("<b>" * 1_000_000 + "deep").text == "deep"
