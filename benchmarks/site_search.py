"""Score the site search against a manual's own index: `python -m benchmarks.site_search -h`.

The manual's authors have said where each entry of their index is explained. So an entry is a query,
and its links are the right answers. The index itself is left out of the site.
"""

import argparse
import random
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from examples.site_search import indexing, searching
from examples.site_search.files import read_page
from examples.site_search.matching import BadQuery
from examples.site_search.schema import Site
from examples.site_search.upgrade import open_site
from whoosh_htmlstrip import Element, Page

NEAR = 1500  # Characters of text, about a screen.

Place = tuple[str, str]
"""A page's path, and an anchor or ""."""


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


def is_near(site: Path, found: Place, right: Place) -> bool:
    if found[0] != right[0] or not right[1]:
        return found[0] == right[0]
    page = Page(read_page(site, right[0]))
    offsets = {
        element.attrs.get("id") or element.attrs["name"]: element.source_span[0]
        for element in page.select("[id]:not([id='']), a[name]")
    }
    between = sorted(offsets.get(anchor, 0) for _, anchor in (found, right))
    return len(" ".join(page.text[slice(*page.text_span(*between))].split())) <= NEAR


def measure(site: Path, location: Path, answers: dict[str, set[Place]]) -> None:
    start = time.perf_counter()
    report = indexing.update(location, Site(str(site)))
    print(f"{report.indexed} pages indexed in {time.perf_counter() - start:.1f} s")

    ranks, landings, times = [], [], []
    for query, right in answers.items():
        start = time.process_time()
        with open_site(location) as reader:
            try:
                results = searching.search(reader, query).results
            except BadQuery:
                results = []
        times.append(time.process_time() - start)
        is_right = [any(result.path == path for path, _ in right) for result in results]
        ranks.append(1 / (is_right.index(True) + 1) if any(is_right) else 0)
        first = [(r.path, s.anchor or "") for r in results[:1] for s in r.snippets[:1]]
        landings.append(any(is_near(site, found, place) for found in first for place in right))
    print(f"{len(answers)} queries, median {statistics.median(times) * 1000:.0f} ms")
    print(f"mean reciprocal rank of a right page {statistics.mean(ranks):.2f}")
    print(f"first link lands right {statistics.mean(landings):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path, help="a folder of HTML")
    parser.add_argument("index", help="a pattern for its index's pages, such as 'genindex*.html'")
    parser.add_argument("--queries", type=int, default=500, help="how many entries to draw")
    arguments = parser.parse_args()

    manual, answers = arguments.manual.resolve(), {}
    for path in manual.glob(arguments.index):
        for query, place in entries(Page(read_page(manual, path.name))):
            if re.search(r"[^\W\d_]{2}", query):
                answers.setdefault(query, set()).add(place)
    if not answers:
        parser.error(f"no index entries in {manual / arguments.index}")
    drawn = random.Random(0).sample(sorted(answers), min(arguments.queries, len(answers)))

    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch).resolve() / "site"
        left_out = shutil.ignore_patterns(arguments.index)
        shutil.copytree(manual, site, symlinks=True, ignore=left_out)
        measure(site, Path(scratch, "index"), {query: answers[query] for query in drawn})


if __name__ == "__main__":
    main()
