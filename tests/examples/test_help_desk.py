import re

import pytest

from examples.help_desk import create_app
from whoosh_htmlstrip import PageIndex


@pytest.fixture
def client(tmp_path):
    client = create_app(tmp_path).test_client()
    body = "<p>We refund a duplicate charge.<script>alert(1)</script>"
    client.post("/new", data={"title": "Refunds <b>", "category": "billing", "body": body})
    client.post("/new", data={"title": "Parcels", "category": "post", "body": "A charge applies"})
    return client


def titles(client, **arguments):
    return re.findall("<h2><a [^>]*>(.*?)</a>", client.get("/", query_string=arguments).text)


def test_search_with_categories_and_their_counts(client):
    assert titles(client, q="refund a dublicate") == ["<mark>Refunds</mark> &lt;b&gt;"]
    assert titles(client, q="charge", category="post") == ["Parcels"]
    page = client.get("/?q=charje&category=post").text
    assert all(text in page for text in ("billing (1)", "post (1)", "results for <b>charge</b>"))
    assert "Refunds &lt;b&gt;" in client.get("/").text


def test_paging(client):
    for number in range(9):
        client.post("/new", data={"title": f"T{number}", "category": "", "body": "charge"})
    assert (len(titles(client, q="charge")), len(titles(client, q="charge", page=2))) == (10, 1)
    assert "page=2" in client.get("/?q=charge").text


def test_editing_and_deleting(client):
    assert "A charge applies</textarea>" in client.get("/2/edit").text
    client.post("/2/edit", data={"title": "Letters", "category": "post", "body": "No charge"})
    assert (titles(client, q="parcels"), titles(client, q="no charge")) == ([], ["Letters"])
    client.post("/2/delete")
    assert (titles(client, q="letters"), client.get("/2").status_code) == ([], 404)


def test_an_article_that_is_not_there(client):
    assert [client.get(path).status_code for path in ("/9", "/9/edit")] == [404, 404]


def test_a_lost_index_is_made_again(client, tmp_path):
    (tmp_path / "moved").mkdir()
    (tmp_path / "articles.db").rename(tmp_path / "moved/articles.db")
    assert titles(create_app(tmp_path / "moved").test_client(), q="applies") == ["Parcels"]


def test_an_article_is_marked_and_sandboxed(client):
    response = client.get("/1?q=refunds")
    assert '<mark id="match">refund</mark>' in response.text
    assert response.headers["Content-Security-Policy"] == "sandbox"


def test_a_save_that_must_wait_changes_nothing(client, tmp_path):
    with PageIndex(tmp_path / "index").writer():
        assert client.post("/1/delete").status_code == 503
    assert client.get("/1").status_code == 200
