import gzip
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from whoosh.fields import NUMERIC, TEXT

from tests.sites import skiff
from whoosh_htmlstrip import HTML, Page, PageIndex
from whoosh_htmlstrip.app import create_app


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
        ("x" * 400, "No pages match"),
        ("(...)", "no words"),
        ('"herno"', 'Did you mean <a href="/?q=%22heron%22">&#34;heron&#34;</a>?'),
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


def texts(response, selector):
    return [element.text for element in Page(response.text).select(selector)]


def links(response, selector):
    return [element.attrs["href"] for element in Page(response.text).select(selector)]


def test_json_is_what_the_command_prints(client, command):
    printed = command("search", "--json", "--page", 2, "heron").stdout
    response = client.get("/-/search.json?q=heron&page=2")
    assert (response.mimetype, response.text) == ("application/json", printed)
    assert "Access-Control-Allow-Origin" not in response.headers
    assert client.get("/-/search.json").json["results"] == []


def test_the_page_number_is_at_the_top(client):
    assert texts(client.get("/?q=heron&page=2"), "#status") == ["12 pages match. Page 2 of 2."]
    assert texts(client.get("/?q=egret"), "#status") == ["1 page matches."]


def test_a_search_as_typed_stays_so(client):
    response = client.get("/?q=birds+herno+&correct=no")
    assert "Showing" not in response.text
    assert links(response, "[rel=next]") == ["/?q=birds+herno+&correct=no&page=2"]
    assert texts(client.get(links(response, "h2 a")[0]), "mark") == ["Birds"]
    corrected = links(client.get("/?q=birds+herno+"), "h2 a")[0]
    assert texts(client.get(corrected), "mark") == ["Birds", "heron"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("q=heron+AND+curlew", "No page has “curlew”. Check the spelling"),
        ("q=heron+AND+egret", "Try without quotes"),
        ("q=heron&folder=sub", "Nothing matches in this part of the site."),
    ],
)
def test_no_results_come_with_advice(client, arguments, advice):
    assert advice in texts(client.get(f"/?{arguments}"), ".advice")[0]


def test_each_count_is_of_what_its_link_shows(publish, location):
    pages = {"a/1": "en-GB", "a/2": "de", "b/x/3": "de", "b/4": "de", "5": "en"}
    publish(**{path: f"<html lang={lang}>heron" for path, lang in pages.items()})
    client = create_app(location).test_client()
    assert texts(client.get("/?q=heron"), ".choices") == [
        "Language All 5 de 3 en 2",
        "Folder All 5 a 2 b 2",
    ]
    narrowed = client.get("/?q=heron&lang=de&folder=a")
    assert texts(narrowed, ".choices") == ["Language All 2 de 1 en 1", "Folder All 3 b 2 a 1"]
    assert texts(narrowed, "#status") == ["1 page matches in “de”, “a”."]
    assert texts(narrowed, "[aria-current]") == ["de 1", "a 1"]
    for choice in Page(narrowed.text).select(".choices a"):
        shown = texts(client.get(choice.attrs["href"]), "article")
        assert len(shown) == int(choice.text.split()[-1])


def test_a_choice_that_keeps_nearly_all_is_not_offered(publish, location):
    publish(plain="heron egret", **{f"p{n}": "<html lang=en>heron" for n in range(10)})
    client = create_app(location).test_client()
    assert texts(client.get("/?q=heron"), ".choices") == []
    publish(other="heron")
    assert texts(client.get("/?q=heron"), ".choices") == ["Language All 12 en 10"]


@pytest.mark.parametrize("value", ["", "\0", " ", "-", "a b", "*", "9" * 30, "-1"])
def test_no_parameter_is_a_server_error(client, value):
    for name in "lang", "folder", "page", "correct", "at":
        for path in "/", "/1.html", "/-/search.json":
            assert client.get(path, query_string={"q": "heron", name: value}).status_code == 200


def test_rare_folders_wait_behind_more_unless_chosen(publish, location):
    publish(**{f"{folder}/page": "<html lang=en>heron" for folder in "abcdefgh"})
    client = create_app(location).test_client()
    assert texts(client.get("/?q=heron"), ".label") == ["Folder"]  # One language is no choice.
    assert texts(client.get("/?q=heron"), "details a") == ["e 1", "f 1", "g 1", "h 1"]
    assert texts(client.get("/?q=heron&folder=g"), "details a") == ["e 1", "f 1", "h 1"]


@pytest.mark.parametrize(
    ("path", "meant"),
    [("/1", "/1.html"), ("/1/?q=a+b", "/1.html?q=a+b"), ("/book", "/book.xhtml")],
)
def test_a_link_without_its_suffix_leads_to_the_page(client, path, meant):
    assert client.get(path).location == meant


def test_a_missing_page_offers_a_search(client):
    response = client.get("/nowhere")
    assert response.status_code == 404
    assert texts(response, "#status") == ["There is no page at this address. Try a search."]
    assert "sandbox" not in response.headers["Content-Security-Policy"]  # Its form must work.


