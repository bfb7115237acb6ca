"""Decides, frame by frame, which audio is a voice. It has no clock and no model."""

from collections import deque

from orbi.contracts.audio import HEARING_RATE
from orbi.contracts.hearing import DETECTOR_FRAME
from orbi.contracts.stage import Pause, Speech, SpeechAudio, SpeechStarted

FRAME_SECONDS = DETECTOR_FRAME / HEARING_RATE
VOICE_PROBABILITY = 0.5
ONSET_FRAMES = 2
PRE_ROLL_FRAMES = 18
HANGOVER_FRAMES = 2
"""Short, because a pause only starts a draft: the mind decides when the turn is over."""


class SpeechGate:
    """Passes on a voice with its pre-roll and hangover. Other audio never leaves the ring."""

    def __init__(self) -> None:
        self.open = False
        self._ring: deque[bytes] = deque(maxlen=PRE_ROLL_FRAMES + ONSET_FRAMES)
        self._contrary_frames = 0

    def feed(self, pcm: bytes, probability: float) -> list[Speech]:
        self._ring.append(pcm)
        contrary = (probability >= VOICE_PROBABILITY) != self.open
        self._contrary_frames = self._contrary_frames + 1 if contrary else 0
        messages: list[Speech] = []
        if not self.open and self._contrary_frames >= ONSET_FRAMES:
            self.open, self._contrary_frames = True, 0
            messages.append(SpeechStarted())
        if self.open:
            messages.append(
                SpeechAudio(b"".join(self._ring), VOICE_PROBABILITY if messages else probability)
            )
            self._ring.clear()
            if self._contrary_frames >= HANGOVER_FRAMES:
                self.open, self._contrary_frames = False, 0
                messages.append(Pause(HANGOVER_FRAMES * FRAME_SECONDS))
        return messages
