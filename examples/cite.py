"""From a question to its best passages with their links, and from a quotation to its page."""

import argparse
import tempfile
from pathlib import Path

from w3lib.encoding import html_to_unicode

from whoosh_htmlstrip import Page, PageIndex, mark_spans

MENUS = "nav, footer"


def main(folder: Path, question: str, quotation: str | None, output: Path) -> None:
    files = {file.as_uri(): file for file in sorted(folder.resolve().rglob("*.html"))}
    sources = {url: html_to_unicode(None, file.read_bytes())[1] for url, file in files.items()}
    with tempfile.TemporaryDirectory() as scratch, PageIndex(scratch, exclude=MENUS) as pages:
        with pages.writer() as writer:
            for url, source in sources.items():
                writer.put(url, source)
        passages = pages.passages(question, top=3, maxchars=400)
    if not passages:
        raise SystemExit("No page answers that.")
    for passage in passages:
        print(f"{' › '.join(passage.path)}\n{passage.page}{passage.fragment}\n{passage.text}\n")

    # A person or a model quotes a passage, seldom with its very spaces, quotes and capitals.
    quotation = quotation or passages[0].text.splitlines()[-1].lower()
    for url in dict.fromkeys(passage.page for passage in passages):
        page = Page(sources[url])
        if spans := page.locate(quotation):
            marked = mark_spans(page.source, [page.text_span(*span) for span in spans])
            output.write_text(marked, "utf-8-sig")  # The signature overrides the page's charset.
            print(f"The quotation is at {url}{page.fragment(*spans[0])}\nand marked in {output}")
            return
    raise SystemExit("The quotation is in none of those pages.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).with_name("pages"))
    parser.add_argument("question", nargs="?", default="where do herons hunt in hard weather?")
    parser.add_argument("--quotation", help="by default, the last line of the best passage")
    parser.add_argument("--output", type=Path, default="cited.html", help="for the marked page")
    main(**vars(parser.parse_args()))
