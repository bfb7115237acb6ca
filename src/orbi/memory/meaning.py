"""MiniLM: a text's meaning as a vector."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from orbi.contracts.memory import Vectors
from orbi.contracts.onnx import onnx_session

MOST_TOKENS = 128
BATCH = 32


class MiniLM:
    """It loads at the first use."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._folder, self._threads = folder, threads

    @cached_property
    def _session(self) -> Any:
        return onnx_session(self._folder / "model_quantized.onnx", self._threads)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.enable_truncation(MOST_TOKENS)
        tokenizer.no_padding()
        return tokenizer

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Texts of like length go together, since a batch takes as long as its longest."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
        rows = np.concatenate([self._batch([tokens[n] for n in batch]) for batch in batches])
        return rows[np.argsort(order)]

    def _batch(self, tokens: list[list[int]]) -> Vectors:
        ids = np.array([row + [0] * (len(tokens[-1]) - len(row)) for row in tokens], np.int64)
        mask = (ids > 0).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = np.einsum("btd,bt->bd", self._session.run(None, inputs)[0], mask.astype(np.float32))
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)
