"""The training loop. It is the only module that needs PyTorch."""

import gc
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import peft
import torch
import transformers
from numpy.typing import NDArray

from orbi.contracts.errors import OrbiError
from orbi.training.curriculum import Sitting
from orbi.training.recipe import CHECKPOINT_STEPS, Recipe, Step

WARMING_SHARE, COOLING_SHARE = 0.03, 0.5
DECISION, CHOICE, REPLY, WORDS = 4.0, 3.0, 1.0, 0.05
"""Weights in the loss. A choice is a call's arguments, or the words with which a reply owns up
to ignorance or goes on to answer. The person's words count a little, since the end of a turn is
judged by how well the model can predict them."""
USUAL_WEIGHT = 200
"""Of a conversation. Dividing by its own weight would make short ones count for more."""
_WEIGHED = (
    (r"^User:(.*)", WORDS),
    (r" ->(.*\n)", REPLY),
    (r" -> \w+(\(.{1,12})", CHOICE),
    (r'^(?:Memory|Note): .* -> "(.{1,12})', CHOICE),
    (r" ->( )", DECISION),
)
_LINEAR = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


class Trainer:
    def __init__(self, recipe: Recipe, checkpoint: Path) -> None:
        self._recipe, self._checkpoint = recipe, checkpoint
        torch.manual_seed(0)
        self.tokenizer, base = _load(recipe.base)
        self.config: dict[str, Any] = base.config.to_dict()
        count = base.config.num_hidden_layers
        lora = peft.LoraConfig(
            r=recipe.rank,
            lora_alpha=recipe.alpha,
            target_modules=_LINEAR,
            layers_to_transform=list(range(round(count * (1 - recipe.trained_share)), count)),
        )
        self.model = peft.inject_adapter_in_model(lora, base)
        self._trained = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        for parameter in self._trained.values():
            parameter.data = parameter.data.float()
        self._optimiser = torch.optim.AdamW(self._trained.values(), betas=(0.9, 0.98), fused=True)
        self.done = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, "cpu", weights_only=True)
            self.model.load_state_dict(saved["weights"], strict=False)
            self._optimiser.load_state_dict(saved["optimiser"])
            self.done = saved["done"]

    @property
    def weights(self) -> dict[str, NDArray[np.float32]]:
        """By names such as `model.layers.9.mlp.up_proj.lora_A`."""
        return {
            name.removesuffix(".default.weight"): parameter.detach().cpu().numpy()
            for name, parameter in self._trained.items()
        }

    def start_from(self, weights: dict[str, NDArray[np.float32]]) -> None:
        for name, parameter in self._trained.items():
            parameter.data.copy_(torch.tensor(weights[name.removesuffix(".default.weight")]))

    def run(self, sittings: Iterable[Sitting], report: Callable[[Step], None]) -> None:
        """A menu is read once, with no gradient, for all the conversations that follow it."""
        read, cache = None, None
        for sitting, conversation in islice(_steps(sittings), self.done, self._recipe.steps):
            began = time.monotonic()
            with _in_bfloat16(self.model):
                if sitting is not read:
                    read, cache = sitting, self._read(sitting.opening)
                loss, right, tokens = self._loss(conversation, cache)
            loss.backward()
            self._update()
            report(Step(self.done, loss.item(), right, tokens, time.monotonic() - began))

    def _read(self, opening: str) -> Any:
        ids = self.tokenizer(opening, add_special_tokens=False, return_tensors="pt").input_ids
        with torch.no_grad():
            cache = self.model.model(ids.to(self.model.device), use_cache=True).cache
        torch.clear_autocast_cache()  # or the weights cast just now would get no gradient
        return [(layer.keys, layer.values) for layer in cache.layers]

    def _loss(self, conversation: str, opening: Any) -> tuple[torch.Tensor, float, int]:
        text, device = f"{conversation}\n", self.model.device
        encoded = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        by_character = _weights(text)
        ids = torch.tensor(encoded.input_ids, device=device)
        weights = torch.tensor([by_character[start] for start, _ in encoded.offset_mapping[1:]])
        taught = weights.nonzero().flatten().to(device)
        weights, wanted = weights.to(device)[taught], ids[1:][taught]
        cache = transformers.DynamicCache(opening)
        hidden = self.model.model(ids[None, :-1], cache=cache).last_hidden_state
        logits = self.model.lm_head(hidden[0, taught]).float()
        losses = torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
        right = (logits.argmax(dim=1) == wanted)[weights == DECISION].float().mean().item()
        return (losses * weights).sum() / USUAL_WEIGHT, right, len(ids)

    def _update(self) -> None:
        self.done += 1
        so_far = self.done / (self._recipe.steps + 1)
        pace = min(1, so_far / WARMING_SHARE, (1 - so_far) / COOLING_SHARE)
        self._optimiser.param_groups[0]["lr"] = self._recipe.learning_rate * pace
        torch.nn.utils.clip_grad_norm_(self._trained.values(), 1)
        self._optimiser.step()
        self._optimiser.zero_grad()
        if self.done % CHECKPOINT_STEPS == 0 or self.done == self._recipe.steps:
            state = {"weights": self._trained, "optimiser": self._optimiser.state_dict()}
            fresh = self._checkpoint.with_suffix(".new")
            with fresh.open("wb") as file:
                torch.save(state | {"done": self.done}, file)
                os.fsync(file.fileno())
            fresh.replace(self._checkpoint)


@contextmanager
def on_the_device() -> Iterator[None]:
    """Whatever is made and dropped inside leaves the GPU's memory free for the engine."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise OrbiError(
            "The GPU's memory is too small: free it, or set CUDA_VISIBLE_DEVICES=-1 for the CPU."
        ) from None
    gc.collect()
    torch.cuda.empty_cache()


def _load(base: Path | str) -> tuple[Any, Any]:
    """A GGUF's weights are trained against as they were rounded, since that is how they are run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    options: dict[str, Any] = {"dtype": torch.bfloat16, "device_map": device}
    where, file = (base.parent, {"gguf_file": base.name}) if isinstance(base, Path) else (base, {})
    if file:
        options["quantization_config"] = transformers.GgufConfig(dequantize=True)
    elif device != "cuda":
        raise OrbiError(f"{base} is trained on an NVIDIA GPU, and PyTorch finds none.")
    else:
        options["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=torch.bfloat16
        )
    return (
        transformers.AutoTokenizer.from_pretrained(where, **file),
        transformers.AutoModelForCausalLM.from_pretrained(where, **file, **options),
    )


def _in_bfloat16(model: Any) -> Any:
    for module in model.modules():
        module.cast_input_dtype_enabled = False
    return torch.autocast(model.device.type, torch.bfloat16)


def _steps(sittings: Iterable[Sitting]) -> Iterator[tuple[Sitting, str]]:
    return ((sitting, one) for sitting in sittings for one in sitting.conversations)


def _weights(text: str) -> list[float]:
    """Return the weight of a token that starts at each character."""
    weights = [0.0] * len(text)
    for pattern, weight in _WEIGHED:
        for found in re.finditer(pattern, text, re.MULTILINE):
            weights[found.start(1) : found.end(1)] = [weight] * len(found[1])
    return weights
