"""The microphone's path: blocks of any length in, speech messages out."""

import numpy as np

from orbi.contracts.audio import HEARING_RATE, Samples, silence, to_pcm
from orbi.contracts.hearing import DETECTOR_FRAME, VoiceDetector
from orbi.contracts.stage import Speech
from orbi.stage.gate import SpeechGate

ECHO_TAIL_SECONDS = 0.35
"""How long the robot's last word can take to cross the device's buffers and die in the room."""


class AudioIn:
    """Mutes the microphone while the robot speaks."""

    def __init__(self, detector: VoiceDetector) -> None:
        self._detector = detector
        self._gate = SpeechGate()
        self._pending = silence(0)
        self._muted_samples = 0

    @property
    def hears_voice(self) -> bool:
        return self._gate.open

    def feed(self, samples: Samples, robot_speaks: bool) -> list[Speech]:
        if robot_speaks:
            self._muted_samples = len(samples) + int(ECHO_TAIL_SECONDS * HEARING_RATE)
        if self._muted_samples > 0:
            self._muted_samples -= len(samples)
            samples = silence(len(samples))
        self._pending = np.concatenate([self._pending, samples])
        messages: list[Speech] = []
        while len(self._pending) >= DETECTOR_FRAME:
            frame, self._pending = np.split(self._pending, [DETECTOR_FRAME])
            messages += self._gate.feed(to_pcm(frame), self._detector.probability(frame))
        return messages
