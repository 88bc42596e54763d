import json
import threading
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from werkzeug.serving import make_server

from whoosh_htmlstrip.app import create_app
from whoosh_htmlstrip.app.commands import commands


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def location(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def command(location):
    """Run the command line on the test's own index."""

    def run(name, *arguments, **options):
        arguments = [name, "--index", str(location), *map(str, arguments)]
        return CliRunner().invoke(commands, arguments, catch_exceptions=False, **options)

    return run


@pytest.fixture
def publish(site, command):
    """Write pages, named without their suffix, and index the site."""

    def write(*flags, **pages):
        for name, source in pages.items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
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
def build(publish):
    return lambda files, *flags: publish(
        *flags, **{p.removesuffix(".html"): files[p] for p in files}
    )


@pytest.fixture
def ranked(answer):
    return lambda text: [result["path"] for result in answer(text)["results"]]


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
