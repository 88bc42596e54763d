"""Change the library in small ways, and count how many of the changes the tests notice.

python -m fuzz.mutate [--again] [--slice START END] [PART_OF_A_PATH ...]

The changes are mutmut's. Its own runner takes hours on this suite, so here each mutant takes the
place of one function's code in a forked process, and meets only the tests that reach its line,
likeliest first. Survivors are listed in build/mutants.txt; --again tries only those.
"""

import argparse
import gc
import importlib
import json
import os
import pickle
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import coverage
import libcst as cst
import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings
from libcst import matchers
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

PACKAGE = Path("whoosh_htmlstrip").resolve()
RESULTS, SURVIVORS = Path("build/mutants.json"), Path("build/mutants.txt")
TESTED = "analysis app highlight internals page scan search search_box sites"
TESTED += " examples/test_haystack.py"
TESTS = [f"tests/{part}" for part in TESTED.split()]
TESTS += ["--ignore", "tests/app/test_browser.py"]
TESTS += [str(path) for path in Path("tests").glob("test_*.py") if path.stem != "test_hostile"]
TOO_SLOW = "mypy thousand leaks environment the_example reindex chromium firefox"
TESTS += ["-k", f"not ({' or '.join(TOO_SLOW.split())})"]
RUN_ON_IMPORT = {"grammar.py": "tests/page/test_nesting.py", "twins.py": "tests/scan/test_twins.py"}
"""A mutant of these files needs a fresh process, and meets these tests there."""
PATIENCE = 12
"""A mutant that outlives this many seconds' worth of its tests counts as a survivor."""


class Mutant(NamedTuple):
    path: Path
    module: cst.Module
    function: cst.FunctionDef
    lines: range
    """Those of the function, with its decorators."""
    line: int
    node: cst.CSTNode
    replacement: cst.CSTNode
    name: str


def mutants_in(path: Path) -> Iterator[Mutant]:
    wrapper = MetadataWrapper(cst.parse_module(path.read_text("utf-8")))
    places, code = wrapper.resolve(PositionProvider), wrapper.module.code_for_node
    classes = [node.body for node in wrapper.module.body if isinstance(node, cst.ClassDef)]
    seen: Counter[str] = Counter()
    for function in (node for scope in (wrapper.module, *classes) for node in scope.body):
        if not isinstance(function, cst.FunctionDef):
            continue
        first = [*function.decorators, function][0]
        lines = range(places[first].start.line, places[function].end.line + 1)
        # Annotations and docstrings don't run.
        inert = matchers.Annotation() | matchers.Expr(matchers.SimpleString())
        skipped = {
            inner
            for node in matchers.findall(function.body, inert)
            for inner in matchers.findall(node, ~matchers.Module())
        }
        for node in matchers.findall(function.body, ~matchers.Module()):
            for kind, _, operator in mutation_operators if node not in skipped else ():
                for new in operator(node) if isinstance(node, kind) else ():
                    change = " ".join(f"{code(node)} -> {code(new)}".split())
                    name = f"{path.relative_to(PACKAGE)} {function.name.value}: {change}"
                    seen[name] += 1
                    line = places[node].start.line
                    yield Mutant(
                        path,
                        wrapper.module,
                        function,
                        lines,
                        line,
                        node,
                        new,
                        f"{name} #{seen[name]}",
                    )


def plant(mutant: Mutant, function: FunctionType) -> None:
    changed = mutant.function.deep_replace(mutant.node, mutant.replacement)
    source = textwrap.indent(cst.Module([changed]).code, " ")
    try:
        code = compile(f"class _:\n{source}", str(mutant.path), "exec")  # super() needs a class.
    except SyntaxError:
        os._exit(1)  # No test could pass.
    for name in "_", mutant.function.name.value:
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
    if code.co_freevars == function.__code__.co_freevars:  # Otherwise it survives unplanted.
        function.__code__ = code


def fails_in_a_copy(mutant: Mutant) -> bool:
    with tempfile.TemporaryDirectory() as copy:
        for folder in PACKAGE.name, "tests", "examples":
            shutil.copytree(folder, Path(copy, folder))
        changed = mutant.module.deep_replace(mutant.node, mutant.replacement)
        Path(copy, mutant.path.relative_to(PACKAGE.parent)).write_text(changed.code, "utf-8")
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-x",
            "--tb=no",
            "-k",
            "not python",
            RUN_ON_IMPORT[mutant.path.name],
        ]
        try:
            run = subprocess.run(command, cwd=copy, capture_output=True, timeout=120)
        except subprocess.TimeoutExpired:  # An endless loop.
            return True
        return run.returncode != 0


