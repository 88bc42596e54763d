import random
import re
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import invariants, strategies
from whoosh_htmlstrip import Page
from whoosh_htmlstrip.core.page import finding, parsed
from whoosh_htmlstrip.core.page.links import Linker
from whoosh_htmlstrip.core.page.runs import Runs


def fragment(marked, **options):
    """The link to what lies between the two bars."""
    before, wanted, after = marked.split("|")
    return Page(before + wanted + after, **options).fragment(len(before), len(before + wanted))


LONG = "one two three four five six seven eight nine ten eleven twelve"


@pytest.mark.parametrize(
    ("marked", "terms"),
    [
        ("<p>A |heron| and a heron", "heron"),
        ("<p>Low tide, high |tide| now", "tide,-now"),
        ("<p>Low tide today, a |tide| today", "a-,tide"),
        ("<p>a x b. c x b. a x d. a |x| b. c", "d. a-,x"),
        ("<p>a x c<p>c x b<p>a |x| b", "a-,x,-b"),
        ("<p>|low\n  tide|", "low tide"),
        ("<p>an |un<b>usual</b> caf&eacute;|", "unusual café"),
        ("<p>|<b> heron </b>| stands", "heron"),
        ("<p>|10&nbsp;km|", "10\xa0km"),
        # The first match wins, whatever its case, accents, quotes and white space.
        ("<p>CAFÉ. A |cafe|", "A-,cafe"),
        ("<p>cafe\u0301. A |café|", "A-,café"),
        ("<p>Straße. A |strasse|", "A-,strasse"),
        ("<p>Øl. A |ol|", "A-,ol"),
        ("<p>123. A |١٢٣|", "A-,١٢٣"),
        ("<p>it’s. A |it's|", "A-,it's"),
        ("<p>ハト。鳥、|はと|", "鳥、-,はと"),
        ("<p>low\xa0\n tide. A |low tide|", "A-,low tide"),
        ("<p>x ( y<p>w x (|y|", "w x (-,y"),
        # Words.
        ("<p>concatenate cats bobcat cat_a <p>a |cat|", "cat"),
        ("<p>un|usu|al", "unusual"),
        ("<p>Use os.|path|.join.", "os.path.join"),
        ("<p>Use os|.path|", "os.path"),
        ("<p>It |don|’t.", "don’t"),
        ("<p>はい、東京の|灯台|です。次", "東京の-,灯台,-です"),
        ("<p>はい、|灯台|。", "灯台"),
        ("<p>|" + "a" * 70 + "|", "a" * 70),
        # A term stays within a run.
        ("<p>|low<p>tide|", "low,tide"),
        ("<p>|low<br>tide|", "low,tide"),
        ("<p>|low<img>tide|", "low,tide"),
        ("<p>|low&nbsp; tide|", "low,tide"),
        ("<p>|low &nbsp;tide|", "low,tide"),
        ("<p>|low\u2003tide|", "low,tide"),
        ("<p>|灯台。\n干潟|", "灯台,干潟"),
        ("<pre>|low\ntide|</pre>", "low,tide"),
        ("<pre>|low  tide|</pre>", "low,tide"),
        ("<pre>|low tide|</pre>", "low tide"),
        ("<pre>a</pre>|low\ntide|", "low tide"),
        ("<td>yes<td>no<td>boat<td>|yes|<td>no", "boat-,yes"),
        ("<p>x<p>a<p>|x| longer", "x,-longer"),
        ("<p>x<p>longer |x|<p>a", "longer-,x"),
        ("x y<p>a |x|", "a-,x"),
        ("<p>x<p>" + "a" * 200 + " b c |x|", "c-,x"),
        # Long ranges.
        (f"<p>|{LONG}|", "one,twelve"),
        (f"<p>one<p>|{LONG}.|", "one two,twelve."),
        (f"<p>|one twelve {LONG}|", "one,eleven twelve"),
        ("<p>a<p>b<p>|a<p>c|", "b-,a,c"),
        ("<p>|a<p>c<p>c|<p>d", "a,c,-d"),
        ("<p>|a<p>c<p>c|", "a,c"),
        ("<p>東京の|灯台<p>干潟|です", "東京の-,灯台,干潟,-です"),
        # What a browser doesn't search, or may not show.
        ("<title>Tides</title><h1>|Tides|</h1>", "Tides"),
        ("<template>a</template><noscript>a</noscript><select><option>a</select>|a|", "a"),
        ("<h2>|Fees<a href=#f>¶</a>|</h2>", "Fees"),
        ("<p>x<h2>A<a>¶</a></h2><p>|x|<p>longer", "x,-longer"),
        ("<p>x<p>longer<h2>|x|<a>#</a></h2>", "longer-,x"),
        ("<p>|C#|</p>", "C#"),
        ("<p>|Mac OS <b>X</b>|", "Mac OS X"),
        # A repeat with the same neighbours is marked from where the page differs.
        ("<p>cat<p>a<p>x<p>b<p>dog<p>a<p>|x|<p>b", "dog-,a,x"),
    ],
)
def test_the_terms(marked, terms):
    anchor, written = fragment(marked).split(":~:text=")
    assert (anchor, unquote(written)) == ("#", terms)


