"""Takes the robot's own sound out of what the microphone hears."""

import threading
from collections import deque

import numpy as np
import soxr

from orbi.contracts.audio import HEARING_RATE, SPEAKING_RATE, Samples, silence
from orbi.contracts.hearing import EchoCanceller

BLOCK = HEARING_RATE // 100
MOST_REFERENCE_SAMPLES = HEARING_RATE // 5
"""The two devices' clocks drift apart, so unclaimed playback must not pile up."""
TRIAL_FRAMES = 28
JUDGED_FRAMES = 60
DISTRUST_SHARE = 0.25
TRUST_SHARE = 0.1


class EchoPath:
    """Pairs what is heard with what was played, and hands both to the canceller."""

    def __init__(self, canceller: EchoCanceller) -> None:
        self._canceller = canceller
        self._resampler = soxr.ResampleStream(SPEAKING_RATE, HEARING_RATE, 1, quality="QQ")
        self._lock = threading.Lock()
        self._reference = silence(0)
        self._heard = silence(0)

    def played(self, samples: Samples) -> None:
        fresh = self._resampler.resample_chunk(samples)
        with self._lock:
            self._reference = np.concatenate([self._reference, fresh])[-MOST_REFERENCE_SAMPLES:]

    def clean(self, samples: Samples) -> tuple[Samples, Samples]:
        """Return whole blocks of what was heard: as it was, and without the echo."""
        heard = np.concatenate([self._heard, samples])
        count = len(heard) // BLOCK * BLOCK
        heard, self._heard = heard[:count], heard[count:]
        if not count:
            return heard, heard
        with self._lock:
            reference, self._reference = self._reference[:count], self._reference[count:]
        reference = np.concatenate([silence(count - len(reference)), reference])
        return heard, self._canceller.process(heard, reference)


class EchoTrust:
    """Learns whether the canceller works here, from how much of a reply still passes for a voice.

    A person who cuts in stops the reply within a few frames, so they hardly count.
    """

    def __init__(self) -> None:
        self.trusted: bool | None = None
        self._leaks: deque[bool] = deque(maxlen=JUDGED_FRAMES)

    def note(self, passes_for_voice: bool) -> None:
        """Take one frame that was heard while the robot spoke."""
        self._leaks.append(passes_for_voice)
        share = sum(self._leaks) / len(self._leaks)
        if len(self._leaks) >= TRIAL_FRAMES and share <= TRUST_SHARE:
            self.trusted = True
        elif len(self._leaks) == JUDGED_FRAMES and share >= DISTRUST_SHARE:
            self.trusted = False
