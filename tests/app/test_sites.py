"""The command with no options, on sites as generators write them."""

import os
import random
import re
import subprocess
import sys
from importlib.util import find_spec
from shutil import which

import pytest

from tests.sites import skiff
from tests.sites.skiff import OLD_THEME, TOPICS, page
from whoosh_htmlstrip.app import create_app
from whoosh_htmlstrip.page_index.sites import survey

WHOLE = "".join(f"<h1>{title}</h1><p>{text}</p>" for title, text in TOPICS.values())


def test_the_template_is_left_out_and_named(build, ranked, location):
    printed = build(skiff.site(OLD_THEME)).stdout
    assert printed.endswith("template:\n  body > div.top\n  body > div.end\n")
    assert build({}).stdout.endswith("div.end\n")
    assert ranked("cookies") == ["cookies.html"]
    client = create_app(location).test_client()
    assert client.get("/cookies.html?q=cookies").text.count("<mark ") == 1
    shown = client.post("/-/analysis", data={"html": skiff.site(OLD_THEME)["testing.html"]}).text
    assert "template, in <code>body &gt; div.top</code>" in shown
    assert "<td>proxies" not in shown


@pytest.mark.parametrize(
    "template",
    [OLD_THEME, "<main>{content}</main><footer><a href='tel:1'>555 0142</a><ul>{menu}</ul>"],
)
def test_the_footer_is_found_once(build, ranked, template):
    build(skiff.site(template))
    assert (ranked('"555 0142"'), ranked("cookies")) == (["index.html"], ["cookies.html"])


def test_an_owners_include_decides_and_an_exclude_adds(build, ranked):
    build(skiff.site(OLD_THEME), "--exclude", "h1, title")
    assert ranked("cookies") == ["cookies.html"]  # By its path.
    assert ranked("welcome") == []
    build({}, "--include", "body", "--exclude", "")
    assert len(ranked("cookies")) == 9


def test_a_page_that_was_not_sampled_keeps_its_text_in_the_templates_place(
    build, ranked, monkeypatch
):
    monkeypatch.setattr(survey, "SAMPLE_SIZE", 9)
    monkeypatch.setattr(survey, "_LARGE_PAGE", 1000)
    odd = page("Odd", "<div class=top>A curlew calls.</div>" + " " * 1000)
    assert "div.top" in build(skiff.site(OLD_THEME) | {"odd.html": odd}).stdout
    assert ranked("curlew") == ["odd.html"]


def test_the_sites_name_is_found_only_on_the_front_page(build, answer, ranked):
    build(skiff.site(title="{} | Skiff Docs"))
    assert (answer("jar")["results"][0]["title"], ranked("docs")) == ("Cookies", ["index.html"])


def test_what_nobody_should_find_is_skipped_and_counted(build, site, ranked):
    names = "404 de/404/index .drafts/a b/.c errors/404 real/a"
    (site / "latest").symlink_to("real", target_is_directory=True)
    printed = build({f"{name}.html": "heron" for name in names.split()}).stdout
    assert printed.endswith("5 skipped (2 error page, 2 hidden, 1 link)\n")
    assert sorted(ranked("heron")) == ["errors/404.html", "real/a.html"]


def test_a_folder_without_pages_is_refused(build, site, ranked):
    build({"a.html": "heron"})
    (site / "a.html").unlink()
    for left in {}, {"404.html": "Not found"}, {"b.html": "\0"}:
        result = build(left)
        assert (result.exit_code, "no pages to index" in result.stderr) == (1, True)
    assert ranked("heron") == ["a.html"]


def test_a_page_that_the_owners_include_misses_is_skipped(build, ranked):
    result = build({"a.html": "<p class=open>heron", "b.html": "heron"}, "--include", ".open")
    assert result.stdout.endswith("1 skipped (1 without --include)\n")
    result = build({}, "--include", ".opne")
    assert (result.exit_code, "matches --include '.opne'" in result.stderr) == (1, True)
    assert ranked("heron") == ["a.html"]


@pytest.mark.parametrize("target", ["?t=1", "#top", "./", "../now/", "/now/index.html"])
def test_a_refresh_that_leads_to_the_page_itself_is_no_redirect(build, ranked, target):
    build({"now/index.html": f"<meta http-equiv=refresh content='9; url={target}'>All is well"})
    assert ranked("well") == ["now/index.html"]


def test_a_pattern_from_the_current_folder_is_anchored(build, ranked):
    files = dict.fromkeys(["index.html", "a.html", "guide/index.html", "guide/a.html"], "<p>tide")
    build(files, "--keep-all", "--skip", "./index.html", "--skip", "a.html", "--skip", "!./a.html")
    assert sorted(ranked("tide")) == ["a.html", "guide/index.html"]


