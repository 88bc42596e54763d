"""With a base URL, the search stands beside a site that something else serves."""

import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from importlib.util import find_spec
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from whoosh.fields import DATETIME, ID, NUMERIC

from tests.app.test_web import ODD_PATHS, links
from tests.support import ROOT
from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.app import create_app
from whoosh_htmlstrip.app.addresses import origin_of

BASE_URL = "https://docs.example.org/v2"


@pytest.fixture
def client(publish, location):
    publish(**{"a b": "<title>Birds</title><h2 id=s>Waders</h2><p>A heron wades"})
    return create_app(location, base_url=BASE_URL).test_client()


def test_results_link_to_the_real_pages(client):
    response = client.get("/?q=heron", base_url="https://search.example.org/find")
    assert links(response, "article a") == [f"{BASE_URL}/a%20b.html#s:~:text=heron"] * 2
    assert links(response, "header a, link") == [
        "/find/-/static/style.css",
        "/find/?q=",
        f"{BASE_URL}/",
    ]


@pytest.mark.parametrize("path", ["/a%20b.html", "/-/analysis", "/-/page?path=a+b.html"])
def test_only_the_search_is_served(client, path):
    assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("base_url", "origin"),
    [
        ("https://Straße.example/docs/", "https://xn--strae-oqa.example"),
        ("https://A.org:443/", "https://a.org"),
        ("http://a.org:80", "http://a.org"),
        ("http://a.org:443", "http://a.org:443"),
    ],
)
def test_an_origin_has_no_default_port(base_url, origin):
    assert origin_of(base_url) == origin


def test_the_sites_own_scripts_may_read_the_json(client):
    response = client.get("/-/search.json?q=heron")
    assert response.headers["Access-Control-Allow-Origin"] == "https://docs.example.org"


def test_the_public_is_not_told_where_the_index_lies(location, caplog):
    client = create_app(location, base_url=BASE_URL).test_client()
    for response in client.get("/?q=heron"), client.get("/-/search.json?q=heron"):
        assert (response.status_code, "not available" in response.text) == (503, True)
        assert location.parent.name not in response.text
    assert response.is_json
    assert f"there is no index in {location}" in caplog.text
    assert not location.exists()


@pytest.mark.parametrize("base_url", ["https://docs.example.org", "/"])
@pytest.mark.parametrize("path", ODD_PATHS)
def test_no_path_or_anchor_leads_off_the_site(location, path, base_url):
    with PageIndex(location) as pages:
        with pages.writer() as writer:
            writer.put(path, "<h2 id='\"><b>'>Birds</h2>A heron")
        response = create_app(pages, base_url=base_url).test_client().get("/?q=heron")
    link = links(response, "article a")[0]
    address = urlsplit(urljoin("https://docs.example.org/search/", link))
    assert (address.scheme, address.netloc, address.query) == ("https", "docs.example.org", "")
    assert "\\" not in link
    assert unquote(urlsplit(link).path) == "/" + path.lstrip("/")
    assert unquote(address.fragment) == '"><b>:~:text=heron'


@pytest.mark.parametrize(
    "base_url", ["", "example.org", "javascript:x", "//host", "/\\host", "https://", "/a?b", "/a#b"]
)
def test_a_base_url_that_is_none(location, base_url):
    with pytest.raises(ValueError, match="a base URL is like"):
        create_app(location, base_url=base_url)


@pytest.fixture(params=["--threads=4", "--preload"])
def gunicorn_port(location, request):
    if not find_spec("gunicorn"):
        give_up = pytest.fail if os.environ.get("REQUIRE_SERVER") else pytest.skip
        give_up("needs the gunicorn package")
    app = f"whoosh_htmlstrip.app:create_app({str(location)!r}, base_url={BASE_URL!r})"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = [f"--bind=fd://{listener.fileno()}", "--workers=2", request.param]
        arguments += ["--env=SCRIPT_NAME=/find", app]
        program = [sys.executable, "-m", "gunicorn", *arguments]
        with subprocess.Popen(program, cwd=ROOT, pass_fds=[listener.fileno()]) as server:
            yield listener.getsockname()[1]
            server.terminate()


def test_eight_clients_see_only_whole_commits_during_a_reindex(gunicorn_port, publish):
    def edition_now():
        with closing(HTTPConnection("127.0.0.1", gunicorn_port, timeout=60)) as connection:
            headers = {"Host": "search.example.org"}
            connection.request("GET", "/find/-/search.json?q=heron", headers=headers)
            found = json.load(connection.getresponse())
        (title,) = {result["title"] for result in found["results"]}
        assert found["total"] == 30 + int(title)
        return int(title)

    def keep_asking():
        editions = [edition_now()]
        all_are_asking.wait(60)
        while not is_done.is_set():
            editions.append(edition_now())
        return [*editions, edition_now()]

    def publish_edition(number, *flags):
        pages = {f"p{n}": f"<title>{number}</title>A heron" for n in range(30 + number)}
        assert publish(*flags, **pages).exit_code == 0

    publish_edition(0)
    all_are_asking, is_done = threading.Barrier(9), threading.Event()
    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(keep_asking) for _ in range(8)]
        try:
            all_are_asking.wait(60)
            publish_edition(1)
            publish_edition(2, "--rebuild")
            publish_edition(3, "--processes", 2)
        finally:
            is_done.set()
    for editions in (client.result() for client in clients):
        assert editions == sorted(editions)
        assert (editions[0], editions[-1]) == (0, 3)


def test_only_the_named_fields_are_published_and_narrowed_by(tmp_path):
    fields = {"year": NUMERIC(stored=True), "folder": ID(stored=True)}
    with PageIndex(tmp_path, fields=fields) as pages:
        with pages.writer() as writer:
            writer.put("a", "heron", year=2020, folder="secret")
            writer.put("b", "heron", year=2021, folder="other")

        def get(address, **options):
            return create_app(pages, base_url=BASE_URL, **options).test_client().get(address)

        closed = get("/-/search.json?q=heron&year=2020&folder=secret").json["results"]
        assert [result["values"] for result in closed] == [{}, {}]
        (result,) = get("/-/search.json?q=heron&year=2020", fields=["year"]).json["results"]
        assert result["values"] == {"year": 2020}
        page = get("/?q=heron", fields=["year"]).text
        assert ("year=2021" in page, "secret" in page) == (True, False)
        assert get("/?q=heron&year=x", fields=["year"]).status_code == 400
        with pytest.raises(ValueError, match="no field 'yaer'"):
            get("/", fields=["yaer"])


@pytest.mark.parametrize("day", ["2024-13-01", "2024-02-30", "9999-12-31T23:59:59-23:00", "x:"])
def test_a_date_that_is_none_is_refused(tmp_path, day):
    with PageIndex(tmp_path, fields={"day": DATETIME}) as pages:
        client = create_app(pages, fields=["day"]).test_client()
        assert client.get("/", query_string={"q": "tide", "day": day}).status_code == 400
        with pages.writer() as writer, pytest.raises(ValueError, match="the field 'day'"):
            writer.put("a", "<p>tide", day=day)
