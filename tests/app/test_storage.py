"""Whatever goes wrong, the last index stays whole and the user gets one plain message."""

import errno
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
import time
import types

import pytest
from whoosh import index
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import FileStorage

from tests.app.test_upgrade import unpack
from tests.support import ROOT, files_in
from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.app import create_app, files
from whoosh_htmlstrip.core.internals import commits
from whoosh_htmlstrip.page_index.store.folder import IndexFolder

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")


def only_message(result):
    assert result.exit_code == 1
    (line,) = [
        line
        for line in result.stderr.splitlines()
        if not line.startswith(("Indexing", "Upgrading"))
    ]
    return line


@pytest.fixture
def before_a_long_run(site, location, publish):
    publish(old="heron")
    (site / "old.html").unlink()
    for number in range(40):
        (site / f"{number}.html").write_text("egret wades " * 15_000)
    return files_in(location)


def start_indexing(site, location, processes, **options):
    arguments = ["index", site, "--index", location, "--processes", str(processes)]
    program = [sys.executable, "-m", "whoosh_htmlstrip", *arguments]
    # A shell ignores Ctrl-C for its background jobs, and a child would inherit that from us.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(program, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)
    finally:
        signal.signal(signal.SIGINT, before)


def is_at_work(location):
    return any(location.glob("*.building/*/*.tmp"))


def test_the_users_files_beside_the_index_are_left_alone(location, publish):
    theirs = ["batches/notes.txt", "MAIN.tmp/a", "MAIN_notes.txt", "_MAIN_plan.txt"]
    theirs += ["MAIN_overview.building/a"]
    for name in theirs:
        (location / name).parent.mkdir(parents=True, exist_ok=True)
        (location / name).write_text("mine")
    publish("--processes", 2, a="heron", b="egret")
    publish(a="curlew")
    publish("--rebuild")
    assert [(location / name).read_text() for name in theirs] == ["mine"] * 5


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run(before_a_long_run, site, location, command, found, how, processes):
    if how == "SIGINT" and not hasattr(os, "killpg"):
        pytest.skip("needs POSIX process groups")
    group = {"process_group": 0} if how == "SIGINT" else {}
    with start_indexing(site, location, processes, **group) as run:
        while run.poll() is None and not is_at_work(location):
            time.sleep(0.01)
        if how == "SIGINT":
            os.killpg(run.pid, signal.SIGINT)  # Ctrl-C reaches the workers too.
        else:
            run.kill()
        run.stderr.read()  # This ends when the workers have ended too.
    assert (found("heron"), found("egret")) == (["old.html"], [])
    assert how == "SIGKILL" or files_in(location) == before_a_long_run

    for path in site.iterdir():
        path.write_text("curlew")
    assert command("index", site).stdout.startswith("40 indexed, 0 unchanged, 1 removed")
    assert sorted(path.suffix for path in location.iterdir()) == ["", ".seg", ".toc"]


def test_a_killed_worker(before_a_long_run, site, location, command):
    def kill_one():
        while not (is_at_work(location) and multiprocessing.active_children()):
            time.sleep(0.01)
        multiprocessing.active_children()[0].kill()

    threading.Thread(target=kill_one, daemon=True).start()
    assert "a worker stopped early" in only_message(command("index", site, "--processes", 2))
    assert files_in(location) == before_a_long_run
    assert not multiprocessing.active_children()


@posix_only
@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("room", [100, 20_000])
def test_a_disk_that_takes_no_more(site, location, publish, processes, room):
    import resource

    publish(old="heron")
    before = files_in(location)
    for name in "ab":
        (site / f"{name}.html").write_text(" ".join(f"w{number}" for number in range(2000)))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with start_indexing(site, location, processes, preexec_fn=limit) as run:
        printed = run.stderr.read().removeprefix("Indexing\n")
    assert run.returncode == 1
    assert printed.startswith(f"Error: can't write the index in {location}: ")
    assert printed.count("\n") == 1
    assert files_in(location) == before


def test_a_disk_that_fills_at_the_last_step(location, publish, monkeypatch):
    publish(old="heron")
    before = files_in(location)

    def move(file, folder, move=commits.move_durably):
        if file.suffix == ".toc":
            raise OSError(errno.ENOSPC, "No space left on device")
        move(file, folder)

    monkeypatch.setattr(commits, "move_durably", move)
    assert "No space left" in only_message(publish(new="egret"))
    assert files_in(location) == before


