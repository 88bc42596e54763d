"""Keeps typed text with its offsets, and has the search box's one definition of a word.

Whatever the fields' analyzers are, typed text is cut into words as `UnicodeAnalyzer` cuts it. Each
field's own analyzer only turns those words into terms.
"""

from dataclasses import dataclass, replace

from whoosh_htmlstrip.core.analysis.words import UnicodeAnalyzer

_ANALYZER = UnicodeAnalyzer()


@dataclass(frozen=True)
class Chunk:
    """A chunk is the text between spaces, such as `os.path` or `why?`, or between quotes."""

    text: str
    start: int = 0
    """The chunk's offset in the typed text."""
    is_quoted: bool = False
    slop: int = 1
    boost: float = 1.0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Chunk":
        """Return a slice of the chunk. The offsets count from the chunk's own start."""
        return replace(self, text=self.text[start:end], start=self.start + start)

    def words(self) -> list["Chunk"]:
        """Return the words between the chunk's spaces and punctuation."""
        return [self.part(t.startchar, t.endchar) for t in _ANALYZER(self.text, mode="query")]


def words_of(text: str) -> list[str]:
    """Return the words of a text, as they are written in it."""
    return [word.text for word in Chunk(text).words()]
