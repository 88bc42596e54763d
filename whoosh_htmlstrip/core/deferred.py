"""A frozen dataclass can defer a field that costs much and is seldom read, such as a link.

One may be given as a function, which is called at the first reading. The object still compares,
copies and pickles as any dataclass does.
"""

from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any


class HasDeferredFields:
    """Keeps the functions in a slot, so that `vars()` holds nothing but data."""

    __slots__ = ("_functions",)
    _functions: dict[str, Callable[[], object]]

    def __getstate__(self: Any) -> Any:
        """Return the values without the functions, which hold the whole page."""
        return vars(self) | {each.name: getattr(self, each.name) for each in fields(self)}


class _Deferred:
    """A deferred field takes a value, or a function that gives the value when it is read."""

    def __init__(self, default: object) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: HasDeferredFields, value: object) -> None:
        if isinstance(value, _Deferred):  # A field that was left out is given its descriptor.
            vars(instance)[self._name] = self._default
        elif callable(value):
            functions = getattr(instance, "_functions", {}) | {self._name: value}
            object.__setattr__(instance, "_functions", functions)
        else:
            vars(instance)[self._name] = value

    def __get__(self, instance: HasDeferredFields | None, owner: type) -> Any:
        if instance is None:
            return self._default
        values = vars(instance)
        if self._name not in values:
            values[self._name] = instance._functions[self._name]()
        return values[self._name]


def deferred(default: object = MISSING) -> Any:
    """Declare a deferred field. It is annotated as its value, which is what users should see."""
    return _Deferred(default)