def test_a_first_run_that_fails_leaves_nothing(location, publish, monkeypatch):
    def move(file, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(commits, "move_durably", move)
    assert "No space left" in only_message(publish(new="egret"))
    assert files_in(location) == {}


def test_the_index_names_no_module_of_the_app(location, publish):
    publish(a="heron")
    (table,) = location.glob("*.toc")
    assert b"whoosh_htmlstrip.app" not in table.read_bytes()


def test_a_second_writer_is_turned_away(location, publish):
    store = IndexFolder(location)
    with store.locked(0), store.scratch() as scratch:
        assert "this thread is writing to" in only_message(publish(a="heron"))
        assert scratch.exists()


DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:200]),
    "zeroed": lambda file: file.write_bytes(
        (data := file.read_bytes())[:12] + bytes(len(data) // 2) + data[12 + len(data) // 2 :]
    ),
}


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("suffix", [".seg", ".toc"])
@pytest.mark.parametrize("release", ["1.0", "1.1", "this"])
def test_a_damaged_index(site, location, command, publish, found, release, suffix, how):
    publish(a="heron") if release == "this" else unpack(release, location)
    for file in location.glob(f"*{suffix}"):
        DAMAGE[how](file)
    before = files_in(location)
    for arguments in ("search", "heron"), ("index", site):
        message = only_message(command(*arguments))
        assert f"the index in {location} is damaged" in message
        assert "--rebuild" in message
        assert "delete" not in message
    response = create_app(location).test_client().get("/?q=heron")
    assert (response.status_code, "is damaged" in response.text) == (503, True)
    assert files_in(location) == before

    if release != "this" or suffix == ".toc":
        assert "has lost its flags" in only_message(publish("--rebuild"))
        assert files_in(location) == before
    rebuilt = publish("--rebuild", "--skip", "", a="egret")
    assert rebuilt.stdout.startswith("1 indexed, 0 unchanged")
    assert found("egret") == ["a.html"]
    assert not any(name.endswith((".seg", ".toc")) for name in files_in(location).keys() & before)


@pytest.mark.parametrize("how", DAMAGE)
def test_a_rebuild_keeps_the_flags_when_a_segment_is_damaged(location, publish, found, how):
    publish("--exclude", "nav", "--skip", "pay*", a="heron<nav>egret</nav>", pay="salary")
    DAMAGE[how](*location.glob("*.seg"))
    assert publish("--rebuild").exit_code == 0
    assert (found("heron"), found("egret OR salary")) == (["a.html"], [])


def test_a_damaged_index_of_1_3_keeps_its_selectors_and_asks_for_the_rest(location, publish, found):
    unpack("1.3", location)
    for file in location.glob("*.seg"):
        DAMAGE["emptied"](file)
    assert "has lost its flags" in only_message(publish("--rebuild", pay="salary"))
    publish("--rebuild", "--skip", "pay*", a="heron<footer>egret</footer>")
    assert (found("heron"), found("egret OR salary")) == (["a.html"], [])


@pytest.mark.parametrize("flags", [[], ["--rebuild"], ["--include", "p"]])
def test_a_run_keeps_what_a_program_has_set(location, publish, found, flags):
    publish(a="<p>heron <i>egret</i>")
    with PageIndex(location) as pages:
        with pages.rewriter(fields=pages.fields | {"memo": TEXT}, exclude="i") as writer:
            writer.set_synonyms("heron, crane")
            writer.notes = {"site": "example.org"}
        publish(*flags, b="<p>curlew")
        assert (found("crane"), found("egret")) == (["a.html"], [])
        assert (pages.notes, "memo" in pages.fields) == ({"site": "example.org"}, True)
    assert create_app(location).test_client().get("/?q=heron").status_code == 200


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory")])
def test_running_out_of_memory(location, publish, monkeypatch, error):
    def move(file, folder):
        raise error

    publish(old="heron")
    before = files_in(location)
    monkeypatch.setattr(commits, "move_durably", move)
    assert "not enough memory" in only_message(publish(new="egret"))
    assert files_in(location) == before


def test_a_run_that_another_overtakes_is_turned_away(publish, found, monkeypatch):
    def find_pages(*arguments):
        monkeypatch.setattr(files, "find_pages", real)
        publish("--exclude", "nav")
        return real(*arguments)

    publish(a="heron<nav>egret</nav>")
    real = files.find_pages
    monkeypatch.setattr(files, "find_pages", find_pages)
    assert "another process is writing" in only_message(publish(b="curlew"))
    publish()
    assert found("egret") == []


