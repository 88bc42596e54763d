"""Time whoosh-htmlstrip and its peers in turn on a folder of HTML, and print the ratios.

python benchmarks/run.py FOLDER [stripping] [selectors] [indexing] [writer_memory] [memory]
"""

import argparse
import gc
import platform
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from html.parser import HTMLParser
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import lxml.html
import turbohtml
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode
from whoosh import index
from whoosh.fields import TEXT, Schema

from whoosh_htmlstrip import (
    HTML,
    SCANNER,
    HTMLStripAnalyzer,
    HTMLWriter,
    Page,
    strip_html,
)
from whoosh_htmlstrip.core import twins

EXCLUDE = "nav > ul, .sidebar a, [class*=share], footer :not(p), a.headerlink"
INCLUDE = "main, [role=main]"
INDEXED_CHARACTERS = 6_000_000
SMALL_DOCUMENTS = 1500
LARGE_PAGE = 50_000_000


class Times(list[float]):
    """One contender's seconds in each round."""

    def __truediv__(self, other: "Times") -> float:
        """The median of each round's ratio, since a slow spell falls on both sides of a round."""
        return median(mine / theirs for mine, theirs in zip(self, other, strict=True))


def race(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, Times]:
    times = {name: Times() for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            gc.collect()
            start = time.process_time()
            run()
            times[name].append(time.process_time() - start)
    return times


def each(extract: Callable[[Any], object], items: list[Any]) -> Callable[[], None]:
    def run() -> None:
        for item in items:
            extract(item)

    return run


def html_parser_text(page: str) -> str:
    pieces: list[str] = []
    parser = HTMLParser()
    parser.handle_data = pieces.append
    parser.feed(page)
    parser.close()
    return "".join(pieces)


def lxml_text(page: str) -> str:
    parser = lxml.html.HTMLParser()  # Fed, since fromstring() refuses an XML declaration.
    parser.feed(page)
    return parser.close().text_content()


def stripping(pages: list[str], rounds: int) -> None:
    peers = {
        "turbohtml": each(lambda page: turbohtml.parse(page).text, pages),
        "selectolax": each(lambda page: LexborHTMLParser(page).text(), pages),
        "lxml": each(lxml_text, pages),
        "html.parser": each(html_parser_text, pages),
    }
    ours = each(strip_html, pages)
    in_python = patch.object(twins, "_compiled", {})(ours)
    times = race({"strip_html": ours, **peers, "pure Python": in_python}, rounds)
    for name, seconds in times.items():
        print(
            f"  {name:12} {sum(map(len, pages)) / median(seconds) / 1e6:7.1f} million characters/s"
        )
    fastest = min(peers, key=lambda name: median(times[name]))
    print(f"  strip_html: {times[fastest] / times['strip_html']:.2f}x the speed of {fastest}")
    print(f"  pure Python: {times['html.parser'] / times['pure Python']:.2f}x that of html.parser")


def selectolax_without(page: str) -> str:
    tree = LexborHTMLParser(page)
    for node in reversed(tree.css(EXCLUDE)):
        node.decompose(recursive=False)
    return tree.text()


def selectolax_only(page: str) -> str:
    tree = LexborHTMLParser(page)
    return " ".join(node.text() for node in tree.css(INCLUDE)) or tree.text()


def selectors(pages: list[str], rounds: int) -> None:
    for option, peer in (
        ({"exclude": EXCLUDE}, selectolax_without),
        ({"include": INCLUDE}, selectolax_only),
    ):
        times = race(
            {"ours": each(partial(strip_html, **option), pages), "peer": each(peer, pages)}, rounds
        )
        print(f"  {option}: {times['peer'] / times['ours']:.2f}x the speed of selectolax")


def sample(pages: list[str]) -> list[str]:
    """Whoosh is too slow for repeated runs on a large folder, so take every nth page."""
    return pages[:: max(1, round(sum(map(len, pages)) / INDEXED_CHARACTERS))]


def build_index(
    folder: str, values: list[str], field: TEXT, make_writer: Any = index.FileIndex.writer
) -> index.Index:
    ix = index.create_in(tempfile.mkdtemp(dir=folder), Schema(body=field))
    with make_writer(ix) as writer:
        for value in values:
            writer.add_document(body=value)
    return ix


def small_documents(pages: list[str]) -> list[str]:
    """Sections of about 2 KB."""
    sections = (section.html for page in pages for section in Page(page).sections())
    return [html for html in sections if 1000 <= len(html) <= 3000][:SMALL_DOCUMENTS]


def indexing(pages: list[str], rounds: int) -> None:
    for name, sources in ("pages", sample(pages)), ("small documents", small_documents(pages)):
        texts = [strip_html(source).text for source in sources]
        ways = {
            "HTML() with HTMLWriter": (sources, HTML(stored=False), HTMLWriter),
            "HTML() with Whoosh's writer": (sources, HTML(stored=False)),
            "TEXT(HTMLStripAnalyzer()) with HTMLWriter": (
                sources,
                TEXT(HTMLStripAnalyzer()),
                HTMLWriter,
            ),
            "TEXT() on the raw HTML": (sources, TEXT()),
            "stock": (texts, TEXT()),
        }
        with tempfile.TemporaryDirectory() as folder:
            times = race({way: partial(build_index, folder, *ways[way]) for way in ways}, rounds)
        stock = times.pop("stock")
        for way, seconds in times.items():
            print(f"  {name}, {way}: {seconds / stock:.2f}x the time of TEXT() on stripped text")


def writer_memory(pages: list[str], rounds: int) -> None:
    """The peak of a writer's memory, for a sample of the pages and for ten copies of it."""
    pages, make_writer = sample(pages), partial(HTMLWriter, limitmb=4)
    with tempfile.TemporaryDirectory() as folder:
        build_index(folder, pages, HTML(), make_writer)  # Loads modules and tables.
        for copies in 1, 10:
            tracemalloc.start()
            build_index(folder, pages * copies, HTML(), make_writer)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            print(f"  {len(pages) * copies} pages, limitmb=4: {peak / 2**20:.1f} MB")


def memory(pages: list[str], rounds: int) -> None:
    joined = "".join(pages)
    tenth = "".join(pages[:: max(1, len(joined) * 10 // LARGE_PAGE)])
    tenth *= max(1, round(LARGE_PAGE / 10 / len(tenth)))
    large = {"small": tenth, "large": tenth * 10}
    times = race({name: partial(strip_html, page) for name, page in large.items()}, rounds)
    peaks = {}
    for name, page in large.items():
        tracemalloc.start()
        strip_html(page)
        _, peaks[name] = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    size = len(large["large"].encode())
    print(
        f"  a page of {size / 1e6:.0f} MB: peak extra memory {peaks['large'] / size:.2f}x its size"
    )
    print(
        f"  against a tenth of it: {times['large'] / times['small']:.1f}x the time, "
        f"{peaks['large'] / peaks['small']:.1f}x the memory"
    )


def main() -> None:
    all_parts = stripping, selectors, indexing, writer_memory, memory
    parts = {part.__name__: part for part in all_parts}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    paths = sorted(arguments.folder.rglob("*.html"))
    pages = [
        page for path in paths if (page := html_to_unicode(None, path.read_bytes())[1]).strip()
    ]
    if not pages:
        parser.error(f"no .html files in {arguments.folder}")
    print(f"{len(pages)} pages, {sum(map(len, pages)) / 1e6:.1f} million characters")
    print(f"Python {platform.python_version()}, {SCANNER} scanner")
    for name in arguments.parts or parts:
        print(name)
        parts[name](pages, arguments.rounds)


if __name__ == "__main__":
    main()
