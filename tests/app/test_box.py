"""The search box, in a site on another origin than the search, under a strict policy."""

import gzip

import pytest
from flask import Flask, request, send_from_directory

from tests.browser.driving import FORM, GAP, assert_comes_into_view, needs_chromium, until
from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.app import create_app

PAGES = {
    "heron": "<html lang=en><title>&lt;i>Herons</title><link rel=stylesheet href=gap.css>"
    "<h2 id=food>Food</h2><div></div><p>🐟 A bird eats &lt;b>eels</p><div></div>",
    "egret": "<html lang=en><title>Egrets</title><p>A bird in white",
    "de": "<html lang=de><title>Vogel</title><p>Ein Vogel ist auf Englisch so etwas wie ein bird",
}
BOX = "whoosh-search [role=combobox]"


@pytest.fixture
def visit(tab, start_server, site, location, publish):
    """Open a page with this body and this style sheet, and with the box's one line."""
    (site / "gap.css").write_text("div { height: 3000px }")
    publish(**PAGES)
    real = Flask("real")
    real.get("/<path:path>")(lambda path: send_from_directory(site, path))

    @real.after_request
    def add_policy(response):
        response.headers["Content-Security-Policy"] = (
            f"default-src 'none'; style-src 'self'; script-src 'self' {search}; "
            f"connect-src {search}; require-trusted-types-for 'script'"
        )
        return response

    address = start_server(real)
    app = create_app(location, base_url=address)
    app.before_request(lambda: ("", 502) if request.args.get("q") == "down" else None)
    search = start_server(app)

    def open_page(body=FORM, css="", lang="en", attributes=""):
        (site / "own.css").write_text(css)
        (site / "own.html").write_text(
            f"<!doctype html><html lang={lang}><link rel=stylesheet href=own.css>"
            f"<script src={search}/-/box.js defer {attributes}></script><body>{body}",
            "utf-8",
        )
        tab.goto(f"{address}/own.html")

    return open_page


def says(tab, text):
    status = "document.querySelector('whoosh-search').shadowRoot.querySelector('[role=status]')"
    until(tab, f"{status}.textContent == {text!r}")


def titles(tab):
    return tab.locator(".title").all_inner_texts()


def test_the_sites_form_gives_results_that_lead_to_the_words(tab, visit):
    visit()
    assert not tab.is_visible(".opener")
    tab.focus("[name=q]")
    with tab.expect_response(lambda response: "q=eels" in response.url):
        tab.keyboard.type("eels")
    says(tab, "Pages found: 1")
    assert (titles(tab), tab.inner_text(".heading")) == (["<i>Herons"], "Food")
    assert tab.inner_html(".text") == "🐟 A bird eats &lt;b&gt;<mark>eels</mark>"
    tab.click(".title")
    until(tab, "location.pathname == '/heron.html' && scrollY > 2000")
    assert_comes_into_view(tab, "p")


@pytest.mark.parametrize("key", ["/", "Control+k", "Meta+k"])
def test_a_key_opens_it_and_escape_gives_the_focus_back(tab, visit, key):
    visit("<a id=here href=#>Here</a>")
    tab.focus("#here")
    tab.keyboard.press(key)
    tab.keyboard.type("a/b")
    assert tab.input_value(BOX) == "a/b"
    tab.keyboard.press("Escape")
    assert (tab.is_visible(BOX), tab.evaluate("document.activeElement.id")) == (False, "here")


def test_the_arrows_choose_while_the_focus_stays_in_the_box(tab, visit):
    def chosen_after(key):
        tab.keyboard.press(key)
        option = tab.locator(f"#{tab.get_attribute(BOX, 'aria-activedescendant')}")
        assert option.get_attribute("aria-selected") == "true"
        return option.inner_text().splitlines()[0]

    visit()
    tab.click("[name=q]")
    assert tab.get_attribute(BOX, "aria-expanded") == "false"
    tab.fill(BOX, "white")
    says(tab, "Pages found: 1")
    assert tab.get_attribute(BOX, "aria-expanded") == "true"
    keys = ["ArrowUp", "ArrowDown", "ArrowDown", "ArrowUp"]
    assert list(map(chosen_after, keys)) == ["All results", "Egrets"] * 2
    tab.keyboard.type(" ")
    assert tab.get_attribute(BOX, "aria-activedescendant") is None
    tab.keyboard.press("Enter")
    until(tab, "location.search == '?q=white+'")


