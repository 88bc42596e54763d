import pytest
from whoosh import index
from whoosh.fields import TEXT, Schema

from whoosh_htmlstrip import HTML, HTMLSearcher, PageIndex

RULES = """\ufeff# Verbs\r
undo, revert, roll back,\r
\r
k8s, kube => kubernetes
a\\,b => comma
电脑，计算机
"""
TEXTS = {
    "a": "Revert the commits",
    "b": "Undo a commit",
    "c": "It was rolled back",
    "d": "Kubernetes, a comma, and a roll two days back",
    "e": "这台计算机很快",
    "f": "kube",
}
FOUND = [
    ("undo", "abc"),
    ("undoing", "abc"),
    ("Roll Back", "abcd"),
    ("undo commit", "ab"),
    ("k8s", "d"),
    ("kube ", "df"),
    ("kubernetes", "d"),
    ('"undo"', "b"),
    ("commit -undo", "a"),
    ("电脑", "e"),
    ("我的电脑坏了", "e"),
]


@pytest.fixture
def pages(folder):
    with PageIndex(folder, synonyms=RULES) as opened:
        yield opened


@pytest.mark.parametrize(("text", "paths"), FOUND)
def test_a_page_index(put, found, text, paths):
    put(**TEXTS)
    assert found(text) == " ".join(paths)


@pytest.mark.parametrize("field", [HTML(), HTML(lang="en"), TEXT(stored=True)])
def test_ask(tmp_path, field):
    made = index.create_in(tmp_path, Schema(body=field))
    with made.writer() as writer:
        for text in TEXTS.values():
            writer.add_document(body=text)
    with HTMLSearcher(made) as searcher:
        hits = searcher.ask("body", "undo", synonyms=RULES)
        assert (hits[0].docnum, sorted(hit.docnum for hit in hits)) == (1, [0, 1, 2])
        assert any("<mark>Revert</mark>" in hit.highlights("body") for hit in hits)


def test_a_synonym_counts_for_less_and_is_marked(pages, put, ranked):
    put(**TEXTS)
    assert (ranked("undo")[0], ranked("revert")[0]) == ("b", "a")
    assert pages.mark("c", "undo") == "It was <mark>rolled</mark> <mark>back</mark>"
    found = pages.search("k8s")
    assert (found.did_you_mean, found.unknown, found.results[0].missing) == (None, [], [])


@pytest.mark.parametrize(
    ("rule", "order"),
    [
        ("cat => panther|0.9, tiger | 0.2", "cat panther tiger"),
        ("cat => panther|0.2, tiger", "cat tiger panther"),
        ("cat|0.5, panther|0.2, tiger|0.9", "cat tiger panther"),
    ],
)
def test_a_weight_multiplies_what_a_synonym_counts_for(put, folder, rule, order):
    put(cat="a cat", panther="a panther", tiger="a tiger")
    with PageIndex(folder, synonyms=rule) as pages:
        assert [result.path for result in pages.search("cat").results] == order.split()


def test_an_escaped_bar_is_part_of_an_entry(put, folder):
    put(a="either|or")
    with PageIndex(folder, synonyms=r"choice => either\|or") as pages:
        assert pages.search("choice").total == 1


def test_stored_synonyms_serve_an_index_that_is_given_none(pages, put, folder, found):
    with pages.writer() as writer:
        writer.set_synonyms("heron, egret")
    put(a="egret")
    with PageIndex(folder) as plain:
        assert (plain.search("heron").total, plain.synonyms) == (1, "heron, egret")
    assert found("heron") == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a, b\n\na => b => c", "line 3 has more than one =>"),
        ("# c\r\n=> b", "line 2 needs words on both sides"),
        ("a, !!", "line 1 has no word in '!!'"),
        ("a, b\ncat => panther|much", "line 2 needs a number above 0 after"),
        *((f"a, b|{bad}", "line 1 needs a number") for bad in ["", "0", "-1", "nan", "inf", "1|2"]),
        ("a, |0.5", "line 1 has no word in ''"),
        (",", "line 1 has no words"),
        ("synonyms.txt", "a file's name"),
    ],
)
def test_a_bad_line_is_named(folder, text, message):
    with pytest.raises(ValueError, match=message):
        PageIndex(folder, synonyms=text)
    assert not folder.exists()
