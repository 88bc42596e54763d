"""Run hostile pages through every stage, and print what each costs.

python -m benchmarks.hostile [--megabytes 2] [--stage put] [SHAPE ...]
"""

import argparse
import tempfile
import time

from tests.hostile import SHAPES, STAGES, page_of, peak_memory
from whoosh_htmlstrip import PageIndex


def put(page: str) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        PageIndex(folder) as pages,
        pages.writer() as writer,
    ):
        writer.put("page", page)


STAGES["put"] = put


def seconds_for(stage: str, page: str) -> float:
    start = time.process_time()
    STAGES[stage](page)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--megabytes", type=float, default=2)
    parser.add_argument("--stage", action="append", choices=list(STAGES))
    arguments = parser.parse_args()
    stages = arguments.stage or list(STAGES)
    size = int(arguments.megabytes * 1e6)
    print("Seconds a megabyte; and, at a tenth of the size, peak memory over the page's size")
    print(" " * 22 + "".join(f"{name:>11}" for name in stages))
    for shape in arguments.shapes:
        page, tenth = page_of(shape, size), page_of(shape, size // 10)
        megabytes = len(page.encode()) / 1e6
        cells = (
            f"{seconds_for(stage, page) / megabytes:6.2f}{peak_memory(stage, tenth):4.0f}x"
            for stage in stages
        )
        print(f"{shape:22}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
