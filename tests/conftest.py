import os
import re
import shutil
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

from whoosh_htmlstrip.core import twins

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.invariants")


READS_HTML = re.compile(
    r"tests\.(scan|page|test_cases|test_hostile|analysis\.test_structure|highlight\.test_marks)"
)
"""These run on both twins, and the rest on the one that is in use. CI checks that it is C."""


def pytest_generate_tests(metafunc):
    both = ["python"] if READS_HTML.match(metafunc.module.__name__) else []
    names = list(dict.fromkeys([twins.SCANNER, *both]))
    metafunc.parametrize("scanner_in_use", names, indirect=True, scope="session")


@pytest.fixture(scope="session", autouse=True)
def scanner_in_use(request):
    """It holds in subprocesses too."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "python":
            patch.setattr(twins, "_compiled", {})
            patch.setenv("WHOOSH_HTMLSTRIP_PURE", "1")
        yield request.param


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    program = shutil.which(request.param) or shutil.which(f"{request.param}-esr")
    if not (program and find_spec("playwright")):
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up(f"needs {request.param} on PATH, and the playwright package")
    from playwright.sync_api import sync_playwright

    options = {
        # Playwright turns off the cache that people's Back button uses.
        "chromium": {"ignore_default_args": ["--disable-back-forward-cache"]},
        "firefox": {"channel": "moz-firefox"},  # The stock one, and not Playwright's own build.
    }[request.param]
    with sync_playwright() as playwright:
        launched = getattr(playwright, request.param).launch(executable_path=program, **options)
        yield launched
        launched.close()


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        context.set_default_timeout(15_000)
        yield context.new_page()
