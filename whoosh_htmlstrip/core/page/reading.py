"""These edits make stripped text say what a reader takes the page to say.

Stripping leaves nothing for an inline tag, as Solr does. That can join two things into a third:

    source                                stripped     indexed      shown
    10<sup>6</sup>                        106          10 6         10⁶
    <del>40</del><ins>30</ins>            4030         40 30        40 30
    sea<i role=doc-pagebreak>9</i>wall    sea9wall     seawall      seawall

So the text that is indexed or shown is edited twice more: first what a reader skips is cut out, and
then what a reader sees as two things is parted. A page without such elements is not walked.
"""

import re
import unicodedata
from collections.abc import Iterator
from heapq import merge
from itertools import pairwise

from ..lazy import lazy
from ..offsets import Edit, MappedText, Span, edited, union
from ..scan.tables import kinds_of
from .matching import select
from .rules import Rules
from .spacing import VISIBLE
from .tree import Tree

_STRUCK = ("del", "s", "strike")
_SCRIPT_TAG = re.compile(f"[{kinds_of(['sub', 'sup'])}]")
_CHANGE_TAG = re.compile(f"[{kinds_of(['ins', *_STRUCK])}]")
_PAGE_BREAKS = "[role~=doc-pagebreak], [epub:type~=pagebreak]"
_LONGEST_PAGE_NUMBER = 24
_NUMERAL = re.compile(r".*\d.*|(?!I\Z)(?i:c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3}))")
_WORD = re.compile(r"\w+")
_LONGEST_CORRECTION = 3
"""So many struck letters inside a word are a correction of its spelling. More may be a word."""

# These match at a place in the text, and look both ways from there.
_BETWEEN_WORDS = re.compile(r"(?:(?<=\w)|(?<=\w\S)|(?<=\w\S\S))\S{0,2}\w")
_BETWEEN_NUMBERS = re.compile(r"(?:(?<=\d)|(?<=\d[.,]))[-−+.,]?\d")

