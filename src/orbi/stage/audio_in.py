"""The microphone's path: blocks of any length in, speech messages out."""

import numpy as np

from orbi.contracts.audio import Samples, silence, to_pcm
from orbi.contracts.hearing import DETECTOR_FRAME, EchoCanceller, VoiceDetector
from orbi.contracts.stage import Report, Speech
from orbi.stage.echo import EchoPath, EchoTrust
from orbi.stage.foreground import Foreground
from orbi.stage.gate import FRAME_SECONDS, VOICE_PROBABILITY, SpeechGate

ECHO_TAIL_FRAMES = round(0.4 / FRAME_SECONDS)
"""How long the robot's last word can take to cross the device's buffers and die in the room."""
SURVIVING_SHARE = 0.3
"""A person comes through the canceller nearly whole. What is left of an echo is far fainter."""
HALF_DUPLEX = Report(
    "Orbi's own echo cannot be cancelled here, so it does not listen while it speaks. "
    "To interrupt it, turn the speaker down or move it away from the microphone."
)


def _level(frame: Samples) -> float:
    return float(np.sqrt(frame @ frame / len(frame)))


class AudioIn:
    """Listens over the robot's voice only once a canceller has shown that it works."""

    def __init__(self, detector: VoiceDetector, canceller: EchoCanceller | None) -> None:
        self.muted = False
        self._detector = detector
        self._echo = EchoPath(canceller) if canceller else None
        self._trust = EchoTrust()
        self._told_half_duplex = False
        self._foreground = Foreground()
        self._gate = SpeechGate()
        self._pending = np.zeros((2, 0), np.float32)
        self._echo_frames = 0

    @property
    def hears_voice(self) -> bool:
        return self._gate.open

    def played(self, samples: Samples) -> None:
        """Take what is going to the speaker."""
        if self._echo:
            self._echo.played(samples)
        if samples.any():
            self._echo_frames = ECHO_TAIL_FRAMES

    def feed(self, samples: Samples, robot_speaks: bool) -> list[Speech | Report]:
        both = self._echo.clean(samples) if self._echo else (samples, samples)
        self._pending = np.concatenate([self._pending, both], axis=1)
        messages: list[Speech | Report] = []
        while self._pending.shape[1] >= DETECTOR_FRAME:
            raw, clean = self._pending[:, :DETECTOR_FRAME]
            self._pending = self._pending[:, DETECTOR_FRAME:]
            messages += self._frame(raw, clean, robot_speaks)
        if self._trust.trusted is False and not self._told_half_duplex:
            self._told_half_duplex = True
            messages.append(HALF_DUPLEX)
        return messages

    def _frame(self, raw: Samples, clean: Samples, robot_speaks: bool) -> list[Speech]:
        probability, level, deaf = self._detector.probability(clean), _level(clean), self.muted
        if self._echo_frames:
            self._echo_frames -= 1
            if not self._gate.open:
                if level < SURVIVING_SHARE * _level(raw):
                    probability = 0
                if self._echo and robot_speaks:
                    self._trust.note(probability >= VOICE_PROBABILITY)
                deaf = deaf or not self._trust.trusted
        if deaf:
            clean, probability = silence(DETECTOR_FRAME), 0
        if not self._foreground.admits(level, probability >= VOICE_PROBABILITY):
            probability = 0
        return self._gate.feed(to_pcm(clean), probability)
