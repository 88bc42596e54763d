"""Neither a series of pages nor one long page crowds out the page on the subject."""

import pytest

from whoosh_htmlstrip import PageIndex

OPENING = "<p>Some words that have nothing to do with it. " * 8
SECTION = "<h2 id=socket>socket</h2><p>It has a new flag."
GUIDE = "<h1>Networks</h1><h2>Opening a socket safely</h2><p>Close the socket after use."


def release_notes(count, section=SECTION):
    return {f"v{n}": f"<h1>Release {n}</h1>{OPENING}{section}" for n in range(count)}


def heading_points(pages, path, text="socket", **options):
    best_section = pages.explain(text, path, **options).parts[0]
    parts = {part.name: part.score for part in best_section.parts}
    return parts["'socket' in the heading"] / parts["'socket' in the text"]


@pytest.mark.parametrize("count", [8, 40])
@pytest.mark.parametrize("anchor", ["id=socket", "id=sec-1-2", ""])
def test_a_series_ranks_below_the_guide_and_above_a_mention(put, ranked, count, anchor):
    notes = release_notes(count, SECTION.replace("id=socket", anchor))
    put(**notes, guide=GUIDE, mention=f"<h1>Walls</h1>{OPENING}<h2>Power</h2>Fit a socket here.")
    order = ranked("socket", size=50).split()
    assert (order[0], order[-1]) == ("guide", "mention")


def test_two_pages_are_no_series(pages, put, ranked):
    put(**release_notes(2), guide=GUIDE)
    of_one = heading_points(pages, "v0", where={"path": "v0"})
    assert heading_points(pages, "v0", where={"path": ["v0", "v1"]}) == pytest.approx(of_one)
    assert ranked("socket") == "v0 v1 guide"


@pytest.mark.parametrize("text", ["socket", "socket flag"])
def test_a_series_divides_what_the_heading_gives_to_two_pages(pages, put, text):
    put(**release_notes(8))
    of_two = heading_points(pages, "v0", text, where={"path": ["v0", "v1"]})
    assert heading_points(pages, "v0", text) == pytest.approx(of_two * 2 / 8)


@pytest.mark.parametrize(
    "definition", ["<dl><dt id=socket>socket(kind)<dd>Opens one.", "<h2 id=Net.socket>socket</h2>"]
)
def test_a_definition_is_no_part_of_a_series(pages, put, ranked, definition):
    put(**release_notes(40), guide=GUIDE, reference=f"<h1>Functions</h1>{OPENING}{definition}")
    assert ranked("socket").split()[:2] == ["reference", "guide"]
    assert heading_points(pages, "reference") > 10 * heading_points(pages, "v0")


def test_the_versions_of_a_page_are_no_series(put, ranked):
    put(**{f"v{n}": f"<h1>Reference</h1>{OPENING}{SECTION}" for n in range(8)}, guide=GUIDE)
    assert ranked("socket").split()[-1] == "guide"


def test_the_translations_of_a_page_are_no_series(pages, ranked):
    with pages.writer() as writer:
        writer.put("guide", GUIDE, lang="en")
        for lang in "en", "de", "fr", "es", "it", "nl", "sv", "da":
            writer.put(lang, f"<h1>Reference {lang}</h1>{OPENING}{SECTION}", lang=lang)
    assert ranked("socket").split()[-1] == "guide"


def test_hidden_pages_make_no_series(pages, put, tmp_path):
    put(**release_notes(8), guide=GUIDE)
    with PageIndex(tmp_path / "alone") as alone:
        with alone.writer() as writer:
            for path, source in (release_notes(3) | {"guide": GUIDE}).items():
                writer.put(path, source)
        assert pages.search("socket", where={"path": alone.paths()}) == alone.search("socket")


def vehicles(texts):
    """A model that knows one subject."""
    return [[float("car" in text or "automobile" in text), 0.3] for text in texts]


@pytest.fixture
def library(folder):
    """A leaflet and a long book, of which the book has one more section on the subject."""
    pytest.importorskip("numpy")
    near = "<h2>Part {}</h2><p>Leave your automobile by the wall.".format
    sources = {
        "leaflet": near(1) + near(2) + "<h2>Dogs</h2><p>They may stay.",
        "book": near(1) + near(2) + near(3) + f"<h2>Other things</h2>{OPENING * 20}",
        **{f"note{n}": OPENING for n in range(8)},
    }
    with PageIndex(folder, meaning=vehicles) as pages:
        with pages.writer() as writer:
            for path, source in sources.items():
                writer.put(path, source)
        yield pages


def test_a_long_page_does_not_win_by_its_many_near_sections(library):
    found = library.search("where do I put my car?", correct=False)
    assert [result.path for result in found.results][:2] == ["leaflet", "book"]


def test_a_page_is_long_only_beside_the_visible_pages(library):
    best, others, *_ = library.explain("car ", "book", where={"path": "book"}).parts
    assert others.score == pytest.approx(best.score * (1 / 2 + 1 / 4))
