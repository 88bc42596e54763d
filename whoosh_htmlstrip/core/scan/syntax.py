"""Each piece of markup ends where HTML5's tokenizer ends it, with Solr's exceptions.

To a browser, markup that never closes takes the rest of the page, so `if a<b then` loses "b then".
A search index should keep those words. `Syntax` therefore gives up on such markup, which stays as
text; `StrictSyntax` reads it as a browser does, for marks, which must know where a tag is safe.

Giving up means that a search to the end of the page has failed, and a hostile page can ask for the
same search at every "<". So each failure is remembered, which keeps the scan linear.
"""

import re
from collections.abc import Iterator
from functools import cache

SPACE = r"\t\n\f\r\ "
TAG_NAME = rf"[a-zA-Z][^{SPACE}/<>]*+"
TAG_OPEN = re.compile(rf"<(/?)({TAG_NAME})")


def _attribute_pattern(stop: str) -> re.Pattern[str]:
    return re.compile(
        rf"""[{SPACE}/]*+ (?P<name> [^{SPACE}/{stop}] [^{SPACE}/{stop}=]*+ )
        (?: [{SPACE}]*+ = [{SPACE}]*+
            (?: "(?P<double> [^"]*+ )" | '(?P<single> [^']*+ )' | (?P<unclosed> ["'] )
              | (?P<bare> [^{SPACE}{stop}]*+ ) ) )?""",
        re.VERBOSE,
    )


_ATTRIBUTE = _attribute_pattern(">")
_WARY_ATTRIBUTE = _attribute_pattern("<>")
_TAG_CLOSE = re.compile(rf"[{SPACE}/]*+(>)?")
_PLAIN_CLOSE = re.compile(r"[^<>]*+>")
_COMMENT_CLOSE = re.compile(r"--!?>")
_PHP_OPEN = re.compile(r"<\?(?:=|php)", re.ASCII | re.IGNORECASE)
_SUBSET_OPEN = re.compile(r"<!doctype[^<>\[]*+\[", re.ASCII | re.IGNORECASE)
# Only what XML allows there, so that a subset that never closes takes no text or tag with it.
_SUBSET = re.compile(
    rf"""(?> [{SPACE}]++ | % [^{SPACE};<>]*+ ; | <!-- .*? --> | <\? .*? \?>
           | <! [a-zA-Z] (?> [^<>"']++ | " [^"]*+ " | ' [^']*+ ' )*+ > )*+
        \] [{SPACE}]*+ >""",
    re.VERBOSE | re.DOTALL,
)

_SCRIPT_TAG = rf"</?script[{SPACE}/>]"
_SCRIPT_MARKUP = re.compile(rf"<!--|{_SCRIPT_TAG}", re.ASCII | re.IGNORECASE)
_ESCAPED_SCRIPT_MARKUP = re.compile(rf"-->|{_SCRIPT_TAG}", re.ASCII | re.IGNORECASE)
# A quote that touches a letter from outside is an apostrophe, not the edge of a string.
_CODE_AND_STRINGS = re.compile(
    rf"""(?> [^-<"']++ | -(?!->) | (?! <!-- | {_SCRIPT_TAG} ) < | (?<= [a-z0-9\\] ) ["']
           | " (?> [^"\\\n]++ | \\. )*+ " (?! [a-z0-9] )
           | ' (?> [^'\\\n]++ | \\. )*+ ' (?! [a-z0-9] ) )*+""",
    re.ASCII | re.IGNORECASE | re.VERBOSE | re.DOTALL,
)

CDATA_OPEN, CDATA_CLOSE = "<![CDATA[", "]]>"


def attributes(source: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Yield the name and the value's span of each attribute of the tag at `start:end`."""
    position = opening.end() if (opening := TAG_OPEN.match(source, start)) else end
    while match := _ATTRIBUTE.match(source, position, end - 1):
        position = match.end()
        if match.lastgroup == "unclosed":
            yield match["name"], position, end - 1
            return
        value = (
            (position, position) if match.lastgroup == "name" else match.span(match.lastindex or 0)
        )
        yield match["name"], *value


@cache
def _end_tag_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"</{name}[{SPACE}/>]", re.ASCII | re.IGNORECASE)


