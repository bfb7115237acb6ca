"""How someone sounded, against how they usually do."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np
from numpy.typing import NDArray

from orbi.contracts.audio import HEARING_RATE, Samples, levels
from orbi.contracts.memory import Prosody

STEP = HEARING_RATE // 50
AUDIBLE_SHARE = 1 / 10
LEAST_SECONDS = 0.6
"""One word says little about pace."""
PITCH_FRAME = 640
PITCH_FRAMES = 24
SHORTEST_PERIOD, LONGEST_PERIOD = HEARING_RATE // 450, HEARING_RATE // 65
PERIODIC = 0.4
USUAL_FROM = 3
_STANDS_OUT = (
    ("decibels", lambda now, usual: (now - usual) / 6, "loud", "quiet"),
    ("letters_per_second", lambda now, usual: math.log(now / usual, 1.3), "hurried", "slow"),
    ("hertz", lambda now, usual: math.log(now / usual, 1.25), "high-pitched", "low-pitched"),
)
"""Each measure, in units of how much stands out: 6 dB, 30% of the pace, four semitones."""


def prosody(voice: Samples, words: str) -> Prosody | None:
    level = levels(voice, STEP)
    strong = float(np.percentile(level, 90)) if len(level) else 0
    audible = np.flatnonzero(level > AUDIBLE_SHARE * strong)
    seconds = (audible[-1] + 1 - audible[0]) * STEP / HEARING_RATE if strong else 0
    if seconds < LEAST_SECONDS:
        return None
    return Prosody(
        decibels=round(20 * math.log10(strong), 1),
        letters_per_second=round(sum(map(str.isalnum, words)) / seconds, 1),
        hertz=round(_pitch(np.pad(voice, (0, PITCH_FRAME)), np.flatnonzero(level > strong / 3))),
    )


def _pitch(voice: Samples, steps: NDArray[np.intp]) -> float:
    """Return the median pitch at some of these steps, by autocorrelation, or 0 if there is none."""
    starts = steps[:: math.ceil(len(steps) / PITCH_FRAMES)] * STEP
    frames = voice[starts[:, None] + np.arange(PITCH_FRAME)]
    frames = frames - frames.mean(axis=1, keepdims=True)
    likeness = np.fft.irfft(np.abs(np.fft.rfft(frames, 1024)) ** 2)
    periods = SHORTEST_PERIOD + likeness[:, SHORTEST_PERIOD:LONGEST_PERIOD].argmax(axis=1)
    periodic = likeness[np.arange(len(frames)), periods] > PERIODIC * likeness[:, 0]
    return HEARING_RATE / float(np.median(periods[periodic])) if periodic.any() else 0


def manner(now: Prosody, earlier: Sequence[Prosody]) -> str | None:
    """Return what stands out, such as "loud, hurried"."""
    words = []
    for name, distance, more, less in _STANDS_OUT:
        values = [value for one in earlier if (value := getattr(one, name))]
        if len(values) >= USUAL_FROM and getattr(now, name):
            away = distance(getattr(now, name), median(values))
            words += [more if away > 0 else less] * (abs(away) >= 1)
    return ", ".join(words) or None
