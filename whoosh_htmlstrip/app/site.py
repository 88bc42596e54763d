"""An index remembers its site: the folder, the owner's flags, and how each page was put.

It is part of the index's record, so that it changes in the same commit as the pages. That is a
stored format, and holds only plain data.
"""

from dataclasses import dataclass, field
from typing import Any

from whoosh.fields import ID, TEXT

from whoosh_htmlstrip.page_index import weights

from .. import PageIndex, UnicodeAnalyzer

AUTO = "auto"
TOP_FOLDER = "folder"
"""The field by which a search is narrowed to a part of the site."""
META = "meta"
FIELDS = {
    TOP_FOLDER: ID(stored=True),
    META: TEXT(UnicodeAnalyzer(), field_boost=weights.META_KEYWORDS),
}
FLAGS = "exclude", "include", "skip", "boost", "keep_all", "synonyms"


@dataclass(frozen=True)
class Site:
    folder: str | None = None
    exclude: str = ""
    """This selector is stored among the index's options, where a program may set it too."""
    include: str = AUTO
    skip: tuple[str, ...] = ()
    boost: tuple[tuple[str, float], ...] = ()
    keep_all: bool = False
    synonyms: str = ""
    """This is the path of the file of synonyms. The index keeps the file's text."""
    state: bytes = b""
    """This hashes the files, the flags and our release. While it holds, there is nothing to do.

    Builds can give a new file an old size and time, so those play no part."""
    digests: dict[str, bytes] = field(default_factory=dict)
    """This gives, by path, a hash of all that each page was put with."""
    unlisted: dict[str, str] = field(default_factory=dict)
    """This gives, by path, why a file that was read is not in the index."""
    regions: tuple[tuple[Any, ...], ...] = ()
    """These are the template's regions, each with the fields of a `Region`."""
    folded: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """This gives, by the path of a copy, the original pages that hide it from the results."""
    site_names: tuple[str, ...] = ()

    @staticmethod
    def of(pages: PageIndex) -> "Site | None":
        """Return an index's site, or None if a program filled the index and not our command."""
        stored = pages.site
        return Site(exclude=pages.options.get("exclude", ""), **stored) if stored else None

    def as_stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "exclude"}

    def options(self) -> dict[str, Any]:
        include = None if self.include == AUTO else self.include
        return {"exclude": self.exclude or None, "include": include or None}
