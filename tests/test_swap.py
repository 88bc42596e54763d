"""A program changes its field between `TEXT` and `HTML`, over one index."""

import pickle
import zipfile

import pytest
from whoosh.fields import ID, TEXT, Schema
from whoosh.formats import Characters, Positions
from whoosh.index import create_in, open_dir
from whoosh.query import Term, spans
from whoosh.writing import BufferedWriter

from tests.support import ROOT, empty_index, index_of, marked_words
from whoosh_htmlstrip import HTML, HTMLSearcher, mark_hit, migrate_index

PAGE = '<p class="heron">One grey heron</p>'
MARKED = '<p class="heron">One <mark>grey</mark> <mark>heron</mark></p>'
ARGUMENTS = [{}, {"chars": True}, {"vector": True}, {"chars": True, "vector": True}]
ARGUMENTS += [{"sortable": True}, {"spelling": True, "lang": "en"}]


def with_one_more(folder, field):
    """Open the index with this field, and commit one more page as a segment of its own."""
    if not any(folder.iterdir()):
        create_in(str(folder), Schema(body=field))
    index = open_dir(str(folder), schema=Schema(body=field))
    writer = index.writer()
    writer.add_document(body=PAGE)
    writer.commit(merge=False)
    return index


def assert_serves(index):
    count, grey, heron = index.doc_count(), Term("body", "grey"), Term("body", "heron")
    with HTMLSearcher(index) as searcher:
        assert len(searcher.search(spans.SpanNear(grey, heron))) == count
        assert searcher.suggest("body", "herom") == ["heron"]
        assert "heron" in dict(searcher.key_terms(range(count), "body"))
        for results in (
            searcher.find("body", '"grey heron"'),
            searcher.find("body", "grey heron", terms=True),
            searcher.ask("body", '"grey heron"'),
            searcher.ask("body", "grey herron"),
        ):
            assert len(results) == count
            for hit in results if isinstance(index.schema["body"], HTML) else ():
                assert hit.highlights("body") == "One <mark>grey</mark> <mark>heron</mark>"
                assert mark_hit(hit, "body") == MARKED


@pytest.mark.parametrize("arguments", ARGUMENTS, ids=str)
def test_there_and_back(arguments, tmp_path):
    with_one_more(tmp_path, TEXT(stored=True, **arguments))
    for field in HTML(**arguments), TEXT(stored=True, **arguments):
        index = with_one_more(tmp_path, field)
        assert_serves(index)
        index.optimize()
        assert_serves(open_dir(str(tmp_path)))


@pytest.mark.parametrize("kind", [TEXT, HTML])
@pytest.mark.parametrize("had", [False, True])
@pytest.mark.parametrize("has", [False, True])
def test_postings_with_and_without_offsets_mix(kind, had, has, tmp_path):
    with_one_more(tmp_path, kind(stored=True, chars=had, vector=True))
    index = with_one_more(tmp_path, HTML(chars=has, vector=True))
    assert_serves(index)
    index.optimize()
    assert_serves(open_dir(str(tmp_path)))
    with index.reader() as reader:
        assert all(dict(reader.vector_as("positions", n, "body"))["grey"] for n in (0, 1))


def test_a_mix_goes_back_to_text_by_migration(tmp_path):
    (old := tmp_path / "old").mkdir()
    with_one_more(old, HTML(chars=True))
    mixed = with_one_more(old, HTML())
    assert_serves(migrate_index(mixed, tmp_path / "new", body=TEXT(stored=True)))


@pytest.mark.parametrize("release", ["1.1", "1.2", "1.3"])
def test_a_released_index_goes_on_under_a_new_schema(release, tmp_path):
    with zipfile.ZipFile(ROOT / f"tests/fixtures/index-{release}.zip") as archive:
        archive.extractall(tmp_path)
    assert open_dir(str(tmp_path)).schema["html"].supports("characters")
    index = open_dir(str(tmp_path), schema=Schema(html=HTML()))
    with index.writer() as writer:
        writer.add_document(html="<p>os.path")
    index.optimize()
    with HTMLSearcher(index) as searcher:
        for results in searcher.find("html", '"os path"'), searcher.ask("html", '"os path"'):
            assert [marked_words(hit.highlights("html")) for hit in results] == [["os", "path"]] * 2


def test_a_field_without_positions_goes_there_and_back(tmp_path):
    for kind in TEXT, HTML, TEXT:
        index = with_one_more(tmp_path, kind(stored=True, phrase=False))
        index.optimize()
        with HTMLSearcher(index) as searcher:
            assert len(searcher.ask("body", "grey heron")) == index.doc_count()


@pytest.mark.parametrize("chars", [False, True])
@pytest.mark.parametrize("method", ["find", "ask"])
def test_positions_that_were_never_written_are_a_clear_error(method, chars, tmp_path):
    with_one_more(tmp_path, TEXT(phrase=False))
    index = with_one_more(tmp_path, HTML(chars=chars))
    with HTMLSearcher(index) as searcher, pytest.raises(ValueError, match="phrase=False"):
        getattr(searcher, method)("body", '"grey heron"')


