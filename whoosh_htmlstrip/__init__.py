"""Search HTML with Whoosh: strip it before tokenizing, and keep offsets into the original."""

from .analysis.chain import CharFilter, CharFilterAnalyzer
from .analysis.field import HTML, FieldOptions
from .analysis.htmlstrip import AnalyzerOptions, HTMLStripAnalyzer, HTMLStripCharFilter
from .analysis.replace import MappingCharFilter, PatternReplaceCharFilter
from .analysis.words import UnicodeAnalyzer
from .highlight.fragments import BlockFragmenter
from .highlight.marks import mark_hit, mark_html
from .highlight.snippets import HTMLHighlighter, Snippet, snippets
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
    "HTMLStripAnalyzer",
    "HTMLStripCharFilter",
    "MappedText",
    "MappingCharFilter",
    "Page",
    "PatternReplaceCharFilter",
    "Section",
    "Snippet",
    "Span",
    "StripOptions",
    "UnicodeAnalyzer",
    "element_text",
    "mark_hit",
    "mark_html",
    "migrate_index",
    "snippets",
    "strip_html",
]
