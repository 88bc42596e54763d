"""A help desk whose articles are in SQLite: `flask --app examples.help_desk run`.

It has no log-in and no guard against forged requests. Add those before anyone else can reach it.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from flask import Flask, abort, redirect, render_template, request, url_for
from whoosh.fields import ID
from whoosh.index import LockError

from whoosh_htmlstrip import PageIndex

# Marks don't sanitize: an article's own scripts are still in it. So it is served in a sandbox,
# where none runs. To show it inside a page of yours instead, clean it first, as nh3 does.
UNTRUSTED = {"Content-Security-Policy": "sandbox"}
COLUMNS = "title", "category", "body"


def create_app(folder: str | Path = "help-desk") -> Flask:
    app = Flask(__name__)
    has_index = Path(folder, "index").exists()
    pages = PageIndex(Path(folder, "index"), fields={"category": ID(stored=True)})

    def sql(statement: str, *values: object) -> list[tuple]:
        with closing(sqlite3.connect(Path(folder, "articles.db"))) as database, database:
            return database.execute(statement, values).fetchall()

    sql("CREATE TABLE IF NOT EXISTS articles (id INTEGER PRIMARY KEY, title, category, body)")
    if not has_index:  # The database is the original, so a lost index can be made again.
        with pages.writer() as writer:
            for key, title, category, body in sql("SELECT * FROM articles"):
                writer.put(str(key), body, title=title, category=category or None)

    @app.get("/")
    def search():
        text, category = request.args.get("q", ""), request.args.get("category")
        where = {"category": category} if category else None
        found = pages.search(text, number=request.args.get("page", 1, type=int), where=where)
        counts = (pages.search(text, size=1) if category else found).counts("category")
        latest = sql("SELECT id, title FROM articles ORDER BY id DESC LIMIT 20")
        return render_template("search.html", found=found, counts=counts, latest=latest)

    @app.get("/<int:key>")
    def view(key: int):
        sql("SELECT 1 FROM articles WHERE id = ?", key) or abort(404)
        return pages.mark(str(key), request.args.get("q", ""), first_id="match"), UNTRUSTED

    @app.route("/new", methods=["GET", "POST"])
    @app.route("/<int:key>/edit", methods=["GET", "POST"])
    def edit(key: int | None = None):
        if request.method == "GET":
            rows = sql("SELECT title, category, body FROM articles WHERE id = ?", key)
            article = [""] * 3 if key is None else (rows or abort(404))[0]
            return render_template("edit.html", key=key, article=article)
        title, category, body = article = [request.form[name] for name in COLUMNS]
        with pages.writer() as writer:
            [(key,)] = sql("REPLACE INTO articles VALUES (?, ?, ?, ?) RETURNING id", key, *article)
            writer.put(str(key), body, title=title, category=category or None)
        return redirect(url_for("search", q=title))

    @app.post("/<int:key>/delete")
    def delete(key: int):
        with pages.writer() as writer:
            sql("DELETE FROM articles WHERE id = ?", key)
            writer.delete(str(key))
        return redirect(url_for("search"))

    @app.errorhandler(LockError)
    def busy(error: LockError):
        return "Another article is being saved. Go back, and try again.", 503

    return app
