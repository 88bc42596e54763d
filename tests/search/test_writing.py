"""Whatever goes wrong, the last commit stays whole, and it is an ordinary Whoosh index."""

import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from whoosh import index
from whoosh.fields import DATETIME, ID, KEYWORD, NUMERIC, STORED, TEXT, Schema

from tests.support import ROOT, files_in
from whoosh_htmlstrip import DamagedIndex, IndexProblem, LaterIndex, OtherIndex, PageIndex
from whoosh_htmlstrip.page_index.store import building, writer


def segment_sizes(folder):
    with index.open_dir(str(folder)).reader() as reader:
        return sorted(leaf.doc_count_all() for leaf, _ in reader.leaf_readers())


def test_the_last_change_of_a_path_counts(pages, put, found):
    put(a="heron", b="heron", c="heron")
    with pages.writer() as changes:
        changes.put("a", "curlew")
        changes.put("a", "egret")
        changes.put("d", "egret")
        changes.delete("d")
        changes.delete("b")
        changes.delete("never there")
        assert found("heron") == "a b c"
    assert (found("heron"), found("egret"), found("curlew")) == ("c", "a", "")


def test_an_error_in_the_block_commits_nothing(pages, put, folder):
    put(a="heron")
    before = files_in(folder)
    with pytest.raises(ZeroDivisionError), pages.writer() as changes:
        changes.put("b", "egret") or changes.delete("a") or 1 / 0
    assert files_in(folder) == before
    with pytest.raises(ValueError, match="this writer has ended"):
        changes.put("b", "egret")
    put()
    assert files_in(folder) == before


