"""`HTMLWriter` makes the index that Whoosh's own writer makes, and leaves a bad document out."""

import tempfile
import tracemalloc
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import columns, fields
from whoosh.analysis import StemmingAnalyzer
from whoosh.codec.whoosh3 import W3Codec
from whoosh.fields import Schema, UnknownFieldError
from whoosh.filedb.filestore import FileStorage, RamStorage
from whoosh.formats import Frequency
from whoosh.index import LockError
from whoosh.query import Every, NestedParent, Or, Phrase, Term
from whoosh.writing import IndexingError

from whoosh_htmlstrip import HTML, HTMLWriter

WORDS = ["low", "tide", "tides", "the", "café", "work_mem", "2.5", "<b>he</b>ron", "<h1>", "設定"]
texts = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)
FIELDS = {
    "key": (fields.ID(stored=True, unique=True), st.sampled_from("abcdef")),
    "ids": (fields.IDLIST(stored=True), texts),
    "tags": (fields.KEYWORD(scorable=True, vector=Frequency(), sortable=True), texts),
    "text": (fields.TEXT(stored=True, field_boost=1.1, vector=True), texts),
    "bag": (fields.TEXT(phrase=False), texts),
    "stems": (fields.TEXT(StemmingAnalyzer(), spelling=True), texts),
    "body": (HTML(), texts),
    "marked": (HTML(chars=True, vector=True), texts),
    "grams": (fields.NGRAM(2, 3), texts),
    "prefixes": (fields.NGRAMWORDS(2, 3, at="start"), texts),
    "count": (fields.NUMERIC(stored=True, sortable=True), st.integers(-99, 99)),
    "share": (fields.NUMERIC(float), st.floats(-9, 9)),
    "price": (fields.NUMERIC(decimal_places=2), st.sampled_from([Decimal("1.25"), Decimal("30")])),
    "day": (fields.DATETIME(stored=True), st.datetimes(datetime(2000, 1, 1), datetime(2030, 1, 1))),
    "is_new": (fields.BOOLEAN(stored=True), st.booleans()),
    "extra": (fields.STORED(), st.lists(st.integers(), max_size=2)),
    "column": (fields.COLUMN(columns.VarBytesColumn()), st.binary(max_size=3)),
}
documents = st.fixed_dictionaries(
    {},
    optional={name: values | st.none() for name, (_, values) in FIELDS.items() if name != "key"}
    | {"key": FIELDS["key"][1], "title_en": texts, "_stored_text": texts}
    | {name: st.sampled_from([0.1, 2.0]) for name in ("_boost", "_body_boost")},
)
calls = st.tuples(st.sampled_from(["add_document", "update_document"]), documents) | st.tuples(
    st.just("delete_by_term"), st.sampled_from([{"fieldname": "body", "text": "heron"}])
)


def every_type():
    schema = Schema(**{name: field for name, (field, _) in FIELDS.items()})
    schema.add("title_*", fields.TEXT(stored=True), glob=True)
    return schema


def stock_writer(index, **arguments):
    return index.writer(**arguments)


def contents(index):
    """All that a reader or a searcher can learn of an index."""
    with index.searcher() as searcher:
        reader, schema = searcher.reader(), index.schema
        # Whoosh gives a word for spelling the value of whichever posting came before it.
        postings = [p[:4] if p[0].startswith("spell_") else p for p in reader.iter_postings()]
        found = {"postings": postings, "terms": [(term, statistics(info)) for term, info in reader]}
        for docnum, stored in reader.iter_docs():
            found[docnum] = [stored]
            for name, field in schema.items():
                found[docnum].append(reader.doc_field_length(docnum, name))
                if field.vector and reader.has_vector(docnum, name):
                    found[docnum].append(list(reader.vector_as("frequency", docnum, name)))
        for leaf, base in reader.leaf_readers():
            for name in filter(leaf.has_column, schema.names()):
                found[base, name] = list(leaf.column_reader(name, translate=False))
        for name in {"text", "body", "marked"} & set(schema.names()):
            for query in Or([Term(name, "low"), Term(name, "café")]), Phrase(name, ["low", "tide"]):
                found[query] = list(searcher.search(query, limit=3).items())
            found[name] = reader.field_length(name)
        return found


def statistics(info):
    lengths, ids = (info.min_length(), info.max_length()), (info.min_id(), info.max_id())
    return info.weight(), info.max_weight(), info.doc_frequency(), lengths, ids


def in_memory(schema):
    # Whoosh gives all indexes of one name in memory the same scratch folder.
    return RamStorage().create_index(schema, f"index{id(schema)}")


@settings(max_examples=30)
@given(
    commits=st.lists(st.lists(calls, min_size=1, max_size=5), min_size=1, max_size=3),
    limitmb=st.sampled_from([128, 0.002]),
    is_on_disk=st.booleans(),
    compound=st.booleans(),
)
def test_the_index_is_the_one_that_whoosh_writes(commits, limitmb, is_on_disk, compound):
    found = []
    for make_writer in stock_writer, HTMLWriter:
        with tempfile.TemporaryDirectory() as folder:
            storage = FileStorage(folder, supports_mmap=False)
            index = storage.create_index(every_type()) if is_on_disk else in_memory(every_type())
            for commit in commits:
                with make_writer(index, limitmb=limitmb, compound=compound) as writer:
                    # Whoosh can't merge a segment with spellings once its first document is gone.
                    writer.add_document(tags="first", count=0, column=b"")
                    for method, arguments in commit:
                        getattr(writer, method)(**arguments)
            found.append(contents(index))
            # Each writer merges what the other wrote.
            other = HTMLWriter if make_writer is stock_writer else stock_writer
            other(index, limitmb=limitmb).commit(optimize=True)
            found.append(contents(index))
    assert found[2:] == found[:2]


