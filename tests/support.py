"""Short ways to index, search and tokenize."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pytest
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.qparser import FuzzyTermPlugin, QueryParser

from whoosh_htmlstrip import HTMLHighlighter, HTMLStripAnalyzer, strip_html

ROOT = Path(__file__).parent.parent


def files_in(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


def make_link(link, target):
    """Make a symbolic link, or skip the test. Windows asks for a privilege, and Wine makes none."""
    with suppress(OSError):
        link.symlink_to(target)
    if os.name == "nt" and not link.is_symlink():
        pytest.skip("this system makes no symbolic links")
    assert link.is_symlink()


def files_in_use(folder):
    """List what this process has open or mapped in a folder, on Linux.

    Windows has no such list, and needs none: it refuses to remove those files.
    """
    if sys.platform != "linux":
        return []
    opened = map(os.path.realpath, Path("/proc/self/fd").iterdir())
    mapped = Path("/proc/self/maps").read_text().splitlines()
    return [line for line in [*opened, *mapped] if str(folder) in line]


def text_of(source, **options):
    return " ".join(strip_html(source, **options).text.split())


def words(analyzer, source, **arguments):
    return [token.text for token in analyzer(source, **arguments)]


def spelled(analyzer, source, **arguments):
    """Each token's text, and the source that its offsets point at."""
    tokens = analyzer(source, chars=True, positions=True, mode="index", **arguments)
    return [(token.text, source[token.startchar : token.endchar]) for token in tokens]


def html_field(analyzer=None, *, chars=False, stored=True, **options):
    return TEXT(analyzer=HTMLStripAnalyzer(analyzer, **options), stored=stored, chars=chars)


def empty_index(**fields):
    # In-memory indexes of one name share a scratch folder, even across processes.
    return RamStorage().create_index(Schema(**fields), indexname=uuid4().hex)


def index_of(field, *sources):
    index = empty_index(body=field)
    with index.writer() as writer:
        for source in sources:
            writer.add_document(body=source)
    return index


def search(index, query, highlighter=None):
    if isinstance(query, str):
        parser = QueryParser("body", index.schema)
        parser.add_plugin(FuzzyTermPlugin())
        query = parser.parse(query)
    results = index.searcher().search(query)
    results.highlighter = highlighter or HTMLHighlighter()
    return results


def finds(field, source, query):
    return not search(index_of(field, source), query).is_empty()


def hit_for(source, query, field=None, highlighter=None):
    (hit,) = search(index_of(field or html_field(), source), query, highlighter)
    return hit


def marked_words(html):
    return re.findall("<mark>(.*?)</mark>", html, re.DOTALL)


def run_python(*arguments):
    command = [sys.executable, "-X", "utf8", *map(str, arguments)]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
