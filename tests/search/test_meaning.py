"""With a model of a few concepts. The real one is in `tests/relevance`."""

import errno
import re

import pytest
from whoosh import index
from whoosh.fields import ID, NUMERIC
from whoosh.filedb.filestore import FileStorage

from tests.models import write_model
from tests.support import files_in, run_python
from whoosh_htmlstrip import IndexProblem, ModelProblem, PageIndex

pytest.importorskip("numpy")

CONCEPTS = ["car automobile vehicle van", "money refund cash", "bird heron fowl"]
PAGES = {
    "cars": "<h1>Arriving</h1><p>Gates open at nine. "
    "Leave your automobile by the wall. Dogs can stay.",
    "cash": "<h1>Tickets</h1><p>They are cheap.<h2 id=back>Later</h2><p>We refund them.",
    "both": "<p>A van is a vehicle, and costs money.",
}


class Concepts:
    def __init__(self, concepts=CONCEPTS):
        self.concepts, self.texts = concepts, []

    def __call__(self, texts):
        self.texts += texts
        words = [set(re.findall("[a-z]+", text.lower())) for text in texts]
        return [[*(len(w & set(c.split())) for c in self.concepts), 0.3] for w in words]


@pytest.fixture
def model():
    return Concepts()


@pytest.fixture
def pages(folder, model):
    with PageIndex(folder, fields={"team": ID, "year": NUMERIC}, meaning=model) as opened:
        with opened.writer() as writer:
            for path, source in PAGES.items():
                writer.put(path, source, team=path[:2])
        yield opened


def test_a_page_in_other_words_shows_its_sentence_and_links_to_it(pages):
    found = pages.search("car ")
    first = found.results[0]
    assert (first.path, found.did_you_mean) == ("cars", None)
    assert first.snippets[0].text == "Leave your automobile by the wall."
    assert PAGES["cars"][slice(*first.snippets[0].source_span)] == first.snippets[0].text
    assert first.fragment.startswith("#:~:text=Leave")
    assert pages.search("cash").results[0].fragment.startswith("#back:~:text=We")
    assert pages.passages("cash")[0].text == "Later\nWe refund them."


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("automobile", "both cars"),
        ("automobile -costs", "cars"),
        ('"automobile"', "cars"),
        ('automobile "gates open"', "cars"),
        ("automobile OR zebra", "cars"),
        ("automobile*", "cars"),
        ("car.lot", ""),
        ("where is my_car parked today?", ""),
        ("zxqv wbrk", ""),
        ("fowl", ""),
    ],
)
def test_exact_things_stay_exact_and_nonsense_finds_nothing(found, text, paths):
    assert found(text, correct=False) == paths


def test_totals_counts_and_hidden_pages(pages):
    assert pages.search("car ", narrow={"team": "bo"}).counts("team") == {"ca": 1, "bo": 1}
    assert [r.path for r in pages.search("car ", where={"team": "bo"}).results] == ["both"]
    assert pages.search("car ", where={"team": []}).total == 0


def test_the_vectors_of_hidden_pages_change_no_score(pages, tmp_path, model):
    with pages.writer() as writer:
        writer.put("nearest", "Refund", team="board")
    with PageIndex(tmp_path / "alone", meaning=model) as alone:
        with alone.writer() as writer:
            writer.put("both", PAGES["both"])
        expected = [result.score for result in alone.search("cash money").results]
    found = pages.search("cash money", where={"team": "bo"}).results
    assert expected
    assert [result.score for result in found] == pytest.approx(expected)


def test_the_score_is_explained(pages):
    explanation = pages.explain("cash", "cash")
    assert "its meaning" in str(explanation)
    assert sum(part.score for part in explanation.parts) == pytest.approx(explanation.score)


def test_only_what_changed_is_embedded_again(pages, put, found, model):
    model.texts.clear()
    put(cars=PAGES["cars"], cash=PAGES["cash"].replace("refund", "count a heron for"))
    assert model.texts == ["Tickets\nLater\nWe count a heron for them."]
    with pages.writer() as writer:
        writer.delete("cars")
    assert (found("fowl"), found("car ")) == ("cash", "both")


def test_vectors_outlast_merges(pages, put, found, folder):
    for number in range(6):
        put(**{f"p{number % 3}": f"heron {number}", "empty": ""})
    assert found("fowl") == "p0 p1 p2"
    index.open_dir(str(folder)).optimize()
    assert (found("fowl"), found("car ")) == ("p0 p1 p2", "both cars")


def test_it_is_turned_on_from_the_stored_pages_and_off_again(tmp_path, model):
    with PageIndex(tmp_path, fields={"year": NUMERIC}) as plain:
        with plain.writer() as writer:
            writer.put("a", "A heron", year=2020)
        with PageIndex(tmp_path, meaning=model) as pages:
            assert pages.search("fowl", where={"year": 2020}).total == 1
        with plain.writer() as writer:  # It lacks the function, so the next opening catches up.
            writer.put("b", "A bird")
        with PageIndex(tmp_path, meaning=model) as pages:
            assert (pages.search("fowl").total, plain.search("fowl").total) == (2, 0)
            with pages.writer() as writer:
                writer.set_meaning(False)
            assert pages.search("fowl").total == 0
    assert index.open_dir(str(tmp_path)).doc_count() == 4


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        (Concepts(CONCEPTS[:2]), r"another model \(a function\); .* `set_meaning`"),
        (Concepts(CONCEPTS[::-1]), "another model"),
        (lambda texts: [[1.0]], "one vector of numbers for each text"),
        (lambda texts: texts, "one vector of numbers for each text"),
    ],
)
def test_a_model_that_does_not_fit_changes_nothing(pages, folder, meaning, message):
    before = files_in(folder)
    with pytest.raises(ModelProblem, match=message):
        PageIndex(folder, meaning=meaning)
    assert files_in(folder) == before


