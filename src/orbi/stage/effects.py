"""A persona's sound. Each effect gives the same output however its input is cut into pieces."""

import math

import numpy as np

from orbi.contracts.audio import SPEAKING_RATE, Samples, silence
from orbi.contracts.persona import Effects

HOP = SPEAKING_RATE // 100
SEARCH = SPEAKING_RATE // 80
"""One period of the lowest voice."""
TAIL = 4 * HOP + SEARCH
"""After this much silence, no effect holds any sound."""
KNEE = 0.8
_FADE_IN = np.sin(np.pi / 2 * np.arange(HOP) / HOP) ** 2


def soft_clip(samples: Samples) -> Samples:
    """Leave everything under the knee as it is, and bend the rest to stay within ±1."""
    over = np.maximum(np.abs(samples) - KNEE, 0)
    bend = over - (1 - KNEE) * np.tanh(over / (1 - KNEE))
    return np.asarray(samples - np.sign(samples) * bend, np.float32)


class PitchShift:
    """Reads the recent past faster or slower than it comes.

    Every hop it crosses over to a fresh place, the one whose waveform is most like where it was.
    It never looks ahead, so the sound is only about 10 ms late.
    """

    def __init__(self, semitones: float) -> None:
        self._ratio = 2 ** (semitones / 12)
        # A reader lives for two hops, and must not catch up with the present.
        self._least_delay = math.ceil(2 * HOP * max(0, self._ratio - 1)) + 2
        self._past = silence(self._least_delay + SEARCH + 3 * HOP)
        self._old_delay = self._new_delay = float(self._least_delay)
        self._into_hop = 0

    def process(self, samples: Samples) -> Samples:
        out = [silence(0)]
        while len(samples):
            if not self._into_hop:
                self._old_delay, self._new_delay = self._new_delay, self._likest_delay()
            piece, samples = np.split(samples, [HOP - self._into_hop])
            out.append(self._within_hop(piece))
        return np.concatenate(out, dtype=np.float32)

    def _within_hop(self, piece: Samples) -> Samples:
        line, count = np.concatenate([self._past, piece]), len(piece)
        places = len(self._past) + np.arange(count) * self._ratio
        old, new = (
            np.interp(places - delay, np.arange(len(line)), line)
            for delay in (self._old_delay, self._new_delay)
        )
        fade = _FADE_IN[self._into_hop : self._into_hop + count]
        self._past, self._into_hop = line[count:], (self._into_hop + count) % HOP
        self._old_delay -= count * (self._ratio - 1)
        self._new_delay -= count * (self._ratio - 1)
        return np.asarray(old + (new - old) * fade, np.float32)

    def _likest_delay(self) -> float:
        past, whole = self._past.astype(float), round(self._new_delay)
        end, latest = len(past) - whole, len(past) - self._least_delay
        span = past[latest - SEARCH - HOP : latest]
        energy = np.convolve(span**2, np.ones(HOP), "valid")
        likeness = np.correlate(span, past[end - HOP : end]) / np.sqrt(energy + 1e-9)
        # The fraction of a sample is kept, or rounding it each hop would put the pitch off.
        return self._least_delay + int(likeness[::-1].argmax()) + self._new_delay - whole


class RingModulator:
    def __init__(self, hertz: float, mix: float) -> None:
        self._step = 2 * math.pi * hertz / SPEAKING_RATE
        self._mix = mix
        self._count = 0

    def process(self, samples: Samples) -> Samples:
        carrier = np.sin(self._step * np.arange(self._count, self._count + len(samples)))
        self._count += len(samples)
        # Scaled so that the loudness stays as it was.
        gain = 1 / math.sqrt((1 - self._mix) ** 2 + self._mix**2 / 2)
        return np.asarray(samples * gain * (1 - self._mix + self._mix * carrier), np.float32)


class EffectChain:
    """The pitch shift and its layers, summed, then the ring modulator."""

    def __init__(self, effects: Effects) -> None:
        voices = [(0.0, 1.0), *((layer.semitones, layer.gain) for layer in effects.layers)]
        whole = math.hypot(*(gain for _, gain in voices))
        shifts = [min(max(effects.semitones + semitones, -12), 19) for semitones, _ in voices]
        self._shifts = [PitchShift(semitones) if semitones else None for semitones in shifts]
        self._gains = [np.float32(gain / whole) for _, gain in voices]
        ring = effects.ring_hertz
        self._ring = RingModulator(ring, effects.ring_mix) if ring else None

    def process(self, samples: Samples) -> Samples:
        out = silence(len(samples))
        for shift, gain in zip(self._shifts, self._gains, strict=True):
            out += gain * (shift.process(samples) if shift else samples)
        return self._ring.process(out) if self._ring else out
