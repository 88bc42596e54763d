"""A `PageIndex` written by any release opens in every later one.

Never write a file in fixtures/ again. For a new release, write one more:
`python -m tests.search.test_stored_format RELEASE`.
"""

import re
import sys
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from whoosh.fields import DATETIME, ID, KEYWORD, NUMERIC
from whoosh.index import open_dir
from whoosh.query import NumericRange

from tests.support import ROOT
from whoosh_htmlstrip import PageIndex

FIELDS = {
    "category": ID(stored=True),
    "tags": KEYWORD(commas=True),
    "year": NUMERIC(),
    "edited": DATETIME(stored=True),
}
EDITED = datetime(2026, 3, 1)
TIDES = (
    "<html lang=en><title>Tides</title><nav>menu</nav><h1>Tides</h1><p>Walk out at low tide."
    "<h2 id=tables>Tables</h2><dl><dt id=Chart.read>read(day)<dd>Pass --spring for caf&eacute;s."
)
LOGBOOK = "<h2>Day</h2><p>Calm." * 10 + "<aside>private</aside>"
DYKE = "<html lang=de><h1>Deich</h1><p>Die Häuser am <a href='tides#tables'>Wasser</a>. 灯台"


def fixture_of(release):
    return ROOT / f"tests/fixtures/page-index-{release}.zip"


def write_index(folder, meaning=None):
    """In two segments, of which the first has a deleted page."""
    with PageIndex(folder, fields=FIELDS, exclude="nav", meaning=meaning) as pages:
        with pages.writer() as writer:
            writer.put("tides", TIDES, category="sea", tags="walks,maps", year=2026, edited=EDITED)
            writer.put("gone", "<p>bittern")
            writer.put("logbook", LOGBOOK, year=1900, _boost=2, _exclude="aside", _repeats="gone")
        with pages.writer() as writer:
            writer.put("deich", DYKE, title="Am Deich", category="land", tags="walks")
            writer.delete("gone")
            writer.set_synonyms("ebb => low tide")


def of_the_sea(texts):
    """A model with one concept."""
    return [[len(re.findall("tide|ocean", text.lower())), 0.3] for text in texts]


@pytest.fixture(params=["1.2", "1.3", "1.4", "this"])
def stored(request, folder):
    if request.param == "this":
        write_index(folder)
    else:
        with zipfile.ZipFile(fixture_of(request.param)) as archive:
            archive.extractall(folder)
    return folder


def paths(pages, text, **options):
    return sorted(result.path for result in pages.search(text, **options).results)


def test_it_marks_the_terms_that_its_own_analyzer_gives(stored):
    with PageIndex(stored) as pages:
        with pages.writer() as writer:
            writer.put("fees", "<p>Pay 2.5 pounds")
        (result,) = pages.search("2.5").results
        assert "<mark>" in result.snippets[0].html
        assert "<mark>" in pages.mark("fees", "2.5")


@pytest.mark.parametrize("optimized", [False, True])
def test_it_opens_whole(stored, optimized):
    if optimized:
        open_dir(str(stored)).optimize()
    with PageIndex(stored, fields=FIELDS, exclude="nav") as pages:
        assert paths(pages, "NOT zzz") == ["deich", "logbook", "tides"]
        assert paths(pages, "menu") == paths(pages, "bittern") == []
        assert paths(pages, "haus") == paths(pages, "灯台") == ["deich"]
        assert paths(pages, "Chart.read") == paths(pages, "--spring") == ["tides"]
        assert paths(pages, "NOT zzz", where=NumericRange("year", 2000, None)) == ["tides"]
        assert paths(pages, "NOT zzz", where={"lang": "de", "tags": "walks"}) == ["deich"]
        assert pages.search("NOT zzz").counts("tags") == {"walks": 2, "maps": 1}

        (result,) = pages.search("cafe").results
        assert (result.title, result.lang) == ("Tides", "en")
        assert result.values == {"category": "sea", "edited": EDITED}
        assert result.fragment == "#Chart.read:~:text=caf%C3%A9s"
        assert TIDES[slice(*result.snippets[0].source_span)].endswith("caf&eacute;s.")
        assert pages.mark("tides", "low") == TIDES.replace("low", "<mark>low</mark>")
        assert pages.passages("walking")[0].text == "Tides\nWalk out at low tide."


def test_it_takes_more_pages_and_reads_them_as_it_did(stored):
    with PageIndex(stored) as pages:
        with pages.writer() as writer:
            writer.put("tides again", TIDES, category="sea")
            writer.delete("logbook")
        assert paths(pages, "menu") == paths(pages, "calm") == []
        (old,), (new,) = (
            pages.passages('"low tide"', where={"path": path}) for path in ("tides", "tides again")
        )
        assert (old.score, old.source_span) == (new.score, new.source_span)


@pytest.mark.parametrize("stored", ["1.3", "1.4"], indirect=True)
def test_boosts_selectors_synonyms_and_vectors_stay(stored):
    pytest.importorskip("numpy")
    with PageIndex(stored, meaning=of_the_sea) as pages:
        assert paths(pages, '"private"') == []
        assert "its boost" in str(pages.explain("calm", "logbook"))
        assert paths(pages, "ebb") == paths(pages, "ocean") == ["tides"]


def test_only_top_level_names_are_stored(folder):
    write_index(folder)
    written = b"".join(file.read_bytes() for file in folder.iterdir())
    assert set(re.findall(rb"whoosh_htmlstrip[\w.]*", written)) == {b"whoosh_htmlstrip"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, zipfile.ZipFile(fixture_of(sys.argv[1]), "x") as to:
        write_index(made, of_the_sea)
        for path in Path(made).iterdir():
            to.write(path, path.name, zipfile.ZIP_DEFLATED)
