"""Options, compiled into the tables that drive the scanner and the steps after it."""

import re
from functools import lru_cache

from ..scan import elements
from ..scan.tables import COMMENT, STRAY, Tables, assign_codes, entries_for, kinds_of
from .options import Options


class Rules:
    """Get these from `rules_for`, which caches them."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.readings = frozenset(["rp"] if options.keep_ruby else ["rp", "rt"])
        inline = elements.INLINE if options.inline_tags is None else set(options.inline_tags)
        self.inline = (frozenset(inline) - {"rt"}) | self.readings
        """The elements whose tags leave nothing behind."""

        codes = assign_codes([*self.inline, *options.escaped_tags])
        entries = entries_for(codes, self.inline, options.escaped_tags)
        self.tables = Tables(entries, options.keep_cdata, options.bare_entities)

        in_line = kinds_of(elements.INLINE | elements.EMBEDDED | self.inline, codes=codes)
        self.block_tag = re.compile(f"[^{chr(COMMENT)}{chr(STRAY)}{in_line}]")
        self.inline_tag = re.compile(f"[{kinds_of(self.inline, codes=codes)}]")


rules_for = lru_cache(maxsize=64)(Rules)
