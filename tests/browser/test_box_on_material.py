"""The search box in a site that MkDocs Material builds, with and without its instant navigation."""

import json
import os
import subprocess
import sys
import threading
from importlib.util import find_spec

import pytest

from tests.browser.driving import assert_comes_into_view, until

pytestmark = pytest.mark.skipif(
    not (find_spec("material") or os.environ.get("REQUIRE_MKDOCS")), reason="needs MkDocs Material"
)

BOX = "whoosh-search [role=combobox]"
FIELD = "[name=query]"
MAGNIFIER = ".md-header__button[for=__search]"
PHONE = {"width": 375, "height": 667}
FILLER = "Mud and sand lie along the shore.\n\n" * 60
PAGES = {
    "index": "# Welcome\n\nRead about [herons](herons.md).",
    "herons": f"# Herons\n\n{FILLER}## Food\n\n{FILLER}<p id=eels>They eat eels.</p>\n\n{FILLER}",
}
# The line is inside the part of the page that instant navigation replaces, and so runs again.
TEMPLATE = """{% extends "base.html" %}
{% block footer %}{{ super() }}<script src="/_search/-/box.js" defer></script>{% endblock %}"""


@pytest.fixture(scope="module", params=[[], ["navigation.instant"]], ids=["plain", "instant"])
def address(request, tmp_path_factory):
    """Build and index the site, and serve it with the search under /_search/."""
    # This folder's tests are also collected where the app extra is not installed.
    from flask import Flask, send_from_directory
    from werkzeug.middleware.dispatcher import DispatcherMiddleware
    from werkzeug.serving import make_server

    from whoosh_htmlstrip.app import create_app

    folder = tmp_path_factory.mktemp("material")
    site = Flask("site")
    site.get("/", endpoint="front")(lambda: send_from_directory(folder / "site", "index.html"))

    @site.get("/<path:path>")
    def file(path):
        return send_from_directory(folder / "site", path + "index.html" * path.endswith("/"))

    server = make_server("127.0.0.1", 0, site, threaded=True)
    address = f"http://127.0.0.1:{server.port}"
    theme = {"name": "material", "font": False, "custom_dir": "own", "features": request.param}
    files = {f"docs/{name}.md": text for name, text in PAGES.items()}
    files["own/main.html"] = TEMPLATE
    files["mkdocs.yml"] = json.dumps({"site_name": "Birds", "site_url": address, "theme": theme})
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    for command in ["mkdocs", "build", "--quiet"], ["whoosh_htmlstrip", "index", "site"]:
        subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True)
    search = create_app(folder / ".site-index", base_url="/")
    site.wsgi_app = DispatcherMiddleware(site.wsgi_app, {"/_search": search})
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield address
    server.shutdown()


def follow_a_link_to_herons(tab, address):
    tab.goto(address)
    tab.wait_for_load_state("networkidle")  # Instant navigation waits for the site map.
    with tab.expect_response("**/box.js"):
        tab.click("article a[href*=herons]")
    tab.wait_for_selector("#eels")
    tab.wait_for_selector("whoosh-search", state="attached")


def assert_materials_search_stays_shut(tab):
    tab.wait_for_timeout(200)  # Material opens it a moment after its field gets the focus.
    assert not tab.is_checked("#__search")


@pytest.mark.parametrize("handle", [FIELD, MAGNIFIER], ids=["desktop", "phone"])
def test_a_result_on_the_page_being_read_leads_to_its_words(tab, address, handle):
    if handle == MAGNIFIER:
        tab.set_viewport_size(PHONE)
    follow_a_link_to_herons(tab, address)  # Only then does instant navigation scroll to headings.
    assert not tab.is_visible(".opener")
    tab.click(handle)
    tab.fill(BOX, "eels")
    tab.click("whoosh-search .title")
    assert_comes_into_view(tab, "#eels")
    assert_materials_search_stays_shut(tab)
    assert_comes_into_view(tab, "#eels")  # Material has had the time to scroll elsewhere.
    tab.evaluate("history.back()")
    until(tab, "location.hash == '' && scrollY < 100")


@pytest.mark.parametrize("by_keys", [False, True])
def test_closing_the_box_leaves_the_page_to_the_reader(tab, address, by_keys):
    tab.goto(f"{address}/herons/")
    if by_keys:
        tab.keyboard.press("s")
        until(tab, "document.getElementById('__search').checked")
        tab.keyboard.type("e")
    else:
        tab.click(FIELD)
    assert tab.is_visible(BOX)
    tab.keyboard.press("Escape")
    assert_materials_search_stays_shut(tab)
    tab.keyboard.press("Space")
    until(tab, "scrollY > 100")
    assert not tab.is_visible(BOX)


def test_the_next_page_has_one_box(tab, address):
    follow_a_link_to_herons(tab, address)
    tab.click(FIELD)
    tab.fill(BOX, "welcome")
    tab.wait_for_selector("whoosh-search .title")
    assert tab.locator("whoosh-search").count() == 1
