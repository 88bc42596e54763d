"""Counting work without a clock, so that a test can tell linear from quadratic on any machine."""

import ctypes
import importlib.util
import re
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import whoosh_htmlstrip
from whoosh_htmlstrip.core.page import rules
from whoosh_htmlstrip.core.scan import syntax

PACKAGE = Path(whoosh_htmlstrip.__file__).parent


class Meter:
    """A step is a line of our Python, or a character that a search of ours passes over."""

    steps = 0

    def count(self, work):
        def on_line(frame, event, argument):
            self.steps += 1
            return on_line

        def on_call(frame, event, argument):
            return on_line if frame.f_code.co_filename.startswith(package) else None

        package, self.steps, before = str(PACKAGE), 0, sys.gettrace()
        sys.settrace(on_call)
        try:
            work()
        finally:
            sys.settrace(before)
        return self.steps


class _MeteredPattern:
    def __init__(self, pattern, meter):
        self._pattern, self._meter = pattern, meter

    def __getattr__(self, name):
        return getattr(self._pattern, name)

    def search(self, text, start=0, end=sys.maxsize):
        found = self._pattern.search(text, start, end)
        self._meter.steps += max((found.end() if found else min(end, len(text))) - start, 0)
        return found

    def match(self, text, start=0, end=sys.maxsize):
        found = self._pattern.match(text, start, end)
        self._meter.steps += found.end() - found.start() if found else 0
        return found

    def finditer(self, text, start=0, end=sys.maxsize):
        for found in self._pattern.finditer(text, start, end):
            self._meter.steps += found.end() - start
            start = found.end()
            yield found
        self._meter.steps += max(min(end, len(text)) - start, 0)


@contextmanager
def metered():
    meter, plain_init = Meter(), syntax.Syntax.__init__

    class Source(str):
        def find(self, wanted, start=0):
            found = super().find(wanted, start)
            meter.steps += (len(self) if found < 0 else found) - start
            return found

    def compile_metered(*arguments):
        return _MeteredPattern(re.compile(*arguments), meter)

    def forget_compiled_patterns():
        rules.rules_for.cache_clear()
        syntax._end_tag_pattern.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        for name, module in list(sys.modules.items()):
            for attribute, value in (
                vars(module).items() if name.startswith("whoosh_htmlstrip.") else ()
            ):
                if isinstance(value, re.Pattern):
                    patch.setattr(module, attribute, _MeteredPattern(value, meter))
        for module in rules, syntax:
            patch.setattr(module, "re", SimpleNamespace(**vars(re) | {"compile": compile_metered}))
        patch.setattr(
            syntax.Syntax, "__init__", lambda self, source: plain_init(self, Source(source))
        )
        forget_compiled_patterns()
        yield meter
    forget_compiled_patterns()


_C_METER = """
#include <string.h>
long steps;
void __sanitizer_cov_trace_pc(void) { steps++; }
void *metered_memchr(const void *bytes, int wanted, size_t size) {
    char *found = memchr(bytes, wanted, size);
    steps += found ? found - (const char *)bytes : size;
    return found;
}
"""


def metered_twin(path, folder, edit=str):
    """A C twin built so that it counts its basic blocks, and that count."""
    (folder / "meter.c").write_text(_C_METER)
    (folder / path.name).write_text(edit(path.read_text("utf-8")), "utf-8")
    built = folder / f"{path.stem}.so"
    includes = f"-I{sysconfig.get_path('include')}", f"-I{path.parent}"
    metering = "-fsanitize-coverage=trace-pc", "-Dmemchr=metered_memchr"
    for arguments in (
        ["-c", "meter.c"],
        ["-shared", *includes, *metering, path.name, "meter.o", "-o", built],
    ):
        subprocess.run(["gcc", "-fPIC", *arguments], cwd=folder, check=True)
    spec = importlib.util.spec_from_file_location(path.stem, built)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module, ctypes.c_long.in_dll(ctypes.CDLL(str(built)), "steps")