def test_keys_straight_after_typing_are_for_that_text(tab, visit):
    visit()
    tab.click("[name=q]")
    tab.fill(BOX, "eels")
    says(tab, "Pages found: 1")
    tab.fill(BOX, "white")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    until(tab, "location.pathname == '/egret.html'")


def test_corrections_and_the_pages_own_language_and_words(tab, visit):
    visit("", lang="de-AT", attributes="data-search=Suche data-found='{} Seiten'")
    tab.click("text=Suche")
    tab.fill(BOX, "brid")
    says(tab, "Showing results for “bird”. 3 Seiten")
    assert titles(tab)[0] == "Vogel"
    tab.fill(BOX, '"whiet"')
    tab.click("text=Did you mean")
    says(tab, "1 Seiten")


def test_a_server_that_is_down_harms_nothing(tab, visit):
    visit()
    tab.click("[name=q]")
    tab.fill(BOX, "down")
    says(tab, "The search didn’t answer. Try again.")
    tab.click("text=Close")
    assert (tab.is_visible(BOX), tab.is_visible("[name=q]")) == (False, True)


def test_the_sites_styles_give_only_their_font_and_scheme(tab, visit):
    visit(
        css="body { color: oklch(95% 0 0); font-family: monospace } html { font-size: 5px }"
        "a, dialog, body > :not(form) { display: none !important } * { letter-spacing: 1em }"
    )
    tab.set_viewport_size({"width": 320, "height": 500})
    tab.keyboard.press("/")
    tab.fill(BOX, "bird")
    says(tab, "Pages found: 3")
    style = "e => (s => [s.fontFamily, s.colorScheme, s.letterSpacing])(getComputedStyle(e))"
    assert tab.locator(".all").evaluate(style) == ["monospace", "dark", "normal"]
    box = tab.locator(".all").bounding_box()
    assert (box["x"], box["width"] <= 320, box["height"] > 35) == (0, True, True)


OTHER_FIELDS = [
    "<form><input name=email></form>",
    "<input type=search>",
    "<textarea></textarea>",
    "<form action=/research/subscribe method=post><input name=email></form>",
    "<form action=/research><input name=q></form>",
    "<form action=/search/alerts><input name=email></form>",
    "<form action=/shop/search><input name=q></form>",
    "<form role=search><input type=search name=q></form><table></table>",
    "<main><header><form role=search><input type=search></form></header></main>",
    "<header><form role=search method=POST><input name=q></form></header>",
    "<header><form role=search><input name=q><input type=date></form></header>",
    "<header><form action=https://tracker.example/search><input name=q></form></header>",
]
SEARCH_FIELDS = [
    "<form action=search.html><input name=q><input type=hidden name=action></form>",
    "<nav role=search><form action=/en/search.html><input name=q></form></nav>",
    "<link rel=search href=/en/search.html><form action=/en/search.html><input name=q></form>",
    "<header><form><input type=search></form></header>",
]


def test_the_sites_other_fields_are_left_alone(tab, visit):
    for other in OTHER_FIELDS:
        visit(other)
        tab.locator("input, textarea").first.click()
        tab.keyboard.type("a/b")
        assert tab.locator("input, textarea").first.input_value() == "a/b", other
        assert tab.is_visible(".opener"), other


def test_a_form_that_is_surely_the_sites_search_is_taken(tab, visit):
    for form in SEARCH_FIELDS:
        visit(form)
        tab.locator("input").first.click()
        assert (tab.is_visible(BOX), tab.is_visible(".opener")) == (True, False), form


def test_after_closing_tab_goes_on_from_the_sites_field(tab, visit):
    visit(f"<a href=#>Before</a>{FORM}")
    tab.click("[name=q]")
    tab.keyboard.press("Escape")
    tab.keyboard.press("Space")
    assert not tab.is_visible(BOX)
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.name") == "q"


def test_a_form_off_the_screen_gets_a_button(tab, visit):
    for margin in "margin-top: 3000px", "margin-left: 3000px":
        visit(css=f"form {{ width: 300px; {margin} }}")
        assert tab.is_visible(".opener"), margin


