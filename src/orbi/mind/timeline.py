"""When each stage of a turn was first reached."""

from collections.abc import Callable

from orbi.contracts.events import TurnFinished


class Timeline:
    def __init__(self, clock: Callable[[], float], start: float) -> None:
        self._clock = clock
        self._start = start
        self._marks: dict[str, int] = {}

    def mark(self, stage: str, at: float | None = None) -> None:
        """`stage` is a field of `TurnFinished`, less its `_ms`."""
        seconds = (self._clock() if at is None else at) - self._start
        self._marks.setdefault(f"{stage}_ms", round(seconds * 1000))

    def finish(self, recalled: int) -> TurnFinished:
        self.mark("total")
        return TurnFinished(**self._marks, recalled=recalled)
