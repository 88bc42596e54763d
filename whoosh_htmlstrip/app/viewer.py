"""Serves the indexed site itself, with a query's matches marked.

A result opens a page at its match. The page is sandboxed, so no script can do that: it is done with
an id and with styles. A page is the file as it is now, or the indexed copy if there is no file.
"""

import mimetypes
import os
import re
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote, urlencode

from flask import Response, abort, current_app, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from whoosh_htmlstrip.core.page.outline import HEADINGS

from .. import Page, PageIndex, Snippet
from .addresses import without_index
from .files import SUFFIXES, Unreadable, decoded, is_hidden, is_page_name, read_bytes, real_path
from .site import Site

MARK_ID = "search-match"
_MARK_STYLE = (
    # A heading in a gradient has transparent letters, and a mark would inherit them.
    "background: #ffe066; color: #000; -webkit-text-fill-color: #000"
)
_LANDING = "data-search-landing"
"""The marks and the match's heading have this attribute. A page opens at the first that shows."""
_LANDING_STYLE = (
    f"<style>:target, [{_LANDING}] {{ scroll-margin-top: 30vh !important }} "  # Below any header.
    # Only a browser can tell what a style hides, and only some have this.
    f"@supports (scroll-initial-target: nearest) {{ [{_LANDING}] {{ "
    "scroll-initial-target: nearest; scroll-snap-align: center } }</style>"
)
# A theme may leave it to a script to fit its side bar. Any rule of the page's own beats these.
_SIDE_BAR = ":where(nav, aside, [role=navigation], [role=complementary])"
_WITHOUT_SCRIPTS_STYLE = (
    f"<style>@layer {{ {_SIDE_BAR} {{ min-width: 0 }} "
    f"{_SIDE_BAR} > * {{ max-width: 100% }} }}</style>"
)
_NOTICE = (
    '<div role="status" style="all: initial; position: fixed; inset: auto 0 0 auto; '
    "z-index: 2147483647; pointer-events: none; padding: .3em .7em; background: #ffe066; "
    'color: #000; font: 13px system-ui">{}</div>'
)
_GONE = "This file has changed or gone since it was indexed. You are reading the indexed copy."
_SANDBOXED = "Scripts and forms are off in this preview."
_NO_BOX = "For the search box, run serve with --trust."
_END_OF_BODY = re.compile(r"</body\s*>", re.IGNORECASE)
# Paths that a browser or our routes would read as another: "//host", "a/../b", "-/analysis".
_NO_ADDRESS = re.compile(r"(^|/)\.{0,2}(/|$)|[\0-\x1f]|^-/(?!.*\.x?html?$)")


def url_of(path: str, text: str, correct: bool, snippet: Snippet | None, at_heading: bool) -> str:
    """Return the address of a page with the matches of `text` marked, at a snippet or a heading."""
    arguments = {"q": text, "at": snippet.source_span[0] if snippet else 0}
    if not correct:
        arguments["correct"] = "no"
    target = MARK_ID
    if snippet and snippet.anchor and (at_heading or not snippet.matches):
        target = snippet.anchor
    if _NO_ADDRESS.search(path):
        address, arguments = url_for("indexed_page"), {"path": path} | arguments
    else:
        address = url_for("site_file", path=without_index(path) or path)  # The root is ours.
    return f"{address}?{urlencode(arguments)}#{quote(target, safe='', errors='replace')}"


def indexed_page(pages: PageIndex) -> Response:
    """Serve a page whose path can't be an address, and so is given as a parameter."""
    return _page(pages, request.args.get("path", ""))


def site_file(pages: PageIndex, path: str) -> ResponseReturnValue:
    if path.endswith("/"):
        path = front_page(pages, path) or path
    if not _is_served(pages, path):
        # As static hosts do, take `guide` for `guide/index.html`, or else for `guide.html`.
        is_folder = front_page(pages, f"{path}/")
        meant = f"{path}/" if is_folder else _with_a_suffix(pages, path.removesuffix("/"))
        address = url_for("site_file", path=meant or _refuse(pages, path))
        query = urlencode(list(request.args.items(multi=True)))
        return redirect(f"{address}?{query}" if query else address)
    if pages.get(path):
        return _page(pages, path)
    folder = _folder_of(pages) or abort(404)
    if is_page_name(path) and (source := _file_now(folder, path)) is not None:
        return _as_html(path, source)
    return _send_as_it_is(folder / path)


def front_page(pages: PageIndex, directory: str) -> str | None:
    return _with_a_suffix(pages, f"{directory}index")


def _with_a_suffix(pages: PageIndex, stem: str) -> str | None:
    """Return the first page that is served whose path is this one with a suffix, such as .html."""
    return next((stem + suffix for suffix in SUFFIXES if _is_served(pages, stem + suffix)), None)


