"""Runs the ONNX sentence model in a folder."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Otherwise the runtime reports to its maker over the network. It reads this as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

from .configuration import TOKENIZER, Configuration

_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(1, len(tokens) + 1)),
}
_INPUTS: dict[str, Callable[[Any], Any]] = {
    "input_ids": lambda encoding: encoding.ids,
    "attention_mask": lambda encoding: encoding.attention_mask,
    "token_type_ids": lambda encoding: encoding.type_ids,
    "position_ids": lambda encoding: range(len(encoding)),
}
_POOLED_OUTPUT = "sentence_embedding"
"""A graph with this output has the model's pooling and later modules built in."""
_WORTH_THREADS = 8


class Encoder:
    """An encoder is a function from texts to their vectors.

    :param usual_pooling: what the model is known to use, in case its files don't say.
    """

    def __init__(self, configuration: Configuration, usual_pooling: str | None) -> None:
        self._configuration = configuration
        self._tokenizer = Tokenizer.from_file(str(configuration.folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        if limit := configuration.max_length:
            self._tokenizer.enable_truncation(limit, direction=configuration.truncation_side)

        options = SessionOptions()
        # The runtime's own threads would not outlive a server's fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        weights = str(configuration.folder / configuration.weights)
        self._session = InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        if unknown := sorted(self._inputs - _INPUTS.keys()):
            raise configuration.refusal(f"needs the input {unknown[0]!r}")

        outputs = [node.name for node in self._session.get_outputs()]
        self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]
        is_pooled = self._output == _POOLED_OUTPUT
        self._poolings = [] if is_pooled else _poolings(configuration, usual_pooling)

    def __call__(self, texts: list[str]) -> list[Any]:
        if len(texts) < _WORTH_THREADS:
            return list(map(self._vector, texts))
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return list(threads.map(self._vector, texts))

    def _vector(self, text: str) -> Any:
        """Return the vector of one text.

        Alone, a text needs no padding, and a quantized model always gives it the same vector.
        """
        encoding = self._tokenizer.encode(text.lower() if self._configuration.lowers_case else text)
        inputs = {name: np.array([_INPUTS[name](encoding)], np.int64) for name in self._inputs}
        output = self._session.run([self._output], inputs)[0][0]
        if self._poolings:
            output = np.concatenate([pool(output) for pool in self._poolings])
        return output[: self._configuration.dimensions]


def _poolings(configuration: Configuration, usual: str | None) -> list[Callable[[Any], Any]]:
    """Return the functions that make one vector from the vectors of a text's tokens."""
    if configuration.other_modules:
        module = configuration.other_modules[0]
        raise configuration.refusal(f"has a {module} module that is not in its ONNX file")
    if not (modes := configuration.pooling or ([usual] if usual else [])):
        raise configuration.refusal(
            "doesn't say how its tokens are pooled",
            'If you know, give its folder a 1_Pooling/config.json, such as {"pooling_mode": '
            '"mean"}. ',
        )
    if unknown := sorted(modes - _POOLINGS.keys()):
        raise configuration.refusal(f"pools its tokens by {unknown[0]!r}")
    return [_POOLINGS[mode] for mode in modes]
