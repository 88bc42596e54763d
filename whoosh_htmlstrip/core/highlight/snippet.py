"""Users get a snippet as plain data, which can also write itself as HTML.

Two of its fields cost more than all the others, and many callers never read them. So they are
deferred.
"""

from dataclasses import dataclass, field

from ..deferred import HasDeferredFields, deferred
from ..offsets import Span
from .tagging import SafeHTML, tagged, with_ellipses


@dataclass(frozen=True)
class Snippet(HasDeferredFields):
    """A snippet is a piece of a hit's text.

    Nothing here is escaped except `html` and `formatted`.
    """

    text: str
    """The text, with white space collapsed and ` · ` between its blocks."""
    matches: tuple[Span, ...]
    """The ranges of `text` that matched."""
    source_span: Span
    """The range of the field's value that `text` came from."""
    heading: str | None = None
    """The heading of the section that holds the first match."""
    anchor: str | None = None
    """The id that links to that heading."""
    cut_before: bool = False
    """True if the snippet starts inside a block."""
    cut_after: bool = False
    """True if the snippet ends inside a block."""
    formatted: str = field(default=deferred(""), compare=False, repr=False)
    """`html`, with the page's bold, italics, code and the like: balanced, without attributes."""
    fragment: str | None = field(default=deferred(None), compare=False, repr=False)
    """The end of a link to the first match, as `Page.fragment` gives it; or None if the whole page
    isn't known."""

    def __post_init__(self) -> None:
        if vars(self).get("formatted") == "":
            object.__setattr__(self, "formatted", self.html)

    @property
    def html(self) -> SafeHTML:
        """Return `text`, escaped, with each match in a `<mark>` and `…` where it was cut."""
        return with_ellipses(tagged(self.text, self.matches), self.cut_before, self.cut_after)

    def __html__(self) -> SafeHTML:
        return self.html

    __str__ = __html__  # Django calls str() before it looks for __html__.
