"""This module compiles options into the tables that drive the scanner and the steps after it.

Compiling takes longer than stripping a small page, and a program uses few sets of options, so the
result is cached. The patterns here search `Markup.kinds`, which has a character for each tag.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..scan import elements
from ..scan.tables import COMMENT, STRAY, Tables, assign_codes, entries_for, kinds_of
from .options import Options


class Rules:
    """The rules say what one set of options makes of each element. Get these from `rules_for`."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.readings = frozenset(["rp"] if options.keep_ruby else ["rp", "rt"])
        """The parts of ruby that are dropped."""
        inline = elements.INLINE_TAGS if options.inline_tags is None else set(options.inline_tags)
        self.inline = (frozenset(inline) - {"rt"}) | self.readings
        """The elements whose tags leave nothing behind."""

        codes = assign_codes([*self.inline, *options.escaped_tags])
        entries = entries_for(codes, self.inline, options.escaped_tags)
        self.tables = Tables(entries, options.keep_cdata, options.bare_entities)

        def any_tag_but(names: Iterable[str]) -> re.Pattern[str]:
            return re.compile(f"[^{chr(COMMENT)}{chr(STRAY)}{kinds_of(names, codes=codes)}]")

        in_a_block = elements.INLINE_TAGS | elements.EMBEDDED
        self.inline_tag = re.compile(f"[{kinds_of(self.inline, codes=codes)}]")
        self.parting_tag = any_tag_but(self.inline)
        """Matches a tag that leaves a space: `<img>`, `<br>` or `<p>`."""
        self.line_tag = any_tag_but((in_a_block - {"br"}) | self.inline)
        """Matches a tag that ends a line: `<br>` or `<p>`."""
        self.block_tag = any_tag_but(in_a_block | self.inline)
        """Matches a tag that ends a block: `<p>`."""


rules_for = lru_cache(maxsize=64)(Rules)
