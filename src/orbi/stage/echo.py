"""Takes the robot's own sound out of what the microphone hears."""

import threading

import numpy as np
import soxr

from orbi.contracts.audio import HEARING_RATE, SPEAKING_RATE, Samples, silence
from orbi.contracts.hearing import EchoCanceller

BLOCK = HEARING_RATE // 100
MOST_REFERENCE_SAMPLES = HEARING_RATE // 5
"""The two devices' clocks drift apart, so unclaimed playback must not pile up."""
_LOW_PASS = (np.sinc(np.arange(-16, 17) * 0.62) * 0.62 * np.hamming(33)).astype(np.float32)
"""Only soxr's quickest setting gives an even stream, which the canceller needs, and it aliases."""


class EchoPath:
    """Pairs what is heard with what was played, and hands both to the canceller."""

    def __init__(self, canceller: EchoCanceller) -> None:
        self._canceller = canceller
        self._resampler = soxr.ResampleStream(SPEAKING_RATE, HEARING_RATE, 1, quality="QQ")
        self._unfiltered = silence(len(_LOW_PASS) - 1)
        self._lock = threading.Lock()
        self._reference = silence(0)
        self._heard = silence(0)

    def played(self, samples: Samples) -> None:
        wide = np.concatenate([self._unfiltered, samples])
        self._unfiltered = wide[len(samples) :]
        filtered = np.convolve(wide, _LOW_PASS, "valid") if wide.any() else samples
        fresh = self._resampler.resample_chunk(filtered)
        with self._lock:
            self._reference = np.concatenate([self._reference, fresh])[-MOST_REFERENCE_SAMPLES:]

    def clean(self, samples: Samples, may_hold_echo: bool) -> tuple[Samples, Samples]:
        """Return whole blocks of what was heard: as it was, and without the echo."""
        heard = np.concatenate([self._heard, samples])
        count = len(heard) // BLOCK * BLOCK
        heard, self._heard = heard[:count], heard[count:]
        if not count:
            return heard, heard
        with self._lock:
            reference, self._reference = self._reference[:count], self._reference[count:]
        if not may_hold_echo:  # the canceller dulls a voice a little, so it rests between replies
            return heard, heard
        reference = np.concatenate([silence(count - len(reference)), reference])
        return heard, self._canceller.process(heard, reference)
