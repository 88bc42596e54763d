"""The command line has three commands: `index`, `search` and `serve`."""

import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from pathspec import GitIgnoreSpec

from whoosh_htmlstrip.core.page.matching import compile_selector

from .. import IndexProblem, PageIndex, Snippet
from . import create_app, indexing, messages
from .addresses import checked_base_url
from .files import Unreadable

_MOST_LINES = 20
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)


def _checked(check: Callable[[Any], Any]) -> Callable[..., Any]:
    """Return a callback that passes a flag's value through `check`, if the flag was given."""

    def callback(context: click.Context, option: click.Option, value: Any) -> Any:
        try:
            return None if value in (None, ()) else check(value)
        except ValueError as error:
            raise click.UsageError(f"{option.opts[0]}: {error}") from None

    return callback


def _selector(values: list[str]) -> str:
    """A flag that is given twice takes both selectors."""
    if selector := ", ".join(filter(None, values)):
        compile_selector(selector)
    return selector


def _patterns(values: list[str]) -> tuple[str, ...]:
    # A shell's "./name" is the one at the top, which .gitignore writes as "/name".
    patterns = tuple(re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in values if pattern)
    GitIgnoreSpec.from_lines(patterns)
    return patterns


def _boosts(values: list[str]) -> tuple[Any, ...]:
    boosts = []
    for value in filter(None, values):
        if not (found := re.fullmatch(r"(.+)=(\d{1,6}(?:\.\d*)?|\.\d+)", value)):
            raise ValueError(f"{value!r} is not like 'changes/=0.2'")
        boosts.append((*_patterns([found[1]]), float(found[2])))
    return tuple(boosts)


_location_option = click.option(
    "--index",
    "location",
    type=click.Path(file_okay=False, path_type=Path),
    default=".site-index",
    show_default=True,
    help="The folder that holds the index.",
)
_INDEXING_OPTIONS = [
    click.option(
        "--exclude",
        metavar="SELECTOR",
        multiple=True,
        callback=_checked(_selector),
        help="Elements to leave out beside the site's template, such as '.ad'. '' is none.",
    ),
    click.option(
        "--include",
        metavar="SELECTOR",
        multiple=True,
        callback=_checked(_selector),
        help="The only elements to index, or '' for all.  "
        "[default: auto, all but the site's template]",
    ),
    click.option(
        "--skip",
        metavar="PATTERN",
        multiple=True,
        callback=_checked(_patterns),
        help="Paths to leave out, as .gitignore writes them. '' is none.",
    ),
    click.option(
        "--boost",
        metavar="PATTERN=FACTOR",
        multiple=True,
        callback=_checked(_boosts),
        help="Paths that count for more or less, such as 'changes/=0.2'. '' is none.",
    ),
    click.option(
        "--synonyms",
        metavar="FILE",
        callback=_checked(lambda path: path and _FILE(path)),
        help="Words that find each other, in the format of Solr's synonyms.txt. '' is none.",
    ),
    click.option(
        "--keep-all/--no-keep-all",
        default=None,
        help="Let every copy, old version and error page stand for itself.",
    ),
    click.option(
        "--meaning/--no-meaning",
        default=None,
        help="Also find pages that say it in other words. It needs the meaning extra.",
    ),
    click.option(
        "--model",
        metavar="NAME",
        help="The model for --meaning: its name on Hugging Face's hub, or its folder.",
    ),
    click.option(
        "--processes",
        type=click.IntRange(min=1),
        help="How many read pages.  [default: one a core]",
    ),
    click.option(
        "--rebuild",
        is_flag=True,
        default=None,
        help="Index every page afresh, even over a damaged index.",
    ),
]


def _indexing_options(command: Any) -> Any:
    for option in reversed(_INDEXING_OPTIONS):
        command = option(command)
    return command