def test_what_the_syntax_uses_is_encoded():
    source = "<h2 id='a b:~:c'>T</h2><p>|e-mail, R&amp;D 5% <b>#é\"</b>|"
    assert fragment(source) == "#a%20b%3A~%3Ac:~:text=e%2Dmail%2C%20R%26D%205%25%20%23%C3%A9%22"


@pytest.mark.parametrize(
    ("options", "marked", "terms"),
    [
        ({"exclude": "nav"}, "<nav>tide</nav><p>Low |tide|", "Low-,tide"),
        ({"include": "main"}, "<p>tide</p><main>Low |tide|", "Low-,tide"),
        ({"exclude": "i"}, "<p>|low <i>and</i> high|", "low,high"),
        ({"attributes": {"img": ["alt"]}}, "<img alt=tide><p>Low |tide|", "tide"),
        ({"escaped_tags": ["b"]}, "<p>|low <b>tide|</b>", "low%20tide"),
        ({"inline_tags": []}, "<p>|un<b>usual|</b>", "unusual"),
        ({}, "<p>|<ruby>a<rp>(<rt>reading<rp>)</ruby>b|", "a,b"),
        ({"bare_entities": True}, "<p>|caf&eacute|", "caf%C3%A9"),
    ],
)
def test_a_browser_knows_nothing_of_our_options(options, marked, terms):
    assert fragment(marked, **options) == f"#:~:text={terms}"


@pytest.mark.parametrize(
    ("marked", "link"),
    [
        ("<h2 id=a>A</h2>|<div id=b><h2>B</h2>|", "#b:~:text=B"),
        ("<h2 id=a>A</h2><aside><h3 id=b>B</h3></aside>|c|", "#a:~:text=c"),
        ("<h2 id=a>A</h2><img alt=|tide|>", "#a"),
        ("<h2 id=a>A</h2>wo||rd", "#a"),
        ("<title>|Tides|</title>", ""),
        ("||", ""),
    ],
)
def test_the_anchor_is_the_fallback(marked, link):
    assert fragment(marked) == link


@pytest.mark.parametrize("rows", [150, 400])
def test_what_nothing_tells_apart(rows):
    marked = "<p>a b" * rows + "<p>|a| b<p>a b"
    assert fragment(f"<h1 id=t>T</h1>{marked}") == "#t"
    assert fragment(marked) == "#:~:text=a%20b-,a,-b"
    assert fragment("<h1 id=t>T</h1>" + marked + "<p>a b" * 99) == "#t"


def test_the_last_row_of_a_long_page_is_no_copy_of_itself():
    assert fragment("<p>a b" * 400 + "<p>|c|") == "#:~:text=c"


@pytest.mark.parametrize(("filler", "terms"), [(200, ["b", "b c"]), (2, ["b", "b c", "b c aa"])])
def test_no_term_ends_in_a_word_that_is_too_long_for_it(filler, terms):
    word = "a" * filler
    after, before = Runs(Page(f"x b c {word}"), ()), Runs(Page(f"{word} c b x"), ())
    assert [after.text_of(term) for term in after.suffixes(1)] == terms
    assert [before.text_of(term)[::-1] for term in before.prefixes(filler + 5)] == terms


def test_context_is_found_beyond_much_white_space():
    blank = " " * 700
    assert fragment(f"a{blank}x{blank}b{blank}|x|{blank}") == "#:~:text=b-,x"
    same = "a " * 320
    assert fragment(f"<p>{same}x{blank}b <p>{same}|x|{blank}c") == "#:~:text=x,-c"


def test_a_known_anchor():
    assert Linker(Page("<p>heron")).fragment(3, 8, "birds") == "#birds:~:text=heron"


def test_selectors_need_no_second_scan(monkeypatch):
    page = Page("<nav>a</nav><p>b", exclude="nav", attributes={"img": ["alt"]})
    monkeypatch.delattr(parsed, "scan")
    assert page.fragment(15, 16) == "#:~:text=b"


@pytest.mark.parametrize(
    ("start", "end", "error", "cause"),
    [
        (3, 2, ValueError, "3:2 starts after its end"),
        (-1, 2, ValueError, "-1:2 is outside the source, which is 0:4"),
        (0, 5, ValueError, "0:5 is outside the source"),
        (0.0, 2, TypeError, "start takes an index into the source, not 0.0"),
        (0, True, TypeError, "end takes an index"),
    ],
)
def test_a_bad_range_is_named(start, end, error, cause):
    with pytest.raises(error, match=cause):
        Page("<p>a").fragment(start, end)


def followed(blocks, link):
    """The words that a browser marks, by the specification's search, as a slice of all words."""
    parts = [unquote(part).casefold() for part in link.split(":~:text=")[1].split(",")]
    prefix = parts.pop(0)[:-1].split() if parts[0].endswith("-") else []
    suffix = parts.pop()[1:].split() if parts[-1].startswith("-") else []
    words = [(word.casefold(), number) for number, block in enumerate(blocks) for word in block]

    def stands(term, at):
        found = words[at : at + len(term)] if at >= 0 else []
        return [word for word, _ in found] == term and len({block for _, block in found}) <= 1

    start, last = parts[0].split(), parts[-1].split()
    for first in range(len(words)):
        if stands(prefix, first - len(prefix)) and stands(start, first):
            for at in range(first + len(start), len(words)) if parts[1:] else [first]:
                if stands(last, at) and stands(suffix, at + len(last)):
                    return first, at + len(last)
    return None


