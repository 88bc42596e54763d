"""Offsets are read for several hits at once, and each hit must get its own."""

import pytest
from whoosh.fields import ID, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.query import Or, Term

from whoosh_htmlstrip import HTML, mark_hit, mark_html
from whoosh_htmlstrip.core.highlight.value import FieldValue


@pytest.mark.parametrize("order", [1, -1, 3])
def test_hits_in_any_order_and_segment_get_their_own_offsets(order, monkeypatch):
    index = RamStorage().create_index(Schema(id=ID, body=HTML(chars=True)))
    for segment in range(0, 450, 150):  # More than one block of postings in each.
        writer = index.writer()
        for n in range(segment, segment + 150):
            body = f"<p>{'mud ' * (n % 7)}{'tide ' * (1 + n % 5)}{'heron' * (n % 3 == 0)}"
            writer.add_document(id=str(n), body=body)
        writer.delete_by_term("id", str(segment - 6))
        writer.commit(merge=False)
    query = Or([Term("body", "tide"), Term("body", "heron")])
    with index.searcher() as searcher:
        hits = list(searcher.search(query, limit=None))[::order]
        expected = [mark_html(hit["body"], query, HTML()) for hit in hits]
        monkeypatch.delattr(FieldValue, "occurrences")  # Tokenizing would hide a wrong offset.
        assert len(hits) > 100
        assert [mark_hit(hit, "body") for hit in hits] == expected
