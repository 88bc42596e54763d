"""Finding a model's files, with stand-ins for the hub and for the runtime."""

import json

import pytest

from whoosh_htmlstrip import ModelProblem

pytest.importorskip("fastembed")
hub = pytest.importorskip("whoosh_htmlstrip.meaning.hub")


class Runtime:
    """As fastembed's `TextEmbedding`."""

    @classmethod
    def add_custom_model(cls, name, pooling, *, normalization, sources, dim, model_file):
        cls.added = pooling.name, normalization, sources.hf == name, dim, model_file

    def __init__(self, name, cache, *, threads, specific_model_path):
        Runtime.opened = specific_model_path, threads

    def embed(self, text):
        yield [len(text)]


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A folder as the hub's cache has one, of a revision."""
    monkeypatch.setattr(hub, "TextEmbedding", Runtime)
    (folder := tmp_path / "abc123").mkdir()
    (folder / "config.json").write_text(json.dumps({"hidden_size": 7}))
    return folder


@pytest.mark.parametrize("pooling", ["MEAN", "CLS"])
def test_a_folder_is_loaded_as_its_files_say(model, pooling):
    (model / "model.onnx").touch()
    if pooling == "CLS":
        (model / "1_Pooling").mkdir()
        (model / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    embed = hub.loaded(str(model))
    assert Runtime.added == (pooling, False, True, 7, "model.onnx")
    assert Runtime.opened == (str(model), 1)
    for count in 2, 20:
        assert embed(["x" * n for n in range(count)]) == [[n] for n in range(count)]


def test_a_folder_that_is_not_whole_is_named(model):
    with pytest.raises(ModelProblem, match=r"abc123 holds no model; it needs onnx/model_q.* or "):
        hub.loaded(str(model))
    (model / "model.onnx").touch()
    (model / "config.json").write_text("")
    with pytest.raises(ModelProblem, match=r"can't load the model in .*abc123; get it anew"):
        hub.loaded(str(model))


@pytest.mark.parametrize("has_weights", [True, False])
def test_a_name_is_downloaded_once(model, monkeypatch, has_weights):
    downloads = []

    def snapshot(name, allow_patterns):
        downloads.append((name, allow_patterns))
        return str(model)

    def one_file(name, weights, revision=None, local_files_only=False):
        if has_weights and not local_files_only and weights == "model.onnx":
            downloads.append((name, revision))
            (model / weights).touch()
        return str((model / weights).resolve(strict=True))

    monkeypatch.setattr(hub, "snapshot_download", snapshot)
    monkeypatch.setattr(hub, "hf_hub_download", one_file)
    if has_weights:
        assert hub._downloaded("maker/a") == hub._downloaded("maker/a") == model
        assert downloads == [("maker/a", "*.json"), ("maker/a", "abc123")]
    else:
        with pytest.raises(ModelProblem, match=r"'maker/a' from the hub .it has no onnx/model"):
            hub._downloaded("maker/a")
