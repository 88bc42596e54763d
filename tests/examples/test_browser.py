import time

import pytest
from flask import Flask

from examples.site_search.web import create_app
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
    assert tab.locator("td:first-child").all_inner_texts() == ["cafe", "herons"]
    assert tab.locator("td mark").all_inner_texts() == ["Caf&eacute;", "herons"]


@pytest.mark.parametrize("path", ["/?q=tide", "/-/analysis"])
def test_nothing_overflows_a_phone(tab, server, command, path):
    command("index", ROOT / "examples/pages")
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(server + path)
    assert tab.locator("mark").count()
    assert tab.evaluate("document.documentElement.scrollWidth") == 320


def open_first_result(tab, server, query):
    tab.goto(f"{server}/?q={query}")
    tab.click("article h2 a")
    tab.wait_for_load_state()


def test_results_have_marked_titles_and_their_pages_language(tab, server, publish):
    publish(a="<html lang=de><title>Alte &lt;Häuser></title><p>Ein Haus")
    tab.goto(f"{server}/?q=haus")
    assert tab.inner_text("h2:lang(de)") == "Alte <Häuser>"
    assert tab.inner_text("h2 mark") == "Häuser"
    assert tab.inner_text(".snippet:lang(de)") == "Ein Haus"


def test_a_heading_is_shown_once_with_its_marks(tab, server, publish):
    publish(a="<title>Birds</title><h2 id=a>&lt;i>Herons</h2><p>A &lt;b>heron wades")
    tab.goto(f"{server}/?q=heron")
    assert tab.inner_html("h3 a") == "&lt;i&gt;<mark>Herons</mark>"
    assert tab.inner_html(".snippet") == "A &lt;b&gt;<mark>heron</mark> wades"


def test_a_name_that_only_an_anchor_spells_opens_there(tab, server, publish):
    publish(a=f"<h1>Queues</h1>{GAP}<dl><dt id=Queue.put>put(item)<dd>Adds it.</dl>{GAP}")
    open_first_result(tab, server, "Queue.put")
    assert tab.locator("dt").bounding_box()["y"] == pytest.approx(0, abs=1)


def test_back_shows_the_query_that_belongs_to_the_results(tab, server, publish):
    publish(a="heron", b="egret")
    tab.goto(f"{server}/?q=heron")
    tab.fill("[name=q]", "egret")
    tab.press("[name=q]", "Enter")
    tab.wait_for_url("**egret")
    tab.evaluate("history.back()")
    until(tab, "location.search == '?q=heron' && document.readyState == 'complete'")
    until(tab, "document.querySelector('[name=q]').value == 'heron'")


def until(tab, condition):
    """Playwright's own waiting needs scripts, and loses a page that Back restores."""
    session = tab.context.new_cdp_session(tab)
    for _ in range(200):
        if session.send("Runtime.evaluate", {"expression": condition})["result"].get("value"):
            return
        time.sleep(0.025)
    pytest.fail(f"never true: {condition}")


GAP = '<div style="height: 3000px"></div>'


@pytest.mark.parametrize("hiding", ["hidden", "class=closed"])
def test_a_page_opens_at_a_visible_mark_when_the_best_is_hidden(tab, server, publish, hiding):
    hidden = f"<div {hiding}><h2>Heron</h2>A heron, a heron</div>"
    publish(a=f"<style>.closed {{display: none}}</style>{hidden}{GAP}<h2>B</h2><p>One heron{GAP}")
    open_first_result(tab, server, "heron")
    assert is_in_view(tab, "p mark")


FLEX = "<p style='display: {}; gap: 2em'>A grey heron wades</p>"
WIDTH_OF_TEXT = """p => {
    const range = p.ownerDocument.createRange();
    range.selectNodeContents(p);
    const boxes = [...range.getClientRects()];
    const walker = p.ownerDocument.createTreeWalker(p, NodeFilter.SHOW_TEXT);
    let last;
    while (walker.nextNode()) last = walker.currentNode;
    range.selectNodeContents(last);
    return [Math.round(range.getBoundingClientRect().right - boxes[0].left), p.offsetHeight];
}"""


@pytest.mark.parametrize("display", ["flex", "grid"])
def test_a_mark_moves_nothing_in_a_flex_or_grid_parent(tab, server, publish, display):
    publish(a=GAP + FLEX.format(display) + GAP)
    tab.goto(f"{server}/a.html")
    unmarked = tab.locator("p").evaluate(WIDTH_OF_TEXT)
    open_first_result(tab, server, "heron")
    assert tab.locator("p").evaluate(WIDTH_OF_TEXT) == pytest.approx(unmarked, abs=1)
    assert is_in_view(tab, "mark")