def test_a_commit_that_fails_leaves_the_last(pages, put, found, folder, monkeypatch):
    put(a="heron", b="heron", c="heron")
    before = files_in(folder)
    with monkeypatch.context() as patch:
        patch.setattr(building, "documents_for", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            put(a="egret")
    assert (files_in(folder), found("heron")) == (before, "a b c")
    put(a="egret")
    assert found("heron") == "b c"


def test_a_killed_writer_leaves_the_last_commit(pages, put, found, folder):
    put(a="heron")
    program = f"""import os
from whoosh_htmlstrip import PageIndex
from whoosh_htmlstrip.core.internals import commits
commits.commit = lambda *arguments: os._exit(9)
with PageIndex({str(folder)!r}).writer() as writer:
    writer.put("a", "egret")"""
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 9
    assert (found("heron"), found("egret")) == ("a", "")
    put(a="curlew")
    assert sorted(path.suffix for path in folder.iterdir()) == ["", ".seg", ".toc"]


def test_a_second_writer_in_one_thread_is_turned_away_at_once(pages, folder):
    with pages.writer():
        for other in pages, PageIndex(folder / ".." / folder.name):
            with pytest.raises(index.LockError, match="this thread is writing"):
                other.writer(timeout=3600)
        with pytest.raises(index.LockError):
            index.open_dir(str(folder)).writer()
    pages.writer().cancel()


def test_writers_wait_their_turn(pages, put):
    with ThreadPoolExecutor(8) as threads:
        with pages.writer(), pytest.raises(index.LockError, match="or another thread"):
            threads.submit(pages.writer, timeout=0.05).result()
        list(threads.map(lambda n: put(**{f"p{n}": "heron"}), range(16)))
    assert pages.search("heron").total == 16
    with pytest.raises(ValueError, match="timeout takes a number"):
        pages.writer(timeout=-1)


def test_one_more_field_is_added(put, folder):
    put(a="heron")
    with PageIndex(folder, fields={"tags": KEYWORD, "note": TEXT}) as pages:
        assert pages.search("heron").counts("tags") == {}
        with pages.writer() as changes:
            changes.put("b", "heron", tags=["tall"], note="egret")
    with PageIndex(folder) as pages:
        assert [pages.paths(where={"tags": tag}) for tag in (None, "tall")] == [["a"], ["b"]]
        assert pages.search("egret").total == 1


def test_a_folder_that_cannot_be_read_is_not_called_empty(pages, monkeypatch):
    def refuse(folder):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr("os.listdir", refuse)
        with pytest.raises(IndexProblem, match=r"can't read the index .* Permission denied"):
            pages.search("heron")


@pytest.mark.parametrize(
    ("arguments", "values", "error", "message"),
    [
        (("p", b"<p>"), {}, TypeError, "'p': its source is bytes, not a str; decode it first"),
        ((7, "<p>"), {}, TypeError, "7: its path is int"),
        (("", "<p>"), {}, ValueError, "'': a path must be"),
        (("\udc80", "<p>"), {}, ValueError, "a path must be"),
        (("p", "<p>"), {"title": 3}, TypeError, "'p': its title is int"),
        (("p", "x" * 21), {}, ValueError, "'p': it is over 16 MB"),
        (("p", "<p>"), {"colour": "red"}, ValueError, "'p': 'colour' is not among .*kind, more"),
        (("p", "<p>"), {"price": "dear"}, ValueError, "'p': the field 'price' doesn't take 'dear'"),
        (("p", "<p>"), {"price": 2**70}, ValueError, "'p': the field 'price'"),
        (("p", "<p>"), {"day": 3}, ValueError, "'p': the field 'day' doesn't take 3"),
        (("p", "<p>"), {"kind": 3}, ValueError, "'p': the field 'kind'"),
        (("p", "<p>"), {"kind": b"x"}, ValueError, "'p': the field 'kind'"),
        (("p", "<p>"), {"kind": "\ud800"}, ValueError, "'p': the field 'kind'"),
        (("p", "<p>"), {"more": lambda: 0}, ValueError, "'p': the field 'more'"),
    ],
)
def test_a_bad_page_is_named_and_loses_no_other(
    folder, monkeypatch, arguments, values, error, message
):
    monkeypatch.setattr("whoosh_htmlstrip.page_index.store.documents.LARGEST_PAGE_MB", 20 / 2**20)
    fields = {"kind": ID, "price": NUMERIC, "more": STORED, "day": DATETIME}
    with PageIndex(folder, fields=fields) as pages:
        with pages.writer() as changes:
            changes.put("a", "heron".ljust(20))
            with pytest.raises(error, match=message):
                changes.put(*arguments, **values)
            changes.put("b", "heron")
        assert [result.path for result in pages.search("heron").results] == ["a", "b"]


def test_any_text_is_a_page_and_names_one(pages):
    path, source = "a b\n#?/../é\0", "<html lang='\ud800 x'><a href='b#\ud800'>heron\ud800</a>"
    with pages.writer() as changes:
        changes.put(path, source)
    assert pages.search("heron").results[0].path == path
    assert pages.mark(path, "zebra") == source


def test_fields_and_options_are_remembered(folder):
    settings = {
        "fields": {"kind": ID(stored=True)},
        "exclude": "nav",
        "attributes": {"img": ["alt"]},
    }
    PageIndex(folder, **settings).close()
    with PageIndex(folder) as pages, pages.writer() as changes:
        changes.put("a", "<nav>egret</nav>A <img alt=heron>", kind="bird")
    with PageIndex(folder, **settings) as pages:
        assert pages.search("heron").results[0].values == {"kind": "bird"}
        assert pages.search("egret").total == 0


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"exclude": "footer"}, ValueError, "was made with exclude='nav'"),
        ({"exclude": None}, ValueError, "was made with exclude='nav'"),
        ({"fields": {"kind": TEXT}}, ValueError, "another kind of field for 'kind'"),
        ({"fields": {"title": TEXT}}, ValueError, "every page has 'title' already"),
        ({"fields": {"kind": "ID"}}, TypeError, "takes a Whoosh field"),
        ({"fields": ["kind"]}, TypeError, "fields takes a dict"),
        ({"exlude": "nav"}, TypeError, "unknown option 'exlude'"),
    ],
)
def test_other_settings_are_refused(folder, settings, error, message):
    PageIndex(folder, fields={"kind": ID}, exclude="nav").close()
    with pytest.raises(error, match=message):
        PageIndex(folder, **settings)


def test_another_programs_index_is_left_alone(tmp_path):
    index.create_in(str(tmp_path), Schema(note=TEXT))
    before = files_in(tmp_path)
    with pytest.raises(OtherIndex, match="another program's"):
        PageIndex(tmp_path)
    assert files_in(tmp_path) == before


def test_the_users_files_are_left_alone(put, folder):
    theirs = ["MAIN.tmp/a", "MAIN_notes.txt", "_MAIN_plan.txt", "MAIN_overview.building/a"]
    for name in theirs:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
    put(a="heron")
    put(a="egret")
    assert [(folder / name).read_text() for name in theirs] == ["mine"] * 4