def test_documents_that_were_not_stored_are_found_and_show_nothing(tmp_path):
    with_one_more(tmp_path, TEXT())
    with HTMLSearcher(with_one_more(tmp_path, HTML())) as searcher:
        results = searcher.ask("body", "grey herron")
        assert sorted(len(marked_words(hit.highlights("body"))) for hit in results) == [0, 2]
        assert "heron" in dict(results.key_terms("body"))


@pytest.mark.parametrize(("chars", "stored"), [(False, Positions), (True, Characters)])
def test_the_stored_format_is_whooshs(chars, stored):
    field = HTML(chars=chars, vector=True, field_boost=2)
    assert field.__getstate__()["format"] == stored(field_boost=2.0)
    assert b"Tolerant" not in pickle.dumps(field)
    assert pickle.loads(pickle.dumps(field)) == field


@pytest.mark.parametrize("chars", [False, True])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_buffered_writers_reader_serves(chars, is_committed):
    index = empty_index(id=ID(unique=True), title=TEXT, body=HTML(chars=chars))
    with BufferedWriter(index, period=None) as writer:
        writer.add_document(id="1", body="<p>An otter", title="River" if is_committed else None)
        if is_committed:
            writer.commit()
        writer.add_document(id="2", body="<p>A white egret")
        writer.update_document(id="2", body="<p>A grey heron")
        searcher = HTMLSearcher(writer.reader())

        def marked(results):
            return sorted(marked_words(hit.highlights("body")) for hit in results)

        assert marked(searcher.find("body", "her* OR otter OR seal")) == [["heron"], ["otter"]]
        assert marked(searcher.ask("body", "herron OR otters")) == [["heron"], ["otter"]]
        assert marked(searcher.ask(["title", "body"], '"grey heron"')) == [["grey", "heron"]]
        assert marked(searcher.ask(["title", "body"], "ott", filter=Term("id", "1"))) == [["otter"]]
        assert marked(searcher.ask("body", "egret")) == []


ENGLISH = [
    "<p>The invoice is in the post, and it is not very late, because it is a very big invoice.",
    "<p>The beach is not very far, because it is a very short walk, and it is in the sun.",
    "<p>Invoice paid",
]
GERMAN = [
    "<p>Die Rechnung ist für uns, und sie ist für die Post. Es ist die Rechnung über Strom.",
    "<p>Der Strand ist für uns, und sie ist über die Düne, und es ist weit.",
    "<p>Rechnung bezahlt",
]
FRENCH = [
    "<p>La facture était à nous, et elle était déjà là. Nous étions sur la facture.",
    "<p>La plage était à nous, et elle était belle. Nous étions sur le sable.",
    "<p>Facture payée",
]


@pytest.mark.parametrize("vector", [False, True])
@pytest.mark.parametrize("is_stemmed", [False, True])
@pytest.mark.parametrize(("lang", "pages"), [("en", ENGLISH), ("de", GERMAN), ("fr", FRENCH)])
def test_related_documents_share_more_than_stop_words(lang, pages, is_stemmed, vector):
    field = HTML(lang=lang if is_stemmed else None, vector=vector)
    with HTMLSearcher(index_of(field, *pages)) as searcher:
        results = searcher.search(Term("body", searcher.key_terms([0], "body")[0][0]), mask={2})
        expected = searcher.key_terms([0], "body", 9)
        assert results.copy().key_terms("body", numterms=9) == expected
        assert searcher.key_terms_from_text("body", pages[0], 9) == expected
        assert [hit.docnum for hit in searcher.more_like(0, "body", numterms=9)] == [2]
        assert [hit.docnum for hit in results[0].more_like_this("body", text=pages[0])] == [2]


def test_particles_relate_no_documents():
    pages = "<p>請求書です。払います。", "<p>海岸です。歩きます。", "<p>請求"
    with HTMLSearcher(index_of(HTML(), *pages)) as searcher:
        assert {"です", "ます"}.isdisjoint(dict(searcher.key_terms([0], "body", 20)))
        assert [hit.docnum for hit in searcher.more_like(0, "body", numterms=20)] == [2]


def test_a_text_of_stop_words_and_unknown_words_has_no_key_terms():
    with HTMLSearcher(index_of(HTML(), "<p>It is the", "<p>It is a heron")) as searcher:
        assert searcher.key_terms_from_text("body", "It is the zebra") == []
        assert list(searcher.more_like(0, "body")) == []


def test_the_key_terms_of_other_fields_are_whooshs():
    index = index_of(ID(stored=True), "it", "c")
    with HTMLSearcher(index) as ours, index.searcher() as whooshs:
        assert ours.key_terms([0, 1], "body") == whooshs.key_terms([0, 1], "body")
