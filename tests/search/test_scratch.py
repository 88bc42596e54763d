"""Scratch work keeps the rules of Windows, and these tests check them on Linux too.

No file is open when it is removed, and nothing that stays was made in an owner-only folder.
"""

import errno
import gc
import os
import shutil
import stat
from itertools import count
from multiprocessing.context import SpawnProcess
from pathlib import Path

import pytest
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import FileStorage
from whoosh.index import create_in

from tests.support import files_in, files_in_use
from whoosh_htmlstrip import HTML, DamagedIndex, IndexProblem, PageIndex, migrate_index
from whoosh_htmlstrip.page_index.store.folder import IndexFolder
from whoosh_htmlstrip.page_index.store.models import ModelFiles


@pytest.fixture(autouse=True)
def removed_in_use(monkeypatch):
    """Fail the test if it removes a file or a folder that is in use, as Windows would."""
    in_use = []

    def watched(remove):
        def watch(path, **options):
            if "WRITELOCK" not in str(path):  # On POSIX it is removed first, on purpose.
                in_use.extend(files_in_use(path))
            remove(path, **options)

        return watch

    monkeypatch.setattr(Path, "unlink", watched(Path.unlink))
    monkeypatch.setattr(shutil, "rmtree", watched(shutil.rmtree))
    gc.disable()  # A collection at a lucky moment would hide the fault.
    yield
    gc.enable()
    assert in_use == []


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").mkdir()
    index = create_in(str(tmp_path / "old"), Schema(body=TEXT(stored=True)))
    with index.writer() as writer:
        writer.add_document(body="<p>heron")
    return index


@pytest.fixture
def full_disks(monkeypatch):
    """In a loop over this, the disk fills at the first new file, then at the second, and so on."""

    def fill_in_turn(create_file=FileStorage.create_file):
        for room in count():
            made = count()

            def create(self, name, made=made, room=room, **options):
                if next(made) >= room:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return create_file(self, name, **options)

            monkeypatch.setattr(FileStorage, "create_file", create)
            yield room

    return fill_in_turn()


def test_a_replaced_segment_is_removed(put, found, folder):
    put(a="heron")
    assert found("heron") == "a"
    put(a="egret")
    assert sorted(path.suffix for path in folder.iterdir()) == ["", ".seg", ".toc"]


def test_a_commit_that_fails_at_any_file_leaves_nothing(put, found, folder, full_disks):
    put(a="heron")
    before, failures = files_in(folder), 0
    for _ in full_disks:
        try:
            put(b="egret")
            break
        except IndexProblem:
            failures += 1
            assert files_in(folder) == before
    assert (failures > 5, found("heron OR egret")) == (True, "a b")


@pytest.mark.parametrize("processes", [1, 2])
def test_an_interrupted_commit_leaves_nothing(pages, folder, processes):
    def interrupt(path):
        raise KeyboardInterrupt

    before = files_in(folder)
    writer = pages.writer(processes=processes, progress=interrupt)
    for path in "abcd":
        writer.put(path, "heron")
    with pytest.raises(KeyboardInterrupt):
        writer.commit()
    assert files_in(folder) == before


def test_a_worker_that_dies_while_it_loads_is_noticed(pages, monkeypatch):
    def start_and_kill(worker, start=SpawnProcess.start):
        start(worker)
        worker.kill()

    monkeypatch.setattr(SpawnProcess, "start", start_and_kill)
    writer = pages.writer(processes=2)
    for path in "ab":
        writer.put(path, "heron")
    with pytest.raises(IndexProblem, match="a worker stopped early"):
        writer.commit()


def test_a_damaged_segment_is_removed_while_its_error_is_still_held(pages, put, folder):
    put(a="heron")
    (file,) = folder.glob("*.seg")
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(DamagedIndex) as held:
        pages.search("heron")
    pages.rewriter().commit()
    assert held.value.__cause__
    assert not file.exists()


def test_a_migration_that_fails_at_any_file_leaves_nothing(old, tmp_path, full_disks):
    errors = []
    for _ in full_disks:
        try:
            new = migrate_index(old, tmp_path / "new", body=HTML(vector=True, sortable=True))
            break
        except OSError as error:
            errors.append(error.errno)
            assert os.listdir(tmp_path) == ["old"]
    assert set(errors) == {errno.ENOSPC}
    assert (sorted(os.listdir(tmp_path)), new.doc_count()) == (["new", "old"], 1)


def test_nothing_is_made_for_its_owner_alone(old, tmp_path, monkeypatch):
    """On Windows, `os.mkdir` turns mode 0o700 into an access list that files inherit and keep."""

    def mkdir(path, mode=0o777, mkdir=os.mkdir):
        modes.add(mode)
        mkdir(path, mode)

    (weights := tmp_path / "weights").touch(0o600)
    (plain := tmp_path / "plain").mkdir()
    (plain / "file").touch()
    modes, place = set(), tmp_path / "made"
    monkeypatch.setattr(os, "mkdir", mkdir)

    migrate_index(old, place / "migrated", body=HTML())
    with PageIndex(place / "pages") as pages, pages.writer() as writer:
        writer.put("a", "heron")
    store = IndexFolder(place / "model")
    with store.locked(0):
        (scratch := store.place / "scratch").mkdir()
        store.copy_model(ModelFiles.of(tmp_path, [weights.name]), scratch)

    assert modes == {0o777}
    made = [path for path in place.rglob("*") if "WRITELOCK" not in path.name]
    assert {".seg", ".toc", ".model"} <= {path.suffix for path in made}
    for path in made:
        usual = plain if path.is_dir() else plain / "file"
        assert stat.filemode(path.stat().st_mode) == stat.filemode(usual.stat().st_mode), path