@pytest.mark.parametrize("suffix", [".seg", ".toc"])
def test_damage_is_named(put, folder, suffix):
    put(a="heron")
    (file,) = folder.glob(f"*{suffix}")
    file.write_bytes(file.read_bytes().replace(b"W3Bl", bytes(4)) if suffix == ".seg" else b"")
    with pytest.raises(DamagedIndex, match="is damaged"):
        PageIndex(folder).search("heron")


def test_stock_whoosh_reads_merges_and_optimizes_it(pages, put, folder):
    for commit in range(3):
        put(**{f"p{commit}-{n}": f"<h2>w{n % 7}</h2><p>low tide -v" for n in range(300 >> commit)})
    put(**{"p0-0": "gone"})
    texts = '"low tide" w3', "-v", "gone"
    before = [pages.search(text).as_json() for text in texts]
    stock = index.open_dir(str(folder))
    with stock.searcher() as searcher:
        assert len(searcher.find("body", '"low tide" w3', limit=None)) == 75
    stock.optimize()
    assert segment_sizes(folder) == [2 * 525]
    assert [pages.search(text).as_json() for text in texts] == before
    put(**{"p0-1": "gone"})
    assert (pages.search("gone").total, pages.search("tide").total) == (2, 523)


def test_small_commits_leave_few_segments(put, found, folder):
    for number in range(20):
        random.seed(0)  # Whoosh's own names for segments would repeat.
        put(**{f"p{number}": f"<h1>Heron</h1>w{number}x"})
        assert len(segment_sizes(folder)) <= 4
    assert [found(f"w{number}x") for number in range(20)] == [f"p{n}" for n in range(20)]


def test_large_segments_are_merged_only_when_they_crowd(put, folder, monkeypatch):
    monkeypatch.setattr(writer, "_MERGE_BUDGET", 8)
    for number in range(26):
        put(**{f"p{number}": "heron"})
        assert max(segment_sizes(folder)) <= 8 or number > 23
    assert len(segment_sizes(folder)) <= 2


def test_a_segment_that_is_mostly_deleted_is_rewritten(pages, put, folder):
    put(**dict.fromkeys("abcdefghij", "heron"))
    with pages.writer() as changes:
        for path in "abcdef":
            changes.delete(path)
    assert (segment_sizes(folder), pages.search("heron").total) == ([8], 4)


@pytest.mark.parametrize(("processes", "sizes"), [(1, [8]), (2, [4, 4])])
def test_each_process_writes_a_segment(pages, folder, processes, sizes):
    done = []
    with pages.writer(processes=processes, progress=done.append) as changes:
        for path in "abcd":
            changes.put(path, "heron")
    assert (segment_sizes(folder), sorted(done)) == (sizes, list("abcd"))
    assert pages.search("heron").total == 4


def test_notes_are_committed_with_the_pages(pages, put, folder):
    for notes in {"run": 1}, {"run": 2}:
        with pages.writer() as changes:
            changes.notes = notes
    put(a="heron")
    assert (pages.notes, index.open_dir(str(folder)).doc_count()) == ({"run": 2}, 2)


def test_threads_share_an_index_and_see_whole_commits(pages, put, folder):
    put(a="heron 0", b="heron 0")
    ended = threading.Event()

    def search():
        while not ended.is_set():
            first, second = pages.search("heron").results
            assert first.snippets[0].text == second.snippets[0].text

    with ThreadPoolExecutor(4) as threads, PageIndex(folder) as other:
        searches = [threads.submit(search) for _ in range(4)]
        try:
            for number in range(1, 4):
                with other.writer() as changes:
                    changes.put("a", f"heron {number}")
                    changes.put("b", f"heron {number}")
        finally:
            ended.set()
        assert [search.result() for search in searches] == [None] * 4
    assert pages.search("heron").results[0].snippets[0].text == "heron 3"


def test_a_page_is_replaced_in_a_later_segment(put, found, monkeypatch):
    monkeypatch.setattr(writer, "_worth_merging", lambda leaves, added: [])
    put(a="heron", b="egret")
    put(c="<h2>A</h2>curlew<h2>B</h2>snipe", d="avocet")
    put(c="dunlin")
    assert found("heron OR egret OR avocet OR dunlin") == "a b c d"
    assert found("curlew OR snipe") == ""


class Leaf:
    def __init__(self, live, deleted=0):
        self.doc_count, self.doc_count_all = lambda: live, lambda: live + deleted