@pytest.mark.parametrize(("name", "encoding"), [("a.tar.gz", None), ("a.svgz", "gzip")])
def test_only_a_picture_is_sent_to_be_unpacked(client, site, name, encoding):
    (site / name).write_bytes(gzip.compress(b"<svg/>"))
    with client.get(f"/{name}") as response:
        assert (response.status_code, response.content_encoding) == (200, encoding)


ODD_PATHS = [
    *("help/42", "javascript:x", "//host", "/root", "\\\\host", "a//b", "a/../b", "..", "x/"),
    *("a?b#c", "100%25", "a\nb", "-/analysis", "-/page", "-/static/style.css", "-/static/a.html"),
]


@pytest.mark.parametrize("path", ODD_PATHS)
def test_a_programs_own_page_opens_whatever_its_path(location, path):
    with PageIndex(location, fields={"folder": NUMERIC}) as pages:
        client = create_app(pages).test_client()
        with pages.writer() as writer:
            writer.put(path, "<meta name=robots content=noindex><p>A heron")
        (link,) = links(client.get("/?q=heron&folder=x"), "article a")
        assert re.fullmatch(r"/[^/\\#]([^#]*)#search-match", link)
        assert "/../" not in link
        response = client.get(link)
        assert texts(response, "p") == ["A heron"]
        assert texts(response, "mark") == ["heron"]
        assert response.headers["Content-Security-Policy"].startswith("sandbox")
        assert client.get("/-/page?path=other").status_code == 404


def analysis_of(client, source):
    return client.post("/-/analysis", data={"html": source})


def test_analysis_shows_the_words_that_are_indexed_and_what_was_left_out(publish, location):
    source = (
        "<title>Old &amp; new</title><nav>Home page</nav>\n\n<main>\n\n"
        "<h2>Birds<a href=#b>¶</a></h2>\n\n<p class=ad>Buy<p><a href=x>H&eacute;rons</a></main>"
    )
    publish("--exclude", ".ad", "--include", "main, [role=main]", a=source)
    response = analysis_of(create_app(location).test_client(), source)
    assert texts(response, "td:first-child") == ["old", "new", "birds", "herons"]
    assert texts(response, "td mark") == ["Old", "new", "Birds", "H&eacute;rons"]
    assert texts(response, "td:last-child") == ["1", "1", "1", "0.3"]
    assert '<pre id="text">Birds\nHérons</pre>' in response.text
    assert texts(response, "#left-out li") == [
        "All that is outside main, [role=main]: 2 words. Home page",
        "All that is inside .ad: 1 word. Buy",
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<meta name=robots content=noindex>heron", "its robots tag says noindex"),
        ("<meta http-equiv=refresh content='0;url=a'>heron", "it is a redirect"),
        ("<script>heron</script> ... ", "There are no words"),
    ],
)
def test_analysis_says_why_nothing_is_indexed(client, source, message):
    response = analysis_of(client, source)
    assert message in texts(response, ".status")[0]
    assert texts(response, "td, #left-out") == []


def test_our_own_files_and_headers(client):
    for name, kind in ("search.js", "javascript"), ("style.css", "css"):
        with client.get(f"/-/static/{name}") as response:
            assert (response.status_code, response.mimetype) == (200, f"text/{kind}")
    headers = client.get("/-/analysis").headers
    assert headers["Referrer-Policy"] == headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert client.get("/-/analysis").status_code == 200


@pytest.mark.parametrize(
    ("address", "referrer", "front"),
    [
        ("/", "http://localhost/1.html?q=x", "/index.html"),
        ("/?q=", "http://localhost/1.html", None),
        ("/", "http://localhost/?q=x", None),
        ("/", "http://other.test/http://localhost/1.html", None),
    ],
)
def test_a_pages_link_to_the_root_leads_to_the_front_page(client, site, address, referrer, front):
    (site / "index.html").write_text("Welcome")
    assert client.get(address, headers={"Referer": referrer}).location == front


def test_a_result_opens_at_its_own_match(publish, location):
    source = "<h2 id=a>Egrets</h2>A heron.<h2 id=b>Grey heron</h2>It wades.</BODY >"
    publish(a=source)
    client = create_app(location).test_client()
    address, _, target = links(client.get("/?q=heron"), "article a")[0].partition("#")
    assert (address, target) == (f"/a.html?q=heron&at={source.index('Grey')}", "search-match")
    page = Page(client.get(address).text)
    assert [e.attrs["id"] for e in page.select("h2[data-search-landing]")] == ["b"]
    assert [e.text for e in page.select("#b > marked-text > #search-match")] == ["heron"]
    assert page.source.endswith("</style></BODY >")


