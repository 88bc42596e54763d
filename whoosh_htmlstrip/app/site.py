"""What an index remembers of its site: the folder, the selectors, and each file as it was read.

It is kept in the index's notes, so that it changes in the same commit as the pages, and outlasts a
run that finds none. The notes are a stored format, and hold only plain data.
"""

from dataclasses import dataclass, field
from typing import Any

from whoosh.fields import ID

from .. import PageIndex

AUTO = "auto"
MAIN_CONTENT = "main, [role=main]"
TOP_FOLDER = "folder"
"""The field by which a search is narrowed to a part of the site."""
FIELDS = {TOP_FOLDER: ID(stored=True)}


@dataclass(frozen=True)
class Site:
    folder: str | None = None
    exclude: str = ""
    include: str = AUTO
    digests: dict[str, bytes] = field(default_factory=dict)
    """By path, a hash of each file's content. Builds can give a new file an old size and time."""
    unlisted: dict[str, str] = field(default_factory=dict)
    """By path, why a file that was read is not in the index."""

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


def values_of(path: str) -> dict[str, Any]:
    """What a page is put with. `birds/grey/heron.html` has the top folder `birds`."""
    top_folder, slash, _ = path.partition("/")
    return {TOP_FOLDER: top_folder} if slash else {}