@pytest.mark.parametrize("count", [127, 128, 129, 256, 257])
@pytest.mark.parametrize("arguments", [{}, {"limitmb": 0.01}, {"codec": W3Codec(blocklimit=7)}])
def test_a_term_may_fill_several_blocks(count, arguments):
    found = []
    for make_writer in stock_writer, HTMLWriter:
        index = in_memory(Schema(key=fields.ID, body=HTML()))
        with make_writer(index, **arguments) as writer:
            for n in range(count):
                writer.add_document(key="k", body=f"<h1>w{n % 2}</h1>{'low tide ' * (n % 50 + 1)}")
        with index.reader() as reader:
            matcher = reader.postings("body", "tide")
            matcher.skip_to(count - 1)
            bounds = matcher.block_min_length(), matcher.block_max_length()
            found.append((contents(index), matcher.id(), matcher.block_max_weight(), bounds))
    assert found[1] == found[0]


def test_the_index_names_no_class_of_ours(tmp_path):
    index = FileStorage(str(tmp_path)).create_index(Schema(body=fields.TEXT))
    with HTMLWriter(index) as writer:
        writer.add_document(body="low tide")
    assert not any(b"whoosh_htmlstrip" in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("method", ["add_document", "update_document"])
@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        ({"marked": b"<p>bytes"}, TypeError, "(?s)bytes.*its field 'marked'"),
        ({"text": 5}, ValueError, "its field 'text'"),
        ({"count": "many"}, ValueError, "its field 'count'"),
        ({"count": 2**40}, ValueError, "its field 'count'"),
        ({"day": 5}, Exception, "5"),
        ({"extra": (n for n in ())}, TypeError, "its field 'extra'"),
        ({"column": 5}, (TypeError, AssertionError), "its field 'column'"),
        ({"_text_boost": "high", "text": "low"}, ValueError, "high"),
        ({"unknown": "low"}, UnknownFieldError, "unknown"),
    ],
)
def test_a_bad_document_is_left_out_whole(method, bad, error, message):
    found = []
    for has_bad in False, True:
        index = in_memory(every_type())
        with HTMLWriter(index) as writer:
            writer.add_document(key="a", body="low tide")
        with HTMLWriter(index) as writer:
            if has_bad:
                with pytest.raises(error, match=message):
                    getattr(writer, method)(key="a", bag="lost", body="lost", **bad)
            writer.add_document(key="b", body="high tide")
        found.append(contents(index))
    assert found[1] == found[0]


def test_a_group_stays_together_however_low_the_limit():
    index = in_memory(Schema(kind=fields.ID, body=HTML()))
    with HTMLWriter(index, limitmb=0.0001) as writer:
        for title in "Herons", "Eels":
            with writer.group():
                writer.add_document(kind="page", body=title)
                writer.add_document(kind="section", body=f"<p>About{title}")
    with index.searcher() as searcher:
        query = NestedParent(Term("kind", "page"), Term("body", "abouteels"))
        assert [hit["body"] for hit in searcher.search(query)] == ["Eels"]


def test_an_error_in_the_block_cancels_and_unlocks(tmp_path):
    index = FileStorage(str(tmp_path)).create_index(every_type())
    with HTMLWriter(index) as writer:
        writer.add_document(key="a", body="low")
        with pytest.raises(LockError):
            HTMLWriter(index, timeout=0.01)
    before = contents(index)

    def fail():
        with HTMLWriter(index, limitmb=0.0001) as writer:
            writer.update_document(key="a", body="high")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert contents(index) == before
    (writer := HTMLWriter(index)).cancel()
    with pytest.raises(IndexingError, match="closed"):
        writer.add_document(body="late")


def test_procs_is_not_ignored_in_silence():
    index = in_memory(Schema(body=HTML()))
    with pytest.warns(UserWarning, match="one process"):
        writer = HTMLWriter(index, procs=2, multisegment=True)
    with writer:
        writer.add_document(body="tide")
    with index.searcher() as searcher:
        assert len(searcher.search(Every())) == 1


def test_memory_follows_the_limit_and_not_the_number_of_documents(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.COPY_BUFSIZE", 2**16)  # On Windows it is a whole megabyte.

    def peak(count, limitmb):
        index = FileStorage(tempfile.mkdtemp(dir=tmp_path)).create_index(Schema(body=fields.TEXT))
        tracemalloc.start()
        with HTMLWriter(index, limitmb=limitmb) as writer:
            for n in range(count):
                writer.add_document(body=["common", *(f"{n} {k}" * 1000 for k in range(5))])
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most / 2**20

    assert peak(800, limitmb=128) > 18
    assert peak(80, limitmb=2) < 4
    assert peak(800, limitmb=2) < 4
