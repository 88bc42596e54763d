"""This module provides our scripts and styles.

Their types are named here, since a system's own table may be wrong.
"""

import json
from pathlib import Path

from flask import Response, request
from werkzeug.wrappers import Response as BaseResponse

_STATIC = Path(__file__).parent / "static"


def box_script() -> BaseResponse:
    """Serve the box with its styles inside, so that a page need not allow a style sheet."""
    return _script(f"const STYLES = {json.dumps(_read('box.css'))};", _read("box.js"))


def search_script() -> BaseResponse:
    return _script(_read("search.js"))


def style_sheet() -> BaseResponse:
    return _revalidated(Response(_read("style.css"), mimetype="text/css"))


def _script(*parts: str) -> BaseResponse:
    """Serve a script inside a function, which keeps its names apart from the page's own."""
    text = "\n".join(['(() => {\n"use strict";', _read("live.js"), *parts, "})();\n"])
    return _revalidated(Response(text, mimetype="text/javascript"))


def _revalidated(response: Response) -> BaseResponse:
    response.cache_control.no_cache = True
    response.add_etag()
    return response.make_conditional(request)


def _read(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")
