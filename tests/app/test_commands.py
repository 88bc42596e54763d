import json
import os
import re
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from flask import Flask

from examples.site_search import __main__ as demo
from tests.support import make_link, run_python
from whoosh_htmlstrip.__main__ import main
from whoosh_htmlstrip.app.commands import commands
from whoosh_htmlstrip.app.files import LARGEST_PAGE_MB
from whoosh_htmlstrip.app.site import Site
from whoosh_htmlstrip.app.unlisted import why_unlisted


def test_html_files_in_any_case_are_indexed(site, command, found):
    (site / "sub").mkdir()
    for name in "a.html", "b.HTM", "sub/c d.Xhtml", "e.txt":
        (site / name).write_text("<p>heron")
    assert command("index", site).stdout == "3 indexed, 0 unchanged, 0 removed, 0 skipped\n"
    assert found("herons") == ["a.html", "b.HTM", "sub/c d.Xhtml"]


@pytest.mark.parametrize("processes", [1, 2])
def test_a_second_run_updates_only_what_changed(site, command, found, processes):
    for name in "same", "changed", "deleted":
        (site / f"{name}.html").write_text("<p>heron")
    command("index", site)
    (site / "changed.html").write_text("<p>an egret")
    (site / "new.html").write_text("<p>egret")
    (site / "deleted.html").unlink()
    result = command("index", site, "--processes", processes)
    assert result.stdout == "2 indexed, 1 unchanged, 1 removed, 0 skipped\n"
    assert (found("heron"), found("egret")) == (["same.html"], ["changed.html", "new.html"])


def test_new_selectors_apply_to_unchanged_files(site, command, found):
    (site / "a.html").write_text("egret<main>heron<nav>curlew</nav></main>")
    command("index", site, "--include", "")
    assert found("egret heron curlew") == ["a.html"]
    command("index", site, "--include", "main", "--exclude", "nav")
    assert (found("heron"), found("egret OR curlew")) == (["a.html"], [])
    assert command("index", site).stdout.startswith("0 indexed, 1 unchanged")
    command("index", site, "--include", "")
    assert (found("egret"), found("curlew")) == (["a.html"], [])
    command("index", site, "--include", "auto")
    assert (found("egret"), found("heron"), found("curlew")) == (["a.html"], ["a.html"], [])


def test_workers_that_get_only_empty_pages_lose_nothing(site, command, found):
    for number in range(45):
        (site / f"{number}.html").write_text("")
    (site / "last.html").write_text("heron")
    command("index", site, "--processes", 2)
    assert found("heron") == ["last.html"]
    assert command("index", site).stdout.startswith("0 indexed, 46 unchanged")


