"""The examples use only the names that the API reference gives."""

import ast
import re

import pytest

import whoosh_htmlstrip
import whoosh_htmlstrip.app
from tests.support import ROOT

PUBLIC = {
    f"{module.__name__}.{name}"
    for module in (whoosh_htmlstrip, whoosh_htmlstrip.app)
    for name in module.__all__
}


def private_names_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = {prefix + alias.name for alias in node.names} - PUBLIC
            yield from (name for name in names if name.startswith("whoosh_htmlstrip."))
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
            yield from re.findall(r"^_[^_].*", node.attr)


@pytest.mark.parametrize("file", sorted((ROOT / "examples").rglob("*.py")), ids=lambda f: f.name)
def test_an_example_uses_only_public_names(file):
    assert list(private_names_in(file.read_text("utf-8"))) == []
