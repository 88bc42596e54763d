"""A page outside `where` leaves no trace."""

import os
import re
import signal
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from whoosh.fields import ID
from whoosh.query import Or

from whoosh_htmlstrip import PageIndex

WORDS = """heron herons herno egret egrets marzipan marzipam mar Haus Häuser Hauser haustür e-mail
    email getHeron HeronWatch -egret --force IS NOT NULL the for log in login 灯台 灯台守 os.path"""
TYPED = [*WORDS.split(), "mar*", "heron~", "her", "OR", '"', '"marzipam"', "?", "os.pa", "marzipen"]
PUBLIC = {"team": "all"}

PAGES = st.lists(
    st.tuples(
        st.lists(st.sampled_from([*WORDS.split(), "<h2 id=os.path>", "</h2>", "<p>"]), max_size=9),
        st.sampled_from(["en", "de"]),
        st.sampled_from(["all", "board", "deleted"]),
    ),
    min_size=2,
    max_size=8,
)


def topics(texts):
    """A model to which all birds mean the same, and so do all sweets and all houses."""
    patterns = "her|egret", "mar", "h[aä]us"
    return [[*(len(re.findall(p, text.lower())) for p in patterns), 0.3] for text in texts]


def filled(folder, rows, model=None):
    pages = PageIndex(folder, fields={"team": ID(stored=True)}, meaning=model)
    with pages.writer() as writer:
        for path, (words, lang, team) in rows:
            writer.put(str(path), " ".join(words), lang=lang, team=team)
    return pages


def all_that_is_told(pages, text, where):
    found = pages.search(text, where=where)
    return [
        (found, found.as_json(), found.counts("team"), found.counts("lang")),
        [pages.mark(path, text, where=where, first_id="x") for path in pages.paths(where=where)],
        [(p.page, p.text, p.fragment) for p in pages.passages(text, where=where)],
        [str(pages.explain(text, result.path, where=where)) for result in found.results],
    ]


@pytest.mark.parametrize("model", [None, topics])
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(
    rows=PAGES,
    texts=st.lists(
        st.lists(st.sampled_from(TYPED), min_size=1, max_size=3), min_size=6, max_size=6
    ),
)
def test_the_reply_is_that_of_an_index_of_just_those_pages(tmp_path_factory, model, rows, texts):
    if model:
        pytest.importorskip("numpy")
    rows = list(enumerate(rows))
    public = [row for row in rows if row[1][2] == "all"]
    with (
        filled(tmp_path_factory.mktemp("mixed"), rows[::-1], model) as mixed,
        filled(tmp_path_factory.mktemp("alone"), public, model) as alone,
    ):
        with mixed.writer() as writer:
            for path in mixed.paths(where={"team": "deleted"}):
                writer.delete(path)
        for text in map(" ".join, texts):
            assert all_that_is_told(mixed, text, PUBLIC) == all_that_is_told(alone, text, None)


@pytest.fixture
def office(folder):
    rows = {"a": (["heron egret"], "en", "all"), "s": (["heron marzipan"], "en", "board")}
    with filled(folder, rows.items()) as pages:
        yield pages


def test_a_hidden_page_is_one_that_does_not_exist(office):
    for ask in office.mark, lambda path, text, where: office.explain(text, path, where=where):
        with pytest.raises(KeyError, match="there is no page 's'"):
            ask("s", "heron", where=PUBLIC)
    assert (office.get("s", where=PUBLIC), office.get("s").source) == (None, "heron marzipan")
    assert (office.paths(where=PUBLIC), office.paths()) == (["a"], ["a", "s"])


@pytest.mark.parametrize("where", [{"team": []}, Or([])])
def test_a_reader_without_rights_gets_nothing(office, where):
    found = office.search("heron", where=where)
    assert (found.total, found.unknown, office.search("NOT x", where=where).total) == (
        0,
        ["heron"],
        0,
    )


def test_counts_are_what_narrowing_shows(folder):
    rows = [(["heron egret"], "en", "x"), (["heron"], "en", "x"), (["egret"], "en", "y")]
    rows += [(["egret heron"], "de", "x"), (["egret heron"], "de", "z")]
    with filled(folder, enumerate(rows)) as pages:
        found = pages.search("heron egret", narrow={"team": "x", "lang": "de"})
        assert (found.total, found.total_without("team"), found.total_without("lang")) == (1, 2, 2)
        assert (found.counts("team"), found.counts("lang")) == (
            {"x": 1, "z": 1},
            {"de": 1, "en": 1},
        )
        narrowed = pages.search("herno egret", narrow={"team": "y"})
        assert (narrowed.total, narrowed.did_you_mean) == (0, "heron egret")
        assert pages.search("heron", narrow=Or([])).total == 0


@pytest.mark.parametrize(
    ("exclude", "title"), [("title", "Birds"), ("head", "Birds"), ("b", "Secret")]
)
def test_an_excluded_title_is_neither_searched_nor_shown(folder, exclude, title):
    with PageIndex(folder, exclude=exclude) as pages:
        with pages.writer() as writer:
            writer.put("a", "<title>Secret</title><h1>Birds</h1>")
        assert (pages.get("a").title, pages.search("secret").total) == (title, title == "Secret")


@pytest.mark.parametrize("exclude", [".internal", "p > :nth-last-child(2)"])
def test_excluded_text_is_in_no_link(folder, exclude):
    source = f"<p>Our <i class=internal>pricing 4711</i> pricing {'so on ' * 2000}<b>end</b>"
    with PageIndex(folder, exclude=exclude) as pages:
        with pages.writer() as writer:
            writer.put("a", source)
        assert "4711" not in pages.search("pricing").results[0].fragment
        assert "4711" not in pages.passages("pricing")[0].fragment


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_is_forked_during_a_search_can_search(office):
    is_searching, has_forked = threading.Event(), threading.Event()

    class Slow(dict):
        def __iter__(self):
            is_searching.set()
            has_forked.wait()
            return super().__iter__()

    threading.Thread(target=office.search, args=["heron"], kwargs={"where": Slow(PUBLIC)}).start()
    assert is_searching.wait(20)
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        os._exit(office.search("heron").total)
    has_forked.set()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