def test_the_words_of_a_snippets_heading_are_marked_apart(publish, location):
    publish(a="<title>A</title><h2>Grey heron</h2><p>Heron food")
    page = Page(create_app(location).test_client().get("/?q=heron").text)
    assert [mark.parent.text for mark in page.select("mark")] == ["Grey heron", "Heron food"]


def test_an_open_page_index_is_served(location):
    with PageIndex(location) as pages:
        with pages.writer() as writer:
            writer.put("a", "heron")
        assert create_app(pages).test_client().get("/-/search.json?q=heron").json["total"] == 1


def test_the_search_box_keeps_its_text_beside_a_message(client):
    (box,) = Page(client.get("/nowhere?q=heron").text).select("input[name=q]")
    assert box.attrs["value"] == "heron"


@pytest.mark.parametrize(
    ("path", "reason"),
    [(".git/config", "is hidden"), (".env", "is hidden"), ("jquery.js", "leads out of the folder")],
)
def test_a_refused_file_is_missing_to_the_reader_and_named_to_the_owner(
    site, location, publish, caplog, path, reason
):
    (site / ".git").mkdir()
    for file in site / ".git/config", site / ".env", site.parent / "outside.js":
        file.write_text("secret")
    (site / "jquery.js").symlink_to(site.parent / "outside.js")
    publish(a="heron")
    response = create_app(location).test_client().get(f"/{path}")
    assert (response.status_code, "secret" in response.text) == (404, False)
    assert re.search(f"Refused '{path}': .*{reason}", caplog.text)


@pytest.mark.parametrize(
    "title", ["東京の天気", "Python 入門ガイド for beginners", "R&amp;D  news"]
)
def test_analysis_lists_each_word_that_the_index_has_for_a_title(location, publish, title):
    publish(a="heron")
    source = f"<title>{title}</title>"
    with PageIndex(location) as pages:
        words = list(pages.analyze(source).words)
    assert [word.term for word in words] == [t.text for t in HTML().analyzer(title, mode="index")]
    assert all(
        word.term == source[word.start : word.end].lower() for word in words if word.term.isascii()
    )


def test_analysis_takes_the_sites_name_off_the_title(location, publish):
    publish(**{name: f"<title>{name} | Marsh</title>{name} text" for name in ("aa", "bb", "cc")})
    client = create_app(location).test_client()
    page = client.post("/-/analysis", data={"html": "<title>Tides | Marsh</title>Low"}).text
    assert re.findall(r"<td>([a-z]+)\s+<td><code>", page) == ["tides", "low"]


def test_the_first_page_leads_to_the_site_if_we_serve_it(location, publish):
    publish(index="heron")
    assert '"/index.html">Open the site' in create_app(location).test_client().get("/").text
    assert "Open the site" not in create_app(location, base_url="/d/").test_client().get("/").text


def test_analysis_says_what_it_leaves_out_and_shows_blocks_as_lines(location, publish):
    publish(a="heron")
    html = "<p>Low\n tide<li>Boots <img alt=x>"
    page = create_app(location).test_client().post("/-/analysis", data={"html": html}).text
    assert '<pre id="text">Low tide\nBoots</pre>' in page
    assert "is left out. A page’s meta description" in page


def test_a_text_field_is_public_but_narrows_nothing(tmp_path):
    with PageIndex(tmp_path, fields={"note": TEXT(stored=True)}) as pages:
        with pages.writer() as writer:
            writer.put("a", "heron", note="grey")
        page = create_app(pages, fields=["note"]).test_client().get("/?q=heron&note=white").text
    assert "1 page matches." in page


def test_analysis_shows_what_the_index_got_for_each_page(publish, location):
    files = skiff.site(skiff.OLD_THEME, "{} | Skiff")
    publish(**{path.removesuffix(".html"): source for path, source in files.items()})
    client = create_app(location).test_client()
    sources = files["index.html"], files["testing.html"]
    front, other = (analysis_of(client, source) for source in sources)
    new = analysis_of(client, files["testing.html"].replace("mock", "fake"))
    assert texts(front, "#known code") == ["index.html"]
    has_footer = ["telephone" in texts(each, "td:first-child") for each in (front, other, new)]
    assert has_footer == [True, False, False]
    assert "div.end" not in " ".join(texts(front, "#left-out li"))
    assert texts(other, "#left-out li") == texts(new, "#left-out li")
    assert texts(other, "#left-out li")[-1] == "The site's name, in title: 1 word. | Skiff"


def test_analysis_heeds_a_pages_own_selectors_and_explains_ruby_and_pairs(tmp_path):
    source = "<p><ruby>灯台<rt>とうだい</rt></ruby>\r\n<p class=ad>Buy"
    with PageIndex(tmp_path) as pages:
        with pages.writer() as writer:
            writer.put("a", source, _exclude=".ad")
        response = analysis_of(create_app(pages).test_client(), source)
    assert texts(response, "#left-out q") == ["Buy", "とうだい"]
    assert "each pair of" in response.text
