"""An index written by any release opens in every later one.

Never write a file in fixtures/ again. When the stored state gains an option, add it to
`current_schema` and write one more: `python -m tests.test_stored_format RELEASE`.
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
    HTML,
    HTMLSearcher,
    HTMLStripAnalyzer,
    HTMLStripCharFilter,
    MappingCharFilter,
    PatternReplaceCharFilter,
    UnicodeAnalyzer,
    mark_hit,
)

FIXTURES = Path(__file__).with_name("fixtures")
PAGE = (
    "outside<main><nav>menu</nav><h1>Stra&szlig;e</h1><p><hi>Home</hi><hi>Shop</hi> <tt>caf&eacute "
    "<![CDATA[raw]]> <ruby>灯<rt>とう</rt></ruby> <img alt=tractor> 555-0100</main>"
)
WORDS = "<main><nav>menu</nav><h2>Häuser</h2><p>白い灯台 estuary<sup>1</sup> C++ MAX_DEPTH os.path"
WORDS_IN_EACH = dict.fromkeys(["html", "stems", "dotted"], WORDS)
SINCE_1_2 = {"respelled": "<p>ёлка ١٢٣", "snowball": "<p>kitapları"}
SINCE_1_4 = {"as_read": "1,249.90 10<sup>6</sup> <del>old</del><ins>new</ins> 🚩<br><br>v3.7.1"}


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
        html=HTML(),
        stems=HTML(lang="de", spelling=True, exclude="main > nav"),
        dotted=HTML(UnicodeAnalyzer(dotted_names=True), chars=False),
        respelled=HTML(),
        snowball=HTML(lang="tr"),
        as_read=HTML(),
    )


def write_index(folder):
    with index.create_in(str(folder), current_schema()).writer() as writer:
        others = WORDS_IN_EACH | SINCE_1_2 | SINCE_1_4
        writer.add_document(body=PAGE, composed=PAGE, default=PAGE, **others)


def open_index(release, folder):
    if release == "this":
        write_index(folder)
    else:
        with zipfile.ZipFile(FIXTURES / f"index-{release}.zip") as archive:
            archive.extractall(folder)
    return index.open_dir(str(folder))


def assert_old_and_new_are_alike(opened, document, field, query, marked):
    assert opened.schema[field].analyzer == current_schema()[field].analyzer
    with opened.writer() as writer:
        writer.add_document(**document)
    with HTMLSearcher(opened) as searcher:
        old, new = searcher.find(field, query)
        assert old.score == new.score
        assert marked_words(mark_hit(old, field)) == marked_words(new.highlights(field)) == marked


@pytest.mark.parametrize("release", ["1.1", "1.2", "1.3", "1.4", "this"])
@pytest.mark.parametrize(
    ("field", "query", "marked"),
    [
        ("html", "hauser", ["Häuser"]),
        ("html", "灯台", ["灯台"]),
        ("html", "estuary c++ max_d*", ["estuary", "C++", "MAX_DEPTH"]),
        ("stems", "haus NOT menu", ["Häuser"]),
        ("dotted", "os.pa*", ["os.path"]),
    ],
)
def test_html_fields_find_old_and_new_documents_alike(release, field, query, marked, tmp_path):
    assert_old_and_new_are_alike(open_index(release, tmp_path), WORDS_IN_EACH, field, query, marked)


@pytest.mark.parametrize("release", ["1.2", "1.3", "1.4", "this"])
@pytest.mark.parametrize(
    ("field", "query", "marked"),
    [("respelled", "елка 123", ["ёлка", "١٢٣"]), ("snowball", "kitap", ["kitapları"])],
)
def test_second_spellings_and_snowballs_stems_stay(release, field, query, marked, tmp_path):
    assert_old_and_new_are_alike(open_index(release, tmp_path), SINCE_1_2, field, query, marked)


@pytest.mark.parametrize("release", ["1.4", "this"])
def test_numbers_emoji_and_raised_text_give_the_terms_that_were_stored(release, tmp_path):
    opened = open_index(release, tmp_path)
    with opened.reader() as reader:
        stored = {row[1]: row[4] for row in reader.iter_postings() if row[0] == "as_read"}
    today = opened.schema["as_read"].index(SINCE_1_4["as_read"])
    assert {term: positions for term, _, _, positions in today} == stored
    assert {b"1,249.90", b"10", b"old", b"new", "🚩".encode(), b"3.7.1"} <= stored.keys()


@pytest.mark.parametrize("release", ["1.0", "1.1", "1.2", "1.3", "1.4", "this"])
def test_an_index_opens_whole_and_takes_more_documents(release, tmp_path):
    opened = open_index(release, tmp_path)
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
    state = HTMLStripCharFilter(exclude="nav").__getstate__()
    assert state == {"options": {"exclude": "nav"}, "edition": 2}
    assert vars(HTMLStripAnalyzer()).keys() == {"char_filters", "analyzer"}


if __name__ == "__main__":
    fixture = FIXTURES / f"index-{sys.argv[1]}.zip"
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(fixture, "x") as archive:
        write_index(folder)
        for path in Path(folder).iterdir():
            archive.write(path, path.name, zipfile.ZIP_DEFLATED)
