"""Loads an ONNX sentence model from a folder or from Hugging Face's hub, for fastembed to run."""

import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub import hf_hub_download, snapshot_download

from ..store.problems import ModelProblem

_WEIGHTS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"
_WORTH_THREADS = 8


@cache
def loaded(name: str) -> Callable[[list[str]], list[Any]]:
    folder = Path(name) if os.path.isabs(name) else _downloaded(name)
    if not (weights := _weights_in(folder)):
        raise ModelProblem(f"{folder} holds no model; it needs {' or '.join(_WEIGHTS)}")
    try:
        model = _opened(folder, weights)
    except Exception as error:  # The ONNX runtime and the tokenizer raise no narrower kind.
        raise ModelProblem(f"can't load the model in {folder}; get it anew: {error}") from error

    def embed(texts: list[str]) -> list[Any]:
        # Alone, a text needs no padding, and a quantized model gives it the same vector each time.
        def one(text: str) -> Any:
            return next(iter(model.embed(text)))

        if len(texts) < _WORTH_THREADS:
            return list(map(one, texts))
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return list(threads.map(one, texts))

    return embed


def _opened(folder: Path, weights: str) -> TextEmbedding:
    pooling = folder / "1_Pooling/config.json"
    by_cls = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
    size = json.loads((folder / "config.json").read_bytes())["hidden_size"]
    name = f"whoosh-htmlstrip/{folder}"
    with suppress(ValueError):  # It has been added already.
        TextEmbedding.add_custom_model(
            name,
            PoolingType.CLS if by_cls else PoolingType.MEAN,
            normalization=False,
            sources=ModelSource(hf=name),
            dim=size,
            model_file=weights,
        )
    # The runtime's own threads would not outlive a server's fork.
    return TextEmbedding(name, str(folder), threads=1, specific_model_path=str(folder))


def _downloaded(name: str) -> Path:
    """Its folder in the hub's cache. The network is used only if it is not there."""
    for weights in _WEIGHTS:
        with suppress(OSError, ValueError):
            file = hf_hub_download(name, weights, local_files_only=True)
            return Path(file.removesuffix(os.path.normpath(weights)))
    try:
        folder = snapshot_download(name, allow_patterns="*.json")
        for weights in _WEIGHTS:  # These come last, so that they show that all is there.
            with suppress(OSError):
                hf_hub_download(name, weights, revision=Path(folder).name)
                return Path(folder)
        cause = f"it has no {_WEIGHTS[1]}, or that could not be fetched"
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
    raise ModelProblem(
        f"can't get the model {name!r} from the hub ({cause}); "
        "check its name and the network, or name a folder that holds it"
    )


def _weights_in(folder: Path) -> str | None:
    return next((name for name in _WEIGHTS if (folder / name).is_file()), None)
