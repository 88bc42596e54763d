"""The site indexes of earlier releases open whole."""

import errno
import zipfile

import pytest
from whoosh import index
from whoosh.filedb.filestore import FileStorage

from tests.support import ROOT, files_in
from whoosh_htmlstrip.app import create_app

RELEASES = ["1.0", "1.1", "1.2", "1.3", "1.4"]


def unpack(release, location):
    """Never write a fixture again. Each is of a folder that no longer exists."""
    with zipfile.ZipFile(ROOT / f"tests/fixtures/site-index-{release}.zip") as archive:
        archive.extractall(location)


@pytest.mark.parametrize(("release", "pages"), [(r, 9 if r == "1.0" else 8) for r in RELEASES])
@pytest.mark.parametrize("optimized", [False, True])
def test_the_index_of_each_release_opens_whole(location, found, answer, release, pages, optimized):
    unpack(release, location)
    if optimized:
        index.open_dir(str(location)).optimize()
    assert answer("NOT zzz")["total"] == pages
    assert (found("haus"), found("灯台")) == (["deich.html"], ["toudai.html"])
    assert found("invented") == []  # It is in the footers, which were excluded.
    assert found("bittern") == ["index.html"]  # And in a page that was deleted.
    (snippet,) = answer("eels")["results"][0]["snippets"]
    assert (snippet["heading"], snippet["anchor"]) == ("Feeding", "feeding")
    assert snippet["source_span"] == [906, 1087]
    page = create_app(location).test_client().get("/birds/heron.html?q=eels").text
    assert answer("eels")["results"][0]["values"] == {"folder": "birds"}
    assert ">eels</mark>" in page
    assert "the indexed copy" in page


def test_an_upgrade_keeps_what_todays_rules_would_leave_out(location, found):
    unpack("1.0", location)
    assert "rota" in create_app(location).test_client().get("/staff.html").text
    assert found("rota") == ["staff.html"]  # A noindex page.
    assert "tides.html" in found("waders")  # In its menu.


@pytest.mark.parametrize("release", RELEASES)
def test_an_index_that_cant_be_written_opens_too(location, found, caplog, monkeypatch, release):
    def lock(self, name, lock=FileStorage.lock):
        if self.folder == str(location):  # Permissions don't stop root.
            raise OSError(errno.EROFS, "Read-only file system")
        return lock(self, name)

    unpack(release, location)
    before = files_in(location)
    monkeypatch.setattr(FileStorage, "lock", lock)
    assert found("eels") == ["birds/heron.html"]
    caplog.clear()
    assert (found("eels"), caplog.text) == (["birds/heron.html"], "")  # The copy serves again.
    assert files_in(location) == before


@pytest.mark.parametrize("searched_first", [False, True])
@pytest.mark.parametrize("release", RELEASES)
def test_an_earlier_index_takes_new_pages(location, publish, found, release, searched_first):
    unpack(release, location)
    if searched_first:
        assert found("eels") == ["birds/heron.html"]
    assert publish(staff="curlew").stdout == "1 indexed, 0 unchanged, 8 removed, 0 skipped\n"
    assert (found("curlew"), found("rota")) == (["staff.html"], [])


@pytest.mark.parametrize("searched_first", [False, True])
@pytest.mark.parametrize("release", RELEASES)
def test_an_earlier_index_keeps_its_selectors(location, publish, found, release, searched_first):
    unpack(release, location)
    if searched_first:
        found("eels")
    result = publish(a="egret<main>heron<footer>curlew</footer></main>")
    assert "Keeping --exclude 'footer'" in result.stderr
    assert (found("heron"), found("egret"), found("curlew")) == (["a.html"], ["a.html"], [])


def test_an_upgrade_is_done_once(location, found, caplog):
    unpack("1.1", location)
    found("eels")
    upgraded = files_in(location)
    found("eels")
    assert caplog.messages == [f"Upgrading the index in {location}"]
    assert files_in(location) == upgraded


def test_an_upgrade_keeps_pages_that_are_too_large_to_put_today(location, found, monkeypatch):
    monkeypatch.setattr("whoosh_htmlstrip.page_index.store.documents.LARGEST_PAGE_MB", 0)
    unpack("1.1", location)
    assert found("eels") == ["birds/heron.html"]
