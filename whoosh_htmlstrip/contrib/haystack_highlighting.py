"""This module writes snippets in the tags that a Haystack project asks for."""

import html
import re
from collections.abc import Mapping
from typing import Any

from haystack import connections
from haystack.constants import DEFAULT_ALIAS, DOCUMENT_FIELD
from haystack.utils.highlighting import Highlighter
from whoosh.analysis import StemmingAnalyzer
from whoosh.fields import TEXT, Schema
from whoosh.qparser import OrGroup, PhrasePlugin, QueryParser

from .. import BlockFragmenter, HTMLHighlighter, HTMLStripAnalyzer, SafeHTML, snippets_html
from .haystack_analyzers import html_analyzers

_MARKED = re.compile("<mark>(.*?)</mark>", re.DOTALL)


class HTMLTagHighlighter(Highlighter):  # type: ignore[misc]
    """Makes `{% highlight %}` read HTML. Name it as `HAYSTACK_CUSTOM_HIGHLIGHTER`."""

    def highlight(self, text_block: object) -> SafeHTML:
        indexes = connections[DEFAULT_ALIAS].get_unified_index().get_indexes().values()
        analyzer = html_analyzers(indexes).get(DOCUMENT_FIELD)
        field = TEXT(analyzer or HTMLStripAnalyzer(StemmingAnalyzer()))
        # As in auto_query(): words, "phrases" and -words, and no other syntax.
        typed = " ".join(word for word in self.query.split() if not word.startswith("-"))
        parser = QueryParser("text", Schema(text=field), [PhrasePlugin()], group=OrGroup)
        best = snippets_html(
            "" if text_block is None else str(text_block),
            parser.parse(typed),
            field.analyzer,
            top=1,
            fallback=True,
            highlighter=HTMLHighlighter(BlockFragmenter(self.max_length)),
        )
        tag = html.escape(self.html_tag)
        start = f'<{tag} class="{html.escape(self.css_class)}">' if self.css_class else f"<{tag}>"
        return with_tags("".join(snippet.html for snippet in best), start, f"</{tag}>")


def requested_tags(options: Mapping[str, Any]) -> tuple[str, str] | None:
    """Return the tags among the arguments of `highlight()`. Of a list of tags, take the first."""
    before, after = options.get("pre_tags"), options.get("post_tags")
    if not before and not after:
        return None
    if not before or not after:
        raise ValueError("highlight() takes pre_tags and post_tags together")
    before, after = (tags if isinstance(tags, str) else tags[0] for tags in (before, after))
    return before, after


def with_tags(snippet: str, before: str, after: str) -> SafeHTML:
    """Put other tags around a snippet's matches. Its text is escaped, so each `<mark>` is one."""
    return SafeHTML(_MARKED.sub(lambda match: f"{before}{match[1]}{after}", snippet))
