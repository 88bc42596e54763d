import gzip
from threading import Event

import pytest
from flask import Flask, request, send_from_directory
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from tests.browser.driving import (
    FORM,
    GAP,
    assert_comes_into_view,
    click_through,
    is_chromium,
    needs_chromium,
    until,
    wait_for,
)
from tests.support import ROOT
from whoosh_htmlstrip.app import create_app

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


@pytest.mark.usefixtures("untrusted_site")
@pytest.mark.parametrize("link", ["article h2 a", "article h3 a"])
def test_a_result_opens_the_page_styled_marked_scrolled_and_inert(tab, server, link):
    tab.goto(f"{server}/?q=herons")
    click_through(tab, link)
    until(tab, "scrollY > 0")
    assert tab.inner_text("p mark") == "heron"
    assert_comes_into_view(tab, "p mark")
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
    click_through(tab, "button")
    assert tab.input_value("textarea") == source
    assert tab.inner_text("#text") == "Café herons"
    assert tab.locator("td:first-child").all_inner_texts() == ["cafe", "herons"]
    assert tab.locator("td mark").all_inner_texts() == ["Caf&eacute;", "herons"]


@pytest.mark.parametrize("path", ["/?q=tide", "/-/analysis"])
def test_nothing_overflows_a_phone(tab, server, command, path):
    command("index", ROOT / "examples/pages")
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(server + path)
    assert tab.locator("mark").count()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320


def open_first_result(tab, server, query):
    tab.goto(f"{server}/?q={query}")
    click_through(tab, "article h2 a")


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
    assert tab.url.endswith("#Queue.put")
    assert_comes_into_view(tab, "dt")


def test_back_shows_the_query_that_belongs_to_the_results(tab, server, publish):
    publish(a="heron", b="egret")
    tab.goto(f"{server}/?q=heron")
    tab.fill("[name=q]", "egret")
    tab.press("[name=q]", "Enter")
    tab.wait_for_url("**egret")
    tab.evaluate("history.back()")
    until(tab, "location.search == '?q=heron' && document.readyState == 'complete'")
    until(tab, "document.querySelector('[name=q]').value == 'heron'")


BOX_HAS_FOCUS = "document.activeElement.name == 'q'"
"""Autofocus comes with the first paint, which may be after the page has loaded."""


@pytest.mark.parametrize("hiding", ["hidden", "class=closed"])
def test_a_page_opens_at_a_visible_mark_when_the_best_is_hidden(tab, server, publish, hiding):
    if hiding != "hidden":
        needs_chromium(tab, "Firefox lacks scroll-initial-target")
    hidden = f"<div {hiding}><h2>Heron</h2>A heron, a heron</div>"
    publish(a=f"<style>.closed {{display: none}}</style>{hidden}{GAP}<h2>B</h2><p>One heron{GAP}")
    open_first_result(tab, server, "heron")
    assert_comes_into_view(tab, "p mark")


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
    assert_comes_into_view(tab, "mark")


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
    needs_chromium(tab, "in Firefox, Playwright waits for ever on an `object`")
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


def app_with(location, trust):
    app = create_app(location)
    app.config["TRUST"] = trust
    return app


@pytest.mark.parametrize(("trust", "title"), [(False, "still"), (True, "ran")])
def test_scripts_run_only_with_trust(tab, start_server, location, publish, trust, title):
    publish(a="<title>still</title><script>document.title = 'ran'</script>")
    tab.goto(f"{start_server(app_with(location, trust))}/a.html")
    assert tab.title() == title


@pytest.mark.parametrize("trust", [False, True])
def test_no_other_site_can_read_the_folder(tab, start_server, site, location, publish, trust):
    (site / "data.js").write_text("window.secret = 1")
    publish(a="heron")
    ours = start_server(app_with(location, trust))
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
    click_through(tab, "a")
    assert tab.title() == "Front"
    for path in "/?q=heron", "/-/analysis", "/nowhere":
        tab.goto(server + path)
        click_through(tab, ".home")
        assert tab.title() == "Site search"


