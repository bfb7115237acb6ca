"""Converts SmolLM2 and SmolVLM from their publisher's weights to GGUF, without PyTorch."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from gguf import GGMLQuantizationType as Format
from numpy.typing import NDArray
from safetensors import safe_open

from orbi.models import q4_k
from orbi.models.store import Fraction

Weights = NDArray[np.float32]
_ROWS_AT_ONCE = 64  # keeps the quantiser's temporary arrays in the processor's cache
_VISION_CHAT = (
    "<|im_start|>{% for m in messages %}"
    "{{ m.role | capitalize }}:{{ m.content }}<end_of_utterance>\n"
    "{% endfor %}Assistant:"
)


def smollm(originals: Path, target: Path, report: Fraction) -> None:
    """Write `model.gguf` in Q4_K, with the embeddings (which are also its output) in Q8_0.

    A model too narrow for Q4_K's blocks is all in Q8_0.
    """
    config = _read_json(originals / "config.json")
    writer = _language_model(originals, target, config)
    for name, weights in _tensors(originals, report):
        is_wide = config["hidden_size"] % gguf.QK_K == 0
        kind = Format.Q4_K if is_wide and "embed_tokens" not in name else Format.Q8_0
        _add_language_tensor(writer, config, name, weights, kind)
    finish(writer)


def smolvlm(originals: Path, target: Path, report: Fraction) -> None:
    """Write `model.gguf` and its picture encoder, `mmproj.gguf`, both in Q8_0."""
    config = _read_json(originals / "config.json")
    text, vision = config["text_config"], config["vision_config"]
    writer = _language_model(originals, target, text, _VISION_CHAT)
    projector = _projector(target, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for name, weights in _tensors(originals, report):
        if "vision_model" in name or "connector" in name:
            kind = Format.F32 if "embeddings" in name else Format.Q8_0
            _add(projector, names, name, weights, kind)
        else:
            name = name.replace("text_model.", "")
            _add_language_tensor(writer, text, name, weights, Format.Q8_0)
    finish(writer)
    finish(projector)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _tensors(originals: Path, report: Fraction) -> Iterator[tuple[str, Weights]]:
    with safe_open(originals / "model.safetensors", "np") as file:
        names = file.keys()
        for number, name in enumerate(names):
            report(number / len(names))
            yield name, file.get_tensor(name).astype(np.float32)


def _language_model(
    originals: Path, target: Path, config: dict[str, Any], chat_template: str | None = None
) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(target / "model.gguf", "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])

    tokenizer = _read_json(originals / "tokenizer.json")
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {number: text for text, number in tokenizer["model"]["vocab"].items()} | added
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[number] for number in numbers])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in added else gguf.TokenType.NORMAL for n in numbers]
    )
    special = gguf.SpecialVocab(originals, load_merges=True)
    special.chat_template = chat_template or special.chat_template
    special.add_to_gguf(writer, quiet=True)
    return writer


def _projector(target: Path, config: dict[str, Any]) -> gguf.GGUFWriter:
    vision = config["vision_config"]
    writer = gguf.GGUFWriter(target / "mmproj.gguf", "clip")
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    # No preprocessing size is set: the publisher's 2,048 cuts a picture into 17 slow tiles.
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    return writer


def row_order(config: dict[str, Any], name: str, count: int) -> NDArray[np.intp] | slice:
    """llama.cpp rotates a Llama's neighbouring rows; the originals pair each head's two halves."""
    if config["model_type"] != "llama" or not ("q_proj" in name or "k_proj" in name):
        return slice(None)
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    return np.arange(count).reshape(-1, 2, half).swapaxes(1, 2).ravel()


def _add_language_tensor(
    writer: gguf.GGUFWriter, config: dict[str, Any], name: str, weights: Weights, kind: Format
) -> None:
    weights = weights[row_order(config, name, len(weights))]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    _add(writer, names, name, weights, kind)


def _add(
    writer: gguf.GGUFWriter, names: gguf.TensorNameMap, name: str, weights: Weights, kind: Format
) -> None:
    gguf_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
    assert gguf_name, f"GGUF has no name for the tensor {name}"
    if weights.ndim != 2 or kind is Format.F32:
        writer.add_tensor(gguf_name, weights)
        return
    starts = range(0, len(weights), _ROWS_AT_ONCE)
    quantise = q4_k.quantise if kind is Format.Q4_K else partial(gguf.quantize, qtype=kind)
    blocks = [quantise(weights[start : start + _ROWS_AT_ONCE]) for start in starts]
    writer.add_tensor(gguf_name, np.concatenate(blocks), raw_dtype=kind)


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
