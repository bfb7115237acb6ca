"""What the benchmarks share: clips, the default models, and percentiles."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from orbi.app.wiring import model_store
from orbi.cli.progress import fetch_with_bars
from orbi.cli.talk import read_audio
from orbi.config import load_settings
from orbi.contracts import audio as sound
from orbi.contracts.audio import HEARING_RATE, Samples
from orbi.contracts.hearing import DETECTOR_FRAME
from orbi.models import catalogue
from orbi.stage.silero import SileroDetector

SETTINGS = load_settings()
_STORE = model_store(SETTINGS)
fetch_with_bars(_STORE, catalogue.DEFAULTS)
BRAIN = _STORE.path(catalogue.BRAIN) / "model.gguf"
WHISPER = _STORE.path(catalogue.EARS)
VOICE = _STORE.path(catalogue.VOICE) / f"{catalogue.VOICE.name}.onnx"
MEANING = _STORE.path(catalogue.MEANING)
STEP = HEARING_RATE // 200


@dataclass(frozen=True)
class Clip:
    name: str
    audio: Samples
    text: str


def clips(*folders: Path) -> list[Clip]:
    """Read folders whose `manifest.jsonl` gives each `file`, and for speech its `text`."""
    return [
        Clip(row["file"], read_audio(folder / row["file"]), row.get("text") or "")
        for folder in folders
        for row in map(json.loads, (folder / "manifest.jsonl").read_text().splitlines())
    ]


def levels(audio: Samples) -> Samples:
    """Return the loudness of each 5 ms."""
    return sound.levels(audio, STEP)


def voiced_span(audio: Samples) -> tuple[int, int] | None:
    """Return the first and last voiced samples: Silero says roughly where, and loudness exactly."""
    detector, level = SileroDetector(), levels(audio)
    frames = np.pad(audio, (0, -len(audio) % DETECTOR_FRAME)).reshape(-1, DETECTOR_FRAME)
    speech = np.array([detector.probability(frame) for frame in frames]) >= 0.35
    speech[:-2] |= speech[2:]  # it notices a voice about two frames late
    in_speech = speech[np.arange(len(level)) * STEP // DETECTOR_FRAME]
    floor = np.percentile(level[level > 0], 10)
    voiced = np.flatnonzero(in_speech & (level > max(3 * floor, level.max() / 100)))
    return (voiced[0] * STEP, (voiced[-1] + 1) * STEP) if len(voiced) else None


def percentile(values: Sequence[float], rank: int) -> int | None:
    return round(float(np.percentile(values, rank))) if len(values) else None
