"""Each kind of query expands against a list of words as it does against an index."""

import pytest
from whoosh import query as q
from whoosh.fields import KEYWORD

from tests.support import index_of
from whoosh_htmlstrip.core.internals.word_list_reader import WordListReader, term_text

WORDS = ["ebb", "heron", "herons", "tidal", "tide", "tides", "tied", "été"]


@pytest.mark.parametrize(
    "query",
    [
        q.Prefix("body", "tid"),
        q.Prefix("body", ""),
        q.Prefix("body", "é"),
        q.Wildcard("body", "*e?"),
        q.Regex("body", "ti.e"),
        q.FuzzyTerm("body", "tide"),
        q.FuzzyTerm("body", "bide", maxdist=2, prefixlength=0),
        q.FuzzyTerm("body", "tebb", maxdist=3, prefixlength=1),
        q.Variations("body", "heron"),
        q.TermRange("body", "heron", "tide", startexcl=True),
        q.TermRange("body", "tide", None),
    ],
    ids=repr,
)
def test_a_query_expands_as_in_an_index(query):
    def expanded(reader):
        return sorted(term_text(term) for _, term in query.expanded_terms(reader))

    with index_of(KEYWORD, " ".join(WORDS)).reader() as reader:
        assert expanded(WordListReader(WORDS[::-1] * 2)) == expanded(reader) != []
