"""Time a page of search results with snippets, against stock Whoosh on the stripped text.

python benchmarks/snippets.py FOLDER

For each of five common words, a round searches, loads the ten best pages and highlights them.
"""

import argparse
import re
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

from run import build_index, race
from w3lib.encoding import html_to_unicode
from whoosh.analysis import StandardAnalyzer
from whoosh.fields import TEXT
from whoosh.highlight import ContextFragmenter, Highlighter
from whoosh.index import Index
from whoosh.query import Term

from whoosh_htmlstrip import HTML, HTMLHighlighter, HTMLStripAnalyzer, strip_html

EVERY_NTH_PAGE = 6
RANKS_OF_WORDS = (10, 30, 100, 300, 1000)
FIELDS = {
    "HTML()": HTML(),
    "TEXT(HTMLStripAnalyzer())": TEXT(HTMLStripAnalyzer(), stored=True),
    "TEXT(HTMLStripAnalyzer(), chars=True)": TEXT(HTMLStripAnalyzer(), stored=True, chars=True),
    'HTML(lang="en")': HTML(lang="en"),
    'HTML(lang="en", chars=True)': HTML(lang="en", chars=True),
}


def common_words(texts: list[str]) -> list[str]:
    """Return five words of four letters or more, from the very common to the fairly common."""
    counts = Counter(token.text for text in texts for token in StandardAnalyzer()(text))
    words = [word for word, _ in counts.most_common() if re.fullmatch(r"\w{4,}", word)]
    return [words[rank] for rank in RANKS_OF_WORDS if rank < len(words)]


def show_results(ix: Index, highlighter: Highlighter, words: list[str]) -> None:
    with ix.searcher() as searcher:
        for word in words:
            results = searcher.search(Term("body", word), limit=10)
            results.highlighter = highlighter
            for hit in results:
                hit.highlights("body")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.html"))[::EVERY_NTH_PAGE]
    if not paths:
        parser.error(f"no .html files in {arguments.folder}")
    pages = [html_to_unicode(None, path.read_bytes())[1] for path in paths]
    texts = [strip_html(page).text for page in pages]
    words = common_words(texts)
    print(f"{len(pages)} pages; words: {', '.join(words)}")

    with tempfile.TemporaryDirectory() as folder:
        # By default Whoosh gives up after 32,768 characters, and so misses the later matches.
        stock = Highlighter(ContextFragmenter(charlimit=None))
        plain = build_index(folder, texts, TEXT(stored=True))
        contenders = {"stock": partial(show_results, plain, stock, words)}
        for name, field in FIELDS.items():
            ix = build_index(folder, pages, field)
            contenders[name] = partial(show_results, ix, HTMLHighlighter(), words)
        times = race(contenders, arguments.rounds)
    print(f"  stock Whoosh on stripped text: {median(times['stock']) * 1000:.0f} ms a round")
    for name in FIELDS:
        print(f"  {name}: {times['stock'] / times[name]:.2f}x its speed")


if __name__ == "__main__":
    main()
