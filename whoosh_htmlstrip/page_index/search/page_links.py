"""The links into a stored page, made only when one is asked for.

A link needs the page's text, to tell its words from the same words elsewhere, and reading ten pages
takes as long as the search did. But a browser goes to the first place that matches, so only what
comes before the words can get in their way, and the rest of the page is not read.
"""

import re

from whoosh_htmlstrip.core.page.links import Linker
from whoosh_htmlstrip.core.page.options import Options
from whoosh_htmlstrip.core.page.page import Page

from ..store.documents import unpacked

_CONTEXT = 8000
"""Characters of source that are read beyond a range, for the few words that a link may add."""
_LOOKS_AHEAD = re.compile("last-|only-", re.IGNORECASE)
"""A selector such as `:last-child` chooses other elements in a page that is cut short."""


class PageLinks:
    def __init__(self, packed_source: bytes, options: Options) -> None:
        self._packed_source = packed_source
        self._options = options
        self._may_cut = not _LOOKS_AHEAD.search(f"{options.include} {options.exclude}")
        self._read: tuple[int, Linker] | None = None
        """Up to where in the source a range may end, and the linker for such ranges."""

    def fragment(self, start: int, end: int, anchor: str | None) -> str:
        if self._read is None or self._read[0] < end:
            source = unpacked(self._packed_source)
            cut = source.find("<", end + _CONTEXT) if self._may_cut else -1
            page = Page.with_options(source[:cut] if cut >= 0 else source, self._options)
            self._read = end if cut >= 0 else len(source), Linker(page)
        return self._read[1].fragment(start, end, anchor)
