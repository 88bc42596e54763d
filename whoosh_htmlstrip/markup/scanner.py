"""Runs whichever scanner is in use, and gives its output a shape."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from ..offsets import Cuts, MappedText, Span
from . import pyscanner, syntax
from .elements import fold_case
from .rules import Rules
from .tables import FORMS, START, Scan, kind_of

SCANNER: Literal["c", "python"] = "python"
_scan = pyscanner.scan
if os.environ.get("WHOOSH_HTMLSTRIP_PURE", "") in ("", "0"):
    try:
        from . import _cscanner
    except ImportError:  # Installed without a compiler.
        pass
    else:
        SCANNER, _scan = "c", _cscanner.scan


class Markup:
    """A page's tags and comments, in order. They are known by their index."""

    def __init__(self, source: str, rules: Rules, scanned: Scan) -> None:
        self.source = source
        self.rules = rules
        self.kinds = "".join(scanned.kinds)
        self.starts: Sequence[int] = scanned.starts
        self.ends: Sequence[int] = scanned.ends
        self.candidates: Sequence[int] = scanned.candidates

    def span(self, index: int) -> Span:
        return self.starts[index], self.ends[index]

    def form(self, index: int) -> int:
        return ord(self.kinds[index]) % len(FORMS)

    def name(self, index: int) -> str:
        """The element's name, or "" if this is not a tag."""
        name = self.rules.names.get(self.kinds[index])
        if name is None:
            opening = syntax.TAG_OPEN.match(self.source, self.starts[index])
            name = fold_case(opening[2]) if opening else ""
        return name

    def find(self, kinds: re.Pattern[str]) -> Iterator[int]:
        return map(re.Match.start, kinds.finditer(self.kinds))

    def start_tags(self, name: str, position: int = 0) -> Iterator[int]:
        """For a rare element this is many times faster than `find`."""
        kind = kind_of(name, START)
        while position := self.kinds.find(kind, position) + 1:
            yield position - 1

    def value_spans(self, index: int) -> dict[str, Span]:
        """Where the value of each attribute lies. Of two with one name, the first counts."""
        spans: dict[str, Span] = {}
        for name, start, end in syntax.attributes(self.source, *self.span(index)):
            spans.setdefault(fold_case(name), (start, end))
        return spans


def scan(source: str, rules: Rules) -> tuple[MappedText, Markup]:
    run, out = (_scan, Scan.empty()) if len(source) < 2**32 else (pyscanner.scan, Scan.empty("Q"))
    run(source, rules.tables, out)
    stripped = MappedText(source, "".join(out.text), (Cuts(out.source_cuts, out.text_cuts),))
    return stripped, Markup(source, rules, out)
