"""The search page, the analysis page, and the indexed site itself in a sandbox."""

from contextlib import suppress
from pathlib import Path

from flask import Flask, Response, abort, g, redirect, render_template, request, send_file, url_for
from whoosh import index
from whoosh.query import And, Term

from whoosh_htmlstrip import mark_hit

from .files import is_file_inside
from .schema import Site
from .searching import BadQuery, parse, search

LONGEST_SAMPLE = 20_000
SAMPLE = "<h1>The caf&eacute;</h1>\n<p>An <i>old light</i>house<!-- shut --> &amp; its keepers</p>"

MARK_ID = "search-match"
MARK_STYLE = "background: #ffe066; color: #000; scroll-margin-top: 30vh"

OUR_POLICY = "default-src 'none'; style-src 'self'; form-action 'self'"
# Indexed files are untrusted: no scripts, forms or redirects, and an origin of their own.
SANDBOX_POLICY = "sandbox; script-src 'none'; object-src 'none'"


def create_app(location: Path) -> Flask:
    # The site is served from the root, so that links such as /style.css work. We keep to /-/.
    app = Flask(__name__, static_url_path="/-/static")
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.add_url_rule("/", view_func=results_page)
    app.add_url_rule("/-/analysis", view_func=analysis_page, methods=["GET", "POST"])
    app.add_url_rule("/<path:path>", view_func=site_file)
    app.after_request(add_policy)

    @app.before_request
    def open_searcher() -> None:
        g.searcher = index.open_dir(str(location)).searcher()  # Each request sees the last commit.

    @app.teardown_request
    def close_searcher(_: BaseException | None) -> None:
        if "searcher" in g:
            g.searcher.close()

    return app


def add_policy(response: Response) -> Response:
    is_ours = request.endpoint in ("results_page", "analysis_page")
    response.headers["Content-Security-Policy"] = OUR_POLICY if is_ours else SANDBOX_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


def results_page() -> str:
    query = request.args.get("q", "")
    try:
        page = search(g.searcher, query, request.args.get("page", 1, type=int))
    except BadQuery as error:
        return render_template("results.html", query=query, message=error)
    return render_template("results.html", query=query, page=page, mark_id=MARK_ID)


def analysis_page() -> str:
    source = request.form.get("html", SAMPLE).replace("\r\n", "\n")
    if len(source) > LONGEST_SAMPLE:
        message = f"That is too long. The limit is {LONGEST_SAMPLE:,} characters."
        return render_template("analysis.html", source=source, message=message)
    analyzer = g.searcher.schema["body"].analyzer
    return render_template(
        "analysis.html",
        source=source,
        text=analyzer.char_filters[0].apply(source).text,
        tokens=list(analyzer(source, positions=True, chars=True, mode="index")),
    )


def site_file(path: str) -> Response:
    if path.endswith("/"):
        path += "index.html"
    if page := g.searcher.document(path=path):
        # The stored text was decoded already. This header overrides any charset that it names.
        kind = "application/xhtml+xml" if path.lower().endswith(".xhtml") else "text/html"
        return Response(_marked(path) or page["body"], content_type=f"{kind}; charset=utf-8")
    if g.searcher.document_number(path=f"{path}/index.html") is not None:
        return redirect(url_for("site_file", path=f"{path}/"))
    site = Site.of(g.searcher.reader())
    is_hidden = any(part.startswith(".") for part in Path(path).parts)
    if is_hidden or not site or not is_file_inside(Path(site.folder), path):
        abort(404)
    return send_file(Path(site.folder, path))


def _marked(path: str) -> str | None:
    with suppress(BadQuery):
        query = parse(request.args.get("q", ""), g.searcher.schema)
        for hit in g.searcher.search(And([query, Term("path", path)])):
            at = request.args.get("at", 0, type=int)
            return mark_hit(hit, "body", attrs={"style": MARK_STYLE}, first_id=MARK_ID, id_from=at)
    return None