def test_skip_and_boost_are_remembered(build, ranked):
    files = skiff.site(clients="<p>Each has its own jar.") | {"old/a.html": "A mock"}
    build(files, "--skip", "old/", "--skip", "test*.html", "--boost", "cookies.html=0.01")
    assert build({"new.html": "heron"}).stdout.startswith("1 indexed")
    assert (ranked("mock"), ranked("jar server sets")) == ([], ["clients.html", "cookies.html"])
    build({}, "--skip", "", "--boost", "")
    assert (len(ranked("mock")), ranked("jar server sets")[0]) == (2, "cookies.html")
    assert "is not like" in build({}, "--boost", "a=much").stderr


@pytest.mark.parametrize(("factors", "first"), [((0.1, 9), "a/x.html"), ((9, 0.1), "b.html")])
def test_the_last_boost_that_matches_a_path_holds(build, ranked, factors, first):
    flags = "--boost", f"a/={factors[0]}", "--boost", f"x.html={factors[1]}"
    build({"a/x.html": "A heron waits.", "b.html": "A heron flies."}, *flags)
    assert ranked("heron")[0] == first


def test_keywords_are_searched_at_a_low_weight(build, ranked):
    shared = '<meta name=description content="A boat for the web">'
    files = {
        path: source.replace("</head>", f"{shared}</head>") for path, source in skiff.site().items()
    }
    files["again.html"] = page(
        "Again", "A call is repeated.", '<meta name=Keywords content="backoff, jar">'
    )
    build(files)
    assert (ranked("backoff"), ranked("boat")) == (["again.html"], ["index.html"])
    assert ranked("jar") == ["cookies.html", "again.html"]
    build({}, "--exclude", "meta")
    assert ranked("backoff") == []


def test_the_page_on_a_topic_comes_first(build, ranked):
    build(skiff.site(clients="<h2 id=timeout>Timeout</h2><p>The timeout of the client."))
    assert ranked("timeout") == ["timeouts.html", "clients.html"]


def test_a_link_to_a_folders_index_is_to_the_folder(build, location):
    build({"guide/index.html": "heron", "myindex.html": "heron"})
    published = create_app(location, base_url="/d/").test_client().get("/?q=heron").text
    assert 'href="/d/guide/#' in published
    assert 'href="/d/myindex.html#' in published
    assert 'href="/guide/?q=' in create_app(location).test_client().get("/?q=heron").text


def test_one_edit_indexes_one_page_and_a_new_theme_is_noticed(build, ranked):
    build(skiff.site(OLD_THEME))
    assert build(skiff.site(OLD_THEME, logging="<p>A curlew.")).stdout.startswith("1 indexed, 8 un")
    assert "aside" in build(skiff.site("<aside><ul>{menu}</ul></aside><div>{content}</div>")).stdout
    assert ranked("cookies") == ["cookies.html"]


@pytest.mark.parametrize("seed", range(6))
def test_an_updated_index_answers_as_a_rebuilt_one(build, site, answer, seed):
    chance = random.Random(seed)
    pool = [
        *skiff.site(OLD_THEME, "{} | Skiff").items(),
        *skiff.site("<main><nav>{menu}</nav>{content}</main>", proxies="<p>SOCKS").items(),
        *skiff.site(OLD_THEME, "{} | Skiff", "1.0/").items(),
        ("print.html", page("Skiff", WHOLE)),
        ("uploads.html", "<meta name=robots content=noindex>"),
    ]
    build(skiff.site(OLD_THEME, "{} | Skiff"))
    for _ in range(4):
        for file in chance.sample(sorted(site.rglob("*.html")), chance.randrange(3)):
            file.unlink()
        build(dict(chance.sample(pool, chance.randrange(1, 8))))
    texts = "cookies", "skiff", "telephone", "socks", "how do I send a large file?", "NOT zzz"
    updated = list(map(answer, texts))
    build({}, "--rebuild")
    assert list(map(answer, texts)) == updated


