"""Audio as it passes between parts: mono, and 16-bit bytes inside messages."""

import math

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
"""Mono audio between -1 and 1."""

HEARING_RATE = 16_000
SPEAKING_RATE = 24_000


def to_pcm(samples: Samples) -> bytes:
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2").tobytes()


def from_pcm(pcm: bytes | bytearray) -> Samples:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)


def silence(count: int) -> Samples:
    return np.zeros(count, np.float32)


def level(samples: Samples) -> float:
    """Return the root mean square."""
    return math.sqrt(samples @ samples / len(samples)) if len(samples) else 0


def levels(samples: Samples, step: int) -> Samples:
    """Return the level of each whole step."""
    steps = samples[: len(samples) // step * step].reshape(-1, step)
    return np.asarray(np.sqrt((steps**2).mean(axis=1)), np.float32)
