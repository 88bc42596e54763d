"""This module runs the `whoosh-htmlstrip` command.

pip installs it with or without the packages that it needs.
"""

import sys
from importlib.util import find_spec

_APP_EXTRA = ("click", "flask", "idna", "packaging", "pathspec", "w3lib")


def main() -> None:
    if missing := [name for name in _APP_EXTRA if not find_spec(name)]:
        sys.exit(
            f"Error: this command needs {', '.join(missing)}. "
            'Install the app extra: pip install "whoosh-htmlstrip[app]"'
        )
    from .app.commands import commands

    # Or on Windows the query `heron*` would become the names of files.
    commands(windows_expand_args=False)


if __name__ == "__main__":
    main()
