"""The server routes requests, and says what a browser may do with each reply.

Beside a published site it serves only the search, to any host name. On a user's own machine it also
serves the site, whose pages may be anybody's: so it keeps to localhost, and sandboxes them.
"""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from .. import IndexProblem, PageIndex
from . import analysis_page, assets, box, messages, results_page, viewer
from .addresses import checked_base_url, origin_of

_JSON_ENDPOINTS = "results_as_json", "box_results"

_TRUSTED_POLICY = "frame-ancestors 'self'"
# No scripts, forms or redirects. With no script to use it, a page can safely keep our origin. Its
# fonts need that, or else a CORS header, which would let any web site read the folder.
_SANDBOX_POLICY = (
    "sandbox allow-same-origin allow-downloads allow-popups allow-popups-to-escape-sandbox; "
    f"script-src 'none'; {_TRUSTED_POLICY}"
)
# A nonce, since 'self' takes in the site's scripts, and behind a proxy we don't know our address.
_OUR_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self'; connect-src 'self'; "
    f"base-uri 'none'; form-action 'self'; {_TRUSTED_POLICY}"
)


def search_app(pages: PageIndex, base_url: str | None, fields: list[str]) -> Flask:
    """Return the app that `create_app` describes.

    Two keys of its `config` may be set afterwards. `TRUST` lifts the sandbox, and `SUGGESTIONS`
    lists searches for the first page to offer.
    """
    base_url = None if base_url is None else checked_base_url(base_url)
    with suppress(IndexProblem):  # The app may start before its index is there.
        if unknown := [name for name in fields if name not in (*pages.fields, "lang")]:
            raise ValueError(f"fields: the index has no field {unknown[0]!r}")
    app = Flask(__name__, static_folder=None)
    app.config.update(BASE_URL=base_url, FIELDS=fields, TRUST=False)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.add_template_global(results_page.shown_snippets)
    app.add_template_global(results_page.url_of)

    def route(rule: str, view: Callable[..., ResponseReturnValue], **options: Any) -> None:
        app.add_url_rule(rule, view.__name__, partial(view, pages), **options)

    # The site is served from the root, so that links such as /style.css work. We keep to /-/, and
    # even there take only the names that we use.
    route("/", results_page.results_page)
    route("/-/search.json", results_page.results_as_json)
    route("/-/box.json", box.box_results)
    app.add_url_rule("/-/box.js", view_func=assets.box_script)
    app.add_url_rule("/-/static/search.js", view_func=assets.search_script)
    app.add_url_rule("/-/static/style.css", view_func=assets.style_sheet)
    if base_url is None:
        app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
        route("/-/analysis", analysis_page.analysis_page, methods=["GET", "POST"])
        route("/-/page", viewer.indexed_page)
        route("/<path:path>", viewer.site_file)
        # A site's pages name the address that the manual recommends, so their box works here too.
        app.add_url_rule("/_search/", "results_page")
        app.add_url_rule("/_search/-/box.js", "box_script")
        app.add_url_rule("/_search/-/box.json", "box_results")

    @app.before_request
    def choose_nonce() -> None:
        g.nonce = secrets.token_urlsafe()

    @app.errorhandler(IndexProblem)
    def explain(problem: IndexProblem) -> ResponseReturnValue:
        message = f"Can't search: {messages.with_advice(problem)}."
        if base_url:  # The public need not learn the server's paths.
            app.logger.error(message)
            message = "The search is not available just now."
        return _failure(message), 503

    @app.errorhandler(results_page.BadChoice)
    def refuse(error: results_page.BadChoice) -> ResponseReturnValue:
        return _failure(str(error)), 400

    @app.errorhandler(NotFound)
    def offer_a_search(error: NotFound) -> ResponseReturnValue:
        return _failure("There is no page at this address. Try a search."), 404

    @app.after_request
    def add_policy(response: Response) -> Response:
        policy = _OUR_POLICY.format(nonce=g.nonce)
        if request.endpoint in ("site_file", "indexed_page") and not g.get("is_our_page"):
            policy = _TRUSTED_POLICY if app.config["TRUST"] else _SANDBOX_POLICY
        is_public = request.endpoint == "box_script"  # It holds nothing of the site.
        response.headers.update(
            {
                "Content-Security-Policy": policy,
                "Cross-Origin-Resource-Policy": "cross-origin" if is_public else "same-origin",
                "X-Content-Type-Options": "nosniff",
                "Referrer-Policy": "same-origin",
            }
        )
        if is_public:  # A page needs this to load the script as a module, or with `crossorigin`.
            response.headers["Access-Control-Allow-Origin"] = "*"
        if request.endpoint in _JSON_ENDPOINTS and base_url and (origin := origin_of(base_url)):
            response.headers["Access-Control-Allow-Origin"] = origin  # For the site's own scripts.
        return response

    return app


def _failure(message: str) -> str | dict[str, str]:
    """Return a message as JSON if that was asked for, and else on an empty search page."""
    if request.endpoint in _JSON_ENDPOINTS:
        return {"error": message}
    g.is_our_page = True
    asked = results_page.Asked(request.args.get("q", ""))
    return render_template("results.html", asked=asked, message=message)