_block = st.lists(st.sampled_from(["a", "A", "b", "ab", "heron"]), min_size=1, max_size=8)


@settings(max_examples=400)
@given(st.lists(_block, min_size=1, max_size=8), st.data())
def test_a_link_leads_to_its_words(blocks, data):
    blocks = [["top"], *blocks, ["end"]]
    source = "<h1 id=t>" + "<P>".join(" ".join(block) for block in blocks)
    words = [word.span() for word in re.finditer(r"(?<=[> ])\w+(?![\w=])", source)]
    first = data.draw(st.integers(0, len(words) - 1))
    last = data.draw(st.integers(first, len(words) - 1))
    start, end = followed(blocks, Page(source).fragment(words[first][0], words[last][1]))
    # It starts earlier only in a repeat, and ends earlier only if its last words are one.
    plain = [word.casefold() for block in blocks for word in block]
    assert start == first or (start < first and plain[first] in plain[:first])
    assert end == last + 1 or (start < end <= last and plain[end - 1] == plain[last])


@given(strategies.soup, strategies.options)
def test_any_range_gives_a_well_formed_link(source, options):
    invariants.links_are_well_formed(source, options)


@pytest.mark.parametrize("searches_per_index", [-1, 10**9])
def test_the_finder_agrees_with_a_plain_search(searches_per_index, monkeypatch):
    monkeypatch.setattr(finding, "_SEARCHES_PER_INDEX", searches_per_index)
    choose = random.Random(0)
    pieces = ["a", "Á", "b", "ab", "ß", "ss", "灯", ".", " ", " ", "\n  ", " \u200b ", " " * 300]
    text = "".join(choose.choices(pieces, k=1500))
    words = [word.span() for word in re.finditer(r"[aÁbßs]+|[灯.]", text)]
    finder = finding.Finder(text)
    for _ in range(400):
        first = choose.randrange(len(words) - 6)
        start, end = words[first][0], words[first + choose.randrange(6)][1]
        since = choose.choice([0, words[choose.randrange(first + 1)][1] * (first % 2)])
        since = min(since, start)
        row = re.escape(finding.folded(text[start:end]))
        edge = "(?!(?<=[a-z])[a-z])"
        earliest, spot = (len(finding.folded(text[:place])) for place in (since, start))
        found = re.compile(edge + row + edge).search(finding.folded(text), earliest)
        assert finder.is_first([(start, end)], since) == (found.start() == spot)


def test_a_link_for_every_passage_searches_the_page_only_so_many_times(monkeypatch):
    searched, plain = [], finding.Finder._starts_between

    def search(self, phrase, low, high):
        searched.append(high - low)
        return plain(self, phrase, low, high)

    monkeypatch.setattr(finding.Finder, "_starts_between", search)
    page = Page("".join(f"<h2>a b {number}</h2>" for number in range(1500)))
    links = [passage.fragment for passage in page.passages()]
    assert links == [f"#:~:text=a%20b%20{number}" for number in range(1500)]
    assert 100 < sum(searched) / len(page.text) < 250


@pytest.mark.parametrize(
    ("phrase", "start"),
    [("ab", 60), ("ab c", 60), ("abx", 0), ("a", 69), ("ab d", 69), ("z", 69)],
)
def test_the_trie_gives_the_first_whole_words_or_the_end(phrase, start):
    text = "abx " * 15 + "ab c ab c"
    trie = finding.Finder(text)._trie
    assert trie.first(text, phrase) == trie.first(text, phrase) == start


def test_a_link_among_identical_rows_tries_no_terms(monkeypatch):
    monkeypatch.delattr(finding.Finder, "is_first")
    assert fragment("<h1 id=t>T</h1>" + "<p>a b" * 400 + "<p>|a| b" + "<p>a b" * 99) == "#t"


def test_folding_many_kinds_of_letter():
    letters = "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЭЮЯΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠ"
    assert finding.folded(f"{letters}\xa0 X") == f"{letters.lower()} x"


@given(
    pieces=st.lists(
        st.sampled_from(["tide", " ", "low ", "<p>", "<i>secret</i>", "<i>tide x9</i> "])
    ),
    options=st.sampled_from([{"exclude": "i"}, {"include": "p", "exclude": "i"}]),
)
def test_no_link_has_text_that_the_selectors_drop(pieces, options):
    page = Page(
        "<i>secret</i><h2 id=a>x9</h2>"[: 99 if "include" in options else 13]
        + "<p>"
        + "".join(pieces),
        **options,
    )
    links = [page.fragment(*span) for span in [*page.locate("tide"), (0, len(page.source))]]
    links += [passage.fragment for passage in page.passages(9)]
    assert not [link for link in links if "secret" in link or "x9" in link]
