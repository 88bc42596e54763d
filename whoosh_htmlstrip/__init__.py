"""Search HTML with Whoosh: strip it before tokenizing, and keep offsets into the original."""

from .analysis.chain import CharFilter, CharFilterAnalyzer
from .analysis.htmlstrip import HTMLStripAnalyzer, HTMLStripCharFilter
from .analysis.replace import MappingCharFilter, PatternReplaceCharFilter
from .highlight.fragments import BlockFragmenter
from .highlight.marks import mark_hit, mark_html
from .highlight.snippets import HTMLHighlighter, Snippet, snippets
from .markup.outline import element_text
from .markup.scanner import SCANNER
from .markup.strip import strip_html
from .migrate import migrate_index
from .offsets import MappedText

__all__ = [
    "SCANNER",
    "BlockFragmenter",
    "CharFilter",
    "CharFilterAnalyzer",
    "HTMLHighlighter",
    "HTMLStripAnalyzer",
    "HTMLStripCharFilter",
    "MappedText",
    "MappingCharFilter",
    "PatternReplaceCharFilter",
    "Snippet",
    "element_text",
    "mark_hit",
    "mark_html",
    "migrate_index",
    "snippets",
    "strip_html",
]
