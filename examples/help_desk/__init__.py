"""A help desk whose articles are in SQLite: `flask --app examples.help_desk run`.

Anyone may press "Sign in as staff". Put your own log-in there before others can reach it.
"""

import secrets
from pathlib import Path

from flask import Flask, abort, redirect, render_template, request, session, url_for

from whoosh_htmlstrip import IndexLocked

from .articles import Articles, Draft

# Marks don't sanitize: an article's own scripts are still in it. So it is served in a sandbox,
# where none runs. To show it beside forms or scripts of yours, clean it first, as nh3 does.
UNTRUSTED = {"Content-Security-Policy": "sandbox"}
FOR_ANYONE = {"search", "view", "sign_in_or_out", None}


def create_app(folder: str | Path = "help-desk") -> Flask:
    app = Flask(__name__)
    app.config.update(SECRET_KEY=secrets.token_hex(), SESSION_COOKIE_SAMESITE="Lax")
    app.config.from_prefixed_env()  # Several workers need one FLASK_SECRET_KEY.
    articles = Articles(Path(folder))

    def visible() -> dict[str, bool] | None:
        return None if session.get("is_staff") else {"staff_only": False}

    @app.before_request
    def let_only_staff_edit():
        if request.endpoint not in FOR_ANYONE and not session.get("is_staff"):
            abort(403)

    @app.post("/staff")
    def sign_in_or_out():
        session["is_staff"] = "sign_in" in request.form
        return redirect(url_for("search"))

    @app.get("/")
    def search():
        text, category = request.args.get("q", "").strip(), request.args.get("category")
        how = {
            "where": visible(),
            "narrow": {"category": category} if category else None,
            "sort": "-updated" if request.args.get("sort") == "newest" or not text else None,
            "number": request.args.get("page", 1, type=int),
        }
        found = articles.pages.search(text, **how) if text else articles.pages.browse(**how)
        return render_template("search.html", found=found, text=text)

    @app.get("/<int:key>")
    def view(key: int):
        path, text = str(key), request.args.get("q", "")
        page = articles.pages.get(path, where=visible()) or abort(404)
        body = articles.pages.mark(path, text, where=visible(), first_id="match")
        return render_template("article.html", page=page, body=body), UNTRUSTED

    @app.route("/new", methods=["GET", "POST"])
    def add():
        if request.method == "GET":
            return render_template("edit.html", article=Draft(), token=secrets.token_hex())
        return redirect(url_for("view", key=articles.add(_draft(), request.form.get("token"))))

    @app.route("/<int:key>/edit", methods=["GET", "POST"])
    def edit(key: int):
        if request.method == "GET":
            article = articles.get(key) or abort(404)
            return render_template("edit.html", key=key, article=article, token=article["updated"])
        if articles.change(key, _draft(), seen=request.form["token"]):
            return redirect(url_for("view", key=key))
        if now := articles.get(key):
            warning = "Someone has changed this article meanwhile. Save again to replace theirs."
            return _form_again(warning, key, now["updated"]), 409
        warning = "Someone has deleted this article. Save again to make it anew."
        return _form_again(warning, None, secrets.token_hex()), 409

    @app.route("/<int:key>/delete", methods=["GET", "POST"])
    def delete(key: int):
        if request.method == "GET":
            return render_template("delete.html", article=articles.get(key) or abort(404))
        articles.delete(key)
        return redirect(url_for("search"))

    @app.errorhandler(IndexLocked)
    def busy(error: IndexLocked):
        return "The help desk is busy, and nothing was saved. Go back, and try again.", 503

    return app


def _draft() -> Draft:
    form = request.form
    category = " ".join(form["category"].lower().split())
    return Draft(form["title"].strip(), category, form["body"], "staff_only" in form)


def _form_again(warning: str, key: int | None, token: str) -> str:
    """With what was typed, so that none of it is lost."""
    return render_template("edit.html", key=key, article=_draft(), token=token, warning=warning)
