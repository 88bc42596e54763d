"""Index the sections of a folder of HTML in SolrCloud, search them, and mark a page's matches.

Solr gets only text, and says which ranges of it matched. `mark_spans` takes those back to the page.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen
from uuid import uuid4

from w3lib.encoding import html_to_unicode

from whoosh_htmlstrip import Page, mark_spans

# Offsets are counted in the text that these options give, so index again after changing them.
OPTIONS = {"exclude": "nav, footer, a.headerlink"}

FIELDS = [
    {"name": "page", "type": "string"},
    {"name": "run", "type": "string"},
    {"name": "source", "type": "text_general", "indexed": False, "multiValued": False},
    {"name": "anchor", "type": "text_general", "indexed": False, "multiValued": False},
    {"name": "heading", "type": "text_en"},
    {"name": "text", "type": "text_en", "storeOffsetsWithPositions": True},
    {"name": "start", "type": "pint"},
]

# This parser knows words, "phrases" and -words. Nothing typed can name a field or be an error.
SEARCH = {
    "defType": "simple",
    "q.operators": "WHITESPACE,PHRASE,NOT",
    "q.op": "AND",
    "qf": "text heading^3",
    "fq": "start:[0 TO *]",
    "hl": "true",
    "hl.fl": "text",
    "hl.maxAnalyzedChars": 2**31 - 2,
}
MOST_SECTIONS_OF_A_PAGE = 100_000


class SolrError(Exception):
    pass


class Collection:
    def __init__(self, url: str, name: str) -> None:
        self.url, self.name = url.rstrip("/"), name

    def create(self) -> None:
        if self.name not in self.admin(action="LIST")["collections"]:
            self.admin(action="CREATE", name=self.name, numShards=2)
            self.call("schema", {"add-field": FIELDS})

    def admin(self, **parameters: Any) -> Any:
        return self._request("admin/collections", None, parameters)

    def call(self, handler: str, body: Any = None, /, **parameters: Any) -> Any:
        return self._request(f"{quote(self.name)}/{handler}", body, parameters)

    def _request(self, path: str, body: Any, parameters: dict[str, Any]) -> Any:
        # Solr would expand ${macros} in any parameter, a visitor's query too.
        form = urlencode(parameters | {"expandMacros": "false"}, errors="surrogateescape")
        if body is None:
            request = Request(f"{self.url}/{path}", form.encode())
        else:
            headers = {"Content-Type": "application/json"}
            request = Request(f"{self.url}/{path}?{form}", json.dumps(body).encode(), headers)
        try:
            with urlopen(request, timeout=300) as response:
                return json.load(response)
        except HTTPError as error:
            why = "Has it been indexed?" if error.code == 404 else error.read().decode()
            raise SolrError(f"{self.url}/{path}: {error}. {why}") from None
        except OSError as error:
            raise SolrError(f"{self.url}: {error}. docs/solr.md says how to start Solr.") from None


def index(collection: Collection, folder: Path) -> int:
    """Make the collection hold this folder's pages, and give their number."""
    suffixes = (".html", ".htm", ".xhtml")
    paths = [
        path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file()
    ]
    if not paths:
        raise FileNotFoundError(f"There are no HTML files in {folder}")
    collection.create()
    run = uuid4().hex
    for path in paths:
        _, source = html_to_unicode(None, path.read_bytes())
        name = path.relative_to(folder).as_posix()
        collection.call("update", [found | {"run": run} for found in documents(name, source)])
    # Last, so that a run that fails removes nothing.
    collection.call("update", {"delete": {"query": f"*:* -run:{run}"}}, commit="true")
    return len(paths)


def documents(name: str, source: str) -> Iterator[dict[str, Any]]:
    """One that keeps the page, and one for each section."""
    yield {"id": name, "source": source}
    page = Page(source, **OPTIONS)
    for number, section in enumerate(page.sections()):
        # Not section.text, whose white space is collapsed: offsets in this slice map back exactly.
        start, end = page.text_span(*section.source_span)
        yield {
            "id": f"{name}#{number}",
            "page": name,
            "anchor": section.anchor,
            "heading": section.heading or page.title,
            "text": page.text[start:end].replace("\0", " "),  # Solr's highlighter cuts at a NUL.
            "start": start,
        }


def search(collection: Collection, query: str) -> tuple[int, list[dict[str, str]]]:
    """How many sections match, and the best. Their snippets are escaped, and nothing else is."""
    snippet = {"hl.encoder": "html", "hl.tag.pre": "<mark>", "hl.tag.post": "</mark>"}
    parameters = SEARCH | snippet | {"hl.defaultSummary": "true", "hl.fragsize": 150}
    answer = collection.call("select", q=query, fl="id,page,anchor,heading", rows=5, **parameters)
    sections = answer["response"]["docs"]
    for section in sections:
        section["snippet"] = " ".join("".join(highlights(answer, section)).split())
    return answer["response"]["numFound"], sections


def mark(collection: Collection, name: str, query: str) -> str:
    """The original page, with marks in the sections that match. It is not sanitized."""
    if (page := collection.call("get", id=name, fl="source")["doc"]) is None:
        raise FileNotFoundError(f"There is no page {name} in the collection")
    fence = uuid4().hex  # No page holds it.
    parameters = SEARCH | {"hl.fragsize": 0, "hl.tag.pre": fence, "hl.tag.post": fence}
    parameters |= {"fq": "{!term f=page v=$name}", "name": name, "rows": MOST_SECTIONS_OF_A_PAGE}
    answer = collection.call("select", q=query, fl="id,start", **parameters)
    spans = [
        span
        for section in answer["response"]["docs"]
        for text in highlights(answer, section)
        for span in fenced_spans(text, fence, section["start"])
    ]
    return mark_spans(page.get("source", ""), spans, **OPTIONS)


def highlights(answer: Any, section: dict[str, Any]) -> list[str]:
    return answer["highlighting"][section["id"]].get("text", [])


def fenced_spans(text: str, fence: str, start: int) -> Iterator[tuple[int, int]]:
    """Solr's own offsets count an emoji as two, being UTF-16 units. So we count, in its text."""
    edges = list(accumulate(map(len, text.split(fence)), initial=start))
    return zip(edges[1:-1:2], edges[2::2], strict=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solr", default="http://127.0.0.1:8983/solr", metavar="URL")
    parser.add_argument("--collection", default="html_sections", metavar="NAME")
    commands = parser.add_subparsers(dest="command", required=True)
    indexing = commands.add_parser("index", help="replace the collection's pages with a folder's")
    indexing.add_argument("folder", type=Path)
    commands.add_parser("search", help="list the best sections").add_argument("query")
    marking = commands.add_parser("mark", help="print a page with its matches marked")
    marking.add_argument("page")
    marking.add_argument("query")
    given = parser.parse_args()

    collection = Collection(given.solr, given.collection)
    if given.command == "index":
        print(f"Indexed {index(collection, given.folder)} pages")
    elif given.command == "search":
        total, sections = search(collection, given.query)
        print(f"{total} sections match {given.query}")
        for section in sections:
            link = "#".join(filter(None, [section["page"], section.get("anchor")]))
            print(f"\n{link}  {section.get('heading', '')}\n  {section['snippet']}")
    else:
        # A byte order mark outranks the charset that the page declares.
        sys.stdout.buffer.write(mark(collection, given.page, given.query).encode("utf-8-sig"))


if __name__ == "__main__":
    try:
        main()
    except (SolrError, OSError) as error:
        sys.exit(str(error))
