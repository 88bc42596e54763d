"""The search page as `serve` runs it. New programs call `whoosh_htmlstrip.app.create_app`."""

from pathlib import Path

from flask import Flask

from whoosh_htmlstrip.app.web import search_app
from whoosh_htmlstrip.pages.store import PageStore


def create_app(location: Path, *, trust: bool = False) -> Flask:
    return search_app(PageStore(location), trust=trust)
