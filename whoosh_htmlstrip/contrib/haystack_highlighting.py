"""The tags that go around a match."""

import re
from collections.abc import Mapping
from typing import Any

from django.utils.safestring import mark_safe  # type: ignore[import-untyped]

_MARKED = re.compile("<mark>(.*?)</mark>", re.DOTALL)


def requested_tags(options: Mapping[str, Any]) -> tuple[str, str] | None:
    """The tags among the arguments of `highlight()`. Of a list, the first."""
    before, after = options.get("pre_tags"), options.get("post_tags")
    if not before and not after:
        return None
    if not before or not after:
        raise ValueError("highlight() takes pre_tags and post_tags together")
    before, after = (tags if isinstance(tags, str) else tags[0] for tags in (before, after))
    return before, after


def with_tags(snippet: str, before: str, after: str) -> Any:
    """A snippet's text is escaped, so every `<mark>` in it stands for a match."""
    return mark_safe(_MARKED.sub(lambda match: f"{before}{match[1]}{after}", snippet))
