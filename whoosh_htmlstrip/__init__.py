"""Search HTML with Whoosh: strip it before tokenizing, and keep offsets into the original."""

from .analysis.chain import CharFilter, CharFilterAnalyzer
from .analysis.field import HTML, FieldOptions
from .analysis.htmlstrip import AnalyzerOptions, HTMLStripAnalyzer, HTMLStripCharFilter
from .analysis.replace import MappingCharFilter, PatternReplaceCharFilter
from .analysis.stemming import SafeStemFilter
from .analysis.words import UnicodeAnalyzer
from .ask import HTMLSearcher, SearchBoxParser
from .highlight.fragmenter import BlockFragmenter
from .highlight.highlighter import HTMLHighlighter, mark_hit, mark_html, snippets, snippets_html
from .highlight.marks import mark_spans
from .highlight.snippet import Snippet
from .highlight.tagging import SafeHTML
from .migrate import migrate_index
from .offsets import Edit, MappedText, Span
from .page.options import StripOptions
from .page.page import Element, Page, element_text, strip_html
from .page.passages import Passage
from .page.sections import Section
from .scan.elements import INLINE as INLINE_TAGS
from .search.index import PageIndex
from .search.results import Explanation, FoundPassage, Result, Results, StoredPage
from .sites.furniture import furniture_selector
from .store.problems import (
    DamagedIndex,
    IndexLocked,
    IndexProblem,
    LaterIndex,
    ModelProblem,
    NoIndex,
    OtherIndex,
)
from .store.record import PageSchema as PageSchema  # Indexes name it. It is not for users.
from .store.writer import PageWriter
from .twins import SCANNER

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