@pytest.mark.skipif(not (which("hugo") or os.environ.get("REQUIRE_HUGO")), reason="needs Hugo")
def test_a_site_that_hugo_builds(tmp_path, site, command, answer, ranked):
    teaser = '<h2><a href="{{ .RelPermalink }}">{{ .Title }}</a></h2><p>{{ .Summary }}</p>'
    frame = (
        "<!doctype html><html lang=en><title>{{ .Title }} · Skiff</title><div class=bar>"
        '{{ range site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a> {{end}}</div>'
        "<div class=page><h1>{{ .Title }}</h1>@</div><div class=end>Skiff Ltd, 12 Quay Street</div>"
    )
    files = {
        "config.toml": "baseURL = 'https://skiff.example/'",
        "layouts/_default/single.html": frame.replace("@", "{{ .Content }}"),
        "layouts/_default/list.html": frame.replace(
            "@", "{{ range .Pages }}" + teaser + "{{ end }}"
        ),
        "layouts/404.html": frame.replace("@", "No jar here."),
    }
    for name, (title, text) in TOPICS.items():
        code = (
            f"Noted[^1] here.\n\n```py {{linenos=inline}}\nimport {name}\nrun()\n```\n\n[^1]: So."
        )
        code = code if name == "logging" else ""
        files[f"content/posts/{name}.md"] = (
            f"---\ntitle: {title}\ntags: [web]\n---\n{text}\n\n<!--more-->{code}"
        )
    for path, text in files.items():
        (tmp_path / "hugo" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "hugo" / path).write_text(text, "utf-8")
    subprocess.run(["hugo", "--quiet", "-s", tmp_path / "hugo", "-d", site], check=True)
    command("index", site)
    assert ranked("jar") == ranked("cookies") == ["posts/cookies/index.html"]
    assert ranked("quay") == ["index.html"]
    (result,) = answer("noted run")["results"]
    assert result["title"] == "Logging"
    assert "Noted here. · import logging run()" in result["snippets"][0]["text"]


@pytest.mark.skipif(
    not (find_spec("material") or os.environ.get("REQUIRE_MKDOCS")), reason="needs MkDocs Material"
)
def test_a_site_that_mkdocs_material_builds(tmp_path, site, command, ranked):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("# Welcome\n\nA small library for the web.")
    for name, (title, text) in TOPICS.items():
        (tmp_path / f"docs/{name}.md").write_text(
            f"# {title} and all that goes with them\n\n{text}\n\n## More of {name}\n\nSoon."
        )
    settings = "site_name: Skiff Handbook\ntheme: {name: material, features: [navigation.footer]}"
    (tmp_path / "mkdocs.yml").write_text(settings)
    build = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--site-dir", site]
    subprocess.run(build, cwd=tmp_path, check=True)
    command("index", site)
    assert ranked("cookies") == ranked("jar") == ["cookies/index.html"]
    assert ranked("handbook") == ["index.html"]
    assert ranked("previous OR initializing OR skip OR contents") == []


def test_the_pager_of_an_older_javadoc_is_left_out(build, ranked):
    bar = (
        "<div class=subNav><ul class=navList><li>{before}<li>{after}</ul>"
        "<ul class=navList><li><a href=index.html>Frames</a></ul></div>"
    )
    files = skiff.site(f"{bar}<div class=contentContainer>{{content}}</div>{bar}")
    for path in files:
        labels = iter(["Prev&nbsp;Class", "Next&nbsp;Class"] * 2)
        files[path] = re.sub('(?<=html">)[^<]+', lambda _, each=labels: next(each), files[path])
    packages = {f"p{n}.html": page(f"Package {n}", f"<p>Holds {n} boats") for n in range(4)}
    build(files | packages)
    assert ranked("prev class") == []


def test_what_was_folded_is_printed(build):
    files = skiff.site(folder="1.9/") | skiff.site(folder="1.10/")
    printed = build(files | {"1.10/print.html": page("Skiff", WHOLE)}).stdout
    assert printed.endswith(
        "Folded under the pages that they repeat:\n"
        "  1.10/print.html, under 1.10/clients.html and 7 more\n"
        "  9 pages of 1.9/, under 1.10/\n"
    )


def test_a_meta_description_that_a_few_pages_share_finds_each(build, ranked):
    head = '<meta name=description content="Waterproof">'
    build(skiff.site() | {f"{n}.html": page(f"Jacket {n}", "A coat", head) for n in range(4)})
    assert len(ranked("waterproof")) == 4


def test_synonyms_are_remembered_and_read_again(publish, found, tmp_path):
    file = tmp_path / "synonyms.txt"
    file.write_text("heron, egret", "utf-8-sig")
    publish("--synonyms", file, a="An egret", b="A tern")
    assert found("heron") == ["a.html"]
    file.write_text("heron => tern")
    assert "0 indexed" in publish().stdout
    assert found("heron") == ["b.html"]
    for text, encoding, cause in ("a, b", "utf-16", "not UTF-8"), ("a, b\n=> c", "utf-8", "line 2"):
        file.write_text(text, encoding)
        assert cause in publish().stderr
    file.unlink()
    assert "Keeping the last synonyms" in publish("--rebuild").stderr
    assert found("heron") == ["b.html"]
    publish("--synonyms", "")
    assert found("heron") == []
