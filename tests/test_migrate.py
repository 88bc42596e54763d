from datetime import datetime

import pytest
from whoosh import columns, fields
from whoosh.analysis import StemmingAnalyzer
from whoosh.fields import ID, KEYWORD, STORED, TEXT, Schema
from whoosh.index import create_in, open_dir
from whoosh.query import Every, Term

from tests.support import marked_words, search
from whoosh_htmlstrip import HTML, CharFilter, HTMLStripAnalyzer, mark_hit, migrate_index

PAGES = {
    "cafe": '<p class="menu">Our caf&eacute; has <b>free</b> soup',
    "light": "<p>The <i>old light</i>house, and its caf&#233;",
    "heron": "<p>Herons nest here<script>soup()</script>",
}


@pytest.fixture
def build(tmp_path):
    """Make an index in `old`, with a segment for each batch of documents."""

    def build(schema, *batches, indexname=None):
        (tmp_path / "old").mkdir()
        index = create_in(str(tmp_path / "old"), schema, indexname)
        for batch in batches:
            writer = index.writer()
            for document in batch:
                writer.add_document(**document)
            writer.commit(merge=False)
        return index

    return build


@pytest.fixture
def old(build):
    schema = Schema(url=ID(stored=True, unique=True), body=TEXT(stored=True))
    return build(schema, [{"url": url, "body": body} for url, body in PAGES.items()])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "new"


def urls(index, query):
    return sorted(hit["url"] for hit in search(index, query))


def stored(index):
    with index.searcher() as searcher:
        return [hit.fields() for hit in searcher.search(Every(), limit=None)]


def files_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_new_index_reads_html_and_the_old_one_is_untouched(old, folder, tmp_path):
    before = files_under(tmp_path / "old")
    assert (urls(old, "café"), urls(old, "menu")) == ([], ["cafe"])

    migrate_index(open_dir(str(tmp_path / "old"), readonly=True), folder, body=HTML())

    new = open_dir(str(folder))
    assert (urls(new, "café"), urls(new, "menu")) == (["cafe", "light"], [])
    assert marked_words(mark_hit(search(new, "lighthouse")[0], "body")) == ["light", "house"]
    assert stored(new) == stored(old)
    assert files_under(tmp_path / "old") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "old"]


def test_other_fields_are_copied_whole_whether_stored_or_not(build, folder):
    schema = Schema(
        url=ID(stored=True),
        body=TEXT(stored=True),
        tags=KEYWORD(vector=True),
        title=TEXT(stored=True),
        rank=fields.NUMERIC(sortable=True),
        seen=fields.DATETIME(stored=True),
        public=fields.BOOLEAN(stored=True),
        extra=STORED(),
        size=fields.COLUMN(columns.VarBytesColumn()),
    )
    old = build(
        schema,
        [{"url": "a", "tags": "bird", "rank": 2, "public": False, "extra": {"k": [0]}}],
        [
            {"url": "b", "body": "<p>b", "tags": "bird wader", "rank": 3, "_tags_boost": 9.0},
            {"url": "c", "title": "tides", "_stored_title": "Shown", "rank": 1, "size": b"big"},
            {"url": "d", "body": "", "rank": 4, "seen": datetime(2020, 2, 29)},
        ],
    )
    new = migrate_index(old, folder, body=HTML())
    assert stored(new) == stored(old)
    assert [hit["url"] for hit in search(new, "tags:bird")] == ["b", "a"]
    assert urls(new, "title:tides") == ["c"]
    assert urls(new, "rank:[2 to 3]") == ["a", "b"]
    with new.searcher() as searcher:
        assert [hit["url"] for hit in searcher.search(Every(), sortedby="rank")] == list("cabd")
        assert list(searcher.reader().vector(1, "tags").all_ids()) == ["bird", "wader"]
        assert searcher.reader().column_reader("size")[2] == b"big"


def test_deleted_documents_stay_deleted(build, folder):
    schema = Schema(url=ID(stored=True), body=TEXT(stored=True), tags=KEYWORD)
    batches = [[{"url": url, "body": f"<p>{url}s", "tags": url} for url in batch.split()]
               for batch in ["gull heron tern", "crab", "eel swan"]]  # fmt: skip
    old = build(schema, *batches)
    writer = old.writer()
    for url in ["gull", "crab", "swan"]:
        writer.delete_by_term("url", url)
    writer.commit(merge=False)

    analyzer = HTMLStripAnalyzer(StemmingAnalyzer())
    body = TEXT(analyzer, stored=True, spelling=True, sortable=True, vector=True)
    new = migrate_index(old, folder, body=body)
    assert new.doc_count_all() == 3
    for url in ["heron", "tern", "eel"]:
        assert urls(new, f"{url} tags:{url}") == [url]
    with new.reader() as reader:
        assert list(reader.lexicon("spell_body")) == [b"eels", b"herons", b"terns"]
        assert list(reader.vector(2, "body").all_ids()) == ["eel"]
        assert reader.column_reader("body")[2] == "<p>eels"


def test_spelling_forgets_the_markup(build, folder):
    def field(analyzer):
        return TEXT(analyzer, stored=True, spelling=True)

    old = build(Schema(body=field(StemmingAnalyzer())), [{"body": "<span>herons</span>"}])
    new = migrate_index(old, folder, body=field(HTMLStripAnalyzer(StemmingAnalyzer())))
    with new.reader() as reader:
        assert list(reader.lexicon("spell_body")) == [b"herons"]