def test_a_phone_shows_the_button_on_a_page_that_is_too_wide(tab, visit):
    needs_chromium(tab, "only Chromium can act as a phone")
    phone = {"width": 375, "height": 667, "deviceScaleFactor": 1, "mobile": True}
    tab.context.new_cdp_session(tab).send("Emulation.setDeviceMetricsOverride", phone)
    visit(
        f"<meta name=viewport content='width=device-width, initial-scale=1'>{FORM}",
        "form { margin-left: 700px; width: 300px; height: 3000px }",
    )
    button = tab.locator(".opener").bounding_box()
    assert (250 < button["x"] < 320, 560 < button["y"] < 630) == (True, True)


def test_a_white_page_in_a_dark_frame_gets_a_light_box(tab, visit):
    visit("<p>Menu<main><p>The text of the page", "body { color: white } main { color: black }")
    assert tab.locator("dialog").evaluate("e => getComputedStyle(e).colorScheme") == "light"


@pytest.mark.parametrize(
    "swap",
    [
        "document.body.replaceWith(document.body.cloneNode(true))",
        "document.body.replaceChildren(document.forms[0].cloneNode(true))",
    ],
)
def test_it_outlives_the_body(tab, visit, swap):
    visit()
    tab.click("[name=q]")
    tab.evaluate(swap)
    until(tab, "getComputedStyle(document.body).overflow == 'visible'")
    tab.click("[name=q]")
    tab.fill(BOX, "eels")
    says(tab, "Pages found: 1")
    assert tab.locator("whoosh-search").count() == 1


def test_a_click_outside_closes_it_and_a_dragged_selection_does_not(tab, visit):
    visit()
    tab.click("[name=q]")
    tab.hover(BOX)
    tab.mouse.down()
    tab.mouse.move(5, 300)
    tab.mouse.up()
    assert tab.is_visible(BOX)
    tab.mouse.click(5, 300)
    assert not tab.is_visible(BOX)


@pytest.mark.parametrize(
    "css",
    ["", "html { overflow-y: scroll }", "html, body { height: 100% } body { overflow: auto }"],
)
def test_the_page_keeps_its_place_behind_it(tab, visit, css):
    visit("<div></div>", "div { height: 3000px }" + css)
    tab.evaluate("scrollTo(0, 500)")
    tab.keyboard.press("/")
    tab.mouse.move(5, 300)
    tab.mouse.wheel(0, 300)
    tab.wait_for_timeout(300)
    assert tab.evaluate("scrollY") == 500
    tab.keyboard.press("Escape")
    until(tab, "[...document.adoptedStyleSheets].every(sheet => !sheet.cssRules.length)")
    tab.keyboard.press("PageDown")
    until(tab, "scrollY > 500")


@pytest.mark.parametrize("attributes", ["type=module", "crossorigin"])
def test_other_ways_to_load_the_script(tab, visit, attributes):
    visit(attributes=f"{attributes} data-found='{{}} Seiten'")
    tab.click("[name=q]")
    tab.fill(BOX, "eels")
    says(tab, "1 Seiten")


def test_serve_says_that_the_box_needs_trust_and_then_runs_it(
    tab, site, command, start_server, monkeypatch
):
    addresses = []
    monkeypatch.setattr(Flask, "run", lambda app, **_: addresses.append(start_server(app)))
    (site / "a.html").write_text("<script src=/_search/-/box.js defer></script><p>A heron")
    assert "--trust" in command("serve", site).stderr
    assert "--trust" not in command("serve", site, "--trust").stderr
    sandboxed, trusted = addresses
    tab.goto(f"{sandboxed}/a.html")
    assert "run serve with --trust" in tab.inner_text("[role=status]")
    tab.goto(f"{trusted}/_search/?q=heron")
    tab.click("article h2 a")
    tab.click(".opener")
    tab.fill(BOX, "heron")
    says(tab, "Pages found: 1")


def test_the_sites_shortcuts_do_not_hear_what_is_typed(tab, visit, site):
    (site / "keys.js").write_text("onkeydown = event => { document.title += event.key }")
    visit(f"<script src=keys.js></script>{GAP}")
    tab.keyboard.type("s/heron")
    assert (tab.title(), tab.input_value(BOX)) == ("s", "heron")