def in_a_fork(work: Callable[[], Any]) -> Any:
    """Raises what the work raises, or EOFError if its process is killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        with open(writing, "wb") as pipe:
            try:
                pickle.dump(work(), pipe)
            except Exception as error:
                pickle.dump(error, pipe)
        os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    if isinstance(result := pickle.loads(answer), Exception):
        raise result
    return result


def passes(test: pytest.Item) -> bool:
    return not any(report.failed for report in runtestprotocol(test, log=False))


def survey(tests: list[pytest.Item]) -> tuple[list[float], dict[str, dict[int, list[str]]]]:
    """Each test's seconds, and the numbers of the tests that reach each line of each file."""
    from whoosh_htmlstrip.core.folding import _SHAPES

    caches = [
        c
        for c in gc.get_objects()
        if type(c) is type(cache(id)) and c.__module__.startswith(PACKAGE.name)
    ]
    meter, seconds = coverage.Coverage(data_file=None, include=f"{PACKAGE}/*"), []
    meter.start()
    for number, test in enumerate(tests):
        meter.switch_context(str(number))
        for forget in _SHAPES.clear, *(c.cache_clear for c in caches):
            forget()
        start = time.process_time()
        assert passes(test), f"{test.nodeid} fails with no mutant"
        seconds.append(time.process_time() - start)
    meter.stop()
    data = meter.get_data()
    return seconds, {path: data.contexts_by_lineno(path) for path in data.measured_files()}


class Runner:
    def __init__(self, mutants: list[Mutant], killed: dict[str, bool]) -> None:
        self.mutants, self.killed = mutants, killed
        self.killers: Counter[tuple[object, int]] = Counter()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # The Python twins' own tests reach their lines. The rest need to run only once.
        self.tests = [
            t for t in session.items if "[c" in t.name or re.match("tests/(scan|page)/", t.nodeid)
        ]
        self.seconds, self.reach = in_a_fork(lambda: survey(self.tests))
        for path in {mutant.path for mutant in self.mutants}:  # Some are imported only when used.
            importlib.import_module(
                ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
            )
        functions = [f for f in gc.get_objects() if isinstance(f, FunctionType)]
        self.functions = {
            (f.__code__.co_filename, f.__code__.co_firstlineno): f
            for f in functions[::-1]
            if "<" not in f.__code__.co_qualname
        }
        gc.freeze()
        for count, mutant in enumerate(self.mutants, 1):
            self.killed[mutant.name] = self.kills(mutant)
            if count % 100 == 0 or count == len(self.mutants):
                self.report()
        return True

    def kills(self, mutant: Mutant) -> bool:
        if mutant.path.name in RUN_ON_IMPORT:
            return fails_in_a_copy(mutant)
        reach = self.reach.get(str(mutant.path), {})
        lines = reversed(range(mutant.lines.start, mutant.line + 1))
        numbers = next((reach[line] for line in lines if reach.get(line)), [])

        def cost(number: int) -> float:
            """A test is likelier to kill if it has before, or is for this package or file."""
            test, chance = self.tests[number].path, 1 + 1000 * self.killers[mutant.function, number]
            if test.parent.name == mutant.path.parent.name:
                chance *= 100 if mutant.path.stem in test.stem else 10
            return self.seconds[number] / chance

        order = sorted(map(int, filter(None, numbers)), key=cost)

        def first_failure() -> int | None:
            resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
            plant(mutant, self.functions[str(mutant.path), mutant.lines.start])
            for number in order:
                # An endless loop is stopped by this signal, and so counts as noticed.
                signal.setitimer(signal.ITIMER_PROF, 0.5 + 5 * self.seconds[number])
                if not passes(self.tests[number]):
                    return number
                if time.process_time() > PATIENCE:
                    break
            return None

        if not order:
            return False
        try:
            killer = in_a_fork(first_failure)
        except EOFError:
            return True
        self.killers[mutant.function, killer] += 1
        return killer is not None

    def report(self) -> None:
        RESULTS.write_text(json.dumps(self.killed))
        SURVIVORS.write_text(
            "".join(f"{n}\n" for n in sorted(self.killed) if not self.killed[n]), "utf-8"
        )
        dead, tried = sum(self.killed.values()), len(self.killed)
        print(f"{dead} of {tried} mutants die: {dead / tried:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=[""])
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--slice", nargs=2, type=int, default=[None], metavar=("START", "END"))
    arguments = parser.parse_args()
    paths = [
        p for p in sorted(PACKAGE.rglob("*.py")) if any(part in str(p) for part in arguments.parts)
    ]
    mutants = [mutant for path in paths for mutant in mutants_in(path)]
    random.Random(0).shuffle(mutants)  # So that any slice of them is a fair sample.
    mutants = mutants[slice(*arguments.slice)]
    RESULTS.parent.mkdir(exist_ok=True)
    before = json.loads(RESULTS.read_text()) if arguments.again else {}
    killed = {mutant.name: True for mutant in mutants if before.get(mutant.name)}
    print(f"{len(mutants)} mutants, {len(killed)} known to die", flush=True)

    settings.register_profile("no shrinking", phases=[Phase.explicit, Phase.generate])
    settings.load_profile("no shrinking")
    runner = Runner([mutant for mutant in mutants if mutant.name not in killed], killed)
    pytest.main([*TESTS, "-q", "--tb=no", "--capture=sys"], plugins=[runner])


if __name__ == "__main__":
    main()
