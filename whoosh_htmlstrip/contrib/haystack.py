"""A django-haystack backend whose `.highlight()` gives clean snippets of HTML fields.

Set a connection's `ENGINE` to `"whoosh_htmlstrip.contrib.haystack.HTMLWhooshEngine"`.
"""

from typing import Any

from haystack.backends.whoosh_backend import WhooshEngine, WhooshSearchBackend
from haystack.constants import DJANGO_CT, DJANGO_ID

from .. import HTMLHighlighter


class HTMLWhooshSearchBackend(WhooshSearchBackend):  # type: ignore[misc]
    highlighter_class = HTMLHighlighter

    def _process_results(
        self, raw_page: Any, highlight: Any = False, *args: Any, **kwargs: Any
    ) -> Any:
        # Haystack would highlight with a StemmingAnalyzer, whatever the field's own analyzer is.
        processed = super()._process_results(raw_page, False, *args, **kwargs)
        if highlight:
            field = self.content_field_name
            raw_page.results.highlighter = self.highlighter_class()
            hits = {(hit[DJANGO_CT], hit[DJANGO_ID]): hit for hit in raw_page}
            for result in processed["results"]:
                hit = hits[f"{result.app_label}.{result.model_name}", result.pk]
                result.highlighted = {field: [hit.highlights(field)]}
        return processed


class HTMLWhooshEngine(WhooshEngine):  # type: ignore[misc]
    backend = HTMLWhooshSearchBackend