def test_an_input_method_is_not_interrupted(tab, visit):
    needs_chromium(tab, "only Chromium lets a test act as an input method")
    visit()
    tab.focus("[name=q]")
    session = tab.context.new_cdp_session(tab)
    session.send(
        "Input.imeSetComposition", {"text": "とう", "selectionStart": 2, "selectionEnd": 2}
    )
    assert not tab.is_visible(BOX)
    session.send("Input.insertText", {"text": "灯台"})
    says(tab, "No pages match.")
    assert tab.input_value(BOX) == "灯台"


def test_it_is_small_and_has_its_type_on_any_system(location, publish, monkeypatch):
    publish(a="heron")
    monkeypatch.setattr("mimetypes.guess_type", lambda *_: ("text/plain", None))
    client = create_app(location, base_url="https://bücher.example/").test_client()
    for path in "/-/box.js", "/-/static/search.js":
        assert client.get(path).mimetype == "text/javascript"
    assert len(gzip.compress(client.get("/-/box.js").data)) < 10_000
    allowed = client.get("/-/box.json?q=heron").headers["Access-Control-Allow-Origin"]
    assert allowed == "https://xn--bcher-kva.example"


def test_all_results_keeps_to_a_language_that_fills_the_box(location, publish):
    publish(**{f"p{n}": f"<html lang={'de' if n else 'en'}>heron {n}" for n in range(8)})
    client = create_app(location).test_client()
    german, english = (client.get(f"/-/box.json?q=heron&lang={x}").json for x in ("de", "en"))
    assert (german["total"], german["url"]) == (7, "/?q=heron&lang=de")
    assert (english["total"], english["url"]) == (8, "/?q=heron")
    assert [result["lang"] for result in english["results"]] == ["en", *["de"] * 5]


@pytest.mark.parametrize("lang", ["en", "de", ""])
def test_the_box_searches_once(location, publish, monkeypatch, lang):
    publish(**{f"p{n}": f"<html lang={'en' if n else 'de'}>heron {n}" for n in range(3)})
    search, calls = PageIndex.search, []
    monkeypatch.setattr(PageIndex, "search", lambda *a, **k: calls.append(a) or search(*a, **k))
    found = create_app(location).test_client().get(f"/-/box.json?q=heron&lang={lang}").json
    assert (len(found["results"]), len(calls)) == (3, 1)


def test_pages_in_no_language_come_before_foreign_ones(location, publish):
    publish(**{f"p{n}": f"<html lang=en><h1>heron {n}" for n in range(8)}, x="heron, " + "a " * 50)
    found = create_app(location).test_client().get("/-/box.json?q=heron&lang=de").json
    assert [result["lang"] for result in found["results"]] == ["", *["en"] * 5]


def test_what_the_box_is_given_to_draw(location, publish):
    text = f"{'Mud and sand, ' * 20}a heron, {'and more mud, ' * 20}"
    publish(a=f"<html lang=en><title>Herons</title><h2 id=f>Food</h2><p>{text}", b="<title>Egret")
    client = create_app(location, base_url="/docs/").test_client()
    drawn = client.get("/-/box.json?q=herno").json
    (result,) = drawn.pop("results")
    assert drawn == {
        "hasWords": True,
        "total": 1,
        "url": "/?q=herno",
        "correction": "heron",
        "isCorrected": True,
    }
    (section,) = result.pop("sections")
    assert result == {"title": ["", "Herons", ""], "lang": "en"}
    before, match, after = section.pop("text")
    assert (before[:2], match, after[-2:]) == ("… ", "heron", " …")
    assert section == {"url": "/docs/a.html#f:~:text=heron", "heading": ["Food"]}
    assert client.get("/-/box.json").json["hasWords"] is False


def test_a_heading_and_its_text_keep_their_own_marks(location, publish):
    publish(a="<title>Birds</title><h2 id=a>Grey heron</h2><p>A heron wades<h2 id=b>Egret</h2>")
    client = create_app(location).test_client()

    def drawn(text):
        (section,) = client.get(f"/-/box.json?q={text}").json["results"][0]["sections"]
        return section["heading"], section["text"]

    assert drawn("heron") == (["Grey ", "heron", ""], ["A ", "heron", " wades"])
    assert drawn("egret") == (["", "Egret", ""], [""])
