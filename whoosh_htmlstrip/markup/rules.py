"""Options, compiled into the tables that drive the scanner and the steps after it."""

import re
from functools import lru_cache

from . import elements, tables
from .options import ANY_ELEMENT, Options
from .selectors import Compound, Condition, Selector, parse_selector
from .tables import COMMENT, FORMS, STRAY, Tables, assign_codes, kinds_of


class Rules:
    """Get these from `rules_for`, which caches them."""

    def __init__(self, options: Options, also_watched: tuple[str, ...]) -> None:
        self.options = options
        self.exclude = parse_selector(options.exclude) if options.exclude else ()
        self.include = parse_selector(options.include) if options.include else ()
        self.attributes = [
            (_having_any(names) if selector == ANY_ELEMENT else parse_selector(selector), names)
            for selector, names in options.attributes
        ]
        self.escaped = frozenset(options.escaped_tags)
        self.readings = frozenset(["rp"] if options.keep_ruby else ["rp", "rt"])
        inline = elements.INLINE if options.inline_tags is None else set(options.inline_tags)
        self.inline = (frozenset(inline) - {"rt"}) | self.readings

        selectors = [self.exclude, self.include, *map(parse_selector, also_watched)]
        selectors += (selector for selector, _ in self.attributes)
        compounds = [compound for selector in selectors for compound in selector]
        watched = {c.tag for c in compounds if c.tag and not c.conditions}
        watched |= {"template", *self.readings}
        hints = {max(map(Condition.hint, c.conditions), key=len) for c in compounds if c.conditions}

        codes = assign_codes(self.escaped | self.inline | watched)
        entries = {name: code << tables.FLAG_BITS for name, code in codes.items()}
        for flags, names in (
            (tables.SILENT, self.inline),
            (tables.ESCAPED, self.escaped),
            (tables.WATCHED, watched),
            (tables.RAW | tables.DROPPED | tables.ENDLESS, elements.RAW_CODE),
            (tables.SCRIPT, {"script"}),
            (tables.RAW | tables.DROPPED, elements.RAW_FALLBACK),
            (tables.RAW, elements.RAW_TEXT),
            (tables.RAW | tables.DECODED, elements.ESCAPABLE_RAW_TEXT),
        ):
            for name in names:
                entries[name] |= flags
        if hints:
            hints.add("&#")  # A numeric reference can spell any hint.
        self.tables = Tables(entries, tuple(hints), options.keep_cdata, options.bare_entities)

        self.names = {chr(code + form): name for name, code in codes.items() for form in FORMS}
        self.names |= {chr(COMMENT): "", chr(STRAY): ""}
        in_line = kinds_of(elements.INLINE | elements.EMBEDDED | self.inline, codes=codes)
        self.block_tag = re.compile(f"[^{chr(COMMENT)}{chr(STRAY)}{in_line}]")
        self.inline_tag = re.compile(f"[{kinds_of(self.inline, codes=codes)}]")


@lru_cache(maxsize=64)
def rules_for(options: Options, also_watched: tuple[str, ...] = ()) -> Rules:
    """`also_watched` lists selectors, besides the options' own, that the caller will ask for."""
    return Rules(options, also_watched)


def _having_any(attributes: tuple[str, ...]) -> Selector:
    return tuple(Compound(None, (Condition(name),)) for name in attributes)


AS_A_BROWSER = rules_for(Options(bare_entities=True))
