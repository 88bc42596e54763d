"""These errors say why an index can't be read or written.

Each message is for the user, and names the folder.
"""

import errno

from whoosh.index import LockError


class IndexProblem(Exception):
    """The index can't be read or written."""


class NoIndex(IndexProblem):
    """The folder holds no index."""


class DamagedIndex(IndexProblem):
    """The index's files are not as they were written."""


class OtherIndex(IndexProblem):
    """The folder holds a Whoosh index that is no `PageIndex`."""


class OldIndex(OtherIndex):
    """The folder holds a site index of release 1.0 or 1.1, which `rebuild.py` opens."""


class LaterIndex(IndexProblem):
    """A later release wrote the index, in a format that this one doesn't know."""


class IndexLocked(IndexProblem, LockError):  # type: ignore[misc]
    """Another writer is at work. It is Whoosh's `LockError` too, so that programs can catch it."""


class ModelProblem(IndexProblem):
    """The model for search by meaning can't be loaded, or its vectors don't fit the index."""


def is_read_only(problem: IndexProblem) -> bool:
    """Return whether the problem is that this process may not write to the index's folder."""
    return getattr(problem.__cause__, "errno", None) in (errno.EACCES, errno.EPERM, errno.EROFS)
