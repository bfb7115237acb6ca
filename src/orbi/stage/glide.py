"""A value that moves to each new goal along a minimum-jerk curve."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


def minimum_jerk(share: float) -> float:
    """Return how far along the way it is, after this share of the time."""
    t = min(max(share, 0), 1)
    return t**3 * (10 - 15 * t + 6 * t**2)


class Glide:
    def __init__(self, value: float = 0) -> None:
        self.goal = self._origin = value
        self.arrival = self._departure = 0.0

    def go(self, goal: float, now: float, seconds: float) -> None:
        if goal != self.goal:
            self._origin, self.goal = self.at(now), goal
            self._departure, self.arrival = now, now + seconds

    def at(self, now: float) -> float:
        if now >= self.arrival:
            return self.goal
        done = minimum_jerk((now - self._departure) / (self.arrival - self._departure))
        return self._origin + (self.goal - self._origin) * done

    def toward(self, goal: float, now: float, seconds: float) -> float:
        self.go(goal, now, seconds)
        return self.at(now)
