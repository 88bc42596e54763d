"""Write a page that shows one search three ways: stock Whoosh, our snippets, our marked page."""

import argparse
from html import escape
from pathlib import Path
from uuid import uuid4

from w3lib.encoding import html_to_unicode
from whoosh.analysis import StemFilter, StemmingAnalyzer
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.query import NullQuery
from whoosh.searching import Hit

from whoosh_htmlstrip import HTML, HTMLSearcher, UnicodeAnalyzer, mark_hit, snippets

TEMPLATE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>One search, three ways</title>
<style>
  body {{ max-width: 70rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui }}
  main {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 2rem }}
  h2 {{ font-size: 1.1rem }}
  p, iframe {{ border: 1px solid #ccc; border-radius: 6px; overflow-wrap: anywhere }}
  p {{ padding: 1rem }}
  iframe {{ width: 100%; height: 44rem }}
  .match {{ background: mark; font-weight: inherit }}
</style>
<h1>Searching {name} for <i>{query}</i></h1>
<main>
<div>
<h2>1. Stock Whoosh</h2>
<p id="stock">{stock}</p>
<h2>2. With <code>HTMLSearcher</code></h2>
<p id="snippets">{snippets}</p>
</div>
<div>
<h2>3. The page, from <code>mark_hit</code></h2>
<iframe sandbox="allow-same-origin" title="The marked page" srcdoc="{marked}"></iframe>
</div>
</main>
<script>
  // The frame runs no scripts, so this page scrolls it: to the best match, or if that is hidden,
  // to the first mark that shows.
  function showAMark() {{
    const page = document.querySelector("iframe").contentDocument;
    const best = page.getElementById("best-match");
    const marks = [...(best ? [best] : []), ...page.querySelectorAll("mark[data-match]")];
    for (let box = best; (box = box?.parentElement?.closest("details")); ) box.open = true;
    const {{ scrollX, scrollY }} = window;
    marks.find((mark) => mark.checkVisibility({{ visibilityProperty: true }}))
      ?.scrollIntoView({{ block: "center", behavior: "instant" }});
    window.scrollTo(scrollX, scrollY);  // That scrolls every ancestor, and we are one.
  }}
  window.addEventListener("load", showAMark);
</script>
"""


def marked_page(hit: Hit) -> str:
    """The page with its marks, and an id on the match that the best snippet shows."""
    best = snippets(hit, "ours", top=1)
    return mark_hit(
        hit,
        "ours",
        first_id="best-match",
        id_from=best[0].source_span[0] if best else 0,
        numbered=True,
        wrap="span",  # Without it, a mark in a flex parent would lose the spaces beside it.
    )


def compare(page: Path, source: str, query: str) -> str:
    schema = Schema(
        stock=TEXT(analyzer=StemmingAnalyzer(), stored=True),
        ours=HTML(UnicodeAnalyzer() | StemFilter(), exclude="nav"),
    )
    # In-memory indexes of one name share a scratch folder, even across processes.
    index = RamStorage().create_index(schema, indexname=uuid4().hex)
    with index.writer() as writer:
        writer.add_document(stock=source, ours=source)

    with index.searcher() as plain, HTMLSearcher(index) as searcher:
        try:
            stock, ours = plain.find("stock", query), searcher.find("ours", query)
        except Exception as error:  # Whoosh has no one error for a query that it can't run.
            raise ValueError(f"can't search for {query!r}: {error}") from None
        if ours.q is NullQuery:
            raise ValueError(f"the query {query!r} has no words")
        marked = marked_page(ours[0]) if ours else source
        return TEMPLATE.format(
            name=escape(page.name),
            query=escape(query),
            stock=stock[0].highlights("stock") if stock else "No match.",
            snippets=ours[0].highlights("ours") if ours else "No match.",
            # mark_hit() sanitizes nothing, so its page goes in a frame that runs no scripts.
            # The base lets the page find its styles and images.
            marked=escape(f'<base href="{page.resolve().as_uri()}">{marked}'),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "page",
        nargs="?",
        type=Path,
        default=Path(__file__).parent / "pages/birds/heron.html",
        help="the HTML file to search (default: a bundled page about herons)",
    )
    parser.add_argument(
        "query",
        nargs="?",
        default="tide OR café OR eels",
        help="what to search for, in Whoosh's query language (default: %(default)s)",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("highlighting.html"),
        help="the file to write (default: %(default)s)",
    )
    arguments = parser.parse_args()
    page, output = arguments.page, arguments.output
    try:
        _, source = html_to_unicode(None, page.read_bytes())
    except OSError as error:
        parser.error(f"can't read {page}: {error.strerror}")
    try:
        if output.exists() and output.samefile(page):
            parser.error(f"{output} is the page itself; give another --output")
        output.write_text(compare(page, source, arguments.query), "utf-8", errors="replace")
    except ValueError as error:
        parser.error(str(error))
    except OSError as error:
        parser.error(f"can't write {output}: {error.strerror}")
    print(f"Open {output.resolve().as_uri()}")


if __name__ == "__main__":
    main()
