import pytest
from hypothesis import given

from tests import strategies
from whoosh_htmlstrip import Page, strip_html
from whoosh_htmlstrip.page_index.store.ornaments import without_ornaments

PERMALINKS = [
    "<h2>Fees<a href=#f>&para;</a></h2>",
    "<h2 id=f>Fees<a href=#f>#</a></h2>",
    "<h2 id=f><a href=#f>§</a>Fees</h2>",
    "<h2>Fees<span><a id=f href=#f>#</a></span></h2>",
    "<section id=é>\n<h2>Fees<a href=page.html#%C3%A9>#</a></h2></section>",
    "<a name=f></a><h2>Fees <a href=#f><span>#</span></a></h2>",
    "<div><h2 id=f>Fees</h2><a href=#f>#</a></div>",
    "<dl><dt id=f>Fees<a href=#f>¶</a></dt></dl>",
]
FOOTNOTES = {
    "Sphinx": '<a href="#f" role="doc-noteref"><span>[</span>1<span>]</span></a>',
    "Docutils": '<a class="footnote-reference brackets" href="#id3">1</a>',
    "Wikipedia": '<sup class="reference"><a href="#cite_note-1">&#91;a&#93;</a></sup>',
    "Pandoc": '<a href="#fn1" class="footnote-ref" id="fnref1"><sup>1</sup></a>',
    "Markdown": '<sup id="fnref:7"><a href="#fn:7">7</a></sup>',
    "GitHub": '<sup><a href="#user-content-fn-1">1</a></sup>',
    "DocBook": '<a href="#ftn.a" class="footnote"><sup class="footnote">[1]</sup></a>',
    "Asciidoctor": '<sup class="footnote">[<a class="footnote" href="#_footnotedef_1">1</a>]</sup>',
    "EPUB": '<a epub:type="noteref" href="notes.xhtml#n1">12</a>',
    "rel": '<a rel="footnote" href="#a">*</a>',
}
RAISED_LINKS = [
    "<sup><a href=#a>7</a></sup>",
    "<a href=#a><sup>7</sup></a>",
    "<sup>[<a href=#a>7</a>]</sup>",
    "<sup><a href=#a>7</a>, <a href=#b>8</a></sup>",
    "<sup><a href=#a>7</a></sup><sup><a href=#b>8</a></sup>",
]
LINE_NUMBERS = [
    "<pre><span class=n> 1</span>a\n<span class=n> 2</span>  b",
    "<pre><span><span>7</span><span>a\n</span></span><span><span>8</span>b",
    "<pre><span><a href=#1>1</a></span>a<br><span><a href=#2>2</a></span>b",
    "<div><span class=lineno>1</span>a</div><div><span class=lineno>2</span>b</div>",
    "<table><tr><td><div><pre><span></span><a>9</a>\n<a>10</a></pre></div></td><td><pre>a\nb",
    "<table><tr><td class=linenos><pre>1</pre></td><td><div><pre>a b",
]
CONTENT = [
    "HTTP&nbsp;<a href=#e>404</a>, gone (<a href=#e>410</a>), step <a href=#fn3>3</a>",
    "argv<a href=#a>[1]</a>, as <a href=#b>[12]</a> shows",
    "10<sup><a href=#e>6</a></sup> km<sup><a href=#e>2</a></sup> (a+b)<a href=#e><sup>2</sup></a>",
    "rate<sup>-<a href=#e>1</a></sup> of <sup><a href=#e>14</a></sup>C, 3 m<sup>2</sup>",
    "<a role=doc-noteref href=#n>the appendix</a> <span class=footnote>[Not in 1990.]</span>",
    "<table><tr><td class=footnote>12</td></table>",
    "<p>We use C<a href=#x>#</a></p><p id=x>It is a language.",
    "<section id=x><h2>Tools</h2><h3>C<a href=#x>#</a></h3></section>",
    "<h2 id=x>The <a href=#x>#</a> operator</h2>",
    "<p id=s5><a href=#s5>§</a> 5 applies</p><p id=c><a href=#c>#</a>12 is mended</p>",
    "<h2 id=n><a href=#n>#</a></h2><p>The pilcrow is <a href=#p>¶</a></p>",
    "<pre>[<span>1</span>,<span>2</span>]\n<span>1</span>\n<span>2</span>",
    "<pre><span>1</span> egg\n<span>2</span> figs",
    "<pre><span>1</span>st\n<span>2</span>nd",
    "<div><span>2023</span>Founded</div><div><span>2024</span>Sold</div>",
    "<table><tr><td><pre>1 2</pre></td><td>two numbers",
    "<table><tr><td><pre>42</pre></td><td><pre>The answer",
    "<table><tr><th>In<th>Out<tr><td><pre>1\n2</pre></td><td><pre>1\n4",
]


def text_without_ornaments(source):
    blanked = without_ornaments(source)
    assert len(blanked) == len(source)
    return " ".join(strip_html(blanked).text.split())


@pytest.mark.parametrize("source", PERMALINKS)
def test_a_permalink_sign_goes_and_its_anchor_stays(source):
    assert text_without_ornaments(source) == "Fees"
    assert Page(without_ornaments(source)).sections()[0].anchor == Page(source).sections()[0].anchor


@pytest.mark.parametrize("generator", FOOTNOTES)
def test_a_marked_footnote_goes_even_after_a_number(generator):
    assert text_without_ornaments(f"In 1990{FOOTNOTES[generator]}. So") == "In 1990. So"


@pytest.mark.parametrize("mark", RAISED_LINKS)
def test_a_raised_link_after_a_word_goes(mark):
    assert text_without_ornaments(f"Kept{mark}. So") == "Kept. So"


def test_an_exponent_stays_beside_a_footnote():
    assert text_without_ornaments("m<sup>2<a class=footnote href=#a>1</a></sup>") == "m2"


@pytest.mark.parametrize("source", LINE_NUMBERS)
def test_line_numbers_go(source):
    assert text_without_ornaments(source) == "a b"


@pytest.mark.parametrize("source", CONTENT)
def test_content_stays(source):
    assert without_ornaments(source) == source


PIECES = """<a> <a/href=#a> <a/role=doc-noteref> </a> </a> <sup> </sup> <h2/id=a> </h2> <p> <b> </b>
    <pre> </pre> <span> </span> <table> <td> </td> 1 2 ¶ word word"""


@given(strategies.joined([*PIECES.split(), "\n"], 20))
def test_broken_markup_keeps_its_length_and_its_words(source):
    assert text_without_ornaments(source).count("word") == source.count("word")
