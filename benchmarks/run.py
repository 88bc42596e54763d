"""Time whoosh-htmlstrip and its peers in turn on a folder of HTML, and print the ratios.

python benchmarks/run.py FOLDER [stripping] [selectors] [indexing] [snippets] [memory]
"""

import argparse
import copy
import gc
import platform
import re
import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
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
from whoosh.analysis import StandardAnalyzer
from whoosh.fields import TEXT, Schema
from whoosh.highlight import ContextFragmenter, Highlighter
from whoosh.query import Or, Term

from whoosh_htmlstrip import HTML, SCANNER, HTMLHighlighter, HTMLStripAnalyzer, Page, strip_html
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


def build_index(folder: str, values: list[str], field: TEXT) -> index.Index:
    ix = index.create_in(tempfile.mkdtemp(dir=folder), Schema(body=field))
    with ix.writer() as writer:
        for value in values:
            writer.add_document(body=value)
    return ix


def small_documents(pages: list[str]) -> list[str]:
    """Sections of about 2 KB."""
    sections = (section.html for page in pages for section in Page(page).sections())
    return [html for html in sections if 1000 <= len(html) <= 3000][:SMALL_DOCUMENTS]


def indexing(pages: list[str], rounds: int) -> None:
    every_word = TEXT(StandardAnalyzer(r"\w+", stoplist=None))
    for name, sources, ours, plain in (
        ("HTML()", sample(pages), HTML(stored=False), every_word),
        ("HTML(), small documents", small_documents(pages), HTML(stored=False), every_word),
        ("HTMLStripAnalyzer", sample(pages), TEXT(HTMLStripAnalyzer()), TEXT()),
    ):
        texts = [strip_html(source).text for source in sources]
        with tempfile.TemporaryDirectory() as folder:
            html = partial(build_index, folder, sources, ours)
            times = race({"html": html, "text": partial(build_index, folder, texts, plain)}, rounds)
        print(f"  {name}: {times['html'] / times['text']:.2f}x the time of stripped text")


def snippets(pages: list[str], rounds: int) -> None:
    pages = sample(pages)
    texts = [strip_html(page).text for page in pages]
    counts = Counter(token.text for text in texts for token in StandardAnalyzer()(text))
    words = [word for word, _ in counts.most_common() if re.fullmatch(r"\w{4,}", word)]
    queries = [
        Or([Term("body", word) for word in words[rank : rank + 2]])
        for rank in (10, 30, 100, 300, 1000)
    ]

    def highlight_all(ix: index.Index, highlighter: Highlighter) -> Callable[[], None]:
        searches = []
        for query in queries:
            results = searchers.enter_context(ix.searcher()).search(query)
            results.highlighter = highlighter
            # A hit keeps its stored fields, so only the first round loads them.
            searches.append((results, list(results)))

        def run() -> None:
            for results, hits in searches:
                fresh = copy.copy(results)  # What its hits share must not outlive a round.
                for hit in hits:
                    hit.results = fresh
                    hit.highlights("body")

        return run

    with tempfile.TemporaryDirectory() as folder, ExitStack() as searchers:
        stock = Highlighter(ContextFragmenter(charlimit=None))
        contenders = {"stock": highlight_all(build_index(folder, texts, TEXT(stored=True)), stock)}
        for chars in (True, False):
            ix = build_index(folder, pages, HTML(chars=chars))
            contenders[f"chars={chars}"] = highlight_all(ix, HTMLHighlighter())
        times = race(contenders, rounds)
    for name in ("chars=True", "chars=False"):
        print(f"  {name}: {times['stock'] / times[name]:.2f}x the speed of Whoosh on stripped text")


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
    parts = {part.__name__: part for part in (stripping, selectors, indexing, snippets, memory)}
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
