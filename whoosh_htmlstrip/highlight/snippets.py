"""Snippets: `hit.highlights()` as clean HTML, and the same fragments as data."""

import copy
import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter
from typing import Any

from whoosh.highlight import DEFAULT_CHARLIMIT, FIRST, Formatter, Fragment, Highlighter, get_text

from ..offsets import MappedText, Span
from ..page.outline import Outline
from .document import Document, read_hit
from .fragments import BlockFragmenter, Match, distinct_terms_score, merge_matches
from .query import Occurrence
from .words import WORD, collapse, escape

_CANDIDATES_PER_SNIPPET = 4


@dataclass(frozen=True)
class Snippet:
    """A passage of a hit. Nothing here is escaped except `html`."""

    text: str
    """The passage, with white space collapsed."""
    matches: tuple[Span, ...]
    """The ranges of `text` that matched."""
    source_span: Span
    """The range of the field's value that `text` came from."""
    heading: str | None = None
    """The text of the nearest heading at or before the first match."""
    anchor: str | None = None
    """The id that links to that heading."""

    @property
    def html(self) -> str:
        """`text`, escaped, with each match in a `<mark>`."""
        matches = merge_matches((start, end, "") for start, end in self.matches)
        return str(_MarkFormatter().format_fragment(Fragment(self.text, matches)))


class _MarkFormatter(Formatter):  # type: ignore[misc]
    between = " … "

    def _text(self, text: str) -> str:
        return escape(text)

    def format_token(self, text: str, token: Any, replace: bool = False) -> str:
        return f"<mark>{self._text(get_text(text, token, replace))}</mark>"


class HTMLHighlighter(Highlighter):  # type: ignore[misc]
    """A Whoosh highlighter that fragments a page's text instead of its markup.

    By default a snippet is escaped, and each match is in a bare `<mark>`. Whoosh's own fragmenters,
    scorers, formatters and orders can take the place of ours.
    """

    def __init__(
        self,
        fragmenter: Any = None,
        scorer: Any = None,
        formatter: Any = None,
        always_retokenize: bool = False,
        order: Any = FIRST,
    ) -> None:
        super().__init__(
            fragmenter=fragmenter or BlockFragmenter(),
            scorer=scorer or distinct_terms_score,
            formatter=formatter or _MarkFormatter(),
            always_retokenize=always_retokenize,
            order=order,
        )

    def highlight_hit(
        self,
        hitobj: Any,
        fieldname: str,
        text: str | None = None,
        top: int = 3,
        minscore: float = 1,
        strict_phrase: bool = True,
    ) -> Any:
        """What `hit.highlights()` calls. Phrases are strict whatever Whoosh's forks pass."""
        document, found = read_hit(hitobj, fieldname, text, self.always_retokenize)
        return self.formatter.format(_best_excerpts(self, document, found, top, minscore))


def snippets(
    hit: Any,
    fieldname: str,
    text: str | None = None,
    top: int = 3,
    minscore: float = 1,
    *,
    fallback: bool = False,
) -> list[Snippet]:
    """The fragments of `hit.highlights()`, for people who render their own.

    If the results have an `HTMLHighlighter`, its fragmenter, scorer and order are used.

    :param text: the field's value, if it isn't stored.
    :param fallback: give the start of the text when nothing in this field matched.
    """
    highlighter = hit.results.highlighter
    if not isinstance(highlighter, HTMLHighlighter):
        highlighter = HTMLHighlighter()
    document, found = read_hit(hit, fieldname, text, highlighter.always_retokenize)
    if fallback and not found:
        is_ours = isinstance(highlighter.fragmenter, BlockFragmenter)
        highlighter, minscore = HTMLHighlighter(highlighter.fragmenter if is_ours else None), 0
    excerpts = _best_excerpts(highlighter, document, found, top, minscore)
    sections = Outline(document.page) if document.page and excerpts else None
    return [
        Snippet(
            excerpt.text,
            tuple((match.startchar, match.endchar) for match in excerpt.matches),
            excerpt.source_span,
            *(_heading(sections, excerpt.focus[0]) if sections else ()),
        )
        for excerpt in excerpts
    ]


