"""An index is its folder: what it remembers is kept, heeded or refused, and never comes back."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest
from whoosh.analysis import StemmingAnalyzer
from whoosh.fields import ID, KEYWORD, NUMERIC, TEXT
from whoosh.filedb.filestore import FileStorage
from whoosh.index import open_dir

from tests.support import ROOT, files_in, make_link
from whoosh_htmlstrip import HTML, DamagedIndex, IndexProblem, PageIndex, UnicodeAnalyzer


def index_with(folder, *paths, **options):
    with PageIndex(folder, **options) as pages:
        for path in paths:
            with pages.writer() as writer:
                writer.put(path, "<p>tide")
    return folder


@pytest.fixture
def full(folder):
    """An index with something of each kind in its record."""
    with PageIndex(
        folder, fields={"team": TEXT(lang="en", spelling=True)}, exclude=".private", keep_ruby=True
    ) as pages:
        with pages.writer() as writer:
            writer.put("old", "<p>tide")
            writer.set_synonyms("price, cost")
            writer.notes = {"run": 7}
        yield pages


def remembered(pages):
    return list(pages.fields), pages.options, pages.synonyms, pages.notes


@pytest.mark.parametrize("mishap", [None, "damage", "optimize"])
def test_a_rewriter_keeps_what_it_is_not_given(full, folder, mishap):
    before = remembered(full)
    full.close()
    if mishap == "damage":
        next(folder.glob("*.seg")).write_bytes(b"")
    elif mishap == "optimize":
        open_dir(str(folder)).optimize()
    with full.rewriter() as writer:
        writer.put("a", "<p>Prices<p class=private>margin", team="sales")
    assert remembered(full) == before
    assert [full.search(text).total for text in ("cost", "margin", "tide")] == [1, 0, 0]


def test_a_rewriter_replaces_what_it_is_given(full):
    full.rewriter(fields={"kind": ID}, keep_ruby=None, include="main").commit()
    assert remembered(full)[:2] == (["kind"], {"exclude": ".private", "include": "main"})


def test_a_rewriter_asks_for_the_options_that_were_lost(full, folder):
    next(folder.glob("*.toc")).write_bytes(b"")
    with pytest.raises(DamagedIndex, match=r"its record is lost too.*`exclude`"):
        full.rewriter(fields={"team": ID})
    full.rewriter(exclude=None).commit()
    assert remembered(full) == ([], {}, "", {})


FIELDS = [
    *(TEXT(), TEXT(field_boost=0), TEXT(stored=True), TEXT(phrase=False), TEXT(sortable=True)),
    *(TEXT(StemmingAnalyzer()), TEXT(lang="de"), TEXT(lang="fr"), TEXT(UnicodeAnalyzer())),
    *(KEYWORD(), KEYWORD(commas=True), KEYWORD(lowercase=True), ID(), ID(stored=True)),
    *(NUMERIC(), NUMERIC(float), NUMERIC(bits=64), NUMERIC(decimal_places=2)),
    *(NUMERIC(signed=False), HTML(), HTML(exclude="nav")),
]


@pytest.mark.parametrize("number", range(len(FIELDS)))
def test_a_changed_field_is_refused_and_the_same_one_is_not(folder, number):
    index_with(folder, fields={"memo": FIELDS[number]})
    index_with(folder, fields={"memo": FIELDS[number]})
    for other in FIELDS[:number] + FIELDS[number + 1 :]:
        with pytest.raises(ValueError, match="another kind of field for 'memo'"):
            PageIndex(folder, fields={"memo": other})


def test_the_fields_of_an_earlier_release_are_the_same_ones(folder, tmp_path):
    with zipfile.ZipFile(ROOT / "tests/fixtures/index-1.3.zip") as archive:
        archive.extractall(tmp_path / "old")
    index_with(folder, fields={"memo": open_dir(str(tmp_path / "old")).schema["html"]})
    assert "memo" in PageIndex(folder, fields={"memo": HTML()}).fields


@pytest.mark.parametrize("release", ["1.2", "1.3"])
def test_an_earlier_index_is_upgraded_by_its_next_commit_and_not_by_a_search(folder, release):
    with zipfile.ZipFile(ROOT / f"tests/fixtures/site-index-{release}.zip") as archive:
        archive.extractall(folder)
    files = files_in(folder)
    with PageIndex(folder) as pages:
        before = remembered(pages), pages.site, pages.search("heron").as_json()
        assert (pages.notes, pages.options["exclude"], files_in(folder)) == ({}, "footer", files)
        with pages.writer() as writer:
            writer.delete("not there")
        assert (remembered(pages), pages.site, pages.search("heron").as_json()) == before
    assert "index_notes" not in open_dir(str(folder)).schema


@pytest.mark.parametrize("reverse", [False, True])
def test_the_times_of_files_choose_no_commit(folder, tmp_path, reverse):
    shutil.copytree(index_with(folder, "a"), tmp_path / "backup")
    shutil.copytree(tmp_path / "backup", index_with(folder, "b", "c"), dirs_exist_ok=True)
    for number, file in enumerate(sorted(folder.iterdir(), reverse=reverse)):
        os.utime(file, (number, number))
    with PageIndex(folder) as pages:
        assert pages.paths() == ["a", "b", "c"]


def test_a_writer_outlasts_a_change_of_permissions(pages, folder):
    with pages.writer() as writer:
        writer.put("a", "<p>tide")
        next(folder.glob("*.toc")).chmod(0o640)
    assert pages.paths() == ["a"]


@pytest.mark.parametrize("kind", ["writer", "rewriter"])
@pytest.mark.parametrize("moment", ["before the commit", "during it"])
def test_a_commit_on_an_index_that_was_copied_over_is_refused(folder, tmp_path, kind, moment):
    def copy(path=None):
        shutil.copytree(new, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*LOCK"))

    new = index_with(tmp_path / "new", "new")
    with PageIndex(index_with(folder, "old")) as pages:
        writer = getattr(pages, kind)(progress=copy)
        writer.put("x", "<p>tide")
        if moment == "before the commit":
            copy()
        with pytest.raises(IndexProblem, match="was replaced while this writer was open"):
            writer.commit()
        pages.check()
        assert pages.paths() == ["new"]


def test_a_link_that_is_switched_replaces_the_index(tmp_path):
    link = tmp_path / "live"
    make_link(link, index_with(tmp_path / "old", "a", "b", "c"))
    with PageIndex(link) as pages:
        assert pages.paths() == ["a", "b", "c"]
        writer = pages.writer()
        writer.put("x", "<p>tide")
        make_link(tmp_path / "next", index_with(tmp_path / "new", "d"))
        (tmp_path / "next").replace(link)
        assert pages.paths() == ["d"]
        with pytest.raises(IndexProblem, match="was replaced"):
            writer.commit()
        assert PageIndex(index_with(link, "e")).paths() == ["d", "e"]
    assert PageIndex(tmp_path / "old").paths() == ["a", "b", "c"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_holds_no_lock_and_cannot_commit(pages, folder):
    program = f"""import os, time
