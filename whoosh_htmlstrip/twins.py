"""Whether the C twins of the scanner and the nesting walk are in use."""

import os
from importlib import import_module
from types import ModuleType
from typing import Literal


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
    """The module to run on a page of this size. The C twins count in 32 bits."""
    return _compiled.get(name, plain) if array_code(size) == "i" else plain


def array_code(size: int) -> str:
    """The type of the arrays that hold offsets and element numbers for a page of this size."""
    return "i" if size < 2**30 else "q"
