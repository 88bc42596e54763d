import pytest

from tests.support import spelled, text_of
from whoosh_htmlstrip import HTMLStripAnalyzer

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