@pytest.fixture
def birds(publish):
    publish(**{name: f"<title>{name}</title>The {name} is a bird" for name in ("heron", "egret")})


def shows(tab, *titles):
    until(
        tab, f"[...document.querySelectorAll('h2')].map(h => h.innerText) == '{','.join(titles)}'"
    )


def pass_time(tab, seconds):
    """Move the page's clock on and hold it there, so that a slow machine makes no pauses."""
    tab.evaluate(
        "ms => { const t = performance.now() + ms; performance.now = () => t }", seconds * 1e3
    )


@pytest.mark.usefixtures("birds")
def test_back_returns_to_each_search_that_was_read_or_typed_over(tab, server):
    def type_until(text, *keys):
        for key in keys:
            tab.keyboard.press(key)
        until(tab, f"location.search == '?q={text}'")

    tab.goto(server)
    until(tab, BOX_HAS_FOCUS)
    pass_time(tab, 0)
    type_until("heron", *"heron")
    pass_time(tab, 2)
    # Chromium's Escape clears the field as its × does, with no `beforeinput` event.
    type_until("", *(["Escape"] if is_chromium(tab) else ["Backspace"] * 5))
    pass_time(tab, 2)
    type_until("egr", *"egr")
    type_until("egret", *"et")
    type_until("bird", "Control+a", *"bird")
    for text in "egret", "heron", "":
        tab.evaluate("history.back()")
        shows(tab, text)
        assert tab.input_value("[name=q]") == text


@pytest.mark.usefixtures("birds")
def test_results_come_as_you_type_and_back_undoes_each_search(tab, server):
    tab.goto(server)
    until(tab, BOX_HAS_FOCUS)
    tab.evaluate("window.isSamePage = true")
    pass_time(tab, 0)
    tab.keyboard.type("her")
    shows(tab, "heron")
    tab.keyboard.type("on")
    until(tab, "location.search == '?q=heron' && document.title == 'heron · Site search'")
    tab.evaluate("window.beforeEnter = document.querySelector('article')")
    tab.keyboard.press("Enter")
    until(tab, "!beforeEnter.isConnected")
    tab.fill("[name=q]", "egret")
    shows(tab, "egret")
    assert tab.inner_text("[role=status]") == "1 page matches."

    for move, text in ("back", "heron"), ("back", ""), ("forward", "heron"):
        tab.evaluate(f"history.{move}()")
        shows(tab, text)
        assert tab.input_value("[name=q]") == text
    assert tab.evaluate("window.isSamePage")


@pytest.mark.usefixtures("birds")
def test_back_from_a_result_shows_the_search_that_was_typed(tab, server):
    tab.goto(server)
    until(tab, BOX_HAS_FOCUS)
    tab.keyboard.type("egret")
    until(tab, "location.search == '?q=egret'")
    tab.click("h2 a")
    tab.wait_for_url("**/egret.html*")
    tab.evaluate("history.back()")
    shows(tab, "egret")
    until(tab, "document.querySelector('[name=q]').value == 'egret'")


@pytest.mark.usefixtures("birds")
def test_a_late_reply_never_replaces_a_newer_one(tab, start_server, location):
    slow, is_asked, may_answer, has_answered = create_app(location), Event(), Event(), Event()

    @slow.after_request
    def hold_back(response):
        if request.args.get("q") == "heron":
            is_asked.set()
            may_answer.wait(20)
            has_answered.set()
        return response

    tab.goto(start_server(slow))
    tab.fill("[name=q]", "heron")
    assert is_asked.wait(20)
    tab.fill("[name=q]", "egret")
    shows(tab, "egret")
    may_answer.set()
    assert has_answered.wait(20)
    tab.wait_for_timeout(300)
    assert (tab.inner_text("h2"), tab.url.endswith("?q=egret")) == ("egret", True)