def test_bad_files_are_named_and_the_rest_indexed(site, command, found, monkeypatch):
    def read_bytes(path, read=Path.read_bytes):
        if path.name == "locked.html":  # Permissions don't stop root.
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    for path in site / "good.html", site / "locked.html":
        path.write_text("heron")
    (site / "binary.html").write_bytes(b"\x1f\x8b\x08\0\0")
    with (site / "huge.html").open("wb") as huge:
        huge.truncate(LARGEST_PAGE_MB * 2**20 + 1)

    result = command("index", site)
    assert result.stdout == "1 indexed, 0 unchanged, 0 removed, 3 skipped\n"
    for line in (
        "locked.html: Permission denied",
        "huge.html: it is over 16 MB",
        "binary.html: it is binary",
    ):
        assert f"Skipped {line}" in result.stderr
    assert found("heron") == ["good.html"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX pipes and links")
def test_only_regular_files_inside_the_folder_are_read(site, publish, found):
    (site.parent / "secret.html").write_text("heron")
    (site / "outside.html").symlink_to(site.parent / "secret.html")
    (site / "broken.html").symlink_to("nowhere")
    os.mkfifo(site / "pipe.html")
    result = publish(good="heron")
    assert result.stdout == "1 indexed, 0 unchanged, 0 removed, 3 skipped\n"
    for name in "outside", "broken", "pipe":
        assert f"Skipped {name}.html: it is not a regular file" in result.stderr
    assert found("heron") == ["good.html"]


@pytest.mark.parametrize(
    ("word", "declared", "encoding"),
    [
        ("café", "", "utf-8-sig"),
        ("café", "utf-8", "utf-16"),
        ("café", "windows-1252", "cp1252"),
        ("café", "iso-8859-1", "cp1252"),
        ("café", "", "cp1252"),
        ("灯台", "Shift_JIS", "shift_jis"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(site, command, word, declared, encoding):
    body = f"<title>{word}</title>\n<h2 id=a>One\ntwo</h2>\n<p>The “{word}” is\nopen.\n"
    (site / "clean.html").write_bytes(body.encode())
    declaration = f'<meta charset="{declared}">' if declared else ""
    (site / "saved.html").write_text(declaration + body, encoding, newline="\r\n")
    command("index", site)
    clean, saved = (
        [result["title"], *((s["text"], s["matches"], s["heading"]) for s in result["snippets"])]
        for result in json.loads(command("search", word, "--json").stdout)["results"]
    )
    assert clean == saved


def test_terminal_snippets_are_coloured_and_hold_no_control_characters(site, command):
    (site / "a.html").write_text("<title>Birds&#27;[2J</title><main>A &lt;heron&#27;[2J</main>")
    command("index", site, "--include", "main")
    printed = command("search", "heron", color=True).stdout
    assert f"A <{click.style('heron', fg='yellow', bold=True)}\ufffd[2J" in printed
    assert "\x1b[2J" not in printed


def test_a_terminal_that_lacks_a_letter_gets_a_question_mark(publish, location):
    publish(a="<title>Café 灯台</title>heron")
    printed = CliRunner("cp1252").invoke(commands, ["search", "heron", "--index", str(location)])
    assert printed.stdout.startswith("Café ??  a.html")


def test_mistakes_get_a_message(site, command):
    assert "there is no index" in command("search", "heron").stderr
    assert "there is no index" in command("serve").stderr
    assert "does not exist" in command("index", site / "nowhere").stderr
    assert re.search("--exclude: .*:hover", command("index", site, "--exclude", "a:hover").stderr)
    (site / "a.html").write_text("egret")
    command("index", site)
    assert "Type a word" in command("search").stderr
    assert command("search", "heron").stdout == "0 found\n"


@pytest.mark.parametrize("main", ["<main>heron</main>", "<div role=main>heron</div>"])
def test_text_outside_the_main_content_is_indexed_too(publish, found, main):
    publish(marked=f"<title>Birds</title><div>egret</div>{main}", plain="<div>egret</div>heron")
    assert found("heron") == ["marked.html", "plain.html"]
    assert (found("egret"), found("birds")) == (["marked.html", "plain.html"], ["marked.html"])


@pytest.mark.parametrize("sign", ["¶", "&para;", "#", " § ", "<span>🔗</span>"])
def test_permalink_signs_are_dropped(publish, answer, sign):
    publish(a=f"<h1 id=c>Herons in C#<a href=#c>{sign}</a></h1><p>They wade.")
    (result,) = answer("herons")["results"]
    assert result["title"] == result["snippets"][0]["heading"] == "Herons in C#"
    assert not re.search("[¶§🔗]|# ?#", result["snippets"][0]["text"])


def test_redirect_stubs_and_noindex_pages_are_counted_and_left_out(publish, found):
    essay = "The heron waits. " * 10
    result = publish(
        stub='<meta http-equiv="Refresh" content="0; URL=a.html"><p>The heron has moved.',
        wordy=f"<meta http-equiv=refresh content='5;url=a.html'>{essay}<a href=a.html>Go</a>",
        private='<meta name="ROBOTS" content="nofollow,NoIndex">heron',
        live="<meta http-equiv=refresh content=60>heron",
        fallback="<noscript><meta http-equiv=refresh content='0;url=a.html'></noscript>heron",
        photos="<meta name=robots content='noimageindex, max-image-preview:none'>heron",
        essay=f"<meta http-equiv=refresh content='600;url=a.html'>{essay}",
    )
    assert result.stdout == "4 indexed, 0 unchanged, 0 removed, 3 skipped (1 noindex, 2 redirect)\n"
    assert found("heron") == ["essay.html", "fallback.html", "live.html", "photos.html"]
    publish(live="<meta name=robots content=none>heron")
    assert "live.html" not in found("heron")


def test_many_small_updates_leave_few_segments(publish, location, found):
    for number in range(20):
        result = publish(**{f"p{number}": f"<h1>Heron</h1>w{number}"})
        assert result.stdout == f"1 indexed, {number} unchanged, 0 removed, 0 skipped\n"
        assert len(list(location.glob("*.seg"))) <= 4
    assert [found(f"w{number} ") for number in range(20)] == [[f"p{n}.html"] for n in range(20)]


def test_pages_around_a_deleted_one_keep_their_own_sections(site, publish, answer):
    publish(**{name: f"<title>Birds</title><h2>One {name}</h2><h2>Two</h2>" for name in "abcde"})
    (site / "b.html").unlink()
    publish(e="<title>Birds</title>")
    results = answer("birds")["results"]
    assert sorted((r["path"], [s["text"] for s in r["snippets"]]) for r in results) == [
        ("a.html", ["One a"]),
        ("c.html", ["One c"]),
        ("d.html", ["One d"]),
        ("e.html", []),
    ]


def test_json_has_spans_in_the_pages_source(publish, answer):
    passage = "A caf&eacute; for <b>heron</b> watchers"
    source = (
        f"<nav>x</nav><main><div><h2 id=a>A</h2>b<h2 id=eat>Food</h2><p class=ad>Buy<p>{passage}"
    )
    publish("--exclude", ".ad", a=f"<html lang=en-GB><title>Herons</title>{source}")
    page = answer("heron")
    assert {key: page[key] for key in ("total", "number", "last_number", "did_you_mean")} == {
        "total": 1,
        "number": 1,
        "last_number": 1,
        "did_you_mean": None,
    }
    (result,) = page["results"]
    assert (result["title"], result["title_matches"], result["lang"]) == (
        "Herons",
        [[0, 6]],
        "en-GB",
    )
    (snippet,) = result["snippets"]
    assert (snippet["heading"], snippet["anchor"]) == ("Food", "eat")
    assert snippet["text"] == "Food · A café for heron watchers"
    assert snippet["matches"] == [[18, 23]]
    start, end = snippet["source_span"]
    assert (
        f"<html lang=en-GB><title>Herons</title>{source}"[start:end]
        == f"Food</h2><p class=ad>Buy<p>{passage}"
    )


def test_selectors_outlast_a_move_a_new_link_and_an_empty_run(site, command, found):
    (site / "a.html").write_text("heron<nav>egret</nav>")
    assert "Keeping" not in command("index", site, "--exclude", "nav").stderr
    moved = site.rename(site.with_name("moved"))
    result = command("index", moved)
    assert result.stdout.startswith("0 indexed, 1 unchanged")
    assert (
        result.stderr
        == f"Keeping --exclude 'nav', as for {str(site)!r}. Give it anew to change it.\n"
    )

    site.mkdir()
    assert command("index", site).exit_code == 1
    (site / "b.html").write_text("heron<nav>egret</nav>")
    command("index", site)
    assert (found("heron"), found("egret")) == (["b.html"], [])
    command("index", site, "--exclude", "")
    assert found("egret") == ["b.html"]


def test_a_flag_that_is_given_twice_takes_both_selectors(publish, found):
    publish("--exclude", "nav", "--exclude", "footer", a="heron<nav>egret</nav><footer>snipe")
    assert (found("heron"), found("egret OR snipe")) == (["a.html"], [])


def test_a_page_that_reloads_itself_is_no_redirect(publish, found):
    source = "<meta http-equiv=refresh content='300; url=./status.html?again'>All is well"
    publish(**{"now/status": source, "old": source})
    assert found("well") == ["now/status.html"]


def test_an_edit_that_keeps_a_files_size_and_time_is_read(site, publish, found):
    publish(a="heron", b="heron")
    before = (site / "a.html").stat()
    (site / "a.html").write_text("egret")
    os.utime(site / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.utime(site / "b.html", ns=(0, 0))
    assert publish().stdout.startswith("1 indexed, 1 unchanged")
    assert found("egret") == ["a.html"]


def test_a_run_that_finds_nothing_new_writes_nothing(site, location, publish, found):
    (site / "binary.html").write_bytes(b"\0")
    publish(a="heron", stub="<meta http-equiv=refresh content='0;url=a.html'>")
    before = sorted(location.iterdir())
    assert publish().stdout == "0 indexed, 1 unchanged, 0 removed, 2 skipped (1 redirect)\n"
    assert sorted(location.iterdir()) == before
    assert publish(stub="egret").stdout == "1 indexed, 1 unchanged, 0 removed, 1 skipped\n"
    assert found("egret") == ["stub.html"]


def test_a_page_that_can_no_longer_be_read_is_dropped(publish, found):
    publish(a="heron", b="egret")
    assert publish(a="\0").stdout == "0 indexed, 1 unchanged, 0 removed, 1 skipped\n"
    assert found("heron") == []
    assert publish(a="heron").stdout.startswith("1 indexed")


def test_rebuild_reads_every_page(publish):
    publish(a="heron")
    assert publish("--rebuild").stdout == "1 indexed, 0 unchanged, 0 removed, 0 skipped\n"


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ("<meta name=robots content=follow><meta name=robots content=noindex>", "noindex"),
        ("<meta content='NONE' name = ' Robots '>", "noindex"),
        ("<meta name=robots content='max-snippet: -1 noindex'>", "noindex"),
        ("<meta name=robots content='max-image-preview: none'>", None),
        ("<meta name=robots content='max-image-preview :none, index'>", None),
        ("<meta name=robots content=all><meta name=note content=noindex>", None),
        ("<!-- <meta name=robots content=noindex> -->", None),
        ("<script>'<meta name=robots content=noindex>'</script>", None),
        ("<meta http-equiv=refresh content='0 url=a.html'>", "redirect"),
        ("<meta http-equiv=refresh content='0.5 , a.html'>", "redirect"),
        ("<meta content=\"0;URL = 'a.html'\" http-equiv=REFRESH>", "redirect"),
        ("<meta http-equiv=refresh content='60 '>", None),
        ("<meta http-equiv=refresh content='60; url='>", None),
    ],
)
def test_robots_and_refresh_tags(head, reason):
    assert why_unlisted(f"{head}<p>Herons", Site()) == reason


def test_a_page_and_a_link_to_it_are_listed_once(site, publish, found):
    (site / "notes.txt").write_text("egret")
    for link, target in {
        "a": "page.html",
        "z": "a.html",
        "m": "notes.txt",
        "n": "notes.txt",
    }.items():
        make_link(site / f"{link}.html", target)
    assert publish(page="heron").stdout == "2 indexed, 0 unchanged, 0 removed, 3 skipped (3 link)\n"
    assert (found("heron"), found("egret")) == (["page.html"], ["m.html"])


def test_the_terminal_tells_of_corrections_and_missing_words(publish, command):
    publish(a="A heron wades", b="An egret")
    corrected = command("search", "herno")
    assert corrected.stdout.endswith("1 found, page 1 of 1\n")
    assert corrected.stderr == "Showing results for: heron\n"
    assert command("search", '"herno"').stderr == 'Did you mean: "heron"\n'
    assert "A heron wades\n  Missing: egret\n" in command("search", "heron", "egret").stdout
    assert "no words" in command("search", "(...)").stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--base-url", "docs.example.org"], "a base URL is like"),
        (["--base-url", "/docs/", "--trust"], "--base-url serves none"),
        (["--exclude", "nav"], "--exclude applies to indexing"),
        (["--rebuild"], "needs a FOLDER"),
    ],
)
def test_flags_that_serve_cant_use(command, flags, message):
    result = command("serve", *flags)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("module", ["whoosh_htmlstrip", "examples.site_search"])
def test_search_imports_no_flask(publish, location, module):
    publish(a="heron")
    program = f"""import atexit, runpy, sys
atexit.register(lambda: print("flask" in sys.modules))
runpy.run_module("{module}", run_name="__main__")"""
    printed = run_python("-c", program, "search", "heron", "--index", location)
    assert printed.endswith("1 found, page 1 of 1\nFalse\n")


def test_without_its_extra_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "w3lib", None)
    with pytest.raises(SystemExit, match=r'needs w3lib\. .*"whoosh-htmlstrip\[app\]"'):
        main()


