"""The head's only writer: where it was asked to look, plus the thinking pose, within its range."""

import math

from orbi.contracts.body import Head

THINKING_PITCH_DEGREES = 8


def clamp(value: float, low: float, high: float) -> float:
    return 0 if math.isnan(value) else min(max(value, low), high)


class HeadPose:
    def __init__(self, head: Head) -> None:
        self._head = head
        self._aim = (0.0, 0.0)
        self._thinking = False

    def aim(self, yaw: float, pitch: float) -> tuple[float, float]:
        """Return the angles as held to the head's range."""
        self._aim = self._clamped(yaw, pitch)
        self._point()
        return self._aim

    def think(self, thinking: bool) -> None:
        if thinking != self._thinking:
            self._thinking = thinking
            self._point()

    def _point(self) -> None:
        yaw, pitch = self._aim
        self._head.point(*self._clamped(yaw, pitch + THINKING_PITCH_DEGREES * self._thinking))

    def _clamped(self, yaw: float, pitch: float) -> tuple[float, float]:
        max_yaw, max_pitch = self._head.max_yaw_degrees, self._head.max_pitch_degrees
        return clamp(yaw, -max_yaw, max_yaw), clamp(pitch, -max_pitch, max_pitch)
