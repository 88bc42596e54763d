"""An index written by any release opens in every later one.

Never write a file in fixtures/ again. When the stored state gains an option, add it to
`current_schema` and write one more: `python -m tests.test_stored_format 1.1`.
"""

import pickle
import pickletools
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from whoosh import index
from whoosh.analysis import LowercaseFilter, RegexTokenizer
from whoosh.fields import TEXT, Schema

from tests.support import marked_words, search, spelled
from whoosh_htmlstrip import (
    HTMLStripAnalyzer,
    HTMLStripCharFilter,
    MappingCharFilter,
    PatternReplaceCharFilter,
    mark_hit,
)

FIXTURES = Path(__file__).with_name("fixtures")
PAGE = (
    "outside<main><nav>menu</nav><h1>Stra&szlig;e</h1><p><hi>Home</hi><hi>Shop</hi> <tt>caf&eacute "
    "<![CDATA[raw]]> <ruby>灯<rt>とう</rt></ruby> <img alt=tractor> 555-0100</main>"
)


def current_schema():
    words = RegexTokenizer(r"\w+") | LowercaseFilter()
    every_option = HTMLStripAnalyzer(
        MappingCharFilter({"ß": "ss"}) | PatternReplaceCharFilter(r"(\d)-(\d)", r"\1\2") | words,
        escaped_tags=["tt"],
        inline_tags=["hi"],
        keep_cdata=True,
        bare_entities=True,
        keep_ruby=True,
        exclude="nav",
        include="main",
        attributes={"img": ["alt"]},
        boosts={"h1": 3},
        block_gap=100,
        split_inline=True,
    )
    return Schema(
        body=TEXT(analyzer=every_option, stored=True, chars=True),
        composed=TEXT(analyzer=HTMLStripCharFilter() | words),
        default=TEXT(analyzer=HTMLStripAnalyzer()),
    )


def write_index(folder):
    with index.create_in(str(folder), current_schema()).writer() as writer:
        writer.add_document(body=PAGE, composed=PAGE, default=PAGE)


@pytest.mark.parametrize("release", ["1.0", "this"])
def test_an_index_opens_whole_and_takes_more_documents(release, tmp_path):
    if release == "this":
        write_index(tmp_path)
    else:
        with zipfile.ZipFile(FIXTURES / f"index-{release}.zip") as archive:
            archive.extractall(tmp_path)
    opened = index.open_dir(str(tmp_path))

    analyzer = opened.schema["body"].analyzer
    assert [(t.text, t.pos, t.boost) for t in analyzer(PAGE, positions=True)][:4] == [
        ("strasse", 0, 3),
        ("homeshop", 101, 1),
        ("home", 101, 1),
        ("shop", 101, 1),
    ]
    assert spelled(analyzer, PAGE)[4:] == [
        ("tt", "tt"),
        ("café", "caf&eacute"),
        ("raw", "raw"),
        ("灯", "灯"),
        ("とう", "とう"),
        ("tractor", "tractor"),
        ("5550100", "555-0100"),
    ]

    with opened.writer() as writer:
        writer.add_document(body=PAGE, composed=PAGE, default=PAGE)
    hits = search(opened, "Straße shop tractor composed:menu default:outside")
    assert [hit["body"] for hit in hits] == [PAGE, PAGE]
    for hit in hits:
        assert marked_words(hit.highlights("body")) == ["Straße", "Shop", "tractor"]
        assert marked_words(mark_hit(hit, "body")) == ["Stra&szlig;e", "Shop"]


def test_only_top_level_names_are_stored():
    stored = pickle.dumps(current_schema(), 2)
    names = " ".join(str(argument) for _, argument, _ in pickletools.genops(stored))
    assert set(re.findall(r"whoosh_htmlstrip\S*", names)) == {"whoosh_htmlstrip"}


def test_only_the_options_given_are_stored():
    assert HTMLStripCharFilter(exclude="nav").__getstate__() == {"options": {"exclude": "nav"}}
    assert vars(HTMLStripAnalyzer()).keys() == {"char_filters", "analyzer"}


if __name__ == "__main__":
    fixture = FIXTURES / f"index-{sys.argv[1]}.zip"
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(fixture, "x") as archive:
        write_index(folder)
        for path in Path(folder).iterdir():
            archive.write(path, path.name, zipfile.ZIP_DEFLATED)