def test_the_library_imports_nothing_of_the_extra():
    program = (
        "import sys, whoosh_htmlstrip.app; print({'click', 'flask', 'w3lib'} & {*sys.modules})"
    )
    assert run_python("-c", program) == "set()\n"


def test_the_demo_serves_its_pages_and_offers_searches_that_find_some(monkeypatch, capsys):
    def run(app, *, host, port, **options):
        client = app.test_client()
        links = re.findall(r'href="(/\?q=[^"]+)"', client.get("/").text)
        served.append((host, port, ["<article" in client.get(link).text for link in links]))

    served = []
    monkeypatch.setattr(Flask, "run", run)
    monkeypatch.setattr(sys, "argv", ["demo", "--port", "8123"])
    demo.main()
    assert served == [("127.0.0.1", 8123, [True] * len(demo.SUGGESTIONS))]
    sys.argv.append("serve")
    with pytest.raises(SystemExit):
        demo.main()
    assert "goes after `serve`" in capsys.readouterr().err


def test_serve_indexes_its_folder_first(site, command, found, monkeypatch):
    def run(app, *, host, port, **options):
        (result,) = app.test_client().get("/-/search.json?q=heron").json["results"]
        served.append((host, port, app.config["BASE_URL"], result["path"]))

    served = []
    monkeypatch.setattr(Flask, "run", run)
    (site / "a.html").write_text("heron<nav>egret</nav>")
    command("serve", site, "--exclude", "nav", "--port", 8123, "--base-url", "/docs")
    assert (served, found("egret")) == ([("127.0.0.1", 8123, "/docs/", "a.html")], [])


