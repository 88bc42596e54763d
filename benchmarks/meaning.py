"""What search by meaning gains and costs: `python -m benchmarks.meaning MANUAL`.

The manual is PostgreSQL 15's. The questions in `questions.json` are model-written and
model-labelled, in the words of someone who has not read it.
"""

import json
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from whoosh_htmlstrip import PageIndex

from .page_index import seconds
from .relevance import index_of, pages_of

QUESTIONS = json.loads(Path(__file__).with_name("questions.json").read_bytes())


def compare(folder: str) -> None:
    with PageIndex(folder, meaning=True) as both, PageIndex(folder, meaning=False) as words:
        for name, index in ("words", words), ("words and meaning", both):
            ranks, times = [], []
            for question, right in QUESTIONS.items():
                paths = (result.path for result in index.search(question).results)
                ranks.append(next((1 / n for n, path in enumerate(paths, 1) if path in right), 0))
                times.append(seconds(partial(index.search, question)))
            rank, time = statistics.mean(ranks), statistics.median(times)
            print(f"{name}: rank {rank:.2f}, {time * 1000:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        index_of(pages_of(Path(sys.argv[1]), "bookindex.html"), folder).close()
        print(f"embedding: {seconds(lambda: PageIndex(folder, meaning=True).close()):.0f} s")
        compare(folder)


if __name__ == "__main__":
    main()
