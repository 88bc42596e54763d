"""Run hostile pages through every stage at two sizes, under a cap on memory. Needs Linux.

python -m benchmarks.hostile [--megabytes 50] [SHAPE ...]
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

from tests.hostile import SHAPES, STAGES, page_of

CAP_PER_PAGE_BYTE = 100
CAP_FOR_PYTHON = 500_000_000


def measure(shape: str, size: int) -> list[float]:
    """The seconds for each stage, then the peak of extra memory in megabytes."""
    cap = CAP_FOR_PYTHON + CAP_PER_PAGE_BYTE * size
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    page, figures = page_of(shape, size), []
    for stage in STAGES.values():
        start = time.process_time()
        stage(page)
        figures.append(time.process_time() - start)
    return [*figures, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--megabytes", type=float, default=50)
    arguments = parser.parse_args()
    size = int(arguments.megabytes * 1e6)
    print("Seconds or megabytes at full size, and the multiple of the same at a tenth of the size")
    print(" " * 20 + "".join(f"{name:>14}" for name in [*STAGES, "memory"]))
    for shape in arguments.shapes:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            small, large = pool.map(measure, [shape] * 2, [size // 10, size])
        cells = (f"{b:9.2f}{b / max(a, 1e-6):4.0f}x" for a, b in zip(small, large, strict=True))
        print(f"{shape:20}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
