"""The terminal shows a commit's progress as a bar for each step, from when the step begins."""

import sys
from contextlib import ExitStack
from typing import Any

import click


class Bars(ExitStack):
    """Shows one progress bar at a time, and closes the last one on exit."""

    _bar: Any = None

    def advance(self, label: str, length: int) -> None:
        """Move the bar with this label on by one. A new label ends the last bar."""
        if not self._bar or self._bar.label != label:
            self.close()
            bar = click.progressbar(length=length, label=label, show_pos=True, file=sys.stderr)
            self._bar = self.enter_context(bar)
        self._bar.update(1)