def test_a_folder_that_cant_be_listed_is_named(site, publish, monkeypatch):
    def scandir(path, scandir=os.scandir):  # Permissions don't stop root.
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir)
    result = publish(**{"a": "heron", "shut/b": "egret"})
    assert f"Skipped {site / 'shut'}: Permission denied" in result.stderr
    assert result.stdout == "1 indexed, 0 unchanged, 0 removed, 1 skipped\n"


def test_an_edited_page_is_indexed_once(publish):
    publish(a="heron", b="egret")
    assert publish(a="snipe").stdout.startswith("1 indexed, 1 unchanged")
    assert publish().stdout.startswith("0 indexed, 2 unchanged")


def test_windows_does_not_turn_a_prefix_into_file_names(monkeypatch):
    given = {}
    monkeypatch.setattr("click.Command.main", lambda group, **options: given.update(options))
    main()
    assert given == {"windows_expand_args": False}


def test_a_bad_line_of_synonyms_is_named_before_anything_is_written(publish, location, tmp_path):
    (tmp_path / "synonyms.txt").write_text("a, b\nc => d => e")
    result = publish("--synonyms", tmp_path / "synonyms.txt", a="heron")
    assert re.search(r"synonyms\.txt: .*line 2", result.stderr)
    assert not location.exists()


def test_search_shows_where_a_snippet_is_cut(publish, command):
    publish(a=f"<p>{'far ' * 99} heron {'away ' * 99}", b="<p>egret")
    cut, whole = (command("search", word).stdout.splitlines()[1] for word in ("heron", "egret"))
    assert (cut[:7], cut[-6:], whole) == ("  … far", "away …", "  egret")
