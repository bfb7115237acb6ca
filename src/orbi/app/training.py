"""Trains an adapter in a folder of its own, exports it, and puts it to the ship gate."""

import hashlib
import importlib.util
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from orbi.app.adapters import SHIPPED, chosen_adapter, promoted
from orbi.app.curriculum import curriculum
from orbi.app.evaluating import evaluate
from orbi.app.wiring import Fetch, model_store
from orbi.brains.ollama import modelfile
from orbi.config import Settings
from orbi.contracts.errors import OrbiError
from orbi.contracts.files import read_text, replace_privately
from orbi.evaluation.cases import Case
from orbi.evaluation.gate import Verdict, judge
from orbi.evaluation.report import Report, digest, read_report
from orbi.models import catalogue
from orbi.models.adapters import read_adapter, write_adapter
from orbi.personas.loader import load_persona
from orbi.training.recipe import Recipe, Step

BASES = {model.name: model for model in (catalogue.BRAIN, catalogue.TINY_BRAIN)}
CUDA_BASES = {"qwen2.5-7b": ("Qwen/Qwen2.5-7B-Instruct", "qwen2.5:7b-instruct")}
"""Each one's repository, and its name in Ollama."""
WHOLE_STEPS, FURTHER_STEPS = 740, 120
SITTINGS_COMPARED = 50


@dataclass(frozen=True)
class Order:
    base: str = catalogue.BRAIN.name
    for_persona: bool = False
    """The settings' persona alone, rather than the whole shipped cast."""
    voice: Path | None = None
    steps: int | None = None
    folder: Path | None = None
    gated: bool = True


class Run:
    """Whatever is wrong with the order is refused here, before anything slow."""

    def __init__(self, settings: Settings, order: Order, fetch: Fetch) -> None:
        if order.base not in (known := [*BASES, *CUDA_BASES]):
            raise OrbiError(f"There is no base {order.base!r}: choose from {', '.join(known)}.")
        if order.voice and not order.for_persona:
            raise OrbiError("--data is one persona's voice: name it with --persona.")
        self._persona = persona = load_persona(settings.persona, settings.home / "personas")
        self._settings, self._order, self._fetch = settings, order, fetch
        self._curriculum = partial(curriculum, persona if order.for_persona else None, order.voice)
        self._model, self._store = BASES.get(order.base), model_store(settings)
        self._goes_on = order.for_persona and self._model is catalogue.BRAIN
        self._gguf = self._model and self._store.path(self._model) / "model.gguf"
        self.recipe = Recipe(
            self._gguf or CUDA_BASES[order.base][0],
            order.steps or (FURTHER_STEPS if self._goes_on else WHOLE_STEPS),
        )
        name = promoted(settings).stem if order.for_persona else "all"
        self.folder = order.folder or settings.home / "training" / f"{order.base}-{name}"
        self.adapter = self.folder / "adapter.gguf"
        if order.gated:
            self._brain()
        self._claim_folder()

    def train(self, report: Callable[[Step], None]) -> None:
        """Go on from the folder's checkpoint, and write the adapter and its Modelfile there."""
        if not all(map(importlib.util.find_spec, ("torch", "peft", "transformers"))):
            raise OrbiError(
                "Training needs PyTorch: run `./script/extra train`, or add orbi[train]."
            )
        if self._model:
            self._fetch(self._store, [self._model], lambda _: None)
            # Merely imported, bitsandbytes would ask the hub for code to run.
            os.environ.update(HF_HUB_OFFLINE="1", TQDM_DISABLE="1")
        from orbi.training.trainer import Trainer, on_the_device

        with on_the_device():
            trainer = Trainer(self.recipe, self.folder / "checkpoint.pt")
            if self._goes_on and not trainer.done:
                trainer.start_from(read_adapter(SHIPPED, trainer.weights, trainer.config))
            trainer.run(self._curriculum(), report)
            write_adapter(self.adapter, trainer.weights, trainer.config, self.recipe.alpha)
            del trainer
        base = str(self._gguf or CUDA_BASES[self._order.base][1])
        (self.folder / "Modelfile").write_text(modelfile(base, "./adapter.gguf"), encoding="utf-8")

    async def gate(self, cases: Sequence[Case], progress: Callable[[int, int], None]) -> Verdict:
        """Score it as it would be run, beside the stock model and any adapter that it replaces."""
        worn = self._worn() if self._model is catalogue.BRAIN else None
        return judge(
            [await self._scored("stock", None, cases, progress)],
            await self._scored("adapter", self.adapter, cases, progress),
            await self._scored("present", worn, cases, progress) if worn else None,
        )

    def promote(self) -> str:
        """Put it where `auto` finds it, if it is for the default model, and say how it is used."""
        if self._model is not catalogue.BRAIN:
            return f"To use it, set brain to {self._brain()} and adapter to {self.adapter}."
        if (target := promoted(self._settings)).exists():
            replace_privately(target.with_suffix(".before"), [target.read_bytes()])
        replace_privately(target, [self.adapter.read_bytes()])
        return f"While `adapter` is auto, the embedded brain wears it for this persona: {target}"

    def _worn(self) -> Path | None:
        return chosen_adapter(self._settings.model_copy(update={"adapter": "auto"}), None)

    async def _scored(
        self,
        name: str,
        adapter: Path | None,
        cases: Sequence[Case],
        progress: Callable[[int, int], None],
    ) -> Report:
        """A report is kept under a mark of all that it depends on, and so is made once."""
        changes = {"brain": self._brain(), "adapter": str(adapter or "none")}
        weights = adapter.read_bytes() if adapter else b""
        mark = _mark(self._persona, self._brain(), self._settings.language, digest(cases), weights)
        if not (file := self.folder / f"{name}-{mark}.json").exists():
            settings = self._settings.model_copy(update=changes)
            (await evaluate(settings, cases, progress, fetch=self._fetch)).write(file)
        return read_report(file)

    def _brain(self) -> str:
        if self._model:
            return "embedded" if self._model is catalogue.BRAIN else f"embedded:{self._gguf}"
        if not self._settings.brain.startswith("embedded:"):
            raise OrbiError(
                f"The gate runs {self._order.base} as it is deployed: give its GGUF file with "
                "--brain embedded:FILE, or pass --no-gate."
            )
        return self._settings.brain

    def _claim_folder(self) -> None:
        """A checkpoint is good only for the run that made it."""
        dealt = list(islice(self._curriculum(), SITTINGS_COMPARED))
        voice = read_text(self._order.voice) if self._order.voice else ""
        run = asdict(self.recipe) | {"base": self._order.base, "data": _mark(dealt, voice)}
        file = self.folder / "run.json"
        if not file.exists() and any(self.folder.glob("*")):
            raise OrbiError(f"{self.folder} holds other files: name an empty folder with --out.")
        if (self.folder / "checkpoint.pt").exists() and read_text(file) != json.dumps(run):
            raise OrbiError(
                f"{self.folder} holds a run with other data, steps or base: "
                "name another folder with --out, or delete that one."
            )
        replace_privately(file, [json.dumps(run).encode()])


def _mark(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:8]
