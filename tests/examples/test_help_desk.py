import re
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from werkzeug.serving import make_server

from examples.help_desk import create_app
from tests.browser.driving import until
from whoosh_htmlstrip import IndexLocked, PageWriter


def as_staff(folder):
    client = create_app(folder).test_client()
    client.post("/staff", data={"sign_in": ""})
    return client


def save(client, path, title, category="", body="A charge applies", **more):
    return client.post(path, data={"title": title, "category": category, "body": body, **more})


def seen_in(response):
    return re.search('name="seen" value="(.*?)"', response.text)[1]


def titles(client, **arguments):
    return re.findall("<h2><a [^>]*>(.*?)</a>", client.get("/", query_string=arguments).text)


@pytest.fixture
def client(tmp_path):
    client = as_staff(tmp_path)
    body = "<p>We refund a duplicate charge.<script>alert(1)</script>"
    save(client, "/new", "Refunds <b>", "billing", body)
    save(client, "/new", "Parcels", "post")
    return client


def test_search_with_categories_and_their_counts(client):
    save(client, "/new", "Cards", " Billing ")
    assert titles(client, q="refund a dublicate") == ["<mark>Refunds</mark> &lt;b&gt;"]
    assert titles(client, q="charge", category="post") == ["Parcels"]
    page = client.get("/?q=charje&category=post").text
    assert all(text in page for text in ("billing (2)", "post (1)", "results for <b>charge</b>"))


def test_paging(client):
    for number in range(9):
        save(client, "/new", f"T{number}")
    assert (len(titles(client, q="charge")), titles(client, page=2)) == (10, ["Refunds &lt;b&gt;"])
    assert "page=2" in client.get("/?q=charge").text


def test_a_form_that_is_sent_twice_saves_once(client):
    for path, title in ("/new", "Cards"), ("/2/edit", "Letters"):
        seen = seen_in(client.get(path))
        assert [save(client, path, title, seen=seen).status_code for _ in "12"] == [302, 302]
    assert titles(client) == ["Letters", "Cards", "Refunds &lt;b&gt;"]


def test_a_stale_tab_destroys_nothing_publishes_nothing_and_keeps_its_text(client):
    seen = seen_in(client.get("/2/edit"))
    save(client, "/2/edit", "Letters", seen=seen, staff_only="on")
    changed = save(client, "/2/edit", "Stale", seen=seen)
    client.post("/2/delete")
    save(client, "/new", "Cards")
    deleted = save(client, "/2/edit", "Stale", seen=seen)
    for refused, reason in (changed, "has changed"), (deleted, "has deleted"):
        assert refused.status_code == 409
        assert all(text in refused.text for text in (reason, '"Stale"', '"staff_only" checked'))
    client.post("/2/delete")
    assert titles(client) == ["Cards", "Refunds &lt;b&gt;"]


TOO_LARGE = "x" * (16 * 2**20 + 1)


@pytest.mark.parametrize("path", ["/new", "/2/edit"])
def test_an_article_that_is_too_large_is_handed_back(client, tmp_path, path):
    refused = save(client, path, "Large", body=TOO_LARGE, seen=seen_in(client.get(path)))
    assert (refused.status_code, "over 16 MB" in refused.text) == (400, True)
    assert len(refused.text) > len(TOO_LARGE)
    assert titles(as_staff(tmp_path)) == ["Parcels", "Refunds &lt;b&gt;"]
    assert client.get("/3/edit").status_code == 404


def test_a_row_that_the_index_refuses_is_left_out_at_start_up(client, tmp_path, caplog):
    with closing(sqlite3.connect(tmp_path / "articles.db")) as database, database:
        change = "UPDATE articles SET body = ?, updated = '2020-01-01T00:00Z' WHERE id = 1"
        database.execute(change, [TOO_LARGE])
    assert titles(as_staff(tmp_path)) == ["Parcels"]
    assert "can't put '1'" in caplog.text


def test_when_the_index_fails_the_database_is_unchanged(client, monkeypatch):
    def fail(writer):
        raise IndexLocked("busy")

    monkeypatch.setattr(PageWriter, "commit", fail)
    refused = save(client, "/2/edit", "Letters", seen=seen_in(client.get("/2/edit")))
    assert (refused.status_code, '"Letters"' in refused.text) == (503, True)
    assert client.post("/2/delete").status_code == 503
    assert '"Parcels"' in client.get("/2/edit").text


def test_a_chosen_category_is_shown_even_if_nothing_in_it_matches(client):
    assert 'aria-current="true">post (0)' in client.get("/?q=refund&category=post").text


def test_an_article_that_is_not_there(client):
    paths = "/9", "/9/edit", "/9/delete", f"/{10**30}/edit"
    assert {client.get(path).status_code for path in paths} == {404}


def test_only_staff_edit(client):
    client.post("/staff")
    assert {client.post(path).status_code for path in ("/new", "/1/edit", "/1/delete")} == {403}


