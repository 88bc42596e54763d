"""Chooses between the C and the Python version of the scanner and of the nesting walk.

We call each such pair twins: they give the same output, the Python one explains the rules, and the
C one is quick. The package must install without a compiler, so the C may be missing.
`WHOOSH_HTMLSTRIP_PURE=1` turns it off.
"""

import os
from importlib import import_module
from types import ModuleType
from typing import Literal

_LARGEST_FOR_C = 2**30
"""Half of what 32 bits can count, since a page's text or elements may outnumber its characters."""


def _load() -> dict[str, ModuleType]:
    if os.environ.get("WHOOSH_HTMLSTRIP_PURE", "") not in ("", "0"):
        return {}
    try:
        return {
            "scanner": import_module(".scan._cscanner", __package__),
            "nesting": import_module(".page._cnesting", __package__),
        }
    except ImportError:  # Installed without a compiler.
        return {}


_compiled = _load()
SCANNER: Literal["c", "python"] = "c" if _compiled else "python"


def twin_of(name: str, plain: ModuleType, size: int) -> ModuleType:
    """Return the module to run on a page of this size. The C twins count in 32 bits."""
    return _compiled.get(name, plain) if array_code(size) == "i" else plain


def array_code(size: int) -> str:
    """Return the type code of the arrays of offsets and elements for a page of this size."""
    return "i" if size < _LARGEST_FOR_C else "q"
