"""An index fetches its model once, keeps a copy, and searches with that alone."""

import shutil
from dataclasses import replace

import pytest

from tests.models import MEAN, WORDS, Hub, write_model
from tests.support import files_in
from whoosh_htmlstrip import DamagedIndex, ModelProblem, PageIndex
from whoosh_htmlstrip.page_index.search.choosing import ModelChooser
from whoosh_htmlstrip.page_index.store.models import ModelFiles
from whoosh_htmlstrip.page_index.store.record import Record

USAGE = "config_sentence_transformers.json"
NAME = "maker/model"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    return Hub(tmp_path, monkeypatch)


def index_with(folder, meaning):
    with PageIndex(folder, meaning=meaning) as pages, pages.writer() as writer:
        writer.put("bird", "a heron")
        writer.put("road", "a van")


def birds_in(folder, **keywords):
    with PageIndex(folder, **keywords) as pages:
        return sorted(result.path for result in pages.search("fowl").results)


def copies_in(folder):
    return list(folder.glob("*.model"))


@pytest.mark.parametrize("external", [None, "model.onnx_data"])
@pytest.mark.parametrize("meaning", [None, True, NAME])
def test_a_copy_of_the_folder_is_all_that_is_needed(folder, tmp_path, hub, external, meaning):
    index_with(folder, hub.publish(NAME, external=external))
    copy = shutil.copytree(folder, tmp_path / "copy")
    hub.clear_cache()
    shutil.rmtree(folder)
    with PageIndex(copy, meaning=meaning) as pages, pages.writer() as writer:
        writer.put("new", "heron")
    assert (birds_in(copy), hub.downloads) == (["bird", "new"], [])


def test_a_cached_model_is_not_downloaded_and_half_of_one_is(tmp_path, hub):
    index_with(tmp_path / "a", hub.publish(NAME, external="data.bin"))
    hub.downloads.clear()
    index_with(tmp_path / "b", NAME)
    assert hub.downloads == []
    next(hub.cache.rglob("data.bin")).unlink()
    index_with(tmp_path / "c", NAME)
    assert birds_in(tmp_path / "c") == ["bird"]


def test_a_download_that_fails_is_named_and_leaves_nothing(folder, hub, monkeypatch):
    def drop(*arguments, **keywords):
        raise Exception("peer closed connection")  # An HTTP library's errors are no OSError.

    with pytest.raises(ModelProblem, match=r"'no/such' from the hub .404.; check its name"):
        PageIndex(folder, meaning="no/such")
    hub.publish(NAME)
    monkeypatch.setattr("whoosh_htmlstrip.page_index.meaning.hub.hf_hub_download", drop)
    with pytest.raises(ModelProblem, match="peer closed connection"):
        PageIndex(folder, meaning=NAME)
    (hub.models / NAME / "onnx/model.onnx").unlink()
    with pytest.raises(ModelProblem, match=r"has no onnx/model.* pass a function"):
        PageIndex(folder, meaning=NAME)
    assert not folder.exists()


