"""This module turns attribute values into text, for the `attributes` option.

The scanner has already replaced each tag with a space or with nothing. Selectors can say only
afterwards which tags matter, so for those few the scanner's edit is made again, this time leaving
the wanted values. Each word of a value then maps to its own place inside the tag.
"""

from collections import defaultdict
from collections.abc import Iterator

from ..offsets import Edit, MappedText, Span, amended
from ..scan.references import value_edits
from .matching import select
from .rules import Rules
from .tree import Tree


def with_values(stripped: MappedText, tree: Tree, rules: Rules) -> MappedText:
    """Put the wanted values where their tags stand: `a<img alt=x>b` gives `a x b`."""
    return amended(stripped, _patches(tree, rules))


def _patches(tree: Tree, rules: Rules) -> Iterator[tuple[int, MappedText]]:
    """Yield the offset of each tag with a wanted value, and that tag stripped to its values."""
    markup, options = tree.markup, rules.options
    wanted: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    for selector, names in options.attributes:
        matched = tree.flags(select(tree, selector))
        for group in (group for name in names for group in tree.values(name).values()):
            for element in group:
                if matched[element]:
                    wanted[tree.columns.start_tags[element]] += names
    for tag in sorted(wanted):
        values = markup.value_spans(tag).items()
        spans = [
            (start, end) for name, (start, end) in values if name in wanted[tag] and start < end
        ]
        if spans and markup.name(tag) not in options.escaped_tags:
            start, end = markup.span(tag)
            written = markup.source[start:end]
            within = [(first - start, last - start) for first, last in spans]
            # One space ends the last value. A block's tag leaves its own as well.
            after = " " if markup.name(tag) in rules.inline else "  "
            yield start, MappedText.from_edits(written, _leaving_only(written, within, after))


def _leaving_only(tag: str, values: list[Span], after: str) -> Iterator[Edit]:
    """Yield the edits that turn a tag into these values, decoded, with a space before each."""
    position = 0
    for start, end in values:
        yield position, start, " "
        yield from value_edits(tag, start, end)
        position = end
    yield position, len(tag), after
