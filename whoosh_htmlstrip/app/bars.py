"""The progress of a commit, in the terminal: a bar for each of its steps, as that begins."""

import sys
from contextlib import ExitStack
from typing import Any

import click


class Bars(ExitStack):
    def __init__(self, pages_to_index: int) -> None:
        super().__init__()
        self._pages_to_index = pages_to_index
        self._bar: Any = None

    def embedded(self, done: int, total: int) -> None:
        self._advance("Embedding", total)

    def indexed(self, path: str) -> None:
        self._advance("Indexing", self._pages_to_index)

    def _advance(self, label: str, length: int) -> None:
        if not self._bar or self._bar.label != label:
            self.close()
            bar = click.progressbar(length=length, label=label, show_pos=True, file=sys.stderr)
            self._bar = self.enter_context(bar)
        self._bar.update(1)
