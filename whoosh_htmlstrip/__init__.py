"""Search HTML with Whoosh: strip it before tokenizing, and keep offsets into the original.

The package has three tiers: `core`, `search_box` and `page_index`. Every public name is imported
from here, and its module is loaded when it is first used. So a schema's field loads only the core.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.analysis.chain import CharFilter, CharFilterAnalyzer
    from .core.analysis.field import HTML, FieldOptions
    from .core.analysis.htmlstrip import AnalyzerOptions, HTMLStripAnalyzer, HTMLStripCharFilter
    from .core.analysis.replace import MappingCharFilter, PatternReplaceCharFilter
    from .core.analysis.stemming import SafeStemFilter
    from .core.analysis.words import UnicodeAnalyzer
    from .core.highlight.fragmenter import BlockFragmenter
    from .core.highlight.highlighter import (
        HTMLHighlighter,
        mark_hit,
        mark_html,
        snippets,
        snippets_html,
    )
    from .core.highlight.marks import mark_spans
    from .core.highlight.snippet import Snippet
    from .core.highlight.tagging import SafeHTML
    from .core.internals.html_writer import HTMLWriter
    from .core.migrate import migrate_index
    from .core.offsets import Edit, MappedText, Span
    from .core.page.options import StripOptions
    from .core.page.page import Element, Page, element_text, strip_html
    from .core.page.passages import Passage
    from .core.page.sections import Section
    from .core.scan.elements import INLINE_TAGS
    from .core.twins import SCANNER
    from .page_index.search.index import PageIndex
    from .page_index.search.results import Explanation, FoundPassage, Result, Results, StoredPage
    from .page_index.sites.furniture import furniture_selector
    from .page_index.store.problems import (
        DamagedIndex,
        IndexLocked,
        IndexProblem,
        LaterIndex,
        ModelProblem,
        NoIndex,
        OtherIndex,
    )
    from .page_index.store.record import PageSchema as PageSchema
    from .page_index.store.writer import PageWriter
    from .search_box.ask import HTMLSearcher, SearchBoxParser

__all__ = [
    "HTML",
    "INLINE_TAGS",
    "SCANNER",
    "AnalyzerOptions",
    "BlockFragmenter",
    "CharFilter",
    "CharFilterAnalyzer",
    "DamagedIndex",
    "Edit",
    "Element",
    "Explanation",
    "FieldOptions",
    "FoundPassage",
    "HTMLHighlighter",
    "HTMLSearcher",
    "HTMLStripAnalyzer",
    "HTMLStripCharFilter",
    "HTMLWriter",
    "IndexLocked",
    "IndexProblem",
    "LaterIndex",
    "MappedText",
    "MappingCharFilter",
    "ModelProblem",
    "NoIndex",
    "OtherIndex",
    "Page",
    "PageIndex",
    "PageWriter",
    "Passage",
    "PatternReplaceCharFilter",
    "Result",
    "Results",
    "SafeHTML",
    "SafeStemFilter",
    "SearchBoxParser",
    "Section",
    "Snippet",
    "Span",
    "StoredPage",
    "StripOptions",
    "UnicodeAnalyzer",
    "element_text",
    "furniture_selector",
    "mark_hit",
    "mark_html",
    "mark_spans",
    "migrate_index",
    "snippets",
    "snippets_html",
    "strip_html",
]

_NAMES_BY_MODULE = {
    ".core.analysis.chain": "CharFilter CharFilterAnalyzer",
    ".core.analysis.field": "HTML FieldOptions",
    ".core.analysis.htmlstrip": "AnalyzerOptions HTMLStripAnalyzer HTMLStripCharFilter",
    ".core.analysis.replace": "MappingCharFilter PatternReplaceCharFilter",
    ".core.analysis.stemming": "SafeStemFilter",
    ".core.analysis.words": "UnicodeAnalyzer",
    ".core.highlight.fragmenter": "BlockFragmenter",
    ".core.highlight.highlighter": "HTMLHighlighter mark_hit mark_html snippets snippets_html",
    ".core.highlight.marks": "mark_spans",
    ".core.highlight.snippet": "Snippet",
    ".core.highlight.tagging": "SafeHTML",
    ".core.internals.html_writer": "HTMLWriter",
    ".core.migrate": "migrate_index",
    ".core.offsets": "Edit MappedText Span",
    ".core.page.options": "StripOptions",
    ".core.page.page": "Element Page element_text strip_html",
    ".core.page.passages": "Passage",
    ".core.page.sections": "Section",
    ".core.scan.elements": "INLINE_TAGS",
    ".core.twins": "SCANNER",
    ".search_box.ask": "HTMLSearcher SearchBoxParser",
    ".page_index.search.index": "PageIndex",
    ".page_index.search.results": "Explanation FoundPassage Result Results StoredPage",
    ".page_index.sites.furniture": "furniture_selector",
    ".page_index.store.problems": (
        "DamagedIndex IndexLocked IndexProblem LaterIndex ModelProblem NoIndex OtherIndex"
    ),
    ".page_index.store.record": "PageSchema",  # Stored indexes name it. It is not for users.
    ".page_index.store.writer": "PageWriter",
}

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                value = globals()[name] = getattr(import_module(module, __name__), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
