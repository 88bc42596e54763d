"""Imports point down, and never run in a circle, not even for types."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support import ROOT, run_python

PACKAGE = ROOT / "whoosh_htmlstrip"
LAYERS = [
    "deferred lazy offsets twins weights",
    "folding",
    "scan",
    "page",
    "internals",
    "analysis",
    "query",
    "highlight",
    "ask migrate store",
    "meaning",
    "search sites",
    "__init__",
    "app contrib",
    "__main__",
]
HEIGHTS = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
MODULES = {".".join(f.relative_to(PACKAGE).with_suffix("").parts): f for f in PACKAGE.rglob("*.py")}
WHOOSHS_INTERNALS = "whoosh.codec", "whoosh.automata", "whoosh.system", "whoosh.compat"


def imported_by(module):
    """Whole dotted names, which may end in a module or in a name that one defines."""
    package = f"whoosh_htmlstrip.{module}".rpartition(".")[0]
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


def ours_in(module):
    for name in imported_by(module):
        if name.startswith("whoosh_htmlstrip."):
            parts = name.split(".")[1:]
            guesses = ".".join(parts), ".".join(parts[:-1]), ".".join([*parts[:-1], "__init__"])
            yield next(guess for guess in guesses if guess in MODULES)


def height_of(module):
    return HEIGHTS[module.partition(".")[0]]


@pytest.mark.parametrize("module", sorted(MODULES))
def test_imports_point_down(module):
    assert [other for other in ours_in(module) if height_of(other) > height_of(module)] == []
    whooshs = [name for name in imported_by(module) if name.partition(".")[0] == "whoosh"]
    assert height_of(module) > HEIGHTS["page"] or not whooshs
    if not module.startswith("internals."):
        assert not [name for name in whooshs if name.startswith(WHOOSHS_INTERNALS)]


def test_the_app_reads_and_writes_only_through_the_public_index():
    inside = {other for module in MODULES if module.startswith("app.") for other in ours_in(module)}
    below = ("search.", "query.", "store.folder", "store.snapshot", "store.writer", "store.schema")
    assert [other for other in inside if other.startswith(below)] == []


def test_no_imports_run_in_a_circle():
    order = TopologicalSorter({module: set(ours_in(module)) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)


def test_no_two_modules_have_one_name():
    names = [file.name for file in MODULES.values() if not file.name.startswith("__")]
    assert sorted(name for name in names if names.count(name) > 1) == []


def test_the_library_imports_no_extra():
    extras = "{'click', 'flask', 'w3lib', 'django'}"
    assert (
        run_python("-c", f"import sys, whoosh_htmlstrip; print({extras} & {{*sys.modules}})")
        == "set()\n"
    )
