"""Score `PageIndex` against a manual's own index: `python -m benchmarks.relevance -h`.

The manual's authors have said where each entry of their index is explained. So an entry is a query,
and its links are the right answers. The index itself is left out of the site.
"""

import argparse
import random
import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from whoosh_htmlstrip import Element, Page, PageIndex
from whoosh_htmlstrip.app.site import Site
from whoosh_htmlstrip.app.unlisted import why_unlisted

NEAR = 1500  # Characters of text, about a screen.

Place = tuple[str, str]
"""A page's path, and an anchor or ""."""


class Scores(NamedTuple):
    rank: float
    """The mean reciprocal rank of a right page in the first ten."""
    landing: float
    """How often the first result's first section starts near a right place."""


def read(file: Path) -> str:
    return html_to_unicode(None, file.read_bytes())[1]


def pages_of(manual: Path, left_out: str | None = None) -> dict[str, str]:
    """By path. As in the site search, redirects are left out."""
    files = (f for f in sorted(manual.rglob("*.html")) if not (left_out and f.match(left_out)))
    pages = {file.relative_to(manual).as_posix(): read(file) for file in files}
    return {path: page for path, page in pages.items() if not why_unlisted(page, Site(), path)}


def index_of(pages: dict[str, str], folder: str | Path) -> PageIndex:
    index = PageIndex(folder, include="main, [role=main]")
    with index.writer() as writer:
        for path, source in pages.items():
            writer.put(path, source)
    return index


def entries(index: Page) -> Iterator[tuple[str, Place]]:
    """From an index as Sphinx, DocBook or Texinfo writes it."""
    links = index.select(
        ".genindextable td > ul > li > a:first-child, "
        "dt > a.indexterm:not(dd *), "
        "table[class^=index-] td:nth-child(2) > a"
    )
    for link in links:
        path, _, anchor = unquote(link.attrs["href"]).partition("#")
        yield query_for(link, anchor), (path, anchor)


def query_for(link: Element, anchor: str) -> str:
    if link.parent.name == "dt":  # "autovacuum, Routine Vacuuming"
        return link.parent.text.split(", ")[0]
    if re.fullmatch(r"\w+(\.\w+)+", anchor):  # People type Queue.put for queue.Queue.put.
        return ".".join(anchor.removeprefix("c.").split(".")[-2:])
    return link.text.split(" (")[0].removesuffix("()")


def labelled_queries(manual: Path, index_pages: str, count: int) -> dict[str, set[Place]]:
    answers: dict[str, set[Place]] = {}
    for file in manual.glob(index_pages):
        for query, place in entries(Page(read(file))):
            if re.search(r"[^\W\d_]{2}", query):
                answers.setdefault(query, set()).add(place)
    drawn = random.Random(0).sample(sorted(answers), min(count, len(answers)))
    return {query: answers[query] for query in drawn}


def is_near(pages: dict[str, str], found: Place, right: Place) -> bool:
    if found[0] != right[0] or not right[1]:
        return found[0] == right[0]
    page = Page(pages[right[0]])
    offsets = {
        element.attrs.get("id") or element.attrs["name"]: element.source_span[0]
        for element in page.select("[id]:not([id='']), a[name]")
    }
    between = sorted(offsets.get(anchor, 0) for _, anchor in (found, right))
    return len(" ".join(page.text[slice(*page.text_span(*between))].split())) <= NEAR


def score(index: PageIndex, pages: dict[str, str], answers: dict[str, set[Place]]) -> Scores:
    ranks, landings = [], []
    for query, right in answers.items():
        results = index.search(query).results
        is_right = [any(result.path == path for path, _ in right) for result in results]
        ranks.append(1 / (is_right.index(True) + 1) if any(is_right) else 0)
        first = [(r.path, s.anchor or "") for r in results[:1] for s in r.snippets[:1]]
        landings.append(any(is_near(pages, found, place) for found in first for place in right))
    return Scores(statistics.mean(ranks), statistics.mean(landings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path, help="a folder of HTML")
    parser.add_argument("index", help="a pattern for its index's pages, such as 'genindex*.html'")
    parser.add_argument("--queries", type=int, default=500, help="how many entries to draw")
    arguments = parser.parse_args()

    answers = labelled_queries(arguments.manual, arguments.index, arguments.queries)
    if not answers:
        parser.error(f"no index entries in {arguments.manual / arguments.index}")
    pages = pages_of(arguments.manual, arguments.index)
    with tempfile.TemporaryDirectory() as folder, index_of(pages, folder) as index:
        rank, landing = score(index, pages, answers)
    print(f"{len(pages)} pages, {len(answers)} queries: rank {rank:.2f}, landing {landing:.2f}")


if __name__ == "__main__":
    main()
