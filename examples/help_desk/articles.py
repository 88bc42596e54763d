"""The articles, in SQLite, and their index. The database is the original."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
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
    id INTEGER PRIMARY KEY AUTOINCREMENT, title, category, body, staff_only, updated
)"""
DRAFT = "title, category, body, staff_only"


class Draft(NamedTuple):
    title: str = ""
    category: str = ""
    body: str = ""
    staff_only: bool = False


class Articles:
    """This class makes each change in both the database and the index, or in neither."""

    def __init__(self, folder: Path) -> None:
        self.pages = PageIndex(folder / "index", fields=FIELDS)
        self._file = folder / "articles.db"
        with self._transaction() as (database, writer):
            database.execute(TABLE)
            self._update_index(database, writer)

    def get(self, key: int) -> sqlite3.Row | None:
        with self._connect() as database:
            return database.execute("SELECT * FROM articles WHERE id = ?", [str(key)]).fetchone()

    def add(self, draft: Draft) -> int:
        """Add an article and return its id. The same draft, sent twice, makes one article."""
        with self._transaction() as (database, writer):
            same = f"SELECT * FROM articles WHERE ({DRAFT}) = (?, ?, ?, ?)"
            article = database.execute(same, draft).fetchone()
            if not article:
                [article] = database.execute(
                    f"INSERT INTO articles ({DRAFT}, updated) VALUES (?, ?, ?, ?, ?) RETURNING *",
                    [*draft, _now()],
                )
                _put(writer, article)
        return article["id"]

    def change(self, key: int, draft: Draft, seen: str) -> bool:
        """Save a draft, unless the article was deleted or given another text since `seen`."""
        with self._transaction() as (database, writer):
            changed = database.execute(
                f"UPDATE articles SET ({DRAFT}, updated) = (?1, ?2, ?3, ?4, ?5) "
                f"WHERE id = ?6 AND (updated = ?7 OR ({DRAFT}) = (?1, ?2, ?3, ?4)) RETURNING *",
                [*draft, _now(), str(key), seen],
            ).fetchall()
            for article in changed:
                _put(writer, article)
        return bool(changed)

    def delete(self, key: int) -> None:
        with self._transaction() as (database, writer):
            database.execute("DELETE FROM articles WHERE id = ?", [str(key)])
            writer.delete(str(key))

    def _update_index(self, database: sqlite3.Connection, writer: PageWriter) -> None:
        """Make the index match the database, in case a kill came between their two commits."""
        articles = {str(row["id"]): row for row in database.execute("SELECT * FROM articles")}
        for path in set(self.pages.paths()) - articles.keys():
            writer.delete(path)
        for path, article in articles.items():
            page = self.pages.get(path)
            if not page or page.values.get("updated") != datetime.fromisoformat(article["updated"]):
                try:
                    _put(writer, article)
                except ValueError as error:  # One bad row must not keep the app from starting.
                    logging.getLogger(__name__).warning(error)
                    writer.delete(path)

    @contextmanager
    def _transaction(self) -> Iterator[tuple[sqlite3.Connection, PageWriter]]:
        """Commit the index first, so that its errors roll the database back too."""
        with self.pages.writer() as writer, self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            yield database, writer
            writer.commit()
            database.commit()

    def _connect(self) -> closing[sqlite3.Connection]:
        database = sqlite3.connect(self._file)
        database.row_factory = sqlite3.Row
        return closing(database)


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