class Syntax:
    """Finds ends in one page, or -1 for none.

    It remembers how far each failed search got and never repeats one, which keeps time linear.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.is_lenient = False
        """Whether an exception applied, so that a browser may find other ends."""
        self._absent: set[str] = set()
        self._tag_quotes_from = 0
        self._script_quotes_from = 0

    def after(self, closer: str, start: int) -> int:
        """Return the end of the next `closer`."""
        if closer not in self._absent:
            found = self.source.find(closer, start)
            if found >= 0:
                return found + len(closer)
            self._absent.add(closer)
        return -1

    def tag_end(self, name_end: int) -> tuple[int, bool]:
        """Return the end of the tag whose name ends here, and whether it closes itself."""
        source = self.source
        if name_end >= self._tag_quotes_from:
            pattern, position = _WARY_ATTRIBUTE, name_end
            while match := pattern.match(source, position):
                if match.lastgroup == "unclosed":
                    self.is_lenient, self._tag_quotes_from = True, match.end()
                    return self.after(">", name_end), False
                if position == name_end and match.lastgroup in ("double", "single"):
                    pattern = _ATTRIBUTE  # This is surely a tag, whatever "<" may follow.
                position = match.end()
            close = _TAG_CLOSE.match(source, position)
            assert close
            if close[1]:
                return close.end(), close[0].endswith("/>")
            self.is_lenient, self._tag_quotes_from = True, close.end()
        return self._plain_end(name_end), False

    def _plain_end(self, start: int) -> int:
        close = _PLAIN_CLOSE.match(self.source, start)
        return close.end() if close else -1

    def comment_end(self, start: int) -> int:
        """Return the end of what starts with `<!`, `<?`, or `</` and no name."""
        source = self.source
        if source.startswith("</", start):
            return self._plain_end(start + 2)
        if source.startswith(("<!-->", "<!--->"), start):
            return self.after(">", start)
        if source.startswith("<!--", start):
            close = _COMMENT_CLOSE.search(source, start + 4)
            return close.end() if close else len(source)
        end = -1
        if source.startswith(CDATA_OPEN, start):
            end = self.after(CDATA_CLOSE, start)
        elif _PHP_OPEN.match(source, start):
            end = self.after("?>", start + 2)
        elif opening := _SUBSET_OPEN.match(source, start):
            end = self._subset_end(opening.end())
        first_close = self.after(">", start)
        self.is_lenient |= end > first_close
        return max(end, first_close)

    def _subset_end(self, start: int) -> int:
        """Return the end of a doctype with an internal subset: `<!DOCTYPE a [<!ENTITY b "c">]>`."""
        if "]>" not in self._absent:
            if subset := _SUBSET.match(self.source, start):
                return subset.end()
            self._absent.add("]>")
        return -1

    def raw_text_end(self, name: str, start: int) -> int:
        """Return the start of this element's end tag."""
        if name not in self._absent:
            if end_tag := _end_tag_pattern(name).search(self.source, start):
                return end_tag.start()
            self._absent.add(name)
        return -1

    def script_end(self, position: int) -> int:
        """Return the start of the script's end tag. `<!--`, then `<script>`, each add an escape."""
        escapes = 0
        while True:
            pattern = _ESCAPED_SCRIPT_MARKUP if escapes else _SCRIPT_MARKUP
            match = pattern.search(self.source, position)
            if not match:
                return -1
            position = match.end()
            if match[0] == "<!--":
                escapes, position = 1, self._skip_quoted(match.start() + 2)
            elif match[0] == "-->":
                escapes = 0
            elif not match[0].startswith("</"):
                escapes = 2 if escapes else 0
            elif escapes == 2:
                escapes = 1
            else:
                return match.start()

    def _skip_quoted(self, start: int) -> int:
        """Go straight to a script comment's unquoted `-->`, if it has one, as Solr does."""
        if start >= self._script_quotes_from:
            code = _CODE_AND_STRINGS.match(self.source, start)
            assert code
            if self.source.startswith("-->", code.end()):
                self.is_lenient = True
                return code.end()
            self._script_quotes_from = code.end()
        return start


class StrictSyntax(Syntax):
    """Finds ends as a browser does: markup that never closes takes the rest of the page."""

    def tag_end(self, name_end: int) -> tuple[int, bool]:
        position = name_end
        while match := _ATTRIBUTE.match(self.source, position):
            position = len(self.source) if match.lastgroup == "unclosed" else match.end()
        close = _TAG_CLOSE.match(self.source, position)
        assert close
        return close.end(), close[0].endswith("/>")

    def comment_end(self, start: int) -> int:
        if self.source.startswith("<!--", start):
            return super().comment_end(start)
        return self.source.find(">", start) + 1 or len(self.source)

    def raw_text_end(self, name: str, start: int) -> int:
        end = super().raw_text_end(name, start)
        return len(self.source) if end < 0 else end

    def _skip_quoted(self, start: int) -> int:
        return start
