"""Whatever goes wrong, the last index stays whole and the user gets one plain message."""

import errno
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
import zipfile

import pytest
from whoosh import index
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import FileStorage

from examples.site_search import storage
from examples.site_search.segments import MappedStorage, segment_writer
from examples.site_search.web import create_app
from tests.support import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")


def files_in(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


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
        (site / f"{number}.html").write_text("<p>egret wades" * 20_000)
    return files_in(location)


def start_indexing(site, location, processes, **options):
    arguments = ["index", site, "--index", location, "--processes", str(processes)]
    program = [sys.executable, "-m", "examples.site_search", *arguments]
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
    for name in theirs:
        (location / name).parent.mkdir(parents=True, exist_ok=True)
        (location / name).write_text("mine")
    publish("--processes", 2, a="heron", b="egret")
    publish(a="curlew")
    assert [(location / name).read_text() for name in theirs] == ["mine"] * 4


@posix_only
@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run(before_a_long_run, site, location, command, found, how, processes):
    with start_indexing(site, location, processes, process_group=0) as run:
        while run.poll() is None and not is_at_work(location):
            time.sleep(0.01)
        send = os.killpg if how == "SIGINT" else os.kill  # Ctrl-C reaches the workers too.
        send(run.pid, getattr(signal, how))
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

    def move(file, folder, move=storage._move):
        if file.suffix == ".toc":
            raise OSError(errno.ENOSPC, "No space left on device")
        move(file, folder)

    monkeypatch.setattr(storage, "_move", move)
    assert "No space left" in only_message(publish(new="egret"))
    assert files_in(location) == before


def test_a_first_run_that_fails_leaves_nothing(location, publish, monkeypatch):
    def move(file, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "_move", move)
    assert "No space left" in only_message(publish(new="egret"))
    assert files_in(location) == {}


def test_the_index_names_no_module_of_the_app(location, publish):
    publish(a="heron")
    (table,) = location.glob("*.toc")
    assert b"site_search" not in table.read_bytes()


def test_a_second_writer_is_turned_away(location, publish):
    with storage.writing(location) as scratch:
        assert "another process is writing" in only_message(publish(a="heron"))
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
@pytest.mark.parametrize("release", ["1.0", "this"])
def test_a_damaged_index(site, location, command, publish, release, suffix, how):
    unpack(release, location) if release == "1.0" else publish(a="heron")
    for file in location.glob(f"*{suffix}"):
        DAMAGE[how](file)
    before = files_in(location)
    for arguments in ("search", "heron"), ("index", site):
        assert f"the index in {location} is damaged" in only_message(command(*arguments))
    response = create_app(location).test_client().get("/?q=heron")
    assert (response.status_code, "is damaged" in response.text) == (503, True)
    assert files_in(location) == before


def test_damage_that_shows_only_when_a_word_is_read(site, location, command, publish):
    publish(a="heron")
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
    for arguments in ("search", "heron"), ("index", site), ("serve",):
        assert "is another program's" in only_message(command(*arguments))
    assert files_in(location) == before


@pytest.mark.parametrize("opened_so_far", range(3))
def test_a_commit_between_any_two_steps_of_a_search(location, publish, monkeypatch, opened_so_far):
    publish(a="heron")
    steps = iter(range(100))

    def open_file(self, name, open_file=MappedStorage.open_file):
        if next(steps) == opened_so_far:
            publish(a="a second heron")
        return open_file(self, name)

    monkeypatch.setattr(MappedStorage, "open_file", open_file)
    assert "a second" in create_app(location).test_client().get("/?q=heron").text


def test_whoosh_reads_what_we_write(location, publish):
    words = [f"w{number % 7}" for number in range(500)]
    publish(a="".join(f"<h2>{word}</h2><p>low <a href=x>tide</a> -v" for word in words))
    with index.open_dir(str(location)).searcher() as searcher:
        assert len(searcher.find("body", '"low tide" w3', limit=5)) == words.count("w3")
        assert searcher.frequency("body", "tide") == pytest.approx(500 * 0.3)
        assert searcher.doc_frequency("symbols", "-v") == 500
        assert searcher.document(path="a.html")["title"] == "a.html"


def test_a_page_keeps_its_source_before_very_many_sections(tmp_path):
    source = random.Random(0).randbytes(300)
    with segment_writer(tmp_path / "index") as writer:
        writer.add_document(path="a", source=source)
        for _ in range(2**15):  # From here on Whoosh would write a column's offsets.
            writer.add_document(lang="en")
    with index.open_dir(str(tmp_path / "index")).reader() as reader:
        assert reader.column_reader("source")[0] == source


def unpack(release, location):
    """Never write a fixture again. Each is of a folder that no longer exists."""
    with zipfile.ZipFile(ROOT / f"tests/fixtures/site-index-{release}.zip") as archive:
        archive.extractall(location)


@pytest.mark.parametrize(("release", "pages"), [("1.0", 9), ("1.1", 8)])  # One is noindex.
def test_the_index_of_each_release_opens_whole(location, found, answer, release, pages):
    unpack(release, location)
    assert answer("NOT zzz")["total"] == pages
    assert (found("haus"), found("灯台")) == (["deich.html"], ["toudai.html"])
    assert found("invented") == []  # It is in the footers, which were excluded.
    assert found("bittern") == ["index.html"]  # And in a page that was deleted.
    (snippet,) = answer("eels")["results"][0]["snippets"]
    assert (snippet["heading"], snippet["anchor"]) == ("Feeding", "feeding")
    assert snippet["source_span"] == [906, 1087]
    page = create_app(location).test_client().get("/birds/heron.html?q=eels").text
    assert ">eels</mark>" in page
    assert "the indexed copy" in page


def test_an_upgrade_keeps_what_todays_rules_would_leave_out(location, found):
    unpack("1.0", location)
    assert "rota" in create_app(location).test_client().get("/staff.html").text
    assert found("rota") == ["staff.html"]  # A noindex page.
    assert "tides.html" in found("waders")  # In its menu.


def test_an_index_of_1_0_that_cant_be_written_opens_too(location, found, monkeypatch):
    def lock(self, name, lock=FileStorage.lock):
        if self.folder == str(location):  # Permissions don't stop root.
            raise OSError(errno.EROFS, "Read-only file system")
        return lock(self, name)

    unpack("1.0", location)
    before = files_in(location)
    monkeypatch.setattr(FileStorage, "lock", lock)
    assert found("eels") == ["birds/heron.html"]
    assert files_in(location) == before


@pytest.mark.parametrize("searched_first", [False, True])
@pytest.mark.parametrize("release", ["1.0", "1.1"])
def test_an_earlier_index_takes_new_pages(location, publish, found, release, searched_first):
    unpack(release, location)
    if searched_first:
        assert found("eels") == ["birds/heron.html"]
    assert publish(staff="curlew").stdout == "1 indexed, 0 unchanged, 8 removed, 0 skipped\n"
    assert (found("curlew"), found("rota")) == (["staff.html"], [])