from whoosh_htmlstrip import IndexProblem, PageIndex
writer = PageIndex({str(folder)!r}).writer()
writer.put("a", "<p>tide")
if not os.fork():
    try:
        writer.commit()
    except IndexProblem as problem:
        print(os.getpid(), problem, flush=True)
time.sleep(60)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        child, message = parent.stdout.readline().split(maxsplit=1)
        try:
            assert b"the parent process's" in message
            with pytest.raises(IndexProblem, match="another process is writing"):
                pages.writer(timeout=0)
            parent.kill()
            parent.wait()
            pages.writer(timeout=0).cancel()
        finally:
            parent.kill()
            os.kill(int(child), signal.SIGKILL)


@pytest.mark.parametrize("suffix", [".toc", ".seg"])
def test_running_out_of_files_is_no_damage(folder, monkeypatch, suffix):
    def open_file(self, name, open_file=FileStorage.open_file, **options):
        if name.endswith(suffix):
            raise OSError(errno.EMFILE, "Too many open files")
        return open_file(self, name, **options)

    index_with(folder, "a")
    monkeypatch.setattr(FileStorage, "open_file", open_file)
    with pytest.raises(IndexProblem, match=r"can't read .*Too many open files") as raised:
        PageIndex(folder).search("tide")
    assert not isinstance(raised.value, DamagedIndex)


def test_a_bad_argument_of_a_writer_fails_at_once(pages):
    for arguments in {"processes": 0}, {"processes": "2"}, {"progress": 3}:
        with pytest.raises((TypeError, ValueError), match=next(iter(arguments))):
            pages.writer(**arguments)
    with pages.writer() as writer:
        for notes in "text", {"function": lambda: 0}:
            with pytest.raises((TypeError, ValueError), match="notes"):
                writer.notes = notes
        writer.put("a", "<p>tide")
    assert (pages.paths(), pages.notes) == (["a"], {})


def test_a_bar_in_the_synonyms_of_1_3_stays_text(folder):
    with zipfile.ZipFile(ROOT / "tests/fixtures/page-index-1.3.zip") as archive:
        archive.extractall(folder)
    writer = open_dir(str(folder)).writer()
    writer.schema["index_notes"].synonyms = "ebb => low|tide, a|0\nwater => tide|0.9"
    writer.commit()
    with PageIndex(folder) as pages:
        assert [pages.search(text).total for text in ("ebb", "water")] == [1, 1]
