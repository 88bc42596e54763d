"""Tiny ONNX sentence models, and a stand-in for the hub that serves them."""

import json
import shutil
import struct

import pytest

WORDS = {
    "car": [1, 0, 0, 0],
    "van": [1, 0, 0, 0],
    "heron": [0, 1, 0, 0],
    "fowl": [0, 1, 0, 0],
    "ask": [0, 0, 1, 0],
    "tell": [0, 0, 0.01, 0],
}
MEAN = {"1_Pooling/config.json": {"pooling_mode": "mean"}}


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    """Return the protobuf of pairs, each of a field's number and its value."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            value = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(value)) + value
    return encoded


def write_model(folder, files=MEAN, words=WORDS, external=None, inputs=(), pooled=False):
    """Write a model in which each token's vector is looked up in `words`.

    :param files: the content of its JSON files, by their names.
    :param external: the name of a file to keep the vectors in.
    :param pooled: add the output `sentence_embedding`, which is the greatest of the tokens.
    """
    pytest.importorskip("whoosh_htmlstrip.page_index.meaning.encoder")
    tokenizers = pytest.importorskip("tokenizers")
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    words = {"?": [0, 0, 0, 0.1]} | words
    vocabulary = {word: number for number, word in enumerate(words)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=20)  # As real ones have, though it must not be used.
    tokenizer.save(str(folder / "tokenizer.json"))

    data = b"".join(struct.pack("<4f", *vector) for vector in words.values())
    content = [(9, data)]
    if external:
        (folder / "onnx" / external).write_bytes(data)
        content = [(13, _message((1, "location"), (2, external))), (14, 1)]
    graph = [
        (1, _message((1, "table"), (1, "input_ids"), (2, "tokens"), (4, "Gather"))),
        (5, _message((1, len(words)), (1, 4), (2, 1), (8, "table"), *content)),
        *((11, _tensor(name, kind=7)) for name in ["input_ids", *inputs]),
        (12, _tensor("tokens", kind=1)),
    ]
    if pooled:
        axes = _message((1, "axes"), (8, 1), (20, 7))
        keepdims = _message((1, "keepdims"), (3, 0), (20, 2))
        node = (1, "tokens"), (2, "sentence_embedding"), (4, "ReduceMax"), (5, axes), (5, keepdims)
        graph += [(1, _message(*node)), (12, _tensor("sentence_embedding", kind=1))]
    model = _message((1, 8), (7, _message((2, "tiny"), *graph)), (8, _message((2, 13))))
    (folder / "onnx/model.onnx").write_bytes(model)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def _tensor(name, kind):
    return _message((1, name), (2, _message((1, _message((1, kind))))))


class Hub:
    """It replaces the functions that use the network. The cache is laid out as the real one is."""

    def __init__(self, folder, monkeypatch):
        pytest.importorskip("whoosh_htmlstrip.page_index.meaning.encoder")
        constants = pytest.importorskip("huggingface_hub.constants")
        self.models, self.cache, self.downloads = folder / "hub", folder / "cache", []
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(self.cache))
        for function in self.snapshot_download, self.list_repo_files, self.hf_hub_download:
            monkeypatch.setattr(
                f"whoosh_htmlstrip.page_index.meaning.hub.{function.__name__}", function
            )

    def publish(self, name, *arguments, **keywords):
        write_model(self.models / name, *arguments, **keywords)
        return name

    def clear_cache(self):
        shutil.rmtree(self.cache)
        self.downloads.clear()

    def list_repo_files(self, name, revision):
        if not (folder := self.models / name).exists():
            raise OSError("404")
        return [file.relative_to(folder).as_posix() for file in folder.rglob("*.*")]

    def snapshot_download(self, name, allow_patterns):
        for file in self.list_repo_files(name, "abc"):
            if file.endswith(allow_patterns.lstrip("*")):
                self.hf_hub_download(name, file, "abc")
        (self._cache_of(name) / "refs").mkdir(exist_ok=True)
        (self._cache_of(name) / "refs/main").write_text("abc")
        return str(self._cache_of(name) / "snapshots/abc")

    def hf_hub_download(self, name, file, revision):
        self.downloads.append(file)
        target = self._cache_of(name) / "snapshots" / revision / file
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.models / name / file, target)

    def _cache_of(self, name):
        return self.cache / f"models--{name.replace('/', '--')}"
