"""A page as it was read: its text, its elements, and what the options took out.

This is the core that the outline, sections, passages and links are all worked out from. `Page`
adds the public methods that call them, so none of them has to import it.
"""

from typing import Self

from ..offsets import MappedText
from ..scan.scanner import scan
from .attributes import with_values
from .options import Options, require_text
from .removals import Removals
from .rules import rules_for
from .tree import Tree


class ParsedPage(MappedText):
    """Stripped HTML with its structure. None of the members here is part of the public API."""

    @classmethod
    def with_options(cls, source: str, options: Options) -> Self:
        """Read a page with options that have been checked already."""
        page = cls.__new__(cls)
        page._read(source, options)
        return page

    def reread(self, options: Options) -> Self:
        """The same source under other options. It is scanned again only if they need that."""
        if rules_for(options).tables != self.rules.tables:
            return self.with_options(self.source, options)
        page = self.__new__(type(self))
        page._apply(options, self._scanned, self.tree)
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
