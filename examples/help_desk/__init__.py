"""A help desk whose articles are in SQLite: `flask --app examples.help_desk run`.

Anyone may press "Sign in as staff". Put your own log-in there before others can reach it.
"""

import secrets
from pathlib import Path
from sqlite3 import Row

from flask import Flask, abort, redirect, render_template, request, session, url_for

from whoosh_htmlstrip import IndexLocked

from .articles import Articles, Draft

# Marks don't sanitize: an article's own scripts are still in it. So it is served in a sandbox,
# where none runs. To show it beside forms or scripts of yours, clean it first, as nh3 does.
SANDBOX = "sandbox allow-downloads allow-popups allow-popups-to-escape-sandbox"
FOR_ANYONE = {"search", "view", "sign_in_or_out", None}
BUSY = "The help desk is busy, and nothing was changed. Try again."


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
            abort(403, "Sign in as staff in another tab, and then reload this page.")

    @app.after_request
    def keep_staff_pages_out_of_caches(response):
        if session.get("is_staff"):  # Or Back would show them after signing out.
            response.cache_control.no_store = True
        return response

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
        headers = {"Content-Security-Policy": SANDBOX}
        return render_template("article.html", page=page, body=body), headers

    @app.get("/new")
    @app.get("/<int:key>/edit")
    def edit(key: int | None = None):
        if key is None:
            return _form(Draft())
        article = articles.get(key) or abort(404)
        return _form(article, key, seen=article["updated"])

    @app.post("/new")
    @app.post("/<int:key>/edit")
    def save(key: int | None = None):
        """Save an article, or else show the form again with all that was typed."""
        draft, seen = _draft(), request.form.get("seen", "")
        try:
            if key is None:
                return redirect(url_for("view", key=articles.add(draft)))
            if articles.change(key, draft, seen):
                return redirect(url_for("view", key=key))
        except ValueError as error:  # The index refuses an article of over 16 MB.
            return _form(draft, key, seen, f"Nothing was saved: {error}."), 400
        except IndexLocked:
            return _form(draft, key, seen, BUSY), 503

        theirs = articles.get(key)
        if theirs:
            warning = "Someone has changed this article meanwhile. Save again to replace theirs."
            seen = theirs["updated"]
        else:
            warning = "Someone has deleted this article. Save again to make it anew."
            key = None
        if not theirs or theirs["staff_only"]:  # Saving again must not publish what they hid.
            draft = Draft(draft.title, draft.category, draft.body, staff_only=True)
            warning += " It will be for staff only, unless you clear that box."
        return _form(draft, key, seen, warning), 409

    @app.route("/<int:key>/delete", methods=["GET", "POST"])
    def delete(key: int):
        if request.method == "GET":
            return render_template("delete.html", article=articles.get(key) or abort(404))
        articles.delete(key)
        return redirect(url_for("search"))

    @app.errorhandler(IndexLocked)
    def busy(error: IndexLocked):
        return BUSY, 503

    return app


def _draft() -> Draft:
    form = request.form
    category = " ".join(form["category"].lower().split())
    return Draft(form["title"].strip(), category, form["body"], "staff_only" in form)


def _form(article: Draft | Row, key: int | None = None, seen: str = "", warning: str = "") -> str:
    """Render the form. `seen` is the time of the article's version that is being edited."""
    return render_template("edit.html", article=article, key=key, seen=seen, warning=warning)