@pytest.mark.usefixtures("birds")
def test_a_search_that_gets_no_reply_says_so(tab, server):
    tab.goto(f"{server}/?q=heron")
    tab.route("**/*", lambda route: route.abort())
    tab.fill("[name=q]", "egret")
    shows(tab)
    assert "didn’t answer" in tab.inner_text("[role=status]")


def test_an_input_method_is_not_interrupted(tab, server, publish):
    needs_chromium(tab, "only Chromium lets a test act as an input method")
    publish(a="<title>灯台</title>", b="<title>Tides</title>")
    tab.goto(f"{server}/?q=tides")
    asked, session = [], tab.context.new_cdp_session(tab)
    tab.on("request", lambda request: asked.append(request.url))
    tab.locator("[name=q]").select_text()
    session.send(
        "Input.imeSetComposition", {"text": "とう", "selectionStart": 2, "selectionEnd": 2}
    )
    tab.keyboard.press("ArrowDown")  # It chooses among the input method's candidates.
    tab.wait_for_timeout(400)
    assert (asked, tab.evaluate("document.activeElement.name")) == ([], "q")
    session.send("Input.insertText", {"text": "灯台"})
    shows(tab, "灯台")
    assert tab.input_value("[name=q]") == "灯台"


@pytest.mark.parametrize("word", ["heron", "цапля", "왜가리"])
def test_results_follow_a_keyboard_that_composes_the_word_itself(tab, server, publish, word):
    needs_chromium(tab, "only Chromium lets a test act as an input method")
    publish(a=f"<title>{word}</title>", b="<title>Tides</title>")
    tab.goto(server)
    until(tab, BOX_HAS_FOCUS)
    composition = {"text": word, "selectionStart": len(word), "selectionEnd": len(word)}
    tab.context.new_cdp_session(tab).send("Input.imeSetComposition", composition)
    shows(tab, word)


def test_a_narrowing_is_counted_and_stays_in_sight_when_the_field_is_cleared(tab, server, publish):
    publish(a="<html lang=de-AT>heron", b="<html lang=de>heron", c="<html lang=en>heron")
    tab.goto(f"{server}/?q=heron&lang=de-AT")
    assert (tab.inner_text("[aria-current]"), tab.locator("article").count()) == ("de-AT 1", 1)
    tab.fill("[name=q]", "")
    assert tab.inner_text(".narrowed").startswith("Searching only in “de-AT”.")
    click_through(tab, ".narrowed a")
    tab.fill("[name=q]", "heron")
    until(tab, "document.querySelectorAll('article').length == 3")


@pytest.mark.usefixtures("birds")
def test_keys_move_through_the_results_and_back_to_the_box(tab, server):
    def focus_after(*keys):
        for key in keys:
            tab.keyboard.press(key)
        return tab.evaluate("document.activeElement.name || document.activeElement.innerText")

    tab.goto(f"{server}/?q=bird")
    first, second = tab.locator("h2").all_inner_texts()
    assert [focus_after("ArrowDown") for _ in range(3)] == [first, second, second]
    assert [focus_after("ArrowUp") for _ in range(3)] == [first, "q", "q"]
    assert focus_after("ArrowDown", "/") == "q"
    assert tab.input_value("[name=q]") == "bird"
    tab.keyboard.type("heron/")
    until(tab, "location.search == '?q=heron%2F'")
    assert focus_after("ArrowDown") == "heron"
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/heron.html*")


