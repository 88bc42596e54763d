"""The indexed site itself, with a query's matches marked."""

import re
from contextlib import suppress
from pathlib import Path

from flask import Response, abort, redirect, request, send_file, url_for

from .files import SUFFIXES, Unreadable, is_file_inside, read_page
from .marking import Marker
from .matching import BadQuery, Matcher
from .reader import SiteReader

MARK_ID = "search-match"
# Where the mark with the id is hidden, `scroll-initial-target` leads to the first that is not.
MARK_STYLE = (
    "background: #ffe066; color: #000; scroll-margin-top: 30vh; "
    "scroll-initial-target: nearest; scroll-snap-align: center"
)
GONE = (
    '<p role="status" style="position: fixed; inset: auto 0 0; z-index: 2147483647; margin: 0; '
    'padding: .6em; background: #ffe066; color: #000; font: 1rem system-ui; text-align: center">'
    "This file has changed or gone since it was indexed. You are reading the indexed copy.</p>"
)


def site_file(reader: SiteReader, path: str) -> Response:
    folder = Path(reader.site.folder) if reader.site else abort(404)
    if path.endswith("/"):
        path = front_page(reader, path) or abort(404)
    if not _is_served(reader, path):
        if front_page(reader, f"{path}/"):
            return redirect(url_for("site_file", path=f"{path}/"))
        abort(404)

    page = reader.page_at(path)
    if not path.lower().endswith(SUFFIXES):
        return _send_as_it_is(folder / path)
    try:
        source, is_gone = read_page(folder, path), False
    except Unreadable:
        if page is None:
            return _send_as_it_is(folder / path)
        source, is_gone = reader.source(page), True
    if page is not None:
        with suppress(BadQuery):
            source = _marked(reader, page, source)
    if is_gone:
        source = _with_notice(source, GONE)
    # We have decoded the page. This header overrides any charset that it names.
    kind = "application/xhtml+xml" if path.lower().endswith(".xhtml") else "text/html"
    return Response(source, content_type=f"{kind}; charset=utf-8")


def front_page(reader: SiteReader, directory: str) -> str | None:
    paths = (f"{directory}index{suffix}" for suffix in SUFFIXES)
    return next((path for path in paths if _is_served(reader, path)), None)


def _is_served(reader: SiteReader, path: str) -> bool:
    if reader.page_at(path) is not None:
        return True
    is_hidden = any(part.startswith(".") for part in Path(path).parts)
    return bool(reader.site) and not is_hidden and is_file_inside(Path(reader.site.folder), path)


def _send_as_it_is(file: Path) -> Response:
    try:
        response = send_file(file)
    except PermissionError:
        abort(403)
    if re.search("css|html|xml", response.mimetype):  # These can name a charset of their own.
        response.content_type = response.mimetype
    return response


def _with_notice(source: str, notice: str) -> str:
    ends = [end.start() for end in re.finditer(r"(?i)</body\s*>", source)] or [len(source)]
    return source[: ends[-1]] + notice + source[ends[-1] :]


def _marked(reader: SiteReader, page: int, source: str) -> str:
    return Marker(Matcher(reader, request.args.get("q", "")).match).page(
        source,
        reader.stored(page)["selectors"],
        attrs={"style": MARK_STYLE},
        first_id=MARK_ID,
        id_from=request.args.get("at", 0, type=int),
        # It keeps the spaces beside a mark in a flex parent. The site's styles for `span` miss it.
        wrap="marked-text",
    )
