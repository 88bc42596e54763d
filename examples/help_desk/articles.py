"""The articles, in SQLite, and their index. The database is the original."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from whoosh.fields import BOOLEAN, DATETIME, ID

from whoosh_htmlstrip import PageIndex, PageWriter

FIELDS = {
    "category": ID(stored=True),
    "updated": DATETIME(stored=True),
    "staff_only": BOOLEAN(stored=True),
}
# AUTOINCREMENT never gives a deleted article's id to another, which a stale tab would overwrite.
TABLE = """CREATE TABLE IF NOT EXISTS articles (
    id INTEGER PRIMARY KEY AUTOINCREMENT, title, category, body, staff_only, updated, form UNIQUE
)"""


class Draft(NamedTuple):
    title: str = ""
    category: str = ""
    body: str = ""
    staff_only: bool = False


class Articles:
    """Each change is made while it holds the index's writer, so changes take turns."""

    def __init__(self, folder: Path) -> None:
        self.pages = PageIndex(folder / "index", fields=FIELDS)
        self._database = folder / "articles.db"
        with self.pages.writer() as writer:
            self._sql(TABLE)
            self._bring_level(writer)

    def get(self, key: int) -> sqlite3.Row | None:
        return next(iter(self._sql("SELECT * FROM articles WHERE id = ?", str(key))), None)

    def add(self, draft: Draft, form: str | None) -> int:
        """A form that is sent twice, as by a double click, makes one article."""
        with self.pages.writer() as writer:
            [article] = self._sql(
                "INSERT INTO articles VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (form) DO "
                "UPDATE SET (title, category, body, staff_only, updated) = (?1, ?2, ?3, ?4, ?5) "
                "RETURNING *",
                *(*draft, _now(), form),
            )
            _put(writer, article)
        return article["id"]

    def change(self, key: int, draft: Draft, seen: str) -> bool:
        """False if someone has deleted it, or has saved another text since the time `seen`."""
        with self.pages.writer() as writer:
            changed = self._sql(
                "UPDATE articles SET (title, category, body, staff_only, updated) = "
                "(?1, ?2, ?3, ?4, ?5) WHERE id = ?6 AND (updated = ?7 OR "
                "(title, category, body, staff_only) = (?1, ?2, ?3, ?4)) RETURNING *",
                *(*draft, _now(), str(key), seen),
            )
            for article in changed:
                _put(writer, article)
        return bool(changed)

    def delete(self, key: int) -> None:
        with self.pages.writer() as writer:
            self._sql("DELETE FROM articles WHERE id = ?", str(key))
            writer.delete(str(key))

    def _bring_level(self, writer: PageWriter) -> None:
        """A kill may have come between the two commits, or the index may have been lost."""
        articles = {str(article["id"]): article for article in self._sql("SELECT * FROM articles")}
        for path in set(self.pages.paths()) - articles.keys():
            writer.delete(path)
        for path, article in articles.items():
            page = self.pages.get(path)
            if not page or page.values.get("updated") != datetime.fromisoformat(article["updated"]):
                _put(writer, article)

    def _sql(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with closing(sqlite3.connect(self._database)) as database, database:
            database.row_factory = sqlite3.Row
            return database.execute(statement, values).fetchall()


def _put(writer: PageWriter, article: sqlite3.Row) -> None:
    writer.put(
        str(article["id"]),
        article["body"],
        title=article["title"],
        category=article["category"] or None,
        updated=article["updated"],
        staff_only=article["staff_only"],
    )


def _now() -> str:
    return datetime.now(UTC).isoformat()
