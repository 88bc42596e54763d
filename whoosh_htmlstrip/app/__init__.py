"""The command and the search page are a thin layer on `PageIndex`. It needs the `app` extra.

`commands.py` is the command line. To index, `indexing.py` compares a folder's `files.py` with what
`site.py` remembers of them, and leaves out the pages that `unlisted.py` names.
`web.py` is the server, with its `results_page.py`, its `analysis_page.py`, `box.py` for the search
box in a site's pages, `assets.py` for our scripts, and `viewer.py` for the site's own files.
"""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .. import PageIndex

if TYPE_CHECKING:
    from flask import Flask

__all__ = ["create_app"]


def create_app(
    index: PageIndex | str | os.PathLike[str],
    *,
    base_url: str | None = None,
    fields: Iterable[str] = (),
) -> "Flask":
    """Return the search page, as a WSGI app. Each request sees the index's last commit.

    :param index: a `PageIndex`, or the folder of one.
    :param base_url: where the pages are published, such as "https://docs.example.org/". Results
        link there, and the app serves nothing but the search. Without it, the app serves the pages
        too, in a sandbox, and answers only to `localhost` and `127.0.0.1`.
    :param fields: the fields of the index that the public may see, and narrow by.
    """
    from .web import search_app  # Flask takes longer to import than a search to run.

    pages = index if isinstance(index, PageIndex) else PageIndex(index, create=False)
    return search_app(pages, base_url, [fields] if isinstance(fields, str) else [*fields])
