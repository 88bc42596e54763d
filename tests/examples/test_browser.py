import pytest

from tests.support import ROOT, run_python

UNTRUSTED = """<title>&lt;img src=x onerror=alert(1)&gt; notes</title>
<link rel=stylesheet href=/style.css>
<meta http-equiv=refresh content="0; url=/elsewhere">
<script>document.title = "ran"</script>
<body onload="document.title = 'ran'">
<nav hidden>Herons</nav>
<div style="height: 5000px"></div>
<h2 id="a&quot;b é">&lt;i&gt;Birds</h2>
<p>A &lt;b&gt;heron&lt;/b&gt; stands in the creek, waiting for eels and flounders to pass.
In hard weather it hunts voles on the sea wall.
<div style="height: 5000px"></div>"""


@pytest.fixture
def untrusted_site(site, command):
    (site / "a #?%.html").write_text(UNTRUSTED, "utf-8")
    (site / "style.css").write_text("p { color: rgb(1, 2, 3) }")
    command("index", site)


def is_in_view(tab, selector):
    return 0 <= tab.locator(selector).bounding_box()["y"] < tab.viewport_size["height"]


@pytest.mark.usefixtures("untrusted_site")
@pytest.mark.parametrize("link", ["article h2 a", "article h3 a"])
def test_a_result_opens_the_page_styled_marked_scrolled_and_inert(tab, server, link):
    tab.goto(server)
    tab.fill("[name=q]", "herons")
    tab.press("[name=q]", "Enter")
    tab.click(link)
    tab.wait_for_load_state()
    assert tab.inner_text("p mark") == "heron"
    assert is_in_view(tab, "p mark")
    assert tab.locator("p").evaluate("p => getComputedStyle(p).color") == "rgb(1, 2, 3)"
    assert tab.title().endswith("notes")


@pytest.mark.usefixtures("untrusted_site")
def test_queries_titles_and_snippets_stay_text(tab, server):
    query = 'heron OR "></title><img src=y>"'
    tab.goto(server)
    tab.fill("[name=q]", query)
    tab.click("button")
    assert tab.inner_text("article h2") == "<img src=x onerror=alert(1)> notes"
    assert tab.inner_text("article h3") == "<i>Birds"
    assert tab.inner_text(".snippet").startswith("A <b>heron</b> stands")
    assert tab.input_value("[name=q]") == query
    assert tab.locator("img, i, b").count() == 0


@pytest.mark.usefixtures("untrusted_site")
def test_the_analysis_page_lights_up_each_span(tab, server):
    source = "\n</textarea><p>Caf&eacute;\n<b>herons</b>"
    tab.goto(f"{server}/-/analysis")
    tab.fill("textarea", source)
    tab.click("button")
    tab.wait_for_load_state()
    assert tab.input_value("textarea") == source
    assert tab.inner_text("#text") == "\n  Café\nherons"
    assert tab.locator("td:first-child").all_inner_texts() == ["cafe", "heron"]
    assert tab.locator("td mark").all_inner_texts() == ["Caf&eacute;", "herons"]


@pytest.mark.parametrize("path", ["/?q=tide", "/-/analysis"])
def test_nothing_overflows_a_phone(tab, server, command, path):
    command("index", ROOT / "examples/pages")
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(server + path)
    assert tab.locator("mark").count()
    assert tab.evaluate("document.documentElement.scrollWidth") == 320


def test_the_highlighting_demo_shows_three_ways(tab, tmp_path):
    run_python("examples/highlighting.py", "--output", tmp_path / "demo.html")
    tab.goto((tmp_path / "demo.html").as_uri())
    assert "</span>" in tab.inner_text("#stock")
    assert "<" not in tab.inner_text("#snippets")
    marks = tab.frame_locator("iframe").locator("mark").all_inner_texts()
    assert marks == tab.locator("#snippets mark").all_inner_texts() == ["tide", "eels", "café"]
