from whoosh.analysis import StemmingAnalyzer
from whoosh.fields import TEXT

from tests.support import empty_index
from whoosh_htmlstrip.core.internals.side_by_side import SideBySide


def index_with(*texts):
    names = ("kept", "redone")
    options = {"stored": True, "spelling": True, "vector": True, "sortable": True}
    index = empty_index(**{name: TEXT(StemmingAnalyzer(), **options) for name in names})
    with index.writer() as writer:
        for text in texts:
            writer.add_document(**text)
    return index


def test_add_reader_takes_each_field_from_its_side():
    old = index_with({"kept": "gulls", "redone": "old"}, {"kept": "grey herons", "redone": "old"})
    old.delete_by_term("kept", "gull")
    new, merged = index_with({}, {"redone": "tides"}), index_with()
    with merged.writer() as writer:
        writer.add_reader(SideBySide(old.reader(), {"kept", "spell_kept"}, new.reader()))
    with merged.reader() as reader:
        assert list(reader.all_stored_fields()) == [{"kept": "grey herons", "redone": "tides"}]
        assert list(reader.lexicon("redone")) == [b"tide"]
        assert list(reader.lexicon("spell_redone")) == [b"tides"]
        assert b"herons" in reader.lexicon("spell_kept")
        assert list(reader.vector(0, "kept").all_ids()) == ["grei", "heron"]
        assert reader.column_reader("redone")[0] == "tides"
        assert reader.doc_field_length(0, "kept") == 2
