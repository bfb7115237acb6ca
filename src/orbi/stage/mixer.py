"""The speaker's only writer. Its clock is the samples that it is asked for."""

import threading
from collections.abc import Mapping

import numpy as np

from orbi.contracts.audio import SPEAKING_RATE, Samples, level, silence
from orbi.contracts.cues import Cue
from orbi.contracts.persona import Effects
from orbi.contracts.stage import Clause
from orbi.stage.clamp import clamp
from orbi.stage.effects import TAIL, EffectChain, soft_clip
from orbi.stage.synth import laid_over
from orbi.stage.voice_bus import Frame, VoiceBus

_FADE_OUT = np.linspace(1, 0, SPEAKING_RATE // 100, dtype=np.float32)


class Mixer:
    """The voice bus plus the chord bus, then the effects, a soft clip and the volume.

    An emote or a sound cue plays the one of `sounds` that has its name. Thread-safe.
    """

    def __init__(self, effects: Effects, sounds: Mapping[str, Samples]) -> None:
        self._lock = threading.Lock()
        self._voice = VoiceBus()
        self._chords = silence(0)
        self._sounds = sounds
        self._effects = EffectChain(effects)
        self._quiet_samples = TAIL
        self.volume = self._gain = 1.0

    @property
    def sounding(self) -> bool:
        """Whether the last frame held the robot's voice."""
        return self._voice.sounding

    def set_volume(self, volume: float) -> float:
        self.volume = clamp(volume, 0, 1, instead_of_nan=self.volume)
        return self.volume

    def add(self, clause: Clause) -> None:
        with self._lock:
            self._voice.add(clause)

    def sound(self, cue: Cue) -> None:
        """Play a cue's sound now, over any voice."""
        with self._lock:
            self._start_sound(cue, 0)

    def stop(self, generation: int, abrupt: bool = False) -> None:
        with self._lock:
            self._voice.stop(generation)
            if abrupt:
                self._cut_chords()

    def duck(self, ducked: bool) -> None:
        """Fade out and keep the place, or go on from it."""
        with self._lock:
            if ducked and not self._voice.ducked:
                self._cut_chords()
            self._voice.ducked = ducked

    def frame(self, count: int) -> Frame:
        with self._lock:
            frame = self._voice.frame(count)
            for offset, cue in frame.cues:
                self._start_sound(cue, offset)
            chords, self._chords = self._chords[:count], self._chords[count:]
        silent = not (self._voice.sounding or frame.progress or len(chords))
        if not (silent and self._quiet_samples >= TAIL):  # at rest, the effects cost nothing
            frame.voice_level = level(frame.samples)
            frame.samples[: len(chords)] += chords
            # Loudness is heard roughly as the square root of amplitude, hence the square.
            gains = np.linspace(self._gain, self.volume, count, dtype=np.float32) ** 2
            frame.samples = soft_clip(self._effects.process(frame.samples)) * gains
        self._gain = self.volume
        self._quiet_samples = self._quiet_samples + count if silent else 0
        return frame

    def _start_sound(self, cue: Cue, offset: int) -> None:
        if cue.kind in ("emote", "sound") and cue.name in self._sounds:
            self._chords = laid_over(self._chords, self._sounds[cue.name], offset)

    def _cut_chords(self) -> None:
        rest = self._chords[: len(_FADE_OUT)]
        self._chords = rest * _FADE_OUT[: len(rest)]
