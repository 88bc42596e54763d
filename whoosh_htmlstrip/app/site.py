"""What an index remembers of its site: the folder, the owner's flags, and how each page was put.

It is kept in the index's notes, so that it changes in the same commit as the pages. The notes are a
stored format, and hold only plain data.
"""

from dataclasses import dataclass, field
from typing import Any

from whoosh.fields import ID, TEXT

from .. import PageIndex, UnicodeAnalyzer, weights

AUTO = "auto"
MAIN_CONTENT = "main, [role=main]"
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
    include: str = AUTO
    skip: tuple[str, ...] = ()
    boost: tuple[tuple[str, float], ...] = ()
    keep_all: bool = False
    synonyms: str = ""
    """The file's path. The index keeps its text."""
    model: str = ""
    """The name or the folder of the one that it is searched by, if any."""
    state: bytes = b""
    """A hash of all the files, the flags and our release. While it holds, there is nothing to do.

    Builds can give a new file an old size and time, so those play no part."""
    digests: dict[str, bytes] = field(default_factory=dict)
    """By path, a hash of all that each page was put with."""
    unlisted: dict[str, str] = field(default_factory=dict)
    """By path, why a file that was read is not in the index."""
    furniture: tuple[str, ...] = ()
    site_names: tuple[str, ...] = ()

    @staticmethod
    def of(pages: PageIndex) -> "Site | None":
        """None if a program filled the index, and not our command."""
        notes = pages.notes
        return Site(**notes["site"]) if "site" in notes else None

    def as_notes(self) -> dict[str, Any]:
        return {"site": vars(self)}

    def options(self) -> dict[str, Any]:
        include = MAIN_CONTENT if self.include == AUTO else self.include
        selectors = {"exclude": self.exclude, "include": include}
        return {name: selector for name, selector in selectors.items() if selector}
