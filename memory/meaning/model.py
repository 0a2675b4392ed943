"""Texts as unit vectors, by a sentence model on ONNX Runtime. Importing this needs the extra."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from memory.errors import SidegraphError
from memory.meaning.files import MODEL, TOKENIZER

Vectors = np.ndarray[Any, np.dtype[np.float32]]

_MOST_TOKENS = 192


class Model:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Waiting threads would otherwise spin, and take the cores from everything else.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        weights = (folder / MODEL).read_bytes()
        self.name = hashlib.blake2b(weights[:: max(1, len(weights) // 100_000)], digest_size=12).hexdigest()
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One at a time: a quantised model scales by the batch, which would change each text's vector."""
        return np.array([self._embed(text) for text in texts], dtype=np.float32)

    def _embed(self, text: str) -> Vectors:
        encoding = self._tokenizer.encode(text)
        kept = [
            token for token, is_real in zip(encoding.ids, encoding.attention_mask, strict=True) if is_real
        ]
        ids = np.array(
            [kept if len(kept) <= _MOST_TOKENS else [*kept[: _MOST_TOKENS - 1], kept[-1]]], np.int64
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(
            axis=0
        )
        return mean / np.float32(np.linalg.norm(mean) or 1)


@lru_cache(maxsize=1)
def load(folder: Path) -> Model:
    try:
        return Model(folder)
    except Exception as error:  # Neither library's errors share a base of their own.
        raise SidegraphError(
            f"the model in {folder} cannot be loaded ({type(error).__name__}).", fix="Run `sidegraph embed`."
        ) from None