@pytest.mark.parametrize("scripts", [True, False])
def test_correcting_narrowing_and_missing_words(browser, server, publish, scripts):
    def search(text):
        tab.fill("[name=q]", text)
        tab.press("[name=q]", "Enter")
        tab.wait_for_url(f"**q={text.replace(' ', '+')}*")

    publish(**{"de/a": "<html lang=de>Ein heron", "en/a": "<html lang=en>A heron", "b": "egret"})
    with browser.new_context(java_script_enabled=scripts) as context:
        tab = context.new_page()
        tab.goto(server)
        search("herno")
        assert tab.inner_text("[role=status]").startswith("Showing results for heron\n")
        click_through(tab, "[role=status] a:text('herno')")
        assert tab.inner_text(".advice").startswith("No page has “herno”.")
        search("heron")
        click_through(tab, "[aria-label=Language] a:has-text('de 1')")
        search("heron egret")  # It stays narrowed.
        assert tab.locator(".path").all_inner_texts() == ["de/a.html"]
        assert tab.inner_text(".missing") == "Missing: egret"


def test_on_a_phone_next_can_be_tapped_and_the_hint_is_whole(tab, server, publish):
    publish(**{f"folder{number}/page": "heron" for number in range(25)})
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(f"{server}/?q=heron&page=2")
    assert "Page 2 of 3" in tab.inner_text("[role=status]")
    box = tab.locator("[rel=next]").bounding_box()
    assert min(box["width"], box["height"]) >= 44
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    hint_fits = "box => { box.value = box.placeholder; return box.scrollWidth <= box.clientWidth }"
    assert tab.locator("[name=q]").evaluate(hint_fits)


@pytest.mark.parametrize("width", [320, 1280])
def test_analysis_keeps_its_last_column_in_sight(tab, server, publish, width):
    publish(a="heron")
    tab.set_viewport_size({"width": width, "height": 640})
    tab.goto(f"{server}/-/analysis")
    tab.fill("textarea", "\n" * 50 + f"<p>light<b class='{'x' * 300}'>house</b> {'y' * 200}")
    click_through(tab, "button")
    assert tab.inner_text("#text").startswith("lighthouse")
    box = tab.locator("td:last-child").first.bounding_box()
    assert box["x"] + box["width"] <= width


@pytest.mark.parametrize("anchor", ["id=b", ""])
@pytest.mark.parametrize("text", ["<p hidden>A heron</p>", "<textarea>A heron</textarea>"])
def test_where_no_mark_can_show_the_section_opens(tab, server, publish, anchor, text):
    publish(a=f"<h1>Birds</h1>{GAP}<h2 {anchor}>Waders</h2>{text}{GAP}<h3>End</h3>")
    open_first_result(tab, server, "heron")
    assert_comes_into_view(tab, "h2")


def test_a_match_far_below_its_heading_is_what_opens(tab, server, publish):
    publish(a=f"{GAP}<h2 id=b>Waders</h2><p>Many.{GAP}<p>A heron{GAP}")
    open_first_result(tab, server, "heron")
    assert_comes_into_view(tab, "mark")


def test_a_mark_shows_in_a_heading_with_transparent_letters(tab, server, publish):
    publish(a="<h1 style='-webkit-text-fill-color: transparent'>Heron</h1>")
    open_first_result(tab, server, "heron")
    colour = tab.locator("mark").evaluate("mark => getComputedStyle(mark).webkitTextFillColor")
    assert colour == "rgb(0, 0, 0)"


def test_a_fixed_header_does_not_cover_the_section(tab, server, publish):
    header = "<header style='position: fixed; top: 0; height: 100px'></header>"
    publish(a=f"<title>Birds</title>{header}{GAP}<h2 id=b>Waders</h2><p>A heron{GAP}")
    tab.goto(f"{server}/?q=heron")
    click_through(tab, "h3 a")
    assert_comes_into_view(tab, "h2")
    assert 100 <= tab.locator("h2").bounding_box()["y"] < tab.viewport_size["height"] / 2


def test_a_sites_links_work_as_on_its_host(tab, server, site, publish):
    archive = gzip.compress(b"heron")
    (site / "a.tar.gz").write_bytes(archive)
    page = "heron <a id=save href=/a.tar.gz>Save</a> <a id=more href=/details#end>More</a>"
    publish(**{"-/static/a": page, "details": "<title>Details</title>"})
    open_first_result(tab, server, "heron")
    with tab.expect_download() as download:
        tab.click("#save")
    assert download.value.path().read_bytes() == archive
    tab.click("#more")
    tab.wait_for_url("**/details.html#end")
    assert tab.title() == "Details"


