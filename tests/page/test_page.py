import pickle
import subprocess
import sys

import pytest

from tests.support import ROOT, hit_for
from whoosh_htmlstrip import HTML, Page, mark_hit, snippets, strip_html
from whoosh_htmlstrip.core.page import parsed, tree
from whoosh_htmlstrip.core.scan import scanner

SOURCE = "<nav>Home</nav><DIV ID=a class='x &amp; y' id=b hidden>Low\n <b>tide</b></div>"


def test_a_page_is_mapped_text():
    page, stripped = Page(SOURCE, exclude="nav"), strip_html(SOURCE, exclude="nav")
    assert (page.source, page.text) == (SOURCE, stripped.text)
    assert SOURCE[slice(*page.source_span(2, 5))] == "Low"


def test_an_element():
    page = Page(SOURCE)
    (bold,) = page.select("b")
    assert (bold.name, bold.attrs, bold.text) == ("b", {}, "tide")
    assert SOURCE[slice(*bold.source_span)] == "<b>tide</b>"
    assert repr(bold) == "<Element b at 60:71>"
    div = bold.parent
    assert (div.name, div.text) == ("div", "Low tide")
    assert div.attrs == {"id": "a", "class": "x & y", "hidden": ""}
    assert {div} == set(page.select("div"))
    assert (div.parent.name, div.parent.attrs, div.parent.parent.parent) == ("body", {}, None)


def test_a_dropped_element_is_selected_without_its_text():
    assert [(e.name, e.text) for e in Page(SOURCE, include="b").select("nav, div")] == [
        ("nav", ""),
        ("div", "tide"),
    ]


def test_a_templates_content_is_not_selected_but_a_shadow_roots_is():
    source = "<template><p>no</p></template><x-a><template shadowrootmode=closed><p>yes"
    assert [element.text for element in Page(source).select("p")] == ["yes"]


@pytest.mark.parametrize("method", ["select", "sections"])
def test_a_bad_selector_is_named(method):
    with pytest.raises(ValueError, match=":hover"):
        getattr(Page(""), method)("a:hover")
    with pytest.raises(TypeError, match="takes a selector"):
        getattr(Page(""), method)(["a"])


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("<title> A &amp;\n <b></title><main><h1>no", "A & <b>"),
        ("<title> </title><h1>no</h1><main><h1></h1><h1>Low <i>tide</i>", "Low tide"),
        ("<template shadowrootmode=open><title>no</title></template>", None),
        ("<svg><title>no</title></svg><math><title>no</title></math>", None),
    ],
)
def test_title(source, title):
    assert Page(source, include="main", exclude="title").title == title


@pytest.mark.parametrize(
    ("source", "lang"),
    [("<HTML LANG=' de-CH'>", "de-CH"), ("<html xml:lang=fr>", "fr"), ("<p lang=de>", None)],
)
def test_lang(source, lang):
    assert Page(source).lang == lang


def test_meta():
    page = Page(
        "<meta name=robots><meta name=ROBOTS content=a><meta name=robots content=b>"
        "<meta property=og:title content='c &amp; d'><meta name='\"]' content=e>",
        exclude="head",
    )
    assert [page.meta(name) for name in ("Robots", "og:title", '"]', "x")] == [
        "a",
        "c & d",
        "e",
        None,
    ]


def test_a_page_and_its_sections_can_be_pickled():
    page = Page(SOURCE, exclude="nav")
    assert (
        pickle.loads(pickle.dumps(page.sections())) == pickle.loads(pickle.dumps(page)).sections()
    )


@pytest.fixture
def passes(monkeypatch):
    """The names of the passes that have been made over a page."""
    made = []

    def twin_of(name, *arguments, real=tree.twin_of):
        if name == "nesting":
            made.append(name)
        return real(name, *arguments)

    def scan(*arguments):
        made.append("scan")
        return scanner.scan(*arguments)

    monkeypatch.setattr(tree, "twin_of", twin_of)
    monkeypatch.setattr(parsed, "scan", scan)
    return made


def test_plain_stripping_does_not_walk(passes):
    strip_html(SOURCE + "<title>a</title><svg></svg>", exclude="footer, aside p", include="main")
    assert passes == ["scan"]


def test_one_scan_and_one_walk_serve_everything(passes):
    options = {"exclude": "nav", "include": "div", "attributes": {"*": ["id"]}}
    hit = hit_for(SOURCE, "tide", HTML(**options))
    mark_hit(hit, "body")
    snippets(hit, "body")
    page = Page(SOURCE, **options)
    page.select("b"), page.sections(), page.lang
    assert passes == ["scan", "nesting"] * 4


def test_mypy_catches_a_wrong_option():
    pytest.importorskip("mypy")
    calls = ["strip_html('', ", "Page('', ", "element_text('', 'p', ", "HTMLStripCharFilter("]
    calls += ["HTMLStripAnalyzer(", "HTML("]
    lines = [f"w.{call}{bad})" for call in calls for bad in ("exclud='a'", "keep_cdata='yes'")]
    program = "\n".join(
        ["import whoosh_htmlstrip as w", *lines, "w.HTML(exclude='a', stored=False)"]
    )
    printed = subprocess.run(
        [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "-c", program],
        cwd=ROOT,
        capture_output=True,
        text=True,
    ).stdout
    assert f"Found {len(lines)} errors in 1 file" in printed
