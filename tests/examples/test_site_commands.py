import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import click
import pytest

from examples.site_search.files import LARGEST_PAGE_MB
from tests.support import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


@pytest.fixture
def found(command):
    def paths(query):
        results = json.loads(command("search", query, "--json").stdout)["results"]
        return sorted(result["path"] for result in results)

    return paths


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
    command("index", site)
    assert found("egret heron curlew") == ["a.html"]
    command("index", site, "--include", "main", "--exclude", "nav")
    assert (found("heron"), found("egret OR curlew")) == (["a.html"], [])
    assert command("index", site).stdout.startswith("0 indexed, 1 unchanged")
    command("index", site, "--include", "")
    assert (found("egret"), found("curlew")) == (["a.html"], [])


@pytest.mark.parametrize("query", ["where is the heron?", "her*", "note: heron's", "birds heron"])
def test_queries_as_people_type_them(site, command, found, query):
    (site / "a.html").write_text("<title>Birds</title>Note where the heron's nest is")
    command("index", site)
    assert found(query) == ["a.html"]


def test_workers_that_get_only_empty_pages_lose_nothing(site, command, found):
    for number in range(45):
        (site / f"{number}.html").write_text("")
    (site / "last.html").write_text("heron")
    command("index", site, "--processes", 2)
    assert found("heron") == ["last.html"]
    assert command("index", site).stdout.startswith("0 indexed, 46 unchanged")


@posix_only
def test_bad_files_are_named_and_the_rest_indexed(site, command, found, monkeypatch):
    def read_bytes(path, read=Path.read_bytes):
        if path.name == "locked.html":  # Permissions don't stop root.
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    for path in site / "good.html", site / "locked.html", site.parent / "secret.html":
        path.write_text("heron")
    (site / "outside.html").symlink_to(site.parent / "secret.html")
    (site / "broken.html").symlink_to("nowhere")
    (site / "binary.html").write_bytes(b"\x1f\x8b\x08\0\0")
    os.mkfifo(site / "pipe.html")
    with (site / "huge.html").open("wb") as huge:
        huge.truncate(LARGEST_PAGE_MB * 2**20 + 1)

    result = command("index", site)
    assert result.stdout == "1 indexed, 0 unchanged, 0 removed, 6 skipped\n"
    for line in (
        "locked.html: Permission denied",
        "huge.html: it is over 64 MB",
        "binary.html: it is binary",
        *(f"{name}.html: it is not a regular file" for name in ("outside", "broken", "pipe")),
    ):
        assert f"Skipped {line}" in result.stderr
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


@posix_only
@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_the_last_index(site, location, command, found, how, processes):
    (site / "old.html").write_text("heron")
    command("index", site)
    (site / "old.html").unlink()
    for number in range(100):
        (site / f"{number}.html").write_text("<p>egret wades" * 20_000)

    arguments = ["index", site, "--index", location, "--processes", str(processes)]
    program = [sys.executable, "-m", "examples.site_search", *arguments]
    with subprocess.Popen(program, cwd=ROOT, stderr=subprocess.PIPE, process_group=0) as run:
        sign_of_work = "*.tmp/*" if processes == 1 else "batches-*/*/*.tmp/*"
        while run.poll() is None and not any(location.glob(sign_of_work)):
            time.sleep(0.01)
        send = os.killpg if how == "SIGINT" else os.kill  # Ctrl-C reaches the workers too.
        send(run.pid, getattr(signal, how))
        run.stderr.read()  # This ends when the workers have ended too.
    assert (found("heron"), found("egret")) == (["old.html"], [])

    for path in site.iterdir():
        path.write_text("curlew")
    assert command("index", site).stdout.startswith("100 indexed, 0 unchanged, 1 removed")


def test_terminal_snippets_are_coloured_and_hold_no_control_characters(site, command):
    (site / "a.html").write_text("<title>Birds&#27;[2J</title><main>A &lt;heron&#27;[2J</main>")
    command("index", site, "--include", "main")
    printed = command("search", "heron", color=True).stdout
    assert f"A <{click.style('heron', fg='yellow', bold=True)}\ufffd[2J" in printed
    assert "\x1b[2J" not in printed


def test_mistakes_get_a_message(site, command):
    assert "there is no index" in command("search", "heron").stderr
    assert "there is no index" in command("serve").stderr
    assert "does not exist" in command("index", site / "nowhere").stderr
    assert (
        "--exclude: unsupported selector 'a >'" in command("index", site, "--exclude", "a >").stderr
    )
    command("index", site)
    assert "Type a word" in command("search").stderr
    assert command("search", "heron").stdout == "0 found\n"


def test_a_folder_of_the_users_beside_the_index_is_left_alone(site, location, command):
    (site / "a.html").write_text("heron")
    (location / "batches").mkdir(parents=True)
    (location / "batches/notes.txt").write_text("mine")
    command("index", site, "--processes", 2)
    assert (location / "batches/notes.txt").read_text() == "mine"