def test_beside_a_real_site_the_manuals_form_leads_to_the_words(
    tab, start_server, site, location, publish
):
    real = Flask("real")
    real.get("/<path:path>")(lambda path: send_from_directory(site, path))
    search = create_app(location, base_url="/")
    address = start_server(DispatcherMiddleware(real, {"/_search": search}))
    publish(a=f"{FORM}<h2 id=b>Waders</h2>{GAP}<p>A heron or an egret</p>{GAP}")

    tab.goto(f"{address}/a.html")
    tab.fill("[name=q]", "egret")
    tab.press("[name=q]", "Enter")
    tab.wait_for_url("**/_search/?q=egret")
    tab.fill("[name=q]", "heron")
    tab.wait_for_url("**/_search/?q=heron")
    tab.click("article h2 a")
    until(tab, "location.pathname == '/a.html' && scrollY > 2000")  # The browser found the word.
    assert_comes_into_view(tab, "p")


@pytest.mark.usefixtures("birds")
def test_down_and_enter_straight_after_typing_open_a_result_of_that_text(tab, server):
    tab.goto(f"{server}/?q=heron")
    tab.fill("[name=q]", "egret")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    until(tab, "location.pathname == '/egret.html'")


def test_down_goes_on_from_what_is_in_sight(tab, server, publish):
    publish(**{f"p{n}": f"<title>{n}</title>A heron {'wades ' * n}" for n in range(10)})
    tab.set_viewport_size({"width": 600, "height": 300})
    tab.goto(f"{server}/?q=heron")
    tab.locator("article").nth(5).evaluate("article => article.scrollIntoView()")
    tab.locator(".snippet").nth(5).click()
    tab.keyboard.press("ArrowDown")
    assert tab.evaluate("document.activeElement.innerText") == tab.locator("h2").nth(5).inner_text()


def test_a_slow_search_shows_it_and_a_failed_one_keeps_the_folder(tab, server, publish):
    publish(**{f"a-long-folder-{n}/page": "heron egret" for n in range(5)})
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(f"{server}/?q=heron&folder=a-long-folder-4")
    chosen = tab.locator("[aria-current]").bounding_box()
    assert 0 <= chosen["x"] <= 320 - chosen["width"]
    tab.locator("nav.choices").evaluate("line => line.scrollLeft = line.scrollWidth")
    assert 0 <= tab.get_by_role("link", name="All 5").bounding_box()["x"] < 100
    held = []
    tab.route("**/*egre&*", lambda route: held.append(route))
    tab.fill("[name=q]", "egre")
    until(tab, "document.getElementById('status').innerText == 'Searching…'")
    wait_for(tab, lambda: held, "the request is held")
    held[0].abort()
    until(tab, "document.getElementById('status').innerText.includes('didn’t answer')")
    tab.fill("[name=q]", "egert")
    until(tab, "location.search == '?q=egert&folder=a-long-folder-4'")
    assert tab.inner_text("#status").startswith("Showing results for egret")


def test_a_side_bar_that_a_script_would_fit_stays_off_the_text(tab, server, publish):
    publish(
        a="<script></script><div style='display: flex'>"
        "<div style='width: 100%'><p style='margin-left: 200px'>A heron</div>"
        "<div role=navigation style='width: 200px; margin-left: -100%; overflow-wrap: break-word'>"
        f"<div id=bar style='float: left'>{'name_' * 30}</div></div></div>"
    )
    open_first_result(tab, server, "heron")
    assert tab.locator("#bar").bounding_box()["width"] <= 200
    assert tab.inner_text("[role=status]") == "Scripts and forms are off in this preview."
