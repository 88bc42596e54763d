import pytest
from whoosh.fields import STORED, TEXT, Schema
from whoosh.index import create_in

from whoosh_htmlstrip import HTML, HTMLStripAnalyzer

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.mark.parametrize("field", [HTML(), HTML(phrase=False), TEXT(HTMLStripAnalyzer())])
@pytest.mark.parametrize(
    "pages", [["<p>tide"] * 100 + ["<img src=x>"], ["<br>"], ["<br>", "", "<p>tide"]]
)
def test_a_process_whose_pages_have_no_words_keeps_them(tmp_path, field, pages):
    index = create_in(str(tmp_path), Schema(path=STORED, body=field))
    with index.writer(procs=2) as writer:
        for number, page in enumerate(pages):
            writer.add_document(path=number, body=page)
    with index.searcher() as searcher:
        assert sorted(stored["path"] for stored in searcher.documents()) == list(range(len(pages)))
        assert len(searcher.find("body", "tide")) == pages.count("<p>tide")
        assert {term for _, term in searcher.reader().all_terms()} <= {b"tide"}
