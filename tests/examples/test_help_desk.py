import re
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from werkzeug.serving import make_server

from examples.help_desk import create_app


def as_staff(folder):
    client = create_app(folder).test_client()
    client.post("/staff", data={"sign_in": ""})
    return client


def save(client, path, title, category="", body="A charge applies", **more):
    return client.post(path, data={"title": title, "category": category, "body": body, **more})


def token_of(client, path):
    return re.search('name="token" value="(.*?)"', client.get(path).text)[1]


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
        token = token_of(client, path)
        assert [save(client, path, title, token=token).status_code for _ in "12"] == [302, 302]
    assert titles(client) == ["Letters", "Cards", "Refunds &lt;b&gt;"]


def test_a_stale_tab_destroys_nothing_and_keeps_its_text(client):
    token = token_of(client, "/2/edit")
    save(client, "/2/edit", "Letters", token=token)
    refused = save(client, "/2/edit", "Stale", token=token)
    assert (refused.status_code, 'value="Stale"' in refused.text) == (409, True)
    client.post("/2/delete")
    save(client, "/new", "Cards")
    assert "has deleted" in save(client, "/2/edit", "Stale", token=token).text
    client.post("/2/delete")
    assert titles(client) == ["Cards", "Refunds &lt;b&gt;"]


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
    assert response.headers["Content-Security-Policy"] == "sandbox"


@pytest.fixture
def address(client):
    server = make_server("127.0.0.1", 0, client.application, threaded=True)
    threading.Thread(target=server.serve_forever).start()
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
    assert press("Search", "button")[-1] == "Waivers"
    assert press("Newest first")[0] == "Waivers"
    for name in "Parcels", "Edit", "Delete…":
        press(name)
    assert press("Delete", "button") == ["Waivers", "Refunds <b>"]

    assert press("Sign out", "button") == press("billing (1)") == ["Refunds <b>"]
    tab.goto(f"{address}/?q=waiver")
    assert "No articles" in tab.inner_text("body")
    assert tab.goto(f"{address}/3").status == 404