def test_another_model_replaces_all_the_vectors(pages, folder):
    other, steps = Concepts(["wall fence"]), []
    with pages.writer() as writer:
        writer.set_meaning(other, lambda *step: steps.append(step))
    assert steps == [(1, 3), (2, 3), (3, 3)]
    with PageIndex(folder, meaning=other) as changed:
        assert changed.search("fence").total == 1
    assert pages.search("fence").total == 1


def test_a_cancelled_model_is_not_used(pages, found):
    writer = pages.writer()
    writer.set_meaning(Concepts(["wall fence"]))
    writer.cancel()
    assert found("car ") == "both cars"


def test_a_read_only_index_opens_while_pages_wait_for_vectors(pages, folder, model, monkeypatch):
    def lock(self, name):  # Permissions don't stop root.
        raise OSError(errno.EROFS, "Read-only file system")

    with PageIndex(folder) as plain, plain.writer() as writer:
        writer.put("waits", "A heron")
    PageIndex(folder.parent / "words").close()
    monkeypatch.setattr(FileStorage, "lock", lock)
    with PageIndex(folder, meaning=model) as opened:
        assert (opened.search("car ").total, opened.search("heron").total) == (2, 1)
    with pytest.raises(IndexProblem, match="can't write"):
        PageIndex(folder.parent / "words", meaning=model)


def test_a_model_that_fails_loses_nothing(pages, put, folder, model):
    before = files_in(folder)
    model.concepts = None
    with pytest.raises(TypeError):
        put(cars="A heron")
    assert files_in(folder) == before


def test_without_it_nothing_is_imported(tmp_path):
    run_python(
        "-c",
        f"""import sys
from whoosh_htmlstrip import PageIndex
pages = PageIndex({str(tmp_path)!r})
with pages.writer() as writer:
    writer.put("a", "heron")
assert pages.search("where is the heron?").total and pages.passages("heron")
assert not [name for name in sys.modules if "numpy" in name or "page_index.meaning" in name]""",
    )


def test_it_is_turned_on_in_a_commit_that_merges(tmp_path, model):
    with PageIndex(tmp_path) as plain:
        for paths in "abcdefghij", "a":
            with plain.writer() as writer:
                for path in paths:
                    writer.put(path, "A heron")
    with PageIndex(tmp_path, meaning=model) as pages:
        assert pages.search("fowl").total == 10


@pytest.mark.parametrize("how", ["writer", "rewriter"])
def test_one_that_searches_by_words_alone_still_writes_vectors(folder, tmp_path, how):
    PageIndex(folder, meaning=write_model(tmp_path / "model")).close()
    with PageIndex(folder, meaning=False) as words, PageIndex(folder) as both:
        with getattr(words, how)() as writer:
            writer.put("a", "A heron")
        assert (words.search("fowl").total, both.search("fowl").total) == (0, 1)


def test_a_writer_with_the_wrong_model_can_only_replace_the_vectors(pages, put, found, model):
    with PageIndex(pages.folder) as other, other.writer() as writer:
        writer.set_meaning(Concepts(["wall fence"]))
    with pytest.raises(ModelProblem, match="another model"):
        found("car ")
    with pytest.raises(ModelProblem, match="another model"):
        put(new="A heron")
    with pages.writer() as writer:
        writer.set_meaning(model)
    assert (found("car "), pages.get("new")) == ("both cars", None)


def test_a_heading_is_not_the_nearest_sentence(pages, put):
    put(birds="<h1>Bird</h1><p>A heron may come in a van.")
    assert pages.search("fowl").results[0].snippets[0].text == "A heron may come in a van."


def test_an_excluded_word_hides_a_page_that_only_meaning_finds(found):
    assert (found("car ", correct=False), found("car -dogs", correct=False)) == (
        "both cars",
        "both",
    )


def test_the_vectors_of_a_deleted_page_find_no_other(pages, put, found):
    put(a="A heron", **{f"p{n}": "Mud" for n in range(20)})
    with pages.writer() as writer:
        writer.delete("a")
    assert found("fowl") == ""


def test_naming_the_same_model_again_embeds_nothing(pages, model):
    with pages.writer() as writer:
        writer.set_meaning(model)
        model.texts.clear()
    assert model.texts == []


def test_dropped_vectors_leave_the_index(pages, put, folder):
    put(**{f"p{n}": "<h2>Mud</h2>" * 9 for n in range(3)})
    before = index.open_dir(str(folder)).doc_count()
    with pages.writer() as writer:
        writer.set_meaning(False)
    assert index.open_dir(str(folder)).doc_count() == before - 6