class _Commands(click.Group):
    """Ends with a message, not a traceback, for each failure that a user can mend."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except IndexProblem as problem:
            raise click.ClickException(messages.with_advice(problem)) from None
        except Unreadable as error:
            raise click.ClickException(_printable(f"{error}; the index is as it was")) from None
        except MemoryError:
            raise click.ClickException(messages.OUT_OF_MEMORY) from None


@click.group(cls=_Commands)
@click.version_option(package_name="whoosh-htmlstrip")
def commands() -> None:
    """Search a folder of HTML."""


@commands.command("index")
@click.argument("folder", type=_FOLDER)
@_indexing_options
@_location_option
def index_folder(folder: Path, location: Path, **options: Any) -> None:
    """Index FOLDER's new and changed pages, and forget its deleted ones.

    The flags that choose what is indexed are remembered.
    """
    if options["model"] and options["meaning"] is False:
        raise click.UsageError("--model is for --meaning, so it can't go with --no-meaning")
    with PageIndex(location, create=False, meaning=False) as pages:
        report = indexing.update(pages, folder, **options)
    for path, reason in report.unreadable.items():
        click.echo(f"Skipped {_printable(path)}: {reason}", err=True)
    click.echo(
        f"{report.indexed} indexed, {len(report.site.digests) - report.indexed} unchanged, "
        f"{report.removed} removed, {len(report.unreadable) + report.left_out.total()} skipped"
        + indexing.counted(report.left_out)
    )
    _echo_list("Left out as the site's template:", [region[0] for region in report.site.regions])
    _echo_list("Folded under the pages that they repeat:", _folded(report.site.folded))


def _folded(originals: dict[str, tuple[str, ...]]) -> list[str]:
    """Describe the folded pages. Those of an old version take one line together."""
    by_folders = defaultdict(list)
    for path, (original, *others) in sorted(originals.items()):
        line = f"{path}, under {original}" + (f" and {len(others)} more" if others else "")
        old, new = path.split("/"), original.split("/")
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        by_folders["/".join(old) or ".", "/".join(new) or "."].append(line)
    return [
        lines[0] if len(lines) == 1 else f"{len(lines)} pages of {old}/, under {new}/"
        for (old, new), lines in by_folders.items()
    ]


def _echo_list(heading: str, lines: list[str]) -> None:
    if len(lines) > _MOST_LINES:
        lines = [*lines[:_MOST_LINES], f"and {len(lines) - _MOST_LINES} more"]
    if lines:
        click.echo("\n  ".join([heading, *map(_printable, lines)]))


@commands.command()
@click.argument("query", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--page", "number", type=click.IntRange(min=1), default=1, help="Which ten results.")
@_location_option
def search(query: tuple[str, ...], as_json: bool, number: int, location: Path) -> None:
    """Print the pages that match QUERY."""
    text = " ".join(query)
    with PageIndex(location, create=False) as pages:
        found = pages.search(text, number=number)
    if not found.has_words:
        raise click.ClickException(messages.for_no_words(text))
    if as_json:
        click.echo(json.dumps(found.as_json(), indent=2))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows a pipe takes only cp1252, say.
        sys.stdout.reconfigure(errors="replace")
    for result in found.results:
        click.echo(f"{click.style(_printable(result.title), bold=True)}  {_printable(result.path)}")
        for snippet in result.snippets:
            click.echo(f"  {_coloured(snippet)}")
        if result.missing:
            click.echo(click.style(f"  Missing: {_printable(', '.join(result.missing))}", dim=True))
        click.echo()
    place = f", page {found.number} of {found.last_number}" if found.total else ""
    click.echo(f"{found.total} found{place}")
    if found.did_you_mean:
        lead = "Showing results for" if found.is_corrected else "Did you mean"
        click.echo(f"{lead}: {_printable(found.did_you_mean)}", err=True)


@commands.command()
@click.argument("folder", type=_FOLDER, required=False)
@_indexing_options
@_location_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on, at 127.0.0.1.",
)
@click.option(
    "--base-url",
    metavar="URL",
    callback=_checked(checked_base_url),
    help="Where the site is published. Results link there, and none of its files is served.",
)
@click.option(
    "--trust",
    is_flag=True,
    help="Let the site's scripts run, such as the search box. For your own site only.",
)
@click.pass_context
def serve(
    context: click.Context,
    /,
    folder: Path | None,
    location: Path,
    port: int,
    base_url: str | None,
    trust: bool,
    **options: Any,
) -> None:
    """Serve the search page on this machine. Given a FOLDER, index that first."""
    if trust and base_url:
        raise click.UsageError("--trust applies to the site's files, and --base-url serves none")
    if folder:
        context.invoke(index_folder, folder=folder, location=location, **options)
    elif given := [name for name, value in options.items() if value is not None]:
        flag = given[0].replace("_", "-")
        raise click.UsageError(f"--{flag} applies to indexing, so it needs a FOLDER")
    with PageIndex(location, create=False) as pages:
        pages.search("")  # Say now what is wrong with the index or its model, or upgrade it.
        app = create_app(pages, base_url=base_url)
        app.config["TRUST"] = trust
        if not (trust or base_url):
            click.echo(
                "The site's scripts are off, and so is the search box in its pages. "
                "If the site is your own, --trust turns them on.",
                err=True,
            )
        app.run(host="127.0.0.1", port=port, debug=False, load_dotenv=False)


def _printable(text: str) -> str:
    """Keep a page's control characters from commanding the terminal."""
    return re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def _coloured(snippet: Snippet) -> str:
    text = _printable(snippet.text)
    for start, end in reversed(snippet.matches):
        text = text[:start] + click.style(text[start:end], fg="yellow", bold=True) + text[end:]
    return f"{'… ' if snippet.cut_before else ''}{text}{' …' if snippet.cut_after else ''}"
