"""Trains the 135M model for real, and runs what comes out on the real engine."""

import signal
import subprocess
from importlib.util import find_spec

import numpy as np
import pytest
from programs import ORBI, run

from orbi.app.training import Order, Run
from orbi.config import load_settings
from orbi.evaluation.cases import shipped_cases
from orbi.evaluation.report import read_report
from orbi.models.store import ModelStore
from orbi.training.recipe import CHECKPOINT_STEPS

pytestmark = [
    pytest.mark.models,
    pytest.mark.skipif(not find_spec("peft"), reason="the extra `train` is not installed"),
]
STEPS = CHECKPOINT_STEPS + 10


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run that was killed after its checkpoint, and what the same command then printed."""
    folder = tmp_path_factory.mktemp("run")
    command = ["train", "--base=smollm2-135m", f"--steps={STEPS}", f"--out={folder}", "--no-gate"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORBI_HOME", str(tmp_path_factory.mktemp("home")))
        with subprocess.Popen([*ORBI, *command], stderr=subprocess.PIPE, text=True) as first:
            assert any(f"Step {CHECKPOINT_STEPS} of" in line for line in first.stderr)
            first.send_signal(signal.SIGTERM)
        assert not (folder / "adapter.gguf").exists()
        return folder, run(*command)


def a_few_of_each_kind():
    cases = shipped_cases("tuning")
    return [case for case in cases if [c for c in cases if c.kind == case.kind].index(case) < 3]


def test_a_run_that_was_stopped_goes_on_from_its_checkpoint(trained):
    folder, done = trained
    assert done.returncode == 0, done.stderr
    assert f"Step {STEPS} of" in done.stderr
    assert "Step 10 of" not in done.stderr
    assert "ADAPTER ./adapter.gguf" in (folder / "Modelfile").read_text()


async def test_the_engine_predicts_what_pytorch_does_with_the_exported_adapter(trained, tmp_path):
    from orbi.brains.engine import Engine
    from orbi.training.trainer import Trainer

    folder, text = trained[0], 'User: Hello. -> "Hi!"\nUser: Go back 20 cm. ->'
    recipe = Run(load_settings(), Order("smollm2-135m", steps=STEPS, folder=folder), None).recipe
    trainer = Trainer(recipe, folder / "checkpoint.pt")
    logits = trainer.model(**trainer.tokenizer(text, return_tensors="pt")).logits
    theirs = logits[0, -1].float().softmax(0).tolist()

    async def distance(adapters):
        options = {"model": str(recipe.base), "projector": "", "threads": 2, "adapters": adapters}
        engine = Engine(options, tmp_path / "log")
        try:
            async with engine.use() as client:
                body = {"prompt": text, "n_predict": 1, "n_probs": 10}
                [first] = (await client.ask("../completion", body))["completion_probabilities"]
        finally:
            await engine.close()
        return sum(abs(np.exp(t["logprob"]) - theirs[t["id"]]) for t in first["top_logprobs"])

    assert await distance([str(folder / "adapter.gguf")]) < 0.1 < 0.3 < await distance([])


async def test_the_gate_refuses_an_adapter_of_noise(trained, tmp_path):
    import gguf

    order = Order("smollm2-135m", folder=tmp_path / "run")
    bad = Run(load_settings(), order, ModelStore.fetch)
    bad.adapter.write_bytes((trained[0] / "adapter.gguf").read_bytes())
    for tensor in gguf.GGUFReader(bad.adapter, "r+").tensors:
        tensor.data[:] = np.random.default_rng(0).normal(0, 0.2, tensor.data.shape)
    verdict = await bad.gate(a_few_of_each_kind(), lambda *_: None)
    assert not verdict.passed
    assert "FAIL  Right decision" in str(verdict)
    adapted, stock = map(read_report, sorted(bad.folder.glob("*-*.json")))
    assert "adapter.gguf" in adapted.brain
    assert "adapter" not in stock.brain
