"""The command line."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import click

from whoosh_htmlstrip import Snippet, strip_html

from . import indexing, searching
from .matching import BadQuery
from .storage import IndexProblem
from .upgrade import open_site

BUNDLED_PAGES = Path(__file__).resolve().parent.parent / "pages"
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def check_selector(context: click.Context, option: click.Option, value: str | None) -> str | None:
    try:
        strip_html("", **{option.name: value or None})
    except ValueError as error:
        raise click.UsageError(f"--{error}") from None
    return value


location_option = click.option(
    "--index",
    "location",
    type=click.Path(file_okay=False, path_type=Path),
    default=".site-index",
    show_default=True,
    help="The folder that holds the index.",
)
exclude_option = click.option(
    "--exclude", callback=check_selector, help="Elements to leave out, such as 'nav, footer'."
)
include_option = click.option(
    "--include",
    callback=check_selector,
    help="The only elements to index, or '' for all.  [default: auto, the main content]",
)
processes_option = click.option(
    "--processes", type=click.IntRange(min=1), help="How many read pages.  [default: one a core]"
)
port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (BadQuery, IndexProblem) as problem:
            raise click.ClickException(str(problem)) from None


@click.group(cls=Commands, invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    """Search a folder of HTML. With no command, serve the bundled pages."""
    if context.invoked_subcommand is None:
        with tempfile.TemporaryDirectory() as location:
            context.invoke(serve, folder=BUNDLED_PAGES, location=Path(location))


@main.command("index")
@click.argument("folder", type=FOLDER)
@exclude_option
@include_option
@processes_option
@location_option
def index_folder(
    folder: Path, exclude: str | None, include: str | None, processes: int | None, location: Path
) -> None:
    """Index FOLDER's new and changed pages, and forget its deleted ones."""
    site = indexing.site_for(location, folder, exclude=exclude, include=include)
    report = indexing.update(location, site, processes)
    for path, reason in report.skipped.items():
        click.echo(f"Skipped {printable(path)}: {reason}", err=True)
    unlisted = ", ".join(f"{count} {reason}" for reason, count in sorted(report.unlisted.items()))
    click.echo(
        f"{report.indexed} indexed, {report.unchanged} unchanged, {report.removed} removed, "
        f"{len(report.skipped) + report.unlisted.total()} skipped"
        + f" ({unlisted})"
        * bool(unlisted)
    )


@main.command()
@click.argument("query", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--page", "number", type=click.IntRange(min=1), default=1, help="Which ten results.")
@location_option
def search(query: tuple[str, ...], as_json: bool, number: int, location: Path) -> None:
    """Print the pages that match QUERY."""
    with open_site(location) as reader:
        page = searching.search(reader, " ".join(query), number)
    if as_json:
        click.echo(json.dumps(page.as_json(), indent=2))
        return
    for result in page.results:
        click.echo(f"{click.style(printable(result.title), bold=True)}  {printable(result.path)}")
        for snippet in result.snippets:
            click.echo(f"  {coloured(snippet)}")
        click.echo()
    click.echo(
        f"{page.total} found" + f", page {page.number} of {page.last_number}" * bool(page.total)
    )
    if page.did_you_mean:
        click.echo(f"Did you mean: {printable(page.did_you_mean)}", err=True)


@main.command()
@click.argument("folder", type=FOLDER, required=False)
@exclude_option
@include_option
@processes_option
@location_option
@port_option
@click.option("--trust", is_flag=True, help="Let the site's scripts run. For your own site only.")
@click.pass_context
def serve(
    context: click.Context,
    folder: Path | None,
    location: Path,
    port: int,
    trust: bool,
    **options: Any,
) -> None:
    """Serve the search page on this machine. Given a FOLDER, index that first."""
    if folder:
        context.invoke(index_folder, folder=folder, location=location, **options)
    elif options["exclude"] or options["include"]:
        raise click.UsageError("--exclude and --include apply to indexing, so they need a FOLDER")
    with open_site(location):  # Say now what is wrong with it, or upgrade it.
        pass
    from .web import create_app  # Flask takes longer to import than a search to run.

    create_app(location, trust=trust).run(host="127.0.0.1", port=port, debug=False)


def printable(text: str) -> str:
    """Keep a page's control characters from commanding the terminal."""
    return re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def coloured(snippet: Snippet) -> str:
    text = printable(snippet.text)
    for start, end in reversed(snippet.matches):
        text = text[:start] + click.style(text[start:end], fg="yellow", bold=True) + text[end:]
    return text


if __name__ == "__main__":
    main()
