"""What `internals/segments.py` and `commits.py` need of Whoosh."""

import random

import pytest
from whoosh import index
from whoosh.fields import BOOLEAN, ID, KEYWORD, NUMERIC, TEXT, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.writing import BufferedWriter

from whoosh_htmlstrip import HTML
from whoosh_htmlstrip.core.internals import commits
from whoosh_htmlstrip.core.internals.segments import remembered

SCHEMA = Schema(key=ID(stored=True), tags=KEYWORD, size=NUMERIC, new=BOOLEAN, body=HTML())


def new_index(folder, schema=SCHEMA):
    folder.mkdir()
    return index.create_in(str(folder), schema)


def words_in(leaf):
    return list(leaf.lexicon("body"))


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_segment_is_known_again_and_told_from_its_twin(tmp_path, in_memory):
    found = []
    for word in "heron", "egret":
        random.seed(0)
        schema = Schema(body=TEXT)
        made = (
            RamStorage().create_index(schema, tmp_path.name.replace("_", ""))
            if in_memory
            else new_index(tmp_path / word, schema)
        )
        with made.writer() as writer:
            writer.add_document(body=word)
        found.append(remembered(made.reader(), words_in))
        assert remembered(made.reader(), words_in) is found[-1]
    assert found == [[b"heron"], [b"egret"]]


def test_a_segment_that_still_grows_is_read_anew(tmp_path):
    writer = BufferedWriter(new_index(tmp_path / "index", Schema(body=TEXT)), period=None)
    for count, word in enumerate(["heron", "egret"], 1):
        writer.add_document(body=word)
        leaf, _ = writer.reader().leaf_readers()[-1]
        assert len(remembered(leaf, words_in)) == count
    writer.close()


def test_segments_from_elsewhere_are_committed(tmp_path):
    real = new_index(tmp_path / "real")
    with new_index(tmp_path / "part").writer() as writer:
        writer.add_document(key="a")
    (segment,) = commits.segments_in(tmp_path / "part")
    commits.move_durably(tmp_path / "part" / commits.file_of(segment), tmp_path / "real")
    commits.commit(tmp_path / "real", SCHEMA, [segment], tmp_path)
    assert list(real.reader().all_stored_fields()) == [{"key": "a"}]
    unused = commits.unused_files(tmp_path / "real", [segment])
    assert [file.name for file in unused] == ["_MAIN_0.toc"]
    real.writer().cancel()
    assert (tmp_path / "real" / commits.LOCK_FILE).exists()
