"""Old versions, copies and lists of teasers give way to the pages that they repeat."""

import pytest

from tests.sites import skiff
from tests.sites.skiff import TOPICS, page
from whoosh_htmlstrip import PageIndex

POST = "The spring tide covered the causeway, and we waited three hours with the herons."
TEASER = f'<h2><a href="/posts/tide.html">Spring tide</a></h2><p>{POST}</p><a href=#>Read more</a>'
WHOLE = "".join(f"<h1>{title}</h1><p>{text}</p>" for title, text in TOPICS.values())


def test_a_page_that_prints_the_others_shows_only_for_its_own_words(build, ranked):
    build(skiff.site() | {"print.html": page("Skiff", f"<main>{WHOLE}<p>A colophon</main>")})
    assert ranked("multipart") == ["uploads.html"]
    assert sorted(ranked("multipart jar")) == ["cookies.html", "uploads.html"]
    assert ranked("colophon") == ["print.html"]
    build({}, "--keep-all")
    assert len(ranked("multipart")) == 2
    build({}, "--no-keep-all")
    assert len(ranked("multipart")) == 1


@pytest.mark.parametrize(
    ("newest", "older"),
    [("1.10/", "1.9/"), ("v2/", "v1.9/"), ("stable/", "3.x/"), ("2.0/", "3.0-beta/"), ("", "1.0/")],
)
def test_the_newest_version_stands_for_the_rest(build, ranked, location, newest, older):
    old = skiff.site(folder=older, proxies="<p>SOCKS is planned.")
    build(skiff.site(folder=newest) | old)
    assert (ranked("multipart"), ranked("socks")) == (
        [f"{newest}uploads.html"],
        [f"{older}proxies.html"],
    )
    with PageIndex(location) as pages:
        assert pages.search("multipart").counts("folder")[older[:-1]] == 1
        (result,) = pages.search("multipart", narrow={"folder": older[:-1]}).results
        assert result.path == f"{older}uploads.html"


def test_an_old_version_gives_way_when_those_between_lack_the_word(build, ranked):
    socks = {"proxies": "<p>SOCKS works."}
    build(
        skiff.site(folder="v1/", **socks)
        | skiff.site(folder="v2/")
        | skiff.site(folder="v3/", **socks)
    )
    assert ranked("socks") == ["v3/proxies.html"]


@pytest.mark.parametrize(
    "folders", [("2023/", "2024/"), ("page/1/", "page/2/"), ("2024.01/", "2024.02/")]
)
def test_years_and_numbers_are_no_versions(build, ranked, folders):
    build(skiff.site(folder=folders[0]) | skiff.site(folder=folders[1]))
    assert len(ranked("multipart")) == 2


def test_the_sections_of_a_book_are_no_versions(build, ranked):
    build(
        {
            "1.1/a.html": page("Herons", "Herons wade in pools."),
            "1.2/a.html": page("Eels", "Herons eat eels."),
        }
    )
    assert len(ranked("herons")) == 2


@pytest.mark.parametrize(
    "href", ["https://skiff.example/docs/cookies.html", "../cookies", "/cookies.html#a"]
)
def test_a_canonical_link_is_trusted_only_for_the_same_text(build, ranked, href):
    link = f'<link rel=canonical href="{href}">'
    copy = page("Cookies", f"<main><h1>Cookies</h1><p>{TOPICS['cookies'][1]}</main>", link)
    other = page("Jam", "<main>A jar of jam keeps for a year.</main>", link)
    build(skiff.site() | {"a/copy.html": copy, "a/jam.html": other})
    assert sorted(ranked("jar")) == ["a/jam.html", "cookies.html"]


def test_lists_of_teasers_give_way_but_are_found_by_name(build, ranked):
    post = f"<main><h1>Spring tide</h1><a href=/tags/coast/>Coast</a><p>{POST}</main>"
    lists = {"tags/coast/index.html": "Coast", "page/2/index.html": "Page 2"}
    build(
        {"posts/tide.html": page("Spring tide", post)}
        | {path: page(title, f"<main>{TEASER}</main>") for path, title in lists.items()}
    )
    assert ranked("causeway herons") == ranked("spring tide") == ["posts/tide.html"]
    assert "tags/coast/index.html" in ranked("coast")
