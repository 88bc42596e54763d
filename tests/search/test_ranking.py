"""The order of pages and sections. Each signal has a case that fails without it."""

import pytest

from whoosh_htmlstrip.page_index.weights import BM25


@pytest.fixture
def landings(pages):
    return lambda text: [
        f"{r.path}#{r.snippets[0].anchor or ''}" for r in pages.search(text).results
    ]


FILLER = "<p>Some words that have nothing to do with it. " * 3


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("heron", "<h2 id=x>Heron</h2>It wades.", "<h2>Birds</h2>A heron, a heron, a heron."),
        ("heron", "<h2 id=x>4.2. Heron</h2>It wades.", "<h2>Heron watching</h2>See a heron."),
        ("heron", "<h2 id=x>A</h2>One heron", "<h2>A</h2><a href=a>heron</a> <a href=b>heron</a>"),
        ("heron", "<h2 id=x>A</h2>One heron", "<h2>A</h2>One heron" + FILLER * 9),
        ("heron", "<title>Herons</title><h2 id=x>A</h2>One heron", "<h2>A</h2>One heron"),
        ("heron", "<h2 id=x>A</h2>heron heron mud", "<h2>A</h2>heron mud mud"),
        ("heron", "<h2 id=x>A</h2>heron<h2>B</h2>heron", "<h2>A</h2>heron<h2>B</h2>mud"),
        ("for loop", "<h2 id=x>The for statement</h2>A for loop", "<h2>A loop</h2>No for loop"),
        ("heron", f"<h2 id=x>A</h2>heron{FILLER * 3}", f"<h2>A</h2>{FILLER * 3}heron"),
        ("--force", "<h2 id=x>A</h2>Give it --force", "<h2>A</h2>Use force, force"),
        ("herons", "<h2 id=x>A</h2>Two herons wade", "<h2>A</h2>One heron"),
        ("low tide", "<h2 id=x>A</h2>Walk at low tide", "<h2>A</h2>Tide is not low"),
        ("yield from", "<h2 id=x>A</h2>Write yield from here", "<h2>A</h2>From a yield"),
        ("pi", "<h2 id=x>A</h2><table><tr><td>pi<td>A constant", "<h2>A</h2>Take pi, then pi"),
        ("heron", "<h2 id=x>A</h2>One heron", "<h2>A</h2>One heron" + "<h2>B</h2>Other news" * 9),
        ("add_flag", "<h2 id=x>A</h2>Define add_flag here", "<h2>A</h2>Run add flag"),
        ("-v", "<h2 id=x>A</h2>Give it -v", "<h2>A</h2>Let v be v, or -V"),
        ("%s", "<h2 id=x>A</h2>Format with %s", "<h2>A</h2>It's the heron's"),
        ("print", "<dl><dt id=x>print(*objects, sep, end)<dd>Writes", "<h2>Print it</h2>print(1)"),
    ],
)
def test_the_better_page_is_first(put, landings, query, better, worse):
    put(a=worse, b=better, c=worse, d=FILLER)
    assert landings(query)[0] == "b#x"


def test_the_page_whose_title_is_just_the_name_is_first(put, ranked):
    put(
        a="<title>git-verify-commit(1)</title>git commit<dl><dt>commit<dd>Which one",
        b="<title>git-commit(1)</title>git commit records the changes that you have made",
    )
    assert ranked("git commit") == "b a"


@pytest.mark.parametrize(
    ("anchor", "worse"),
    [("index-mode", "<h1>Debug Mode</h1>A mode"), ("mode-of", "<dl><dt id=x>mode(x)")],
)
def test_the_anchor_tells_what_a_section_defines(put, landings, anchor, worse):
    put(a=FILLER + worse, b=f"{FILLER}<dl><dt id={anchor}>mode(x)")
    assert landings("mode")[0] == f"b#{anchor}"


def test_a_rare_word_beats_a_repeated_common_one(put, ranked):
    put(a="mud mud mud mud", b="an egret is here", **{f"c{n}": "mud flats" for n in range(5)})
    assert ranked("mud egret?").split()[0] == "b"


def test_a_questions_words_may_be_spread_over_sections(put, ranked):
    spread = "<h2>A</h2>heron<h2>B</h2>egret<h2>C</h2>curlew<h2>D</h2>{}"
    put(a=FILLER * 3 + spread.format("mud"), b=FILLER * 3 + spread.format("avocet"))
    assert ranked("heron egret curlew avocet").split()[0] == "b"


def test_a_slop_of_two_spans_one_word_only(put, found):
    put(a="low tide", b="low spring tide", c="low early spring tide")
    assert [found(f'"low tide"{slop}') for slop in ("", "~2", "~3")] == ["a", "a b", "a b c"]


def test_equals_are_in_the_order_of_their_paths(put, ranked):
    put(c="heron")
    put(b="heron", a="heron")
    assert ranked("heron") == "a b c"


def test_term_frequency_saturates_and_is_normalized():
    bm25 = BM25(weight=2, k1=1, b=0.5)
    scores = bm25.scores({0: 1, 1: 3, 2: 1}, lengths=[1, 1, 3], average=1, idf=1)
    assert scores == pytest.approx({0: 2, 1: 3, 2: 4 / 3})


def test_the_plain_name_is_before_a_longer_one_that_ends_so(put, landings):
    definition = "<dl><dt id={}>print()<dd>Writes it.</dl>".format
    put(a=definition("pprint.print"), b=definition("print"), c=definition("other"))
    assert landings("print") == ["b#print", "a#pprint.print", "c#other"]


def test_a_result_opens_at_the_definition(put, landings):
    put(
        tasks=f"""<h1 id=top>Tasks</h1>Call asyncio.gather, as asyncio.gather is good. {FILLER}
        <dl><dt id=asyncio.gather>awaitable asyncio.gather(*aws)<dd>Runs them. {FILLER}</dl>
        <dl><dt id=asyncio.Queue.put>put(item)<dd>Adds one.</dl>
        <dl><dt id=asyncio.Stack.put>put(item)<dd>Adds one.</dl>"""
    )
    assert landings("asyncio.gather") == ["tasks#asyncio.gather"]
    assert landings("Stack.put") == ["tasks#asyncio.Stack.put"]


def test_of_two_things_with_one_name_the_one_that_is_linked_to_is_first(put, landings):
    definition = "<dl><dt id={}.open>open()<dd>Opens it.</dl>".format
    sources = {"a": definition("a"), "sub/index.html": definition("b"), "z": definition("z")}
    put(**sources, **{"sub/c": "<a href='../sub/#b.open'>See</a>"})
    assert landings("open")[0] == "sub/index.html#b.open"


def test_a_given_title_counts_as_a_heading_does(pages, ranked):
    with pages.writer() as writer:
        writer.put("mention", "<p>Shipping is slow. Ask about shipping.", title="Notes")
        writer.put("titled", "<p>Parcels leave on Mondays.", title="Rates and times of shipping")
        writer.put("headed", "<h1>Rates and times of shipping</h1><p>Parcels leave on Mondays.")
    scores = {result.path: result.score for result in pages.search("shipping").results}
    assert scores["mention"] < scores["titled"] == pytest.approx(scores["headed"], rel=0.1)
