"""Time `PageIndex` beside stock Whoosh: `python -m benchmarks.page_index -h`.

The questions are the manual's own headings that end in a question mark, and the names are entries
of its index. Stock Whoosh gets the same pages as text, joins the words with OR, and highlights its
ten hits. The two take turns, and each figure is CPU time.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from unittest.mock import patch

from whoosh.fields import ID, TEXT, Schema
from whoosh.index import create_in
from whoosh.qparser import OrGroup, QueryParser
from whoosh.searching import Searcher

from whoosh_htmlstrip import HTML, HTMLSearcher, Page, PageIndex, strip_html
from whoosh_htmlstrip.app import create_app

from .relevance import index_of, labelled_queries, pages_of


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def questions_in(pages: dict[str, str]) -> list[str]:
    headings = (e.text for source in pages.values() for e in Page(source).select("h1, h2, h3, h4"))
    return sorted({text for heading in headings if (text := heading.rstrip("¶")).endswith("?")})


def stock_searcher(pages: dict[str, str], folder: str) -> Searcher:
    index = create_in(folder, Schema(path=ID(stored=True), body=TEXT(stored=True)))
    with index.writer() as writer:
        for path, source in pages.items():
            writer.add_document(
                path=path, body=strip_html(source, include="main, [role=main]").text
            )
    return index.searcher()


def stock_search(searcher: Searcher, text: str) -> list[str]:
    parser = QueryParser("body", searcher.schema, group=OrGroup)
    words = " ".join(re.findall(r"\w+", text.lower()))
    return [hit.highlights("body") for hit in searcher.search(parser.parse(words), limit=10)]


def time_queries(kind: str, texts: list[str], index: PageIndex, stock: Searcher) -> None:
    searches = {
        "PageIndex": index.search,
        "with fragments": lambda text: index.search(text).as_json(),
        "stock Whoosh": partial(stock_search, stock),
    }
    times = {name: [] for name in searches}
    for text in texts:
        for name, search in searches.items():
            times[name].append(seconds(partial(search, text)))
    medians = {name: statistics.median(times[name]) for name in times}
    figures = (
        f"{name} {median * 1000:.0f} ms ({median / medians['stock Whoosh']:.2f}×)"
        for name, median in medians.items()
    )
    print(f"{len(texts)} {kind}, median: {', '.join(figures)}")


def costly_texts(questions: list[str]) -> list[str]:
    words = Counter(re.findall("[a-z]+", " ".join(questions))).most_common(150)
    common = [word for word, _ in words]
    pairs = list(product(["the", "a", "of", "to", "is", "in", "and"], repeat=2))
    texts = [
        ["a.s*"],
        ["the-s*"],
        [f"the-{letter}*" for letter in ascii_lowercase * 2],
        [f"{letter}*" for letter in ascii_lowercase * 4],
        [f"{word[:3]}~2" for word in common if len(word) > 2],
        [word for word in common if len(word) > 3],
        [word[::-1] for word in common],
        [f"{one}-{other}" for one, other in pairs],
        [f"*{one}*{other}*" for one, other in pairs],
        [f"*{one}*{other}" for one, other in product("eat", ascii_lowercase)],
        [f'"{one} {other}" OR' for one, other in pairs],
        [f'"{one} {other}"~99' for one, other in pairs],
        [f"{one} OR {other}" for one, other in pairs],
        ["file", *(f'-"{one} {other}"' for one, other in pairs)],
        [f"NOT {letter}*" for letter in ascii_lowercase],
        ['"', *["the"] * 70, '"~50'],
        list("0123456789" * 15),
    ]
    return [" ".join(words) for words in texts]


def field_searcher(pages: dict[str, str], folder: str) -> HTMLSearcher:
    index = create_in(folder, Schema(body=HTML(include="main, [role=main]")))
    with index.writer() as writer:
        for source in pages.values():
            writer.add_document(body=source)
    return HTMLSearcher(index)


def time_costly_texts(index: PageIndex, searcher: HTMLSearcher, questions: list[str]) -> None:
    """Time each text just after opening the index, so that no postings are at hand."""

    def cold(request: Callable[[str], object], text: str) -> float:
        request(text)
        index.close()
        index.search("heron")
        return seconds(partial(request, text))

    client = create_app(index).test_client()
    requests = {
        "search": index.search,
        "passages": index.passages,
        "box.json": lambda text: client.get("/-/box.json", query_string={"q": text, "lang": "de"}),
        "ask": partial(searcher.ask, "body"),
        "ask with snippets": lambda text: [
            hit.highlights("body") for hit in searcher.ask("body", text)
        ],
    }
    for name, request in requests.items():
        ordinary = statistics.median(cold(request, text) for text in questions[::8])
        cost, text = max((cold(request, text), text) for text in costly_texts(questions))
        print(f"{name}: the costliest text, {text[:30]!r}, takes {cost / ordinary:.1f} questions")


def time_writers(pages: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        bulk = seconds(lambda: index_of(pages, ours).close())
        with patch(
            "whoosh_htmlstrip.page_index.store.building.HTMLWriter", lambda index: index.writer()
        ):
            stock = seconds(lambda: index_of(pages, theirs).close())
    print(f"indexing {len(pages)} pages: {bulk:.1f} s, and {stock:.1f} s with Whoosh's own writer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path, help="a folder of HTML")
    parser.add_argument("index", help="a pattern for its index's pages, such as 'genindex*.html'")
    arguments = parser.parse_args()

    pages = pages_of(arguments.manual, arguments.index)
    names = list(labelled_queries(arguments.manual, arguments.index, 200))
    with (
        tempfile.TemporaryDirectory() as ours,
        tempfile.TemporaryDirectory() as theirs,
        tempfile.TemporaryDirectory() as with_the_field,
        index_of(pages, ours) as index,
        field_searcher(pages, with_the_field) as searcher,
        stock_searcher(pages, theirs) as stock,
    ):
        time_queries("questions", questions_in(pages), index, stock)
        time_costly_texts(index, searcher, questions_in(pages))
        time_queries("names", names, index, stock)
    time_writers(pages)


if __name__ == "__main__":
    main()
