"""`lazy` is `functools.cached_property`, without the lock that it has in Python 3.11.

All instances share that lock, so a process that is forked while another thread holds it hangs.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class lazy(Generic[_T]):
    """A lazy attribute is worked out when it is first read."""

    def __init__(self, work: Callable[[Any], _T]) -> None:
        self._work, self.__doc__ = work, work.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._work.__name__] = self._work(instance)
        return value
