"""Numbers, versions, codes, emoji and stars, as people type them."""

import pickle
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh import index
from whoosh.fields import TEXT, Schema

from tests.support import ROOT, marked_words
from whoosh_htmlstrip import (
    HTML,
    HTMLSearcher,
    PageIndex,
    UnicodeAnalyzer,
    mark_html,
    migrate_index,
)

IBAN = "GB29 NWBK 6016 1331 9268 19"


@pytest.fixture
def finds(site, tmp_path):
    """Gives the texts that `ask` finds, best first, and checks that `PageIndex` finds the same."""

    def search(typed, *texts, lang="en"):
        sources = {str(n): f"<html lang={lang}><p>{text}" for n, text in enumerate(texts)}
        asked = site(lang=lang, **sources).ranked(typed).split()
        with PageIndex(tmp_path) as pages:
            with pages.writer() as writer:
                for path, source in sources.items():
                    writer.put(path, source)
            assert sorted(result.path for result in pages.search(typed).results) == sorted(asked)
        return [texts[int(n)] for n in asked]

    return search


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    ("typed", "having", "others"),
    [
        ("2.5", ["is 2.5.", "2.5mm", "v2.5", "２．５", "1.5,2.5"], ["2-5", "2, 5", "12.5", "2.55"]),
        ("249,90", ["249,90 €", "EUR249,90"], ["1.249,90", "121.249,90", "249, 90", "249,901"]),
        ("1,000", ["$1,000"], ["21,000", "1,000,000", "1, 000"]),
        ("500", ["500", "404,500,5"], ["1,500", "2.500", "500.25"]),
        ("12.5", ["12.5"], ["1 2.5", "12 5", "125"]),
        ("3.7.1", ["v3.7.1", "python3.7.1", "3.7.1rc1"], ["3.1.7", "13.7.1", "3.7.10"]),
        ("10.1.11.100", ["10.1.11.100"], ["10.11.1.100"]),
        ("1/11/2024", ["1/11/2024"], ["11/1/2024", "1112024"]),
        ("10⁶", ["10⁶ cells", "10<sup>6</sup> cells"], ["106 cells"]),
        ("106", ["106 cells"], ["10⁶ cells", "10<sup>6</sup> cells"]),
        ("🚩", ["🚩 Renew", "Renew🚩🚩"], ["Renew", "🏁"]),
        ("👍", ["👍", "👍🏽"], ["👎🏽"]),
        ("❤️", ["❤", "❤️"], ["💔"]),
        ("🇩🇪", ["🇫🇷🇩🇪"], ["🇦🇩🇪🇸"]),
    ],
)
def test_a_number_or_an_emoji_is_one_thing(finds, site, quote, typed, having, others):
    typed = f"{quote}{typed}{quote}"
    assert sorted(finds(typed, *having, *others, lang="de")) == sorted(having)
    searcher = site(**{str(n): text for n, text in enumerate(having + others)}).searcher
    assert sorted(hit["body"] for hit in searcher.find("body", typed)) == sorted(having)


@pytest.mark.parametrize(
    "absent", ["2.5", "v2.5", "2.5mm", "2,5", "978-1-11-186204-6", "2024-02-05", "12345678"]
)
def test_an_absent_number_does_not_fall_back_to_its_parts(finds, absent):
    texts = "2 by 5 mm, v 1", "978-1-11-186204-5", "2024-03-05", "1234 or 5678"
    assert finds(absent, *texts, lang="de") == []


@pytest.mark.parametrize(
    "written", ["33.98", "1,249.90", "10,20", "v3.7.1", "2.5mm", "👍🏽", "🇩🇪", "👩🏽\u200d💻"]
)
def test_it_gets_one_mark(site, written):
    source = f"<p>Total ${written} paid"
    assert site(a=source).marked(written) == [written]
    assert marked_words(mark_html(source, written, HTML())) == [written]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("1000", "1,000"),
        ("1,000", "1000"),
        ("1 000", "1.000"),
        ("1000", "1 000"),
        ("1249.90", "1,249.90"),
        ("1.249,90", "1249,90"),
        ("12.5", "١٢٫٥"),
        ("v3.7.1", "3.7.1"),
        ("python3", "python3.11"),
        ("20", "10,20,30"),
    ],
)
def test_other_ways_to_write_a_number(finds, typed, written):
    assert finds(typed, written, "7 seas") == [written]


def test_a_version_finds_its_later_ones_after_itself(finds):
    assert finds("3.7", "v3.7.1", "v3.7 ", "3.71", "4.3.7") == ["v3.7 ", "v3.7.1"]
    assert finds("v3.7", "v3.7.1", "v3.71") == ["v3.7.1"]
    assert finds("1.250", "1.250.000", "1.250,90") == []


