"""That time and memory grow linearly is measured by benchmarks/hostile.py, not here."""

import pytest

from tests.hostile import SHAPES, STAGES, page_of
from whoosh_htmlstrip import strip_html


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hostile_page_gives_results(shape):
    page = page_of(shape, 60_000)
    results = {name: stage(page) for name, stage in STAGES.items()}
    assert results["strip"].startswith(" heron ")
    assert results["analyze"]
    assert "<mark>heron</mark>" in results["snippets"][0].html
    assert results["marks"].startswith("<h1><mark>heron</mark></h1>")


def test_a_million_nested_tags():
    assert strip_html("<b>" * 1_000_000 + "deep").text == "deep"