def test_only_the_copy_that_the_last_commit_names_is_kept(folder, tmp_path, hub):
    index_with(folder, hub.publish(NAME))
    first, other = copies_in(folder), write_model(tmp_path / "other", external="data")
    (other / "notes.txt").touch()
    with PageIndex(folder) as pages:
        writer = pages.writer()
        writer.set_meaning(other, progress=lambda done, total: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            writer.commit()
        assert copies_in(folder) == first
        with pages.writer() as writer:
            writer.set_meaning(other)
        (second,) = copies_in(folder)
        assert sorted(files_in(second)) == ["1_Pooling", "onnx", "tokenizer.json"]
        assert (second not in first, pages.search("fowl").total) == (True, 1)
        with pages.writer() as writer:
            writer.set_meaning(False)
    assert copies_in(folder) == []


def test_a_changed_folder_counts_only_once_it_is_named_again(folder, tmp_path):
    index_with(folder, model := write_model(tmp_path / "model"))
    write_model(model, words=WORDS | {"van": WORDS["fowl"], "lorry": WORDS["car"]})
    assert birds_in(folder) == birds_in(folder, meaning=True) == ["bird"]
    with pytest.raises(ModelProblem, match="another model"):
        PageIndex(folder, meaning=model)
    with PageIndex(folder) as pages, pages.writer() as writer:
        writer.set_meaning(model)
    assert birds_in(folder) == ["bird", "road"]


@pytest.mark.parametrize("harm", ["removed", "changed"])
def test_a_harmed_copy_is_named_by_a_search_and_mended_on_request(folder, hub, harm):
    index_with(folder, hub.publish(NAME))
    hub.clear_cache()
    (copy,) = copies_in(folder)
    if harm == "removed":
        shutil.rmtree(copy)
    else:
        (copy / "1_Pooling/config.json").write_text('{"pooling_mode": "cls"}')
    with pytest.raises(ModelProblem, match=r"no usable copy.* `meaning=True`"):
        birds_in(folder)
    with pytest.raises(DamagedIndex), PageIndex(folder) as pages:
        pages.check()
    assert hub.downloads == []
    assert birds_in(folder, meaning=True) == birds_in(folder) == ["bird"]


@pytest.fixture
def as_1_3(folder, hub, tmp_path, monkeypatch):
    """Make an index as 1.3 did: with plain means, and with only the name of a published model."""

    def make(files):
        hub.publish(NAME, files)
        shutil.copytree(hub.models / NAME, hub.cache / "models--maker--model/snapshots/abc")
        hub.snapshot_download(NAME, "*.json")
        as_schema = Record.as_schema

        def without_a_copy(record):
            model = record.model and record.model._replace(name=NAME, copy_name=None)
            return as_schema(replace(record, model=model))

        plain = ModelChooser(tmp_path).choose(hub.publish("maker/plain"), None)
        with monkeypatch.context() as patch:
            patch.setattr(Record, "as_schema", without_a_copy)
            with PageIndex(folder) as pages, pages.writer() as writer:
                writer.set_meaning(plain.passage_vectors)
                writer.put("bird", "a heron")
                writer.put("road", "a van")
        hub.downloads.clear()

    return make


@pytest.mark.parametrize("files", [MEAN, {}, MEAN | {USAGE: {"prompts": {"query": "tell "}}}])
def test_an_index_of_1_3_is_searched_from_the_cache_until_its_next_commit(
    folder, hub, as_1_3, files
):
    as_1_3(files)
    assert (birds_in(folder), copies_in(folder)) == (["bird"], [])
    with PageIndex(folder) as pages, pages.writer() as writer:
        writer.delete("road")
    hub.clear_cache()
    assert birds_in(folder) == ["bird"]


def test_without_the_cache_only_a_request_downloads_its_model(folder, hub, as_1_3):
    as_1_3(MEAN)
    hub.clear_cache()
    with pytest.raises(ModelProblem, match="`index --meaning`"):
        birds_in(folder)
    with PageIndex(folder) as pages, pages.writer() as writer:
        writer.delete("road")
    assert hub.downloads == []
    assert (birds_in(folder, meaning=True), len(copies_in(folder))) == (["bird"], 1)


@pytest.mark.parametrize(
    "files",
    [
        MEAN | {USAGE: {"prompts": {"passage": "tell "}}},  # It hardly moves the probes.
        {"1_Pooling/config.json": {"pooling_mode": "cls"}},
        {"1_Pooling/config.json": {"pooling_mode_lasttoken": True}},
    ],
)
@pytest.mark.parametrize("how", ["writer", "rewriter"])
def test_wrong_vectors_of_1_3_are_never_mixed_with_right_ones(folder, as_1_3, files, how):
    as_1_3(files)
    with PageIndex(folder) as pages:
        with pytest.raises(ModelProblem, match=r"release 1\.3 .*`set_meaning\(True\)`"):
            pages.search("fowl")
        with pytest.raises(ModelProblem, match=r"release 1\.3"), pages.writer() as writer:
            writer.put("new", "heron")
        with getattr(pages, how)() as writer:
            writer.set_meaning(True if how == "writer" else None)
            writer.put("bird", "heron", title="heron")
    assert birds_in(folder) == ["bird"]


def test_the_name_of_a_copy_is_a_stored_format(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in (names := ["tokenizer.json", "onnx/model.onnx"]):
        (tmp_path / name).write_text(name)
    assert ModelFiles.of(tmp_path, names).copy_name == "MAIN-dbcd5ffee9fb3bf1370c2caeaf5aef13.model"
