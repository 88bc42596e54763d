import pickle

import pytest
from whoosh.formats import Frequency, Positions

from tests.support import index_of
from whoosh_htmlstrip import HTML


@pytest.mark.parametrize("vector", [True, Frequency()])
def test_the_vector_of_a_list_has_the_terms_of_the_index(vector):
    index = index_of(HTML(vector=vector), ["<p class=x>Low", "<b>tide</b>"], "<p>High tide", "<br>")
    with index.searcher() as searcher:
        assert list(searcher.vector(0, "body").all_ids()) == ["low", "tide"]
        assert {term for term, _ in searcher.key_terms([0], "body")} == {"low", "tide"}
        (hit,) = searcher.find("body", "low")
        assert [other.docnum for other in hit.more_like_this("body")] == [1]


def test_only_whooshs_format_is_stored():
    assert vars(pickle.loads(pickle.dumps(HTML(vector=True))))["vector"] == Positions()
    assert HTML().vector is None
