"""This django-haystack backend searches fields that hold HTML.

Set a connection's `ENGINE` to `"whoosh_htmlstrip.contrib.haystack.HTMLWhooshEngine"`. Add
`"SEARCH_BOX": True`, and `auto_query` searches as `HTMLSearcher.ask` does, with any `"SYNONYMS"`.
"""

import copy
import html
import re
from collections.abc import Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from django.apps import apps  # type: ignore[import-untyped]
from django.core.exceptions import ImproperlyConfigured  # type: ignore[import-untyped]
from haystack import connections
from haystack.backends.whoosh_backend import WhooshEngine, WhooshSearchBackend
from haystack.constants import DJANGO_CT, DJANGO_ID
from haystack.models import SearchResult
from whoosh.fields import KEYWORD, NGRAM, TEXT

from whoosh_htmlstrip.core.analysis.chain import needs_phrases
from whoosh_htmlstrip.core.analysis.htmlstrip import strippers_of
from whoosh_htmlstrip.search_box.synonyms import synonyms_in

from .. import HTMLHighlighter, HTMLSearcher, HTMLWriter, SafeHTML, snippets
from .haystack_analyzers import as_indexed, html_analyzers, is_ours, with_char_filters, with_ngrams
from .haystack_highlighting import HTMLTagHighlighter, requested_tags, with_tags
from .haystack_search_box import SearchBoxPlugin, SearchBoxQuery, correction, packed, unpacked

__all__ = ["HTMLTagHighlighter", "HTMLWhooshEngine", "HTMLWhooshSearchBackend"]

_END_TAG_OR_REFERENCE = re.compile(r"</[a-zA-Z]|&#?\w+;")


