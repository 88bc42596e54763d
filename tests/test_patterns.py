"""Our regular expressions mean the same on every supported Python."""

import re
from pathlib import Path

import pytest

import whoosh_htmlstrip
from whoosh_htmlstrip.core.highlight.cutting import WORD

SOURCES = sorted(Path(whoosh_htmlstrip.__file__).parent.rglob("*.py"))


def possessive_groups(code):
    """The text of each group that is repeated possessively."""
    for repeat in re.finditer(r"\)[*+?]\+", code):
        depth = 0
        for start in range(repeat.start(), -1, -1):
            depth += {")": 1, "(": -1}.get(code[start], 0)
            if not depth:
                yield code[start : repeat.end()]
                break


def test_possessive_groups_are_found():
    assert list(possessive_groups("a++(b)*(?:c(?>d)?+)*+")) == ["(?>d)?+", "(?:c(?>d)?+)*+"]


def test_a_possessive_group_is_atomic():
    # Before 3.11.5, `(?:...)*+` keeps what its last, failed round consumed. `(?>...)*+` does not.
    groups = [group for path in SOURCES for group in possessive_groups(path.read_text("utf-8"))]
    assert groups
    assert [group for group in groups if not group.startswith("(?>")] == []


@pytest.mark.parametrize(("text", "words"), [("End. A", ["End", "A"]), ("3.11.", ["3.11"])])
def test_a_word_leaves_its_full_stop(text, words):
    assert WORD.findall(text) == words
