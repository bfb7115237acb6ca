"""Synthesised chords."""

from collections.abc import Sequence

import numpy as np

from orbi.contracts.audio import SPEAKING_RATE, Samples

SECONDS = 0.22
PEAK = 0.1
"""Well under the voice, which may be starting at the same moment."""


def chord(pitches_hertz: Sequence[float]) -> Samples:
    time = np.arange(int(SECONDS * SPEAKING_RATE)) / SPEAKING_RATE
    notes = np.sin(2 * np.pi * np.outer(pitches_hertz, time)).mean(axis=0)
    envelope = np.minimum(time / 0.01, 1) * (1 - time / SECONDS) ** 2
    return np.asarray(PEAK * notes * envelope, np.float32)
