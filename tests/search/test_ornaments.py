import pytest

from whoosh_htmlstrip import strip_html
from whoosh_htmlstrip.store.ornaments import without_ornaments

GUTTER = "<table><tr><td><div><pre><span></span><a>9</a>\n<a>10</a></pre></div></td><td><pre>x = 9"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "<pre><span class=n> 1</span>import a\n<span class=n> 2</span>  a.b(3)",
            "import a a.b(3)",
        ),
        ("<pre><span><span>7</span><span>a\n</span></span><span><span>8</span>b", "a b"),
        (GUTTER, "x = 9"),
        ('Kept<sup id="r"><a href="#fn:7">7</a></sup>. So', "Kept. So"),
        ('Kept<a href="#fn1" class=f><sup>1</sup></a> so', "Kept so"),
        ('Kept <a href="#i"><span>[</span>12<span>]</span></a> so', "Kept so"),
        ("3 m<sup>2</sup>", "3 m2"),
        ('See step <a href="#3">3</a>', "See step 3"),
        ("<pre>[<span>1</span>,<span>2</span>]\n<span>1</span>\n<span>2</span>", "[1,2] 1 2"),
        ("<pre><span>1</span> egg\n<span>2</span> figs", "1 egg 2 figs"),
        ("<table><tr><td><pre>1 2</pre></td><td>two numbers", "1 2 two numbers"),
    ],
)
def test_line_and_footnote_numbers_go_and_other_numbers_stay(source, text):
    assert len(without_ornaments(source)) == len(source)
    assert " ".join(strip_html(without_ornaments(source)).text.split()) == text
