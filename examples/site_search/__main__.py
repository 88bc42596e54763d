"""The `whoosh-htmlstrip` command, which with no arguments serves the bundled pages."""

import argparse
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.app import create_app

BUNDLED_PAGES = Path(__file__).resolve().parent.parent / "pages"
SUGGESTIONS = ["heron", '"low tide"', "creme brulee", "lighthuose", "what if I am cut off?"]


def serve_bundled_pages(port: int) -> None:
    with tempfile.TemporaryDirectory() as location:
        command = [sys.executable, "-m", "whoosh_htmlstrip"]
        subprocess.run([*command, "index", str(BUNDLED_PAGES), "--index", location], check=True)
        with PageIndex(location) as pages:
            app = create_app(pages)
            # They are our own pages, and their search box is a script.
            app.config.update(TRUST=True, SUGGESTIONS=SUGGESTIONS)
            app.run(host="127.0.0.1", port=port, debug=False, load_dotenv=False)


def main() -> None:
    if sys.argv[1:] and not sys.argv[1].startswith("--port"):
        runpy.run_module("whoosh_htmlstrip", run_name="__main__")
        return
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, default=8000)
    options, others = parser.parse_known_args()
    if others:
        parser.error("with a command, --port goes after `serve`")
    if not 0 <= options.port <= 65535:
        parser.error("--port is a number from 0 to 65535")
    serve_bundled_pages(options.port)


if __name__ == "__main__":
    main()
