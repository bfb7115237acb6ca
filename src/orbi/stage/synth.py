"""Synthesised chords and sound effects."""

import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np

from orbi.contracts.audio import SPEAKING_RATE, Samples, silence

CHORD_SECONDS = 0.24
STRUM_SECONDS = 0.03
"""A chord's pitches come in one by one, so that a rising one sounds unlike a falling one."""
ATTACK_SECONDS = 0.01
PARTIALS = (1, 0.4, 0.15, 0.06)
CHORD_PEAK = 0.1
"""Well under the voice, which may be starting at the same moment."""
EFFECT_PEAK = 0.25


def chord(pitches_hertz: Sequence[float]) -> Samples:
    notes = [(n * STRUM_SECONDS, CHORD_SECONDS, p, p) for n, p in enumerate(pitches_hertz)]
    return _played(notes, CHORD_PEAK)


def sounds(chords: Mapping[str, Sequence[float]]) -> dict[str, Samples]:
    """Return the sound effects and a persona's chords, by name."""
    effects = tomllib.loads((files("orbi.stage") / "sounds.toml").read_text(encoding="utf-8"))
    return {name: _played(notes, EFFECT_PEAK) for name, notes in effects.items()} | {
        name: chord(pitches) for name, pitches in chords.items()
    }


def laid_over(under: Samples, sound: Samples, start: int) -> Samples:
    """Return the sum, with the sound beginning at that sample."""
    both = np.pad(under, (0, max(0, start + len(sound) - len(under))))
    both[start : start + len(sound)] += sound
    return both


def _played(notes: Sequence[Sequence[float]], peak: float) -> Samples:
    out = silence(0)
    for start, *note in notes:
        out = laid_over(out, _note(*note), round(start * SPEAKING_RATE))
    return out * np.float32(peak / np.abs(out).max()) if len(out) else out


def _note(seconds: float, from_hertz: float, to_hertz: float) -> Samples:
    time = np.arange(round(seconds * SPEAKING_RATE)) / SPEAKING_RATE
    if from_hertz:
        phase = 2 * np.pi * np.cumsum(np.linspace(from_hertz, to_hertz, len(time))) / SPEAKING_RATE
        highest = SPEAKING_RATE / 2 / max(from_hertz, to_hertz)
        wave = sum(g * np.sin(n * phase) for n, g in enumerate(PARTIALS, 1) if n < highest)
    else:
        wave = np.random.default_rng(0).uniform(-1, 1, len(time))
    envelope = np.minimum(time / ATTACK_SECONDS, 1) * (1 - time / seconds) ** 2
    return np.asarray(wave * envelope, np.float32)
