"""Reads what a model's folder says about its use, in the formats of Sentence Transformers.

A model that is run in the wrong way still gives vectors, only worse ones. So what its files ask for
is either followed or refused.
"""

import json
import re
import sys
from pathlib import Path, PurePosixPath
from typing import Any

from ..store.problems import ModelProblem

WEIGHTS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"
TOKENIZER = "tokenizer.json"

_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
"""The older spelling of `pooling_mode`, in the order in which the results are joined."""
_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}
_EXTERNAL_DATA = re.compile(rb"\n\x08location\x12([\x01-\x7f])")
"""In ONNX's protobuf, the key "location" and the length of the file's name that follows."""


class Configuration:
    """A configuration says how to run the model in a folder, and which files make up the model."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.weights = weights_in(folder)
        self.files = {self.weights, TOKENIZER, *external_data(folder, self.weights)}

        modules = {m["type"].rpartition(".")[2]: m["path"] for m in self._read("modules.json")}
        self.other_modules = sorted(modules.keys() - _PLAIN_MODULES)
        pooling = self._read(str(PurePosixPath(modules.get("Pooling", "1_Pooling"), "config.json")))
        flagged = [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)]
        modes = pooling.get("pooling_mode", flagged)
        self.pooling: list[str] = [modes] if isinstance(modes, str) else modes

        usage = self._read("config_sentence_transformers.json")
        self.query_prompt = _prompt(usage, "query")
        self.passage_prompt = _prompt(usage, "document", "passage", "corpus")
        self.dimensions: int | None = usage.get("truncate_dim")
        if (self.query_prompt or self.passage_prompt) and not pooling.get("include_prompt", True):
            raise self.refusal("leaves its prompts out of its pooling")
        similarity = usage.get("similarity_fn_name") or "cosine"
        if similarity != "cosine" and "Normalize" not in modules:
            raise self.refusal(f"compares its vectors by {similarity!r}, not by their cosine")

        sentence, network = self._read("sentence_bert_config.json"), self._read("config.json")
        tokenizer = self._read("tokenizer_config.json")
        limits = tokenizer.get("model_max_length"), network.get("max_position_embeddings")
        # Where there is no limit, Transformers writes 1e30.
        self.max_length: int | None = sentence.get("max_seq_length") or min(
            (limit for limit in limits if limit and 0 < limit < sys.maxsize), default=None
        )
        self.truncation_side: str = tokenizer.get("truncation_side", "right")
        self.lowers_case: bool = sentence.get("do_lower_case", False)
        self.exported_from: str | None = network.get("_name_or_path")

        pooling_of_1_3 = ["cls" if "cls" in flagged else "mean"]
        is_pooled_otherwise = self.pooling not in ([], pooling_of_1_3)
        self.was_misread = bool(is_pooled_otherwise or self.passage_prompt or self.other_modules)
        """Whether release 1.3 gave passages other vectors than these files ask for."""

    def refusal(self, reason: str, way_out: str = "") -> ModelProblem:
        """Return the error for a model that can't be run as it should be."""
        return ModelProblem(
            f"can't use the model in {self.folder}: it {reason}. {way_out}Choose another model, or "
            "pass a function as `meaning`, such as `SentenceTransformer(name).encode`"
        )

    def _read(self, name: str) -> Any:
        """Return a JSON file's content, and count it among the model's. A missing one is empty."""
        if not (file := self.folder / _inside(name)).is_file():
            return {}
        self.files.add(name)
        return json.loads(file.read_bytes())


def weights_in(folder: Path) -> str:
    """Return the name of the folder's ONNX file."""
    for name in WEIGHTS:
        if (folder / name).is_file():
            return name
    raise ModelProblem(f"{folder} holds no model; it needs {' or '.join(WEIGHTS)}")


def external_data(folder: Path, weights: str) -> set[str]:
    """Return the names of the files in which an ONNX file keeps its large tensors."""
    graph = (folder / weights).read_bytes()
    names = {graph[m.end() : m.end() + ord(m[1])].decode() for m in _EXTERNAL_DATA.finditer(graph)}
    return {_inside(str(PurePosixPath(weights).parent / name)) for name in names}


def _prompt(usage: dict[str, Any], *names: str) -> str:
    """Return the first of the prompts with these names, or else the model's default prompt."""
    prompts = usage.get("prompts") or {}
    # The library saves an empty "document" prompt beside a model's own "passage" prompt.
    given = [prompts[name] for name in names if name in prompts]
    return next(filter(None, given or [prompts.get(usage.get("default_prompt_name"))]), "")


def _inside(name: str) -> str:
    """Return a file's name, or refuse one outside the folder, since the index gets a copy of it."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(f"it names {name!r}, which is outside its folder")
    return name
