"""The scanner strips a page, maps the edits and lists the markup, all in one pass.

One regular expression finds the next "<", "&" or invisible character, and reads a tidy tag whole.
Anything else goes to `syntax.py`, which says where it ends. The text between is copied.

`_cscanner.c` is its twin and must give the same output. Neither knows how elements nest.
"""

import re
from collections.abc import Sequence
from functools import cache

from ..offsets import TextBuilder
from .elements import fold_case
from .references import read_reference
from .syntax import CDATA_CLOSE, CDATA_OPEN, SPACE, TAG_NAME, TAG_OPEN, Syntax, attributes
from .tables import (
    COMMENT,
    DECODED,
    DROPPED,
    EMPTY,
    END,
    ENDLESS,
    ESCAPED,
    FLAG_BITS,
    FORMS,
    HTML,
    INVISIBLE,
    MOST_CODES,
    NAMELESS,
    RAW,
    SCRIPT,
    SILENT,
    START,
    STRAY,
    Scan,
    Tables,
)

# Most tags are this tidy, and the search that finds them reads them too.
_TIDY_TAG = rf"""(/?)({TAG_NAME})(?>[{SPACE}]++[\w:-]++(?>="[^"<>]*+")?+)*+[{SPACE}]*+(/?)>"""
_MARKUP_STOP = re.compile(f"[<&{INVISIBLE}](?:(?<=<){_TIDY_TAG}|)")
_REFERENCE_STOP = re.compile(f"[&{INVISIBLE}]")
_INVISIBLE_STOP = re.compile(f"[{INVISIBLE}]")


def scan(source: str, tables: Tables, out: Scan, syntax: type[Syntax] = Syntax) -> bool:
    """Fill `out` from `source`, and say whether any of the lenient rules applied."""
    scanner = _Scanner(syntax(source), tables, out)
    scanner.run()
    return scanner.syntax.is_lenient


def group_by_value(
    source: str, starts: Sequence[int], ends: Sequence[int], tags: Sequence[int], attribute: str
) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for place, tag in enumerate(tags):
        for name, start, end in attributes(source, starts[tag], ends[tag]) if tag >= 0 else ():
            if fold_case(name) == attribute:
                groups.setdefault(source[start:end], []).append(place)
                break
    return groups


class _Scanner:
    def __init__(self, syntax: Syntax, tables: Tables, out: Scan) -> None:
        self.source = syntax.source
        self.syntax = syntax
        self.tables = tables
        self.out = out
        self.source_cuts, self.text_cuts = out.source_cuts, out.text_cuts
        self.text = TextBuilder()
        self.copied = 0  # How much of the source is dealt with.
        self.just_deleted = False

    def run(self) -> None:
        source, out, search = self.source, self.out, _MARKUP_STOP.search
        entries, replace = self.tables.tags, self.replace
        add_kind, add_start, add_end = out.kinds.append, out.starts.append, out.ends.append
        position, dropped_until = 0, -1
        while match := search(source, position):
            start, end = match.span()
            closing, name, self_closing = match.groups()
            if name is None:
                opening = TAG_OPEN.match(source, start)
                if not opening:
                    position = self.read_other(start)
                    continue
                closing, name = opening.groups()
                end, self_closing = self.syntax.tag_end(opening.end())
                if end < 0:
                    position = self.read_stray(start)
                    continue

            entry = entries.get(name) or self.rare_entry(fold_case(name))
            form = END if closing else EMPTY if self_closing else START
            if not entry & ESCAPED:
                replace(start, end, "" if entry & SILENT or start == dropped_until else " ")
            position = end
            if entry & RAW and form == START:
                position = self.read_raw_content(fold_case(name), entry, end)
                if position < 0:
                    position, form = end, EMPTY
                elif entry & DROPPED:
                    dropped_until = position
            add_kind(_character((entry >> FLAG_BITS) * FORMS + form))  # As report() does.
            add_start(start)
            add_end(end)
        out.text.extend((self.text.text(), source[self.copied :]))

    def rare_entry(self, name: str) -> int:
        tags, more_tags = self.tables.tags, self.out.more_tags
        if entry := tags.get(name) or more_tags.get(name):
            return entry
        code = HTML + len(tags) + len(more_tags)
        if code >= MOST_CODES:
            return NAMELESS << FLAG_BITS
        return more_tags.setdefault(name, code << FLAG_BITS)

    def replace(self, start: int, end: int, replacement: str) -> None:
        if self.just_deleted and start == self.copied and not replacement:
            self.source_cuts[-1] = self.copied = end
            return
        self.text.write(self.source[self.copied : start] + replacement)
        self.source_cuts.extend((start, end))
        self.text_cuts.extend((self.text.length - len(replacement), self.text.length))
        self.copied, self.just_deleted = end, not replacement

    def report(self, kind: int, start: int, end: int) -> None:
        out = self.out
        out.kinds.append(_character(kind))
        out.starts.append(start)
        out.ends.append(end)

    # Each method below deals with one construct and returns where to go on.

    def read_other(self, start: int) -> int:
        """Read anything that interrupts text and is not a tag."""
        source = self.source
        if source[start] != "<":
            return self.read_character(start, len(source))
        if not source.startswith(("<!", "<?", "</"), start):
            return start + 1
        if self.tables.keep_cdata and source.startswith(CDATA_OPEN, start):
            return self.read_cdata(start)
        end = self.syntax.comment_end(start)
        if end < 0:
            return self.read_stray(start)
        self.replace(start, end, "")
        self.report(COMMENT, start, end)
        return end

    def read_stray(self, start: int) -> int:
        self.syntax.is_lenient = True
        self.report(STRAY, start, start + 1)
        return start + 1

    def read_character(self, start: int, limit: int) -> int:
        """Read an ampersand or an invisible character."""
        end, value = start + 1, ""
        if self.source[start] == "&":
            reference = read_reference(self.source, start, limit, self.tables)
            if not reference:
                return end
            end, value = reference
        self.replace(start, end, "" if value in INVISIBLE else value)
        return end

    def read_text(self, position: int, end: int, stop: re.Pattern[str]) -> int:
        while match := stop.search(self.source, position, end):
            position = self.read_character(match.start(), end)
        return end

    def read_cdata(self, start: int) -> int:
        self.syntax.is_lenient = True
        content = start + len(CDATA_OPEN)
        end = self.syntax.after(CDATA_CLOSE, content)
        self.replace(start, content, "")
        if end < 0:
            end = self.read_text(content, len(self.source), _INVISIBLE_STOP)
        else:
            content_end = self.read_text(content, end - len(CDATA_CLOSE), _INVISIBLE_STOP)
            self.replace(content_end, end, "")
        self.report(COMMENT, start, end)
        return end

    def read_raw_content(self, name: str, entry: int, start: int) -> int:
        """Read a raw element's content. Return -1 if it never closes, and so counts as empty."""
        syntax = self.syntax
        end = syntax.script_end(start) if entry & SCRIPT else syntax.raw_text_end(name, start)
        if end < 0:
            if not entry & ENDLESS:
                syntax.is_lenient = True
                return -1
            end = len(self.source)
        if not entry & DROPPED:
            self.read_text(start, end, _REFERENCE_STOP if entry & DECODED else _INVISIBLE_STOP)
        elif start < end:
            self.replace(start, end, "")
        return end


# One string for each kind, not for each tag.
_character = cache(chr)