def _heading(outline: Outline, place: int) -> tuple[str | None, str | None]:
    heading = outline.heading_at(place)
    return (None, None) if heading < 0 else (outline.text(heading), outline.anchor(heading))


class _Excerpt(Fragment):  # type: ignore[misc]
    """A fragment of `shown.text`, cut out and with its white space collapsed."""

    def __init__(self, shown: MappedText, fragment: Fragment) -> None:
        piece = collapse(shown.text, fragment.startchar, fragment.endchar)
        matches = []
        for match in fragment.matches:
            start, end = piece.text_span(match.startchar, match.endchar)
            if start < end:
                matches.append(replace(match, startchar=start, endchar=end))
        super().__init__(piece.text, matches)
        source_span = shown.then(piece).source_span
        self.source_span = source_span(0, len(piece.text))
        first = matches[0].startchar if matches else 0
        self.focus = source_span(first, first + 1)


def _best_excerpts(
    highlighter: HTMLHighlighter,
    document: Document,
    found: set[Occurrence],
    top: int,
    minscore: float,
) -> list[_Excerpt]:
    shown, fragmenter = document.shown, highlighter.fragmenter
    if isinstance(fragmenter, BlockFragmenter):
        outline = document.layout
        block_at = outline.block_at if outline else None
        fragments = fragmenter.fragment_matches(shown.text, _matches(shown, found), block_at)
    else:
        shown = shown.then(collapse(shown.text, 0, len(shown.text)))
        fragments = _stock_fragments(fragmenter, shown.text, _matches(shown, found))
    # Whoosh's top_fragments() breaks ties by memory address. Here the earlier one wins.
    scored = ((highlighter.scorer(fragment), fragment) for fragment in fragments)
    best = heapq.nlargest(top * _CANDIDATES_PER_SNIPPET, scored, key=itemgetter(0))
    ranked = _repeats_last(fragment for score, fragment in best if score >= minscore)
    chosen = sorted(islice(ranked, max(top, 0)), key=highlighter.order)
    return [excerpt for fragment in chosen if (excerpt := _Excerpt(shown, fragment)).text]


def _repeats_last(fragments: Iterable[Fragment]) -> Iterator[Fragment]:
    """A page often has its headline in the title, a heading and a teaser."""
    seen, repeats = set(), []
    for fragment in fragments:
        words = tuple(fragment.text[fragment.startchar : fragment.endchar].split())
        if words in seen:
            repeats.append(fragment)
        else:
            seen.add(words)
            yield fragment
    yield from repeats


def _matches(shown: MappedText, found: set[Occurrence]) -> list[Match]:
    return merge_matches((*shown.text_span(start, end), term) for start, end, term, _ in found)


def _stock_fragments(fragmenter: Any, text: str, matches: list[Match]) -> list[Fragment]:
    if getattr(fragmenter, "charlimit", None) == DEFAULT_CHARLIMIT:
        fragmenter = copy.copy(fragmenter)
        fragmenter.charlimit = None  # A limit that nobody chose shouldn't hide a deep match.
    if fragmenter.must_retokenize():
        return list(fragmenter.fragment_tokens(text, _among_words(text, matches)))
    return list(fragmenter.fragment_matches(text, matches))


def _among_words(text: str, matches: list[Match]) -> Iterator[Match]:
    """The matches and the words between them, by which Whoosh's fragmenters measure context."""
    position = 0
    for match in [*matches, None]:
        for word in WORD.finditer(text, position, match.startchar if match else len(text)):
            yield Match(word.start(), word.end(), word[0], set(), matched=False)
        if match:
            yield match
            position = match.endchar