@pytest.mark.parametrize(
    ("sizes", "added", "merged"),
    [
        ([(7,), (3,), (40,), (1,)], 1, [1, 3, 7]),
        ([(2,)], 1, []),
        ([(9, 10), (10, 10)], 1, [9, 10]),
        ([(10, 10)], 1, []),
        ([(1000,), (500,), (501,)], 600, [500, 501]),
        ([(1500,)], 1000, [1500]),
        ([(1501,)], 1000, []),
        ([(3000,)], 3000, [3000]),
    ],
)
def test_which_segments_are_merged(sizes, added, merged):
    chosen = writer._worth_merging([Leaf(*size) for size in sizes], added)
    assert [leaf.doc_count() for leaf in chosen] == merged


def test_the_folders_above_an_index_are_made(tmp_path):
    with PageIndex(tmp_path / "a/b") as pages:
        assert pages.search("heron").total == 0


def test_a_source_is_stored_as_it_was_given(pages, put):
    put(a="<p>heron \ud800<a href=#a>¶</a>")
    assert pages.mark("a", "heron") == "<p><mark>heron</mark> \ud800<a href=#a>¶</a>"


@pytest.mark.parametrize("how", ["number", "class"])
def test_an_index_of_a_later_release_is_refused_and_left_alone(folder, monkeypatch, how):
    with monkeypatch.context() as patch:
        field = type("Later", (ID,), {"__module__": "whoosh_htmlstrip"})
        patch.setattr("whoosh_htmlstrip.Later", field, raising=False)
        patch.setattr(
            "whoosh_htmlstrip.page_index.store.record.FORMAT", 99 if how == "number" else 3
        )
        PageIndex(folder, create=False).rewriter(
            fields={"kind": field} if how == "class" else {}
        ).commit()
    before = files_in(folder)
    for use in lambda: PageIndex(folder), PageIndex(folder, create=False).rewriter:
        with pytest.raises(LaterIndex, match=r"later release .* upgrade the package"):
            use()
    assert files_in(folder) == before


def test_a_rewriter_replaces_everything_at_once(pages, put, found):
    put(a="heron")
    with pages.rewriter(fields={"kind": ID}, exclude="nav") as changes:
        changes.put("b", "heron<nav>egret", kind="bird")
        assert found("heron") == "a"
    assert (found("heron"), found("egret")) == ("b", "")
    assert (list(pages.fields), pages.options) == (["kind"], {"exclude": "nav"})


def test_a_page_of_very_many_headings_is_found_whole_in_fewer_sections(pages, put, folder):
    source = "".join(f"<h2 id=h{n}>word{n}</h2>" for n in range(3000))
    put(a=source)
    assert 1000 < index.open_dir(str(folder)).doc_count() < 1400
    assert pages.search("word900").results[0].snippets[0].anchor == "h900"
    snippet = pages.search("word2999").results[0].snippets[0]
    assert "word2999" in source[slice(*snippet.source_span)]


def test_a_very_long_section_is_cut_between_its_blocks(pages, put, folder):
    rows = "".join(f"<tr><td>boat{n} costs {n} pounds{' a day' * 9}" for n in range(3000))
    source = f"<h2 id=fees>Fees</h2><table>{rows}"
    put(a=source)
    assert index.open_dir(str(folder)).doc_count() == 4
    (snippet,) = pages.search('"boat2999 costs 2999"').results[0].snippets
    assert (snippet.anchor, snippet.source_span[0]) == ("fees", source.index("boat2999"))
    assert "boat2999 costs" in pages.passages("boat2999")[0].text


def test_a_refusal_says_what_is_wrong(folder):
    with PageIndex(folder, fields={"kind": ID}) as pages, pages.writer() as writer:
        with pytest.raises(TypeError, match=r"^can't put 'a': a path in _repeats is int, not"):
            writer.put("a", "", _repeats=[1])
        with pytest.raises((TypeError, ValueError), match="decode it first"):
            writer.put("a", "", kind=b"bird")


def test_a_defined_term_counts_for_its_own_section(pages, put):
    put(a="<h2>Birds</h2>A heron.<dt id=x>heron</dt>")
    assert "a defined term" in str(pages.explain("heron", "a"))
    assert pages.search("heron").results[0].snippets[0].anchor == "x"


def test_a_footnote_in_a_sup_is_no_part_of_the_text(pages, put):
    put(a='<p>A heron <sup><a href="#n">7</a></sup> wades')
    assert pages.search("heron").results[0].snippets[0].text == "A heron wades"