def test_a_mark_adds_no_line_to_a_pre(tab, server, publish):
    publish(a="<pre>\n  heron > egret\n</pre>")
    open_first_result(tab, server, "heron egret")
    assert tab.text_content("pre") == "  heron > egret\n"


def test_the_sandbox_lets_a_page_have_its_files(tab, server, site, publish):
    (site / "a.css").write_text(
        '@charset "windows-1252"; p::after { content: "é" }'
        "@font-face { font-family: Own; src: url(own.woff2) } p { font-family: Own }",
        "cp1252",
    )
    (site / "own.woff2").write_text("Fetching is what the sandbox stopped, so any bytes will do.")
    (site / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="77" height="9"/>')
    (site / "data.zip").write_text("")
    publish(
        a="<link rel=stylesheet crossorigin href=a.css><p>heron</p><object data=a.svg></object>"
        "<a id=save href=data.zip download>Save</a> <a id=new href=b.html target=_blank>New</a>",
        b="<title>still</title><script>document.title = 'ran'</script>",
    )
    with tab.expect_event("requestfinished", lambda request: request.url.endswith(".woff2")):
        tab.goto(f"{server}/a.html")
    assert tab.locator("p").evaluate("p => getComputedStyle(p, '::after').content") == '"é"'
    assert tab.locator("object").bounding_box()["width"] == 77
    with tab.expect_download() as download:
        tab.click("#save")
    assert download.value.suggested_filename == "data.zip"
    with tab.context.expect_page() as opened:
        tab.click("#new")
    opened.value.wait_for_load_state()
    assert opened.value.title() == "still"


@pytest.mark.parametrize(("trust", "title"), [(False, "still"), (True, "ran")])
def test_scripts_run_only_with_trust(tab, start_server, location, publish, trust, title):
    publish(a="<title>still</title><script>document.title = 'ran'</script>")
    tab.goto(f"{start_server(create_app(location, trust=trust))}/a.html")
    assert tab.title() == title


@pytest.mark.parametrize("trust", [False, True])
def test_no_other_site_can_read_the_folder(tab, start_server, site, location, publish, trust):
    (site / "data.js").write_text("window.secret = 1")
    publish(a="heron")
    ours = start_server(create_app(location, trust=trust))
    other = Flask("other")
    other.get("/")(
        lambda: f"<script src={ours}/data.js></script><iframe src={ours}/a.html></iframe>"
    )
    tab.goto(start_server(other))
    assert tab.evaluate("window.secret") is None
    assert "heron" not in tab.frames[1].content()
    for path in "/a.html", "/?q=heron":
        assert tab.evaluate("url => fetch(url).then(r => r.text(), e => null)", ours + path) is None


def test_a_link_to_the_root_stays_in_the_site(tab, server, publish):
    publish(index="<title>Front</title>", a="<a href=/>Home</a> heron")
    open_first_result(tab, server, "heron")
    tab.click("a")
    assert tab.title() == "Front"
    for path in "/?q=heron", "/-/analysis":
        tab.goto(server + path)
        tab.click(".home")
        assert tab.title() == "Site search"


def test_the_highlighting_demo_keeps_a_pages_styles_and_layout(tab, tmp_path):
    (tmp_path / "a.css").write_text("p { color: rgb(1, 2, 3) }")
    page = tmp_path / "pages/a b.html"
    page.parent.mkdir()
    page.write_text("<!DOCTYPE html><link rel=stylesheet href=../a.css>" + FLEX.format("flex"))
    tab.goto(page.as_uri())
    unmarked = tab.locator("p").evaluate(WIDTH_OF_TEXT)
    run_python("examples/highlighting.py", page, "heron", "--output", tmp_path / "demo.html")
    tab.goto((tmp_path / "demo.html").as_uri())
    paragraph = tab.frame_locator("iframe").locator("p:has(mark)")
    assert paragraph.evaluate("p => getComputedStyle(p).color") == "rgb(1, 2, 3)"
    assert paragraph.evaluate(WIDTH_OF_TEXT) == pytest.approx(unmarked, abs=1)


def test_the_highlighting_demo_shows_three_ways(tab, tmp_path):
    run_python("examples/highlighting.py", "--output", tmp_path / "demo.html")
    tab.goto((tmp_path / "demo.html").as_uri())
    assert "</span>" in tab.inner_text("#stock")
    assert "<" not in tab.inner_text("#snippets")
    marks = tab.frame_locator("iframe").locator("mark").all_inner_texts()
    assert marks == tab.locator("#snippets mark").all_inner_texts() == ["tide", "eels", "café"]
