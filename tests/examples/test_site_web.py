import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from examples.site_search.web import create_app


@pytest.fixture
def client(site, location, command):
    for number in range(12):
        (site / f"{number}.html").write_text(f"<h2 id=s>Birds</h2><p>heron {number}")
    (site / "sub").mkdir()
    (site / "sub/index.html").write_text("<meta charset=windows-1252>crème", "cp1252")
    (site / "book.xhtml").write_text("<html><title/><body>egret</body></html>")
    (site / "logo.svg").write_text("<svg/>")
    (site / ".env").write_text("secret")
    (site.parent / "secret.txt").write_text("secret")
    (site / "link.txt").symlink_to(site.parent / "secret.txt")
    command("index", site)
    return create_app(location).test_client()


def test_paging(client):
    def paths(page):
        return re.findall('class="path">(.*?)<', client.get(f"/?q=heron&page={page}").text)

    assert (len(paths(1)), len(paths(2)), len({*paths(1), *paths(2)})) == (10, 2, 12)
    assert paths(10**30) == paths(2)
    assert paths(-1) == paths("x") == paths(1)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" ", "Type a word"),
        ("x" * 201, "too long"),
        ("(...)", "no words"),
        ("herno", 'Did you mean <a href="/?q=heron">heron</a>?'),
        ("curlew", "No pages match"),
    ],
)
def test_a_query_without_results_gets_a_plain_message(client, query, message):
    assert message in client.get("/", query_string={"q": query}).text


_SYNTAX = [
    *"\"()*?^~:[]\\'\0 ",
    '""',
    "()",
    "^2",
    "^0",
    "~2",
    "“",
    "‘",
    "’",
    " AND ",
    " OR ",
    " NOT ",
    " ANDNOT ",
]


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    query=st.lists(st.sampled_from([*_SYNTAX, "heron", "h", "the", "灯台"]), max_size=7).map(
        "".join
    )
)
def test_no_query_is_a_server_error(client, query):
    for path in "/", "/1.html":
        assert client.get(path, query_string={"q": query}).status_code == 200


def test_a_page_is_served_marked_and_as_utf8(client):
    response = client.get("/sub/?q=creme")
    assert response.content_type == "text/html; charset=utf-8"
    assert re.search('<mark [^>]*id="search-match">crème</mark>', response.text)
    assert client.get("/sub/index.html?q=heron").text == "<meta charset=windows-1252>crème"
    assert client.get("/sub").location == "/sub/"
    assert client.get("/book.xhtml").mimetype == "application/xhtml+xml"


@pytest.mark.parametrize("path", ["/1.html", "/1.html?q=heron", "/logo.svg"])
def test_every_file_of_the_site_is_sandboxed(client, path):
    with client.get(path) as response:
        assert response.status_code == 200
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("sandbox ")
        assert not re.search("allow-(scripts|forms)", policy)
        assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize(
    "path",
    [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/link.txt",
        "/.env",
        "/sub/none/",
        "/a%00",
        "/a" * 999,
    ],
)
def test_nothing_else_is_served(client, path):
    assert client.get(path).status_code == 404


def test_other_host_names_are_refused(client):
    assert client.get("/1.html", headers={"Host": "other.invalid"}).status_code == 400


def test_a_folder_opens_at_its_index_htm(client, site):
    (site / "old").mkdir()
    (site / "old/index.htm").write_text("curlew")
    assert client.get("/old", follow_redirects=True).text == "curlew"


def test_a_page_that_is_not_indexed_is_decoded_too(client, site):
    (site / "new.html").write_text("<meta charset=windows-1252>crème", "cp1252")
    assert client.get("/new.html?q=creme").text == "<meta charset=windows-1252>crème"


def test_a_page_is_shown_as_it_is_now(client, site):
    (site / "1.html").write_text("<p>Now one heron")
    page = client.get("/1.html?q=heron&at=25").text
    assert re.search("Now one <mark [^>]*>heron</mark>", page)
    assert 'id="search-match"' in page
    assert "indexed copy" not in page


def test_a_page_that_is_gone_says_so(client, site):
    (site / "1.html").unlink()
    page = client.get("/1.html?q=indexed OR heron").text
    assert re.findall("<mark [^>]*>(.*?)</mark>", page) == ["heron"]
    assert "You are reading the indexed copy." in page


def test_the_analysis_page_takes_a_real_page(client):
    source = "<title>Herons</title>" + "<p class=note>Crème brûlée</p>" * 30_000
    page = client.post("/-/analysis", data={"html": source}).text
    assert re.search(r"<td>herons\s+<td>.*\s+<td>title", page)
    assert "the first 5,000 tokens" in page


def test_an_overlong_sample_gets_a_message(client):
    for length in 5 * 2**20 + 1, 21 * 2**20:
        assert "too long" in client.post("/-/analysis", data={"html": "x" * length}).text
