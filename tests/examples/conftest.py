import os
import shutil
import threading

import pytest
from click.testing import CliRunner
from werkzeug.serving import make_server

from examples.site_search.__main__ import main
from examples.site_search.web import create_app


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def location(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def command(location):
    """Run site_search's command line on the test's own index."""

    def run(*arguments, **options):
        arguments = [*map(str, arguments), "--index", str(location)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    return run


@pytest.fixture
def server(location):
    server = make_server("127.0.0.1", 0, create_app(location), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        chromium = None
    if not chromium:
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up("needs chromium on PATH, and the playwright package")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()
