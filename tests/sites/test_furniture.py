import re

import pytest

from tests.sites.skiff import MENU, OLD_THEME, TOPICS, page, site
from whoosh_htmlstrip import Page, furniture_selector

FOOTER = "<p>Copyright by Skiff Ltd. All rights are reserved.</p>"
NOTE = "<div class=note><p>This feature is experimental, and <a href=p.html>may change</a>.</div>"


def kept(pages, path="proxies.html"):
    selector = furniture_selector(pages.values())
    return " ".join(
        section.text for section in Page(pages[path], exclude=selector or None).sections()
    )


@pytest.mark.parametrize(
    "template",
    [
        OLD_THEME,
        "<main><nav><ul>{menu}</ul></nav><article>{content}</article></main>",
        "<main>{content}<div class=pager>Previous: {before} Next: {after}</div></main>",
        "<main><p class=up><a href=/>Home</a> / <a href=/d>Docs</a></p>{content}</main>",
        "<ul>{menu}</ul>{content}<hr><address>Skiff Ltd, Quay Street</address>",
        "<table><tr><td><ul>{menu}</ul><td>{content}</table>",
        "<div><ul>{menu}</ul></div><div>{content}</div><div>" + FOOTER + "</div>",
        "<div class='md:flex w-1/2 side'><ul>{menu}</ul></div><div id=1st>{content}</div>",
        "<article>{content}<footer><a href=/edit>Edit this page</a></footer></article>",
    ],
)
def test_only_the_pages_own_text_is_left(template):
    assert kept(site(template)) == " ".join(TOPICS["proxies"])


def test_a_pager_may_give_the_titles_of_its_pages_beside_its_links():
    pages = site("<div class=c>{content}</div><table><tr><td>{before}<td>{after}</table>")
    as_docbook = r'<a href="\1" title="\2">Go</a><td>\2'
    pages = {path: re.sub('<a href="(.*?)">(.*?)</a>', as_docbook, pages[path]) for path in pages}
    assert kept(pages) == " ".join(TOPICS["proxies"])


@pytest.mark.parametrize("template", [OLD_THEME, "<ul>{menu}</ul>{content}"])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        (NOTE, "experimental"),
        ("<div role=tabpanel hidden><p>With conda, use the forge channel.</div>", "conda"),
        (f"<h2>See also</h2><ul>{MENU}</ul>", "Cookies"),
    ],
)
def test_what_several_articles_repeat_stays(template, html, text):
    assert text in kept(site(template, proxies=html, uploads=html, testing=html))


def test_a_note_or_a_list_in_every_article_stays():
    assert "experimental" in kept(site(OLD_THEME, **dict.fromkeys(TOPICS, NOTE)))
    listed = kept(site("<main>{content}<ul><li>{before}<li>{after}</ul></main>"))
    assert listed.endswith("Timeouts Cookies")


def test_a_label_that_differs_from_page_to_page_stays():
    pages = site("<main>{content}</main><p class=phone>Telephone @")
    pages = {path: pages[path].replace("@", f"555 010{n}") for n, path in enumerate(pages)}
    assert kept(pages).endswith("Telephone 555 0104")


def test_each_template_and_each_language_is_learnt():
    other = "<div id=side><ol>{menu}</ol></div><section>{content}</section>"
    pages = site(OLD_THEME) | site(other, "{}!", "b/")
    for path, source in site(OLD_THEME, folder="de/").items():
        german = source.replace("lang=en", "lang=de").replace("Quay Street.", "Am Kai.")
        pages[path] = german.replace("<p>", "<p>Auf Deutsch: ")
    pages = {path: source.replace("<h1>", f"<h1>{path[0]} ") for path, source in pages.items()}
    pages |= {p: s.replace("</h1><p>", "</h1><p>Also: ") for p, s in pages.items() if p[:2] == "b/"}
    for path in "proxies.html", "b/proxies.html", "de/proxies.html":
        assert "Tunnels" in kept(pages, path)
        assert not {"Cookies", "Telephone"} & set(kept(pages, path).split())


def test_versions_of_one_page_are_no_template():
    text = "<div class=c><h1>Jar</h1><p>The jar remembers what each server sets.</div>"
    assert furniture_selector(page(f"Jar, Skiff 1.{n}", text) for n in range(5)) == ""


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_pages_have_no_template(count):
    assert furniture_selector(list(site(OLD_THEME).values())[:count]) == ""


@pytest.mark.parametrize("sources", ["<p>a", [b"<p>a"], site()])
def test_what_is_no_list_of_pages_is_refused(sources):
    with pytest.raises(TypeError):
        furniture_selector(sources)


def test_a_pages_own_date_in_its_footer_stays():
    pages = site("<div id=c>{content}</div><div id=f>Last updated 2024-05-1@</div>")
    pages = {path: pages[path].replace("@", str(n)) for n, path in enumerate(pages)}
    assert kept(pages).endswith("2024-05-14")


def test_a_selector_that_would_lose_a_word_on_one_page_is_left_out():
    pages = site(OLD_THEME) | {"odd.html": page("Odd", "<div class=end>A curlew calls.</div>")}
    assert furniture_selector(pages.values()) == "body > div.top"
