"""Tells a person speaking over the robot from what the canceller left of its echo."""

from collections import deque

from orbi.contracts.audio import Samples, level
from orbi.contracts.hearing import VoiceDetector
from orbi.stage.gate import FRAME_SECONDS, VOICE_PROBABILITY

LISTENING_FRAMES = round(0.7 / FRAME_SECONDS)
"""It takes this much of the robot's voice to know how loud its echo is."""
SETTLING_FRAMES = round(8 / FRAME_SECONDS)
"""The canceller leaks in bursts while it learns a room."""
WINDOW_FRAMES = round(3 / FRAME_SECONDS)
ONSET_FRAMES = 5
"""The latest frames may be a person starting, so they do not count as echo."""
BURST_FRAMES = 5
"""In a hard room the canceller lets whole syllables through, so a soft voice must outlast one."""
AUDIBLE_ECHO = 0.003
LOUDER_SHARE = 1.3
SURVIVING_SHARE = 0.35
PROVING_LEAKS = 0.03
HOPELESS_LEAKS = 0.3


class DoubleTalk:
    """A sound louder than the echo counts at once. A softer voice counts once cancelling works."""

    def __init__(self, detector: VoiceDetector) -> None:
        self._detector = detector
        self._echo: deque[float] = deque(maxlen=SETTLING_FRAMES)
        self._leaks: deque[bool] = deque(maxlen=WINDOW_FRAMES)
        self._frames = 0
        self._surviving_frames = 0
        self._proved = False

    @property
    def hopeless(self) -> bool:
        """Whether so much echo passes for a voice that it is better not to listen."""
        return not self._proved and sum(self._leaks) >= HOPELESS_LEAKS * WINDOW_FRAMES

    def probability(self, raw: Samples, clean: Samples, robot_speaks: bool) -> float:
        """Judge a frame that may hold echo, given as it was before and after cancelling."""
        echoes = sorted(list(self._echo)[:-ONSET_FRAMES]) or [0]
        usual, loud = (echoes[len(echoes) * rank // 100] for rank in (80, 97))
        survives = level(clean) >= SURVIVING_SHARE * usual
        self._surviving_frames = self._surviving_frames + 1 if survives else 0
        if not survives:
            self._detector.reset()  # the canceller's faint leavings would deafen it for seconds
        probability = self._detector.probability(clean) if survives else 0
        if robot_speaks:
            self._learn(level(raw), probability >= VOICE_PROBABILITY)
        if self._frames < LISTENING_FRAMES or self.hopeless:
            return 0
        if loud < AUDIBLE_ECHO:
            return probability
        if survives and level(raw) >= LOUDER_SHARE * loud:
            return 1
        return probability if self._proved and self._surviving_frames > BURST_FRAMES else 0

    def voice_ended(self, outlasted_echo: bool) -> None:
        """Learn from a voice that stopped the robot: one that stopped too may have been its own."""
        if outlasted_echo:
            for history in (self._echo, self._leaks):
                for _ in range(min(2 * ONSET_FRAMES, len(history))):
                    history.pop()
        else:
            self._proved = False
            self._frames = min(self._frames, SETTLING_FRAMES - WINDOW_FRAMES)

    def _learn(self, echo: float, leaks: bool) -> None:
        self._frames += 1
        self._echo.append(echo)
        self._leaks.append(leaks)
        if self._frames >= SETTLING_FRAMES and sum(self._leaks) <= PROVING_LEAKS * WINDOW_FRAMES:
            self._proved = True
