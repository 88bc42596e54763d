import pytest
from whoosh import analysis, highlight

from whoosh_htmlstrip.core.internals.tokenizing import copy_token, is_query, span_of, tokenize


@pytest.mark.parametrize(
    "step", [analysis.BiWordFilter(), analysis.MultiFilter(index=analysis.LowercaseFilter())]
)
def test_a_text_with_no_words_has_no_tokens(step):
    assert list(tokenize(analysis.RegexTokenizer() | step, " ", {"mode": "index"})) == []


def test_the_highlight_function_is_told_from_a_query():
    seen = []

    def analyzer(text, **arguments):
        seen.append(arguments)
        return iter(())

    highlight.highlight(
        "a", ["a"], analyzer, highlight.WholeFragmenter(), highlight.NullFormatter()
    )
    assert [(arguments["mode"], is_query(arguments)) for arguments in seen] == [("query", False)]
    assert is_query({"mode": "query", "chars": True})


def test_a_path_gets_the_span_of_its_prefix():
    tokens = tokenize(analysis.PathTokenizer(), "/a/bc", {"chars": True})
    assert [span_of(token, "/a/bc") for token in tokens] == [(0, 2), (0, 5)]


def test_a_copy_outlives_the_next_token():
    copies = list(map(copy_token, analysis.RegexTokenizer()("low tide", positions=True)))
    assert [(token.text, token.pos) for token in copies] == [("low", 0), ("tide", 1)]
