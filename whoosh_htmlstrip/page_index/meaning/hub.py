"""Finds a model's files by its name on Hugging Face's hub."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import (
    hf_hub_download,
    list_repo_files,
    snapshot_download,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HFValidationError

from ..store.problems import ModelProblem
from .configuration import WEIGHTS, external_data


def cached(name: str) -> Path:
    """Return the model's folder in the hub's cache. The network is never used."""
    # `hf_hub_download` calls the hub even with `local_files_only`.
    for weights in WEIGHTS:
        with suppress(HFValidationError):
            if isinstance(file := try_to_load_from_cache(name, weights), str):
                return Path(file).parents[weights.count("/")]
    raise ModelProblem("it is not in the hub's cache either")


def downloaded(name: str) -> Path:
    """Fetch the files of the model's latest revision, and return their folder in the cache."""
    try:
        folder = Path(snapshot_download(name, allow_patterns="*.json"))
        files = list_repo_files(name, revision=folder.name)
        if weights := next((file for file in WEIGHTS if file in files), None):
            hf_hub_download(name, weights, revision=folder.name)
            for file in external_data(folder, weights):
                hf_hub_download(name, file, revision=folder.name)
            return folder
    except Exception as error:  # The hub lets its HTTP library's errors through, and that varies.
        cause = str(error).strip().partition("\n")[0]
        raise ModelProblem(
            f"can't get the model {name!r} from the hub ({cause}); "
            "check its name and the network, or name a folder that holds it"
        ) from error
    raise ModelProblem(
        f"the model {name!r} has no {' or '.join(WEIGHTS)}. Choose another model, or pass a "
        "function as `meaning`, such as `SentenceTransformer(name).encode`"
    )
