import json
import os
import shutil
import threading
from contextlib import ExitStack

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

    def run(name, *arguments, **options):
        arguments = [name, "--index", str(location), *map(str, arguments)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    return run


@pytest.fixture
def publish(site, command):
    """Write pages, named without their suffix, and index the site."""

    def write(*flags, **pages):
        for name, source in pages.items():
            (site / f"{name}.html").write_text(source, "utf-8")
        return command("index", site, *flags)

    return write


@pytest.fixture
def answer(command):
    return lambda query: json.loads(command("search", "--json", "--", query).stdout)


@pytest.fixture
def found(answer):
    return lambda query: sorted(result["path"] for result in answer(query)["results"])


@pytest.fixture
def start_server():
    with ExitStack() as running:

        def start(app):
            server = make_server("127.0.0.1", 0, app, threaded=True)
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            running.callback(server.shutdown)
            return f"http://127.0.0.1:{server.port}"

        yield start


@pytest.fixture
def server(start_server, location):
    return start_server(create_app(location))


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
        # Playwright turns off the cache that people's Back button uses.
        yield playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=["--disable-back-forward-cache"]
        )


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()
