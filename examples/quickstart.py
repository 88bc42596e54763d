"""Index a folder of HTML in memory, ask it a question, and print the answers' snippets."""

import argparse
import signal
import sys
from pathlib import Path
from uuid import uuid4

from w3lib.encoding import html_to_unicode
from whoosh.fields import STORED, Schema
from whoosh.filedb.filestore import RamStorage

from whoosh_htmlstrip import HTML, HTMLSearcher


def main(folder: Path, query: str, lang: str | None = None) -> None:
    schema = Schema(path=STORED, body=HTML(exclude="nav"))
    # In-memory indexes of one name share a scratch folder, even across processes.
    index = RamStorage().create_index(schema, indexname=uuid4().hex)
    with index.writer() as writer:
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() not in (".html", ".htm", ".xhtml"):
                continue
            try:
                _, source = html_to_unicode(None, path.read_bytes())
            except OSError as error:
                print(f"Skipped {path}: {error.strerror}", file=sys.stderr)
            else:
                writer.add_document(path=path.relative_to(folder).as_posix(), body=source)
    if index.is_empty():
        sys.exit(f"There are no HTML files in {folder}")

    with HTMLSearcher(index) as searcher:
        results = searcher.ask("body", query, lang=lang, limit=5)
        print(f"{len(results)} of {index.doc_count()} pages match {query}")
        for hit in results:
            print(f"\n{hit['path']}\n  {hit.highlights('body', top=2)}")


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly under `| head`.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).with_name("pages"))
    parser.add_argument("query", nargs="?", default="when do herons hunt voles?")
    parser.add_argument("--lang", help="the pages' language, such as de; English by default")
    main(**vars(parser.parse_args()))
