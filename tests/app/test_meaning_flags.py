"""The command's flags for search by meaning, with a stand-in for the hub's models."""

import pytest

from tests.models import WORDS, Hub, write_model

DEFAULT = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path, monkeypatch)
    hub.publish("maker/cars", words={word: WORDS[word] for word in ("car", "van")})
    hub.publish(DEFAULT, files={})
    return hub


def test_a_model_is_remembered_replaced_and_dropped(publish, found, tmp_path, monkeypatch):
    write_model(tmp_path / "birds", words={word: WORDS[word] for word in ("heron", "fowl")})
    monkeypatch.chdir(tmp_path)
    assert "Embedding" in publish("--model", "birds", a="A heron", b="A van").stderr
    monkeypatch.chdir(tmp_path / "birds")
    assert "Embedding" not in publish().stderr
    publish(c="Another heron")
    assert (found("fowl"), found("car ")) == (["a.html", "c.html"], [])
    publish("--model", "maker/cars")
    assert (found("fowl"), found("car ")) == ([], ["b.html"])
    publish("--no-meaning")
    assert found("car ") == []


def test_a_rebuild_mends_the_copy_of_the_model(publish, found, location, command):
    publish("--meaning", a="A van")
    (weights,) = location.glob("*.model/onnx/model.onnx")
    weights.unlink()
    for refused in command("search", "car"), publish():
        assert (refused.exit_code, "--rebuild" in refused.stderr) == (1, True)
    publish("--rebuild")
    assert found("car ") == ["a.html"]


def test_the_default_model_leaves_other_languages_to_their_words(publish, found):
    publish("--meaning", en="A van", de="<html lang=de>Ein van", ja="白い車です。" * 9 + " van")
    assert found("car ") == ["en.html"]


def test_a_model_without_meaning_is_refused(publish):
    result = publish("--model", "maker/cars", "--no-meaning", a="A van")
    assert (result.exit_code, "can't go with --no-meaning" in result.stderr) == (2, True)
