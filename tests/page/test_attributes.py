import pytest

from tests.support import spelled, text_of
from whoosh_htmlstrip import HTMLStripAnalyzer, Page, strip_html

ATTRIBUTES = {"img": ["alt"], "*": ["title"], "meta[name=description]": ["content"]}


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a<img src=x alt=b>c", "a b c"),
        ("a<img title='b' ALT=\"c\">", "a b c"),
        ("a<abbr title=b>c</abbr>", "a b c"),
        ("<p alt=no>a", "a"),
        ('a<b title="">b', "ab"),
        ("<img alt=a alt=no>", "a"),
        ('<img alt="<b> &amp;lt; ?a&copy=1">', "<b> &lt; ?a&copy=1"),
        ("<meta name=description content=a><meta name=viewport content=no>", "a"),
        ("<nav title=no><img alt=no></nav>a", "a"),
        ("<template><img alt=no></template><!-- <img alt=no> -->a", "a"),
        ("<script title=a>no</script>b", "a b"),
    ],
)
def test_values_stand_where_the_tag_does(source, text):
    assert text_of(source, attributes=ATTRIBUTES, exclude="nav") == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("&copy &copy; &copy. &copyx &copy=1 &copy", "© © ©. &copyx &copy=1 ©"),
        ("&#65x&#66=&amp;x", "AxB=&x"),
        ("a\xadb&shy;c&nosuch; &", "abc&nosuch; &"),
    ],
)
def test_a_value_is_decoded_as_in_a_browser(value, text):
    source = f'<img alt="{value}">'
    assert (
        text_of(source, attributes=ATTRIBUTES) == Page(source).select("img")[0].attrs["alt"] == text
    )


def test_the_map_is_exact_around_values():
    source = "a<b><i title=c&lt;d></i></b>e<img alt=f><u title=g>h&lt;"
    page = strip_html(source, attributes=ATTRIBUTES)
    assert page.text == "a c<d e f   g h<"
    spans = [page.source_span(at, at + 1) for at in range(len(page.text))]
    assert [source[start:end] for start, end in spans] == [
        *("a", "<i title=", "c", "&lt;", "d", ">", "e"),
        *("<img alt=", "f", ">", ">", "<u title=", "g", ">", "h", "&lt;"),
    ]
    assert [page.text_span(*span)[0] for span in spans] == [*range(10), 9, *range(11, 16)]
    assert page.text_span(1, 4) == (1, 1)
    assert page.text_span(20, 28) == (6, 6)


def test_an_escaped_tag_keeps_its_values_in_place():
    assert text_of("<img alt=a>", attributes=ATTRIBUTES, escaped_tags=["img"]) == "<img alt=a>"


def test_an_included_element_keeps_its_own_values():
    source = "<img alt=no><main title=a>b</main>"
    assert text_of(source, attributes=ATTRIBUTES, include="main") == "a b"


def test_offsets_point_into_the_value():
    analyzer = HTMLStripAnalyzer(attributes=ATTRIBUTES)
    assert spelled(analyzer, '<p>On <img alt="caf&eacute; <door>" src=x> steps') == [
        ("café", "caf&eacute;"),
        ("door", "door"),
        ("steps", "steps"),
    ]