def test_a_copied_field_keeps_its_spelling_when_the_first_document_is_deleted(build, folder):
    title = TEXT(StemmingAnalyzer(), spelling=True)
    schema = Schema(url=ID(stored=True), title=title, body=TEXT(stored=True))
    titles = ["gulls", "herons", "herons terns"]
    old = build(schema, [{"url": text, "title": text, "body": "<p>x"} for text in titles])
    old.delete_by_term("url", "gulls")
    with migrate_index(old, folder, body=HTML()).searcher() as searcher:
        assert searcher.suggest("title", "herrons") == ["herons"]
        assert searcher.frequency("spell_title", "herons") == 2


def test_dynamic_fields(build, folder):
    schema = Schema(url=ID(stored=True), body_id=ID(stored=True))
    schema.add("body_*", TEXT(stored=True), glob=True)
    schema.add("note_*", STORED(), glob=True)
    schema.add("tag_*", KEYWORD(), glob=True)
    document = {"url": "a", "body_id": "<x>", "body_fr": "caf&eacute;", "note_1": 7, "tag_x": "t"}
    new = migrate_index(old := build(schema, [document]), folder, **{"body_*": HTML()})
    assert stored(new) == stored(old)
    for name, term in [("body_fr", "cafe"), ("body_id", "<x>"), ("tag_x", "t")]:
        assert urls(new, Term(name, term)) == ["a"]


def test_a_list_of_pieces_is_text(build, folder):
    document = {"url": "a", "body": ["<p>heron", "<p>caf&eacute;"]}
    old = build(Schema(url=ID(stored=True), body=TEXT(stored=True)), [document])
    new = migrate_index(old, folder, body=HTML())
    assert (urls(new, "heron café"), stored(new)) == (["a"], [document])


def test_a_removed_field_stays_removed(old, folder):
    old.remove_field("url")
    assert stored(migrate_index(old, folder, body=HTML())) == stored(old)


def test_an_empty_index_keeps_its_name(build, folder):
    old = build(Schema(index=TEXT(stored=True)), indexname="pages")
    new = migrate_index(old, folder / "nested", index=HTML())
    assert (new.indexname, new.doc_count()) == ("pages", 0)
    assert new.schema["index"].analyzer == HTML().analyzer


def test_every_field_without_stored_text_is_named(build, folder):
    text = TEXT(stored=True)
    old = build(
        Schema(body=TEXT, fine=text, partly=text, packed=text),
        [{"fine": "<p>ok", "partly": "<p>stored"}],
        [{"partly": "<p>lost", "_stored_partly": None, "packed": "<p>x", "_stored_packed": b"x"}],
    )
    with pytest.raises(ValueError, match="original documents") as refusal:
        migrate_index(old, folder, **dict.fromkeys(old.schema.names(), HTML()))
    assert str(refusal.value).startswith(
        "field 'body' is not stored; field 'packed' holds bytes, not text, in document 1; "
        "field 'partly' was indexed but not stored in document 1."
    )
    assert not folder.exists()


def test_wrong_arguments(old, folder, tmp_path):
    with pytest.raises(KeyError, match="bdy"):
        migrate_index(old, folder, bdy=HTML())
    with pytest.raises(TypeError, match="name the fields"):
        migrate_index(old, folder)
    with pytest.raises(FileExistsError, match="old exists"):
        migrate_index(old, tmp_path / "old", body=HTML())


class Interrupt(CharFilter):
    def edits(self, text):
        if "Herons" in text:
            raise KeyboardInterrupt
        return []


def test_an_interruption_leaves_nothing_behind(old, folder, tmp_path):
    before = files_under(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        migrate_index(old, folder, body=TEXT(Interrupt() | StemmingAnalyzer()))
    assert files_under(tmp_path) == before


def test_a_commit_meanwhile_is_not_lost_in_silence(old, folder, monkeypatch):
    def commit(self, text):
        with old.writer() as writer:
            writer.add_document(url="late")
        return []

    monkeypatch.setattr(Interrupt, "edits", commit)
    with pytest.raises(RuntimeError, match="stop its writers"):
        migrate_index(old, folder, body=TEXT(Interrupt() | StemmingAnalyzer()))
    assert not folder.exists()


@pytest.mark.parametrize("old_field", [TEXT(stored=True, field_boost=2), HTML()])
def test_boosts_are_kept(tmp_path, old_field):
    def weights(name, field, migrated):
        (tmp_path / name).mkdir()
        made = create_in(str(tmp_path / name), Schema(body=field))
        with made.writer() as writer:
            for boost in {}, {"_boost": 10}, {"_boost": 3, "_body_boost": 0.1}:
                writer.add_document(body="<h1>heron</h1><p>heron", **boost)
        made = migrate_index(made, tmp_path / "copy", body=HTML()) if migrated else made
        with made.reader() as reader:
            return [posting[3] for posting in reader.iter_postings()]

    assert weights("old", old_field, True) == pytest.approx(weights("fresh", HTML(), False))


def test_the_copy_is_built_beside_its_place(tmp_path, monkeypatch):
    """A rename can't cross file systems."""
    old = create_in(str(tmp_path), Schema(body=TEXT(stored=True)))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    assert migrate_index(old, tmp_path / "copy", body=HTML()).doc_count() == 0
