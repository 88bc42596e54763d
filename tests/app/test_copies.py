"""Old versions, copies and lists of teasers give way to the pages that they repeat."""

import pytest

from tests.sites import skiff
from tests.sites.skiff import TOPICS, page
from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.app import create_app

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
    [
        ("2.0-rc.10/", "2.0-rc.2/"),
        ("2024.10/", "2024.9/"),
        ("1.0/", "dev/"),
        ("1.10/", "1.9/"),
        ("v2/", "v1.9/"),
        ("stable/", "3.x/"),
        ("2.0/", "3.0-beta/"),
        ("", "1.0/"),
    ],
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


@pytest.mark.parametrize("folders", [("2023/", "2024/"), ("page/1/", "page/2/")])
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


SMALL_PRINT = "All of this is offered as it is, and we promise nothing about what it is fit for."


@pytest.mark.parametrize(
    "folders", [("1.1", "1.2"), ("v6", "v8"), ("dev", "2.0"), ("2024.10", "2024.11")]
)
@pytest.mark.parametrize("frame", ["", f"<footer>{SMALL_PRINT}</footer>"])
def test_an_equal_title_or_footer_makes_no_version(build, ranked, folders, frame):
    texts = "<p>Add fractions", "<p>Draw fractions"
    pages = (page("Exercises for the week", text + frame) for text in texts)
    build({f"{folder}/a.html": each for folder, each in zip(folders, pages, strict=True)})
    assert len(ranked("fractions")) == 2


def test_boilerplate_that_was_kept_makes_no_version(build, ranked):
    texts = {"1.1/a": "Add fractions", "1.2/a": "Draw fractions", "b": "Shapes", "c": "Angles"}
    files = {f"{name}.html": f"<p>{text}<p>{SMALL_PRINT}" for name, text in texts.items()}
    build(files, "--include", "body")
    assert len(ranked("fractions")) == 2


@pytest.mark.parametrize(
    ("text", "word"), [("<li>Oil<li>Filter<li>Belt", "oil"), ("<p>干潟には多くの鳥が来る", "干潟")]
)
def test_a_page_without_sentences_has_versions(build, ranked, text, word):
    build({"v1/a.html": page("Old", f"{text}<p>1"), "v2/a.html": page("New", f"{text}<p>2")})
    assert ranked(word) == ["v2/a.html"]


def test_a_canonical_link_heeds_the_base(build, ranked):
    head = '<base href="/"><link rel=canonical href="cookies.html">'
    build(skiff.site() | {"a/copy.html": page("Cookies", TOPICS["cookies"][1], head)})
    assert ranked("jar") == ["cookies.html"]


@pytest.mark.parametrize("mark", ["…", " [...]", ""])
@pytest.mark.parametrize(("title", "count"), [("h2", 1), ("h2", 8), ("div", 8)])
def test_a_teaser_may_be_cut_in_mid_sentence(build, ranked, mark, title, count):
    teasers = (
        f"<{title}><a href={name}.html>{heading}</a></{title}><p>{text[:50]}{mark}<p>Read more"
        for name, (heading, text) in list(TOPICS.items())[-count:]
    )
    build(skiff.site() | {"list.html": page("Archive", "".join(teasers))})
    assert ranked("mock transport") == ["testing.html"]


def test_products_with_one_description_all_stay(build, ranked):
    colours = "black", "blue", "red"
    links = "".join(f"<a href={colour}.html>{colour}</a> " for colour in colours)
    build(
        {f"{c}.html": page(c, f"<h1>{c}</h1><p>{POST} Also in {links}") for c in colours},
        "--include",
        "body",
    )
    assert len(ranked("causeway")) == 3


@pytest.mark.parametrize("newest", ["2.0/", ""])
def test_an_old_version_can_be_chosen_when_all_have_the_words(build, location, newest):
    build(skiff.site(folder=newest) | skiff.site(folder="1.0/"))
    assert "folder=1.0" in create_app(location).test_client().get("/?q=multipart").text


def test_a_table_of_contents_is_no_list_of_teasers(build, ranked):
    def links(name):
        return f"<p><a href={name}.html>{name}</a><p><a href={name}.html#a>{TOPICS[name][1]}</a>"

    names = "cookies", "uploads", "logging"
    files = {f"{name}.html": page(name, f"{links(name)}<p>{POST * 2}") for name in names}
    build(files | {"guide.html": page("Guide", "".join(map(links, names)))}, "--include", "body")
    assert sorted(ranked("multipart")) == ["guide.html", "uploads.html"]


def test_a_teaser_may_be_one_link(build, ranked):
    cards = (
        f"<a href={name}.html><div>{title}</div><p>{text[:50]}…</p></a>"
        for name, (title, text) in TOPICS.items()
    )
    build(skiff.site() | {"list.html": page("Archive", "".join(cards))})
    assert ranked("mock transport") == ["testing.html"]
