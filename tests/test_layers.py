"""Imports point down, and never run in a circle, not even for types."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

import whoosh_htmlstrip
from tests.support import ROOT, run_python

PACKAGE = ROOT / "whoosh_htmlstrip"
LAYERS = [
    "core.__init__ core.deferred core.idf core.lazy core.offsets core.twins",
    "core.folding",
    "core.scan",
    "core.page",
    "core.internals",
    "core.analysis core.phrases",
    "core.highlight core.migrate",
    "search_box",
    "page_index.__init__ page_index.weights",
    "page_index.store",
    "page_index.meaning",
    "page_index.search page_index.sites",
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
    tier, *inside = module.split(".")
    return HEIGHTS[tier] if tier in HEIGHTS else HEIGHTS[f"{tier}.{inside[0]}"]


@pytest.mark.parametrize("module", sorted(MODULES))
def test_imports_point_down(module):
    assert [other for other in ours_in(module) if height_of(other) > height_of(module)] == []
    whooshs = [name for name in imported_by(module) if name.partition(".")[0] == "whoosh"]
    assert height_of(module) > HEIGHTS["core.page"] or not whooshs
    if not module.startswith("core.internals."):
        assert not [name for name in whooshs if name.startswith(WHOOSHS_INTERNALS)]


def test_the_app_reads_and_writes_only_through_the_public_index():
    inside = {other for module in MODULES if module.startswith("app.") for other in ours_in(module)}
    store = (f"page_index.store.{name}" for name in ("folder", "snapshot", "writer", "schema"))
    below = ("page_index.search.", "search_box.", *store)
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
        run_python(
            "-c", f"import sys; from whoosh_htmlstrip import *; print({extras} & {{*sys.modules}})"
        )
        == "set()\n"
    )


def test_indexing_with_the_field_loads_only_the_core():
    program = """
import sys
from whoosh.fields import Schema
from whoosh.filedb.filestore import RamStorage
from whoosh_htmlstrip import HTML
with RamStorage().create_index(Schema(body=HTML())).writer() as writer:
    writer.add_document(body="<p>Hello</p>")
print({name.split(".")[1] for name in sys.modules if name.startswith("whoosh_htmlstrip.")})
"""
    assert run_python("-c", program) == "{'core'}\n"


def test_every_public_name_loads_and_no_other():
    assert all(hasattr(whoosh_htmlstrip, name) for name in whoosh_htmlstrip.__all__)
    assert set(whoosh_htmlstrip.__all__) <= set(dir(whoosh_htmlstrip))
    assert not hasattr(whoosh_htmlstrip, "Tree")