_RAISED = str.maketrans(
    "0123456789+–-−=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
ON_THE_LINE = {small: plain for table in (_RAISED, _LOWERED) for plain, small in table.items()}
"""For `str.translate`: it takes raised and lowered characters back to the line."""
_FITS_SUPERSCRIPTS = re.compile(r"(?>[-−–+=(),\s0-9]|[a-pr-z](?![a-z]))++")
"""Numbers, signs and single letters. A whole word is hard to read in superscript characters."""
_READS_WELL_UNRAISED = re.compile(r"st|nd|rd|th|er|[èe]?[mr]e|lle|[ºª]|\s*+[\[:].*|\W*+", re.DOTALL)
"""The ending of an ordinal or a title, a citation such as "[1]" or ": 207", or a sign such as ®."""
_BEFORE_SMALL_NUMBER = re.compile(r"(?:(?<=\d)|(?<=\d[.,]))(?=[⁺⁻]?[⁰¹²³⁴-⁹₀-₉])")


class Reader:
    """Finds the edits for one page. `stripped` leads from its source to its stripped text."""

    def __init__(self, stripped: MappedText, tree: Tree, rules: Rules) -> None:
        self._stripped, self._tree, self._rules = stripped, tree, rules
        self.skipped = list(union(merge(self._page_numbers(), self._formula_twins())))
        """The spans of the source that are no part of the text, in order."""
        self.has_scripts = bool(_SCRIPT_TAG.search(tree.markup.kinds))
        """Without raised or lowered text, the text that is shown is the one that is indexed."""
        if self.skipped or self.has_scripts or _CHANGE_TAG.search(tree.markup.kinds):
            self._cut = edited(stripped, union(merge(self._skips(), self._struck_letters())))
        else:
            self.indexed = self.shown = stripped

    @lazy
    def indexed(self) -> MappedText:
        """Return the text in which to find words. A raised number is parted from a number."""
        text, edges = self._cut.text, set(self._edges_of_changes())
        for span in self._spans(self._cut, "sub", "sup"):
            edges.update(edge for edge in span if _BETWEEN_NUMBERS.match(text, edge))
        return edited(self._cut, ((edge, edge, " ") for edge in sorted(edges)))

    @lazy
    def shown(self) -> MappedText:
        """Return the text to show. What is raised is written in raised characters."""
        spaces = ((edge, edge, " ") for edge in sorted(set(self._edges_of_changes())))
        return edited(self._cut, merge(spaces, self._scripts()))

    def _spans(self, mapped: MappedText, *names: str) -> Iterator[Span]:
        """Yield the span in `mapped.text` of each such element that has text."""
        return (span for _, span in self._elements(mapped, *names))

    def _elements(self, mapped: MappedText, *names: str) -> Iterator[tuple[str, Span]]:
        """Yield the name and the span in `mapped.text` of each outermost such element with text."""
        tree, rules = self._tree, self._rules
        silent = rules.inline.intersection(names).difference(rules.options.escaped_tags)
        for element in tree.outermost(tree.named(*silent)):
            start, end = mapped.text_span(*tree.span(element))
            if start < end:
                yield tree.name(element), (start, end)

    # What a reader skips.

    def _skips(self) -> Iterator[Edit]:
        """Cut out what is skipped. White space at either end of it still parts its neighbours."""
        text = self._stripped.text
        for span in self.skipped:
            start, end = self._stripped.text_span(*span)
            if start < end:
                yield start, end, " " if text[start].isspace() or text[end - 1].isspace() else ""

    def _page_numbers(self) -> Iterator[Span]:
        """Yield the page breaks that hold no prose: nothing, "58", "xii" or "[Pg 58]"."""
        stripped, tree = self._stripped, self._tree
        if "pagebreak" not in stripped.source:
            return
        for span in tree.spans(select(tree, _PAGE_BREAKS)):
            label = stripped.text[slice(*stripped.text_span(*span))].strip()
            if len(label) <= _LONGEST_PAGE_NUMBER:
                words = _WORD.findall(label)
                numerals = [word for word in words if _NUMERAL.fullmatch(word)]
                if len(words) <= 2 * len(numerals):
                    yield span

    def _formula_twins(self) -> Iterator[Span]:
        """Yield each `aria-hidden` element that stands beside a formula and only repeats it."""
        stripped, tree = self._stripped, self._tree
        if not (tree.markup.opens("math") and "aria-hidden" in stripped.source):
            return
        text, candidates = stripped.text, select(tree, "math, [aria-hidden=true i]")
        for pair in pairwise(tree.outermost(candidates)):
            formula, twin = pair if tree.name(pair[0]) == "math" else pair[::-1]
            if tree.name(formula) != "math" or tree.name(twin) == "math":
                continue
            spans = {element: stripped.text_span(*tree.span(element)) for element in pair}
            are_apart = VISIBLE.search(text, spans[pair[0]][1], spans[pair[1]][0])
            letters = {element: _letters(text[slice(*spans[element])]) for element in pair}
            if not are_apart and letters[twin] and letters[twin] <= letters[formula]:
                yield tree.span(twin)

    def _struck_letters(self) -> Iterator[Edit]:
        """Cut out a correction inside a word, so that `colo<del>u</del>r` reads "color"."""
        text = self._stripped.text
        for start, end in self._spans(self._stripped, *_STRUCK):
            is_inside_word = text[start - 1 : start].isalpha() and text[end : end + 1].islower()
            is_short = end - start <= _LONGEST_CORRECTION
            if is_inside_word and is_short and all(map(str.islower, text[start:end])):
                yield start, end, ""

    # What a reader sees as two things.

    def _edges_of_changes(self) -> Iterator[int]:
        """Yield the places where struck or inserted text must be parted from its neighbour.

        Struck text always is. An insertion is part of its word, as in `colo<ins>u</ins>r`, unless
        it puts a number beside a number, or a capital after a small letter, at one end only.
        """
        text = self._cut.text
        for span in self._spans(self._cut, *_STRUCK):
            yield from (edge for edge in span if _BETWEEN_WORDS.match(text, edge))
        for span in self._spans(self._cut, "ins"):
            edges = [edge for edge in span if _BETWEEN_WORDS.match(text, edge)]
            if len(edges) == 1:
                (edge,) = edges
                starts_word = text[edge - 1].islower() and text[edge].isupper()
                if starts_word or _BETWEEN_NUMBERS.match(text, edge):
                    yield edge

    def _scripts(self) -> Iterator[Edit]:
        """Write raised text that touches other text as "10⁶", or failing that as "10^2.5".

        Lowered text is part of its word, as in "H2O", unless it touches a number: "101₂".
        """
        text = self._cut.text
        for name, (start, end) in self._elements(self._cut, "sub", "sup"):
            follows_text = start > 0 and not text[start - 1].isspace()
            precedes_word = text[end : end + 1].isalnum()
            if name == "sub":
                if _BETWEEN_NUMBERS.match(text, start) or _BETWEEN_NUMBERS.match(text, end):
                    yield from _translated(text, start, end, _LOWERED)
                continue
            touches = follows_text or precedes_word
            if not touches or _READS_WELL_UNRAISED.fullmatch(text, start, end):
                continue
            if _FITS_SUPERSCRIPTS.fullmatch(text, start, end):
                yield from _translated(text, start, end, _RAISED)
            else:
                if follows_text and VISIBLE.match(text, start):
                    yield start, start, "^"
                if precedes_word and VISIBLE.match(text, end - 1):
                    yield end, end, " "


def with_numbers_parted(shown: str) -> str:
    """Prepare shown text, such as a heading, for an index, which would read "10⁶" as 106."""
    return _BEFORE_SMALL_NUMBER.sub(" ", shown)


def _translated(text: str, start: int, end: int, table: dict[int, int]) -> Iterator[Edit]:
    """Yield an edit for each character, so that each keeps its own place in the source."""
    return ((at, at + 1, text[at].translate(table)) for at in range(start, end))


def _letters(text: str) -> set[str]:
    """Return the letters and digits of a text, with 𝑥 and x as one."""
    return {unicodedata.normalize("NFKC", letter) for letter in set(text) if letter.isalnum()}