def test_the_index_is_brought_level_at_start_up(client, tmp_path):
    with closing(sqlite3.connect(tmp_path / "articles.db")) as database, database:
        database.execute("DELETE FROM articles WHERE id = 1")
        database.execute("UPDATE articles SET title = 'Letters', updated = '2020-01-01T00:00Z'")
    assert titles(as_staff(tmp_path)) == ["Letters"]
    shutil.rmtree(tmp_path / "index")
    assert titles(as_staff(tmp_path)) == ["Letters"]


def test_an_article_is_marked_and_sandboxed(client):
    response = client.get("/1?q=refunds")
    assert '<mark id="match">refund</mark>' in response.text
    policy = response.headers["Content-Security-Policy"].split()
    assert policy[0] == "sandbox"
    assert not {"allow-scripts", "allow-forms", "allow-same-origin"} & set(policy)


@pytest.fixture
def address(client):
    server = make_server("127.0.0.1", 0, client.application, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    server.server_close()


def test_a_day_at_the_help_desk(tab, address):
    def press(name, role="link"):
        with tab.expect_navigation():
            tab.get_by_role(role, name=name).click()
        return tab.locator("h2").all_inner_texts()

    tab.goto(address)
    press("Sign in as staff", "button")
    press("New article")
    tab.get_by_label("Title").fill("Waivers")
    tab.get_by_label("Category").fill("Billing")
    tab.get_by_label("HTML").fill(f"<p>{'Ask first. ' * 30}You may waive a charge.")
    tab.get_by_label("Staff only").check()
    press("Save", "button")
    assert tab.title() == "Waivers"
    assert press("Help desk") == ["Waivers", "Parcels", "Refunds <b>"]
    assert press("billing (2)") == ["Waivers", "Refunds <b>"]

    tab.get_by_role("searchbox").fill("charge")
    assert press("Search", "button") == ["Refunds <b>", "Waivers"]
    assert press("Newest first") == press("Search", "button") == ["Waivers", "Refunds <b>"]
    press("Waivers")
    assert press("Help desk") == ["Waivers", "Refunds <b>"]
    for name in "All (3)", "Parcels", "Edit", "Delete…":
        press(name)
    assert press("Delete", "button") == ["Waivers", "Refunds <b>"]

    assert press("Sign out", "button") == press("billing (1)") == ["Refunds <b>"]
    tab.goto(f"{address}/?q=waiver")
    assert "No articles" in tab.inner_text("body")
    assert tab.goto(f"{address}/3").status == 404


def run(tab, script):
    """Run a script even in a page that Back has restored, which Playwright loses track of."""
    until(tab, f"document.readyState == 'complete' && (() => {{ {script}; return true }})()")


def go_back(tab):
    run(tab, "history.back()")


def shows(tab, text):
    until(tab, f"document.readyState == 'complete' && document.body.innerText.includes({text!r})")


def submit(tab, **values):
    fill = f"for (const [name, value] of Object.entries({values})) form[name].value = value"
    run(tab, f"const [form] = document.forms; {fill}; form.querySelector('button').click()")


@pytest.fixture
def staff_tab(tab, address):
    """Return a tab that is signed in, once it has shown that Back restores pages from the cache."""
    tab.goto(address)
    tab.evaluate("addEventListener('pageshow', event => window.isRestored = event.persisted)")
    tab.goto(f"{address}/?q=parcels")
    go_back(tab)
    until(tab, "window.isRestored")
    submit(tab)
    shows(tab, "Sign out")
    return tab


def test_back_to_the_form_for_a_new_article_overwrites_nothing(staff_tab, address, client):
    staff_tab.goto(f"{address}/new")
    submit(staff_tab, title="First", body="One")
    until(staff_tab, "document.title == 'First'")
    go_back(staff_tab)
    until(staff_tab, "location.pathname == '/new'")
    submit(staff_tab, title="Second", body="Two")
    until(staff_tab, "document.title == 'Second'")
    assert titles(client)[:2] == ["Second", "First"]


def test_after_signing_out_back_shows_nothing_that_is_for_staff(staff_tab, address, client):
    save(client, "/new", "Secret", staff_only="on")
    pages = {"/?q=charge": "All (2)", "/3/edit": "Forbidden", "/3": "Not Found"}
    for path in *pages, "/?sort=newest":
        staff_tab.goto(address + path)
        assert "Secret" in staff_tab.content()
    submit(staff_tab)
    shows(staff_tab, "Sign in")
    for path, text in reversed([*pages.items(), ("/?sort=newest", "All (2)")]):
        go_back(staff_tab)
        until(staff_tab, f"location.href == '{address}{path}'")
        shows(staff_tab, text)


def test_a_link_opens_a_new_tab(tab, address, client):
    save(client, "/new", "Links", body="<a target=_blank href=/>Home</a>")
    tab.goto(f"{address}/3")
    with tab.context.expect_page() as opened:
        tab.get_by_text("Home").click()
    opened.value.get_by_role("searchbox").fill("parcels")
    opened.value.keyboard.press("Enter")  # The new tab is outside the sandbox, so its forms work.
    opened.value.wait_for_url("**/?q=parcels")