def test_a_programs_own_pages_are_never_replaced(site, location, command, found):
    with PageIndex(location) as pages, pages.writer() as writer:
        writer.put("help/1", "heron")
    for flags in [], ["--rebuild"]:
        assert "is another program's" in only_message(command("index", site, *flags))
    assert found("heron") == ["help/1"]


def test_damage_that_shows_only_when_a_word_is_read(site, location, command, publish):
    publish(a="<title>heron</title>")
    (file,) = location.glob("*.seg")
    before, _, after = file.read_bytes().partition(b"W3Bl")  # The first word's postings.
    file.write_bytes(before + bytes(20) + after[16:])
    for arguments in ("search", "heron"), ("index", site):
        assert "is damaged" in only_message(command(*arguments))


def test_another_programs_index(site, location, command):
    location.mkdir()
    with index.create_in(str(location), Schema(note=TEXT(stored=True))).writer() as writer:
        writer.add_document(note="heron")
    before = files_in(location)
    for arguments in ("search", "heron"), ("index", site), ("index", site, "--rebuild"), ("serve",):
        assert "is another program's" in only_message(command(*arguments))
    assert files_in(location) == before


@pytest.mark.parametrize("kind", ["Whoosh", "PageIndex"])
def test_another_programs_damaged_index(site, location, command, kind):
    if kind == "Whoosh":
        location.mkdir()
        with index.create_in(str(location), Schema(note=TEXT)).writer() as writer:
            writer.add_document(note="heron")
    else:
        with PageIndex(location) as pages, pages.writer() as writer:
            writer.put("help/1", "heron")
    DAMAGE["cut"](*location.glob("*.seg"))
    before = files_in(location)
    assert "is another program's" in only_message(command("index", site, "--rebuild"))
    assert files_in(location) == before


@pytest.mark.parametrize("has_module", [False, True])
def test_another_programs_index_whose_classes_we_lack(
    site, location, command, monkeypatch, has_module
):
    theirs = types.ModuleType("theirs")
    theirs.Field = type("Field", (TEXT,), {"__module__": "theirs"})
    location.mkdir()
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "theirs", theirs)
        with index.create_in(str(location), Schema(note=theirs.Field())).writer() as writer:
            writer.add_document(note="heron")
    if has_module:  # As `__main__` is there, without the classes of another script.
        monkeypatch.setitem(sys.modules, "theirs", types.ModuleType("theirs"))
    before = files_in(location)
    for arguments in ("search", "heron"), ("index", site, "--rebuild"):
        assert re.search("another program's: .*'theirs'", only_message(command(*arguments)))
    assert files_in(location) == before


@pytest.mark.parametrize("opened_so_far", range(3))
def test_a_commit_between_any_two_steps_of_a_search(location, publish, monkeypatch, opened_so_far):
    publish(a="heron")
    steps = iter(range(100))

    def open_file(self, name, open_file=FileStorage.open_file, **options):
        if next(steps) == opened_so_far:
            publish(a="a second heron")
        return open_file(self, name, **options)

    monkeypatch.setattr(FileStorage, "open_file", open_file)
    assert "a second" in create_app(location).test_client().get("/?q=heron").text


def test_an_index_that_whoosh_has_optimized_is_updated(location, publish, found):
    publish("--exclude", "nav", "--processes", 2, a="heron", b="egret", c="curlew")
    index.open_dir(str(location)).optimize()
    assert publish(a="snipe<nav>heron</nav>").stdout.startswith("1 indexed, 2 unchanged")
    assert (found("snipe OR egret"), found("heron")) == (["a.html", "b.html"], [])


def test_whoosh_reads_what_we_write(location, publish):
    words = [f"w{number % 7}" for number in range(500)]
    publish(a="".join(f"<h2>{word}</h2><p>low <a href=x>tide</a> -v" for word in words))
    with index.open_dir(str(location)).searcher() as searcher:
        assert len(searcher.find("body", '"low tide" w3', limit=5)) == words.count("w3")
        assert searcher.frequency("body", "tide") == pytest.approx(500 * 0.3)
        assert searcher.doc_frequency("section_symbols", "-v") == 500
        assert searcher.document(path="a.html")["page_entry"]["title"] == "a.html"
