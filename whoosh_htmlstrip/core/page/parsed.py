"""A parsed page has its text, its elements, and what the options took out.

This is the core that the outline, sections, passages and links are all worked out from. `Page`
adds the public methods that call them, so none of them has to import it.
"""

from collections.abc import Sequence
from typing import Self

from ..lazy import lazy
from ..offsets import MappedText, Span, map_alone
from ..scan.scanner import scan
from .attributes import with_values
from .options import Options, require_text
from .reading import Reader
from .removals import Removals
from .rules import rules_for
from .spacing import VISIBLE
from .tree import Tree


class ParsedPage(MappedText):
    """A parsed page is stripped HTML with its structure.

    None of the members here is part of the public API.
    """

    is_reading = False
    """Whether the text is as a reader takes it, and not only stripped. See `reading.py`."""
    skipped: Sequence[Span] = ()
    """The spans of the source that a reading leaves out, in order."""

    @classmethod
    def with_options(cls, source: str, options: Options) -> Self:
        """Read a page with options that have been checked already."""
        page = cls.__new__(cls)
        page._read(source, options)
        return page

    def reread(self, options: Options) -> Self:
        """Return the same source under other options. It is scanned again only if need be."""
        if rules_for(options).tables != self.rules.tables:
            return self.with_options(self.source, options)
        page = self.__new__(type(self))
        page._apply(options, self._scanned, self.tree)
        return page

    def text_of(self, start: int, end: int) -> str:
        """Return the text that this range of the source became."""
        return self.text[slice(*self.text_span(start, end))]

    def has_text(self, start: int, end: int) -> bool:
        """Tell whether this range of the source became more than white space."""
        return bool(VISIBLE.search(self.text, *self.text_span(start, end)))

    def as_indexed(self) -> Self:
        """Return the same page with the text in which to find words."""
        return self._reading(self._reader.indexed)

    def as_shown(self) -> Self:
        """Return the same page with the text to show to people."""
        if self.is_reading and not self._reader.has_scripts:
            return self
        return self._reading(self._reader.shown)

    @lazy
    def _reader(self) -> Reader:
        return Reader(map_alone(self), self.tree, self.rules)

    def _reading(self, mapped: MappedText) -> Self:
        page = self.__new__(type(self))
        MappedText.__init__(page, self.source, mapped.text, mapped._passes)
        page._scanned, page._reader = self._scanned, self._reader
        page.rules, page.tree, page.removals = self.rules, self.tree, self.removals
        page.is_reading, page.skipped = True, self._reader.skipped
        return page

    def _read(self, source: str, options: Options) -> None:
        scanned, markup = scan(require_text(source), rules_for(options).tables)
        self._apply(options, scanned, Tree(markup))

    def _apply(self, options: Options, scanned: MappedText, tree: Tree) -> None:
        """Do what comes after the scan: add attribute values, and cut out what is dropped."""
        self._scanned = scanned
        self.rules = rules_for(options)
        self.tree = tree
        self.removals = Removals(tree, self.rules)
        stripped = with_values(scanned, tree, self.rules) if options.attributes else scanned
        stripped = self.removals.applied_to(stripped)
        MappedText.__init__(self, stripped.source, stripped.text, stripped._passes)
