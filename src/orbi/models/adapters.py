"""LoRA adapters as GGUF files, to and from the names and order that training uses."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from orbi.models.to_gguf import Weights, finish, row_order

_ARCHITECTURES = {name: kind for kind, name in gguf.MODEL_ARCH_NAMES.items()}


def write_adapter(
    path: Path, weights: Mapping[str, Weights], config: dict[str, Any], alpha: float
) -> None:
    """`weights` have names such as `model.layers.9.mlp.up_proj.lora_A`."""
    writer = gguf.GGUFWriter(path, config["model_type"])
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    for name, matrix in weights.items():
        rows = matrix[_rows(config, name, len(matrix))]
        writer.add_tensor(_gguf_name(config, name), rows.astype(np.float16))
    finish(writer)


def read_adapter(path: Path, names: Iterable[str], config: dict[str, Any]) -> dict[str, Weights]:
    stored = {tensor.name: tensor.data for tensor in gguf.GGUFReader(path).tensors}
    weights = {}
    for name in names:
        rows = stored[_gguf_name(config, name)]
        weights[name] = np.empty(rows.shape, np.float32)
        weights[name][_rows(config, name, len(rows))] = rows
    return weights


def _rows(config: dict[str, Any], name: str, count: int) -> Any:
    return row_order(config, name, count) if name.endswith("lora_B") else slice(None)


def _gguf_name(config: dict[str, Any], name: str) -> str:
    layer, _, half = name.rpartition(".")
    names = gguf.get_tensor_name_map(
        _ARCHITECTURES[config["model_type"]], config["num_hidden_layers"]
    )
    return f"{names.get_name(layer)}.weight.{half.lower()}"
