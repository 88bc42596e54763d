"""This module writes a snippet's text as HTML. It is escaped here, and nowhere before.

Marks and the page's own formatting are ranges of the text, which may overlap in any way. HTML's
elements must nest, so one that overlaps another is closed and opened again:

    <i>old light</i>house      <i>old <mark>light</mark></i><mark>house</mark>
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from ..offsets import Span, union


class SafeHTML(str):
    """This `str` holds HTML for an element's content, which Jinja and Django don't escape again."""

    __module__ = "whoosh_htmlstrip"
    __slots__ = ()

    def __html__(self) -> Self:
        return self


class Style(NamedTuple):
    """A style is a range of text, and the name of the element to put around it."""

    start: int
    end: int
    name: str


def escape(text: str) -> str:
    """Make text safe as an element's content."""
    return html.escape(text, quote=False)


def with_ellipses(markup: str, before: bool, after: bool) -> SafeHTML:
    return SafeHTML(f"{'… ' if before else ''}{markup}{' …' if after else ''}")


def tagged(
    text: str,
    matches: Iterable[Span],
    styles: Sequence[Style] = (),
    spaces: Mapping[int, str] | None = None,
) -> str:
    """Escape the text, and write the styles' elements and, innermost, a `<mark>` for each match.

    :param spaces: the HTML to write in place of the space at each of these offsets.
    """
    spaces = spaces or {}
    marks = [Style(start, end, "mark") for start, end in union(sorted(matches))]
    waiting = sorted([*styles, *marks], key=lambda style: style.start)[::-1]
    edges = {0, len(text), *spaces, *(edge for s in waiting for edge in (s.start, s.end))}
    pieces: list[str] = []
    opened: list[Style] = []  # Outermost first.
    for start, end in pairwise([*sorted(edges), len(text)]):
        wanted = list(opened)
        while waiting and waiting[-1].start <= start:
            wanted.append(waiting.pop())
        wanted = sorted((style for style in wanted if start < style.end), key=_outermost_first)
        while opened != wanted[: len(opened)]:
            pieces.append(f"</{opened.pop().name}>")
        pieces += (f"<{style.name}>" for style in wanted[len(opened) :])
        opened = wanted
        if start in spaces:
            pieces += spaces[start], escape(text[start + 1 : end])
        else:
            pieces.append(escape(text[start:end]))
    return "".join(pieces)


def _outermost_first(style: Style) -> tuple[bool, int, int]:
    return style.name == "mark", style.start, -style.end
