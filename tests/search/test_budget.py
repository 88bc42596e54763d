"""No text costs much more than an ordinary question. A step is a line of our Python."""

import random
from functools import partial
from itertools import product
from string import ascii_lowercase

import pytest
from whoosh.fields import ID, Schema
from whoosh.filedb.filestore import RamStorage

from tests.steps import Meter
from whoosh_htmlstrip import HTML, HTMLSearcher, PageIndex
from whoosh_htmlstrip.search_box import budget

WORDS = sorted({"".join(random.Random(n).choices("aeinrstlo", k=3 + n % 6)) for n in range(9000)})
random.Random(0).shuffle(WORDS)
STOP_WORDS = ["the", "a", "of", "to", "is", "in"]
IDEOGRAPHS = "数据库备份内核模块"
PAIRS = list(product(STOP_WORDS, repeat=2))
QUESTION = f"how do I {' '.join(WORDS[5:300:50])}?"
COSTLY = [
    ["a.s*"],
    ["the-s*"],
    [f"the-{letter}*" for letter in ascii_lowercase * 2],
    [f"{letter}*" for letter in ascii_lowercase * 4],
    [f"{word[:4]}~2" for word in WORDS[:60]],
    WORDS[:60],
    [word[::-1] for word in WORDS[:60]],
    [f"{one}-{other}" for one, other in PAIRS],
    [f"*{one}*{other}*" for one, other in PAIRS],
    [f'"{one} {other}" OR' for one, other in PAIRS],
    [f'"{one} {other}"~99' for one, other in PAIRS],
    [WORDS[0], *(f'-"{one} {other}"' for one, other in PAIRS)],
    ['"', *["the"] * 70, '"~50'],
    list("0110" * 40),
    ["".join(random.Random(0).choices(IDEOGRAPHS, k=300))],
]


def sources(count):
    rng, words = random.Random(0), [*STOP_WORDS, "0", "1", IDEOGRAPHS, *WORDS]
    often = [1 / rank for rank in range(1, len(words) + 1)]
    for number in range(count):
        text = rng.choices(words, often, k=1200)
        sections = (f"<h2>{text[n]}</h2>{' '.join(text[n : n + 60])}" for n in range(0, 1200, 60))
        yield str(number), "".join(sections)


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    with PageIndex(tmp_path_factory.mktemp("manual")) as pages:
        with pages.writer() as writer:
            for path, source in sources(150):
                writer.put(path, source)
        yield pages


def cold_steps(pages, text):
    pages.search(text)  # Reading a segment's terms, and stemming them, is done only once.
    pages.close()
    return Meter().count(partial(pages.search, text))


@pytest.fixture(scope="module")
def steps_of_a_question(manual):
    return cold_steps(manual, QUESTION)


@pytest.mark.parametrize(
    "text", [" ".join(each) for each in COSTLY], ids=lambda text: ascii(text[:12])
)
def test_no_text_takes_twenty_questions(manual, steps_of_a_question, text):
    assert cold_steps(manual, text) < 20 * steps_of_a_question


BIRDS = ["heron", "herons", "hen", "egret", "eagle", "eider", "low", "tide"]
PADDING = "low-tide e* heron~ egret-hen h*n hen-low tide-eagle "


@pytest.fixture(scope="module")
def birds():
    rng = random.Random(0)
    return {str(number): " ".join(rng.choices(BIRDS, k=4)) for number in range(60)}


@pytest.fixture(params=[300, 1000, 3000, 6000, 12_000, 100_000])
def limit(request, monkeypatch):
    """The budget runs out at another place for each of these, and never for the last."""
    monkeypatch.setattr(budget, "_LEAST", request.param)
    monkeypatch.setattr(budget, "_FOR_EACH_DOCUMENT", 0)
    return request.param


@pytest.fixture(scope="module")
def finders(birds, tmp_path_factory):
    index = RamStorage().create_index(Schema(path=ID(stored=True), body=HTML()))
    with PageIndex(tmp_path_factory.mktemp("birds")) as pages:
        with pages.writer() as ours, index.writer() as stock:
            for path, source in birds.items():
                ours.put(path, source)
                stock.add_document(path=path, body=source)
        with HTMLSearcher(index) as searcher:
            yield [
                lambda text: [result.path for result in pages.search(text, size=99).results],
                lambda text: [hit["path"] for hit in searcher.ask("body", text, limit=None)],
            ]


@pytest.mark.parametrize(
    ("demand", "holds"),
    [
        ('"low tide"', lambda text: "low tide" in text),
        ('-"low tide"', lambda text: "low tide" not in text),
        ("-heron", lambda text: "heron" not in text),
        ("NOT e*", lambda text: " e" not in f" {text}"),
        ("NOT (*g*e OR *d*r OR egrit~)", lambda text: " e" not in f" {text}"),
        ('NOT (hen NOT "low tide")', lambda text: "hen" not in text or "low tide" in text),
    ],
)
def test_running_out_shows_no_page_that_the_text_rules_out(birds, finders, limit, demand, holds):
    for find, text in product(finders, [PADDING + demand, f"{demand} {PADDING}"]):
        found = find(text)
        assert all(holds(birds[path]) for path in found)
        assert found or limit < 100_000


def test_the_first_words_are_searched_whatever_they_cost(birds, finders, limit):
    expected = {path for path, text in birds.items() if "low tide" in text and "hen" not in text}
    assert [set(find('"low tide" -hen')) for find in finders] == [expected, expected]


@pytest.fixture(scope="module")
def with_and_without_hidden_pages(birds, tmp_path_factory):
    fields = {"team": ID(stored=True)}
    with (
        PageIndex(tmp_path_factory.mktemp("mixed"), fields=fields) as mixed,
        PageIndex(tmp_path_factory.mktemp("alone"), fields=fields) as alone,
    ):
        with mixed.writer() as writer:
            for number in range(400):
                writer.put(f"s{number}", f"low tide low e{number} heron{number % 9}", team="board")
        for pages in mixed, alone:
            with pages.writer() as writer:
                for path, source in birds.items():
                    writer.put(path, source, team="all")
        yield mixed, alone


@pytest.mark.parametrize("text", [PADDING * 3, f'herno {PADDING} "hen low" -eagle'])
def test_neither_caches_nor_hidden_pages_change_what_is_paid(
    with_and_without_hidden_pages, limit, text, monkeypatch
):
    mixed, alone = with_and_without_hidden_pages
    spend, costs = budget.Budget.spend, []
    monkeypatch.setattr(
        budget.Budget, "spend", lambda self, cost: costs.append(round(cost)) or spend(self, cost)
    )

    def paid_and_found(pages, where):
        costs.clear()
        found = pages.search(text, where=where)
        return sum(costs), found

    alone.close()
    cold = paid_and_found(alone, None)
    assert cold == paid_and_found(alone, None) == paid_and_found(mixed, {"team": "all"})
