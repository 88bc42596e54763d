"""Search HTML with Whoosh: strip it before tokenizing, and keep offsets into the original."""

from .analysis.chain import CharFilter, CharFilterAnalyzer
from .analysis.field import HTML, FieldOptions
from .analysis.htmlstrip import AnalyzerOptions, HTMLStripAnalyzer, HTMLStripCharFilter
from .analysis.replace import MappingCharFilter, PatternReplaceCharFilter
from .analysis.stemming import SafeStemFilter
from .analysis.words import UnicodeAnalyzer
from .highlight.fragmenter import BlockFragmenter
from .highlight.highlighter import HTMLHighlighter, HTMLSearcher, snippets, snippets_html
from .highlight.marks import mark_hit, mark_html, mark_spans
from .highlight.rendering import SafeHTML, Snippet
from .migrate import migrate_index
from .offsets import Edit, MappedText, Span
from .page.options import StripOptions
from .page.page import Element, Page, element_text, strip_html
from .page.sections import Section
from .twins import SCANNER

__all__ = [
    "HTML",
    "SCANNER",
    "AnalyzerOptions",
    "BlockFragmenter",
    "CharFilter",
    "CharFilterAnalyzer",
    "Edit",
    "Element",
    "FieldOptions",
    "HTMLHighlighter",
    "HTMLSearcher",
    "HTMLStripAnalyzer",
    "HTMLStripCharFilter",
    "MappedText",
    "MappingCharFilter",
    "Page",
    "PatternReplaceCharFilter",
    "SafeHTML",
    "SafeStemFilter",
    "Section",
    "Snippet",
    "Span",
    "StripOptions",
    "UnicodeAnalyzer",
    "element_text",
    "mark_hit",
    "mark_html",
    "mark_spans",
    "migrate_index",
    "snippets",
    "snippets_html",
    "strip_html",
]
