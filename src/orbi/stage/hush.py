"""Notices by loudness that a voice has stopped, which the detector can take 400 ms to see."""

from collections import deque

from orbi.stage.gate import FRAME_SECONDS

WINDOW_FRAMES = round(1.5 / FRAME_SECONDS)
NEAR_FLOOR = 2.0
LOUDEST_SHARE = 1 / 8
FAINT_SHARE = 1 / 60
CLOSURE_FRAMES = 1
"""The silence inside a "t" or a "k" is no pause."""


class Hush:
    def __init__(self) -> None:
        self._levels: deque[float] = deque(maxlen=WINDOW_FRAMES)
        self._low_frames = 0

    def hushed(self, level: float) -> bool:
        """Whether the sound has sunk to the room's own noise."""
        if level:
            self._levels.append(level)
        floor, peak = min(self._levels, default=0), max(self._levels, default=0)
        low = level < min(max(NEAR_FLOOR * floor, FAINT_SHARE * peak), LOUDEST_SHARE * peak)
        self._low_frames = self._low_frames + 1 if low else 0
        return self._low_frames > CLOSURE_FRAMES
