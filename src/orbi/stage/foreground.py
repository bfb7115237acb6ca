"""Tells a person nearby from talk that goes on more quietly behind them, such as a television."""

from collections import deque

from orbi.stage.gate import FRAME_SECONDS

PEAK_FRAMES = round(0.3 / FRAME_SECONDS)
MEMORY_FRAMES = round(20 / FRAME_SECONDS)
WINDOW_FRAMES = round(6 / FRAME_SECONDS)
BACKGROUND_FRAMES = round(2.5 / FRAME_SECONDS)
QUIETER_SHARE = 1 / 4
FOREGROUND_SHARE = 1 / 2.5


class Foreground:
    """Only lasting quiet talk is set aside: someone who shouts and then speaks is still heard."""

    def __init__(self) -> None:
        self._levels: deque[float] = deque(maxlen=PEAK_FRAMES)
        self._peaks: deque[float] = deque(maxlen=WINDOW_FRAMES)
        self._loudest = 0.0
        self._loudest_age = 0
        self._has_background = False

    def admits(self, level: float, voiced: bool) -> bool:
        self._levels.append(level)
        peak = max(self._levels)
        self._peaks.append(peak if voiced else 0)
        self._loudest_age += 1
        if self._loudest_age > MEMORY_FRAMES or not any(self._peaks):
            self._loudest, self._has_background = 0, False
        if not voiced:
            return True
        if peak >= self._loudest:
            self._loudest = peak
        if peak >= self._loudest * FOREGROUND_SHARE:
            self._loudest_age = 0
            return True
        quiet = sum(0 < earlier < self._loudest * QUIETER_SHARE for earlier in self._peaks)
        self._has_background = self._has_background or quiet >= BACKGROUND_FRAMES
        return not self._has_background