def _refuse(pages: PageIndex, path: str) -> NoReturn:
    """Answer as for a missing file, but tell the owner if the file is there and is refused."""
    is_relative = not Path(path).anchor  # On Windows, `\\host\share` would contact that host.
    if is_relative and (folder := _folder_of(pages)) and os.path.isfile(folder / path):
        reason = "is hidden" if is_hidden(path) else "is a link that leads out of the folder"
        current_app.logger.warning("Refused %r: it %s", path, reason)
    abort(404)


def _folder_of(pages: PageIndex) -> Path | None:
    site = Site.of(pages)
    return Path(site.folder) if site and site.folder else None


def _is_served(pages: PageIndex, path: str) -> bool:
    if pages.get(path):
        return True
    if is_hidden(Path(path).as_posix()) or path.endswith("/") or not (folder := _folder_of(pages)):
        return False
    return real_path(folder, path) is not None


def _file_now(folder: Path, path: str) -> str | None:
    try:
        return decoded(read_bytes(folder, path))
    except Unreadable:
        return None


def _page(pages: PageIndex, path: str) -> Response:
    stored = pages.get(path) or abort(404)
    folder, ending, notices = _folder_of(pages), "", []
    source = _file_now(folder, path) if folder else None
    if source is None:
        source = stored.source
        notices = [_GONE] if folder else []  # A program's own pages never had a file.
    place = request.args.get("at", type=int)
    if place is not None:
        source, place = _with_section_flagged(pages, source, place)
        ending += _LANDING_STYLE
    if text := request.args.get("q"):
        source = pages.mark(
            path,
            text,
            correct=request.args.get("correct") != "no",
            source=source,
            attrs={_LANDING: "", "style": _MARK_STYLE},
            first_id=MARK_ID,
            id_from=place or 0,
            # It keeps the spaces beside a mark in a flex parent. Styles for `span` miss it.
            wrap="marked-text",
        )
        source = _with_a_target_that_shows(source)
    return _as_html(path, source, ending, *notices)


def _with_section_flagged(pages: PageIndex, source: str, place: int) -> tuple[str, int]:
    """Add an attribute to the last heading before a place, and say where that place is then."""
    page = Page(source, **pages.options)
    for heading in reversed(page.select(HEADINGS)):
        if heading.source_span[0] <= place and heading.text:
            after_name = heading.source_span[0] + len(f"<{heading.name}")
            flag = f' {_LANDING}=""'
            return source[:after_name] + flag + source[after_name:], place + len(flag)
    return source, place


def _with_a_target_that_shows(source: str) -> str:
    """Move the target's id to what shows, if the match is in a `hidden` element or a `textarea`."""
    shown = Page(source).select(f"[{_LANDING}]:not([hidden], [hidden] *)")
    if not shown or any(element.attrs.get("id") == MARK_ID for element in shown):
        return source
    start, hidden_id = shown[0].source_span[0], f' id="{MARK_ID}"'
    before, after = (part.replace(hidden_id, "") for part in (source[:start], source[start:]))
    return f'{before}<a{hidden_id} style="position: absolute"></a>{after}'


def _as_html(path: str, source: str, ending: str = "", *notices: str) -> Response:
    """Serve a page, with some HTML and any notices added at the end of its body."""
    if not current_app.config["TRUST"] and Page(source).select("script, form"):
        ending, notices = ending + _WITHOUT_SCRIPTS_STYLE, (*notices, _SANDBOXED)
        if "/-/box.js" in source:
            notices += (_NO_BOX,)
    if notices:
        ending += _NOTICE.format(" ".join(notices))
    end = max((tag.start() for tag in _END_OF_BODY.finditer(source)), default=len(source))
    source = source[:end] + ending + source[end:]
    kind = "application/xhtml+xml" if path.lower().endswith(".xhtml") else "text/html"
    # We have decoded the page. This header overrides any charset that it names.
    return Response(source.encode(errors="replace"), content_type=f"{kind}; charset=utf-8")


def _send_as_it_is(file: Path) -> Response:
    # Left to guess, Flask sends a .tar.gz as a .tar with a Content-Encoding, and a browser unpacks
    # it. Only an .svgz is meant to be sent so.
    kind, packing = mimetypes.guess_type(file.name)
    is_archive = packing and kind != "image/svg+xml"
    try:
        response = send_file(file, mimetype="application/octet-stream" if is_archive else None)
    except PermissionError:
        abort(403)
    if re.search("css|html|xml", response.mimetype or ""):  # These can name a charset of their own.
        response.content_type = str(response.mimetype)
    return response
