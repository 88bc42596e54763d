"""The server: the search page, the analysis page, and what the site's files may do."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

from flask import Flask, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from whoosh_htmlstrip import Snippet

from . import analysis, storage, viewer
from .matching import BadQuery
from .reader import SiteReader
from .searching import search
from .upgrade import open_site

OUR_POLICY = "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'self'"
TRUSTED_POLICY = "frame-ancestors 'self'"
# No scripts, forms or redirects. With no script to use it, a page can safely keep our origin. Its
# fonts need that, or else a CORS header, which would let any web site read the folder.
SANDBOX_POLICY = (
    "sandbox allow-same-origin allow-downloads allow-popups allow-popups-to-escape-sandbox; "
    f"script-src 'none'; {TRUSTED_POLICY}"
)


def create_app(location: Path, *, trust: bool = False) -> Flask:
    # The site is served from the root, so that links such as /style.css work. We keep to /-/.
    app = Flask(__name__, static_url_path="/-/static")
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.add_template_filter(heading_apart)

    def route(rule: str, view: Callable[..., ResponseReturnValue], **options: Any) -> None:
        @wraps(view)
        def with_reader(**arguments: str) -> ResponseReturnValue:
            with open_site(location) as reader:  # Each request sees the last commit.
                return view(reader, **arguments)

        app.add_url_rule(rule, view_func=with_reader, **options)

    route("/", results_page)
    route("/-/analysis", analysis.analysis_page, methods=["GET", "POST"])
    route("/<path:path>", viewer.site_file)

    @app.errorhandler(storage.IndexProblem)
    def explain(problem: storage.IndexProblem) -> ResponseReturnValue:
        return render_template("base.html", message=f"Can't search: {problem}."), 503

    @app.after_request
    def add_policy(response: Response) -> Response:
        policy = OUR_POLICY
        if request.endpoint == "results_page":  # Not 'self', which takes in the site's scripts.
            policy += f"; script-src {request.host_url}-/static/"
        if request.endpoint == "site_file":
            policy = TRUSTED_POLICY if trust else SANDBOX_POLICY
        response.headers["Content-Security-Policy"] = policy
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response

    return app


def results_page(reader: SiteReader) -> ResponseReturnValue:
    if (
        "q" not in request.args
        and _comes_from_the_site()
        and (home := viewer.front_page(reader, ""))
    ):
        return redirect(url_for("site_file", path=home))
    query = request.args.get("q", "")
    try:
        page = search(reader, query, request.args.get("page", 1, type=int))
    except BadQuery as error:
        return render_template("results.html", query=query, message=error)
    return render_template("results.html", query=query, page=page, mark_id=viewer.MARK_ID)


def heading_apart(snippet: Snippet) -> tuple[str | None, Markup]:
    """A snippet may open with its section's heading, which we show above it instead."""
    opening = f"{snippet.heading} · "
    if not snippet.heading or not snippet.text.startswith(opening):
        return snippet.heading, Markup(snippet.html)
    end, start = len(snippet.heading), len(opening)
    heading = Snippet(snippet.heading, tuple(m for m in snippet.matches if m[1] <= end), (0, 0))
    later = tuple((a - start, b - start) for a, b in snippet.matches if a >= start)
    passage = replace(snippet, text=snippet.text[start:], matches=later)
    return Markup(heading.html), Markup(passage.html)


def _comes_from_the_site() -> bool:
    """A page's link to / means the site's front page, not ours."""
    origin, _, path = (request.referrer or "").partition("?")[0].partition(request.host_url)
    return not origin and path != "" and not path.startswith("-/")