def test_a_version_is_found_either_way_in_a_stock_field(site):
    stock = site(TEXT(stored=True), a="v3.7.1", b="3.7.1", c="3.7.2")
    assert stock.found("3.7.1") == stock.found("v3.7.1") == "a b"


@pytest.mark.parametrize(
    "ways",
    [
        ["9781111862045", "978-1-11-186204-5", "978 1 111 86204 5"],
        ["080442957X", "0-8044-2957-X"],
        [IBAN, IBAN.replace(" ", ""), IBAN.lower()],
        ["5551234567", "(555) 123-4567", "555.123.4567", "555 123 4567"],
        ["030/1234567", "030 123 45 67"],
        ["5550100", "555–0100"],
    ],
)
def test_a_code_is_found_in_any_grouping(finds, ways):
    texts = [f"Use {way} now" for way in ways]
    for typed in ways:
        for text in typed, f"use {typed} 2", f'"{typed}"':
            found = finds(text, "Room 1234, 555, 978 or 6016 has 1 X", *texts)
            assert sorted(found[: len(ways)]) == sorted(texts), text


def test_a_code_is_marked_in_the_pages_own_grouping(site):
    assert " ".join(site(a=f"<p>Pay to {IBAN} today").marked(IBAN.replace(" ", ""))) == IBAN


def test_numbers_that_happen_to_stand_in_a_row_are_still_words(finds):
    assert len(finds("1920 1080", "1920 1080", "1080 high and 1920 wide")) == 2


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("RK4471C", "RK4471B"),
        ("rk4417b", "rk4471b"),
        ("ABC132", "ABC123"),
        ("win10", "win11"),
        ("ABCD-4471", "ABCE-4471"),
    ],
)
def test_a_code_is_not_corrected_to_another(site, typed, written):
    shop = site(a=f"<p>Gasket {written} is in stock")
    assert shop.correct(typed) is None
    assert shop.correct(f"gaskte {typed}") == f"Gasket {typed}"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("*payment*", ["payment", "overpayments"]),
        ("*ments", ["overpayments"]),
        ("gr*y?", ["grey"]),
        ("c*FÉ", ["Café"]),
        ("o*pay*s", ["overpayments"]),
        ("*payment* -over*ts", ["payment"]),
        ("*args", ["f(*args)", "kwargs"]),
        ("width*height", ["width * height"]),
        ("grayy*x", []),
        ("payment/*/lost", ["payment"]),
    ],
)
def test_a_star_may_stand_anywhere(finds, typed, expected):
    texts = "overpayments", "payment", "grey", "Café", "kwargs", "f(*args)", "width * height"
    assert finds(typed, *texts) == expected


@given(st.text("01٢v_ .,", max_size=10), st.booleans())
def test_a_number_as_a_query_is_a_phrase_in_its_text(text, dotted_names):
    analyzer = UnicodeAnalyzer(dotted_names=dotted_names)
    indexed = [(token.text, token.pos) for token in analyzer(text)]
    asked = [token.text for token in analyzer(text, mode="query")]
    assert all((term, position) in indexed for position, term in enumerate(asked))
    assert len(indexed) == len({(t.text, t.startchar) for t in analyzer(text)})


@pytest.mark.parametrize("release", ["1.1", "1.2", "1.3"])
def test_an_old_index_keeps_its_terms_until_it_is_migrated(release, tmp_path):
    with zipfile.ZipFile(ROOT / f"tests/fixtures/index-{release}.zip") as archive:
        archive.extractall(tmp_path / "fixture")
    field = pickle.loads(pickle.dumps(index.open_dir(tmp_path / "fixture").schema["html"]))
    terms = [token.text for token in field.analyzer("v3.7.1 🚩 249,90")]
    assert terms == ["v3", "7", "1", "249", "90"]

    old = index.create_in(tmp_path, Schema(body=field))
    with old.writer() as writer:
        writer.add_document(body="<p>Upgrade v3.7.1 to 2.5 for 1,000 days")
        writer.add_document(body="<p>Serves 2-5")
    with HTMLSearcher(old) as searcher:
        counts = [len(searcher.ask("body", text)) for text in ("v3.7.1", "1000", "1,000", "2.5")]
        assert counts == [1, 1, 1, 2]
    with HTMLSearcher(migrate_index(old, tmp_path / "new", body=HTML())) as searcher:
        assert len(searcher.find("body", "2.5")) == 1
