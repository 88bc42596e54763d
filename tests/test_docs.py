"""The code in the docs and docstrings runs, and prints what they show."""

import doctest
import importlib
import pkgutil
import re

import pytest

import whoosh_htmlstrip
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@each_page
def test_code_samples(page, capsys):
    for program in blocks(page, "python"):
        exec(program, {})
    assert capsys.readouterr().out == "".join(blocks(page, "text"))

    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, "", 0
    )
    assert not doctest.DocTestRunner().run(session).failed


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_docstrings():
    modules = pkgutil.walk_packages(whoosh_htmlstrip.__path__, "whoosh_htmlstrip.")
    names = [module.name for module in modules if not re.search(r"\.(contrib|_c)", module.name)]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    results.append(doctest.testmod(whoosh_htmlstrip))  # Pickled classes claim to be from here.
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in whoosh_htmlstrip.__all__ if name not in manual] == []
