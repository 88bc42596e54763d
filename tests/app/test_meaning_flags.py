"""The command's flags for search by meaning, with a stand-in for the hub's models."""

import sys
from types import SimpleNamespace

import pytest

from tests.search.test_meaning import Concepts
from whoosh_htmlstrip.store import models


@pytest.fixture(autouse=True)
def loaded(monkeypatch):
    """The names that were asked for."""
    names = []

    def load(name):
        names.append(name)
        return Concepts(["fowl heron"] if "birds" in name else ["car van", "mud"])

    monkeypatch.setitem(sys.modules, "whoosh_htmlstrip.meaning.hub", SimpleNamespace(loaded=load))
    models._named.cache_clear()
    yield names
    models._named.cache_clear()


def test_a_model_is_remembered_replaced_and_dropped(publish, found, tmp_path, monkeypatch, loaded):
    (tmp_path / "birds").mkdir()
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
    assert loaded == [str(tmp_path / "birds"), "maker/cars"]


def test_the_default_model_leaves_other_languages_to_their_words(publish, found, loaded):
    publish("--meaning", en="A van", de="<html lang=de>Ein van", ja="白い車です。" * 9 + " van")
    assert (found("car "), loaded) == (["en.html"], ["Xenova/all-MiniLM-L6-v2"])


def test_a_model_without_meaning_is_refused(publish):
    result = publish("--model", "maker/cars", "--no-meaning", a="A van")
    assert (result.exit_code, "can't go with --no-meaning" in result.stderr) == (2, True)
