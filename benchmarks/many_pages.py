"""What sorting, counts and `where` add to a search: `python -m benchmarks.many_pages`.

The pages are made up, and every one has the word. They are timed in turn, in CPU time.
"""

import random
import statistics
import tempfile
from datetime import datetime, timedelta

from whoosh.fields import DATETIME, ID

from whoosh_htmlstrip import PageIndex

from .page_index import seconds

PAGES = 10_000


def fill(pages: PageIndex) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    with pages.writer() as writer:
        for number in range(PAGES):
            texts = (" ".join(chance.choices(words, k=count)) for count in (3, 60, 2, 60))
            source = "<h1>{}</h1><p>{} heron.<h2>{}</h2><p>{}.".format(*texts)
            updated = datetime(2020, 1, 1) + timedelta(minutes=chance.randrange(10**6))
            writer.put(str(number), source, team=str(number % 10), updated=updated)


def main() -> None:
    fields = {"team": ID(stored=True), "updated": DATETIME(stored=True)}
    with tempfile.TemporaryDirectory() as folder, PageIndex(folder, fields=fields) as pages:
        fill(pages)
        works = {
            "search": lambda: pages.search("heron"),
            "sorted": lambda: pages.search("heron", sort="-updated"),
            "with counts": lambda: pages.search("heron").counts("team"),
            "where admits a tenth": lambda: pages.search("heron", where={"team": "3"}),
            "browse, sorted": lambda: pages.browse(sort="-updated"),
        }
        rounds = [list(map(seconds, works.values())) for _ in range(11)]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    for name, median in zip(works, medians, strict=True):
        print(f"{name}: {median * 1000:.0f} ms, {median / medians[0]:.2f} searches")


if __name__ == "__main__":
    main()
