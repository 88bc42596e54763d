"""This module finds where sentences start, so snippets and passages are cut as an editor would.

One regular expression finds the marks that can end a sentence, in any script. Only the full stop
is in doubt, since it also ends "Dr.", "z. B." and the "3." of "am 3. Mai"; the words on either
side decide. No language is given, so we err towards too few edges: a missed one only makes a
sentence longer. "Take plan B. It works" is one sentence here.
"""

import re
from collections.abc import Iterator

_NEEDS_SPACE = ".!?…‼⁇⁈⁉\N{GREEK QUESTION MARK}"
_NEEDS_NO_SPACE = "。｡！？؟۔।॥։።፧။។៕"
_CLOSERS = r"""(?>["'”“’‘»«›‹)\]]|[ \xa0\u202f]»(?=\s)|\[\w{1,3}\])*+"""
"""Quotes, brackets and footnotes that stay with the sentence before: `"Stop."[1] Then`."""
_TIGHT_CLOSERS = r"(?>[」』）】》”’\)]|\[\w{1,3}\])*+"
"""The same where no space follows, so that only a mark that can't open a quotation is taken."""
_THAI = "\u0e01-\u0e4e"

# `re` skips ahead quickly only if a pattern starts with a plain set.
_END = re.compile(
    rf"""[{_NEEDS_SPACE}{_NEEDS_NO_SPACE}．·{_THAI}] (?:
      (?<= [{_NEEDS_SPACE}] ) {_CLOSERS} \s++
    | (?<= [{_NEEDS_NO_SPACE}] ) [{_NEEDS_NO_SPACE}]*+ {_TIGHT_CLOSERS} \s*+
    | (?<= \D． ) [」』）]*+ \s*+
    | (?<= [ ]· ) [ ]
    # Thai has no full stop. Its spaces end clauses, and set off names, which are short.
    | (?<= [{_THAI}] ) (?= [ ] ) (?<= [{_THAI}]{{15}} ) [ ]++ (?= [{_THAI}] ) (?! [ๆฯ] )
    )""",
    re.VERBOSE,
)
_QUOTED_SPEECH = re.compile("(?<=[」』])(?:と|って)")
"""As in 「行く。」と言った, where the sentence goes on."""

_LOOK_BACK = 24
"""Enough characters for an ordinal and the word before it."""
_LONGEST_ABBREVIATION = len("approx")
_ABBREVIATION = re.compile(
    r"""(?<![\w'’/-]) (?:
      [A-Za-zÀ-ɏΑ-ωЁА-яёء-ي]  # An initial, or the end of "e.g." or "z. B."
    | (?i: mr|mrs|ms|dr|prof|st|jr|sr|mt|rev|gen|col|lt|sgt|capt|gov|sen|rep|vs|cf|viz|approx|incl
         | bzw|ca|vgl|ggf|evtl|inkl|sog|nr|hr|fr|hl|abb|abs|bspw|mio|mrd|mme|mlle|sra|srta|dra|dott
         | ул|им|см|ср|напр|проф|стр|рис|डॉ|प्रो )
    ) \Z""",
    re.VERBOSE,
)
_BEFORE_A_NUMBER = re.compile(
    r"\b(?:no|vol|pp|fig|ch|sec|art|eq|ver|al|jan|feb|mar|apr|aug|sept?|oct|nov|dec|bd)\Z",
    re.IGNORECASE,
)
_ORDINAL = re.compile(
    r"""(?: \b (?i: de[mnrs]|die|das|[aiv]o?m|zu[mr]|beim|ins|(?:sein|ihr|jed)(?:e[mnrs]?)? ) \s
        | \d\.\s(?:und|bis|oder)\s
    ) \d{1,3} \Z""",
    re.VERBOSE,
)
_DATED = re.compile(
    r"(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Sept|Nov|Dez)ember|Oktober|Jahrhunderts?)\b"
)
_ITEM_NUMBER = re.compile(r"(?:^|[·:]\s)\s*\d{1,3}(?:\.\d{1,3})*\Z", re.MULTILINE)


def sentence_starts(text: str) -> Iterator[int]:
    """Yield the index of the first character of each sentence but the first, in order.

    A middle dot between spaces, which is how a snippet joins blocks, ends a sentence too.

    >>> list(sentence_starts("Ask Dr. Lee. She knows. 潮が引く。鳥が来る。"))
    [13, 24, 29]
    """
    for end in _END.finditer(text):
        mark, start = end.span()
        if start < len(text) and _ends_sentence(text, mark, start):
            yield start


def _ends_sentence(text: str, mark: int, start: int) -> bool:
    """Tell whether the mark at `mark` ends a sentence, given that the next would be at `start`."""
    if text[mark] in _NEEDS_SPACE and text[start].islower():
        return False
    if text[mark] != ".":
        return not _QUOTED_SPEECH.match(text, start)
    earliest = max(mark - _LOOK_BACK, 0)
    if text[mark - 1 : mark].isdigit():
        return not (
            _ORDINAL.search(text, earliest, mark)
            or _ITEM_NUMBER.search(text, earliest, mark)
            or (_DATED.match(text, start) and not text[max(mark - 3, 0) : mark].isdigit())
        )
    if text[start].isdigit() and _BEFORE_A_NUMBER.search(text, earliest, mark):
        return False
    return not _ABBREVIATION.search(text, max(mark - _LONGEST_ABBREVIATION, 0), mark)