class HTMLWhooshSearchBackend(WhooshSearchBackend):  # type: ignore[misc]
    """Indexes and highlights fields of HTML. A subclass may set its own `highlighter_class`."""

    highlighter_class = HTMLHighlighter

    def __init__(self, connection_alias: str, **connection_options: Any) -> None:
        super().__init__(connection_alias, **connection_options)
        self.has_search_box = bool(connection_options.get("SEARCH_BOX"))
        self.synonyms = connection_options.get("SYNONYMS")
        if self.synonyms and not self.has_search_box:
            raise ImproperlyConfigured('"SYNONYMS" needs "SEARCH_BOX": True')
        synonyms_in(self.synonyms)  # A bad line shows now, and not at a reader's search.

    def setup(self) -> None:
        super().setup()
        self._keep_analyzers_of_index()
        self.index.searcher = partial(HTMLSearcher, self.index)  # For `more_like_this`.
        self.index.writer = partial(HTMLWriter, self.index)
        if self.has_search_box:
            self.parser.add_plugin(SearchBoxPlugin(self))

    def _keep_analyzers_of_index(self) -> None:
        """Haystack ignores the schema in an index, whose terms another analyzer would not find."""
        ours = [name for name, field in self.schema.items() if is_ours(field.analyzer)]
        if not ours:
            return
        try:
            stored = self.storage.open_index().schema
        except (ImportError, AttributeError):  # It names a class that the project no longer has.
            return
        for name in ours:
            if name in stored and is_ours(stored[name].analyzer):
                field = self.schema[name]
                field.analyzer = as_indexed(field.analyzer, stored[name].analyzer)

    def build_schema(self, fields: Mapping[str, Any]) -> tuple[str, Any]:
        shared = html_analyzers(self._search_indexes().values())
        fields = {name: copy.copy(field) for name, field in fields.items()}
        for name in fields.keys() & shared.keys():
            fields[name].analyzer = shared[name]
        content_field_name, schema = super().build_schema(fields)
        # Haystack passes `analyzer=` on to TEXT fields alone.
        for name, field in fields.items():
            if field.analyzer is not None and isinstance(schema[name], NGRAM | KEYWORD):
                adapt = with_ngrams if isinstance(schema[name], NGRAM) else with_char_filters
                schema[name].analyzer = adapt(field.analyzer, schema[name].analyzer)
            elif isinstance(schema[name], TEXT) and needs_phrases(schema[name].analyzer):
                schema[name].multitoken_query = "phrase"
        return content_field_name, schema

    def search(self, query_string: str, *args: Any, **kwargs: Any) -> Any:
        if self.has_search_box and kwargs.get("spelling_query"):
            kwargs["spelling_query"] = packed(str(kwargs["spelling_query"]))
        return super().search(query_string, *args, **kwargs)

    def create_spelling_suggestion(self, query_string: str) -> Any:
        if self.has_search_box and (typed := unpacked(str(query_string))):
            return correction(self, self.content_field_name, " ".join(typed))
        return super().create_spelling_suggestion(query_string)

    def update(self, index: Any, iterable: Any, commit: bool = True) -> None:
        stand_in = SimpleNamespace(full_prepare=partial(self._prepare, index))
        super().update(stand_in, iterable, commit)

    def _prepare(self, index: Any, instance: Any) -> dict[str, Any]:
        document = dict(index.full_prepare(instance))
        for name in self._borrowing_html(index) & document.keys():
            document[f"_stored_{name}"] = value = self._from_python(document[name])
            document[name] = _as_html(str(value))
        return document

    def _process_results(
        self,
        raw_page: Any,
        highlight: Any = False,
        query_string: str = "",
        spelling_query: str | None = None,
        result_class: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        if highlight:
            tags = requested_tags(highlight if isinstance(highlight, Mapping) else {})
            result_class = self._highlighting(result_class or SearchResult, raw_page, tags)
        # Haystack would highlight with a StemmingAnalyzer, whatever the field's own analyzer is.
        return super()._process_results(
            raw_page, False, query_string, spelling_query, result_class, *args, **kwargs
        )

    def _highlighting(self, result_class: Any, raw_page: Any, tags: tuple[str, str] | None) -> Any:
        """Return a stand-in for `result_class` that passes it `highlighted`, as Haystack does."""
        raw_page.results.highlighter = highlighter = self.highlighter_class()
        if tags:
            highlighter.formatter = HTMLHighlighter().formatter
        hits = iter(raw_page)

        def result(app_label: str, model_name: str, pk: str, score: float, /, **fields: Any) -> Any:
            # Haystack takes the hits in order, and skips those of models that it no longer knows.
            key = f"{app_label}.{model_name}", pk
            hit = next(hit for hit in hits if (hit[DJANGO_CT], hit[DJANGO_ID]) == key)
            snippet = self._snippet(hit)
            snippet = with_tags(snippet, *tags) if tags else snippet
            fields["highlighted"] = {self.content_field_name: [snippet]}
            return result_class(app_label, model_name, pk, score, **fields)

        return result

    def _snippet(self, hit: Any) -> Any:
        name, stored = self.content_field_name, hit.fields()
        source = stored.get(name, "")
        # An autocomplete field often holds the same page.
        copies = [other for other, value in stored.items() if other != name and value == source]
        if name in self._borrowing_html(self._search_indexes()[apps.get_model(hit[DJANGO_CT])]):
            source = _as_html(source)
        if snippet := hit.highlights(name, source):
            return snippet
        best = snippets(hit, name, source, top=1, fallback=True, matched_fields=copies)
        return SafeHTML("".join(snippet.html for snippet in best))

    def _borrowing_html(self, index: Any) -> set[str]:
        """Return the fields that this index gives no analyzer, and another index reads as HTML."""
        names = {field.index_fieldname for field in index.fields.values() if field.analyzer is None}
        return {
            name
            for name, field in self.schema.items()
            if name in names and strippers_of(field.analyzer)
        }

    def _search_indexes(self) -> Any:
        return connections[self.connection_alias].get_unified_index().get_indexes()


class HTMLWhooshEngine(WhooshEngine):  # type: ignore[misc]
    """A connection names this class as its `ENGINE`."""

    backend = HTMLWhooshSearchBackend
    query = SearchBoxQuery


def _as_html(value: str) -> str:
    """Escape a value unless it looks like HTML, or stripping would eat half of `List<String>`."""
    return value if _END_TAG_OR_REFERENCE.search(value) else html.escape(value, quote=False)
