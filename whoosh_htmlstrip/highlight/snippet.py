"""A snippet as its users get it: plain data, which can also write itself as HTML.

Two of its fields cost more than all the others, and many callers never read them. So those may be
given as functions, which are called at the first reading. A snippet still compares, copies and
pickles as any frozen dataclass does.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from ..offsets import Span
from .tagging import SafeHTML, tagged, with_ellipses


class _HasDeferredFields:
    """Keeps the functions in a slot, so that `vars()` holds nothing but data."""

    __slots__ = ("_functions",)
    _functions: dict[str, Callable[[], object]]


class _Deferred:
    """A dataclass's field that takes a value, or a function that gives it when it is read."""

    def __init__(self, default: object) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: _HasDeferredFields, value: object) -> None:
        if isinstance(value, _Deferred):  # A field that was left out is given its descriptor.
            vars(instance)[self._name] = self._default
        elif callable(value):
            functions = getattr(instance, "_functions", {}) | {self._name: value}
            object.__setattr__(instance, "_functions", functions)
        else:
            vars(instance)[self._name] = value

    def __get__(self, instance: _HasDeferredFields | None, owner: type) -> Any:
        if instance is None:
            return self._default
        values = vars(instance)
        if self._name not in values:
            values[self._name] = instance._functions[self._name]()
        return values[self._name]


def _deferred(default: object) -> Any:
    """Lets a field be annotated as its value, which is what users and serializers should see."""
    return _Deferred(default)


@dataclass(frozen=True)
class Snippet(_HasDeferredFields):
    """A piece of a hit's text. Nothing here is escaped except `html` and `formatted`."""

    text: str
    """With white space collapsed, and ` · ` between its blocks."""
    matches: tuple[Span, ...]
    """The ranges of `text` that matched."""
    source_span: Span
    """The range of the field's value that `text` came from."""
    heading: str | None = None
    """The heading of the section that holds the first match."""
    anchor: str | None = None
    """The id that links to that heading."""
    cut_before: bool = False
    """Whether it starts inside a block."""
    cut_after: bool = False
    """Whether it ends inside a block."""
    formatted: str = field(default=_deferred(""), compare=False, repr=False)
    """`html`, with the page's bold, italics, code and the like: balanced, without attributes."""
    fragment: str | None = field(default=_deferred(None), compare=False, repr=False)
    """The end of a link to the first match, as `Page.fragment` gives it; or None if the whole page
    isn't known."""

    def __post_init__(self) -> None:
        if vars(self).get("formatted") == "":
            object.__setattr__(self, "formatted", self.html)

    @property
    def html(self) -> SafeHTML:
        """`text`, escaped, with each match in a `<mark>` and `…` where it was cut."""
        return with_ellipses(tagged(self.text, self.matches), self.cut_before, self.cut_after)

    def __html__(self) -> SafeHTML:
        return self.html

    __str__ = __html__  # Django calls str() before it looks for __html__.

    def __getstate__(self) -> dict[str, Any]:
        """The values alone. The functions hold the whole page."""
        return vars(self) | {each.name: getattr(self, each.name) for each in fields(self)}
