import numpy as np
import pytest

from orbi.app.adapters import SHIPPED, chosen_adapter
from orbi.app.training import Order, Run
from orbi.config import load_settings
from orbi.models.adapters import read_adapter, write_adapter


def test_an_adapter_reads_back_as_it_was_written(tmp_path):
    config = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    config |= {"model_type": "llama"}
    weights = {
        f"model.layers.1.{layer}.lora_{half}": np.arange(64, dtype=np.float32).reshape(shape)
        for layer in ("self_attn.q_proj", "mlp.up_proj")
        for half, shape in (("A", (4, 16)), ("B", (16, 4)))
    }
    write_adapter(tmp_path / "a.gguf", weights, config, 8)
    np.testing.assert_equal(read_adapter(tmp_path / "a.gguf", weights, config), weights)


@pytest.mark.parametrize(
    ("settings", "worn"),
    [
        ({}, SHIPPED),
        ({"adapter": " None"}, None),
        ({"language": "de"}, None),
        ({"persona": "rocky"}, None),
        ({"persona": "rocky", "adapter": "shipped"}, SHIPPED),
    ],
)
def test_the_default_model_wears_the_shipped_adapter_where_it_passed_the_gate(settings, worn):
    assert chosen_adapter(load_settings(**settings), None) == worn


def test_an_adapter_goes_only_on_the_model_that_it_was_named_for(tmp_path):
    for name in ("own.gguf", "lora.gguf"):
        (tmp_path / name).write_bytes(b"GGUF")
    own, brain = tmp_path / "own.gguf", "embedded:own.gguf,embedded"
    assert chosen_adapter(load_settings(brain=brain), own) is None
    settings = load_settings(brain=brain, adapter="lora.gguf")
    assert chosen_adapter(settings, own) == tmp_path / "lora.gguf"
    assert chosen_adapter(settings, None) == SHIPPED


def test_a_promoted_adapter_is_worn_by_its_persona_alone_and_the_one_before_is_kept():
    run = Run(settings := load_settings(persona="Rocky"), Order(for_persona=True), None)
    for content in (b"first", b"second"):
        run.adapter.write_bytes(content)
        run.promote()
    worn = chosen_adapter(settings, None)
    assert (worn.read_bytes(), worn.with_suffix(".before").read_bytes()) == (b"second", b"first")
    assert chosen_adapter(load_settings(persona="jibo"), None) == SHIPPED
