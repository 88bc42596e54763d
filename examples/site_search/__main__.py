"""The `whoosh-htmlstrip` command, which with no arguments serves the bundled pages."""

import tempfile
from pathlib import Path

import click

from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.app.commands import Commands, commands, port_option, run_server
from whoosh_htmlstrip.app.indexing import update

BUNDLED_PAGES = Path(__file__).resolve().parent.parent / "pages"
SUGGESTIONS = ["heron", '"low tide"', "creme brulee", "lighthuose", "what if I am cut off?"]


@click.group(cls=Commands, commands=commands.commands, invoke_without_command=True)
@port_option
@click.pass_context
def main(context: click.Context, port: int) -> None:
    """Search a folder of HTML. With no command, serve the bundled pages."""
    if context.invoked_subcommand is None:
        with tempfile.TemporaryDirectory() as location, PageIndex(location) as pages:
            update(pages, BUNDLED_PAGES)
            # They are our own pages, and their search box is a script.
            run_server(pages, port, suggestions=SUGGESTIONS, trust=True)
    elif context.get_parameter_source("port") is not click.core.ParameterSource.DEFAULT:
        raise click.UsageError("with a command, --port goes after `serve`")


if __name__ == "__main__":
    main()
